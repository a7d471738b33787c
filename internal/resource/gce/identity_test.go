package gce

import (
	"reflect"
	"slices"
	"testing"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/resource/schema"
)

func TestLineageFollowsCopiesBack(t *testing.T) {
	live := withSnapshotsRead(indexOf(map[string]string{
		zoneB + "disks/clone":     `{"sourceDisk": "` + zoneB + `disks/restored"}`,
		zoneB + "disks/restored":  `{"sourceSnapshot": "https://www.googleapis.com/compute/v1/` + global + `snapshots/s"}`,
		global + "snapshots/s":    `{"id": "2", "sourceDisk": "` + zoneA + `disks/first"}`,
		zoneB + "disks/orphan":    `{"sourceSnapshot": "` + global + `snapshots/gone"}`,
		zoneA + "disks/circular":  `{"sourceSnapshot": "` + global + `snapshots/own"}`,
		global + "snapshots/own":  `{"sourceDisk": "` + zoneA + `disks/circular"}`,
		zoneA + "disks/installed": `{"sourceImage": "projects/debian-cloud/global/images/debian-12-v1"}`,
		zoneB + "disks/earlier":   `{"sourceSnapshot": "` + global + `snapshots/s", "sourceSnapshotId": "1"}`,
		zoneB + "disks/foreign":   `{"sourceSnapshot": "projects/vault/global/snapshots/s"}`,
		zoneB + "disks/golden":    `{"sourceImage": "projects/our-cloud/global/images/golden"}`,
	}))
	want := []ancestor{{id: zoneB + "disks/restored"}, {id: zoneA + "disks/first", through: ", made through snapshot s"}}
	if got := lineage(zoneB+"disks/clone", live); !slices.Equal(got.ancestors, want) || got.lostSnapshot+got.unread != "" {
		t.Errorf("a clone of a restored disk: %v", got)
	}
	for disk, want := range map[string]trail{
		zoneB + "disks/orphan":    {lostSnapshot: "gone"},
		zoneB + "disks/earlier":   {lostSnapshot: "s"},
		zoneB + "disks/foreign":   {unread: "projects/vault/global/snapshots/s"},
		zoneB + "disks/golden":    {unread: "projects/our-cloud/global/images/golden"},
		zoneA + "disks/installed": {},
	} {
		if got := lineage(disk, live); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %+v, want %+v", disk, got, want)
		}
	}
	if got := lineage(zoneA+"disks/circular", live).ancestors; len(got) == 0 || len(got) > maxLineage {
		t.Errorf("a disk restored under its own name: %v", got)
	}
}

// withSnapshotsRead makes a snapshot that the index lacks a deleted one.
func withSnapshotsRead(live *cloud.Index) *cloud.Index {
	return live.With(cloud.Update{Read: []cloud.Scope{{Project: cloud.ProjectOf(global), Collection: "snapshots"}}})
}

func TestEvidenceThatAnObjectIsTheSame(t *testing.T) {
	live := withSnapshotsRead(indexOf(map[string]string{
		global + "snapshots/s":    `{"sourceDisk": "` + zoneA + `disks/db"}`,
		zoneB + "disks/copy":      `{"sourceSnapshot": "` + global + `snapshots/s"}`,
		zoneB + "disks/db":        `{}`,
		zoneB + "disks/guessed":   `{"sourceSnapshot": "` + global + `snapshots/backup-db-1"}`,
		zoneB + "instances/moved": `{"disks": [{"boot": true, "source": "` + zoneB + `disks/copy"}]}`,
		zoneB + "instances/db":    `{"disks": [{"boot": true, "source": "` + zoneB + `disks/db"}]}`,
		zoneA + "instances/other": `{"id": "7"}`,
	}))
	for _, test := range []struct {
		resource, candidate string
		want                bool
	}{
		{"disk", zoneB + "disks/copy", true},
		{"disk", zoneB + "disks/db", false},
		{"disk", zoneB + "disks/guessed", false},
		{"instance", zoneB + "instances/moved", true},
		{"instance", zoneB + "instances/db", false},
		{"instance", zoneA + "instances/other", true},
	} {
		resource := typeOf(t, "7.33.0", test.resource)
		recorded := resource.Identity.Recorded(zoneA+resource.Collection+"/db", parse(t, `{"instance_id": "7"}`))
		weight := 0
		for _, trait := range resource.Identity.Observed(resource.Find(test.candidate, live), live) {
			if slices.ContainsFunc(recorded, func(r schema.Trait) bool { return r.Key == trait.Key }) {
				weight += trait.Weight
			}
		}
		if weight == 0 || (weight >= schema.Convincing) != test.want {
			t.Errorf("%s weighs %d; want convincing: %t", test.candidate, weight, test.want)
		}
	}
}

func TestATemplateIsGoneOnceRecreated(t *testing.T) {
	template := typeOf(t, "7.33.0", "instance_template")
	object := template.Find(global+"instanceTemplates/t", indexOf(map[string]string{global + "instanceTemplates/t": `{"id": "2"}`}))
	for state, want := range map[string]bool{`{"self_link_unique": "t?uniqueId=1"}`: true, `{"self_link_unique": "t?uniqueId=2"}`: false, `{}`: false} {
		if got := template.Gone(schema.Source{State: parse(t, state), Object: object}); got != want {
			t.Errorf("with state %s, gone is %t", state, got)
		}
	}
}
