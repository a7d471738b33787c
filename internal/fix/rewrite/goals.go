package rewrite

import (
	"fmt"
	"slices"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
)

// goal is a Goal in progress.
type goal struct {
	Goal
	instance *eval.Instance
	tasks    []*task
	// want is the instance's arguments with the changes made.
	want cty.Value
	// references are those of the request that this goal's values may use.
	references map[string]Reference
	refusal    *Refusal
	outside    []string
}

// goalSet is the goals of one adoption as tasks, and what is counted over all of them.
type goalSet struct {
	before *eval.Result
	all    []*goal
	byAddr map[addr.Instance]*goal
	// population counts the instances of each block; alike, those that ask
	// for the same change.
	population map[*config.Block]int
	alike      map[sameChange]int
	// alikeInCall counts the same among the instances of one resource in one module instance.
	alikeInCall map[sameChangeInCall]int
	// uneven holds the arguments that some instances of a block change and others do not.
	uneven map[blockArgument]bool
	// siblings counts the instances of a resource in one module instance.
	siblings map[addr.Instance]int
	// leaving holds what Drops take out of each block.
	leaving map[series]*departure
	// occupied gives the module instances that hold something which stays.
	occupied func() map[addr.Module]bool
	// unwanted holds the default labels that every instance asks not to inherit.
	unwanted map[inheritedLabel]bool
}

func newGoalSet(request Request) *goalSet {
	s := &goalSet{
		before:      request.Before,
		byAddr:      map[addr.Instance]*goal{},
		population:  map[*config.Block]int{},
		alike:       map[sameChange]int{},
		alikeInCall: map[sameChangeInCall]int{},
		uneven:      map[blockArgument]bool{},
		siblings:    map[addr.Instance]int{},
		leaving:     map[series]*departure{},
		occupied:    sync.OnceValue(func() map[addr.Module]bool { return occupiedModules(request.Before, request.Goals) }),
		unwanted:    map[inheritedLabel]bool{},
	}
	for _, instance := range s.before.Instances {
		s.population[instance.Body().Block]++
		s.siblings[instance.Addr.Resource()]++
	}
	for _, given := range request.Goals {
		s.add(given, request.References)
	}
	for _, t := range s.activeTasks() {
		if !s.isUnanimous(t) {
			s.uneven[t.argument()] = true
		}
		if t.op == Disinherit {
			s.noteUnwanted(t.label(), request.Unlabelled)
		}
	}
	s.noteAgreement()
	return s
}

// noteAgreement marks the tasks whose argument changes alike in every instance that one module call makes of their block.
func (s *goalSet) noteAgreement() {
	tasks := slices.DeleteFunc(s.activeTasks(), func(t *task) bool { return t.op == Drop || t.body.Scope.Caller() == nil })
	if len(tasks) == 0 || len(s.before.Unexpanded) > 0 {
		return
	}
	// These are the goal set's own counts, for each call apart.
	population, alike, uneven := map[inCall[*config.Block]]int{}, map[inCall[sameChange]]int{}, map[inCall[blockArgument]]bool{}
	for _, instance := range s.before.Instances {
		population[perCall(instance.Body(), instance.Body().Block)]++
	}
	for _, t := range tasks {
		alike[perCall(t.body, t.sameChange())]++
	}
	for _, t := range tasks {
		if all := population[perCall(t.body, t.goal.instance.Body().Block)]; all < 2 || alike[perCall(t.body, t.sameChange())] != all {
			uneven[perCall(t.body, t.argument())] = true
		}
	}
	for _, t := range tasks {
		t.agreesInCall = !uneven[perCall(t.body, t.argument())]
	}
}

// inCall is a key that counts for one module call, over all its instances.
type inCall[K comparable] struct {
	node *config.Node
	key  K
}

func perCall[K comparable](body eval.Body, key K) inCall[K] { return inCall[K]{body.Scope.Node(), key} }

func (s *goalSet) add(given Goal, references map[string]Reference) {
	g := &goal{Goal: given, instance: s.before.Instance(given.Addr), references: map[string]Reference{}}
	s.all, s.byAddr[g.Addr] = append(s.all, g), g
	if err := s.split(g, references); err != nil {
		g.tasks, g.refusal = nil, refuse(diag.NoEdit, err.Error(), "edit the configuration of "+g.Addr.String()+" by hand")
	}
	for _, t := range g.tasks {
		s.alike[t.sameChange()]++
		s.alikeInCall[t.sameChangeInCall()]++
	}
}

