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
	"regexp"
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
	stage
	name      string
	scenarios []*scenario
}

// run takes a root through its apply, changes, scan and adoption.
type run struct {
	*root
	Options
	t testbed.T
}

// observation is all that the programs said about a root.
type observation struct {
	before, after realPlan
	report        reconcile.Report
	reconcile.Adoption
	// names has the name of each address's object before the changes.
	names map[string]string
	// imports has the id that each import block gives an address.
	imports map[string]string
	// stateOnly holds the addresses whose update, when applied, left the cloud as it was.
	stateOnly map[string]bool
	// elsewhere is what the adoption has added to the plan of the other environment.
	elsewhere map[string]testbed.Action
	// published is the text that must hold no secret: the reports and the files.
	published string
}

// optInFlags allow the two fixes that adopt never makes unasked.
var optInFlags = []string{"--remove-deleted", "--vendor-modules"}

// flagsIn says what each situation adds to adopt. Import blocks spare a run of Terraform for each import.
var flagsIn = map[string][]string{
	refreshed:     {"--include-pending", "--import-blocks"},
	withUnmanaged: {"--unmanaged", "--import-blocks"},
}

func (r *run) observe() *observation {
	bed := testbed.New(r.t, testbed.Options{Provider: r.provider})
	r.create(bed)
	seen := &observation{names: namesIn(r.t, bed.Read("terraform.tfstate"))}
	for _, s := range r.scenarios {
		// A job of its own lets the rest of the root go on if the API refuses a change.
		if err := testbed.Job(r.t.Context(), func(t testbed.T) { s.changeOutside(&operator{bed.For(t), t}) }); err != nil {
			r.t.Errorf("%s: %v", s, err)
		}
		bed.Write(s.edits)
	}
	if r.situation == refreshed {
		bed.Apply("-refresh-only")
	}
	seen.before = r.plan(bed, "before")
	if r.situation == inEnvironment {
		bed.Sh("cp -a . ../unadopted").Expect(0)
	}
	if !r.PlanOnly {
		scan := r.gcedrift(bed, "scan")
		if scan.Exit != 0 {
			scan.Expect(2)
		}
		r.decode("scan.json", scan.Stdout, &seen.report)
		seen.published = scan.Stdout
	}
	r.adopt(bed, seen)
	seen.after = r.plan(bed, "after")
	seen.stateOnly = r.applyAnnounced(bed, seen)
	if r.situation == inEnvironment {
		seen.elsewhere = addedElsewhere(bed)
	}
	return seen
}

func (r *run) gcedrift(bed *testbed.Bed, args ...string) testbed.Result {
	if r.situation == inEnvironment {
		args = append(args, "--environment", "prod")
	}
	if args[0] != "snapshot" {
		args = append(args, "--format", "json")
	}
	return bed.Gcedrift(args...)
}

var importBlock = regexp.MustCompile(`(?m)^import \{\s+to\s+= (.+)\s+id\s+= "(.+)"`)

func (r *run) adopt(bed *testbed.Bed, seen *observation) {
	args := append([]string{"adopt", "--write", "--partial", "--script", "adopt.sh"}, flagsIn[r.situation]...)
	switch {
	case r.PlanOnly:
		bed.Setenv("GCEDRIFT_TEST_WITHOUT_TABLES", "1")
		args = append(args, "--plan")
	case r.OptIn:
		args = append(args, optInFlags...)
	}
	result := r.gcedrift(bed, args...).Expect(0)
	r.decode("adopt.json", result.Stdout, &seen.Adoption)
	bed.Sh("sh adopt.sh").Expect(0)

	texts := []string{seen.published, result.Stdout, result.Stderr}
	seen.imports = map[string]string{}
	for name, text := range bed.Files() {
		if !strings.Contains(name, "terraform.tfstate") && !strings.HasSuffix(name, slotFile) {
			texts = append(texts, text)
		}
		for _, block := range importBlock.FindAllStringSubmatch(text, -1) {
			seen.imports[strings.TrimSpace(block[1])] = block[2]
		}
	}
	seen.published = strings.Join(texts, "\n")
}

const (
	defaultLabel  = "managed-by"
	providerBlock = "provider \"google\" {\n  project = %s\n  region  = %q\n  zone    = %q\n%s}\n"
)

