package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"gcedrift/internal/testing/gcesim"
	"gcedrift/internal/testing/testbed"
)

func TestRevertFollowsIdentityAndAnswersPrompts(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t, testbed.Options{Provider: "4.84.0"})
	bed.Write(map[string]string{"main.tf": `
resource "google_compute_network" "lab" {
  name                    = "lab"
  auto_create_subnetworks = false
  mtu                     = 1500
}
resource "google_compute_disk" "data" {
  count = 2
  name  = "data-${count.index}"
  size  = 10
}
resource "google_compute_instance" "db" {
  count        = 2
  name         = "db-${count.index}"
  machine_type = "e2-small"
  attached_disk { source = google_compute_disk.data[count.index].id }
` + debianBoot + defaultNIC + "}"})
	bed.Apply()
	number := objectAt(bed, inZoneA+"instances/db-0").Attr("id").Text()
	changeByHand(bed, `
PATCH global/networks/lab {"mtu":1460}
POST A/instances/db-0/stop
POST A/instances/db-1/stop
POST A/instances/db-0/setName {"currentName":"db-0","name":"x"}
POST A/instances/db-1/setName {"currentName":"db-1","name":"db-0"}
POST A/instances/x/setName {"currentName":"x","name":"db-1"}
POST A/instances/db-1/setTags {"items":["late"]}
POST A/instances/db-1/start`)
	bed.Gcedrift("revert", "--script", "revert.sh").Expect(0)
	// The first run ends while one VM has its spare name.
	bed.Sim.Inject(gcesim.Fault{Times: 1, Error: gcesim.ServerError(http.StatusBadRequest), Match: func(r gcesim.Request) bool {
		return r.Write && strings.HasSuffix(r.Path, "db-1/setName")
	}})
	bed.Sh("sh revert.sh").Expect(1)
	bed.Sh("sh revert.sh").Expect(0)
	if vm := objectAt(bed, inZoneA+"instances/db-0"); vm.Attr("id").Text() != number || vm.Attr("status").Text() != "RUNNING" {
		t.Errorf("db-0 is not the running VM %s: %s", number, vm)
	}
	if slices.ContainsFunc(bed.Sim.Writes(testbed.GcloudToken), func(r gcesim.Request) bool { return strings.HasSuffix(r.Path, "tachDisk") }) {
		t.Error("a disk changed hands")
	}
	bed.Plan().ExpectEmpty()
}

const yamlDisk = `
resource "google_compute_disk" "logs" {
  name="logs"
  zone="${yamldecode(file("zones.yaml")).logs}"
}
resource "google_compute_disk" "data" {
  name="data"
  zone="us-central1-a"
}
`

func moveDisks(bed *testbed.Bed, names ...string) {
	for _, name := range names {
		changeByHand(bed, fmt.Sprintf(`
POST A/disks/%[1]s/createSnapshot {"name":"%[1]s"}
POST `+inZoneB+`disks {"name":"%[1]s","sourceSnapshot":"global/snapshots/%[1]s"}
DELETE A/disks/%[1]s`, name))
	}
}

func TestAScriptNeedsItsEditsAndOverwritesNoInput(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t, testbed.Options{Provider: "4.84.0"})
	bed.Write(map[string]string{"main.tf": yamlDisk, "zones.yaml": "logs: us-central1-a\n"})
	bed.Apply()
	moveDisks(bed, "logs", "data")
	expectMentions(t, bed.Gcedrift("adopt", "--script", "zones.yaml").Expect(1).Stderr, "which this run reads")
	expectMentions(t, bed.Sh("ln terraform.tfstate copy && gcedrift snapshot --output copy").Expect(1).Stderr, "which this run reads")

	bed.Gcedrift("adopt", "--script", "early.sh").Expect(0)
	bed.Terraform("fmt")
	bed.Write(map[string]string{"zones.yaml": "# by disk\n" + bed.Read("zones.yaml")})
	expectMentions(t, bed.Sh("sh early.sh").Expect(1).Stderr, "lacks the edit")

	bed.Write(map[string]string{"main.tf": yamlDisk})
	bed.Gcedrift("adopt", "--write", "--script", "adopt.sh").Expect(0)
	bed.Terraform("fmt")
	for _, name := range []string{"main.tf", "zones.yaml"} {
		bed.Write(map[string]string{name: strings.ReplaceAll("# moved\n"+bed.Read(name), "\n", "\r\n")})
	}
	bed.Sh("sh adopt.sh").Expect(0)
	bed.Plan().ExpectEmpty()
}

