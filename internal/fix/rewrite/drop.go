package rewrite

import (
	"fmt"
	"strconv"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
)

// series is a resource or module block in one module instance.
type series struct {
	block *config.Block
	scope *eval.Scope
}

// unit is what a Drop takes out: the resource's instance or, where nothing
// else is left in it, the module instance around it.
type unit struct {
	series
	// key is each.key or count.index as text, or "".
	key string
}

// departure is what goes from a series.
type departure struct {
	keys map[string]bool
	// left is the count that remains, once it is worked out.
	left *int
}

// repeatedBy is "count", "for_each" or "".
func repeatedBy(block *config.Block) string {
	for _, name := range []string{"count", "for_each"} {
		if block.Expr(name) != nil {
			return name
		}
	}
	return ""
}

func isDrop(g Goal) bool { return len(g.Changes) == 1 && g.Changes[0].Op == Drop }

// occupiedModules are the module instances that hold something which stays.
func (p *planner) occupiedModules() map[addr.Module]bool {
	leaving, occupied := map[addr.Instance]bool{}, map[addr.Module]bool{}
	for _, g := range p.Goals {
		leaving[g.Addr] = isDrop(g)
	}
	for _, instance := range p.Before.Instances {
		// A module's own provider must outlive its entries in the state.
		provider := instance.Provider.Body().Scope
		if provider != nil {
			occupied[provider.Module()] = true
		}
		for s := instance.Body().Scope; s != nil && !instance.Addr.Data && !leaving[instance.Addr]; s = s.Caller() {
			occupied[s.Module()] = true
		}
	}
	for _, unknown := range p.Before.Unexpanded {
		for depth := range len(unknown.Target.Calls) + 1 {
			occupied[addr.Target{Calls: unknown.Target.Calls[:depth]}.Module()] = true
		}
	}
	return occupied
}

// dropTask makes the one task of a goal that takes an instance out.
func (p *planner) dropTask(g *goal) *task {
	body := g.instance.Body()
	for body.Scope.Caller() != nil && !p.occupied()[body.Scope.Module()] {
		body = eval.Body{Block: body.Scope.Node().Call, Scope: body.Scope.Caller()}
	}
	u, by := unit{series: series{body.Block, body.Scope.Top()}}, repeatedBy(body.Block)
	if by != "" {
		u.key, _ = textOf(body.Scope.Key())
	}
	if p.leaving[u.series] == nil {
		p.leaving[u.series] = &departure{keys: map[string]bool{}}
	}
	p.leaving[u.series].keys[u.key] = true
	return &task{
		goal: g, op: Drop, unit: u, name: by, path: addr.Path{}.Attr(by), values: []cty.Value{null},
		body: eval.Body{Block: u.block, Scope: u.scope}, inputs: map[*config.Block]string{},
	}
}

func (f *finder) drop() {
	t, block := f.task, f.task.unit.block
	s := slot{scope: t.unit.scope, owner: block, block: block, name: t.name, expr: block.Expr(t.name), fallback: null, stem: t.name, noEntry: true}
	t.chain = t.name + " <- " + f.line(s.where())
	_, imported := f.Before.Imports[t.goal.Addr]
	enabled := block.Child("lifecycle").Expr("enabled")
	switch {
	case imported:
		f.obstruct(&Refusal{Reason: "an import block names it", ManualFix: "remove that block, and run gcedrift again"})
	case f.policy.unread() != "":
		f.obstruct(&Refusal{
			Reason:    f.policy.unread() + " suggests that another environment shares this configuration, and would destroy its own object",
			ManualFix: "give this environment a variable file too, and name it with --var-file",
		})
	case t.name == "for_each":
		f.dropKey(s)
	case t.name == "count":
		f.dropIndex(s)
	case enabled != nil:
		t.path, t.chain = addr.Path{}.Attr("enabled"), "enabled <- "+f.line(enabled.Range())
		f.flip(eval.Place{Scope: s.scope}, enabled, null)
		f.obstruct(&Refusal{Reason: "no edit was found that turns its lifecycle.enabled off", ManualFix: "turn that off by hand"})
	default:
		t.chain = "its block <- " + f.line(block.Header)
		f.dropBlock()
		f.obstruct(&Refusal{
			Reason:    fmt.Sprintf("%s has no count, and other module calls, environments or roots may need it", block.Address()),
			ManualFix: "give it a count that a new variable switches off, and move the other state entries to index 0",
			Optional:  len(t.options) == 0 && block.Type != "module",
		})
	}
	// The resources of one module instance all ask for the same edit.
	for i, o := range t.options {
		if apply := o.apply; apply != nil {
			o.apply = func(d *draft) { d.once(dropOption{t.unit, i}, apply) }
		}
	}
}

