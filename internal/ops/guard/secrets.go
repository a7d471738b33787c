package guard

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/masking"
	"gcedrift/internal/model/secret"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

// quotedInProse are the attributes whose values sentences and commands hold.
var quotedInProse = []string{
	"name", "project", "zone", "region", "size", "address", "nat_ip", "device_name", "source", "disk", "instance", "source_disk",
}

var word = regexp.MustCompile(`[\w-]+`)

// eachMarked visits the sensitive leaves of v, with the name that each is under.
func eachMarked(name string, v, marks value.Value, visit func(name, text string)) {
	below := func(inner value.Value) value.Value {
		if marks.True() {
			return marks
		}
		return inner
	}
	if marks.IsEmpty() {
		return
	}
	for i, item := range v.Items() {
		eachMarked(name, item, below(marks.Index(i)), visit)
	}
	for key, attr := range v.Attrs() {
		eachMarked(key, attr, below(marks.Attr(key)), visit)
	}
	if text := v.Text(); marks.True() && text != "" && text != "true" && text != "false" {
		visit(name, text)
	}
}

func (p *plan) keepSecret(v, marks value.Value) {
	eachMarked("", v, marks, func(_, text string) { p.secrets = append(p.secrets, text) })
	p.keepSecretKeys("", v, marks)
}

// keepSecretKeys notes the keys of the maps that are sensitive as a whole.
func (p *plan) keepSecretKeys(name string, v, marks value.Value) {
	if marks.IsEmpty() {
		return
	}
	for i, item := range v.Items() {
		p.keepSecretKeys(name, item, marks.Index(i))
	}
	for key, attr := range v.Attrs() {
		if marks.True() && name != "" {
			p.secrets = append(p.secrets, secret.MapKey(name, key))
		}
		p.keepSecretKeys(key, attr, marks.Attr(key))
	}
}

// isSensitive holds if either side of the change marks the path, something
// around it or something in it.
func (c *change) isSensitive(path addr.Path) bool {
	return slices.ContainsFunc(c.marks, func(marks value.Value) bool {
		for i := range path {
			if marks.At(path[:i]).True() {
				return true
			}
		}
		return holdsTrue(marks.At(path))
	})
}

func holdsTrue(marks value.Value) bool {
	for _, attr := range marks.Attrs() {
		if holdsTrue(attr) {
			return true
		}
	}
	return marks.True() || slices.ContainsFunc(marks.Items(), holdsTrue)
}

// shown is one side of a change at a path, as a report may hold it.
func (c *change) shown(side value.Value, path addr.Path) json.RawMessage {
	v, field := side.At(path), fieldAt(c.t.Fields, path)
	switch {
	case v.IsUnknown():
	case v.Index(0).IsObject() || (field != nil && field.Kind.IsBlock()):
		v = value.String(fmt.Sprintf("%d block(s)", len(v.Items())))
	case c.isSensitive(path) || (field != nil && (field.Secret || field.Kind == schema.Metadata)):
		v = value.String(secret.Mask)
	case cloud.Link(v.Text()) == v.Text():
		v = value.String(cloud.Relative(v.Text()))
	}
	return v.JSON()
}

// fieldAt is the field that a path ends at or in, or nil.
func fieldAt(fields []schema.Field, path addr.Path) *schema.Field {
	var field *schema.Field
	for _, step := range path {
		if step.Name == "" {
			continue
		}
		if field = schema.Find(fields, step.Name); field == nil || !field.Kind.IsBlock() {
			break
		}
		fields = field.Fields
	}
	return field
}

// masked hides sensitive values where they turn up unmarked, as a name does in an id.
func (p *plan) masked(report *Report) *Report {
	masker := secret.NewMasker(slices.Compact(slices.Sorted(slices.Values(p.secrets))))
	names := map[string]bool{}
	for _, c := range p.changes {
		if c.isSensitive(addr.Path{}.Attr("name")) {
			names[c.before.Attr("name").Text()], names[c.after.Attr("name").Text()] = true, true
		}
	}
	report = masking.Apply(report, masker.Mask)
	for i, finding := range report.Findings {
		own := finding.about.sensitiveWords()
		// The masker passes over short secrets, which any text may hold by chance.
		report.Findings[i] = masking.Apply(finding, func(text string) string {
			return word.ReplaceAllStringFunc(text, func(w string) string {
				if own[w] || names[w] {
					return secret.Mask
				}
				return w
			})
		})
	}
	return report
}

func (c *change) sensitiveWords() map[string]bool {
	words := map[string]bool{}
	for _, marks := range c.marks {
		for _, side := range []value.Value{c.recorded, c.before, c.after} {
			eachMarked("", side, marks, func(name, text string) {
				if slices.Contains(quotedInProse, name) {
					words[cloud.Name(text)] = true
				}
			})
		}
	}
	return words
}
