package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"gcedrift/internal/testing/gcesim"
	"gcedrift/internal/testing/testbed"
	"gcedrift/internal/testing/testbed/remote"
)

func providerWith(project, more string) string {
	return fmt.Sprintf("provider \"google\" {\n  project = %q\n  zone    = %q\n  %s\n}\n", project, testbed.Zone, more)
}

func TestAProjectMayBeNamedByItsNumber(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t, testbed.Options{Provider: "5.42.0"})
	number := bed.Sim.ProjectNumber(testbed.Project)
	own := func(name string) string {
		return strings.Replace(diskBlock(name, name), "{", fmt.Sprintf("{\n  project = %q", number), 1)
	}
	disks := diskBlock("data", "data") + diskBlock("gone", "gone") + own("moved") + own("dropped")
	bed.Write(map[string]string{"provider.tf": providerWith(number, ""), "main.tf": disks + `
resource "google_compute_project_metadata_item" "owner" {
  key   = "owner"
  value = "shop"
}

resource "google_compute_instance" "web" {
  name         = "web"
  machine_type = "e2-small"
  boot_disk {
    initialize_params {
      image = "debian-cloud/debian-12"
    }
  }
  network_interface {
    network = "default"
  }
  lifecycle {
    ignore_changes = [attached_disk]
  }
}

resource "google_compute_attached_disk" "data" {
  instance = google_compute_instance.web.self_link
  disk     = google_compute_disk.data.self_link
}
`})
	bed.Apply()
	bed.Apply("-refresh-only")
	bed.Gcedrift("snapshot", "--output", "live.json").Expect(0)
	for _, flags := range []string{
		"", "--project " + number, "--project " + testbed.Project, "--inventory live.json", "--target google_compute_disk.data",
	} {
		if report := reportOf(t, bed.Sh("gcedrift scan --format json "+flags).Expect(0)); len(report.Findings) > 0 {
			t.Errorf("scan %s: %v", flags, outline(report))
		}
	}

	bed.API("POST", homeZone+"disks/data/resize", `{"sizeGb": 20}`)
	bed.API("POST", homeZone+"disks", `{"name": "stray", "sizeGb": 10}`)
	restoreAs(bed, "moved", testbed.Project, "copy", "moved")
	bed.API("DELETE", homeZone+"disks/moved", "")
	bed.API("DELETE", homeZone+"disks/gone", "")
	bed.Terraform("state", "rm", "google_compute_disk.dropped")
	bed.Write(map[string]string{"plan.json": bed.Plan().JSON()})
	expectMentions(t, bed.Gcedrift("guard", "plan.json").Expect(2).Stdout, "its twin is already live in us-central1-b")
	bed.Gcedrift("adopt", "--write", "--script", "adopt.sh", "--remove-deleted", "--unmanaged", "--name", "stray").Expect(0)
	bed.Sh("sh adopt.sh").Expect(0)
	expectSettled(t, bed)

	// The provider takes the other spelling for another project.
	editMain(t, bed, number, testbed.Project)
	bed.Plan().Expect(map[string]testbed.Action{"google_compute_disk.moved": testbed.Replace})
	expectVerdicts(t, bed, map[string]string{"google_compute_disk.moved": "hazard replace data-loss"})
}

