package runbook

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gcedrift/internal/load/survey"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/shell"
	"gcedrift/internal/terraform/byhand"
	"gcedrift/internal/testing/story"
)

const (
	record   = "record google_compute_instance.db A/instances/db\n"
	db       = "vm db\n" + record
	dataDisk = `POST A/disks {"name":"data","sizeGb":"10"}` + "\n"
	withSSD  = `vm db {"disks":[{"boot":true,"autoDelete":true,` +
		`"initializeParams":{"sourceImage":"projects/debian-cloud/global/images/family/debian-12"}},` +
		`{"type":"SCRATCH","interface":"NVME"}]}` + "\n" + record
	withAlias = `vm db {"networkInterfaces":[{"aliasIpRanges":[{"ipCidrRange":"10.128.8.0/24"}]}]}` + "\n" + record
)

var (
	plainVM = story.VM("db", `zone = "us-central1-a"`)
	ssdVM   = story.VM("db", `zone = "us-central1-a"`, `scratch_disk { interface = "NVME" }`)
	dataVM  = story.VM("db", `zone = "us-central1-a"`, `attached_disk { source = "data" }`)
	aliasVM = strings.Replace(plainVM, `{ network = "default" }`,
		"{\nnetwork = \"default\"\nalias_ip_range { ip_cidr_range = \"10.128.8.0/24\" }\n}", 1)
)

// requestFor moves the VM db to another zone of its region.
func requestFor(t *testing.T, configuration, lines string) Request {
	return requestOf(story.Survey(t, configuration, lines))
}

func requestOf(read *survey.Survey) Request {
	return Request{
		Address: addr.Instance{Type: "google_compute_instance", Name: "db"}, Zone: "us-central1-b",
		Analysis: read.Roots[0].Analysis, Secrets: read.Secrets(), Others: read.Others(read.Roots[0], false),
		Tools: Tools{Root: ".", Terraform: byhand.Terraform{Program: "terraform"}},
	}
}

func planned(t *testing.T, request Request) *Move {
	t.Helper()
	move, err := Plan(request)
	if err != nil {
		t.Fatal(err)
	}
	return move
}

// changes are the gcloud commands that stop, copy or delete, each as its group, verb and zone.
func changes(move *Move) (lines []string) {
	for _, step := range move.Steps {
		for _, command := range step.Commands() {
			words := strings.Fields(command)
			if words[0] == "gcloud" && slices.Contains([]string{"stop", "create", "delete"}, words[3]) {
				_, zone, _ := strings.Cut(command, " --zone=us-central1-")
				lines = append(lines, strings.TrimSpace(words[2]+" "+words[3]+" "+zone[:min(1, len(zone))]))
			}
		}
	}
	return lines
}

func TestTheOrderOfAMove(t *testing.T) {
	const (
		copying     = "instances stop a, snapshots create, disks create b, "
		createFirst = copying + "instances create b, instances delete a, disks delete a"
		deleteFirst = copying + "instances delete a, instances create b, disks delete a"
	)
	for name, test := range map[string]struct{ configuration, story, want string }{
		"the old VM goes last":           {plainVM, db, createFirst},
		"an alias range is freed first":  {aliasVM, withAlias, deleteFirst},
		"a local SSD may be left behind": {ssdVM, withSSD, createFirst},
		"a global DNS name is freed first": {
			plainVM, db + `POST setCommonInstanceMetadata {"items":[{"key":"VmDnsSetting","value":"GlobalDefault"}]}`, deleteFirst,
		},
		"every disk is copied before any is deleted": {
			dataVM, dataDisk + "vm db\n" + `POST A/instances/db/attachDisk {"source":"A/disks/data"}` + "\n" + record,
			"instances stop a, snapshots create, snapshots create, disks create b, disks create b, " +
				"instances create b, instances delete a, disks delete a, disks delete a",
		},
	} {
		t.Run(name, func(t *testing.T) {
			request := requestFor(t, test.configuration, test.story)
			request.DiscardLocalSSD = true
			move := planned(t, request)
			if got := strings.Join(changes(move), ", "); got != test.want {
				t.Errorf("got  %s\nwant %s\nrefusals: %v", got, test.want, move.Refusals)
			}
		})
	}
}

