package rewrite

import (
	"fmt"
	"strconv"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/terraform/eval"
)

func (l *lister) drop() {
	t, block := l.task, l.task.unit.block
	s := slot{
		scope: t.unit.scope, owner: block, block: block, noEntry: true,
		name: t.name, expr: block.Expr(t.name), fallback: null, stem: t.name,
	}
	l.found.trace = l.traceToLine(t.name, s.where())
	_, imported := l.before.Imports[t.goal.Addr]
	enabled := block.Child("lifecycle").Expr("enabled")
	switch {
	case imported:
		l.obstruct(refuse(diag.InUse, "an import block names it", "remove that block, and run gcedrift again"))
	case l.policy.sibling() != "":
		l.obstruct(refuse(diag.SharedConfig,
			l.policy.sibling()+" shares this configuration, and would destroy its own object",
			"give this environment a variable file too, and name it with --var-file"))
	case t.name == "for_each":
		l.dropKey(s)
	case t.name == "count":
		l.dropIndex(s)
	case enabled != nil:
		t.path, l.found.trace = addr.Path{}.Attr("enabled"), l.traceToLine("enabled", enabled.Range())
		l.flip(eval.Place{Scope: s.scope}, enabled, null)
		l.obstruct(refuse(diag.NoEdit, "no edit was found that turns its lifecycle.enabled off", "turn that off by hand"))
	default:
		l.found.trace = l.traceToLine("its block", block.Header)
		l.dropBlock()
		refusal := refuse(diag.SharedConfig,
			fmt.Sprintf("%s has no count, and other module calls, environments or roots may need it", block.Address()),
			"give it a count that a new variable switches off, and move the other state entries to index 0")
		refusal.Optional = len(l.found.candidates) == 0 && block.Type != "module"
		l.obstruct(refusal)
	}
}

// dropBlock offers to remove a block that has no other instance in any run.
func (l *lister) dropBlock() {
	u := l.task.unit
	node := u.scope.Node()
	parts := node.Module.Parts(u.block)
	for _, part := range parts {
		file := part.Header.Filename
		if part.Syntax == nil {
			l.obstruct(refuse(diag.NoEdit, "gcedrift removes no block from JSON ("+l.config.Rel(file)+")", "remove it by hand"))
			return
		}
		if !l.mayEdit(node, file) || !l.policy.private(node, file) || node.Parent != nil {
			return
		}
	}
	l.offer(candidate{strategy: removeWhole, edits: []edit{removeSeries{u.series, parts}}, trace: l.traceToLine("its block", u.block.Header)})
}

func (l *lister) dropKey(s slot) {
	from, key := eval.Place{Scope: s.scope}, cty.StringVal(l.task.unit.key)
	collection, _ := l.valueOf(s).Unmark()
	trail, kind := from.FollowElement(s.expr, key), byValue
	if isMapping(collection) {
		trail, kind = from.Follow(s.expr, addr.Path{}.Entry(key.AsString())), byKey
	}
	l.removeAlong(trail, key)
	s.stem = "keys"
	l.exclude(s, key, kind)
}

func (l *lister) dropIndex(s slot) {
	u, from := l.task.unit, eval.Place{Scope: s.scope}
	text, _ := eval.TextOf(l.valueOf(s))
	count, _ := strconv.Atoi(text) // It has been expanded.
	index, _ := strconv.Atoi(u.key)
	left := l.goals.leaving[u.series].countLeft(count)
	if index < left {
		l.obstruct(refuse(diag.NoEdit,
			fmt.Sprintf("%s has a count, and taking out index %d would renumber those after it", u.block.Address(), index),
			"turn the count into a for_each, with a moved block for each instance that stays"))
		return
	}
	switch expr := eval.Unwrap(s.expr).(type) {
	case *hclsyntax.ConditionalExpr:
		if left == 0 {
			l.flip(from, expr.Condition, null)
		}
	case *hclsyntax.FunctionCallExpr:
		if expr.Name == "length" && len(expr.Args) == 1 {
			l.removeHeld(from.Follow(expr.Args[0], addr.Path{}.Index(index)).End, null)
		}
	}
	if left == 0 && len(s.expr.Variables()) == 0 {
		l.dropBlock()
	}
	fewer := cty.NumberIntVal(int64(left))
	l.task.values = []cty.Value{fewer}
	l.setAlong(from.Follow(s.expr, nil), fewer)
	l.except(s, nil, fewer)
}