func TestReadingAndSigningInAsTheServiceWants(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t, testbed.Options{Provider: "4.84.0"})
	bed.Sim.DisableAPI("seed")
	bed.Write(map[string]string{
		"backend.tf": remote.NewGCS(t).Block("./env//prod/"), "provider.tf": providerWith("seed", ""),
		"main.tf": strings.Replace(diskBlock("data", "data"), "{", fmt.Sprintf("{\n  project = %q", testbed.Project), 1),
	})
	bed.Apply()
	bed.Sh("gcedrift scan; gcedrift snapshot --output live.json; terraform state pull >state.json").Expect(0)

	t.Run("redirected by PowerShell", func(t *testing.T) {
		for _, name := range []string{"live.json", "state.json"} {
			wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(bed.Read(name), "\n", "\r\n"))
			bed.Write(map[string]string{"wide-" + name: wide, "marked-" + name: "\ufeff" + bed.Read(name)})
		}
		bed.For(t).Sh(`gcedrift scan --state wide-state.json --inventory marked-live.json
			gcedrift adopt --state - --inventory wide-live.json <wide-state.json
			gcedrift scan --state marked-state.json`).Expect(0)
	})

	t.Run("one error for a project and cause", func(t *testing.T) {
		bed := bed.For(t)
		expectOne := func(phrase string) {
			t.Helper()
			if log := bed.Sh("gcedrift scan 2>&1").Expect(1).Stdout; strings.Count(log, "could not read") != 1 || !strings.Contains(log, phrase) {
				t.Errorf("want one error, with %q:\n%s", phrase, log)
			}
		}
		enable := bed.Sim.DisableAPI(testbed.Project)
		expectOne("the Compute Engine API is not enabled")
		enable()
		for _, collection := range []string{"disks", "routes", "snapshots"} {
			defer bed.Sim.Deny("compute." + collection + ".list")()
		}
		expectOne("compute.disks.list, compute.routes.list, compute.snapshots.list")
	})

	t.Run("the project to charge", func(t *testing.T) {
		bed := bed.For(t)
		bed.Setenv("GOOGLE_CLOUD_QUOTA_PROJECT", "sandbox")
		bed.Setenv("GOOGLE_BILLING_PROJECT", "billed")
		defer bed.Sim.Deny("serviceusage.services.use")()
		bed.Gcedrift("scan").Expect(0)
		bed.Setenv("USER_PROJECT_OVERRIDE", "true")
		expectMentions(t, bed.Gcedrift("scan").Expect(1).Stderr, "user_project_override needs")
	})

	t.Run("settings that are refused", func(t *testing.T) {
		bed := bed.For(t)
		bed.Write(map[string]string{"provider.tf": "resource \"terraform_data\" \"token\" {\n  input = \"deployer\"\n}\n" +
			providerWith("seed", "access_token = terraform_data.token.output")})
		bed.Apply("-target", "terraform_data.token")
		bed.Write(map[string]string{"plan.json": bed.Plan("-replace", "google_compute_disk.data").JSON()})
		before := len(bed.Sim.Requests(testbed.GcedriftToken))
		for _, command := range []string{"scan", "adopt", "revert", "snapshot", "runbook move google_compute_instance.x --to-zone us-central1-b"} {
			expectMentions(t, bed.Gcedrift(strings.Fields(command)...).Expect(1).Stderr, "access_token", "GCEDRIFT_ACCESS_TOKEN")
		}
		if sent := len(bed.Sim.Requests(testbed.GcedriftToken)) - before; sent > 0 {
			t.Errorf("%d requests were sent as someone else", sent)
		}
		// A plan merely hides the value, so guard goes on and says so.
		expectMentions(t, bed.Gcedrift("guard", "plan.json", "--allow", "google_compute_disk.data").Expect(0).Stdout, "access_token")
		bed.Gcedrift("scan", "--inventory", "live.json").Expect(0)
		bed.Setenv("GCEDRIFT_ACCESS_TOKEN", "viewer")
		bed.Sh("gcedrift scan; gcedrift guard plan.json --allow google_compute_disk.data").Expect(0)
		if !slices.ContainsFunc(bed.Sim.Requests("viewer"), func(r gcesim.Request) bool { return r.Status == 200 }) {
			t.Error("the token was not used")
		}
		bed.Setenv("GOOGLE_BACKEND_UNIVERSE_DOMAIN", "sovereign.example")
		expectMentions(t, bed.Gcedrift("scan").Expect(1).Stderr, "universe_domain", "--state")
		bed.Gcedrift("scan", "--state", "state.json").Expect(0)
	})
}
