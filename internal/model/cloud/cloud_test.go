package cloud

import (
	"slices"
	"testing"
)

const disk = "projects/p/zones/us-central1-a/disks/d"

func TestParseID(t *testing.T) {
	for link, want := range map[string]ID{
		disk:                                     {"p", "zones", "us-central1-a", "disks", "d"},
		Link(disk):                               {"p", "zones", "us-central1-a", "disks", "d"},
		disk + "/part":                           {"p", "zones", "us-central1-a", "disks", "d"},
		"projects/a.com:p/global/networks/n":     {"a.com:p", "global", "", "networks", "n"},
		"projects/my-projects/global/networks/n": {"my-projects", "global", "", "networks", "n"},
		"projects/projects/global/networks/n":    {"projects", "global", "", "networks", "n"},
		"projects/p":                             {Project: "p"},
		"zones/us-central1-a/disks/d":            {},
		"":                                       {},
	} {
		if got := ParseID(link); got != want {
			t.Errorf("%q is %#v", link, got)
		}
	}
	if id := ParseID(Link(disk)); id.String() != disk || id.Region() != "us-central1" || id.Location() != "zones/us-central1-a" {
		t.Errorf("%s lies in %s and %s", id, id.Location(), id.Region())
	}
}

func TestAbsenceCountsOnlyWhereAllWasRead(t *testing.T) {
	const elsewhere = "projects/p/zones/us-central1-b/disks/d"
	var live Index
	expect := func(when string, here, there, all bool) {
		t.Helper()
		got := []bool{live.Covers(disk), live.Covers(elsewhere), live.CoversAll("p", "disks")}
		if !slices.Equal(got, []bool{here, there, all}) {
			t.Errorf("%s: covered here, there and everywhere: %v", when, got)
		}
	}
	expect("nothing read", false, false, false)
	live.MarkRead(Scope{"p", "disks", "zones/us-central1-a"})
	expect("one zone read", true, false, false)
	live.MarkRead(Scope{"p", "disks", ""})
	expect("all read", true, true, true)
	live.MarkGap(Scope{"other", "disks", ""})
	expect("another project unread", true, true, false)
	live.MarkGap(Scope{"p", "disks", "zones/us-central1-a"})
	expect("one zone unreachable", false, true, false)
}

func TestLookupsAreMadeOnDemand(t *testing.T) {
	var live Index
	var asked []string
	live.Lookup = func(collection, id string) {
		asked = append(asked, id)
		live.Add(collection, id, []byte(`{"instances": ["vm"]}`))
	}
	live.In(GroupMembers, "group")
	if live.In(GroupMembers, "group").Get("instances.0").Text() != "vm" || !live.Get(disk).IsNull() || !slices.Equal(asked, []string{"group"}) {
		t.Errorf("asked for %v", asked)
	}
}

func TestDerivedIsBuiltAgainOnlyAfterAdditions(t *testing.T) {
	var live Index
	builds := 0
	ids := Derived[[]string]{Build: func(x *Index) []string {
		builds++
		return x.IDs("disks")
	}}
	live.Add("disks", disk+"2", []byte(`{}`))
	ids.Of(&live)
	ids.Of(&live)
	live.Add("disks", disk, []byte(`{}`))
	if got := ids.Of(&live); builds != 2 || !slices.Equal(got, []string{disk, disk + "2"}) {
		t.Errorf("%d builds gave %v", builds, got)
	}
}
