package harm

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"gcedrift/internal/testing/testbed"
)

// joint is the root in which Terraform works on many scenarios at once.
// gcedrift never sees it: it runs in each scenario's own root.
type joint struct {
	*testbed.Bed
	t    testing.TB
	keep keeper
}

// outcome is what one run of Terraform did about one scenario.
type outcome struct {
	// actions holds the planned changes by address.
	actions map[string]testbed.Action
	// planErrors and applyErrors hold an error at each address, or at "".
	planErrors, applyErrors map[string]string
}

const (
	providerFile = "testbed.tf"
	lockFile     = ".terraform.lock.hcl"
)

// gather puts the scenarios' files and states together.
func (j joint) gather(runs []*run) {
	entries, err := os.ReadDir(j.Dir)
	must(j.t, err)
	for _, entry := range entries {
		if scenarioID.MatchString(entry.Name()) {
			must(j.t, os.RemoveAll(j.Path(entry.Name())))
		}
	}
	merged := parseState("")
	for _, r := range runs {
		for name, text := range r.bed.Files() {
			switch {
			case name == stateFile:
				merged.Resources = append(merged.Resources, parseState(text).Resources...)
			case strings.HasPrefix(name, r.id):
				j.Write(map[string]string{name: text})
			case name != providerFile && strings.HasSuffix(name, ".tf"):
				j.Write(map[string]string{r.id + "_" + name: text})
			}
		}
	}
	j.Write(map[string]string{stateFile: toJSON(merged)})
}

// scatter gives each scenario its part of the state, and the files that the apply wrote.
func (j joint) scatter(runs []*run) {
	files := j.Files()
	merged := parseState(files[stateFile])
	for _, r := range runs {
		own := parseState(r.bed.Files()[stateFile])
		own.TerraformVersion, own.Serial = merged.TerraformVersion, own.Serial+1
		own.Resources = slices.DeleteFunc(slices.Clone(merged.Resources), func(resource stateResource) bool {
			return scenarioID.FindString(resource.Name) != r.id
		})
		r.bed.Write(map[string]string{stateFile: toJSON(own)})
		for name, text := range files {
			if strings.HasSuffix(name, writtenSuffix) && scenarioID.FindString(name) == r.id {
				r.bed.Write(map[string]string{name: text})
			}
		}
	}
}

// initialise runs one terraform init, and copies its result to every scenario.
func (j joint) initialise(runs []*run) {
	j.gather(runs)
	j.Init()
	for _, r := range runs {
		r.bed.Write(map[string]string{providerFile: j.Read(providerFile), lockFile: j.Read(lockFile)})
		must(j.t, os.CopyFS(r.bed.Path(".terraform"), os.DirFS(j.Path(".terraform"))))
	}
}

func (j joint) plan(stage string, runs []*run) map[*run]*outcome {
	return j.terraform(stage, runs, "plan")
}

func (j joint) apply(stage string, runs []*run, flags ...string) map[*run]*outcome {
	return j.terraform(stage, runs, append([]string{"apply", "-auto-approve"}, flags...)...)
}

// terraform runs a command, and runs it again without the scenarios whose errors stopped it.
func (j joint) terraform(stage string, runs []*run, args ...string) map[*run]*outcome {
	outcomes := map[*run]*outcome{}
	for len(runs) > 0 {
		j.gather(runs)
		if j.keep != "" {
			plan := j.TryTerraform("plan", "-no-color", "-parallelism=64")
			j.keep.save(j.t, "plans-"+runs[0].id, map[string]string{stage + ".txt": plan.Stdout + plan.Stderr})
		}
		result := j.TryTerraform(append(args, "-json", "-parallelism=200")...)
		byID, stopped := readEvents(result.Stdout, args[0] == "apply")
		if unowned := byID[""]; unowned != nil || result.Exit != 0 && !anyFailed(byID) {
			j.t.Fatalf("%s: Terraform failed in no one scenario: %v\n%s", stage, unowned, result.Stderr)
		}
		for _, r := range runs {
			outcomes[r] = cmp.Or(byID[r.id], new(outcome))
		}
		if !stopped {
			if args[0] == "apply" {
				j.scatter(runs)
			}
			break
		}
		runs = slices.DeleteFunc(slices.Clone(runs), func(r *run) bool { return len(outcomes[r].planErrors) > 0 })
	}
	return outcomes
}

func anyFailed(outcomes map[string]*outcome) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(outcomes)), func(o *outcome) bool { return o.firstError() != "" })
}

// event is a line of Terraform's machine-readable output.
type event struct {
	Type   string
	Change struct {
		Resource struct{ Addr, Resource string }
		Action   testbed.Action
	}
	Hook       struct{ Resource struct{ Addr string } }
	Diagnostic struct {
		Severity, Summary, Detail, Address string
		Range                              struct{ Filename string }
	}
}

// readEvents sorts Terraform's output by scenario. stopped means that one
// scenario's error kept the others from being planned or applied. An error in
// a resource does not stop a plan of those that do not depend on it.
func readEvents(output string, applying bool) (byID map[string]*outcome, stopped bool) {
	byID = map[string]*outcome{}
	of := func(text string) *outcome {
		id := scenarioID.FindString(text)
		if byID[id] == nil {
			byID[id] = &outcome{map[string]testbed.Action{}, map[string]string{}, map[string]string{}}
		}
		return byID[id]
	}
	var planned, began, failed bool
	for line := range strings.Lines(output) {
		var e event
		_ = json.Unmarshal([]byte(line), &e)
		switch change, d := e.Change, e.Diagnostic; {
		case e.Type == "planned_change":
			planned = true
			acts := slices.Contains([]testbed.Action{testbed.Create, testbed.Update, testbed.Replace, testbed.Delete}, change.Action)
			if acts && !strings.HasPrefix(change.Resource.Resource, "data.") {
				of(change.Resource.Addr).actions[change.Resource.Addr] = change.Action
			}
		case e.Type == "apply_start" && planned:
			began = true
		case e.Type == "apply_errored" && began:
			// The error of a deletion names no address.
			of(e.Hook.Resource.Addr).applyErrors[e.Hook.Resource.Addr] = "failed"
		case e.Type == "diagnostic" && d.Severity == "error":
			text := strings.Join(strings.Fields(d.Summary+": "+d.Detail), " ")
			where := fmt.Sprint(d.Address, " ", d.Range.Filename, " ", text)
			if !began {
				of(where).planErrors[d.Address], failed = text, true
			} else if scenarioID.MatchString(where) {
				of(where).applyErrors[d.Address] = text
			}
		}
	}
	return byID, failed && (applying || !planned)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
