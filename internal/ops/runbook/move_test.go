package runbook

import (
	"cmp"
	"slices"
	"strings"
	"testing"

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

var (
	dbAddress = addr.Instance{Type: "google_compute_instance", Name: "db"}
	// toB moves the VM db to another zone of its region.
	toB = Move{Addresses: []addr.Instance{dbAddress}, Zone: "us-central1-b"}
)

func requestOf(read *survey.Survey) Request {
	return Request{
		Analysis: read.Roots[0].Analysis, Secrets: read.Secrets(), Others: read.Others(read.Roots[0], false),
		Tools: Tools{Root: ".", Lineage: "test", Terraform: byhand.Terraform{Program: "terraform"}},
	}
}

// planned plans a move until nothing more is to be looked up.
func planned(t *testing.T, read *survey.Survey, move Move, choices ...func(*Request)) *Runbook {
	t.Helper()
	return survey.Settle(read, func() *Runbook {
		request := requestOf(read)
		for _, choose := range choices {
			choose(&request)
		}
		runbook, err := PlanMove(request, move)
		if err != nil {
			t.Fatal(err)
		}
		return runbook
	})
}

// changes are the gcloud commands that stop, copy or delete, each as its group, verb and zone.
func changes(move *Runbook) (lines []string) {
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
		copying     = "snapshots create, instances stop a, snapshots create, disks create b, "
		createFirst = copying + "instances create b, instances delete a, disks delete a"
		deleteFirst = copying + "instance-templates create, instances delete a, instances create b, disks delete a, instance-templates delete"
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
			"snapshots create, snapshots create, instances stop a, snapshots create, snapshots create, disks create b, disks create b, " +
				"instances create b, instances delete a, disks delete a, disks delete a",
		},
	} {
		t.Run(name, func(t *testing.T) {
			move := planned(t, story.Survey(t, test.configuration, test.story), toB, func(r *Request) { r.DiscardLocalSSD = true })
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
		"an instance group with a member that stays": {
			configuration: plainVM,
			story: db + `vm other
				POST A/instanceGroups {"name":"g"}
				POST A/instanceGroups/g/addInstances {"instances":[{"instance":"A/instances/db"},{"instance":"A/instances/other"}]}`,
			says: "cannot move without VM other",
		},
		"a target pool that cannot leave its region": {
			configuration: plainVM, story: db + `POST R/targetPools {"name":"p","instances":["A/instances/db"]}`,
			zone: "europe-west1-b", says: "target pool p is regional",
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
			move := planned(t, story.Survey(t, test.configuration, test.story), Move{Addresses: toB.Addresses, Zone: cmp.Or(test.zone, toB.Zone)})
			if len(move.Refusals) != 1 || !strings.Contains(move.Refusals[0].Summary, test.says) || len(move.Steps)+len(move.Rollback) > 0 {
				t.Errorf("want one refusal with %q, got %v and %d steps", test.says, move.Refusals, len(move.Steps))
			}
		})
	}
}

func TestOnlyAVMIsSuggestedForAMove(t *testing.T) {
	const disks = "resource \"google_compute_disk\" \"data\" {\ncount = 2\nname = \"data-${count.index}\"\n}\n"
	move := Move{Addresses: []addr.Instance{{Type: "google_compute_disk", Name: "data"}}, Zone: toB.Zone}
	_, err := PlanMove(requestOf(story.Survey(t, plainVM+disks, db)), move)
	if err == nil || !strings.Contains(err.Error(), "not the address of a VM") || strings.Contains(err.Error(), "such as") {
		t.Errorf("got %v", err)
	}
}

func TestABadRequestIsAnError(t *testing.T) {
	request := requestOf(story.Survey(t, plainVM+story.VM("unapplied"), db))
	named := func(name string) []addr.Instance { return []addr.Instance{{Type: dbAddress.Type, Name: name}} }
	for says, move := range map[string]Move{
		"not the name of a zone":      {Addresses: toB.Addresses, Zone: "mars"},
		"in us-central1-a already":    {FromZone: "us-central1-a", Zone: "us-central1-a"},
		"not the address of a VM":     {Addresses: named("none"), Zone: toB.Zone},
		"both configured and applied": {Addresses: named("unapplied"), Zone: toB.Zone},
		"given twice":                 {Addresses: append(named("db"), dbAddress), Zone: toB.Zone},
		"has no VM":                   {FromZone: "us-central1-c", Zone: toB.Zone},
	} {
		if _, err := PlanMove(request, move); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
	for says, swap := range map[string]Swap{
		"not the name of a disk type":  {Type: "fast"},
		"has the type pd-standard":     {Type: "pd-standard"},
		"two zones of one region":      {Zones: []string{"us-central1-a", "us-east1-b"}},
		"takes two zones":              {Zones: []string{"us-central1-a"}},
		"must name us-central1-a, whe": {Zones: []string{"us-central1-b", "us-central1-c"}},
	} {
		swap.Address = dbAddress
		if _, err := PlanSwap(request, swap); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
	request.Problems = []diag.Diagnostic{diag.New(diag.CloudUnread, "denied")}
	if _, err := PlanMove(request, toB); err == nil || !strings.Contains(err.Error(), "incomplete reading") {
		t.Errorf("got %v from an incomplete reading", err)
	}
}

func TestAMoveCanBePlannedTwiceFromOneReading(t *testing.T) {
	read, root := story.Survey(t, plainVM, db), shell.Folder{Path: "/root"}
	first, second := planned(t, read, toB), planned(t, read, toB)
	if first.Script(root) != second.Script(root) || len(first.Steps) == 0 {
		t.Errorf("the scripts differ, or there is none; refusals: %v", second.Refusals)
	}
	if read.Roots[0].Analysis.Input().Cloud.Has(first.To) {
		t.Error("the reading has gained the new VM")
	}
}

func TestThePreflightAddsUpTheQuotaOfAllVMs(t *testing.T) {
	vms := plainVM + story.VM("web", `zone = "us-central1-a"`)
	for _, test := range []struct {
		zone, region, metric string
		limit                int
		says                 string
	}{
		{"us-central1-b", "us-central1", "DISKS_TOTAL_GB", 39, "needs 20 of the quota DISKS_TOTAL_GB in p/us-central1, and 19 is free"},
		{"us-central1-b", "us-central1", "DISKS_TOTAL_GB", 40, ""},
		{"us-central1-b", "us-central1", "INSTANCES", 3, "needs 2 of the quota INSTANCES"},
		{"us-central1-b", "", "SNAPSHOTS", 3, "needs 4 of the quota SNAPSHOTS in p,"},
		{"us-central1-b", "us-central1", "CPUS", 2, ""},
		{"us-east1-b", "us-east1", "CPUS", 1, "needs 2 of the quota CPUS in p/us-east1"},
	} {
		w := newWorld(t, vms, db+"vm web\nrecord google_compute_instance.web A/instances/web")
		w.Sim.SetQuota("p", test.region, test.metric, test.limit)
		refusals := planned(t, w.Read(), Move{FromZone: "us-central1-a", Zone: test.zone}).Refusals
		if (test.says == "") != (len(refusals) == 0) || (len(refusals) > 0 && !strings.Contains(refusals[0].Summary, test.says)) {
			t.Errorf("%s at %d: got %v, want %q", test.metric, test.limit, refusals, test.says)
		}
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
	move := planned(t, read, toB)
	if !isAnswered() || len(move.Steps) == 0 {
		t.Errorf("answered: %t; refusals: %v", isAnswered(), move.Refusals)
	}
}
