package conformance

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"gcedrift/internal/testing/testbed"
	"gcedrift/reconcile"
)

const (
	imageProject = "image-project"
	// packageServer stands for the address that modules are downloaded from.
	packageServer = "http://packages.invalid"
)

// root is many scenarios that share each run of Terraform and of gcedrift.
type root struct {
	setting
	name      string
	scenarios []*scenario
}

// observation is all that the programs said about a root.
type observation struct {
	before map[string]testbed.Action
	report reconcile.Report
	// plain and asked are two adoptions of the same files and state; asked has askingFlags.
	plain, asked adopted
}

// askingFlags allow the two fixes that adopt never makes unasked.
var askingFlags = []string{"--remove-deleted", "--vendor-modules"}

// adopted is one adoption, and the real plan after it.
type adopted struct {
	reconcile.Adoption
	after map[string]testbed.Action
	// stateOnly holds the addresses whose update, when applied, left the cloud as it was.
	stateOnly map[string]bool
}

func (r *root) observe(t *testing.T) *observation {
	bed := testbed.New(t, testbed.Options{Provider: r.provider})
	r.create(t, bed)
	for _, s := range r.scenarios {
		s.disturb(&operator{bed, t})
	}
	if r.refreshed {
		bed.Apply("-refresh-only")
	}

	seen := &observation{}
	seen.before = r.plan(t, bed, "before")
	scan := bed.Gcedrift("scan", "--format", "json")
	if scan.Exit != 0 {
		scan.Expect(2)
	}
	r.decode(t, "scan.json", scan.Stdout, &seen.report)
	bed.Sh("cp -a . ../asked").Expect(0)
	seen.plain, seen.asked = r.adopt(t, bed, "plain"), r.adopt(t, bed.In("../asked"), "asked", askingFlags...)
	return seen
}

func (r *root) adopt(t *testing.T, bed *testbed.Bed, stage string, flags ...string) (done adopted) {
	args := append([]string{"adopt", "--write", "--partial", "--script", "adopt.sh", "--format", "json"}, flags...)
	if r.refreshed {
		// A refresh makes an outside change look like an unapplied edit, which adopt leaves unless asked.
		args = append(args, "--include-pending")
	}
	r.decode(t, stage+".json", bed.Gcedrift(args...).Expect(0).Stdout, &done.Adoption)
	bed.Sh("sh adopt.sh").Expect(0)
	done.after = r.plan(t, bed, stage)
	done.stateOnly = applyAnnounced(bed, done)
	return done
}

func (r *root) create(t *testing.T, bed *testbed.Bed) {
	packages := map[string]map[string]string{}
	server := httptest.NewUnstartedServer(servePackages(t, packages))
	for _, s := range r.scenarios {
		for name, text := range s.files {
			bed.Write(map[string]string{name: strings.ReplaceAll(text, packageServer, "http://"+server.Listener.Addr().String())})
		}
		for name, text := range s.env {
			bed.Setenv(name, text)
		}
		for name, files := range s.packages {
			packages[name+".zip"] = files
		}
		for _, family := range s.families {
			bed.Sim.PublishImage(imageProject, family)
		}
	}
	if r.defaultLabels {
		bed.Write(map[string]string{"provider.tf": fmt.Sprintf(
			"provider \"google\" {\n  project = %q\n  region  = %q\n  zone    = %q\n\n  default_labels = { managed-by = \"terraform\" }\n}\n",
			testbed.Project, testbed.Region, testbed.Zone)})
	}
	server.Start()
	defer server.Close()
	r.keep(t, "written", bed.Files())
	bed.Apply()
}

func servePackages(t *testing.T, packages map[string]map[string]string) http.HandlerFunc {
	return func(w http.ResponseWriter, request *http.Request) {
		files := fstest.MapFS{}
		for name, text := range packages[path.Base(request.URL.Path)] {
			files[name] = &fstest.MapFile{Data: []byte(text), Mode: 0o644}
		}
		archive := zip.NewWriter(w)
		defer archive.Close()
		if err := archive.AddFS(files); err != nil {
			t.Error(err)
		}
	}
}

// plan returns the changes of a real plan. Under -keep it saves the root with
// its inventory, so that gcedrift can be run there again with no simulator.
func (r *root) plan(t *testing.T, bed *testbed.Bed, stage string) map[string]testbed.Action {
	if *keepFlag != "" {
		dir := filepath.Join(*keepFlag, r.name, stage)
		bed.Gcedrift("snapshot", "--output", "inventory.json")
		bed.Run(bed.Command("cp", "-R", bed.Dir, dir)).Expect(0)
	}
	plan := bed.Plan()
	if *keepFlag != "" {
		r.keep(t, "", map[string]string{stage + ".plan": plan.Text()})
	}
	return plan.Changes()
}

func (r *root) decode(t *testing.T, name, text string, into any) {
	r.keep(t, "", map[string]string{name: text})
	if err := json.Unmarshal([]byte(text), into); err != nil {
		t.Fatalf("%s: %v", name, err)
	}
}

func (r *root) keep(t *testing.T, dir string, files map[string]string) {
	if *keepFlag == "" {
		return
	}
	kept := fstest.MapFS{}
	for name, text := range files {
		kept[name] = &fstest.MapFile{Data: []byte(text)}
	}
	if err := os.CopyFS(filepath.Join(*keepFlag, r.name, dir), kept); err != nil {
		t.Fatalf("-keep needs an empty folder: %v", err)
	}
}

// applyAnnounced tests the claim that an update after an import changes only
// the state: it applies those updates and looks at their objects again.
func applyAnnounced(bed *testbed.Bed, seen adopted) map[string]bool {
	announced := map[string]string{}
	for _, fix := range seen.Fixes {
		if address := *fix.Finding.Address; seen.after[address] == testbed.Update && strings.Contains(fix.Remains, "after an import") {
			announced[address] = fix.Finding.Object
		}
	}
	// A target brings along what it depends on, so nothing else may be left in its scenario.
	unsettled := map[string]bool{}
	for address := range seen.after {
		if announced[address] == "" {
			unsettled[scenarioID.FindString(address)] = true
		}
	}
	live := func(id string) string {
		object, _ := bed.Sim.Do(http.MethodGet, id, "") // A part has no object of its own.
		return string(object)
	}
	var targets []string
	before, stateOnly := map[string]string{}, map[string]bool{}
	for address, id := range announced {
		if !unsettled[scenarioID.FindString(address)] {
			targets, before[address] = append(targets, "-target="+address), live(id)
		}
	}
	if len(targets) > 0 {
		bed.Apply(targets...)
	}
	for address, was := range before {
		stateOnly[address] = live(announced[address]) == was
	}
	return stateOnly
}
