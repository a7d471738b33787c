// Package rewrite finds the edits that give resource instances new argument
// values and change nothing else.
//
// Each change gets a list of options, narrowest first: the text that sets the
// value, a gap that would take precedence, an exception for the one instance.
// The first options of all changes are tried together by evaluating the edited
// configuration. Those at fault give way to their next option, until a pass is
// clean. Nothing is written to disk.
package rewrite

import (
	"maps"
	"slices"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/datafile"
	"gcedrift/internal/terraform/eval"
)

// Op is a kind of change.
type Op int

const (
	// Set gives Value to an argument, or to a key of a map. Enclosing blocks
	// that are missing are made.
	Set Op = iota
	// Unset takes away an argument, or a key of a map.
	Unset
	// AddElement adds Value to the list or set at Path.
	AddElement
	// RemoveElement takes Value, as the configuration spells it, from the
	// list or set at Path.
	RemoveElement
	// AddBlock appends a block of the type at Path. Value is an object whose
	// nested blocks are tuples of objects; an empty tuple is an argument.
	AddBlock
	// RemoveBlock takes away the block at Path, which ends in an index.
	RemoveBlock
	// Ignore adds Path to lifecycle.ignore_changes.
	Ignore
	// Disinherit stops the provider's default_labels from giving the label at Path.
	Disinherit
	// Drop takes the instance out of the configuration. It has no Path, and is
	// the only change of its goal.
	Drop
)

// Change is one difference to make. Indexes are those before any change.
type Change struct {
	Op    Op
	Path  addr.Path
	Value cty.Value
}

// Goal is the changes to one instance: all are made, or none.
type Goal struct {
	Addr    addr.Instance
	Changes []Change
}

// Reference is an attribute of an instance that the configuration manages.
type Reference struct {
	Addr      addr.Instance
	Attribute string
}

// Request is the input to Plan.
type Request struct {
	Config *config.Config
	// Before is Config, evaluated with Resolver.
	Before   *eval.Result
	Resolver eval.Resolver
	// Goals name each instance at most once.
	Goals []Goal
	// References gives strings that are better written as references, where
	// those can be reached and make no cycle.
	References map[string]Reference
	// Settled, if set, may excuse a value that differs from what the goals
	// ask for, because it is the live one.
	Settled func(addr.Instance, addr.Path, cty.Value) bool
	// Workspaces is true if other workspaces are known to use the root.
	Workspaces bool
	// Unlabelled, if set, tells the instances that are known to take no default labels.
	Unlabelled func(addr.Instance) bool
}

// Result is a set of edits that passed the check.
type Result struct {
	Files []File
	// Config and After are the edited configuration and its evaluation.
	Config   *config.Config
	After    *eval.Result
	Outcomes map[addr.Instance]Outcome
	Warnings []string
}

// File is one edited file, by absolute path. Before is nil if it is new.
type File struct {
	Path          string
	Before, After []byte
}

func filesOf(cfg *config.Config, contents map[string][]byte) []File {
	var files []File
	for _, path := range slices.Sorted(maps.Keys(contents)) {
		before, _ := cfg.Read(path) // nil for a new file
		files = append(files, File{Path: path, Before: before, After: contents[path]})
	}
	return files
}

// Outcome says what became of a goal.
type Outcome struct {
	// Chains explain each change, from the argument back to the text.
	Chains []string
	// Refusal is nil if the goal is met.
	Refusal *Refusal
	// Outside holds the --var flags or TF_VAR_ settings, as shell words, that
	// a refused goal needs.
	Outside []string
	// Unverified says why the check is not complete, if it is not.
	Unverified string
}

// Refusal says why nothing was edited, and what a person can do.
type Refusal struct {
	Reason, ManualFix string
	// Optional means that the goal could be met after MakeOptional.
	Optional bool
}

// planner is the state of one call of Plan.
type planner struct {
	Request
	policy *policy
	goals  []*goal
	byAddr map[addr.Instance]*goal
	// population counts the instances of each block; alike, those that ask
	// for the same change.
	population map[*config.Block]int
	alike      map[sameChange]int
	// uneven holds the arguments that some instances of a block change and others do not.
	uneven map[blockArgument]bool
	// siblings counts the instances of a resource in one module instance.
	siblings        map[addr.Instance]int
	dataFiles       map[string]*datafile.File
	secretVariables map[string]bool
	// failing holds the checks that failed before any edit.
	failing map[string]bool
	// leaving holds what Drops take out of each block.
	leaving map[series]*departure
	// values holds the answers of valueOf.
	values       map[slotValue]cty.Value
	occupied     func() map[addr.Module]bool
	failedValues func() []string
	// mentions are those of the root module.
	mentions func() map[string][]config.Mention
	// unwanted holds the answers of isUnwanted.
	unwanted map[inheritedLabel]bool
	// probes is how many more evaluations may go to finding a fault by halves.
	probes int
	// sought are the faults whose cause is being found by halves.
	sought []fault
}

// Plan finds the edits for as many goals as it can.
func Plan(request Request) *Result {
	p := &planner{
		Request: request, policy: newPolicy(request.Config, request.Workspaces), byAddr: map[addr.Instance]*goal{},
		population: map[*config.Block]int{}, alike: map[sameChange]int{}, dataFiles: map[string]*datafile.File{},
		secretVariables: map[string]bool{}, siblings: map[addr.Instance]int{}, leaving: map[series]*departure{}, values: map[slotValue]cty.Value{},
		unwanted: map[inheritedLabel]bool{}, uneven: map[blockArgument]bool{},
		probes: min(max(24, 200_000/(1+len(request.Before.Instances))), 400),
	}
	p.occupied, p.mentions = sync.OnceValue(p.occupiedModules), sync.OnceValue(p.Config.Tree.Module.Mentions)
	p.failedValues = sync.OnceValue(func() []string { return eval.FailedValues(p.Config, p.Resolver) })
	p.prepare()
	p.exceptOutside()
	final := p.search()
	p.explainOutside()

	result := &Result{Config: final.config, After: final.after, Outcomes: map[addr.Instance]Outcome{}}
	for _, g := range p.goals {
		result.Outcomes[g.Addr] = g.outcome()
	}
	warnings := slices.Concat(final.warnings, p.changedOutputs(final.after))
	for _, t := range p.activeTasks() {
		if t.warning != "" {
			warnings = append(warnings, t.warning)
		}
	}
	result.Files = filesOf(request.Config, final.files)
	for _, file := range result.Files {
		warnings = append(warnings, p.policy.warnings(file.Path)...)
	}
	slices.Sort(warnings)
	result.Warnings = slices.Compact(warnings)
	return result
}
