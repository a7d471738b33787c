package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"gcedrift/internal/testing/testbed"
	"gcedrift/reconcile"
)

const incidentVM = `
  machine_type = "e2-small"
  boot_disk {
    initialize_params {
      image = "debian-cloud/debian-12"
    }
  }
  network_interface {
    network = "default"
  }`

// operate makes one API call a line. A/, B/ and R/ are two zones and their region, and E/ a zone of region ER/.
// "move NAME FROM TO [FIELDS]" rebuilds a VM from a snapshot, and "rebuild" does so without touching the old one.
func operate(bed *testbed.Bed, lines string) {
	places := strings.NewReplacer("A/", "zones/us-central1-a/", "B/", "zones/us-central1-b/",
		"ER/", "regions/us-east1/", "R/", "regions/us-central1/", "E/", "zones/us-east1-b/", "P/", "projects/"+testbed.Project+"/")
	for line := range strings.Lines(places.Replace(lines)) {
		words := append(strings.SplitN(strings.TrimSpace(line), " ", 3), "", "")
		switch name := words[1]; words[0] {
		case "", "#":
		case "move":
			from, rest, _ := strings.Cut(words[2], " ")
			operate(bed, fmt.Sprintf(`POST %sdisks/%s/createSnapshot {"name": "%[2]s"}
				DELETE %[1]sinstances/%[2]s
				rebuild %[2]s %s`, from, name, rest))
		case "rebuild":
			to, fields, _ := strings.Cut(words[2], " ")
			if !strings.Contains(fields, "networkInterfaces") {
				fields += `"networkInterfaces": [{}],`
			}
			operate(bed, fmt.Sprintf(`POST %sdisks {"name": %q, "sourceSnapshot": "global/snapshots/%[2]s"}
				POST %[1]sinstances {%[3]s "name": %[2]q, "machineType": "%[1]smachineTypes/e2-small", %[4]s, %[5]s}`, to, name, fields,
				`"labels": {"goog-terraform-provisioned": "true"}`,
				fmt.Sprintf(`"disks": [{"boot": true, "autoDelete": true, "source": "%sdisks/%s"}]`, to, name)))
		default:
			bed.API(words[0], words[1], words[2])
		}
	}
}

// adoptAndPlan adopts, and expects an empty plan.
func adoptAndPlan(bed *testbed.Bed, flags ...string) {
	bed.Gcedrift(append([]string{"adopt", "--write", "--script=adopt.sh"}, flags...)...).Expect(0)
	bed.Sh("sh adopt.sh").Expect(0)
	bed.Plan().ExpectEmpty()
}

// expectUnmanaged expects a scan that needs no attention, and that has these objects in no state.
func expectUnmanaged(t *testing.T, bed *testbed.Bed, paths ...string) {
	t.Helper()
	var report reconcile.Report
	if err := json.Unmarshal([]byte(bed.Gcedrift("scan", "--format=json").Expect(0).Stdout), &report); err != nil {
		t.Fatal(err)
	}
	for _, path := range paths {
		if !slices.ContainsFunc(report.Findings, func(f reconcile.Finding) bool {
			return f.Kind == reconcile.KindUnmanaged && strings.HasSuffix(f.Object, path)
		}) {
			t.Errorf("%s is not listed as unmanaged", path)
		}
	}
}

