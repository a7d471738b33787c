package e2e

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"gcedrift/gcpclient"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/gce"
	"gcedrift/internal/resource/schema"
	"gcedrift/internal/testing/gcesim"
	"gcedrift/internal/testing/testbed"
	"gcedrift/reconcile"
)

const lookedUpObjects = `POST projects/host/global/networks {"name": "shared", "autoCreateSubnetworks": false, "description": "hub"}
	POST projects/host/regions/us-central1/subnetworks {"name": "apps", "network": "shared", "ipCidrRange": "10.9.0.0/24", "secondaryIpRanges": [{"rangeName": "pods", "ipCidrRange": "10.10.0.0/20"}]}
	POST regions/us-central1/addresses {"name": "front"}
	POST regions/us-east1/addresses {"name": "inner", "addressType": "INTERNAL", "subnetwork": "default"}
	POST global/addresses {"name": "edge"}
	POST zones/us-central1-a/disks {"name": "ledger", "sizeGb": 30, "labels": {"tier": "db"}, "type": "pd-ssd"}
	POST zones/us-central1-a/disks/ledger/createSnapshot {"name": "z-old", "labels": {"of": "ledger"}}
	POST zones/us-central1-a/disks/ledger/createSnapshot {"name": "m-new", "labels": {"of": "ledger"}}
	POST zones/us-central1-a/disks/ledger/createSnapshot {"name": "a-other"}
	POST regions/us-central1/disks {"name": "mirror", "sourceSnapshot": "z-old", "replicaZones": ["us-central1-a", "us-central1-b"]}
	POST global/images {"name": "app-1", "family": "app", "sourceDisk": "zones/us-central1-a/disks/ledger"}
	POST global/images {"name": "app-2", "family": "app", "sourceSnapshot": "m-new", "labels": {"ok": "yes"}}
	POST zones/us-central1-b/instances {"name": "bastion", "machineType": "e2-small", "labels": {"a": "b"}, "tags": {"items": ["ssh"]}, "metadata": {"items": [{"key": "startup-script", "value": "true"}]}, "serviceAccounts": [{"email": "default", "scopes": ["https://www.googleapis.com/auth/compute"]}], "networkInterfaces": [{"accessConfigs": [{}]}], "disks": [{"boot": true, "initializeParams": {"sourceImage": "global/images/app-1"}}, {"initializeParams": {"diskSizeGb": 10}}]}
	POST global/instanceTemplates {"name": "web-b", "properties": {"machineType": "e2-small", "networkInterfaces": [{"network": "global/networks/default"}], "disks": [{"boot": true, "initializeParams": {"sourceImage": "global/images/app-1"}}]}}
	POST global/instanceTemplates {"name": "web-a", "properties": {"machineType": "e2-medium", "labels": {"v": "2"}, "networkInterfaces": [{"network": "global/networks/default"}], "disks": [{"boot": true, "initializeParams": {"sourceImage": "global/images/app-2"}}]}}
	POST regions/us-central1/resourcePolicies {"name": "nightly", "description": "backup", "snapshotSchedulePolicy": {"schedule": {"dailySchedule": {"daysInCycle": 1, "startTime": "04:00"}}}}
	POST zones/us-central1-a/instanceGroups {"name": "pets", "namedPorts": [{"name": "http", "port": 80}]}
	POST zones/us-central1-a/instanceGroupManagers {"name": "herd", "baseInstanceName": "herd", "instanceTemplate": "global/instanceTemplates/web-a", "targetSize": 0}
	POST regions/us-central1/instanceGroupManagers {"name": "flock", "baseInstanceName": "flock", "instanceTemplate": "global/instanceTemplates/web-a", "targetSize": 0}`

