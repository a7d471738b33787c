package drift

import (
	"index/suffixarray"
	"slices"
	"strings"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/secret"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
	"gcedrift/internal/terraform/eval"
)

// shown is a block as a report gives it: what can be configured and is set,
// with its secrets masked.
func shown(fields []schema.Field, block value.Value) value.Value {
	if !block.IsObject() {
		return block
	}
	attrs := map[string]value.Value{}
	for i := range fields {
		if field, given := &fields[i], block.Attr(fields[i].Name); !field.Output && !given.IsEmpty() {
			attrs[field.Name] = shownField(field, given)
		}
	}
	return value.Object(attrs)
}

func shownField(field *schema.Field, given value.Value) value.Value {
	switch {
	case given.IsEmpty() || given.IsUnknown():
		return given
	case field.Secret:
		return value.String(secret.Mask)
	case field.Kind.IsBlock():
		var blocks []value.Value
		for _, block := range given.Items() {
			blocks = append(blocks, shown(field.Fields, block))
		}
		return value.List(blocks...)
	case field.Kind == schema.Set:
		// In one order, so that a block is known by what it shows.
		byText := func(a, b value.Value) int { return strings.Compare(a.Text(), b.Text()) }
		return value.List(slices.SortedFunc(slices.Values(given.Items()), byText)...)
	case field.Kind == schema.Metadata:
		for _, key := range slices.DeleteFunc(given.Keys(), func(key string) bool { return !secret.IsKey(key) }) {
			given = given.With(key, value.String(secret.Mask))
		}
	}
	return given
}

// Shown is one of a difference's values as a report may give it.
func (d *Difference) Shown(v value.Value) value.Value {
	switch {
	case d.Secret && !v.IsNull() && !v.IsUnknown():
		return value.String(secret.Mask)
	case d.Extent == Block:
		return shown(d.Field.Fields, v)
	default:
		return shownField(d.Field, v)
	}
}

// isSecret reports whether anything says that a difference's values are secret.
func (s *Resource) isSecret(d *Difference) bool {
	if d.Field.IsSecret(d.Block) || (d.Field.Kind == schema.Metadata && secret.IsKey(d.Key)) || secret.IsDigest(d.Live.Text()) {
		return true
	}
	if (s.Instance != nil && isSensitiveAt(s.Instance, d.Path)) || s.isPlanSecret(d) {
		return true
	}
	return s.Entry != nil && slices.ContainsFunc(s.Entry.Sensitive, func(sensitive addr.Path) bool {
		return d.Path.HasPrefix(sensitive) || (!d.Field.Kind.IsBlock() && sensitive.HasPrefix(d.Path))
	})
}

// IsSecretLabel reports whether a label's value is to be hidden, whether or not a plan would change it.
func (f *Finding) IsSecretLabel(key string) bool {
	path := addr.Path{}.Attr("labels").Entry(key)
	return (f.Instance != nil && isSensitiveAt(f.Instance, path)) || f.isRecordedSensitive(path) ||
		slices.ContainsFunc(f.Differences(), func(d Difference) bool { return d.Secret && d.Key == key && d.Path[0].Name == "labels" })
}

// secretKeysIn appends the keys of the maps that are sensitive as a whole.
func (s *Resource) secretKeysIn(found []string, fields []schema.Field, block value.Value, parent addr.Path) []string {
	for i := range fields {
		field := &fields[i]
		switch given := block.Attr(field.Name); {
		case field.Kind.IsBlock():
			for n, inner := range given.Items() {
				found = s.secretKeysIn(found, field.Fields, inner, parent.Attr(field.Name).Index(n))
			}
		case field.Kind.IsMap() && given.Len() > 0 && s.isSensitiveMap(parent.Attr(field.Name)):
			for key := range given.All() {
				found = append(found, secret.MapKey(field.Name, key))
			}
		}
	}
	return found
}

// isSensitiveMap asks about a key that no map has, so that a mark on one element does not count.
func (s *Resource) isSensitiveMap(path addr.Path) bool {
	return (s.Instance != nil && isSensitiveAt(s.Instance, path.Entry(""))) || s.isRecordedSensitive(path)
}

