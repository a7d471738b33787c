package schema

import (
	"cmp"
	"slices"
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/facts"
)

// ForRelease completes a type's rules with the facts of a release. It returns
// nil if the release lacks the type.
func (t Type) ForRelease(v Version, recorded *facts.Argument) *Type {
	release := v.minor()
	if recorded.In(release).Kind == facts.Absent {
		return nil
	}
	if first := recorded.History[0].Since; first != 0 {
		t.Since = first.String()
	}
	var place []Field
	if t.Part == nil {
		place = t.placeFields()
	}
	rules := slices.Concat(t.Fields, place)
	t.Fields = completed(&Field{Fields: rules}, recorded, release)
	if id := Find(rules, "id"); id != nil {
		// Every type has an id, so the facts leave it out.
		t.Fields = append(t.Fields, *id)
	}
	rank := func(field Field) uint {
		return uint(slices.IndexFunc(place, func(first Field) bool { return first.Name == field.Name }))
	}
	slices.SortStableFunc(t.Fields, func(a, b Field) int { return cmp.Compare(rank(a), rank(b)) })
	if t.Amend != nil {
		t.Amend(t.Fields)
	}
	return &t
}

// placeFields are the rules that place an object, unless the type has its own. They come first in a block.
func (t *Type) placeFields() []Field {
	fromID := func(part func(cloud.ID) string) func(Source) value.Value {
		return func(s Source) value.Value { return value.String(part(cloud.ParseID(s.Object.ID))) }
	}
	sameName := func(config, state string) bool { return cloud.Name(config) == cloud.Name(state) }
	return []Field{
		{Name: "name"},
		{Name: "project", Same: sameName, Read: fromID(func(id cloud.ID) string { return id.Project })},
		{Name: t.ScopeAttribute(), Same: sameName, Declare: Always, Read: fromID(func(id cloud.ID) string { return id.Place })},
		{Name: "id", Output: true, Unreported: true, Read: fromID(cloud.ID.String)},
		{Name: "self_link", Unreported: true, Read: fromID(func(id cloud.ID) string { return cloud.Link(id.String()) })},
	}
}

var kinds = map[facts.Kind]Kind{
	facts.String: String, facts.Number: Number, facts.Bool: Bool, facts.List: List, facts.Set: Set,
	facts.Map: Map, facts.Blocks: Blocks, facts.BlockSet: BlockSet,
}

// completed gives the fields within a block: each argument of the release, and each output that has a rule.
func completed(block *Field, recorded *facts.Argument, release facts.Release) []Field {
	fields := slices.Grow([]Field(nil), len(recorded.Inner))
	for _, argument := range recorded.Inner {
		known, rule := argument.In(release), Find(block.Fields, argument.Name)
		if known.Kind == facts.Absent || (known.Output && rule == nil) {
			continue
		}
		fields = append(fields, Field{Name: argument.Name})
		field := &fields[len(fields)-1]
		if rule != nil {
			*field = *rule
		}
		if all := recorded.Find(LiveLabels); field.Name == "labels" && all != nil && all.In(release).Kind != facts.Absent {
			field.Kind = Labels
		}
		if block.Action == Stop {
			field.Action = max(field.Action, Stop)
		}
		field.Fields = completed(field, argument, release)
		field.learn(known)
		if field.Amend != nil {
			field.Amend(field)
		}
	}
	return fields
}

// learn fills in what a rule leaves open.
func (f *Field) learn(known facts.Facts) {
	f.Kind = cmp.Or(f.Kind, kinds[known.Kind])
	f.AsAttribute, f.Output = known.AsAttribute, known.Output
	f.Secret, f.Required, f.Computed = f.Secret || known.Sensitive, f.Required || known.Required, f.Computed || known.Computed
	if known.Replaces {
		f.Action = Replace
	}
	if known.Default != "" {
		f.Default, _ = value.FromJSON([]byte(known.Default)) // Package facts has checked it.
	}
	if f.API == "" {
		f.API = camelCase(f.Name)
	}
}

// Walk visits each field, and then those within it.
func Walk(fields []Field, visit func(*Field)) {
	for i := range fields {
		visit(&fields[i])
		Walk(fields[i].Fields, visit)
	}
}

func camelCase(name string) string {
	words := strings.Split(name, "_")
	for i, word := range words[1:] {
		words[i+1] = strings.ToUpper(word[:1]) + word[1:]
	}
	return strings.Join(words, "")
}