const swappedDisks = `
variable "zone" {
  default = "us-central1-a"
}

resource "google_compute_resource_policy" "daily" {
  name   = "daily"
  region = "us-central1"
  snapshot_schedule_policy {
    schedule {
      daily_schedule {
        days_in_cycle = 1
        start_time    = "04:00"
      }
    }
  }
}

resource "google_compute_disk" "data" {
  name   = "data"
  zone   = var.zone
  type   = "pd-standard"
  size   = 100
  labels = { tier = "db" }
}

resource "google_compute_disk" "orders" {
  name   = "orders"
  zone   = var.zone
  type   = "pd-ssd"
  size   = 200
  labels = { tier = "db" }
}

resource "google_compute_disk_resource_policy_attachment" "orders" {
  name = google_compute_resource_policy.daily.name
  disk = google_compute_disk.orders.name
  zone = google_compute_disk.orders.zone
}

resource "google_compute_disk_iam_member" "orders" {
  name   = google_compute_disk.orders.name
  zone   = var.zone
  role   = "roles/compute.viewer"
  member = "user:dba@example.com"
}

resource "google_compute_region_disk" "scratch" {
  name          = "scratch"
  region        = "us-central1"
  size          = 200
  replica_zones = ["us-central1-a", "us-central1-b"]
}

resource "google_compute_instance" "pg" {
  name         = "pg"
  zone         = google_compute_disk.orders.zone` + incidentVM + `
  attached_disk {
    source      = google_compute_disk.data.id
    device_name = google_compute_disk.data.name
  }
  attached_disk {
    source      = google_compute_disk.orders.name
    device_name = "orders"
  }
  attached_disk {
    source      = google_compute_region_disk.scratch.id
    device_name = "scratch"
  }
}

resource "google_compute_instance" "node" {
  for_each     = { primary = "us-central1-a", standby = "us-central1-b" }
  name         = each.key
  zone         = each.value` + incidentVM + `
  lifecycle {
    ignore_changes = [attached_disk]
  }
}

resource "google_compute_disk" "logs" {
  name = "logs"
  zone = var.zone
  size = 10
}

resource "google_compute_attached_disk" "logs" {
  disk        = google_compute_disk.logs.id
  instance    = google_compute_instance.node["primary"].id
  device_name = "logs"
}

resource "google_compute_disk_resource_policy_attachment" "logs" {
  name = google_compute_resource_policy.daily.name
  disk = google_compute_disk.logs.name
  zone = var.zone
}

resource "google_compute_region_disk" "shared" {
  name          = "shared"
  region        = "us-central1"
  size          = 200
  replica_zones = ["us-central1-a", "us-central1-b"]
}

resource "google_compute_attached_disk" "shared" {
  disk        = google_compute_region_disk.shared.id
  instance    = google_compute_instance.node["primary"].id
  device_name = "shared"
}

output "orders" {
  value = google_compute_disk.orders.size
}
`

func TestTheDiskInTheSlotIsTheDisk(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t, testbed.Options{Provider: "7.33.0"})
	bed.Write(map[string]string{"main.tf": swappedDisks})
	bed.Apply()
	const kept = `"labels": {"tier": "db", "goog-terraform-provisioned": "true"}`
	operate(bed, `
		# Another type, through a snapshot. The original is kept.
		POST A/disks/data/createSnapshot {"name": "data"}
		POST A/disks {"name": "data-ssd", "type": "A/diskTypes/pd-ssd", "sourceSnapshot": "global/snapshots/data", `+kept+`}
		POST A/instances/pg/detachDisk?deviceName=data
		POST A/instances/pg/attachDisk {"source": "A/disks/data-ssd", "deviceName": "data"}
		# Zonal to regional, with its schedule and its access.
		POST R/disks {"name": "orders", "type": "pd-ssd", "sourceDisk": "A/disks/orders", "replicaZones": ["us-central1-a", "us-central1-b"], `+kept+`}
		POST R/disks/orders/addResourcePolicies {"resourcePolicies": ["R/resourcePolicies/daily"]}
		POST R/disks/orders/setIamPolicy {"policy": {"bindings": [{"role": "roles/compute.viewer", "members": ["user:dba@example.com"]}]}}
		POST A/instances/pg/detachDisk?deviceName=orders
		POST A/instances/pg/attachDisk {"source": "R/disks/orders", "deviceName": "orders"}
		# Regional to zonal. The original is deleted.
		POST R/disks/scratch/createSnapshot {"name": "scratch"}
		POST A/disks {"name": "scratch", "sourceSnapshot": "global/snapshots/scratch"}
		POST A/instances/pg/detachDisk?deviceName=scratch
		POST A/instances/pg/attachDisk {"source": "A/disks/scratch", "deviceName": "scratch"}
		DELETE R/disks/scratch
		# A restore from an instant snapshot, under an attachment.
		POST A/instantSnapshots {"name": "noon", "sourceDisk": "A/disks/logs"}
		POST A/disks {"name": "restored", "sourceInstantSnapshot": "A/instantSnapshots/noon", "resourcePolicies": ["R/resourcePolicies/daily"]}
		POST A/instances/primary/detachDisk?deviceName=logs
		POST A/instances/primary/attachDisk {"source": "A/disks/restored", "deviceName": "logs"}
		# A failover.
		POST B/instances/standby/attachDisk?forceAttach=true {"source": "R/disks/shared", "deviceName": "shared"}
	`)
	bed.Gcedrift("scan").Expect(2)
	adoptAndPlan(bed)
	expectText(t, bed.Read("main.tf"), `resource "google_compute_region_disk" "orders"`, `replica_zones = [var.zone, "us-central1-b"]`,
		`source      = google_compute_region_disk.orders.id`, `source      = google_compute_disk.data.id`,
		`resource "google_compute_disk" "scratch"`, `google_compute_instance.node["standby"].id`)
	expectUnmanaged(t, bed, "zones/us-central1-a/disks/data", "zones/us-central1-a/disks/orders", "zones/us-central1-a/disks/logs")
}

