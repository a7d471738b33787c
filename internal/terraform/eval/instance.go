package eval

import (
	"math/big"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/config"
)

// Instance is one evaluated instance of a resource or data source.
type Instance struct {
	Addr addr.Instance
	// Args holds the arguments as written, without meta-arguments. A nested
	// block type is a tuple of objects, or unknown if a dynamic block's
	// for_each is.
	Args     map[string]cty.Value
	Provider *Provider

	IgnoreChanges                                  []addr.Path
	IgnoreAll, PreventDestroy, CreateBeforeDestroy bool
	// ReplaceTriggeredBy has no key where every instance is meant.
	ReplaceTriggeredBy []addr.Instance
	// Range is the block's header.
	Range hcl.Range

	resource *resource
	scope    *Scope
	// triggerPaths lead into the instances of ReplaceTriggeredBy.
	triggerPaths []addr.Path
}

// Body is the resource's block as this instance sees it.
func (i *Instance) Body() Body { return Body{Block: i.resource.block, Scope: i.scope} }

// RangeOf returns the argument at a path, or else the nearest enclosing block.
func (i *Instance) RangeOf(path addr.Path) hcl.Range {
	body := i.Body()
	for ; len(path) > 0; path = path[2:] {
		if attribute := body.Block.Attribute(path[0].Name); attribute != nil {
			return attribute.SrcRange
		}
		nested, _ := body.Nested(path[0].Name)
		if len(nested) > 0 && len(path) == 1 {
			return nested[0].Block.Header
		}
		if len(path) == 1 {
			break
		}
		index, ok := path[1].Key.Index()
		if !ok || index >= len(nested) {
			break
		}
		body = nested[index]
	}
	return body.Block.Header
}

func (i *Instance) readLifecycle(lifecycle *config.Block) {
	i.PreventDestroy = lifecycle.Flag("prevent_destroy")
	i.CreateBeforeDestroy = lifecycle.Flag("create_before_destroy")
	expr := lifecycle.Expr("ignore_changes")
	if expr == nil {
		return
	}
	list, ok := expr.(*hclsyntax.TupleConsExpr)
	if !ok {
		i.IgnoreAll = hcl.ExprAsKeyword(config.Static(expr)) == "all"
		return
	}
	for _, item := range list.Exprs {
		if traversal, diags := hcl.AbsTraversalForExpr(config.Static(item)); !diags.HasErrors() {
			i.IgnoreChanges = append(i.IgnoreChanges, pathOf(traversal))
		} else if value, _ := item.Value(nil); value.RawEquals(cty.StringVal("*")) {
			i.IgnoreAll = true
		}
	}
}

func pathOf(traversal hcl.Traversal) addr.Path {
	path := make(addr.Path, len(traversal))
	for i, step := range traversal {
		if index, ok := step.(hcl.TraverseIndex); ok {
			path[i].Key, _ = keyOf(index.Key)
		} else {
			path[i].Name = stepName(step)
		}
	}
	return path
}

func keyOf(value cty.Value) (addr.Key, bool) {
	value, _ = value.Unmark()
	switch {
	case !value.IsKnown() || value.IsNull():
	case value.Type() == cty.String:
		return addr.StringKey(value.AsString()), true
	case value.Type() == cty.Number:
		index, accuracy := value.AsBigFloat().Int64()
		return addr.IntKey(int(index)), accuracy == big.Exact
	}
	return addr.Key{}, false
}

// address reads an address whose keys may be expressions, as far as they are
// known. exact is false if one is not.
func (s *Scope) address(expr hclsyntax.Expression) (traversal hcl.Traversal, exact bool) {
	switch expr := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		return slices.Clip(expr.Traversal), true
	case *hclsyntax.RelativeTraversalExpr:
		if traversal, exact = s.address(expr.Source); exact {
			traversal = append(traversal, expr.Traversal...)
		}
	case *hclsyntax.IndexExpr:
		key, _ := s.value(expr.Key).Unmark()
		traversal, exact = s.address(expr.Collection)
		if exact = exact && key.IsKnown() && !key.IsNull(); exact {
			traversal = append(traversal, hcl.TraverseIndex{Key: key})
		}
	}
	return traversal, exact
}

func (s *Scope) triggers(lifecycle *config.Block) (triggers []addr.Instance, paths []addr.Path) {
	list, _ := lifecycle.Expr("replace_triggered_by").(*hclsyntax.TupleConsExpr)
	if list == nil {
		return nil, nil
	}
	for _, item := range list.Exprs {
		traversal, _ := s.address(config.Static(item))
		path := pathOf(traversal)
		if len(path) < 2 {
			continue
		}
		trigger := addr.Instance{Module: s.module.addr, Type: path[0].Name, Name: path[1].Name}
		if path = path[2:]; len(path) > 0 && path[0].Name == "" {
			trigger.Key, path = path[0].Key, path[1:]
		}
		triggers, paths = append(triggers, trigger), append(paths, path)
	}
	return triggers, paths
}