// split turns a goal's changes into tasks.
func (s *goalSet) split(g *goal, references map[string]Reference) error {
	if g.instance == nil {
		return fmt.Errorf("the configuration has no %s", g.Addr)
	}
	if isDrop(g.Goal) {
		g.add(s.dropTask(g))
		return nil
	}
	newBlocks := map[string]*tree{}
	var openers []*task
	for _, change := range g.Changes {
		if change.Value == cty.NilVal {
			change.Value = null
		}
		if len(change.Path) == 0 || !change.Value.IsWhollyKnown() || change.Value.ContainsMarked() {
			return fmt.Errorf("the new value of %s is unknown or sensitive", change.Path)
		}
		s.allowReferences(g, change.Value, references)
		t := &task{goal: g, op: change.Op, path: change.Path, values: []cty.Value{change.Value}}
		missing, err := t.locate()
		switch {
		case err != nil:
			return err
		case missing == nil:
			g.add(t)
		case t.op != Unset && t.op != RemoveElement && t.op != RemoveBlock:
			// Changes inside a missing block add that one block together.
			if newBlocks[missing.String()] == nil {
				newBlocks[missing.String()], openers = &tree{}, append(openers, t)
			}
			t.applyAt(newBlocks[missing.String()].inBlocks(t.path[len(missing):]))
			t.path = missing
		}
	}
	for _, t := range openers {
		t.values = []cty.Value{newBlocks[t.path.String()].value(nil)}
		t.op, t.path, t.below = AddBlock, t.path[:len(t.path)-1], nil
		g.add(t)
	}
	g.want = g.expectation()
	return nil
}

func (g *goal) add(t *task) {
	for _, other := range g.tasks {
		if other.op == t.op && (t.op == AddElement || t.op == AddBlock) && slices.Equal(other.path, t.path) {
			other.values = append(other.values, t.values...)
			return
		}
	}
	g.tasks = append(g.tasks, t)
}

func (s *goalSet) allowReferences(g *goal, value cty.Value, references map[string]Reference) {
	eachString(value, func(text string) {
		reference, ok := references[text]
		if target := s.before.Instance(reference.Addr); ok && target != nil && !s.before.DependsOn(target, g.Addr) {
			g.references[text] = reference
		}
	})
}

func (s *goalSet) activeTasks() []*task {
	var tasks []*task
	for _, g := range s.all {
		if g.refusal == nil {
			tasks = append(tasks, g.tasks...)
		}
	}
	return tasks
}

// isUnanimous reports whether all instances of a task's block ask for the same change.
func (s *goalSet) isUnanimous(t *task) bool {
	return s.alike[t.sameChange()] == s.population[t.goal.instance.Body().Block]
}

type inheritedLabel struct {
	provider *eval.Provider
	key      string
}

// noteUnwanted records whether every instance that would inherit a label asks not to.
func (s *goalSet) noteUnwanted(label inheritedLabel, unlabelled func(addr.Instance) bool) {
	wants := func(instance *eval.Instance) bool {
		if instance.Provider != label.provider || instance.Addr.Data || (unlabelled != nil && unlabelled(instance.Addr)) {
			return false
		}
		g := s.byAddr[instance.Addr]
		return g == nil || !slices.ContainsFunc(g.tasks, func(t *task) bool { return t.op == Disinherit && t.label().key == label.key })
	}
	if _, known := s.unwanted[label]; !known {
		s.unwanted[label] = len(s.before.Unexpanded) == 0 && !slices.ContainsFunc(s.before.Instances, wants)
	}
}

// expectation returns the instance's arguments with every task done.
func (g *goal) expectation() cty.Value {
	root := leaf(cty.ObjectVal(g.instance.Args))
	removed := map[*tree]*tree{}
	for _, t := range g.tasks {
		switch t.op {
		case Ignore, Disinherit:
		case RemoveBlock:
			removed[root.at(t.path)] = root.at(t.target())
		default:
			node := root.at(t.path)
			t.applyAt(node)
			node.anyOrder = t.op == AddElement || t.op == RemoveElement
		}
	}
	for block, list := range removed {
		list.items = slices.DeleteFunc(list.items, func(item *tree) bool { return item == block })
	}
	return root.value(nil)
}

func (g *goal) outcome() Outcome {
	outcome := Outcome{Refusal: g.refusal, Outside: g.outside}
	for _, t := range g.tasks {
		shown := t.trace
		if len(t.candidates) > 0 && (g.refusal == nil || t.current().strategy == setOutside) {
			shown = t.current().trace
		}
		if !slices.ContainsFunc(outcome.Traces, shown.equals) {
			outcome.Traces = append(outcome.Traces, shown)
		}
		if g.refusal == nil && t.unverified {
			outcome.Unverified = t.doubt.String()
		}
	}
	return outcome
}
