package rewrite

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"gcedrift/internal/addr"
	"gcedrift/internal/eval"
)

// search tries options until a whole pass is clean, and returns that pass.
// Every round but the last uses up an option.
func (p *planner) search() *trial {
	for {
		tasks := p.activeTasks()
		result := p.try(tasks)
		blamed := result.rejected
		if len(blamed) == 0 && len(result.faults) > 0 {
			blamed = p.blame(tasks, result.faults)
		}
		if len(blamed) == 0 {
			blamed = p.doubts(tasks)
		}
		if len(blamed) == 0 {
			return result
		}
		for _, t := range tasks {
			if reason, ok := blamed[t]; ok {
				t.failure, t.options = cmp.Or(t.failure, reason), t.options[1:]
				p.settle(t)
			}
		}
	}
}

func (p *planner) activeTasks() []*task {
	var tasks []*task
	for _, g := range p.goals {
		if g.refusal == nil {
			tasks = append(tasks, g.tasks...)
		}
	}
	return tasks
}

// settle refuses a task's goal if the task has no option left in the files.
func (p *planner) settle(t *task) {
	if len(t.options) == 0 && t.doubtful != nil {
		t.options = []*option{t.doubtful}
		t.doubtful = nil
	}
	g := t.goal
	switch {
	case g.refusal != nil:
	case len(t.options) > 0 && t.current().outside != nil:
		g.refusal = t.current().outside.refusal(p)
	case len(t.options) > 0:
	case t.obstacle != nil:
		g.refusal = &Refusal{Reason: t.obstacle.Reason, ManualFix: t.obstacle.ManualFix}
		if t.failure != "" {
			g.refusal.Reason += "; by another way, " + t.failure
		}
	default:
		g.refusal = &Refusal{
			Reason:    fmt.Sprintf("no edit changes only %s: %s", t.path, cmp.Or(t.failure, "its value is computed")),
			ManualFix: fmt.Sprintf("%s for %s alone, at %s", t.instruction(), g.Addr, p.line(g.instance.RangeOf(t.path))),
		}
	}
}

// blame finds the tasks at fault: by tracing each wrong value back to an
// edit or, where that finds none, by halves.
func (p *planner) blame(tasks []*task, faults []fault) map[*task]string {
	index, seen := indexSites(tasks), map[*eval.Sources]bool{}
	blamed, idle := map[*task]string{}, map[*task]string{}
	for _, f := range faults {
		own := p.tasksAt(f)
		for _, t := range own {
			if t.current().apply == nil {
				idle[t] = ""
			} else {
				blamed[t] = "the edit does not give that value"
			}
		}
		if len(own) == 0 && f.body.Block != nil {
			for _, t := range index.behind(f.body.Sources(f.path), seen) {
				blamed[t] = cmp.Or(blamed[t], f.reason)
			}
		}
	}
	switch {
	case len(blamed) > 0:
		return blamed
	case len(idle) > 0:
		// Only now is it certain that the other edits do not do the task.
		return idle
	}
	p.bisect(nil, tasks, faults[0].reason, blamed)
	return blamed
}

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
		case (t.op == Ignore) != (f.reason == ""):
		case f.path.HasPrefix(target) && (len(f.path) == len(target) || t.op != AddBlock || p.isAdded(t, f.path)):
			exact = append(exact, t)
		case target.HasPrefix(f.path):
			around = append(around, t)
		}
	}
	if len(exact) > 0 {
		return exact
	}
	return around
}

// isAdded reports whether a path lies in a block that the task adds.
func (p *planner) isAdded(t *task, path addr.Path) bool {
	index, _ := path[len(t.path)].Key.Index()
	existing, _ := t.body.Nested(t.name)
	return index >= len(existing)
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
		if len(p.tasksAt(f)) == 0 {
			return f.reason
		}
	}
	return ""
}

// doubts blames the edits that bear on a value which cannot be evaluated, so
// that an exception, which provably does not, gets its turn.
func (p *planner) doubts(tasks []*task) map[*task]string {
	index, seen := indexSites(tasks), map[*eval.Sources]bool{}
	blamed := map[*task]string{}
	if len(index.exact) == 0 {
		return nil
	}
	doubt := func(sources *eval.Sources, what string) {
		for _, t := range index.behind(sources, seen) {
			if option := t.current(); option.doubt == "" {
				option.doubt = what + " also depends on the edited text, and cannot be evaluated here"
				blamed[t], t.doubtful = option.doubt, cmp.Or(t.doubtful, option)
			}
		}
	}
	for _, instance := range p.Before.Instances {
		for _, name := range slices.Sorted(maps.Keys(instance.Args)) {
			eachUnknown(instance.Args[name], addr.Path{{Name: name}}, func(path addr.Path) {
				if len(p.tasksAt(fault{reason: "unknown", instance: instance, path: path})) == 0 {
					doubt(instance.Body().Sources(path), fmt.Sprintf("%s of %s", path, instance.Addr))
				}
			})
		}
	}
	for _, block := range p.Before.Unexpanded {
		doubt(block.Sources(), block.Target.String())
	}
	return blamed
}