const movedTogether = `
variable "zone" {
  default = "us-central1-a"
}

variable "far_region" {
  default = "us-central1"
}

resource "google_compute_instance" "web" {
  count        = 2
  name         = "web${count.index}"
  zone         = var.zone` + incidentVM + `
}

resource "google_compute_instance_group" "web" {
  name      = "web-${var.zone}"
  zone      = var.zone
  instances = google_compute_instance.web[*].self_link
}

resource "google_compute_instance_group_named_port" "web" {
  group = google_compute_instance_group.ops.name
  zone  = var.zone
  name  = "ssh"
  port  = 22
}

resource "google_compute_instance_group" "ops" {
  name = "ops"
  zone = var.zone
  lifecycle {
    ignore_changes = [named_port]
  }
}

resource "google_compute_instance_group_membership" "ops" {
  instance_group = google_compute_instance_group.ops.name
  instance       = google_compute_instance.web[0].self_link
  zone           = var.zone
}

resource "google_compute_health_check" "web" {
  name = "web"
  tcp_health_check {
    port = 80
  }
}

resource "google_compute_backend_service" "web" {
  name          = "web"
  health_checks = [google_compute_health_check.web.id]
  backend {
    group = google_compute_instance_group.web.id
  }
  backend {
    group = google_compute_instance_group_manager.api.instance_group
  }
}

resource "google_compute_route" "web" {
  name              = "web"
  network           = "default"
  dest_range        = "192.168.0.0/24"
  next_hop_instance = google_compute_instance.web[0].self_link
}

resource "google_compute_target_pool" "web" {
  name      = "web"
  region    = "us-central1"
  instances = google_compute_instance.web[*].self_link
}

resource "google_compute_instance_iam_member" "web" {
  instance_name = google_compute_instance.web[0].name
  zone          = var.zone
  role          = "roles/compute.osLogin"
  member        = "user:ops@example.com"
}

resource "google_compute_instance_template" "api" {
  name         = "api"
  machine_type = "e2-small"
  disk {
    source_image = "debian-cloud/debian-12"
  }
  network_interface {
    network = "default"
  }
}

resource "google_compute_instance_group_manager" "api" {
  name               = "api"
  zone               = var.zone
  base_instance_name = "api"
  version {
    instance_template = google_compute_instance_template.api.id
  }
}

resource "google_compute_autoscaler" "api" {
  name   = "api"
  zone   = var.zone
  target = google_compute_instance_group_manager.api.id
  autoscaling_policy {
    min_replicas = 1
    max_replicas = 3
    cpu_utilization {
      target = 0.6
    }
  }
}

resource "google_compute_address" "far" {
  name   = "far"
  region = var.far_region
}

resource "google_compute_resource_policy" "far" {
  name   = "far-${var.far_region}"
  region = var.far_region
  instance_schedule_policy {
    time_zone = "UTC"
    vm_stop_schedule {
      schedule = "0 22 * * *"
    }
  }
}

resource "google_compute_instance" "far" {
  name              = "far"
  zone              = "us-central1-a"
  machine_type      = "e2-small"
  resource_policies = [google_compute_resource_policy.far.self_link]
  boot_disk {
    initialize_params {
      image = "debian-cloud/debian-12"
    }
  }
  network_interface {
    network = "default"
    access_config {
      nat_ip = google_compute_address.far.address
    }
  }
}
`

