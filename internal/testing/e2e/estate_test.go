package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"gcedrift/internal/testing/gcesim"
	"gcedrift/internal/testing/testbed"
	"gcedrift/internal/testing/testbed/remote"
	"gcedrift/reconcile"
)

func diskBlock(label, name string) string {
	return fmt.Sprintf("resource \"google_compute_disk\" %q {\n  name = \"%s\"\n  size = 10\n}\n", label, name)
}

func reportOf(t *testing.T, result testbed.Result) reconcile.Report {
	t.Helper()
	var report reconcile.Report
	if err := json.Unmarshal([]byte(result.Stdout), &report); err != nil {
		t.Fatalf("%v\n%s%s", err, result.Stdout, result.Stderr)
	}
	return report
}

func outline(report reconcile.Report) []string {
	var lines []string
	for _, f := range report.Findings {
		lines = append(lines, strings.Join(strings.Fields(fmt.Sprintln(f.Root, f.Workspace, f.Kind, f.Object)), " "))
	}
	slices.Sort(lines)
	return lines
}

func TestEstate(t *testing.T) {
	t.Parallel()
	const disks = "projects/demo-project/zones/us-central1-a/disks/"
	bed := testbed.New(t, testbed.Options{Provider: "4.84.0"})
	bed.Write(map[string]string{
		"apps/main.tf":         "module \"disk\" {\n  source = \"../modules/disk\"\n}\n",
		"modules/disk/main.tf": diskBlock("data", "apps-${terraform.workspace}"),
		"data/main.tf": remote.NewHTTP(t).Block() + diskBlock("db", "db") + diskBlock("shared", "apps-default") + `
provider "google" {
  alias   = "far"
  project = "far-project"
  zone    = "europe-west1-b"
}
resource "google_compute_disk" "far" {
  provider = google.far
  name     = "far"
  size     = 10
}
provider "google" {
  project = "demo-project"
  zone    = "us-central1-a"
}
`,
	})
	apps, data := bed.In("apps"), bed.In("data")
	apps.Apply()
	apps.Terraform("workspace", "new", "staging")
	apps.Apply()
	data.Init()
	data.Terraform("import", "google_compute_disk.shared", disks+"apps-default")
	data.Apply()
	bed.Gcloud("compute", "disks", "resize", "apps-staging", "--size=20", inZone)
	bed.API("POST", "projects/far-project/zones/europe-west1-b/disks/far/resize", `{"sizeGb": 20}`)
	bed.API("POST", "zones/us-central1-a/disks", `{"name": "stray", "sizeGb": 10}`)
	bed.API("POST", "projects/unnamed-project/zones/us-central1-a/disks", `{"name": "lost", "sizeGb": 10}`)

	report := reportOf(t, bed.Gcedrift("scan", "--recursive", "--project", "unnamed-project", "--format", "json").Expect(2))
	managed := []string{
		"apps default conflict " + disks + "apps-default",
		"apps staging changed " + disks + "apps-staging",
		"data default changed projects/far-project/zones/europe-west1-b/disks/far",
		"data default conflict " + disks + "apps-default",
	}
	want := append(slices.Clone(managed), "unmanaged "+disks+"stray", "unmanaged projects/unnamed-project/zones/us-central1-a/disks/lost")
	if diff := cmp.Diff(want, outline(report)); diff != "" || len(report.Roots) != 3 {
		t.Fatalf("%d roots, want 3; findings (-want +got):\n%s", len(report.Roots), diff)
	}
	asked := map[string]bool{}
	for _, request := range bed.Sim.Requests(testbed.GcedriftToken) {
		if asked[request.Path] {
			t.Errorf("%s was listed twice", request.Path)
		}
		asked[request.Path] = true
	}

	t.Run("who and when", func(t *testing.T) {
		apps := apps.For(t)
		text := apps.Gcedrift("scan").Expect(2).Stdout
		expectMentions(t, text, "resize by operator@example.com")
		expectMentions(t, apps.Gcedrift("scan", "--target", "module.disk").Expect(2).Stdout, "resize by operator@example.com")
		if strings.Contains(text, "apps-default") {
			t.Errorf("another workspace's disk passes for unmanaged:\n%s", text)
		}
		restore := bed.Sim.Deny("compute.globalOperations.list")
		if text := apps.Gcedrift("scan").Expect(2).Stdout; strings.Contains(text, "history:") {
			t.Errorf("a lost lookup is told as history:\n%s", text)
		}
		restore()
		bed.Sim.ExpireOperations()
		expectMentions(t, apps.Gcedrift("scan").Expect(2).Stdout, "has none for 1 finding")
	})

	t.Run("a broken root hides no other", func(t *testing.T) {
		bed := bed.For(t)
		bed.Write(map[string]string{"broken/main.tf": "resource {", "broken/terraform.tfstate": "{"})
		report := reportOf(t, bed.Gcedrift("scan", "--recursive", "--format", "json").Expect(1))
		if diff := cmp.Diff(managed, outline(report)); diff != "" || report.Complete || report.Errors[0].Root != "broken" {
			t.Errorf("errors %v; findings (-want +got):\n%s", report.Errors, diff)
		}
	})
}

