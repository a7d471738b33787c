package reconcile_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/gce"
	"gcedrift/internal/resource/schema"
	"gcedrift/internal/testing/gcesim"
	"gcedrift/reconcile"
)

var update = flag.Bool("update", false, "rewrite what each scenario wants")

// TestScenarios runs testdata/*.txtar against the simulator, without Terraform.
// An archive holds a root's files, a "story" (see world.act), and the "want"ed
// scan and adoption.
func TestScenarios(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	if len(paths) == 0 {
		t.Fatal("no scenarios")
	}
	for _, path := range paths {
		path, _ = filepath.Abs(path)
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			got := newWorld(t, archive).outcome()
			want := &archive.Files[len(archive.Files)-1]
			if *update {
				want.Data = []byte(got)
				check(t, os.WriteFile(path, txtar.Format(archive), 0o644))
			} else if diff := cmp.Diff(string(want.Data), got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// world is a root in the working directory, its state, and a simulated cloud.
type world struct {
	t        *testing.T
	sim      *gcesim.Sim
	inputs   reconcile.Inputs
	options  reconcile.AdoptOptions
	provider string
	project  string
	state    []map[string]any
	// isBrief has the outcome give advice in the place of values and commands.
	isBrief bool
}

func newWorld(t *testing.T, archive *txtar.Archive) *world {
	t.Chdir(t.TempDir())
	w := &world{t: t, sim: gcesim.New(), provider: "7.33.0", project: "p"}
	server := httptest.NewServer(w.sim)
	t.Cleanup(server.Close)
	w.inputs = reconcile.Inputs{Matches: map[string]string{}, Environ: []string{
		"GOOGLE_COMPUTE_CUSTOM_ENDPOINT=" + server.URL + "/compute/v1/", "GOOGLE_OAUTH_ACCESS_TOKEN=token",
		"GOOGLE_PROJECT=p", "GOOGLE_ZONE=us-central1-a",
	}}
	for _, file := range archive.Files {
		if file.Name != "story" {
			w.write(file.Name, string(file.Data))
			continue
		}
		for line := range strings.Lines(string(file.Data)) {
			w.act(strings.TrimSpace(line))
		}
	}
	w.writeState()
	w.write(".terraform.lock.hcl", fmt.Sprintf("provider \"registry.terraform.io/hashicorp/google\" {\n  version = %q\n}\n", w.provider))
	return w
}

func (w *world) writeState() {
	state, _ := json.Marshal(map[string]any{"version": 4, "serial": 1, "lineage": "test", "resources": w.state})
	w.write("terraform.tfstate", string(state))
}

func (w *world) write(name, text string) {
	check(w.t, os.MkdirAll(filepath.Dir(name), 0o755))
	check(w.t, os.WriteFile(name, []byte(text), 0o644))
}

// act runs a line of a story. Paths lie in project p, and A/ and B/ stand for
// zones us-central1-a and -b.
//
//	POST|PATCH|DELETE PATH [BODY]   call the API
//	vm PATH [FIELDS]                create a small VM, with these JSON fields too
//	record ADDRESS PATH [PRIOR]     put the object in the state as it is now
//	entry ADDRESS JSON              put these attributes in the state, for a type that is not compared
//	project ID                      scan this project too, and put later paths in it
//	taint, depose                   taint the entry recorded last, or give it a deposed twin
//	snapshot                        save the cloud as it is now, and scan that
//	beta-links                      respell the recorded links as provider 3.x does
//	provider VERSION, unreachable ZONE, deny PERMISSION, publish FAMILY, forget-snapshots
//	hold PATH STATUS                leave a VM in a passing status
//	brief                           want the advice, and neither values nor unmanaged snapshots
//	--match ADDRESS PATH, --target ADDRESS, --var NAME=VALUE, --include-pending, --reimport, --unmanaged
//	--remove-deleted, --vendor-modules, --keep-image
func (w *world) act(line string) {
	line = strings.NewReplacer(" A/", " zones/us-central1-a/", " B/", " zones/us-central1-b/", `"A/`, `"zones/us-central1-a/`, `"B/`, `"zones/us-central1-b/`).Replace(line)
	verb, rest, _ := strings.Cut(line, " ")
	first, rest, _ := strings.Cut(rest, " ")
	switch verb {
	case "", "#":
	case "POST", "PATCH", "DELETE":
		w.call(verb, w.id(first), rest)
	case "vm":
		w.createVM(cloud.ParseID(w.id(first)), rest)
	case "record":
		path, prior, _ := strings.Cut(rest, " ")
		w.record(first, w.id(path), prior)
	case "entry":
		address, err := addr.Parse(first)
		check(w.t, err)
		w.enter(address, json.RawMessage(rest))
	case "taint":
		w.state[len(w.state)-1]["instances"].([]map[string]any)[0]["status"] = "tainted"
	case "depose":
		instances := w.state[len(w.state)-1]["instances"].([]map[string]any)
		w.state[len(w.state)-1]["instances"] = append(instances, map[string]any{"deposed": "00000001", "attributes": instances[0]["attributes"]})
	case "snapshot":
		w.snapshot()
	case "beta-links":
		state, _ := json.Marshal(w.state)
		check(w.t, json.Unmarshal([]byte(strings.ReplaceAll(string(state), "/compute/v1/", "/compute/beta/")), &w.state))
	case "project":
		w.project = first
		w.inputs.Projects = append(w.inputs.Projects, first)
	case "provider":
		w.provider = first
	case "unreachable":
		w.sim.Unreachable(first)
	case "hold":
		check(w.t, w.sim.Hold(w.id(first), rest))
	case "brief":
		w.isBrief = true
	case "--keep-image":
		w.options.KeepImage = true
	case "deny":
		w.sim.Deny(first)
	case "forget-snapshots":
		w.sim.ForgetDeletedSnapshots(true)
	case "publish":
		w.sim.PublishImage("debian-cloud", first)
	case "--match":
		w.inputs.Matches[first] = w.id(rest)
	case "--target":
		w.inputs.Targets = append(w.inputs.Targets, first)
	case "--var":
		w.inputs.Variables = append(w.inputs.Variables, reconcile.Variable{Assignment: first})
	case "--include-pending":
		w.options.IncludePending = true
	case "--remove-deleted":
		w.options.RemoveDeleted = true
	case "--vendor-modules":
		w.options.VendorModules = true
	case "--reimport":
		w.options.Reimport = true
	case "--unmanaged":
		w.options.Unmanaged = true
	default:
		w.t.Fatalf("no such step: %s", line)
	}
}

func (w *world) snapshot() {
	w.writeState()
	var saved strings.Builder
	_, err := reconcile.Snapshot(w.t.Context(), w.inputs, &saved)
	check(w.t, err)
	w.write("live.json", saved.String())
	w.inputs.Inventory = "live.json"
}

func (w *world) id(path string) string { return "projects/" + w.project + "/" + path }

func (w *world) call(method, path, body string) []byte {
	if method == "POST" {
		// Which of two objects is the older counts as evidence.
		time.Sleep(time.Millisecond)
	}
	reply, err := w.sim.Do(method, path, body)
	if err != nil {
		w.t.Fatalf("%s %s: %v", method, path, err)
	}
	return reply
}

func (w *world) createVM(id cloud.ID, fields string) {
	var body map[string]any
	check(w.t, json.Unmarshal(fmt.Appendf(nil, `{"name": %q, "machineType": "zones/%s/machineTypes/e2-small",
		"networkInterfaces": [{"network": "global/networks/default"}],
		"disks": [{"boot": true, "autoDelete": true, "initializeParams": {"sourceImage": "projects/debian-cloud/global/images/family/debian-12"}}]}`, id.Name, id.Place), &body))
	if fields != "" {
		check(w.t, json.Unmarshal([]byte(fields), &body))
	}
	encoded, _ := json.Marshal(body)
	w.call("POST", w.id(id.Location()+"/instances"), string(encoded))
}

// record writes what the provider's refresh would. The end-to-end tests check
// that against the real provider.
func (w *world) record(text, id, prior string) {
	address, err := addr.Parse(text)
	check(w.t, err)
	version, err := schema.ParseVersion(w.provider)
	check(w.t, err)
	t := gce.ForRelease(version).Type(address.Type)
	live := cloud.New(nil).WithObject(t.Collection, t.Owner(id), w.call("GET", t.Owner(id), ""))
	for _, disk := range live.Get(t.Owner(id)).Attr("disks").Items() {
		source := cloud.Relative(disk.Attr("source").Text())
		live = live.WithObject("disks", source, w.call("GET", source, ""))
	}
	known, _ := value.FromJSON([]byte(prior))
	known = known.With(schema.TrackedLabels, known.Attr(schema.TrackedLabels).Or(known.Attr("labels")))
	w.enter(address, t.Refresh(known, t.Find(id, live), live).JSON())
}

func (w *world) enter(address addr.Instance, attributes json.RawMessage) {
	instance, mode := map[string]any{"attributes": attributes}, "managed"
	if address.Data {
		mode = "data"
	}
	if index, ok := address.Key.Index(); ok {
		instance["index_key"] = index
	} else if name, ok := address.Key.Name(); ok {
		instance["index_key"] = name
	}
	w.state = append(w.state, map[string]any{
		"module": address.Module, "mode": mode, "type": address.Type, "name": address.Name,
		"provider": `provider["registry.terraform.io/hashicorp/google"]`, "instances": []map[string]any{instance},
	})
}

var moment = regexp.MustCompile(`\d{4}-\d\d-\d\d \d\d:\d\d UTC`)

func (w *world) outcome() string {
	var out strings.Builder
	say := func(indent string, lines ...string) {
		for _, line := range lines {
			out.WriteString(indent + line + "\n")
		}
	}
	name := func(f reconcile.Finding) string {
		if f.Address == nil {
			return f.Object
		}
		return *f.Address
	}
	report, err := reconcile.Scan(w.t.Context(), w.inputs, reconcile.ScanOptions{})
	check(w.t, err)
	for _, f := range report.Findings {
		if w.isBrief && strings.Contains(name(f), "/snapshots/") {
			continue
		}
		say("", fmt.Sprintf("%s: %s, plan %s, %s", name(f), f.Kind, f.Plan, f.Severity))
		say("  ", f.Summary, "next apply "+f.Effect)
		if w.isBrief {
			f.Attributes = nil
			for _, advice := range f.Advice {
				say("  advice: ", moment.ReplaceAllString(strings.Join(append([]string{advice.Text}, advice.Commands...), " $ "), "TIME"))
			}
		}
		for _, a := range f.Attributes {
			say("  ", fmt.Sprintf("%s: %s | %s | %s", a.Path, a.Config, a.State, a.Live))
		}
		say("  because: ", f.Causes...)
		say("  at risk: ", f.AtRisk...)
		say("  evidence: ", f.Evidence...)
	}
	for _, n := range report.NotChecked {
		say("not checked: ", strings.Join(strings.Fields(n.Type+" "+n.Address+" "+n.Attribute+" ("+n.Reason+")"), " "))
		if n.Feeds != nil {
			say("  feeds: ", *n.Feeds...)
		}
	}
	for _, problem := range report.Errors {
		say("error: ", problem.Message)
	}
	adoption, err := reconcile.Adopt(w.t.Context(), w.inputs, w.options)
	check(w.t, err)
	expectCodes(w.t, report, adoption)
	say("\n", fmt.Sprint("adopt settles everything: ", adoption.Settled()))
	for _, fix := range adoption.Fixes {
		say("fixes ", strings.TrimSuffix(name(fix.Finding)+": "+fix.Remains, ": "))
	}
	for _, refusal := range adoption.Refusals {
		say("leaves ", name(refusal.Finding)+": "+refusal.Reason)
	}
	for _, warning := range adoption.Warnings {
		say("warns: ", warning.Text)
	}
	say("$ ", adoption.Commands...)
	for _, file := range adoption.Files {
		out.WriteString(file.Diff)
	}
	return out.String()
}
