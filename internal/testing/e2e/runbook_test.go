package e2e

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gcedrift/internal/model/value"
	"gcedrift/internal/testing/gcesim"
	"gcedrift/internal/testing/testbed"
)

const moveRoot = `
variable "password" { sensitive = true }

resource "google_compute_address" "db" { name = "db" }

resource "google_compute_resource_policy" "office" {
  name = "office"
  instance_schedule_policy {
    time_zone = "UTC"
    vm_start_schedule { schedule = "0 8 * * *" }
  }
}

resource "google_compute_disk" "data" {
  name        = "data"
  zone        = "us-central1-a"
  type        = "pd-ssd"
  size        = 20
  description = ` + awkwardHCL + `
  labels      = { role = "data" }
}

resource "google_compute_instance" "db" {
  for_each            = toset(["$(touch pwned) 'a'"])
  name                = "db"
  zone                = "us-central1-a"
  machine_type        = "n2-standard-2"
  description         = ` + awkwardHCL + `
  tags                = ["db", "ssh"]
  labels              = { env = "prod" }
  deletion_protection = true
  can_ip_forward      = true
  resource_policies   = [google_compute_resource_policy.office.self_link]
  metadata = {
    note = ` + awkwardHCL + `
    n    = "yes", empty = "", quote = "it's", admin = var.password, ssh-keys = "ann:ssh-rsa AAAAB3"
  }
  boot_disk {
    device_name = "root"
    initialize_params { image = "debian-cloud/debian-12" }
  }
  attached_disk {
    source      = google_compute_disk.data.id
    device_name = "data"
  }
  network_interface {
    network = "default"
    access_config { nat_ip = google_compute_address.db.address }
  }
  service_account { scopes = ["storage-ro"] }
  scheduling { automatic_restart = false }
  shielded_instance_config { enable_secure_boot = true }
}

output "link" { value = google_compute_disk.data.self_link }
`

const inZoneB = "zones/us-central1-b/"

func objectAt(bed *testbed.Bed, path string) value.Value {
	data, err := bed.Sim.Do("GET", "projects/"+testbed.Project+"/"+path, "")
	if err != nil {
		return value.Null
	}
	object, _ := value.FromJSON(data)
	return object
}

// settingsOf is an object without what is bound to differ in a copy.
func settingsOf(t *testing.T, object value.Value) (settings any) {
	t.Helper()
	var strip func(value.Value) value.Value
	strip = func(v value.Value) value.Value {
		if v.IsList() {
			var items []value.Value
			for _, item := range v.Items() {
				items = append(items, strip(item))
			}
			return value.List(items...)
		}
		for _, key := range v.Keys() {
			varies := key == "id" || key == "networkIP" || strings.HasSuffix(key, "ingerprint") || strings.HasSuffix(key, "Timestamp") || (strings.HasPrefix(key, "source") && key != "source")
			if v = v.With(key, strip(v.Attr(key))); varies || v.Attr(key).IsEmpty() {
				v = v.With(key, value.Null)
			}
		}
		return v
	}
	if err := json.Unmarshal([]byte(strings.ReplaceAll(strip(object).String(), "us-central1-b", testbed.Zone)), &settings); err != nil {
		t.Fatal(err)
	}
	return settings
}

// watchGcloud calls afterWrite once each of gcloud's changes is made, before gcloud hears of it.
func watchGcloud(t *testing.T, bed *testbed.Bed, afterWrite func(*http.Request)) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		bed.Sim.ServeHTTP(w, r)
		if r.Method != http.MethodGet && !strings.HasSuffix(r.URL.Path, "/wait") {
			afterWrite(r)
		}
	}))
	t.Cleanup(server.Close)
	bed.Setenv("CLOUDSDK_API_ENDPOINT_OVERRIDES_COMPUTE", server.URL+"/compute/v1/")
}

