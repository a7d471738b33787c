package journal

import "testing"

func TestWhatARehearsalAllows(t *testing.T) {
	const attachment = "google_compute_attached_disk.pending"
	change := Change{Adopted: []string{"t.adopted", "t.imported", "t.pending", attachment}, StateOnly: []string{"t.imported"}, PendingApply: []string{"t.pending", attachment}}
	before := plan{
		"t.adopted": {Plan: "update"}, "t.edited": {Plan: "update", Attributes: []string{"tags"}},
		"t.knock_on": {Plan: "replace", Attributes: []string{"name", "tags"}}, "t.new": {Plan: "create"},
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
	} {
		after := plan{want.Address: {Address: want.Address, Plan: want.Plan, Attributes: want.Attributes}}
		if got := (&Rehearsal{Actions: change.judge(after, func() plan { return before })}); got.Passed() != want.Allowed {
			t.Errorf("%+v", got.Actions)
		}
	}
}
