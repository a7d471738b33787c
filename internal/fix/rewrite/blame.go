package rewrite

import (
	"cmp"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/eval"
)

// blamer finds the tasks that caused the faults of one trial.
type blamer struct {
	goals  *goalSet
	faults []fault
	// try runs a further trial, which spends from budget.
	try    func([]*task) *trial
	budget *budget
	blamed map[*task]reason
}

// blame traces each wrong value back to an edit or, where that finds none, searches by halves.
func (b *blamer) blame(tasks []*task) map[*task]reason {
	index := indexSites(tasks)
	unmet := b.blameSideEffects(index)
	if len(b.blamed) > 0 {
		// Such an edit may have spoilt the other values, even through a resource.
		return b.blamed
	}
	idle := b.blameUnmet(index, unmet)
	switch {
	case len(b.blamed) > 0:
		return b.blamed
	case len(idle) > 0 && len(unmet) == len(b.faults):
		// Only now is it certain that the other edits do not do the task.
		return idle
	}
	unasked := slices.IndexFunc(b.faults, func(f fault) bool { return len(b.goals.tasksAt(f)) == 0 })
	b.bisect(nil, tasks, b.faults[max(unasked, 0)].reason)
	return b.blamed
}

// blameSideEffects blames the edits behind the values that no task is meant to
// change. It returns the faults in those that one is.
func (b *blamer) blameSideEffects(index siteIndex) (unmet []fault) {
	seen := map[bool]map[*eval.Sources]bool{false: {}, true: {}}
	for _, f := range b.faults {
		if len(b.goals.tasksAt(f)) > 0 {
			unmet = append(unmet, f)
		} else if f.body.Block != nil {
			vanished := f.reason.kind == removesInstance
			for _, t := range index.behind(f.body.Sources(f.path), seen[vanished]) {
				// All edits inside a collection are behind its keys, but few change them.
				if !vanished || t.op == Drop {
					b.blamed[t] = cmp.Or(b.blamed[t], f.reason)
				}
			}
		}
	}
	return unmet
}

// blameUnmet blames each value that missed its goal on another instance's edit,
// or else on its own. It returns the tasks at fault that made no edit.
func (b *blamer) blameUnmet(index siteIndex, unmet []fault) (idle map[*task]reason) {
	idle = map[*task]reason{}
	for _, f := range withoutKnockOns(unmet) {
		others := b.editsOfOthers(f, index)
		unproven := len(others) > 0 && b.budget.isSpent()
		if len(others) > 0 && !unproven && b.isRightAlone(f) {
			for _, t := range others {
				b.blamed[t] = cmp.Or(b.blamed[t], reason{kind: changesOther, resource: f.instance.Addr, path: f.path.String()})
			}
			continue
		}
		for _, t := range culprits(b.goals.tasksAt(f), f.now) {
			if t.current().strategy == awaitOthers {
				idle[t] = reason{}
			} else {
				b.blamed[t] = reason{kind: missesValue, unproven: unproven}
			}
		}
	}
	return idle
}

// withoutKnockOns leaves out the faults of instances that refer to a resource
// with a fault of its own, since mending that may mend them.
func withoutKnockOns(faults []fault) []fault {
	faulty := map[addr.Instance]bool{}
	for _, f := range faults {
		faulty[f.instance.Addr.Resource()] = true
	}
	return slices.DeleteFunc(slices.Clone(faults), func(f fault) bool {
		own := f.instance.Addr.Resource()
		return slices.ContainsFunc(f.instance.References(), func(other addr.Instance) bool { return faulty[other] && other != own })
	})
}

// editsOfOthers are the tasks behind a wrong value whose instances want something else.
func (b *blamer) editsOfOthers(f fault, index siteIndex) []*task {
	own := b.goals.byAddr[f.instance.Addr]
	return slices.DeleteFunc(index.behind(f.body.Sources(f.path), map[*eval.Sources]bool{}), func(t *task) bool {
		return slices.ContainsFunc(own.tasks, func(mine *task) bool { return mine.sameChange() == t.sameChange() })
	})
}