// lookups are data sources as the release that has them, their type and their arguments.
var lookups = []struct{ since, kind, arguments string }{
	{"3.0", "image", `"name": "app-1"`},
	{"3.0", "image", `"family": "app"`},
	{"3.0", "image", `"family": "debian-12", "project": "debian-cloud"`},
	{"3.0", "image", `"filter": "labels.ok = yes"`},
	{"4.84", "image", `"filter": "family = app", "most_recent": true`},
	{"4.84", "snapshot", `"name": "z-old"`},
	{"4.84", "snapshot", `"filter": "labels.of = ledger", "most_recent": true`},
	{"4.84", "snapshot", `"filter": "name eq a-.*"`},
	{"3.0", "zones", ``},
	{"3.0", "zones", `"region": "europe-west1", "status": "UP"`},
	{"3.0", "regions", ``},
	{"3.0", "instance", `"name": "bastion", "zone": "us-central1-b"`},
	{"3.0", "instance", `"self_link": "https://www.googleapis.com/compute/v1/projects/demo-project/zones/us-central1-b/instances/bastion"`},
	{"4.84", "disk", `"name": "ledger"`},
	{"4.84", "disk", `"name": "bastion", "zone": "us-central1-b"`},
	{"5.42", "region_disk", `"name": "mirror"`},
	{"3.0", "address", `"name": "front"`},
	{"3.0", "address", `"name": "inner", "region": "us-east1"`},
	{"3.0", "global_address", `"name": "edge"`},
	{"3.0", "network", `"name": "default"`},
	{"3.0", "network", `"name": "shared", "project": "host"`},
	{"3.0", "subnetwork", `"name": "apps", "project": "host"`},
	{"3.0", "subnetwork", `"self_link": "https://www.googleapis.com/compute/v1/projects/host/regions/us-central1/subnetworks/apps"`},
	{"3.90", "instance_template", `"name": "web-b", "project": "demo-project"`},
	{"3.90", "instance_template", `"filter": "name eq web-.*", "most_recent": true, "project": "demo-project"`},
	{"4.84", "instance_template", `"self_link_unique": "PINNED", "project": "demo-project"`},
	{"3.90", "resource_policy", `"name": "nightly", "region": "us-central1"`},
	{"3.0", "instance_group", `"name": "pets"`},
	{"4.84", "instance_group_manager", `"name": "herd"`},
	{"6.49", "region_instance_group_manager", `"name": "flock"`},

	{"3.0", "image", `"name": "absent"`},
	{"3.0", "image", `"family": "absent"`},
	{"3.0", "image", `"filter": "family = app"`},
	{"3.0", "image", `"filter": "family = ("`},
	{"4.84", "snapshot", `"filter": "labels.of = ledger"`},
	{"4.84", "snapshot", `"filter": "labels.of = absent", "most_recent": true`},
	{"4.84", "snapshot", `"name": "absent"`},
	{"3.90", "instance_template", `"name": "absent", "project": "demo-project"`},
	{"3.0", "instance", `"name": "absent"`},
	{"4.84", "disk", `"name": "absent"`},
	{"3.0", "address", `"name": "absent"`},
	{"3.0", "subnetwork", `"name": "absent", "project": "host"`},
	{"3.0", "network", `"name": "absent"`},
	{"3.90", "resource_policy", `"name": "absent", "region": "us-central1"`},
	{"3.0", "instance_group", `"name": "absent"`},
	{"4.84", "instance_group_manager", `"name": "absent"`},
	{"6.49", "region_instance_group_manager", `"name": "absent"`},
}

func TestDataSourcesReadAsTheProviderReadsThem(t *testing.T) {
	t.Parallel()
	for _, release := range testbed.Providers {
		t.Run(release, func(t *testing.T) {
			t.Parallel()
			bed := testbed.New(t, testbed.Options{Provider: release})
			for call := range strings.Lines(lookedUpObjects) {
				replayCalls(bed, call)
				time.Sleep(2 * time.Millisecond) // most_recent goes by the millisecond
			}
			template := bed.API("GET", "global/instanceTemplates/web-b", "")
			version, _ := schema.ParseVersion(release)
			queries := map[string]gce.Query{}
			for i, lookup := range lookups {
				if version.Before(lookup.since) {
					continue
				}
				kind, name := "google_compute_"+lookup.kind, "n"+strconv.Itoa(i)
				config := "{" + strings.Replace(lookup.arguments, "PINNED", fmt.Sprint(template["selfLink"], "?uniqueId=", template["id"]), 1) + "}"
				bed.Write(map[string]string{name + ".tf.json": fmt.Sprintf(`{"data": {%q: {%q: %s}}}`, kind, name, config)})
				queries["data."+kind+"."+name] = gce.Query{
					Type: kind, Config: valueOf(t, []byte(config)), Version: version,
					Defaults: schema.Place{Project: testbed.Project, Region: testbed.Region, Zone: testbed.Zone},
				}
			}
			readings, failures := readByProvider(t, bed)
			for _, listed := range [][]string{nil, gce.ForRelease(version).Collections()} {
				read := dataReader(t, bed, listed)
				for address, query := range queries {
					answer, label := read(query), address+" "+query.Config.String()
					switch {
					case failures[address] != (answer.Failure != ""):
						t.Errorf("%s: the plan fails: %t, but the answer is %+v", label, failures[address], answer)
					case answer.Failure == "" && answer.Attributes.IsNull():
						t.Errorf("%s: no answer, but the provider read %s", label, readings[address])
					case answer.Failure == "":
						expectSameReading(t, label, answer.Attributes, readings[address])
					}
				}
			}
		})
	}
}