// isRecordedSensitive reports whether the state marks a value, or one that holds it.
func (s *Resource) isRecordedSensitive(path addr.Path) bool {
	return s.Entry != nil && slices.ContainsFunc(s.Entry.Sensitive, path.HasPrefix)
}

// secretKeys leaves out the keys that only the live object has, which come from no sensitive value.
func (a *Analysis) secretKeys() (found []string) {
	gather := func(s *Resource) {
		found = s.secretKeysIn(s.secretKeysIn(found, s.Type.Fields, s.Config(), nil), s.Type.Fields, s.State(), nil)
	}
	for _, f := range a.Findings {
		gather(f.Resource)
	}
	for _, s := range a.Resources {
		if s.Comparison != nil && len(s.Comparison.Unevaluated) > 0 {
			gather(s)
		}
	}
	return found
}

// secretsIn appends the secrets that a type's fields mark in a block.
func secretsIn(found []string, fields []schema.Field, block value.Value) []string {
	for i := range fields {
		field := &fields[i]
		switch {
		case field.IsSecret(schema.Values{Live: block}):
			found = stringsIn(found, block.Attr(field.Name))
		case field.Kind == schema.Metadata:
			for key, entry := range block.Attr(field.Name).All() {
				if secret.IsKey(key) {
					found = stringsIn(found, entry)
				}
			}
		case field.Kind.IsBlock():
			for _, inner := range block.Attr(field.Name).Items() {
				found = secretsIn(found, field.Fields, inner)
			}
		}
	}
	return found
}

// secretsOf lists the values that an entry of the state marks as sensitive.
func (e *Entry) secretsOf(attrs value.Value) []string {
	var found []string
	for _, path := range e.Sensitive {
		found = stringsIn(found, attrs.At(path))
	}
	return found
}

func stringsIn(found []string, v value.Value) []string {
	if v.IsEmpty() {
		return found
	}
	v.MapStrings(func(text string) string {
		found = append(found, text)
		return text
	})
	return found
}

// Secrets lists every secret that the configuration, the state or the compared
// objects hold, so that text made from any of them can be masked.
func (a *Analysis) Secrets() []string {
	found := slices.Concat(a.Evaluation.Secrets(), a.secretKeys())
	marked, named := a.input.Plan.secrets()
	found = append(found, marked...)
	likely := slices.Concat(named, a.namedSecrets())
	for _, resource := range a.Resources {
		found, likely = append(found, resource.secrets...), append(likely, resource.likelySecrets...)
	}
	if len(likely) > 0 {
		// A key such as secret-project may hold a name that is in every link.
		plain := a.names()
		found = append(found, slices.DeleteFunc(likely, func(text string) bool { return plain[strings.ToLower(text)] })...)
	}
	for _, entry := range a.input.State {
		if len(entry.Sensitive) > 0 && a.input.releaseOf(entry.Provider).Catalog.Type(entry.Addr.Type) == nil {
			found = append(found, entry.secretsOf(entry.Attributes())...)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// namedSecrets are the passwords of the types that have no table. One that is part of an object's name is no secret any more.
func (a *Analysis) namedSecrets() []string {
	named := a.Evaluation.NamedSecrets(func(instance *eval.Instance) bool { return a.byAddress[instance.Addr] == nil })
	if len(named) == 0 {
		return nil
	}
	var ids []byte
	for _, resource := range a.Resources {
		ids = append(append(ids, resource.ID...), '\n')
	}
	index := suffixarray.New(ids)
	return slices.DeleteFunc(named, func(text string) bool { return len(index.Lookup([]byte(text), 1)) > 0 })
}

// names are the parts of the resources' ids, and the words that are switches.
func (a *Analysis) names() map[string]bool {
	names := map[string]bool{"true": true, "false": true, "0": true, "1": true}
	for _, resource := range a.Resources {
		for part := range strings.SplitSeq(resource.ID, "/") {
			names[part] = true
		}
	}
	return names
}
