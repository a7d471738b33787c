package cloud

import (
	"runtime"
	"slices"
	"strconv"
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
	live := &Index{}
	expect := func(when string, here, there, all bool) {
		t.Helper()
		got := []bool{live.Covers(disk), live.Covers(elsewhere), live.CoversAll("p", "disks")}
		if !slices.Equal(got, []bool{here, there, all}) {
			t.Errorf("%s: covered here, there and everywhere: %v", when, got)
		}
	}
	expect("nothing read", false, false, false)
	live = live.With(Update{Read: []Scope{{"p", "disks", "zones/us-central1-a"}}})
	expect("one zone read", true, false, false)
	live = live.With(Update{Read: []Scope{{"p", "disks", ""}}})
	expect("all read", true, true, true)
	live = live.With(Update{Gaps: []Scope{{"other", "disks", ""}}})
	expect("another project unread", true, true, false)
	live = live.With(Update{Gaps: []Scope{{"p", "disks", "zones/us-central1-a"}}})
	expect("one zone unreachable", false, true, false)
}

func TestWithLeavesTheOriginalAsItWas(t *testing.T) {
	ids := Derived[[]string]{Build: func(x *Index) []string { return x.IDs("disks") }}
	first := New(nil).WithObject("disks", disk, []byte(`{"sizeGb": "10"}`))
	second := first.WithObject("disks", disk+"2", []byte(`{}`)).WithObject("disks", disk, []byte(`{"sizeGb": "20"}`))
	third := second.With(Update{Gone: []string{disk}, Read: []Scope{{"p", "disks", ""}}})
	for i, test := range []struct {
		live      *Index
		ids       []string
		size      string
		isCovered bool
	}{{first, []string{disk}, "10", false}, {second, []string{disk, disk + "2"}, "20", false}, {third, []string{disk + "2"}, "", true}} {
		got, size := ids.Of(test.live), test.live.Get(disk).Attr("sizeGb").Text()
		if !slices.Equal(got, test.ids) || size != test.size || test.live.Covers(disk) != test.isCovered {
			t.Errorf("index %d has %v, and the size %q", i, got, size)
		}
	}
}

func TestWithCostsNothingForTheObjectsThatStay(t *testing.T) {
	var fleet Update
	for i := range 10_000 {
		fleet.Objects = append(fleet.Objects, Encoded{"disks", disk + strconv.Itoa(i), []byte(`{}`)})
	}
	live := New(nil).With(fleet)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	live.WithObject("disks", disk, []byte(`{}`))
	runtime.ReadMemStats(&after)
	if bytes := after.TotalAlloc - before.TotalAlloc; bytes > 20_000 {
		t.Errorf("one more disk took %d bytes", bytes)
	}
}

func TestWhatWasAskedInVainIsMissing(t *testing.T) {
	const family = "projects/p/global/images/family/"
	live := New(nil).With(Update{
		Objects: []Encoded{{GroupMembers, "read", []byte(`{}`)}, {Lookups, LookupID("projects/p/zones", "a"), []byte(`{}`)}},
		Read:    []Scope{{"p", ImageFamilies, family + "empty"}},
	}).Watched()
	live.Get(disk)
	live.In(GroupMembers, "read")
	live.In(GroupMembers, "unread")
	live.Ask("projects/p/zones", "a")
	live.Newest(family + "empty")
	simulated := live.WithVMsRenamed(nil)
	simulated.Ask("projects/p/zones", "b")
	simulated.Newest(family + "new")
	want := []Question{{ImageFamilies, family + "new", ""}, {GroupMembers, "unread", ""}, {Lookups, "projects/p/zones", "b"}}
	if got := live.Missing(); !slices.Equal(got, want) || len(live.Watched().Missing()) > 0 {
		t.Errorf("missing %v", got)
	}
}

func TestTwoVMsCanTradeNames(t *testing.T) {
	const a, b = "projects/p/zones/z/instances/a", "projects/p/zones/z/instances/b"
	live := New(nil).With(Update{Objects: []Encoded{
		{"instances", a, []byte(`{"id": "1"}`)}, {"instances", b, []byte(`{"id": "2"}`)},
		{"disks", disk, []byte(`{"users": ["` + a + `"]}`)},
	}})
	traded := live.WithVMsRenamed(map[string]string{a: b, b: a})
	got := []string{traded.Get(a).Attr("id").Text(), traded.Get(b).Attr("name").Text(), traded.Get(disk).Get("users.0").Text()}
	if !slices.Equal(got, []string{"2", "b", b}) || live.Get(a).Attr("id").Text() != "1" {
		t.Error(got)
	}
}
