package rewrite

import (
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
	"gcedrift/internal/terraform/repo"
)

// verifier compares an edited configuration with the one before, and with the goals.
type verifier struct {
	config     *config.Config
	before     *eval.Result
	resolver   eval.Resolver
	references map[string]Reference
	settled    func(addr.Instance, addr.Path, cty.Value) bool
	goals      *goalSet
	others     *repo.Others
	// failing and failedValues are the checks and values that failed before any edit.
	failing      map[string]bool
	failedValues func() []string
}

func newVerifier(request Request, goals *goalSet) *verifier {
	v := &verifier{
		config: request.Config, before: request.Before, resolver: request.Resolver,
		references: request.References, settled: request.Settled, goals: goals, others: request.Others,
		failing:      map[string]bool{},
		failedValues: sync.OnceValue(func() []string { return eval.FailedValues(request.Config, request.Resolver) }),
	}
	for _, check := range v.before.FailedChecks() {
		v.failing[check] = true
	}
	return v
}

// trial is the configuration with the current candidates of some tasks applied.
type trial struct {
	edited
	config *config.Config
	after  *eval.Result
	faults []fault
}

// fault is something that a trial changed and should not have, or the reverse.
type fault struct {
	reason reason
	// body and path say which value is wrong, if it is a value. instance and
	// now, before and after the edits, are nil for a provider's. For an
	// instance that is gone, path is its count or for_each.
	instance, now *eval.Instance
	// unignored is true if path is missing from ignore_changes.
	unignored bool
	// isError is true if the configuration no longer evaluates.
	isError bool
	body    eval.Body
	path    addr.Path
}

func (v *verifier) verify(tasks []*task, made edited) *trial {
	result := &trial{edited: made, config: v.config, after: v.before}
	if len(made.rejected) > 0 {
		return result
	}
	err := made.err
	if err == nil && len(made.files) > 0 {
		if result.config, err = v.config.With(made.files); err == nil {
			result.after = eval.Evaluate(result.config, v.resolver)
		}
	}
	if err != nil {
		result.faults = []fault{{reason: reason{kind: cannotEdit, detail: err.Error()}}}
	} else if result.rejected = v.circular(tasks, result.after); len(result.rejected) == 0 {
		result.faults = append(v.brokenReaders(result.config), v.faults(result.after, func(g *goal) bool { return g.refusal == nil })...)
		result.faults = append(result.faults, v.othersFaults(result)...)
	}
	return result
}

// faults compares an evaluation with the one before, and with the goals that count.
func (v *verifier) faults(after *eval.Result, counts func(*goal) bool) []fault {
	faults := append(newProblems(v.before.Problems, after.Problems), v.providerFaults(after)...)
	for _, check := range after.FailedChecks() {
		if !v.failing[check] {
			faults = append(faults, fault{reason: reason{kind: failsCheck, name: check}})
		}
	}
	for _, instance := range after.Instances {
		if v.before.Instance(instance.Addr) == nil {
			faults = append(faults, fault{reason: reason{kind: createsInstance, resource: instance.Addr}})
		}
	}
	for _, before := range v.before.Instances {
		now, g := after.Instance(before.Addr), v.goals.byAddr[before.Addr]
		switch {
		case now == nil && v.goals.isDropped(before, counts):
		case now == nil:
			path := addr.Path{}.Attr(repeatedBy(before.Body().Block))
			faults = append(faults, fault{reason: reason{kind: removesInstance, resource: before.Addr}, body: before.Body(), path: path})
		case g != nil && counts(g) && isDrop(g.Goal):
			faults = append(faults, fault{instance: before, now: now, body: g.tasks[0].body, path: g.tasks[0].path})
		case g != nil && counts(g):
			faults = append(faults, v.valueFaults(before, g.want, now, g)...)
			faults = append(faults, g.unignored(now)...)
		case !maps.EqualFunc(before.Args, now.Args, cty.Value.RawEquals):
			faults = append(faults, v.valueFaults(before, cty.ObjectVal(before.Args), now, nil)...)
		}
	}
	return faults
}

