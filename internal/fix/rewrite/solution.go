package rewrite

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
)

// solution is a set of edits that passed the check.
type solution struct {
	// files holds the new contents. Those of a file that goes are nil.
	files    map[string][]byte
	config   *config.Config
	after    *eval.Result
	outcomes map[addr.Instance]Outcome
	warnings []diag.Diagnostic
	// pins are the further goals that keep a minority as it was.
	pins []Goal
	// copiesDefault is true if entries were written out, which may hold what an exception does.
	copiesDefault bool
}

// solve takes the narrowest edit for each task, unless most readers of a value have changed alike.
func solve(request Request, trials *budget) *solution {
	first, s := searchFor(request, trials)
	if better := s.byMajority(request, first); better != nil {
		return better
	}
	return first
}

func searchFor(request Request, trials *budget) (*solution, *search) {
	files, goals := newRootFiles(request.Config, request.Others), newGoalSet(request)
	tasks, lister := goals.activeTasks(), newLister(files, goals, request.Before)
	for _, t := range tasks {
		t.listing = lister.list(t)
	}
	rank(tasks)
	s := &search{files: files, goals: goals, verifier: newVerifier(request, goals), budget: trials}
	final := s.run()
	found := &solution{
		files: final.files, config: final.config, after: final.after, outcomes: map[addr.Instance]Outcome{}, warnings: s.warnings(final),
	}
	found.copiesDefault = slices.ContainsFunc(goals.activeTasks(), func(t *task) bool {
		return t.copiesDefault && t.current().strategy == fillGap
	})
	for _, g := range goals.all {
		found.outcomes[g.Addr] = g.outcome()
	}
	return found, s
}

// passes holds edits that were found on other terms against a request, and takes their evaluation from that.
func (s *solution) passes(request Request) bool {
	goals := newGoalSet(request)
	for _, g := range goals.all {
		g.refusal = s.outcomes[g.Addr].Refusal
	}
	result := newVerifier(request, goals).verify(nil, edited{files: s.files})
	s.config, s.after = result.config, result.after
	return len(result.faults) == 0 && (s.after.Cycle() == nil || request.Before.Cycle() != nil)
}

// retrace puts a trace in the place of an instance's others for the same argument.
func (s *solution) retrace(address addr.Instance, trace Trace) {
	outcome := s.outcomes[address]
	if i := slices.IndexFunc(outcome.Traces, func(t Trace) bool { return t.argument == trace.argument }); i >= 0 {
		outcome.Traces[i] = trace
	}
}

// creditPins tells of the pins where the edit that called for them is told of.
func (s *solution) creditPins(to addr.Instance) {
	var credited []Trace
	for _, pin := range s.pins {
		outcome := s.outcomes[pin.Addr]
		outcome.Traces = slices.DeleteFunc(outcome.Traces, func(trace Trace) bool {
			isPin := slices.ContainsFunc(pin.Changes, func(change Change) bool { return change.Path.String() == trace.argument })
			if trace.argument = "to stay as it is, " + trace.argument + " of " + pin.Addr.String(); isPin {
				credited = append(credited, trace)
			}
			return isPin
		})
		s.outcomes[pin.Addr] = outcome
	}
	outcome := s.outcomes[to]
	outcome.Traces = append(outcome.Traces, credited...)
	s.outcomes[to] = outcome
}

// result is the solution as edits of the request's configuration.
func (s *solution) result(request Request) *Result {
	files := filesOf(request.Config, s.files)
	files = slices.DeleteFunc(files, func(file File) bool { return bytes.Equal(file.Before, file.After) })
	met := slices.DeleteFunc(slices.Concat(request.Goals, s.pins), func(g Goal) bool { return s.outcomes[g.Addr].Refusal != nil })
	stores := storeNames(request.Config)
	warnings := slices.Concat(s.warnings, changedOutputs(request.Before, s.after),
		unwiredWarnings(request.Before, s.after, met, func(name string) bool { return stores[name] }))
	policy := newPolicy(request.Config, request.Others.Around(request.Config))
	for _, file := range files {
		warnings = append(warnings, policy.warnings(file.Path)...)
	}
	slices.SortFunc(warnings, func(a, b diag.Diagnostic) int { return strings.Compare(a.Summary, b.Summary) })
	warnings = slices.CompactFunc(warnings, func(a, b diag.Diagnostic) bool { return a.Summary == b.Summary })
	return &Result{Files: files, Config: s.config, After: s.after, Outcomes: s.outcomes, Warnings: warnings}
}

func overlaid(earlier, later map[string][]byte) map[string][]byte {
	files := map[string][]byte{}
	maps.Copy(files, earlier)
	maps.Copy(files, later)
	return files
}

func argsOf(instance *eval.Instance) cty.Value { return cty.ObjectVal(instance.Args) }

// takeBack restores the files as they were before earlier adoptions, if that gives the same values.
func (s *solution) takeBack(request Request) {
	if request.Earlier == nil || request.Config.Unit != nil {
		return
	}
	contents := map[string][]byte{}
	for _, adoption := range request.Earlier() {
		for _, file := range adoption {
			now, isKnown := contents[file.Path]
			if !isKnown {
				now, _ = request.Config.Read(file.Path) // One that is missing differs.
			}
			if !bytes.Equal(now, file.After) {
				return
			}
			contents[file.Path] = file.Before
		}
		earlier := *s
		if earlier.files = maps.Clone(contents); earlier.passes(request) && plansAlike(earlier.after, s.after) {
			*s = earlier
			return
		}
	}
}

// plansAlike compares what the check of values does not.
func plansAlike(a, b *eval.Result) bool {
	return maps.Equal(a.Imports, b.Imports) && !slices.ContainsFunc(a.Instances, func(one *eval.Instance) bool {
		other := b.Instance(one.Addr)
		return other == nil || len(one.IgnoreChanges) != len(other.IgnoreChanges) || one.Provider.Alias != other.Provider.Alias
	})
}
