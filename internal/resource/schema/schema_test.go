package schema

import (
	"slices"
	"testing"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
)

func parse(t *testing.T, text string) value.Value {
	t.Helper()
	parsed, err := value.FromJSON([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestRefresh(t *testing.T) {
	inner := []Field{{Name: "source"}, {Name: "key", WriteOnly: true}}
	for name, test := range map[string]struct {
		field            Field
		prior, api, want string
	}{
		"reads the camel-case name": {Field{Name: "size_gb", Kind: Number}, `{}`, `{"sizeGb": "10"}`, `{"size_gb":10}`},
		"clears what is gone":       {Field{Name: "tags", Kind: Set}, `{"tags": ["a"]}`, `{}`, `{"tags":[]}`},
		"converts":                  {Field{Name: "type", API: "disk.type", Convert: cloud.Name}, `{}`, `{"disk": {"type": "a/b"}}`, `{"type":"b"}`},
		"keeps what it cannot read": {Field{Name: "key", WriteOnly: true}, `{"key": "k", "other": 1}`, `{"key": "x"}`, `{"key":"k","other":1}`},
		"keeps a sticky block":      {Field{Name: "boot", Kind: Blocks, Sticky: true}, `{"boot": [{"source": "a"}]}`, `{}`, `{"boot":[{"source":"a"}]}`},
		"reads an empty object":     {Field{Name: "b", Kind: Blocks}, `{}`, `{"b": {}}`, `{"b":[{}]}`},
		"or drops it":               {Field{Name: "b", Kind: Blocks, NotEmpty: true}, `{}`, `{"b": {}}`, `{"b":[]}`},
		"keeps the recorded order": {
			Field{Name: "disk", Kind: Blocks, Key: "source", Fields: inner},
			`{"disk": [{"source": "a"}, {"source": "b", "key": "k"}, {"source": "c"}]}`,
			`{"disk": [{"source": "d"}, {"source": "c"}, {"source": "b"}]}`,
			`{"disk":[{"key":"k","source":"b"},{"source":"c"},{"source":"d"}]}`,
		},
		"tracks only recorded labels": {
			Field{Name: "labels", Kind: Labels}, `{"labels": {"a": "1", "gone": "1"}, "terraform_labels": {"a": "1"}}`, `{"labels": {"a": "2", "new": "1"}}`,
			`{"effective_labels":{"a":"2","new":"1"},"labels":{"a":"2","gone":""},"terraform_labels":{"a":"2"}}`,
		},
	} {
		resource := Type{Fields: []Field{test.field}}
		if got := resource.Refresh(parse(t, test.prior), cloud.Object{API: parse(t, test.api)}, nil); got.String() != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

func TestID(t *testing.T) {
	disk, defaults := Type{Collection: "disks", Scope: "zones"}, Place{Project: "p", Zone: "z"}
	named := parse(t, `{"name": "d"}`)
	for _, test := range []struct {
		attrs value.Value
		want  string
	}{
		{named, "projects/p/zones/z/disks/d"},
		{parse(t, `{"name": "d", "project": "q", "zone": "projects/q/zones/y"}`), "projects/q/zones/y/disks/d"},
		{named.With("zone", value.Unknown), ""},
		{named.With("name", value.AfterApply), ""},
	} {
		if got := disk.ID(test.attrs, defaults); got != test.want {
			t.Errorf("%s has the id %q, want %q", test.attrs, got, test.want)
		}
	}
	if got := disk.ID(named, Place{Project: "p"}); got != "" {
		t.Errorf("with no zone, the id is %q", got)
	}
}

func TestActionsAreOrderedByHarm(t *testing.T) {
	var names []string
	for action := None; action <= Delete; action++ {
		if action.Destroys() {
			names = append(names, action.String())
		}
	}
	if !slices.Equal(names, []string{"replace", "delete"}) || (Field{}).Action != Update {
		t.Errorf("%v destroy, and a field's default is %s", names, Field{}.Action)
	}
}
