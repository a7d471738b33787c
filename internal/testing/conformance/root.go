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
	"testing/fstest"

	"gcedrift/internal/model/diag"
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

// run takes a root through its apply, changes, scan and adoptions.
type run struct {
	*root
	t testbed.T
	// keepIn is the folder of Options.Keep.
	keepIn   string
	planOnly bool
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

func (r *run) observe() *observation {
	bed := testbed.New(r.t, testbed.Options{Provider: r.provider})
	r.create(bed)
	for _, s := range r.scenarios {
		s.changeOutside(&operator{bed, r.t})
	}
	if r.refreshed {
		bed.Apply("-refresh-only")
	}

	seen := &observation{}
	seen.before = r.plan(bed, "before")
	if r.planOnly {
		seen.asked = r.adoptByPlan(bed)
		return seen
	}
	scan := bed.Gcedrift("scan", "--format", "json")
	if scan.Exit != 0 {
		scan.Expect(2)
	}
	r.decode("scan.json", scan.Stdout, &seen.report)
	bed.Sh("cp -a . ../asked").Expect(0)
	seen.plain, seen.asked = r.adopt(bed, "plain"), r.adopt(bed.In("../asked"), "asked", askingFlags...)
	return seen
}

func (r *run) adopt(bed *testbed.Bed, stage string, flags ...string) (done adopted) {
	args := append([]string{"adopt", "--write", "--partial", "--script", "adopt.sh", "--format", "json"}, flags...)
	if r.refreshed {
		// A refresh makes an outside change look like an unapplied edit, which adopt leaves unless asked.
		args = append(args, "--include-pending")
	}
	r.decode(stage+".json", bed.Gcedrift(args...).Expect(0).Stdout, &done.Adoption)
	bed.Sh("sh adopt.sh").Expect(0)
	done.after = r.plan(bed, stage)
	done.stateOnly = applyAnnounced(bed, done)
	return done
}

const labelledProvider = `provider "google" {
  project = %q
  region  = %q
  zone    = %q

  default_labels = { managed-by = "terraform" }
}
`

func (r *run) create(bed *testbed.Bed) {
	packages := map[string]map[string]string{}
	server := httptest.NewUnstartedServer(servePackages(r.t, packages))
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
		bed.Write(map[string]string{"provider.tf": fmt.Sprintf(labelledProvider, testbed.Project, testbed.Region, testbed.Zone)})
	}
	server.Start()
	defer server.Close()
	r.keep("written", bed.Files())
	bed.Apply()
}

func servePackages(t testbed.T, packages map[string]map[string]string) http.HandlerFunc {
	return func(w http.ResponseWriter, request *http.Request) {
		files := fstest.MapFS{}
		for name, text := range packages[path.Base(request.URL.Path)] {
			files[name] = &fstest.MapFile{Data: []byte(text), Mode: 0o644}
		}
		archive := zip.NewWriter(w)
		defer archive.Close()
		if err := archive.AddFS(files); err != nil {
			t.Errorf("serving a module: %v", err)
		}
	}
}

// plan returns the changes of a real plan. Under -keep it saves the root with
// its inventory, so that gcedrift can be run there again with no simulator.
func (r *run) plan(bed *testbed.Bed, stage string) map[string]testbed.Action {
	if r.keepIn != "" {
		dir := filepath.Join(r.keepIn, r.name, stage)
		bed.Gcedrift("snapshot", "--output", "inventory.json")
		bed.Run(bed.Command("cp", "-R", bed.Dir, dir)).Expect(0)
	}
	plan := bed.Plan()
	if r.keepIn != "" {
		r.keep("", map[string]string{stage + ".plan": plan.Text()})
	}
	return plan.Changes()
}

func (r *run) decode(name, text string, into any) {
	r.keep("", map[string]string{name: text})
	if err := json.Unmarshal([]byte(text), into); err != nil {
		r.t.Fatalf("%s: %v", name, err)
	}
}

func (r *run) keep(dir string, files map[string]string) {
	if r.keepIn == "" {
		return
	}
	kept := fstest.MapFS{}
	for name, text := range files {
		kept[name] = &fstest.MapFile{Data: []byte(text)}
	}
	if err := os.CopyFS(filepath.Join(r.keepIn, r.name, dir), kept); err != nil {
		r.t.Fatalf("-keep needs an empty folder: %v", err)
	}
}

// applyAnnounced tests the claim that an update after an import changes only
// the state: it applies those updates and looks at their objects again.
func applyAnnounced(bed *testbed.Bed, seen adopted) map[string]bool {
	announced := map[string]string{}
	for _, fix := range seen.Fixes {
		if address := *fix.Finding.Address; seen.after[address] == testbed.Update && diag.Code(fix.RemainsCode) == diag.ImportUpdate {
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
