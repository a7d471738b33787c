package runbook

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"gcedrift/internal/load/survey"
	"gcedrift/internal/model/secret"
	"gcedrift/internal/testing/story"
)

type world struct {
	*story.Story
	t *testing.T
}

func newWorld(t *testing.T, configuration, lines string) world {
	w := world{story.New(t), t}
	w.Write("main.tf", configuration)
	w.play(lines)
	return w
}

// play gives each line a millisecond of its own. B/ is the new zone.
func (w world) play(lines string) {
	for line := range strings.Lines(strings.ReplaceAll(lines, "B/", "zones/us-central1-b/")) {
		time.Sleep(2 * time.Millisecond)
		w.Act(line)
	}
}

// progress gives the tasks a line each, with short ids, from a manifest that has been through JSON.
func (w world) progress(r *Runbook, address string) string {
	text, _ := json.Marshal(r.manifest)
	manifest, err := ReadManifest(text)
	if err != nil {
		w.t.Fatal(err)
	}
	read := w.Read()
	tasks := survey.Settle(read, func() []string {
		tasks, err := Progress(manifest, address, read.Roots[0].Analysis, secret.NewMasker(nil))
		if err != nil {
			w.t.Fatal(err)
		}
		return tasks
	})
	short := strings.NewReplacer("projects/", "", "p/zones/us-central1-a/", "A/", "p/zones/us-central1-b/", "B/", "p/global/snapshots/", "", r.ID, "ID")
	return short.Replace(strings.Join(tasks, "\n")) + "\n"
}

// situation is what has happened since a runbook was planned, and what Progress must and must not say.
type situation struct {
	story, says, never string
	// isWhole asks as a script does before the clean-up.
	isWhole bool
}

func (s situation) check(t *testing.T, w world, r *Runbook) {
	w.play(strings.ReplaceAll(s.story, "ID", r.ID))
	address := r.Address
	if s.isWhole {
		address = ""
	}
	got := w.progress(r, address)
	for text := range strings.SplitSeq(s.says, ";") {
		if !strings.Contains(got, text) {
			t.Errorf("it does not say %q:\n%s", text, got)
		}
	}
	for text := range strings.SplitSeq(s.never, ";") {
		if text != "" && strings.Contains(got, text) {
			t.Errorf("it says %q:\n%s", text, got)
		}
	}
}

const (
	halt       = "POST A/instances/db/stop\n"
	boot       = "POST A/instances/db/start\n"
	detachBoot = "POST A/instances/db/detachDisk?deviceName=persistent-disk-0\n"
	attachBoot = `POST A/instances/db/attachDisk {"source":"A/disks/db","boot":true,"deviceName":"persistent-disk-0"}` + "\n"
	deleteOld  = "DELETE A/instances/db\n"
	begun      = `POST A/disks/db/createSnapshot {"name":"db-first-ID"}
		POST A/instances/db/setDiskAutoDelete?deviceName=persistent-disk-0&autoDelete=false` + "\n" + halt
	snapshot = `POST A/disks/db/createSnapshot {"name":"db-move-ID"}` + "\n"
	copied   = begun + snapshot + `POST B/disks {"name":"db","sourceSnapshot":"global/snapshots/db-move-ID"}` + "\n"
	newVM    = `POST B/instances {"name":"db","machineType":"B/machineTypes/e2-small","networkInterfaces":[{}],` +
		`"disks":[{"boot":true,"source":"B/disks/db"}]}` + "\n"
	redo = "discard B/disks/db;discard db-move-ID;create db-move-ID;create B/disks/db;outdated"
)