// isRightAlone reports whether a wrong value comes right with only its own instance's edits.
func (b *blamer) isRightAlone(f fault) bool {
	alone := b.try(b.goals.byAddr[f.instance.Addr].tasks)
	return len(alone.rejected) == 0 && !slices.ContainsFunc(alone.faults, func(still fault) bool {
		return still.instance == f.instance && (still.path.HasPrefix(f.path) || f.path.HasPrefix(still.path))
	})
}

// culprits picks among the tasks that share one wrong list: the removals that
// did not happen, or else whatever is not a removal.
func culprits(tasks []*task, now *eval.Instance) []*task {
	var undone, others []*task
	for _, t := range tasks {
		item := t.value()
		switch t.op {
		case RemoveBlock:
			item = valueIn(cty.ObjectVal(t.goal.instance.Args), t.path)
		case RemoveElement:
		default:
			others = append(others, t)
			continue
		}
		left := elements(valueIn(cty.ObjectVal(now.Args), t.target()))
		if slices.ContainsFunc(left, func(element cty.Value) bool { return equal(item, element) }) {
			undone = append(undone, t)
		}
	}
	for _, group := range [][]*task{undone, others} {
		if len(group) > 0 {
			return group
		}
	}
	return tasks
}

// tasksAt returns the tasks that are meant to change a faulty value.
func (s *goalSet) tasksAt(f fault) []*task {
	if f.instance == nil {
		return nil
	}
	g := s.byAddr[f.instance.Addr]
	if g == nil || g.refusal != nil {
		return nil
	}
	var exact, around []*task
	for _, t := range g.tasks {
		switch target := t.target(); {
		case (t.op == Ignore) != f.unignored:
		case f.path.HasPrefix(target):
			exact = append(exact, t)
		case target.HasPrefix(f.path):
			around = append(around, t)
		}
	}
	if len(exact) == 0 {
		return around
	}
	// A change inside a block is a likelier cause than one to the list of blocks.
	depth := len(slices.MaxFunc(exact, func(a, b *task) int { return len(a.target()) - len(b.target()) }).target())
	return slices.DeleteFunc(exact, func(t *task) bool { return len(t.target()) < depth })
}

// bisect blames the tasks among suspects that do harm when added to the
// innocent, given that all of them together do. It returns the innocent.
// A halving that has begun is finished, even past the budget.
func (b *blamer) bisect(innocent, suspects []*task, why reason) []*task {
	if len(suspects) == 1 || b.budget.isSpent() {
		why.unproven = len(suspects) > 1
		for _, t := range suspects {
			b.blamed[t] = why
		}
		return innocent
	}
	before := len(b.blamed)
	left, right := suspects[:len(suspects)/2], suspects[len(suspects)/2:]
	if harm := b.harm(slices.Concat(innocent, left)); harm.given() {
		innocent = b.bisect(innocent, left, harm)
	} else {
		innocent = slices.Concat(innocent, left)
	}
	if len(b.blamed) > before {
		if why = b.harm(slices.Concat(innocent, right)); !why.given() {
			return slices.Concat(innocent, right)
		}
	}
	return b.bisect(innocent, right, why)
}

// harm says what some tasks change that no task is meant to.
func (b *blamer) harm(tasks []*task) reason {
	result := b.try(tasks)
	for _, t := range tasks {
		if why, ok := result.rejected[t]; ok {
			return why
		}
	}
	for _, f := range result.faults {
		// An instance and its readers go together, so half of the tasks may cause errors that all do not.
		isSame := func(other fault) bool { return other.reason == f.reason }
		isPassing := f.isError && len(b.goals.leaving) > 0 && !slices.ContainsFunc(b.faults, isSame)
		if len(b.goals.tasksAt(f)) == 0 && !isPassing {
			return f.reason
		}
	}
	return reason{}
}
