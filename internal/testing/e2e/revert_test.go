package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"gcedrift/internal/testing/gcesim"
	"gcedrift/internal/testing/testbed"
)

const inZoneA = "zones/" + testbed.Zone + "/"

// awkwardHCL holds what a shell, gcloud's lists or YAML would read as syntax.
const awkwardHCL = `"^x^a,b|c 'one' \"two\" $(touch pwned) ` + "`touch pwned`" + ` \\n\r\n# é😀\u0085\u007f END\n"`

func expectNothingRan(t *testing.T, bed *testbed.Bed) {
	t.Helper()
	for _, name := range []string{"pwned", "../pwned"} {
		if _, err := os.Stat(bed.Path(name)); err == nil {
			t.Error("text ran as a command")
		}
	}
}

func revertVM(label, name, rest string) string {
	return fmt.Sprintf(`
resource "google_compute_instance" %q {
  name         = %q
  machine_type = "n2-standard-2"
  %s
}
`, label, name, rest)
}

const (
	debianBoot = "boot_disk {\n initialize_params {\n image = \"debian-cloud/debian-12\"\n }\n}\n"
	defaultNIC = "network_interface {\n network = \"default\"\n}\n"
)

// changeByHand takes lines of METHOD PATH [BODY]; A/ is the zone and R/ the region.
func changeByHand(bed *testbed.Bed, story string) {
	story = strings.NewReplacer(" A/", " "+inZoneA, `"A/`, `"`+inZoneA, " R/", " regions/"+testbed.Region+"/", `"R/`, `"regions/`+testbed.Region+"/").Replace(story)
	for line := range strings.Lines(strings.TrimSpace(story)) {
		words := append(strings.SplitN(strings.TrimSpace(line), " ", 3), "")
		bed.API(words[0], words[1], words[2])
	}
}

// powerCalls counts gcloud's stops and starts, as "VM/verb".
func powerCalls(bed *testbed.Bed) map[string]int {
	calls := map[string]int{}
	for _, write := range bed.Sim.Writes(testbed.GcloudToken) {
		if _, call, _ := strings.Cut(write.Path, "/instances/"); strings.HasSuffix(call, "/stop") || strings.HasSuffix(call, "/start") {
			calls[call]++
		}
	}
	return calls
}

