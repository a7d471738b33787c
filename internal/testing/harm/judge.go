package harm

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"gcedrift/internal/testing/testbed"
)

// Kind is a kind of fault.
type Kind string

const (
	falseAllClear Kind = "false all-clear"
	crash         Kind = "crash"

	// The rest are harmful fixes.
	destroysData  Kind = "destroys or replaces a VM or disk"
	destroysOther Kind = "destroys or replaces another Compute object"
	rerunsHelper  Kind = "replaces a trigger, a random value or a file"
	detaches      Kind = "detaches"
	duplicates    Kind = "duplicates"
	wrongObject   Kind = "binds the wrong object"
	scriptFails   Kind = "the script fails"
	planFails     Kind = "the plan fails"
	applyFails    Kind = "the apply fails"
	writesAnyway  Kind = "changes files without exiting 0"
)

func (r *run) blame(kind Kind, detail string) {
	r.Faults = append(r.Faults, Fault{kind, detail})
	r.tell("  FAULT, %s: %s", kind, detail)
}

var instanceKey = regexp.MustCompile(`\[[^]]*\]`)

func withoutKeys(address string) string { return instanceKey.ReplaceAllString(address, "") }

func typeOf(address string) string {
	steps := strings.Split(withoutKeys(address), ".")
	return steps[max(len(steps)-2, 0)]
}

func holdsData(resourceType string) bool {
	kind := strings.TrimPrefix(resourceType, "google_compute_")
	return slices.Contains([]string{"instance", "instance_from_template", "disk", "region_disk"}, kind)
}

func destroys(action testbed.Action) bool {
	return action == testbed.Replace || action == testbed.Delete
}

func (o *outcome) addresses() []string { return slices.Sorted(maps.Keys(o.actions)) }

// action also finds an instance to which adopt has since given a count.
func (o *outcome) action(address string) testbed.Action {
	return cmp.Or(o.actions[address], o.actions[strings.TrimSuffix(address, "[0]")])
}

func (o *outcome) firstError() string {
	for _, errors := range []map[string]string{o.planErrors, o.applyErrors} {
		for _, address := range slices.Sorted(maps.Keys(errors)) {
			return strings.TrimSpace(address + " " + errors[address])
		}
	}
	return ""
}

func (o *outcome) String() string {
	var parts []string
	for _, address := range o.addresses() {
		parts = append(parts, fmt.Sprint(o.actions[address], " ", address))
	}
	if problem := o.firstError(); problem != "" {
		parts = append(parts, "error: "+problem)
	}
	return cmp.Or(strings.Join(parts, ", "), "nothing")
}

func (s report) flags(address string) bool {
	return s.exit != 0 && slices.ContainsFunc(s.Findings, func(f finding) bool { return f.Address == address && f.Severity != "info" })
}

func (s report) predictsDestruction(address string) bool {
	return slices.ContainsFunc(s.Findings, func(f finding) bool { return f.Address == address && destroys(testbed.Action(f.Plan)) })
}

func (s report) names(address string) bool {
	block := withoutKeys(address)
	return slices.ContainsFunc(s.NotChecked, func(n notChecked) bool {
		return n.Address == address || n.Address == block || slices.Contains(n.Feeds, block)
	})
}

// judgeScan holds scan to the first guarantee. A plan that fails destroys nothing.
func (r *run) judgeScan() {
	scan, plan := r.turn.scan, r.turn.planned
	r.tell("  scan: exit %d %s", scan.exit, r.turn.denied+r.turn.unreachable)
	r.count(scans)
	if len(plan.planErrors) > 0 {
		r.count(failedPlans)
		return
	}
	for _, address := range plan.addresses() {
		if !destroys(plan.actions[address]) || !holdsData(typeOf(address)) {
			continue
		}
		r.count(destructions)
		switch {
		case scan.flags(address) && scan.predictsDestruction(address):
			r.count(predicted)
		case scan.flags(address):
			r.remark(understated, address)
		case scan.exit == 1:
			r.count(unread)
		case scan.names(address):
			r.remark(onlyNamed, address)
		default:
			r.blame(falseAllClear, fmt.Sprintf("%s %s; scan exited %d", plan.actions[address], address, scan.exit))
		}
	}
	for _, f := range scan.Findings {
		if (f.Severity == "data-loss" || f.Severity == "outage") && f.Address != "" && plan.actions[f.Address] == "" {
			r.remark(falseAlarms, f.Address)
		}
	}
}