func TestEverythingFollowsAMove(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t, testbed.Options{Provider: "7.33.0"})
	bed.Write(map[string]string{"main.tf": movedTogether})
	bed.Apply()
	backends := bed.API("GET", "global/backendServices/web", "")
	for _, backend := range backends["backends"].([]any) {
		fields := backend.(map[string]any)
		fields["group"] = strings.ReplaceAll(fields["group"].(string), "us-central1-a", "us-central1-b")
	}
	service, _ := json.Marshal(backends)
	operate(bed, `POST ER/addresses {"name": "far"}`)
	operate(bed, `
		move web0 A/ B/
		move web1 A/ B/
		POST B/instances/web0/setIamPolicy {"policy": {"bindings": [{"role": "roles/compute.osLogin", "members": ["user:ops@example.com"]}]}}
		# The one old group is kept, and the other deleted.
		POST B/instanceGroups {"name": "web-us-central1-b"}
		POST B/instanceGroups/web-us-central1-b/addInstances {"instances": [{"instance": "B/instances/web0"}, {"instance": "B/instances/web1"}]}
		DELETE A/instanceGroups/ops
		POST B/instanceGroups {"name": "ops", "namedPorts": [{"name": "ssh", "port": 22}]}
		POST B/instanceGroups/ops/addInstances {"instances": [{"instance": "B/instances/web0"}]}
		POST B/instanceGroupManagers {"name": "api", "baseInstanceName": "api", "instanceTemplate": "global/instanceTemplates/api", "targetSize": 1}
		POST B/autoscalers {"name": "api", "target": "B/instanceGroupManagers/api", "autoscalingPolicy": `+
		`{"minNumReplicas": 1, "maxNumReplicas": 3, "coolDownPeriodSec": 60, "cpuUtilization": {"utilizationTarget": 0.6}}}
		PUT global/backendServices/web `+string(service)+`
		DELETE A/autoscalers/api
		DELETE A/instanceGroupManagers/api
		DELETE global/routes/web
		POST global/routes {"name": "web", "network": "global/networks/default", "destRange": "192.168.0.0/24", "nextHopInstance": "B/instances/web0"}
		POST R/targetPools/web/removeInstance {"instances": [{"instance": "A/instances/web0"}, {"instance": "A/instances/web1"}]}
		POST R/targetPools/web/addInstance {"instances": [{"instance": "B/instances/web0"}, {"instance": "B/instances/web1"}]}
		# Another region has its own address and schedule. The old ones are kept.
		POST ER/resourcePolicies {"name": "far-us-east1", "instanceSchedulePolicy": {"timeZone": "UTC", "vmStopSchedule": {"schedule": "0 22 * * *"}}}
		move far A/ E/ "resourcePolicies": ["ER/resourcePolicies/far-us-east1"], "networkInterfaces": [{"accessConfigs": [{"natIP": "`+
		bed.API("GET", "regions/us-east1/addresses/far", "")["address"].(string)+`"}]}],
	`)
	bed.Gcedrift("scan").Expect(2)
	adoptAndPlan(bed, "--keep-image")
	expectText(t, bed.Read("main.tf"), `default = "us-central1-b"`, `default = "us-east1"`, `name      = "web-${var.zone}"`)
	expectUnmanaged(t, bed, "zones/us-central1-a/instanceGroups/web-us-central1-a",
		"regions/us-central1/addresses/far", "regions/us-central1/resourcePolicies/far-us-central1")
}

