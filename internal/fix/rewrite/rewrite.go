// Package rewrite finds the edits that give resource instances new argument
// values and change nothing else. Nothing is written to disk.
//
// Goals are split into tasks (goals.go). Then five parts, which share only data, take turns:
//
//	list*.go    lists the candidates of each task: the text that sets the value, a gap, an exception
//	rank.go     puts them in order
//	apply*.go   makes the edits of every task's first candidate, in memory
//	verify*.go  evaluates the edited configuration, and finds its faults
//	blame.go    says which tasks caused them, so that those go on to their next candidate
//
// search.go repeats the last three, under one budget, until a trial has no fault. Three steps may then better the result:
//
//	majority.go  changes a value that most of its readers have left, and searches again to pin the rest
//	fold.go      takes the exceptions of earlier adoptions out, and searches again for those that are needed
//	solution.go  restores the bytes from before an adoption whose change was taken back
package rewrite

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
	"gcedrift/internal/terraform/repo"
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
	// NamesZone means that the provider's zone would not do in place of the instance's own.
	NamesZone bool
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
	// Settled, if set, may allow a value that differs from what the goals
	// ask for, because it is the live one.
	Settled func(addr.Instance, addr.Path, cty.Value) bool
	// Others are the other readers of the files, for whom no value may change.
	Others *repo.Others
	// Unlabelled, if set, tells the instances that are known to take no default labels.
	Unlabelled func(addr.Instance) bool
	// Earlier, if set, gives the edits of the last adoptions, newest first.
	Earlier func() [][]File
}

// Result is a set of edits that passed the check.
type Result struct {
	Files []File
	// Config and After are the edited configuration and its evaluation.
	Config   *config.Config
	After    *eval.Result
	Outcomes map[addr.Instance]Outcome
	Warnings []diag.Diagnostic
}

// File is one edited file, by absolute path. Before is nil if it is new, and After if it goes.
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
	// Traces follow each change from the argument back to the text.
	Traces []Trace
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
	diag.Diagnostic
	// Optional means that the goal could be met after MakeOptional, and SharesCall that it might be after Split.
	Optional, SharesCall bool
}

// Plan finds the edits for as many goals as it can.
func Plan(request Request) *Result {
	if request.Config.Legacy {
		request = forLegacy(request)
	}
	return planWithin(request, budgetFor(len(request.Before.Instances)))
}

func planWithin(request Request, trials *budget) *Result {
	if len(request.Goals) == 0 {
		return &Result{Config: request.Config, After: request.Before, Outcomes: map[addr.Instance]Outcome{}}
	}
	found := solve(request, trials)
	found.foldTouched(request)
	found.takeBack(request)
	return found.result(request)
}
