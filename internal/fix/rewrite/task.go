package rewrite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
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

// task is one change, or all additions to one list or block type.
type task struct {
	goal   *goal
	op     Op
	path   addr.Path
	values []cty.Value
	// body is the block that has, or lacks, the argument or block type name.
	// below is the rest of path.
	body  eval.Body
	name  string
	below addr.Path
	// unit is what a Drop takes out. Its body is that unit's block, and its
	// name the count or for_each there.
	unit unit

	options []*option
	// chain leads to where the value is now written.
	chain string
	// obstacle is what ruled out the most direct edit; failure is why the
	// first option that was tried did not pass.
	obstacle *Refusal
	failure  string
	// inputs names the argument that feeds the value, at each module call on its way.
	inputs map[*config.Block]string
	// warning goes with the edit, whichever it is.
	warning string
	// doubtful is the first option that failed only for want of proof.
	doubtful *option
}

// option is one way to do a task.
type option struct {
	// apply is nil if the other edits are expected to do the task.
	apply func(*draft)
	// sites are the places whose readers the edit affects. There are none
	// for an edit to the resource's own block.
	sites      []site
	chain      string
	references bool
	// removesBlock is true if the edit takes a whole resource or module block away.
	removesBlock bool
	// outside is set instead of apply if no file holds the value.
	outside *outsideChange
	// doubt names an unknown value that the edit may change.
	doubt string
}

func (t *task) current() *option { return t.options[0] }

func (t *task) value() cty.Value { return t.values[0] }

// target is the part of the arguments that the task may change.
func (t *task) target() addr.Path {
	if t.op == RemoveBlock {
		return t.path[:len(t.path)-1]
	}
	return t.path
}

type sameChange struct {
	block  *config.Block
	op     Op
	change string
}

func (t *task) sameChange() sameChange {
	return sameChange{t.goal.instance.Body().Block, t.op, t.path.String() + describe(cty.TupleVal(t.values))}
}

// blockArgument is one name in one block, whichever instance it is evaluated for.
type blockArgument struct {
	block *config.Block
	name  string
}

func (t *task) argument() blockArgument { return blockArgument{t.body.Block, t.name} }

func (p *planner) prepare() {
	p.failing = map[string]bool{}
	for _, check := range p.Before.FailedChecks() {
		p.failing[check] = true
	}
	for _, instance := range p.Before.Instances {
		p.population[instance.Body().Block]++
		p.siblings[instance.Addr.Resource()]++
	}
	for _, given := range p.Goals {
		g := &goal{Goal: given, instance: p.Before.Instance(given.Addr), references: map[string]Reference{}}
		p.goals, p.byAddr[g.Addr] = append(p.goals, g), g
		if err := p.split(g); err != nil {
			g.tasks, g.refusal = nil, &Refusal{Reason: err.Error(), ManualFix: "edit the configuration of " + g.Addr.String() + " by hand"}
		}
		for _, t := range g.tasks {
			p.alike[t.sameChange()]++
		}
	}
	tasks := p.activeTasks()
	for _, t := range tasks {
		if p.alike[t.sameChange()] != p.population[t.goal.instance.Body().Block] {
			p.uneven[t.argument()] = true
		}
	}
	for _, t := range tasks {
		p.findOptions(t)
		p.settle(t)
	}
}

// split turns a goal's changes into tasks.
func (p *planner) split(g *goal) error {
	if g.instance == nil {
		return fmt.Errorf("the configuration has no %s", g.Addr)
	}
	if isDrop(g.Goal) {
		g.add(p.dropTask(g))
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
		p.allowReferences(g, change.Value)
		t := &task{goal: g, op: change.Op, path: change.Path, values: []cty.Value{change.Value}, inputs: map[*config.Block]string{}}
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

// locate finds the block that the task's argument belongs in. If a block on
// the way is missing, it returns that one's path.
func (t *task) locate() (missing addr.Path, err error) {
	t.body = t.goal.instance.Body()
	rest := t.path
	for t.op != Ignore && len(rest) > 2 && rest[2].Name != "" && t.body.Block.Expr(rest[0].Name) == nil {
		nested, known := t.body.Nested(rest[0].Name)
		index, _ := rest[1].Key.Index()
		if !known {
			return nil, fmt.Errorf("the %s blocks of %s are not known before apply", rest[0].Name, t.goal.Addr)
		}
		if index >= len(nested) {
			missing = t.path[:len(t.path)-len(rest)+2]
			break
		}
		t.body, rest = nested[index], rest[2:]
	}
	t.name, t.below = rest[0].Name, rest[1:]
	whole := t.path[:len(t.path)-len(t.below)]
	partial := t.op != Ignore && (len(t.below) > 0 || t.op != Set && t.op != Unset)
	if partial && !valueIn(cty.ObjectVal(t.goal.instance.Args), whole).IsKnown() {
		return nil, fmt.Errorf("%s cannot be evaluated here, so no edit to a part of it can be checked", whole)
	}
	return missing, nil
}

func (p *planner) allowReferences(g *goal, value cty.Value) {
	eachString(value, func(text string) {
		reference, ok := p.References[text]
		if target := p.Before.Instance(reference.Addr); ok && target != nil && !p.Before.DependsOn(target, g.Addr) {
			g.references[text] = reference
		}
	})
}

// stem names the task's argument in new variables, locals and fields.
func (t *task) stem() string {
	var words []string
	for _, step := range t.path[:len(t.path)-len(t.below)] {
		if index, _ := step.Key.Index(); index > 0 {
			words = append(words, fmt.Sprint(index))
		} else if step.Name != "" && (step.Name != "initialize_params" || step.Name == t.name) {
			words = append(words, step.Name)
		}
	}
	return strings.Join(words, "_")
}

// instruction says what to do by hand.
func (t *task) instruction() string {
	values := describe(t.value())
	if len(t.values) > 1 {
		values = describe(cty.TupleVal(t.values))
	}
	switch t.op {
	case Set:
		return fmt.Sprintf("set %s to %s", t.path, values)
	case AddElement:
		return fmt.Sprintf("add %s to %s", values, t.path)
	case RemoveElement:
		return fmt.Sprintf("remove %s from %s", values, t.path)
	case AddBlock:
		return fmt.Sprintf("add %s %s", t.path, values)
	case Ignore:
		return fmt.Sprintf("add %s to lifecycle.ignore_changes", t.path)
	case Drop:
		return "leave the instance out"
	default:
		return fmt.Sprintf("remove %s", t.path)
	}
}

func (g *goal) outcome() Outcome {
	outcome := Outcome{Refusal: g.refusal, Outside: g.outside}
	for _, t := range g.tasks {
		chain := t.chain
		if len(t.options) > 0 && (g.refusal == nil || t.current().outside != nil) {
			chain = t.current().chain
		}
		if !slices.Contains(outcome.Chains, chain) {
			outcome.Chains = append(outcome.Chains, chain)
		}
		if g.refusal == nil && t.current().doubt != "" {
			outcome.Unverified = t.current().doubt
		}
	}
	return outcome
}
