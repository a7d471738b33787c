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

	// The search uses up the listing's candidates from the front.
	listing
	progress
	// agreesInCall is true if all instances that its module call makes of its block change this argument alike.
	agreesInCall bool
}

// current is the candidate that is being tried.
func (t *task) current() *candidate { return t.candidates[0] }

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

type sameChangeInCall struct {
	sameChange
	resource addr.Instance
}

func (t *task) sameChangeInCall() sameChangeInCall {
	return sameChangeInCall{t.sameChange(), t.goal.Addr.Resource()}
}

// blockArgument is one name in one block, whichever instance it is evaluated for.
type blockArgument struct {
	block *config.Block
	name  string
}

func (t *task) argument() blockArgument { return blockArgument{t.body.Block, t.name} }

// label is what a Disinherit is about.
func (t *task) label() inheritedLabel {
	return inheritedLabel{t.goal.instance.Provider, keyText(t.below[0])}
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

// applyAt makes the task's change to the node at its path.
func (t *task) applyAt(node *tree) {
	switch t.op {
	case Set:
		node.set(t.value(), nil)
	case Unset:
		node.set(null, nil)
	case AddElement:
		node.add(t.values, nil)
	case RemoveElement:
		node.remove(t.value())
	case AddBlock:
		node.add(nil, nil)
		for _, block := range t.values {
			node.items = append(node.items, leaf(block))
		}
	}
}

// isDone reports whether the arguments already are as the task would leave them.
func (t *task) isDone() bool {
	if t.op == Ignore {
		return ignores(t.goal.instance, t.path)
	}
	now := valueIn(cty.ObjectVal(t.goal.instance.Args), t.path)
	changed := leaf(now)
	t.applyAt(changed)
	return t.op != RemoveBlock && t.op != Disinherit && now.IsWhollyKnown() && equal(changed.value(nil), now)
}

func ignores(instance *eval.Instance, path addr.Path) bool {
	return instance.IgnoreAll || slices.ContainsFunc(instance.IgnoreChanges, path.HasPrefix)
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