func TestTheProgressOfAMoveFollowsFromTheCloud(t *testing.T) {
	for name, s := range map[string]situation{
		"nothing is done":             {isWhole: true, says: "preflight", never: "delete"},
		"the first snapshot is taken": {story: begun, isWhole: true, says: "create db-move-ID", never: "preflight;create db-first;stop;delete"},
		"the copy is good":            {story: copied, says: "detach A/instances/db;create B/instances/db", never: "discard;outdated;blocked"},
		"the VM runs again":           {story: copied + boot, says: "stop A/instances/db;" + redo, never: "blocked"},
		"the VM ran, and is stopped":  {story: copied + boot + halt, says: redo, never: "blocked"},
		"the snapshot was taken again": {
			story: copied + boot + halt + "DELETE global/snapshots/db-move-ID\n" + snapshot,
			says:  "discard B/disks/db;outdated", never: "discard db-move-ID",
		},
		"a label has changed": {story: copied + `POST A/instances/db/setLabels {"labels":{"a":"b"}}`, says: "blocked The settings of"},
		"it has got a static address": {
			story: copied + `POST R/addresses {"name":"db","address":"198.18.0.9"}
				POST A/instances/db/addAccessConfig?networkInterface=nic0 {"natIP":"198.18.0.9"}`,
			says: "blocked The settings of",
		},
		"the disk has grown": {story: copied + `POST A/disks/db/resize {"sizeGb":"20"}`, says: "blocked The settings of"},
		"another disk is attached": {
			story: copied + dataDisk + `POST A/instances/db/attachDisk {"source":"A/disks/data"}`, says: "blocked The disks of",
		},
		"a stranger has the copy's name": {story: begun + `POST B/disks {"name":"db"}`, says: "blocked;did not make it"},
		"someone deleted the old VM":     {story: copied + deleteOld, says: "blocked Someone else deleted"},
		"a used copy is never discarded": {
			story: copied + detachBoot + newVM + "DELETE B/instances/db\n" + attachBoot + boot, says: "blocked Both",
		},
		"the clean-up is due": {
			story: copied + detachBoot + newVM, isWhole: true, says: "delete A/instances/db;delete A/disks/db", never: "blocked;discard",
		},
		"the clean-up was cut short": {story: copied + detachBoot + newVM + deleteOld, isWhole: true, says: "delete A/disks/db", never: "blocked"},
		"both VMs have run": {
			story: copied + detachBoot + newVM + attachBoot + boot + halt, isWhole: true, says: "blocked;Nothing more is deleted",
		},
		"both have run, and the old one is deleted": {
			story: copied + detachBoot + newVM + attachBoot + boot + deleteOld, isWhole: true, says: "blocked;Nothing more is deleted",
		},
		"someone made the new VM beside the old, and deleted that": {
			story: copied + newVM + boot + deleteOld, isWhole: true, says: "blocked;Nothing more is deleted",
		},
		"the snapshot is gone before the clean-up": {
			story: copied + detachBoot + newVM + "DELETE global/snapshots/db-move-ID", isWhole: true, says: "blocked;Nothing more is deleted",
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, plainVM, db)
			s.check(t, w, planned(t, w.Read(), toB))
		})
	}
}

func TestAVMThatWasDeletedFirstIsCopiedAgainAndGetsItsMetadataFromTheTemplate(t *testing.T) {
	const template = `POST global/instanceTemplates {"name":"db-move-ID","properties":{"machineType":"e2-micro","disks":[{"boot":true}],` +
		`"networkInterfaces":[{"network":"default"}]}}` + "\n"
	w := newWorld(t, aliasVM, withAlias)
	s := situation{story: copied + template + boot + deleteOld, says: "save-metadata p/global/instanceTemplates/db-move-ID;" + redo, never: "blocked"}
	s.check(t, w, planned(t, w.Read(), toB))
}

func TestTheProgressOfASwapFollowsFromTheCloud(t *testing.T) {
	const (
		copied = halt + `POST A/disks/db/createSnapshot {"name":"db-swap-ID"}
			POST A/disks {"name":"db-ssd","sourceSnapshot":"global/snapshots/db-swap-ID"}` + "\n"
		swapped = copied + detachBoot + `POST A/instances/db/attachDisk {"source":"A/disks/db-ssd","boot":true,"deviceName":"persistent-disk-0"}` + "\n"
	)
	for name, s := range map[string]situation{
		"the disk is detached":     {story: copied + detachBoot, says: "attach;auto-delete;start", never: "detach;outdated;blocked"},
		"the VM ran first":         {story: copied + boot + halt + detachBoot, says: "discard A/disks/db-ssd;outdated", never: "blocked"},
		"the copy is attached":     {story: swapped, says: "auto-delete;start", never: "attach;discard"},
		"the VM was stopped since": {story: swapped + boot + halt, says: "auto-delete", never: "start;discard"},
		"the old disk stays":       {story: swapped + boot, isWhole: true, says: "auto-delete", never: "delete A/disks;blocked"},
		"the old disk is back, after a run on the copy": {
			story: swapped + boot + halt + detachBoot + strings.Replace(attachBoot, `"boot":true`, `"boot":true,"autoDelete":true`, 1),
			says:  "blocked Both",
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, plainVM, db)
			r, err := PlanSwap(requestOf(w.Read()), Swap{Address: dbAddress, Type: "pd-ssd"})
			if err != nil || len(r.Refusals) > 0 {
				t.Fatal(err, r)
			}
			s.check(t, w, r)
		})
	}
}

func TestAScriptWaitsForWhatIsInTransition(t *testing.T) {
	w := newWorld(t, plainVM, db)
	r := planned(t, w.Read(), toB)
	if err := w.Sim.Hold(r.From, "STOPPING"); err != nil {
		t.Fatal(err)
	}
	if got := w.progress(r, r.Address); got != "wait for A/instances/db, which is STOPPING\n" {
		t.Errorf("got %q", got)
	}
}

func TestTheManifestOfVersion1IsRead(t *testing.T) {
	text, err := os.ReadFile("../../../testdata/formats/manifest-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	manifest, err := ReadManifest(text)
	again, _ := json.MarshalIndent(manifest, "", "  ")
	if err != nil || string(again)+"\n" != string(text) {
		t.Errorf("%v; it is written back as:\n%s", err, again)
	}
	for _, bad := range []string{"", "{}", `{"version":2,"jobs":[{}]}`, `{"version":1,"jobs":[{}]}`} {
		if _, err := ReadManifest([]byte(bad)); err == nil {
			t.Errorf("%q was read", bad)
		}
	}
}