func TestRevertPutsVMsBackWithOneStopEach(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t, testbed.Options{})
	bed.Write(map[string]string{"main.tf": revertVM("web", "web", debianBoot+`
  for_each         = toset(["a\n$(touch pwned)'"])
  tags             = ["web"]
  labels           = { env = "prod" }
  min_cpu_platform = "Intel Cascade Lake"
  metadata         = { note = `+awkwardHCL+`, db-password = "correct-horse" }
  metadata_startup_script = "echo a,b"
  resource_policies       = [google_compute_resource_policy.office.self_link]
  network_interface {
    network = "default"
    access_config { nat_ip = google_compute_address.web.address }
  }
  attached_disk {
    source      = google_compute_disk.data.id
    device_name = "data"
  }
  service_account { scopes = ["storage-ro"] }
  shielded_instance_config { enable_secure_boot = true }
  scheduling { automatic_restart = true }
`) + revertVM("db", "db", debianBoot+defaultNIC) + revertVM("idle", "idle", debianBoot+`
  network_interface {
    subnetwork = "default"
    alias_ip_range { ip_cidr_range = "10.128.8.0/28" }
  }`) + `
resource "google_compute_address" "web" { name = "web" }
resource "google_compute_disk" "data" {
  name = "data"
  size = 10
}
resource "google_compute_resource_policy" "office" {
  name = "office"
  instance_schedule_policy {
    time_zone = "UTC"
    vm_start_schedule { schedule = "0 8 * * 1,2" }
  }
}`})
	bed.Apply()
	bed.API("POST", inZoneA+"instances/web/deleteAccessConfig?networkInterface=nic0&accessConfig=external-nat", "")
	changeByHand(bed, `
POST A/instances/web/stop
POST A/instances/web/setMachineType {"machineType":"A/machineTypes/n2-standard-8"}
POST A/instances/web/setMinCpuPlatform {"minCpuPlatform":"Intel Ice Lake"}
POST A/instances/web/setServiceAccount {"email":"root@demo-project.iam.gserviceaccount.com","scopes":["https://www.googleapis.com/auth/cloud-platform"]}
PATCH A/instances/web/updateShieldedInstanceConfig {"enableSecureBoot":false}
PATCH A/instances/web/updateDisplayDevice {"enableDisplay":true}
POST A/instances/web/setScheduling {"provisioningModel":"SPOT","automaticRestart":false,"onHostMaintenance":"TERMINATE"}
POST A/instances/web/start
POST A/instances/web/setTags {"items":["open"]}
POST A/instances/web/setLabels {"labels":{"env":"dev","goog-terraform-provisioned":"true"}}
POST A/instances/web/setMetadata {"items":[{"key":"ssh-keys","value":"eve:ssh-rsa AAAAB3"},{"key":"startup-script","value":"x"},{"key":"db-password","value":"correct-horse"}]}
POST A/instances/web/setDeletionProtection
POST A/instances/web/removeResourcePolicies {"resourcePolicies":["R/resourcePolicies/office"]}
POST A/instances/web/addAccessConfig?networkInterface=nic0 {"name":"External NAT"}
POST A/instances/web/detachDisk?deviceName=data
POST A/instances/db/attachDisk {"source":"A/disks/data"}
POST A/disks/db/createSnapshot {"name":"db"}
POST A/disks {"name":"restored","sourceSnapshot":"global/snapshots/db"}
POST A/instances/db/stop
POST A/instances/db/detachDisk?deviceName=persistent-disk-0
POST A/instances/db/attachDisk {"source":"A/disks/restored","boot":true}
POST A/instances/db/setName {"name":"db2"}
POST A/instances/db2/start
POST global/networks {"name":"other","autoCreateSubnetworks":true}
POST A/instances/idle/stop
POST A/instances/idle/detachDisk?deviceName=persistent-disk-0
PATCH A/instances/idle/updateNetworkInterface?networkInterface=nic0 {"network":"global/networks/other","aliasIpRanges":[]}`)

	report := bed.Gcedrift("revert", "--script", "revert.sh").Expect(0).Stdout
	for _, secret := range []string{"correct-horse", "AAAAB3"} {
		if strings.Contains(report+bed.Read("revert.sh"), secret) {
			t.Errorf("the output holds the secret %s", secret)
		}
	}
	// A run that fails leaves db stopped, and the next must know to start it.
	bed.Sim.Inject(gcesim.Fault{Times: 1, Error: gcesim.ServerError(http.StatusBadRequest), Match: func(r gcesim.Request) bool {
		return strings.HasSuffix(r.Path, "/setName")
	}})
	expectMentions(t, bed.Sh("sh revert.sh").Expect(1).Stderr, "The revert is unfinished")
	for range 2 {
		bed.In("..").Sh("sh work/revert.sh").Expect(0)
	}
	bed.Plan().ExpectEmpty()
	if got, want := powerCalls(bed), map[string]int{"web/stop": 1, "web/start": 1, "db2/stop": 1, "db/start": 1}; !maps.Equal(got, want) {
		t.Errorf("stops and starts: %v, want %v", got, want)
	}
	if email := objectAt(bed, inZoneA+"instances/web").Get("serviceAccounts.0.email").Text(); strings.HasPrefix(email, "root@") {
		t.Errorf("web still runs as %s", email)
	}
	expectNothingRan(t, bed)
	expectMentions(t, bed.Gcedrift("revert").Expect(0).Stdout, "Nothing to revert")
}

