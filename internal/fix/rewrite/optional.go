package rewrite

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/hclgen"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/eval"
)

// MakeOptional gives the block of each instance a count that a new variable can
// switch off, and adds the index to what reads it. Only addresses change, which it returns.
// An error is the refusal of the instance at the same index.
func MakeOptional(request Request, instances []*eval.Instance) ([]File, map[addr.Instance]addr.Instance, []error) {
	d, refusals := newDraft(newRootFiles(request.Config, request.Others)), make([]error, len(instances))
	moved := map[addr.Instance]addr.Instance{}
	for _, other := range request.Before.Instances {
		if slices.ContainsFunc(instances, func(instance *eval.Instance) bool { return instance.Body().Block == other.Body().Block }) {
			moved[other.Addr] = first(other.Addr)
		}
	}
	for i, instance := range instances {
		d.task = &task{op: Drop, goal: &goal{Goal: Goal{Addr: instance.Addr}}}
		refusals[i] = d.addCount(instance.Body())
	}
	contents, err := d.finish()
	for i := range refusals {
		refusals[i] = errors.Join(refusals[i], err)
	}
	return filesOf(request.Config, contents), moved, refusals
}

var pinnedBelowMoved = regexp.MustCompile(`(^|,)\s*((=|<=?)?\s*v?(0\.|1\.0\b)|~>\s*v?(0\.|1\.0\.)|<\s*v?1\.1(\.0)?\s*($|,))`)

func (d *draft) addCount(body eval.Body) error {
	block, node := body.Block, body.Scope.Node()
	if block.Syntax == nil {
		return errors.New("it is written in JSON")
	}
	if isPinnedBelow(d.config.Tree.Module, pinnedBelowMoved) || isPinnedBelow(node.Module, pinnedBelowMoved) {
		return errors.New("required_version rules out a moved block")
	}
	for _, mention := range node.Module.Mentions()[block.Address()] {
		file := mention.Name.Filename
		switch {
		case mention.Argument == "depends_on":
		case mention.IsAddress() || isJSON(file) || d.policy.forbids(d.task, node, file) != nil:
			return fmt.Errorf("%s names it in a way that cannot be edited", d.files.line(mention.Name))
		default:
			d.editor(file).Wrap(&hclsyntax.AnonSymbolExpr{SrcRange: mention.Name}, "", "[0]")
		}
	}
	s := slot{scope: body.Scope, owner: block, block: block, stem: "the presence"}
	name := "keep_" + s.ownerName()
	if body.Scope.Caller() == nil {
		name = "enabled" // A root variable gets the block's name in front.
	}
	d.addArgument(block, "count", "var."+d.newVariable(s, storeKey{block: block}, name, "bool", cty.True)+" ? 1 : 0")
	// Terraform would infer this move, but not in a root whose own moved block names the resource.
	d.editor(block.Header.Filename).AddBlockAfter(block.Syntax, hclgen.Block{Type: "moved", Attributes: []hclgen.Attribute{
		{Name: "from", Expr: block.Address()}, {Name: "to", Expr: block.Address() + "[0]"},
	}})
	return nil
}
