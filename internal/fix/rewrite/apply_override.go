package rewrite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
)

// override is a value that must reach a slot for one instance only.
type override struct {
	name, valueType string
	// fallback is what other instances keep: HCL text, or old. constant is
	// its value, if it refers to nothing.
	fallback string
	constant *cty.Value
	// replaces is true if the override stands in for the slot's whole value.
	replaces bool
	// supplants is set if the slot is a plain reference, which a local of its
	// own can replace. Slots with the same supplants share that local.
	supplants string
	// conditional is true if the fallback needs brackets inside another one.
	conditional bool
}

// overrideSite is where an override is written, and how its slot reads it.
type overrideSite struct {
	// node takes this instance's value.
	node *tree
	// read gives that value for this instance, and the fallback for others.
	read string
	// unless is an expression that is empty for this instance, and has one
	// element for others. It needs a null fallback.
	unless string
}

// store is a new local or variable, which all instances of a slot share.
type store struct {
	name string
	// values is a local's value. A variable has one for each caller.
	values *tree
	// replaced is the expression that the local stands in for, if it is no table.
	replaced string
}

// text is a local's value, with its note.
func (s *store) text(scope *eval.Scope) string {
	switch text := s.values.text(scope); {
	case s.replaced != "" && takesNote(s.values):
		return text + pinned(s.name, s.replaced)
	case strings.HasPrefix(text, "{\n"):
		return "{ # " + tableNote + text[1:]
	default:
		return text
	}
}

type storeKey struct {
	// module is set, in place of block, if all its blocks share the store.
	module *config.Module
	block  *config.Block
	// name is that of the override; by, the expression that picks a row.
	name, by string
}

// inEntry puts an override in a new field, such as each.value.size.
func (d *draft) inEntry(entry eval.Place, field string, o override) overrideSite {
	result := overrideSite{read: "try(" + field + ", " + o.fallback + ")"}
	if len(entry.Undeclared) > 0 {
		typed := entry
		typed.Fallback, typed.FallbackDepth = o.constant, 0
		d.declare(typed, o.valueType)
		if result.read = field; o.constant == nil {
			result.read = o.unlessNull(field)
		}
	}
	result.node = d.put(entry)
	return result
}

func (o override) unlessNull(value string) string {
	fallback := o.fallback
	if o.conditional {
		fallback = "(" + fallback + ")"
	}
	return value + " != null ? " + value + " : " + fallback
}

// siteFor uses a local where only this root reads the slot. Elsewhere it adds a
// variable whose default changes nothing, and supplies that in turn.
func (d *draft) siteFor(s slot, o override) overrideSite {
	selectors, _ := s.scope.Selectors()
	byVariable := d.policy.VarFile != "" || d.policy.IsShared(s.file()) || (s.scope.Caller() != nil && !d.policy.private(s.scope.Node(), s.file()))
	if !byVariable && d.policy.Workspaces {
		selectors = slices.Insert(selectors, 0, eval.Selector{Expr: "terraform.workspace", Key: d.config.Workspace})
	}
	if len(selectors) == 0 && byVariable {
		return d.inVariable(s, o)
	} else if len(selectors) == 0 {
		return d.inLocal(s, o)
	}
	keyExpr, key := joinSelectors(selectors)
	name := o.name
	if o.replaces {
		name += "_overrides"
	}
	stored := storeKey{block: s.block, name: o.name, by: keyExpr}
	var table string
	var rows *tree
	if byVariable {
		variable := d.newVariable(s, stored, name, mapOf(o.valueType), cty.EmptyObjectVal)
		table, rows = "var."+variable, d.supply(s, variable, mapOf(o.valueType), cty.EmptyObjectVal)
	} else {
		local := d.newLocal(s, stored, name)
		table, rows = "local."+local.name, local.values
	}
	return overrideSite{
		node:   rows.field(key),
		read:   fmt.Sprintf("lookup(%s, %s, %s)", table, keyExpr, o.fallback),
		unless: fmt.Sprintf("contains(keys(%s), %s) ? [] : [1]", table, asString(keyExpr)),
	}
}

func mapOf(valueType string) string {
	if valueType == "any" {
		return "any" // map(any) would force every row into one type
	}
	return "map(" + valueType + ")"
}

// asString converts a count index, since contains() does not.
func asString(keyExpr string) string {
	if keyExpr == "count.index" {
		return "tostring(count.index)"
	}
	return keyExpr
}

func joinSelectors(selectors []eval.Selector) (expr, key string) {
	if len(selectors) == 1 {
		return selectors[0].Expr, selectors[0].Key
	}
	var exprs, keys []string
	for _, selector := range selectors {
		exprs, keys = append(exprs, "${"+selector.Expr+"}"), append(keys, selector.Key)
	}
	return `"` + strings.Join(exprs, "/") + `"`, strings.Join(keys, "/")
}

// inLocal is for an override that does not replace an expression, which pinValue does.
func (d *draft) inLocal(s slot, o override) overrideSite {
	local := d.newLocal(s, storeKey{block: s.block, name: o.name}, o.name)
	name := "local." + local.name
	return overrideSite{node: local.values, read: name, unless: name + " == null ? [1] : []"}
}

func (d *draft) inVariable(s slot, o override) overrideSite {
	name, fallback := o.name+"_override", null
	if o.constant != nil {
		name, fallback = o.name, *o.constant
	}
	variable := d.newVariable(s, storeKey{block: s.block, name: o.name}, name, o.valueType, fallback)
	result := overrideSite{node: d.supply(s, variable, o.valueType, fallback), read: "var." + variable}
	if result.unless = result.read + " == null ? [1] : []"; o.constant == nil {
		result.read = o.unlessNull(result.read)
	}
	return result
}

// supply returns the value that this instance of a slot's module is given for
// a new variable.
func (d *draft) supply(s slot, variable, valueType string, fallback cty.Value) *tree {
	if s.scope.Caller() == nil {
		if _, ok := d.policy.varFile(); !ok {
			d.rejected[d.task] = reason{kind: noPrivateFile}
		}
		return d.assignment(variable)
	}
	call := s.scope.Node().Call
	outer := slot{scope: s.scope.Caller(), owner: call, block: call, name: variable, fallback: fallback, stem: variable}
	d.checkFile(outer.scope.Node(), outer.file())
	if d.policy.isSole(outer) || (d.task.agreesInCall && d.policy.private(outer.scope.Node(), outer.file())) {
		return d.newArgument(outer)
	}
	at := d.siteFor(outer, override{
		name: variable, valueType: valueType, fallback: describe(fallback), constant: &fallback,
		replaces: !strings.Contains(variable, "_override"),
	})
	d.pending(site{spanOf(call.Header), "supply " + variable}, func(*tree) { d.write(outer, at.read) })
	return at.node
}