func TestApplyTellsHowToReachTheStateThatWasRead(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t, testbed.Options{Provider: "4.84.0"})
	bed.Write(map[string]string{"main.tf": yamlDisk + "terraform {\n backend \"local\" {}\n}\n", "zones.yaml": "logs: us-central1-a\n"})
	bed.Init("-backend-config=path=blue.tfstate")
	bed.Apply()
	bed.Write(map[string]string{"green.tfstate": `{"version":4,"terraform_version":"1.0.0","serial":1,"lineage":"green","resources":[]}`})
	bed.Terraform("init", "-reconfigure", "-backend-config=path=green.tfstate")
	moveDisks(bed, "data")
	apply := []string{"adopt", "--state", "blue.tfstate", "--apply", "--auto-approve"}
	expectMentions(t, bed.Gcedrift(apply...).Expect(1).Stderr, "terraform init -reconfigure")
	bed.Terraform("init", "-reconfigure", "-backend-config=path=blue.tfstate")
	bed.Gcedrift(apply...).Expect(0)
}

// remoteWorkspace serves one workspace that executes remotely, as far as reading and writing its state needs.
func remoteWorkspace(t *testing.T, state string) (url string) {
	var mu sync.Mutex
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		w.Header().Set("TFP-API-Version", "2.6")
		reply := func(kind, attributes string) {
			fmt.Fprintf(w, `{"data":{"id":"one","type":%q,"attributes":{%s}}}`, kind, attributes)
		}
		switch path := r.URL.Path; {
		case path == "/blob" && r.Method == http.MethodPut:
			sent, _ := io.ReadAll(r.Body)
			state = string(sent)
		case path == "/blob":
			fmt.Fprint(w, state)
		case strings.Contains(path, "state-version"):
			reply("state-versions", fmt.Sprintf(
				`"hosted-state-download-url":"%[1]s/blob","hosted-state-upload-url":"%[1]s/blob","hosted-json-state-upload-url":"%[1]s/json"`,
				"http://"+r.Host))
		case strings.Contains(path, "entitlement"):
			reply("entitlement-sets", `"operations":true`)
		case strings.Contains(path, "/runs"), strings.Contains(path, "configuration-versions"):
			t.Errorf("a remote run was asked for: %s", path)
			w.WriteHeader(http.StatusForbidden)
		default:
			reply("workspaces", `"name":"lab","operations":true,"execution-mode":"remote","terraform-version":"latest"`)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestApplyAdoptsUnderRemoteExecution(t *testing.T) {
	t.Parallel()
	for _, block := range []string{`backend "remote"`, "cloud"} {
		t.Run(block, func(t *testing.T) {
			t.Parallel()
			bed := testbed.New(t, testbed.Options{Provider: "4.84.0"})
			bed.Write(map[string]string{"main.tf": yamlDisk + `variable "unused" { default = 1 }`, "zones.yaml": "logs: us-central1-a\n"})
			bed.Apply()
			url := remoteWorkspace(t, bed.Read("terraform.tfstate"))
			bed.Write(map[string]string{
				"backend.tf": "terraform {\n" + block + " {\nhostname = \"localhost\"\norganization = \"o\"\nworkspaces { name = \"lab\" }\n}\n}\n",
				"../cli.rc": bed.Sh(`cat "$TF_CLI_CONFIG_FILE"`).Stdout + fmt.Sprintf(`
host "localhost" { services = { "tfe.v2.1" = %[1]q, "tfe.v2" = %[1]q } }
credentials "localhost" { token = "test" }`, url+"/api/v2/"),
			})
			if err := os.Remove(bed.Path("terraform.tfstate")); err != nil {
				t.Fatal(err)
			}
			bed.Setenv("TF_CLI_CONFIG_FILE", bed.Path("../cli.rc"))
			bed.Terraform("init")
			moveDisks(bed, "data")
			expectMentions(t, bed.Gcedrift("adopt", "--apply", "--auto-approve", "--var", "unused=2").Expect(0).Stdout, "ran on a copy", "Check on a copy passed")
			expectMentions(t, bed.Terraform("state", "pull").Stdout, inZoneB+"disks/data")
		})
	}
}