const inOneZone = `
variable "zone" {
  default = "us-central1-a"
}

resource "google_compute_disk" "data" {
  name = "data"
  zone = var.zone
  size = 10
}

resource "google_compute_resource_policy" "daily" {
  name   = "daily"
  region = "us-central1"
  snapshot_schedule_policy {
    schedule {
      daily_schedule {
        days_in_cycle = 1
        start_time    = "04:00"
      }
    }
  }
}

resource "google_compute_disk_resource_policy_attachment" "data" {
  name = google_compute_resource_policy.daily.name
  disk = google_compute_disk.data.name
  zone = var.zone
}

resource "google_compute_instance" "db" {
  name         = "db"
  zone         = var.zone` + incidentVM + `
  lifecycle {
    ignore_changes = [attached_disk]
  }
}

resource "google_compute_attached_disk" "data" {
  disk        = google_compute_disk.data.id
  instance    = google_compute_instance.db.id
  device_name = "data"
}

resource "google_compute_instance_iam_member" "dba" {
  instance_name = google_compute_instance.db.name
  zone          = var.zone
  role          = "roles/compute.osLogin"
  member        = "user:dba@example.com"
}

resource "google_compute_instance_group" "db" {
  name      = "db"
  zone      = var.zone
  instances = [google_compute_instance.db.self_link]
}
`

func TestAnOutageUntilTheZoneReturns(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t, testbed.Options{Provider: "7.33.0"})
	bed.Write(map[string]string{"main.tf": inOneZone})
	bed.Apply()
	operate(bed, `
		POST A/disks/db/createSnapshot {"name": "db"}
		POST A/disks/data/createSnapshot {"name": "data"}
	`)
	restore := bed.Sim.Unreachable("us-central1-a")
	// In the hurry, the schedule and the role are forgotten.
	operate(bed, `
		rebuild db B/
		POST B/disks {"name": "data", "sourceSnapshot": "global/snapshots/data"}
		POST B/instances/db/attachDisk {"source": "B/disks/data", "deviceName": "data"}
		POST B/instanceGroups {"name": "db"}
		POST B/instanceGroups/db/addInstances {"instances": [{"instance": "B/instances/db"}]}
	`)
	const match = "google_compute_instance.db=projects/" + testbed.Project + "/zones/us-central1-b/instances/db"
	expectText(t, bed.Gcedrift("scan").Expect(1).Stdout, match, "google_compute_disk.data=projects/")
	bed.Gcedrift("adopt", "--write", "--script=adopt.sh").Expect(1)

	adoption := bed.Gcedrift("adopt", "--apply", "--auto-approve", "--keep-image", "--match", match).Expect(0)
	expectText(t, adoption.Stdout, "may come back with its zone", "gcloud compute instances stop db", "likely an accident")
	expectText(t, bed.Read("main.tf"), `default = "us-central1-b"`)
	bed.Plan().Expect(map[string]testbed.Action{
		"google_compute_instance_iam_member.dba": testbed.Create, "google_compute_disk_resource_policy_attachment.data": testbed.Create,
	})
	bed.Apply()

	restore()
	const stop = "gcloud compute instances stop db --project=" + testbed.Project + " --zone=us-central1-a"
	expectText(t, bed.Gcedrift("scan").Expect(2).Stdout, "leftover twin", stop)
	bed.Sh(stop).Expect(0)
	expectUnmanaged(t, bed, "zones/us-central1-a/instances/db", "zones/us-central1-a/disks/data", "zones/us-central1-a/instanceGroups/db")
	bed.Plan().ExpectEmpty()
}
