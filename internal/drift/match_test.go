package drift_test

import (
	"fmt"
	"strings"
	"testing"

	"gcedrift/internal/drift"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/testing/given"
)

type texts = map[string]string

// matches gives each finding's kind and match, and what was left unread.
func matches(a *drift.Analysis) string {
	var lines []string
	for _, f := range a.Findings {
		line := fmt.Sprint(f.Addr, " ", f.Kind)
		if f.Match != nil {
			line += " to " + f.Match.ID
		}
		if f.MayHaveMoved {
			line += ", perhaps"
		}
		lines = append(lines, line)
	}
	for _, address := range a.Unread {
		lines = append(lines, address.String()+" unread")
	}
	return given.Short(strings.Join(lines, "; "))
}

const (
	dataDisk     = `resource "google_compute_disk" "data" { name = "data" }`
	dataSnapshot = `"sourceDisk": "A/disks/data"`
	blank        = `"sizeGb": "10", "type": "pd-standard"`
	restored     = blank + `, "sourceSnapshot": "G/snapshots/s"`
)

func diskAmong(live texts) given.Root {
	return given.Root{Config: dataDisk, State: texts{"disk.data": `"size": 10, "type": "pd-standard"`}, Live: live}
}

func TestWhatADiskBecame(t *testing.T) {
	for name, test := range map[string]struct {
		live         texts
		unread, want string
	}{
		"it is in its place": {live: texts{"A/disks/data": blank}},
		"a copy of a disk that is still there is no match": {
			live: texts{"A/disks/data": blank, "G/snapshots/s": dataSnapshot, "B/disks/data": restored},
		},
		"nothing is like it": {live: texts{"B/disks/logs": blank}, want: "disk.data deleted"},
		"a copy in another zone": {
			live: texts{"G/snapshots/s": dataSnapshot, "B/disks/data": restored}, want: "disk.data moved to B/disks/data",
		},
		"a copy under another name": {
			live: texts{"G/snapshots/s": dataSnapshot, "A/disks/other": restored}, want: "disk.data renamed to A/disks/other",
		},
		"a blank namesake holds none of the data": {live: texts{"B/disks/data": blank}, want: "disk.data conflict, perhaps"},
		"two copies are a tie": {
			live: texts{"G/snapshots/s": dataSnapshot, "B/disks/one": restored, "B/disks/two": restored}, want: "disk.data conflict",
		},
		"the name breaks a tie": {
			live: texts{"G/snapshots/s": dataSnapshot, "B/disks/one": restored, "B/disks/data": restored},
			want: "disk.data moved to B/disks/data",
		},
		"its own zone was not read": {unread: "us-central1-a", want: "disk.data unread"},
		"another zone was not read": {unread: "us-central1-b", want: "disk.data unread"},
	} {
		root := diskAmong(test.live)
		root.Unread = test.unread
		if got := matches(drift.Analyse(root.Input(t))); got != test.want {
			t.Errorf("%s: %q, want %q", name, got, test.want)
		}
	}
}

func TestWhatTheUserOrAnotherStateSaysComesFirst(t *testing.T) {
	const two = "projects/p/zones/us-central1-b/disks/two"
	tie := diskAmong(texts{"G/snapshots/s": dataSnapshot, "B/disks/one": restored, "B/disks/two": restored})
	chosen, held := tie.Input(t), tie.Input(t)
	chosen.Matches = map[addr.Instance]string{{Type: "google_compute_disk", Name: "data"}: two}
	held.OwnedElsewhere = func(id string) bool { return id == two }
	for want, in := range map[string]drift.Input{"disk.data moved to B/disks/two": chosen, "disk.data moved to B/disks/one": held} {
		if got := matches(drift.Analyse(in)); got != want {
			t.Errorf("%q, want %q", got, want)
		}
	}
}

func TestWhatAVMBecame(t *testing.T) {
	const (
		block    = "resource \"google_compute_instance\" \"db\" {\nname = \"db\"\nmachine_type = \"e2-small\"\n}"
		recorded = `"instance_id": "1", "machine_type": "e2-small", "boot_disk": [{"source": "A/disks/db"}]`
	)
	vm := func(number, boot string) string {
		return fmt.Sprintf(`"id": %q, "machineType": "e2-small", "disks": [{"boot": true, "source": %q}]`, number, boot)
	}
	for name, test := range map[string]struct {
		live texts
		want string
	}{
		"the same numeric id": {texts{"A/instances/new": vm("1", "A/disks/x")}, "instance.db renamed to A/instances/new"},
		"the same boot disk":  {texts{"A/instances/new": vm("2", "A/disks/db")}, "instance.db renamed to A/instances/new"},
		"a copy of the boot disk": {
			texts{"G/snapshots/s": `"sourceDisk": "A/disks/db"`, "B/disks/x": restored, "B/instances/new": vm("2", "B/disks/x")},
			"instance.db moved to B/instances/new",
		},
		"the same shape alone": {texts{"B/instances/web": vm("2", "B/disks/x")}, "instance.db deleted"},
	} {
		root := given.Root{Config: block, State: texts{"instance.db": recorded}, Live: test.live}
		if got := matches(drift.Analyse(root.Input(t))); got != test.want {
			t.Errorf("%s: %q, want %q", name, got, test.want)
		}
	}
}