func TestReadingTheCloud(t *testing.T) {
	bed := applied(t, testbed.Options{Provider: "4.84.0"}, "-- main.tf --\n"+diskBlock("data", "data")+strings.Replace(
		strings.TrimPrefix(scheduledVMs, "\n-- main.tf --\n"), "  boot_disk {", "  metadata = { db-password = \"correct horse\" }\n  boot_disk {", 1))
	bed.API("POST", "zones/us-central1-a/disks/data/resize", `{"sizeGb": 20}`)
	for i := range 600 {
		bed.API("POST", "zones/us-east1-b/disks", fmt.Sprintf(`{"name": "stray-%d", "sizeGb": 10}`, i))
	}
	bed.Sim.ExpireOperations()
	scan := func(bed *testbed.Bed, args ...string) testbed.Result {
		return bed.Gcedrift(append([]string{"scan", "--format", "json"}, args...)...)
	}
	clean := scan(bed).Expect(2)
	if found := len(reportOf(t, clean).Findings); found != 601 {
		t.Fatalf("%d findings, want 601 from two pages", found)
	}
	listsDisks := func(r gcesim.Request) bool { return strings.HasSuffix(r.Path, "/disks") }

	for name, fault := range map[string]gcesim.Fault{
		"throttled":       {Match: listsDisks, Times: 2, Error: gcesim.RateLimited()},
		"server errors":   {Match: listsDisks, Times: 2, Error: gcesim.ServerError(503)},
		"cut connections": {Match: listsDisks, Times: 2, Cut: true},
		"a slow page":     {Match: listsDisks, Times: 1, Delay: 500 * time.Millisecond},
	} {
		t.Run(name, func(t *testing.T) {
			defer bed.Sim.Inject(fault)()
			if diff := cmp.Diff(clean.Stdout, scan(bed.For(t)).Expect(2).Stdout); diff != "" {
				t.Errorf("the report differs:\n%s", diff)
			}
		})
	}

	t.Run("a target is sought only in the known zones", func(t *testing.T) {
		before := len(bed.Sim.Requests(testbed.GcedriftToken))
		scan(bed.For(t), "--target", "google_compute_disk.data").Expect(2)
		for _, request := range bed.Sim.Requests(testbed.GcedriftToken)[before:] {
			if strings.Contains(request.Path, "aggregated") && !strings.HasSuffix(request.Path, "operations") {
				t.Errorf("it listed %s", request.Path)
			}
		}
	})

	t.Run("a snapshot stands in for the API", func(t *testing.T) {
		bed := bed.For(t)
		bed.Gcedrift("snapshot", "--output", "live.json").Expect(0)
		if info, err := os.Stat(bed.Path("live.json")); err != nil || info.Mode().Perm() != 0o600 || strings.Contains(bed.Read("live.json"), "correct horse") {
			t.Errorf("the snapshot is not private, or holds a secret (%v)", err)
		}
		before := len(bed.Sim.Requests(testbed.GcedriftToken))
		bed = bed.In(".")
		bed.Setenv("GOOGLE_OAUTH_ACCESS_TOKEN", "")
		if diff := cmp.Diff(clean.Stdout, scan(bed, "--inventory", "live.json").Expect(2).Stdout); diff != "" || len(bed.Sim.Requests(testbed.GcedriftToken)) > before {
			t.Errorf("it called the API, or the report differs:\n%s", diff)
		}
	})

	// These come last, as the requests that they abandon are logged late.
	t.Run("timeout", func(t *testing.T) {
		defer bed.Sim.Inject(gcesim.Fault{Match: listsDisks, Error: gcesim.RateLimited()})()
		report := reportOf(t, scan(bed.For(t), "--timeout", "2s").Expect(1))
		if report.Complete || len(report.Findings) > 0 {
			t.Errorf("complete = %v, with findings %v", report.Complete, outline(report))
		}
	})

	t.Run("interrupt", func(t *testing.T) {
		reached := make(chan bool, 1)
		defer bed.Sim.Inject(gcesim.Fault{Times: 1, Delay: time.Minute, Match: func(r gcesim.Request) bool {
			if listsDisks(r) {
				reached <- true
			}
			return listsDisks(r)
		}})()
		command := bed.Command("gcedrift", "scan")
		if err := command.Start(); err != nil {
			t.Fatal(err)
		}
		<-reached
		start := time.Now()
		_ = command.Process.Signal(os.Interrupt)
		if _ = command.Wait(); command.ProcessState.ExitCode() != 1 || time.Since(start) > 20*time.Second {
			t.Errorf("ended with %v after %s", command.ProcessState, time.Since(start))
		}
	})
}
