package rewrite

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/eval"
)

// search tries options until a whole pass is clean, and returns that pass.
// Every round but the last uses up an option.
func (p *planner) search() *trial {
	for {
		tasks := p.activeTasks()
		result := p.try(tasks)
		blamed := result.rejected
		if len(blamed) == 0 {
			blamed = p.stillNeeded(tasks, result)
		}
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
	case p.sharedInput(t) != nil:
		g.refusal = p.sharedInput(t)
	case t.op == Drop && t.failure != "" && !t.body.Scope.Node().Downloaded:
		g.refusal = &Refusal{Reason: "it cannot be taken out alone: " + t.failure, ManualFix: "take out what depends on it by hand, and run gcedrift again"}
	case t.obstacle != nil:
		g.refusal = new(*t.obstacle)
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
				// A wrong Drop destroys, so none is made unverified.
				if blamed[t] = option.doubt; t.op != Drop {
					t.doubtful = cmp.Or(t.doubtful, option)
				}
			}
		}
	}
	for _, instance := range p.Before.Instances {
		for _, name := range slices.Sorted(maps.Keys(instance.Args)) {
			eachUnknown(instance.Args[name], addr.Path{{Name: name}}, func(path addr.Path) {
				if len(p.tasksAt(fault{instance: instance, path: path})) == 0 {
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