// readByProvider plans, and returns what each data source read and which failed.
func readByProvider(t *testing.T, bed *testbed.Bed) (readings map[string]value.Value, failures map[string]bool) {
	t.Helper()
	readings, failures = map[string]value.Value{}, map[string]bool{}
	bed.Init()
	for line := range strings.Lines(bed.TryTerraform("plan", "-json", "-out=plan").Stdout) {
		if diagnostic := valueOf(t, []byte(line)).Attr("diagnostic"); diagnostic.Attr("severity").Text() == "error" {
			if failures[diagnostic.Attr("address").Text()] = true; diagnostic.Attr("address").IsEmpty() {
				t.Fatal(line)
			}
		}
	}
	plan := valueOf(t, []byte(bed.Terraform("show", "-json", "plan").Stdout))
	for _, resource := range plan.Get("prior_state.values.root_module.resources").Items() {
		readings[resource.Attr("address").Text()] = resource.Attr("values")
	}
	return readings, failures
}

// dataReader lists these collections of the default project, and asks for all else.
func dataReader(t *testing.T, bed *testbed.Bed, collections []string) func(gce.Query) gce.Answer {
	t.Helper()
	client, err := gcpclient.New(t.Context(), gcpclient.Options{Endpoint: bed.URL + "/compute/v1/", AccessToken: testbed.GcedriftToken})
	if err != nil {
		t.Fatal(err)
	}
	live := cloud.New(nil)
	add := func(inventory *gcpclient.Inventory) {
		var update cloud.Update
		for _, object := range inventory.Objects {
			update.Objects = append(update.Objects, cloud.Encoded{Collection: object.Collection, ID: object.ID, JSON: object.JSON})
		}
		for _, scope := range inventory.Read {
			update.Read = append(update.Read, cloud.Scope(scope))
		}
		live = live.With(update)
	}
	add(client.List(t.Context(), gcpclient.Request{Project: testbed.Project, Collections: collections}))
	return func(query gce.Query) gce.Answer {
		for asked := map[cloud.Question]bool{}; ; {
			query.Cloud = live.Watched()
			answer, before := gce.ReadData(query), len(asked)
			for _, question := range query.Cloud.Missing() {
				if asked[question] = true; question.Collection == cloud.ImageFamilies {
					add(client.ImageFamilies(t.Context(), question.ID))
				} else {
					add(client.Lookup(t.Context(), question.ID, question.Filter))
				}
			}
			if len(asked) == before {
				return answer
			}
		}
	}
}

// expectSameReading skips the attributes that the release does not have.
func expectSameReading(t *testing.T, path string, got, want value.Value) {
	t.Helper()
	for name, attr := range got.Attrs() {
		wanted, exists := want.Attrs()[name]
		switch {
		case !exists && !want.IsNull():
		case attr.Index(0).IsObject() && attr.Len() == wanted.Len():
			for i, block := range attr.Items() {
				expectSameReading(t, fmt.Sprint(path, ".", name, ".", i), block, wanted.Index(i))
			}
		case !value.Equal(attr, wanted):
			t.Errorf("%s.%s is read as %s, but by the provider as %s", path, name, attr, wanted)
		}
	}
}

const restoredFromVault = `
-- main.tf --
data "google_compute_snapshot" "latest" {
  project     = "vault"
  filter      = "labels.of = ledger"
  most_recent = true
}

resource "google_compute_disk" "copy" {
  name     = "copy"
  snapshot = data.google_compute_snapshot.latest.self_link
}
`

func TestLookupIsKeptInASnapshotOrElseIsNotKnown(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t, testbed.Options{Provider: "4.84.0"})
	const ledger = "projects/vault/zones/us-central1-a/disks"
	bed.API("POST", ledger, `{"name": "ledger", "sizeGb": 10}`)
	bed.API("POST", ledger+"/ledger/createSnapshot", `{"name": "first", "labels": {"of": "ledger"}}`)
	bed.WriteTxtar(restoredFromVault)
	bed.Apply()
	bed.API("POST", ledger+"/ledger/createSnapshot", `{"name": "second", "labels": {"of": "ledger"}}`)
	bed.Gcedrift("snapshot", "--output", "saved.json").Expect(0)
	for _, args := range [][]string{nil, {"--target", "google_compute_disk.copy"}, {"--inventory", "saved.json"}} {
		if f := scanned(t, bed, 2, args...)["google_compute_disk.copy"]; f.Severity != reconcile.SeverityDataLoss {
			t.Errorf("scan %v misses the newer snapshot: %s", args, f.Summary)
		}
	}

	// An earlier release saved no lookups.
	bed.Write(map[string]string{"saved.json": strings.ReplaceAll(bed.Read("saved.json"), `"lookups"`, `"others"`)})
	expectMentions(t, bed.Gcedrift("scan", "--inventory", "saved.json").Expect(0).Stdout, "data.google_compute_snapshot.latest")
	bed.Sim.Inject(gcesim.Fault{
		Match: func(r gcesim.Request) bool { return strings.Contains(r.Path, "projects/vault/") },
		Error: &gcesim.Error{Status: http.StatusForbidden, Reason: "forbidden", Message: "Required permission"},
	})
	expectMentions(t, bed.Gcedrift("scan").Expect(0).Stdout, "data.google_compute_snapshot.latest")
}