func TestRevertPutsOtherTypesBackAndLeavesEditsAlone(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t, testbed.Options{})
	bed.Write(map[string]string{"main.tf": revertVM("app", "app", debianBoot+defaultNIC+"lifecycle { ignore_changes = [attached_disk] }") + `
resource "google_compute_disk" "fast" {
  name             = "fast"
  type             = "hyperdisk-balanced"
  size             = 10
  provisioned_iops = 3000
}
resource "google_compute_disk" "grown" {
  name = "grown"
  size = 10
}
resource "google_compute_attached_disk" "fast" {
  disk     = google_compute_disk.fast.id
  instance = google_compute_instance.app.id
}
resource "google_compute_resource_policy" "nightly" {
  name = "nightly"
  snapshot_schedule_policy {
    schedule {
      daily_schedule {
        days_in_cycle = 1
        start_time    = "04:00"
      }
    }
    retention_policy { max_retention_days = 7 }
  }
}
resource "google_compute_disk_resource_policy_attachment" "fast" {
  name = google_compute_resource_policy.nightly.name
  disk = google_compute_disk.fast.name
}
resource "google_compute_network" "net" {
  name                    = "net"
  auto_create_subnetworks = false
  routing_mode            = "REGIONAL"
}
resource "google_compute_subnetwork" "sub" {
  name                     = "sub"
  network                  = google_compute_network.net.id
  ip_cidr_range            = "10.1.0.0/24"
  private_ip_google_access = true
  secondary_ip_range {
    range_name    = "pods"
    ip_cidr_range = "10.2.0.0/24"
  }
}
resource "google_compute_firewall" "ssh" {
  name          = "ssh"
  network       = "default"
  description   = ` + awkwardHCL + `
  source_ranges = ["10.0.0.0/8"]
  allow {
    protocol = "tcp"
    ports    = ["22"]
  }
}
resource "google_compute_address" "spare" {
  name   = "spare"
  labels = { env = "prod" }
}
resource "google_compute_instance_group" "apps" {
  name      = "apps"
  instances = [google_compute_instance.app.self_link]
  named_port {
    name = "http"
    port = 80
  }
}
resource "google_compute_instance_template" "pool" {
  name         = "pool"
  machine_type = "e2-small"
  disk { source_image = "debian-cloud/debian-12" }
  network_interface { network = "default" }
}
resource "google_compute_instance_group_manager" "pool" {
  name               = "pool"
  base_instance_name = "pool"
  description        = "workers"
  version { instance_template = google_compute_instance_template.pool.id }
}
resource "google_compute_autoscaler" "pool" {
  name   = "pool"
  target = google_compute_instance_group_manager.pool.id
  autoscaling_policy {
    min_replicas = 1
    max_replicas = 3
    cpu_utilization { target = 0.6 }
  }
}
resource "google_compute_project_metadata_item" "motd" {
  key   = "motd"
  value = "hello, world"
}`})
	bed.Apply()
	changeByHand(bed, `
PATCH A/disks/fast {"provisionedIops":"4000"}
POST A/disks/grown/resize {"sizeGb":"60"}
POST A/instances/app/detachDisk?deviceName=persistent-disk-1
POST A/disks/fast/removeResourcePolicies {"resourcePolicies":["R/resourcePolicies/nightly"]}
PATCH R/resourcePolicies/nightly {"snapshotSchedulePolicy":{"retentionPolicy":{"maxRetentionDays":1},"schedule":{"dailySchedule":{"daysInCycle":1,"startTime":"08:00"}}}}
PATCH global/networks/net {"routingConfig":{"routingMode":"GLOBAL"}}
POST R/subnetworks/sub/setPrivateIpGoogleAccess {"privateIpGoogleAccess":false}
PATCH R/subnetworks/sub {"secondaryIpRanges":[{"rangeName":"pods","ipCidrRange":"10.3.0.0/24"}]}
PATCH global/firewalls/ssh {"description":"x","priority":1,"sourceRanges":["0.0.0.0/0"],"targetTags":["x"],"allowed":[{"IPProtocol":"tcp","ports":["22","3389"]},{"IPProtocol":"icmp"}]}
POST R/addresses/spare/setLabels {"labels":{"env":"dev"}}
POST A/instanceGroups/apps/removeInstances {"instances":[{"instance":"A/instances/app"}]}
POST A/instanceGroups/apps/setNamedPorts {"namedPorts":[{"name":"http","port":8080}]}
PATCH A/instanceGroupManagers/pool {"description":"x"}
PATCH A/autoscalers?autoscaler=pool {"autoscalingPolicy":{"maxNumReplicas":9,"cpuUtilization":{"utilizationTarget":0.9}}}
POST setCommonInstanceMetadata {"items":[]}`)
	editMain(t, bed, `["10.0.0.0/8"]`, `["10.0.0.0/8", "192.168.0.0/16"]`)

	var plan struct {
		Left []struct{ Address, Code string }
	}
	report := bed.Gcedrift("revert", "--format", "json", "--script", "revert.sh").Expect(2).Stdout
	if err := json.Unmarshal([]byte(report), &plan); err != nil || len(plan.Left) != 1 || plan.Left[0].Address != "google_compute_disk.grown" {
		t.Fatalf("left: %+v (%v), want the grown disk", plan.Left, err)
	}
	for range 2 {
		bed.Sh("sh revert.sh").Expect(0)
	}
	ranges := bed.API("GET", "global/firewalls/ssh", "")["sourceRanges"].([]any)
	if !slices.Equal(ranges, []any{"10.0.0.0/8"}) || len(powerCalls(bed)) > 0 {
		t.Errorf("the firewall's ranges are %v, and the stops %v", ranges, powerCalls(bed))
	}
	editMain(t, bed, `, "192.168.0.0/16"`, "")
	bed.Plan().Expect(map[string]testbed.Action{"google_compute_disk.grown": testbed.Replace})
	expectNothingRan(t, bed)
}