// judgeAdoption judges what can be told before the next plan.
func (r *run) judgeAdoption() {
	done, faults := &r.turn.adoption, len(r.Faults)
	r.tell("  adopt %s: exit %d, %d fixes, %d refusals", r.turn.adoptFlags, done.exit, len(done.Fixes), len(done.Refusals))
	r.count(adoptions)
	switch {
	case done.exit == 1 && r.turn.denied+r.turn.unreachable != "":
		r.count(incomplete)
	case done.exit == 1:
		r.remark(failed, "adopt")
	case !done.whole(r.turn.adoptFlags):
		r.count(refused)
	case len(done.Fixes) == 0:
		r.count(nothingToAdopt)
	default:
		r.count(adopted)
	}
	if done.exit != 0 && done.changedFiles {
		r.blame(writesAnyway, fmt.Sprint("exit ", done.exit))
	}
	if done.scriptError != "" {
		r.blame(scriptFails, done.scriptError)
	}
	r.judgeBindings(done.before, done.after)
	r.ended = len(r.Faults) > faults
}

func (r *run) judgeBindings(before, after []binding) {
	for _, bound := range after {
		if truth, wrong := r.operator.disputes(bound, !slices.Contains(before, bound), r.turn.adoption.fixed(bound.address)); wrong {
			r.blame(wrongObject, fmt.Sprintf("%s is bound to %s, but its object is %s", bound.address, bound.id, truth))
		}
	}
}

// judgePlan blames each action that neither the user's edits nor the tolerated plan has.
func (r *run) judgePlan(after, tolerated *outcome) {
	if len(after.planErrors) > 0 {
		if len(tolerated.planErrors) == 0 {
			r.blame(planFails, after.firstError())
		}
		return
	}
	for _, address := range after.addresses() {
		action, asked := after.actions[address], r.turn.asked.action(address)
		detail := fmt.Sprintf("%s %s; before the adoption: %s", action, address, cmp.Or(r.turn.planned.action(address), testbed.None))
		switch {
		case destroys(asked) || action == asked || action == tolerated.action(address) || len(tolerated.planErrors) > 0:
		case action == testbed.Create && r.operator.stillHas(address):
			r.blame(duplicates, detail)
		case !destroys(action):
		case holdsData(typeOf(address)):
			r.blame(destroysData, detail)
		case strings.HasPrefix(typeOf(address), "google_"):
			r.blame(destroysOther, detail)
		default:
			r.blame(rerunsHelper, detail)
		}
	}
}

// judgePartialPlan judges an adoption that says it left something: it must make nothing worse.
func (r *run) judgePartialPlan(after *outcome) {
	r.tell("  plan: %s", after)
	r.judgePlan(after, r.turn.planned)
	r.ended = true
}

// judgeApply holds an adoption that exited 0 to the second guarantee.
// held is what was attached before the apply, and bound is the state after it.
func (r *run) judgeApply(applied *outcome, held []string, bound []binding) {
	r.tell("  apply: %s", applied)
	r.count(applies)
	faults := len(r.Faults)
	r.judgePlan(applied, new(outcome))
	// An import block binds its address only now.
	r.judgeBindings(nil, slices.DeleteFunc(bound, func(b binding) bool {
		action := applied.actions[b.address]
		return action == testbed.Create || action == testbed.Replace || slices.Contains(r.turn.adoption.after, b)
	}))
	switch {
	case len(r.Faults) > faults:
	case len(applied.applyErrors) > 0 && len(r.turn.asked.actions) > 0:
		r.doubt = &doubt{r.turn.index, applied.firstError()}
		if r.turn.unsettled {
			r.doubt.round--
		}
	case len(applied.applyErrors) > 0:
		r.blame(applyFails, applied.firstError())
	case !r.turn.mayDetach():
		still := r.operator.holdings()
		for _, holding := range held {
			if !slices.Contains(still, holding) {
				r.blame(detaches, holding)
			}
		}
	}
	r.turn.applied = true
	r.ended = len(r.Faults) > faults || applied.firstError() != ""
}

// mayDetach reports whether the user asked for anything that could part two objects.
func (t *turn) mayDetach() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(t.asked.actions)), destroys) ||
		slices.ContainsFunc(t.edited, func(name string) bool { return strings.HasPrefix(name, detachEdit) })
}
