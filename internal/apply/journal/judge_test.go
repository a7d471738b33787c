package journal

import (
	"testing"

	"gcedrift/internal/terraform/tfplan"
)

func TestAPlanInTheRehearsalsWords(t *testing.T) {
	for change, want := range map[string]string{
		`"actions":["no-op"]`:                       "",
		`"actions":["no-op"],"importing":{"id":""}`: "import",
		`"actions":["update"],"importing":{}`:       "update",
		`"actions":["create","forget"]`:             "replace",
		`"actions":["forget"]`:                      "forget",
		`"actions":["shred"]`:                       "shred",
	} {
		read, err := tfplan.Read([]byte(`{"resource_changes":[{"address":"a.b","change":{` + change + `}}]}`))
		if err != nil {
			t.Fatal(err)
		}
		if got := planOf(read.Changes)["a.b"].Plan; got != want {
			t.Errorf("%s: got %q, want %q", change, got, want)
		}
	}
}

func TestWhatARehearsalAllows(t *testing.T) {
	const attachment = "google_compute_attached_disk.pending"
	change := Change{
		Adopted: []string{"t.adopted", "t.imported", "t.pending", attachment}, StateOnly: []string{"t.imported"},
		PendingApply: []string{"t.pending", attachment}, Reached: []string{"t.reader"},
	}
	edits := plan{"t.tainted": {Plan: "replace"}, "t.reader": {Plan: "replace"}, "t.removed": {Plan: "delete"}, "t.knock_on": {Plan: "update"}}
	before := plan{
		"t.adopted": {Plan: "update"}, "t.edited": {Plan: "update", Attributes: []string{"tags"}},
		"t.knock_on": {Plan: "replace", Attributes: []string{"name", "tags"}}, "t.new": {Plan: "create"},
		"t.tainted": {Plan: "replace"}, "t.reader": {Plan: "replace"}, "t.removed": {Plan: "delete"}, "t.vanished": {Plan: "delete"},
	}
	for _, want := range []Action{
		{Address: "t.adopted", Plan: "update"},
		{Address: "t.adopted", Plan: "import", Allowed: true},
		{Address: "t.imported", Plan: "update", Allowed: true},
		{Address: "t.imported", Plan: "replace"},
		{Address: "t.pending", Plan: "update", Allowed: true},
		{Address: "t.pending", Plan: "create"},
		{Address: attachment, Plan: "create", Allowed: true},
		{Address: attachment, Plan: "replace"},
		{Address: "t.edited", Plan: "update", Attributes: []string{"tags"}, Allowed: true},
		{Address: "t.edited", Plan: "update", Attributes: []string{"size", "tags"}},
		{Address: "t.edited", Plan: "replace", Attributes: []string{"tags"}},
		{Address: "t.knock_on", Plan: "update", Attributes: []string{"tags"}, Allowed: true},
		{Address: "t.new", Plan: "create", Allowed: true},
		{Address: "t.bystander", Plan: "delete"},
		{Address: "t.knock_on", Plan: "replace", Attributes: []string{"name"}},
		{Address: "t.tainted", Plan: "replace", Attributes: []string{"size"}, Allowed: true},
		{Address: "t.reader", Plan: "replace"},
		{Address: "t.removed", Plan: "delete", Allowed: true},
		{Address: "t.vanished", Plan: "delete"},
	} {
		after := plan{want.Address: {Address: want.Address, Plan: want.Plan, Attributes: want.Attributes}}
		passes := func(change Change) bool {
			judged := change.judgeEarlier(before, after, func() plan { return edits })
			return (&Rehearsal{Actions: change.judge(after, func() plan { return judged })}).Passed()
		}
		if passes(change) != want.Allowed {
			t.Errorf("want %+v", want)
		}
		// A partial adoption leaves the destruction that other drift causes.
		partial := change
		partial.Partial = true
		isLeft := want.Address == "t.vanished" || want.Address == "t.knock_on"
		if passes(partial) != (want.Allowed || isLeft) {
			t.Errorf("in a partial adoption: %+v", want)
		}
	}
}
