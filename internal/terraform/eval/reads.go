package eval

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"gcedrift/internal/terraform/config"
)

// Read is an attribute of a block's instances that some value is made from.
type Read struct {
	Declaration
	// Attribute is "" where instances are passed on whole.
	Attribute string
}

// Expansion stands among a block's arguments for what decides its instances:
// its count or for_each, and those of its modules.
const Expansion = "count"

// Reads lists what the arguments that wanted accepts may be made from, going by
// the text alone. It names an argument or a nested block by its dotted path, without indexes.
func (d Declaration) Reads(wanted func(argument string) bool) []Read {
	w := textWalk{run: d.run, seen: map[textStep]bool{}, noted: map[Read]bool{}}
	w.arguments(text{d.node, d.block}, d.block, "", wanted)
	if wanted(Expansion) {
		w.expansion(text{d.node, d.block})
		for node := d.node; node.Parent != nil; node = node.Parent {
			w.expansion(text{node.Parent, node.Call})
		}
	}
	return w.found
}

// MayBeRead reports whether the configuration names such an attribute anywhere.
func (d Declaration) MayBeRead(attribute string) bool {
	_, named := slices.BinarySearch(d.run.allAttributeNames(), attribute)
	return named
}

// text is where an expression stands: in a module, and maybe in a block that repeats.
type text struct {
	node  *config.Node
	owner *config.Block
}

type textStep struct {
	node  *config.Node
	expr  hclsyntax.Expression
	steps string
}

// textWalk follows names back to resources, once for all instances of a module.
type textWalk struct {
	run   *run
	seen  map[textStep]bool
	noted map[Read]bool
	found []Read
}

func (w *textWalk) arguments(at text, block *config.Block, prefix string, wanted func(string) bool) {
	isMeta := func(name string) bool { return prefix == "" && slices.Contains(resourceMeta, name) }
	for _, attribute := range block.Attributes {
		if !isMeta(attribute.Name) && wanted(prefix+attribute.Name) {
			w.expr(at, attribute.Expr, nil)
		}
	}
	for _, child := range block.Blocks {
		name, content := child.Generates(), child
		if child.IsDynamic() {
			content = child.Child("content")
		}
		if isMeta(name) || content == nil {
			continue
		}
		isRead := wanted(prefix + name)
		w.arguments(at, content, prefix+name+".", func(argument string) bool {
			isWanted := wanted(argument)
			isRead = isRead || isWanted
			return isWanted
		})
		if isRead && child.IsDynamic() {
			w.expr(at, child.Expr("for_each"), nil)
		}
	}
}

func (w *textWalk) expansion(at text) {
	w.expr(at, at.owner.Expr("count"), nil)
	// Only the keys decide, and no attribute has this name.
	w.expr(at, at.owner.Expr("for_each"), []string{"", keysOnly})
}

const keysOnly = " "

// maxSteps keeps the walk finite where names go round in a circle.
const maxSteps = 6

// expr follows the part of a value that steps lead to; "" is a step to any element.
func (w *textWalk) expr(at text, expr hclsyntax.Expression, steps []string) {
	steps = steps[:min(len(steps), maxSteps)]
	key := textStep{at.node, expr, strings.Join(steps, ".") + strings.Repeat(".", len(steps))}
	if expr == nil || w.seen[key] {
		return
	}
	w.seen[key] = true
	switch expr := expr.(type) {
	case *hclsyntax.ObjectConsExpr:
		if len(steps) > 0 {
			w.items(at, expr, steps)
			return
		}
	case *hclsyntax.ScopeTraversalExpr:
	default:
		steps = nil
	}
	for _, u := range w.run.usesOf(expr) {
		for _, access := range u.accesses {
			w.name(at, u, slices.Concat(access, steps))
		}
	}
}

func (w *textWalk) items(at text, object *hclsyntax.ObjectConsExpr, steps []string) {
	if steps[0] == "" && len(steps) > 1 && steps[1] != keysOnly {
		// A splat takes a lone object for a list of one.
		w.expr(at, object, steps[1:])
	}
	for _, item := range object.Items {
		w.expr(at, item.KeyExpr, nil)
		key, _ := item.KeyExpr.Value(nil)
		if slices.Equal(steps, []string{"", keysOnly}) {
			continue
		}
		if name, isConstant := TextOf(key); !isConstant || steps[0] == "" || name == steps[0] {
			w.expr(at, item.ValueExpr, steps[1:])
		}
	}
}

func (w *textWalk) name(at text, u *use, steps []string) {
	definitions := at.node.Module
	switch u.root {
	case "each":
		if u.name == "key" {
			steps = []string{keysOnly}
		}
		w.expr(at, at.owner.Expr("for_each"), slices.Concat([]string{""}, steps))
	case "var":
		if at.node.Parent != nil {
			w.expr(text{at.node.Parent, at.node.Call}, at.node.Call.Expr(u.name), steps)
		}
	case "local":
		if local := definitions.Locals[u.name]; local != nil {
			w.expr(text{node: at.node}, local.Expr, steps)
		}
	case "module":
		w.outputs(at.node.Children[u.name], steps)
	case "data":
		w.resource(at.node, definitions.Named("data", u.typeName, u.name), steps)
	default:
		w.resource(at.node, definitions.Named("resource", u.root, u.name), steps)
	}
}

func (w *textWalk) outputs(child *config.Node, steps []string) {
	if child == nil || child.Module == nil {
		return
	}
	w.expansion(text{child.Parent, child.Call})
	name, rest := firstAttribute(child.Call, steps)
	for _, output := range child.Module.All("output") {
		if name == "" || name == output.Labels[0] {
			w.expr(text{node: child}, output.Expr("value"), rest)
		}
	}
}

func (w *textWalk) resource(node *config.Node, block *config.Block, steps []string) {
	if block == nil {
		return
	}
	attribute, _ := firstAttribute(block, steps)
	if attribute == keysOnly {
		w.expansion(text{node, block})
	} else if read := (Read{Declaration{w.run, node, block}, attribute}); !w.noted[read] {
		w.noted[read], w.found = true, append(w.found, read)
	}
}

// firstAttribute skips the step to one instance of a block that repeats.
func firstAttribute(block *config.Block, steps []string) (name string, rest []string) {
	if len(steps) > 0 && (block.Expr("count") != nil || block.Expr("for_each") != nil) {
		steps = steps[1:]
	}
	if len(steps) == 0 {
		return "", nil
	}
	return steps[0], steps[1:]
}
