package revert

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gcedrift/internal/model/diag"
	"gcedrift/internal/testing/story"
)

const (
	web = "vm web\nrecord google_compute_instance.web A/instances/web\n"
	// newType leaves web stopped.
	newType  = "POST A/instances/web/stop\nPOST A/instances/web/setMachineType {\"machineType\":\"A/machineTypes/e2-medium\"}\n"
	dataDisk = `POST A/disks {"name":"data","sizeGb":"10"}` + "\n"
	// robbed has web lose its disk to the VM other.
	robbed = dataDisk + `vm web
		POST A/instances/web/attachDisk {"source":"A/disks/data","deviceName":"data"}
		record google_compute_instance.web A/instances/web
		vm other
		record google_compute_instance.other A/instances/other
		POST A/instances/web/detachDisk?deviceName=data
		POST A/instances/other/attachDisk {"source":"A/disks/data","deviceName":"data"}`
	attachedData = "attached_disk {\nsource = \"data\"\ndevice_name = \"data\"\n}"
)

// decisions are a plan's commands in order, then what it leaves.
func decisions(plan *Plan) []string {
	short := strings.NewReplacer("gcloud compute ", "", " --project=p", "", " --zone=us-central1-a", "", "google_compute_", "")
	var lines []string
	for _, step := range plan.Steps {
		lines = append(lines, step.Commands()...)
	}
	for _, left := range plan.Left {
		lines = append(lines, "left "+left.Address)
	}
	for _, untouched := range plan.Untouched {
		lines = append(lines, "untouched "+untouched.Address)
	}
	for i, line := range lines {
		lines[i] = short.Replace(line)
	}
	return lines
}

func TestMake(t *testing.T) {
	for name, test := range map[string]struct {
		configuration, story string
		want                 []string
		stops                int
	}{
		"no drift needs no command": {configuration: story.VM("web"), story: web},
		"a running VM is stopped once, after what needs no stop": {
			configuration: story.VM("web"),
			story:         web + newType + "POST A/instances/web/start\n" + `POST A/instances/web/setTags {"items":["open"]}`,
			want: []string{
				"instances remove-tags web --tags=open", "instances stop web",
				"instances set-machine-type web --machine-type=e2-small", "instances start web",
			},
			stops: 1,
		},
		"a stopped VM is not started": {
			configuration: story.VM("web"), story: web + newType,
			want: []string{"instances set-machine-type web --machine-type=e2-small"},
		},
		"labels are put back in one command": {
			configuration: story.VM("web", `labels = { a = "1", b = "2" }`),
			story: `vm web {"labels":{"a":"1","b":"2"}}
				record google_compute_instance.web A/instances/web
				POST A/instances/web/setLabels {"labels":{"a":"9","c":"3"}}`,
			want: []string{"instances update web --remove-labels=c --update-labels='a=1,b=2'"},
		},
		"an unapplied edit stays unapplied": {
			configuration: story.VM("web", `tags = ["new"]`), story: web,
			want: []string{"untouched instance.web"},
		},
		"a value changed on both sides is left": {
			configuration: strings.Replace(story.VM("web"), "e2-small", "e2-micro", 1), story: web + newType,
			want: []string{"left instance.web"},
		},
		"a deleted VM is not made anew": {
			configuration: story.VM("web"), story: web + "DELETE A/instances/web",
			want: []string{"left instance.web"},
		},
		"a grown disk is not shrunk": {
			configuration: "resource \"google_compute_disk\" \"data\" {\nname = \"data\"\nsize = 10\n}",
			story:         dataDisk + "record google_compute_disk.data A/disks/data\n" + `POST A/disks/data/resize {"sizeGb":"60"}`,
			want:          []string{"left disk.data"},
		},
		"a secret is in no command": {
			configuration: story.VM("web", `metadata = { db-password = "correct-horse" }`),
			story: `vm web {"metadata":{"items":[{"key":"db-password","value":"correct-horse"}]}}
				record google_compute_instance.web A/instances/web
				POST A/instances/web/setMetadata {"items":[{"key":"db-password","value":"battery-staple"}]}`,
			want: []string{"left instance.web"},
		},
		"a disk is freed before it is taken": {
			configuration: story.VM("web", attachedData) + story.VM("other"), story: robbed,
			want: []string{
				"instances detach-disk other --device-name=data", "instances attach-disk web --disk=data --device-name=data --mode=rw",
			},
		},
		"a disk that stays with another VM is not taken": {
			configuration: story.VM("web", attachedData) + story.VM("other", "lifecycle { ignore_changes = [attached_disk] }"),
			story:         robbed,
			want:          []string{"left instance.web", "untouched instance.other"},
		},
		"a VM gets its name back before other commands use it": {
			configuration: story.VM("web"), story: web + newType + "POST A/instances/web/start\nrename web old",
			want: []string{"instances set-name old --new-name=web", "instances set-machine-type web --machine-type=e2-small"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			read := story.Survey(t, test.configuration, test.story)
			plan := Make(Input{Analysis: read.Roots[0].Analysis, Secrets: read.Secrets()})
			if diff := cmp.Diff(test.want, decisions(plan)); diff != "" || plan.Stops != test.stops || !plan.Complete {
				t.Errorf("%d stops, want %d; complete: %t; -want +got:\n%s", plan.Stops, test.stops, plan.Complete, diff)
			}
		})
	}
}

func TestAProblemMakesThePlanIncompleteAndIsMasked(t *testing.T) {
	analysis := story.Survey(t, story.VM("web"), web).Roots[0].Analysis
	plan := Make(Input{Analysis: analysis, Secrets: []string{"correct-horse"},
		Problems: []diag.Diagnostic{diag.New(diag.CloudUnread, "cannot read correct-horse")}})
	if plan.Complete || len(plan.Errors) != 1 || strings.Contains(plan.Errors[0].Message, "correct-horse") {
		t.Errorf("%+v", plan)
	}
}