func providerFile(project, more string) map[string]string {
	return map[string]string{"provider.tf": fmt.Sprintf(providerBlock, project, testbed.Region, testbed.Zone, more)}
}

func (r *run) create(bed *testbed.Bed) {
	packages := map[string]map[string]string{}
	server := httptest.NewUnstartedServer(servePackages(r.t, packages))
	var inEach string
	for _, s := range r.scenarios {
		for name, text := range s.files {
			if strings.HasSuffix(name, perEnvironment) {
				inEach += "\n" + text
				continue
			}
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
	switch r.situation {
	case defaultLabels:
		bed.Write(providerFile(toJSON(testbed.Project), "\n  default_labels = { "+defaultLabel+" = \"terraform\" }\n"))
	case inEnvironment:
		declareEnvironments(bed, inEach)
	}
	server.Start()
	defer server.Close()
	r.keep("written", bed.Files())
	bed.Apply(r.variables()...)
	if r.situation == inEnvironment {
		inDev(bed).Apply(devVariables)
	}
}

// variables are Terraform's arguments for the state that is adopted.
func (r *run) variables() []string {
	if r.situation == inEnvironment {
		return []string{"-var-file=prod.tfvars"}
	}
	return nil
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

// plan runs a real plan. Under -keep it saves the root with its inventory, so
// that gcedrift can be run there again with no simulator.
func (r *run) plan(bed *testbed.Bed, when string) realPlan {
	if r.Keep != "" {
		r.gcedrift(bed, "snapshot", "--output", filepath.Join(r.Keep, r.name, when+"-inventory.json"))
		bed.Run(bed.Command("cp", "-R", bed.Dir, filepath.Join(r.Keep, r.name, when))).Expect(0)
	}
	plan := bed.Plan(r.variables()...)
	read := realPlan{actions: plan.Changes()}
	if r.situation == unappliedEdit {
		read.findEdits(plan.Parsed())
	}
	if r.Keep != "" && when == "after" {
		r.keep("", map[string]string{when + ".plan": plan.Text()})
	}
	return read
}

func (r *run) decode(name, text string, into any) {
	r.keep("", map[string]string{name: text})
	if err := json.Unmarshal([]byte(text), into); err != nil {
		r.t.Fatalf("%s: %v", name, err)
	}
}

func (r *run) keep(dir string, files map[string]string) {
	if r.Keep == "" {
		return
	}
	kept := fstest.MapFS{}
	for name, text := range files {
		kept[name] = &fstest.MapFile{Data: []byte(text)}
	}
	if err := os.CopyFS(filepath.Join(r.Keep, r.name, dir), kept); err != nil {
		r.t.Fatalf("-keep needs an empty folder: %v", err)
	}
}

// applyAnnounced tests the claim that an update after an import changes only
// the state: it applies those updates and looks at their objects again.
func (r *run) applyAnnounced(bed *testbed.Bed, seen *observation) map[string]bool {
	announced := map[string]string{}
	for _, fix := range seen.Fixes {
		if address := seen.addressOf(fix.Finding); seen.after.actions[address] == testbed.Update && diag.Code(fix.RemainsCode) == diag.ImportUpdate {
			announced[address] = fix.Finding.Object
		}
	}
	// A target brings along what it depends on, so nothing else may be left in its scenario.
	unsettled := map[string]bool{}
	for address := range seen.after.actions {
		if announced[address] == "" {
			unsettled[scenarioOf(address)] = true
		}
	}
	live := func(id string) string {
		object, _ := bed.Sim.Do(http.MethodGet, id, "") // A part has no object of its own.
		return string(object)
	}
	var targets []string
	before, stateOnly := map[string]string{}, map[string]bool{}
	for address, id := range announced {
		if !unsettled[scenarioOf(address)] {
			targets, before[address] = append(targets, "-target="+address), live(id)
		}
	}
	if len(targets) > 0 {
		bed.Apply(append(r.variables(), targets...)...)
	}
	for address, was := range before {
		stateOnly[address] = live(announced[address]) == was
	}
	return stateOnly
}

// addressOf also knows the address that an unmanaged object was given.
func (seen *observation) addressOf(f reconcile.Finding) string {
	if f.Address != nil {
		return *f.Address
	}
	for address, id := range seen.imports {
		if id == f.Object && strings.HasPrefix(address, f.Type+".") {
			return address
		}
	}
	return ""
}