func (v *verifier) valueFaults(before *eval.Instance, want cty.Value, now *eval.Instance, g *goal) []fault {
	var faults []fault
	c := comparison{differ: func(path addr.Path, got cty.Value) {
		if len(path) == 1 && path[0].Name == "zone" && got.IsNull() && v.asksToInherit(now, "zone") {
			return
		}
		if !takesOver(before, now, path, got) && !v.isSettled(now, path, got, g) {
			why := reason{kind: changesOther, resource: before.Addr, path: path.String()}
			faults = append(faults, fault{reason: why, instance: before, now: now, body: before.Body(), path: path})
		}
	}}
	if g != nil {
		c.standsFor = func(want string, got cty.Value) bool {
			reference, ok := g.references[want]
			if text, known := eval.TextOf(got); !ok || known {
				return ok && v.references[text].Addr == reference.Addr
			}
			return !got.IsKnown() && slices.Contains(now.References(), reference.Addr.Resource())
		}
	}
	c.compare(want, cty.ObjectVal(now.Args), nil)
	return faults
}

// isSettled reports whether an unasked value is the live one. Inside a new block, it is the blocks as a whole that must be.
func (v *verifier) isSettled(now *eval.Instance, path addr.Path, got cty.Value, g *goal) bool {
	for i := 0; g != nil && i < len(g.tasks); i++ {
		if t := g.tasks[i]; t.op == AddBlock && len(path) > len(t.path) && path.HasPrefix(t.path) && got.IsWhollyKnown() {
			path, got = t.path, valueIn(argsOf(now), t.path)
		}
	}
	return v.settled != nil && got.IsWhollyKnown() && v.settled(now.Addr, path, got)
}

// takesOver reports whether a new label of an instance is one that it inherited until its provider changed.
func takesOver(before, now *eval.Instance, path addr.Path, got cty.Value) bool {
	return before.Provider.Alias != now.Provider.Alias && len(path) == 2 && path[0].Name == "labels" &&
		valueIn(cty.ObjectVal(before.Args), path).IsNull() && equal(valueIn(orNull(before.Provider.Args[defaultLabels]), path[1:]), got)
}

func (g *goal) unignored(now *eval.Instance) []fault {
	var faults []fault
	for _, t := range g.tasks {
		if t.op == Ignore && !ignores(now, t.path) {
			faults = append(faults, fault{unignored: true, instance: g.instance, now: now, body: t.body, path: t.path})
		}
	}
	return faults
}

// newProblems goes by file and kind, since edits move lines.
func newProblems(before, after hcl.Diagnostics) []fault {
	known := map[[2]string]int{}
	for _, problem := range before {
		known[[2]string{problem.Subject.Filename, problem.Summary}]++
	}
	var faults []fault
	for _, problem := range after {
		key := [2]string{problem.Subject.Filename, problem.Summary}
		if known[key]--; known[key] < 0 {
			why := reason{kind: causesError, name: filepath.Base(key[0]), detail: problem.Summary}
			faults = append(faults, fault{reason: why, isError: true})
		}
	}
	return faults
}

// sideEffect says what one more --var would do beside what some tasks ask for.
func (v *verifier) sideEffect(assignment string, tasks []*task) reason {
	changed, err := v.config.WithVars([]config.Var{{Assignment: assignment}})
	if err != nil {
		return reason{}
	}
	asking := map[*eval.Instance]bool{}
	for _, t := range tasks {
		asking[t.goal.instance] = true
	}
	for _, f := range v.faults(eval.Evaluate(changed, v.resolver), func(g *goal) bool { return isDrop(g.Goal) && asking[g.instance] }) {
		if !asking[f.instance] {
			return f.reason
		}
	}
	return reason{}
}
