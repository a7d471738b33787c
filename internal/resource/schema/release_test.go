package schema

import (
	"fmt"
	"strings"
	"testing"

	"gcedrift/internal/resource/facts"
)

const thing = `google_compute_thing 3.60: blocks
  old               string | 4.0: gone
  size              4.10: number replaces default=10 | 5.0: number computed
  name              string required replaces
  labels            map
  tuning            blocks
    mode            string
    boot_key        string sensitive replaces
  status            string output
  fingerprint       string output
  effective_labels  5.0: map output
`

func TestAReleaseCompletesTheRules(t *testing.T) {
	recorded, err := facts.Parse(thing)
	if err != nil {
		t.Fatal(err)
	}
	rules := Type{Scope: "global", Fields: []Field{
		{Name: "status"},
		{Name: "tuning", Action: Stop},
		{Name: "size", API: "sizeGb", Amend: func(size *Field) { size.Disrupts = size.Action == Replace }},
	}}
	const rest = "tuning(update-with-stop) mode(update-with-stop) bootKey(replace secret) status(output)"
	for version, want := range map[string]string{
		"3.59.0": "",
		"3.90.0": "name(replace required) old(update) labels(update) " + rest,
		"4.9.0":  "name(replace required) labels(update) " + rest,
		"4.10.1": "name(replace required) sizeGb(replace =10 disrupts) labels(update) " + rest,
		"9.0.0":  "name(replace required) sizeGb(update computed) labels(update tracked) " + rest,
	} {
		release, err := ParseVersion(version)
		if err != nil {
			t.Fatal(err)
		}
		if got := summary(rules.ForRelease(release, recorded)); got != want {
			t.Errorf("%s:\n got %s\nwant %s", version, got, want)
		}
	}
	if newest := rules.ForRelease(Version{}, recorded); newest.Since != "3.60" || Find(newest.Fields, "labels").Kind != Labels {
		t.Errorf("the zero version is not the newest: %s since %s", summary(newest), newest.Since)
	}
}

func summary(t *Type) string {
	if t == nil {
		return ""
	}
	var fields []string
	Walk(t.Fields, func(f *Field) {
		words := f.Action.String()
		if f.Output {
			words = "output"
		}
		if !f.Default.IsNull() {
			words += " =" + f.Default.Text()
		}
		for i, holds := range []bool{f.Required, f.Computed, f.Secret, f.Disrupts, f.Kind == Labels} {
			if holds {
				words += " " + []string{"required", "computed", "secret", "disrupts", "tracked"}[i]
			}
		}
		if f.Name != "id" {
			fields = append(fields, fmt.Sprintf("%s(%s)", f.API, words))
		}
	})
	return strings.Join(fields, " ")
}
