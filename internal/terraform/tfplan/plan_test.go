package tfplan

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"gcedrift/internal/model/value"
)

func changeOf(t *testing.T, members string) Change {
	t.Helper()
	plan, err := Read([]byte(`{"resource_changes":[{"address":"a.b","change":{` + members + `}}]}`))
	if err != nil {
		t.Fatal(err)
	}
	return plan.Changes[0].Change
}

func TestReadSaysWhatElseAFileIs(t *testing.T) {
	for input, want := range map[string]error{
		" \n":                                    ErrEmpty,
		`{"resource_changes":[`:                  ErrCutShort,
		`{"@level":"info"}` + "\n{}":             ErrLog,
		`{"version":4,"lineage":"x"}`:            ErrState,
		`{"values":{"root_module":{}}}`:          ErrState,
		`{"resource_changes":[]} Success!`:       ErrMoreText,
		`{"resource_changes":[]}` + "\r\n":       nil,
		`{"errored":true,"resource_changes":[]}`: nil,
	} {
		if _, err := Read([]byte(input)); !errors.Is(err, want) {
			t.Errorf("%q: got %v, want %v", input, err, want)
		}
	}
}

func TestAction(t *testing.T) {
	for actions, want := range map[string]Action{
		`"no-op"`: Keep, `"update"`: Update, `"delete","create"`: Replace, `"create","delete"`: Replace,
		`"create","forget"`: Forget, `"shred"`: "", ``: "",
	} {
		if got, known := changeOf(t, `"actions":[`+actions+`]`).Action(); got != want || known != (want != "") {
			t.Errorf("%s: got %q and %t, want %q", actions, got, known, want)
		}
	}
}

func TestChangedAttributes(t *testing.T) {
	for members, want := range map[string]string{
		`"before":{"size":1,"tags":["a"],"gone":1},"after":{"tags":[ "a" ],"size":2}`: "gone size",
		`"before":{"ip":null},"after":{},"after_unknown":{"ip":true,"disk":[{}]}`:     "ip",
		`"before":null,"after":{"name":"a"},"after_unknown":false`:                    "name",
	} {
		if got := strings.Join(changeOf(t, members).ChangedAttributes(), " "); got != want {
			t.Errorf("%s: got %q, want %q", members, got, want)
		}
	}
}

func TestReplacedFor(t *testing.T) {
	got := fmt.Sprint(changeOf(t, `"replace_paths":[["boot_disk",0,"source"],[],["zone"]]`).ReplacedFor())
	if want := "[boot_disk[0].source zone]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestWithUnknowns(t *testing.T) {
	change := changeOf(t, `"after":{"nic":[{"name":"a"}]},"after_unknown":{"id":true,"nic":[{"ip":true}]}`)
	after := WithUnknowns(Value(change.After), Value(change.AfterUnknown))
	for path, want := range map[string]bool{"id": true, "nic.0.ip": true, "nic.0.name": false} {
		if _, unknown := after.Get(path).FirstUnknown(); unknown != want {
			t.Errorf("%s is %s", path, after.Get(path))
		}
	}
	if !WithUnknowns(value.Null, value.Null).IsNull() {
		t.Error("a deleted object has a value")
	}
}