type dropOption struct {
	unit
	index int
}

func (d *draft) once(key any, edit func(*draft)) {
	if d.trees[key] == nil {
		d.trees[key] = &tree{}
		edit(d)
	}
}

// dropBlock offers to remove a block that has no other instance in any run.
func (f *finder) dropBlock() {
	u := f.task.unit
	node := u.scope.Node()
	parts := node.Module.Parts(u.block)
	for _, part := range parts {
		file := part.Header.Filename
		if part.Syntax == nil {
			f.obstruct(&Refusal{Reason: "gcedrift removes no block from JSON (" + f.Config.Rel(file) + ")", ManualFix: "remove it by hand"})
			return
		}
		if !f.mayEdit(node, file) || !f.policy.private(node, file) {
			return
		}
	}
	f.offer(option{removesBlock: true, chain: "its block <- " + f.line(u.block.Header), apply: func(d *draft) {
		d.once(u.series, func(d *draft) {
			for _, part := range parts {
				d.editor(part.Header.Filename).RemoveBlock(part.Syntax)
			}
		})
	}})
}

func (f *finder) dropKey(s slot) {
	from, key := eval.Place{Scope: s.scope}, cty.StringVal(f.task.unit.key)
	collection, _ := f.valueOf(s).Unmark()
	trail, kind := from.FollowElement(s.expr, key), byValue
	if isMapping(collection) {
		trail, kind = from.Follow(s.expr, addr.Path{}.Entry(key.AsString())), byKey
	}
	f.removeAlong(trail, key)
	s.stem = "keys"
	f.exclude(s, key, kind)
}

func (f *finder) dropIndex(s slot) {
	u, from := f.task.unit, eval.Place{Scope: s.scope}
	text, _ := textOf(f.valueOf(s))
	count, _ := strconv.Atoi(text) // It has been expanded.
	index, _ := strconv.Atoi(u.key)
	left := f.leaving[u.series].countLeft(count)
	if index < left {
		f.obstruct(&Refusal{
			Reason:    fmt.Sprintf("%s has a count, and taking out index %d would renumber those after it", u.block.Address(), index),
			ManualFix: "turn the count into a for_each, with a moved block for each instance that stays",
		})
		return
	}
	switch expr := eval.Unwrap(s.expr).(type) {
	case *hclsyntax.ConditionalExpr:
		if left == 0 {
			f.flip(from, expr.Condition, null)
		}
	case *hclsyntax.FunctionCallExpr:
		if expr.Name == "length" && len(expr.Args) == 1 {
			f.removeHeld(from.Follow(expr.Args[0], addr.Path{}.Index(index)).End, null)
		}
	}
	if left == 0 && len(s.expr.Variables()) == 0 {
		f.dropBlock()
	}
	fewer := cty.NumberIntVal(int64(left))
	f.task.values = []cty.Value{fewer}
	f.setAlong(from.Follow(s.expr, nil), fewer)
	f.except(s, nil, fewer)
}

// countLeft lowers a count past the indexes that go from its end.
func (d *departure) countLeft(count int) int {
	for ; d.left == nil; count-- {
		if !d.keys[strconv.Itoa(count-1)] {
			d.left = new(count)
		}
	}
	return *d.left
}

// isDropped reports whether the goals that count take an instance out, alone or with its module.
func (p *planner) isDropped(instance *eval.Instance, counts func(*goal) bool) bool {
	if g := p.byAddr[instance.Addr]; g != nil && isDrop(g.Goal) {
		return counts(g)
	}
	return instance.Addr.Data && instance.Addr.Module != "" && len(p.leaving) > 0 && !p.occupied()[instance.Addr.Module]
}