func TestMoveKeepsEverySettingAndNeverLosesADisk(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t, testbed.Options{})
	bed.Write(map[string]string{"main.tf": moveRoot})
	bed.Setenv("TF_VAR_password", "correct-horse")
	bed.Apply()
	before := map[string]any{}
	for _, path := range []string{"instances/db", "disks/db", "disks/data"} {
		before[path] = settingsOf(t, objectAt(bed, inZoneA+path))
	}
	outside := bed.In("..")
	page := outside.Gcedrift("runbook", "move", `google_compute_instance.db["$(touch pwned) 'a'"]`, "work",
		"--to-zone", "us-central1-b", "--script", "move.sh", "--var", "password=correct-horse").Expect(0).Stdout
	expectMentions(t, page, "## Downtime", "is ephemeral")

	var writes atomic.Int32
	var interrupt atomic.Pointer[func()]
	watchGcloud(t, outside, func(r *http.Request) {
		writes.Add(1)
		for _, name := range []string{"db", "data"} {
			// The original may go only once the state knows its copy.
			adopted := strings.Contains(bed.Read("terraform.tfstate"), inZoneB+"instances/db")
			hasCopy := objectAt(bed, inZoneB+"disks/"+name).Attr("status").Text() == "READY"
			if objectAt(bed, inZoneA+"disks/"+name).IsNull() && (!hasCopy || !adopted) {
				t.Errorf("disk %s is lost after %s %s", name, r.Method, r.URL.Path)
			}
		}
		if !objectAt(bed, inZoneB+"disks/db").IsNull() {
			if kill := interrupt.Swap(nil); kill != nil {
				(*kill)()
			}
		}
	})
	script := outside.Command("sh", "move.sh")
	interrupt.Store(new(func() { _ = script.Process.Kill() }))
	first := outside.Run(script).Expect(-1)
	second := outside.Sh("sh move.sh").Expect(0)
	finished := writes.Load()
	outside.Sh("sh move.sh").Expect(0)
	t.Logf("the disks were checked after %d writes", finished)

	for path, want := range before {
		if diff := cmp.Diff(want, settingsOf(t, objectAt(bed, inZoneB+path))); diff != "" || !objectAt(bed, inZoneA+path).IsNull() {
			t.Errorf("%s is still in the old zone, or differs (-old +new):\n%s", path, diff)
		}
	}
	if writes.Load() != finished {
		t.Error("a run after the end changed the cloud")
	}
	for _, secret := range []string{"correct-horse", "AAAAB3"} {
		if strings.Contains(page+outside.Read("move.sh")+first.Stdout+first.Stderr+second.Stdout+second.Stderr, secret) {
			t.Errorf("the output holds the secret %s", secret)
		}
	}
	bed.Plan().ExpectEmpty()
	expectNothingRan(t, bed)
}

func TestAMoveToAnotherRegionThatFailsIsRolledBack(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t, testbed.Options{Provider: "5.42.0"})
	bed.Write(map[string]string{"main.tf": revertVM("db", "db", debianBoot+defaultNIC)})
	bed.Apply()
	report := bed.Gcedrift("runbook", "move", "google_compute_instance.db", "--to-zone", "us-east1-b", "--format", "json", "--script", "move.sh").Expect(0)

	changeByHand(bed, `POST A/instances/db/setLabels {"labels":{"added":"later"}}`)
	expectMentions(t, bed.Sh("sh move.sh").Expect(1).Stderr, "plan the move again")
	changeByHand(bed, `POST A/instances/db/setLabels {"labels":{}}`)

	bed.Sim.Inject(gcesim.Fault{Times: 1, Error: gcesim.ServerError(http.StatusBadRequest), Match: func(r gcesim.Request) bool {
		return r.Write && strings.HasSuffix(r.Path, "us-east1-b/instances")
	}})
	bed.Sh("sh move.sh").Expect(1)
	if _, err := bed.Sim.Do("POST", inProject+inZoneA+"instances/db/start", ""); err == nil {
		t.Error("the old VM could be started once its copy was on the way")
	}
	rollBack(bed, report.Stdout, 1)
	if status := objectAt(bed, inZoneA+"instances/db").Attr("status").Text(); status != "RUNNING" {
		t.Errorf("the VM is %q", status)
	}
	bed.Plan().ExpectEmpty()
}
