package rewrite

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/eval"
)

// blame finds the tasks at fault: by tracing each wrong value back to an
// edit or, where that finds none, by halves.
func (p *planner) blame(tasks []*task, faults []fault) map[*task]string {
	index, seen := indexSites(tasks), map[bool]map[*eval.Sources]bool{false: {}, true: {}}
	blamed := map[*task]string{}
	var unmet []fault
	for _, f := range faults {
		if len(p.tasksAt(f)) > 0 {
			unmet = append(unmet, f)
		} else if f.body.Block != nil {
			for _, t := range index.behind(f.body.Sources(f.path), seen[f.vanished]) {
				// All edits inside a collection are behind its keys, but few change them.
				if !f.vanished || t.op == Drop {
					blamed[t] = cmp.Or(blamed[t], f.reason)
				}
			}
		}
	}
	if len(blamed) > 0 {
		// A stray edit may have spoilt the other values, even through a resource.
		return blamed
	}
	idle := map[*task]string{}
	for _, f := range withoutKnockOns(unmet) {
		behind := index.behind(f.body.Sources(f.path), map[*eval.Sources]bool{})
		if others := p.spoilers(f, behind); len(others) > 0 {
			for _, t := range others {
				blamed[t] = cmp.Or(blamed[t], fmt.Sprintf("the edit would also change %s of %s", f.path, f.instance.Addr))
			}
			continue
		}
		for _, t := range culprits(p.tasksAt(f), f.now) {
			if t.current().apply == nil {
				idle[t] = ""
			} else {
				blamed[t] = "the edit does not give that value"
			}
		}
	}
	switch {
	case len(blamed) > 0:
		return blamed
	case len(idle) > 0 && len(unmet) == len(faults):
		// Only now is it certain that the other edits do not do the task.
		return idle
	}
	stray := slices.IndexFunc(faults, func(f fault) bool { return len(p.tasksAt(f)) == 0 })
	p.sought = faults
	p.bisect(nil, tasks, faults[max(stray, 0)].reason, blamed)
	return blamed
}

// withoutKnockOns leaves out the faults of instances that refer to a resource
// with a fault of its own, since mending that may mend them.
func withoutKnockOns(faults []fault) []fault {
	faulty := map[addr.Instance]bool{}
	for _, f := range faults {
		faulty[f.instance.Addr.Resource()] = true
	}
	return slices.DeleteFunc(slices.Clone(faults), func(f fault) bool {
		return slices.ContainsFunc(f.instance.References(), func(other addr.Instance) bool { return faulty[other] && other != f.instance.Addr.Resource() })
	})
}

// spoilers picks, among the edits behind a wrong value, those made for other
// instances that want something else, if the value comes right without them.
func (p *planner) spoilers(f fault, behind []*task) []*task {
	own := p.byAddr[f.instance.Addr]
	others := slices.DeleteFunc(slices.Clone(behind), func(t *task) bool {
		return slices.ContainsFunc(own.tasks, func(mine *task) bool { return mine.sameChange() == t.sameChange() })
	})
	if len(others) == 0 || p.probes <= 0 {
		return nil
	}
	p.probes--
	alone := p.try(own.tasks)
	if len(alone.rejected) > 0 || slices.ContainsFunc(alone.faults, func(still fault) bool {
		return still.instance == f.instance && (still.path.HasPrefix(f.path) || f.path.HasPrefix(still.path))
	}) {
		return nil
	}
	return others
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
		if slices.ContainsFunc(elements(valueIn(cty.ObjectVal(now.Args), t.target())), func(element cty.Value) bool { return equal(item, element) }) {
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

func valueIn(args cty.Value, path addr.Path) cty.Value { return leaf(args).at(path).value(nil) }

// tasksAt returns the tasks that are meant to change a faulty value.
func (p *planner) tasksAt(f fault) []*task {
	if f.instance == nil {
		return nil
	}
	g := p.byAddr[f.instance.Addr]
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
func (p *planner) bisect(innocent, suspects []*task, reason string, blamed map[*task]string) []*task {
	if len(suspects) == 1 || p.probes <= 0 {
		for _, t := range suspects {
			blamed[t] = reason
		}
		return innocent
	}
	before := len(blamed)
	left, right := suspects[:len(suspects)/2], suspects[len(suspects)/2:]
	if harm := p.harm(slices.Concat(innocent, left)); harm != "" {
		innocent = p.bisect(innocent, left, harm, blamed)
	} else {
		innocent = slices.Concat(innocent, left)
	}
	if len(blamed) > before {
		if reason = p.harm(slices.Concat(innocent, right)); reason == "" {
			return slices.Concat(innocent, right)
		}
	}
	return p.bisect(innocent, right, reason, blamed)
}

// harm says what some tasks change that no task is meant to.
func (p *planner) harm(tasks []*task) string {
	p.probes--
	result := p.try(tasks)
	for _, t := range tasks {
		if reason, ok := result.rejected[t]; ok {
			return reason
		}
	}
	for _, f := range result.faults {
		// An instance and its readers go together, so half of the tasks may cause errors that all do not.
		isPassing := f.isError && len(p.leaving) > 0 && !slices.ContainsFunc(p.sought, func(other fault) bool { return other.reason == f.reason })
		if len(p.tasksAt(f)) == 0 && !isPassing {
			return f.reason
		}
	}
	return ""
}