func TestWhatRefusesAMove(t *testing.T) {
	const attach = `/attachDisk {"source":"A/disks/data","mode":"READ_ONLY"}` + "\n"
	for name, test := range map[string]struct{ configuration, story, zone, says string }{
		"a VM that is gone": {configuration: plainVM, story: db + "DELETE A/instances/db", says: "the VM is not at"},
		"drift":             {configuration: plainVM, story: db + `POST A/instances/db/setTags {"items":["a"]}`, says: "plan is not empty"},
		"a local SSD":       {configuration: ssdVM, story: withSSD, says: "local SSDs would be lost"},
		"a namesake": {
			configuration: plainVM,
			story:         db + `POST zones/us-central1-b/disks {"name":"db","sizeGb":"10"}`, says: "disks/db exists already",
		},
		"a shared disk": {
			configuration: strings.Replace(dataVM, `{ source = "data" }`, "{\nsource = \"data\"\nmode = \"READ_ONLY\"\n}", 1),
			story:         dataDisk + "vm db\nvm other\nPOST A/instances/db" + attach + "POST A/instances/other" + attach + record,
			says:          "shared with VM other",
		},
		"an instance group": {
			configuration: plainVM,
			story: db + `POST A/instanceGroups {"name":"g"}
				POST A/instanceGroups/g/addInstances {"instances":[{"instance":"A/instances/db"}]}`,
			says: "instance group g",
		},
		"an alias range that must leave its region": {
			configuration: aliasVM, story: withAlias, zone: "europe-west1-b", says: "is regional",
		},
		"a disk that the next apply would replace": {
			configuration: plainVM +
				"resource \"google_compute_disk\" \"data\" {\nname = \"data\"\nzone = google_compute_instance.db.zone\n}",
			story: db + dataDisk + "record google_compute_disk.data A/disks/data",
			says:  "replace",
		},
	} {
		t.Run(name, func(t *testing.T) {
			read := story.Survey(t, test.configuration, test.story)
			move := survey.Settle(read, func() *Move {
				request := requestOf(read)
				if test.zone != "" {
					request.Zone = test.zone
				}
				return planned(t, request)
			})
			if len(move.Refusals) != 1 || !strings.Contains(move.Refusals[0].Summary, test.says) || len(move.Steps)+len(move.Rollback) > 0 {
				t.Errorf("want one refusal with %q, got %v and %d steps", test.says, move.Refusals, len(move.Steps))
			}
		})
	}
}

func TestABadRequestIsAnError(t *testing.T) {
	good := requestFor(t, plainVM+story.VM("unapplied"), db)
	for says, spoil := range map[string]func(*Request){
		"not the name of a zone":      func(r *Request) { r.Zone = "mars" },
		"in us-central1-a already":    func(r *Request) { r.Zone = "us-central1-a" },
		"not the address of a VM":     func(r *Request) { r.Address.Name = "none" },
		"both configured and applied": func(r *Request) { r.Address.Name = "unapplied" },
		"incomplete reading":          func(r *Request) { r.Problems = []diag.Diagnostic{diag.New(diag.CloudUnread, "denied")} },
	} {
		request := good
		spoil(&request)
		if _, err := Plan(request); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
}

func TestAMoveCanBePlannedTwiceFromOneReading(t *testing.T) {
	request := requestFor(t, plainVM, db)
	first, second := planned(t, request), planned(t, request)
	if diff := cmp.Diff(first.Script(shell.Folder{Path: "/root"}), second.Script(shell.Folder{Path: "/root"})); diff != "" || len(first.Steps) == 0 {
		t.Errorf("refusals: %v\n%s", second.Refusals, diff)
	}
	if request.Analysis.Input().Cloud.Has(first.To) {
		t.Error("the reading has gained the new VM")
	}
}

func TestWhatADataSourceAsksOnlyAfterTheMoveIsRead(t *testing.T) {
	const lookup = "data \"google_compute_snapshot\" \"s\" { filter = \"name = ${google_compute_instance.db.zone}\" }\n" +
		"resource \"terraform_data\" \"d\" { input = data.google_compute_snapshot.s.name }\n"
	const snapshots = `POST global/snapshots {"name":"us-central1-a","sourceDisk":"A/disks/db"}
		POST global/snapshots {"name":"us-central1-b","sourceDisk":"A/disks/db"}`
	read := story.Survey(t, plainVM+lookup, db+snapshots)
	question := cloud.Question{Collection: cloud.Lookups, ID: "projects/p/global/snapshots", Filter: "name = us-central1-b"}
	isAnswered := func() bool { return read.Roots[0].Analysis.Input().Cloud.Answers(question) }
	if isAnswered() {
		t.Fatal("it was asked before the move")
	}
	move := survey.Settle(read, func() *Move { return planned(t, requestOf(read)) })
	if !isAnswered() || len(move.Steps) == 0 {
		t.Errorf("answered: %t; refusals: %v", isAnswered(), move.Refusals)
	}
}
