package rewrite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
)

// cargo is a value that must reach a slot for one instance only.
type cargo struct {
	name, valueType string
	// fallback is what other instances keep: HCL text, or old. constant is
	// its value, if it refers to nothing.
	fallback string
	constant *cty.Value
	// replaces is true if the cargo stands in for the slot's whole value.
	replaces bool
	// supplants is set if the slot is a plain reference, which a local of its
	// own can replace. Slots with the same supplants share that local.
	supplants string
	// conditional is true if the fallback needs brackets inside another one.
	conditional bool
}

// carrier is the way that a cargo takes.
type carrier struct {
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
}

type storeKey struct {
	block *config.Block
	// cargo is the cargo's name; by, the expression that picks a row.
	cargo, by string
}

// inEntry carries a cargo in a new field, such as each.value.size.
func (d *draft) inEntry(entry eval.Place, field string, c cargo) carrier {
	result := carrier{read: "try(" + field + ", " + c.fallback + ")"}
	if len(entry.Undeclared) > 0 {
		typed := entry
		typed.Fallback, typed.FallbackDepth = c.constant, 0
		d.declare(typed, c.valueType)
		if result.read = field; c.constant == nil {
			result.read = c.unlessNull(field)
		}
	}
	result.node = d.put(entry)
	return result
}

func (c cargo) unlessNull(value string) string {
	fallback := c.fallback
	if c.conditional {
		fallback = "(" + fallback + ")"
	}
	return value + " != null ? " + value + " : " + fallback
}

// carry uses a local where only this root reads the slot. Elsewhere it adds a
// variable whose default changes nothing, and supplies that in turn.
func (d *draft) carry(s slot, c cargo) carrier {
	selectors, _ := s.scope.Selectors()
	byVariable := s.scope.Caller() != nil || d.policy.environment != "" || d.policy.sharedNearby(s.file())
	if !byVariable && d.policy.workspaces {
		selectors = slices.Insert(selectors, 0, eval.Selector{Expr: "terraform.workspace", Key: d.Config.Workspace})
	}
	if len(selectors) == 0 && byVariable {
		return d.inVariable(s, c)
	} else if len(selectors) == 0 {
		return d.inLocal(s, c)
	}
	keyExpr, key := joinSelectors(selectors)
	name := c.name
	if c.replaces {
		name += "_overrides"
	}
	stored := storeKey{s.block, c.name, keyExpr}
	var table string
	var rows *tree
	if byVariable {
		variable := d.newVariable(s, stored, name, mapOf(c.valueType), cty.EmptyObjectVal)
		table, rows = "var."+variable, d.supply(s, variable, mapOf(c.valueType), cty.EmptyObjectVal)
	} else {
		local := d.newLocal(s, stored, name)
		table, rows = "local."+local.name, local.values
	}
	return carrier{
		node:   rows.field(key),
		read:   fmt.Sprintf("lookup(%s, %s, %s)", table, keyExpr, c.fallback),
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

func (d *draft) inLocal(s slot, c cargo) carrier {
	key := storeKey{block: s.block, cargo: c.name}
	if c.supplants != "" {
		key = storeKey{cargo: c.name, by: c.supplants}
	}
	local := d.newLocal(s, key, c.name)
	name := "local." + local.name
	result := carrier{node: local.values, read: name, unless: name + " == null ? [1] : []"}
	if c.supplants == "" && c.constant == nil {
		result.read = c.unlessNull(name)
		if text, _ := textOf(d.task.value()); text != "" && c.valueType != "bool" {
			result.read = "coalesce(" + name + ", " + c.fallback + ")"
		}
	}
	return result
}

func (d *draft) inVariable(s slot, c cargo) carrier {
	name, fallback := c.name+"_override", null
	if c.constant != nil {
		name, fallback = c.name, *c.constant
	}
	variable := d.newVariable(s, storeKey{block: s.block, cargo: c.name}, name, c.valueType, fallback)
	result := carrier{node: d.supply(s, variable, c.valueType, fallback), read: "var." + variable}
	if result.unless = result.read + " == null ? [1] : []"; c.constant == nil {
		result.read = c.unlessNull(result.read)
	}
	return result
}

// supply returns the value that this instance of a slot's module is given for
// a new variable.
func (d *draft) supply(s slot, variable, valueType string, fallback cty.Value) *tree {
	if s.scope.Caller() == nil {
		if _, ok := d.policy.varFile(); !ok {
			d.rejected[d.task] = "other workspaces and roots share every file that could hold the value"
		}
		return d.assignment(variable)
	}
	call := s.scope.Node().Call
	outer := slot{scope: s.scope.Caller(), owner: call, block: call, name: variable, fallback: fallback, stem: variable}
	if refusal := d.policy.forbids(d.task, outer.scope.Node(), outer.file()); refusal != nil {
		d.rejected[d.task] = refusal.Reason
	}
	if d.sole(outer) {
		return d.newArgument(outer)
	}
	c := cargo{name: variable, valueType: valueType, fallback: describe(fallback), constant: &fallback, replaces: !strings.Contains(variable, "_override")}
	carried := d.carry(outer, c)
	d.pending(site{spanOf(call.Header), "supply " + variable}, func(*tree) { d.write(outer, carried.read) })
	return carried.node
}
