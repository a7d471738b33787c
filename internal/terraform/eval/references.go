package eval

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/config"
)

// References returns the resources, without keys, that the instance's
// arguments read, directly or through locals, variables and module outputs.
func (i *Instance) References() []addr.Instance {
	r := i.resource
	if r.references == nil {
		walk := readWalk{seen: map[placed]bool{}, resources: map[addr.Instance]bool{}}
		walk.block(r.module, r.block, r.block.Expr("for_each"), resourceMeta)
		r.references = slices.AppendSeq([]addr.Instance{}, maps.Keys(walk.resources))
		slices.SortFunc(r.references, addr.Compare)
	}
	return r.references
}

// DependsOn reports whether Terraform would order the first resource after
// the second, by any chain of references, count, for_each or depends_on.
func (r *Result) DependsOn(first *Instance, second addr.Instance) bool {
	return first.Dependencies()[second.Resource()]
}

// Dependencies holds the instance's own resource, and each that it DependsOn.
func (i *Instance) Dependencies() map[addr.Instance]bool {
	if i.resource.dependencies == nil {
		walk := readWalk{seen: map[placed]bool{}, resources: map[addr.Instance]bool{}, transitive: true}
		walk.dependency(i.resource.module, i.resource.block)
		i.resource.dependencies = walk.resources
	}
	return i.resource.dependencies
}

// Dependencies holds each resource that the block reads, by any chain of references.
func (u Unexpanded) Dependencies() map[addr.Instance]bool {
	walk := readWalk{seen: map[placed]bool{}, resources: map[addr.Instance]bool{}, transitive: true}
	walk.block(u.body.Scope.module, u.body.Block, nil, []string{"provider", "providers"})
	return walk.resources
}

// placed is an expression in one module instance.
type placed struct {
	module *module
	expr   hclsyntax.Expression
}

// readWalk follows names to everything that an expression can read.
type readWalk struct {
	seen      map[placed]bool
	resources map[addr.Instance]bool
	// transitive goes on into the resources that are read.
	transitive bool
}

func (w *readWalk) dependency(m *module, block *config.Block) {
	if w.resources[m.addressOf(block)] {
		return
	}
	w.resources[m.addressOf(block)] = true
	if !w.transitive {
		return
	}
	w.block(m, block, nil, []string{"provider"})
	for ; m.caller != nil; m = m.caller.module {
		for _, name := range []string{"count", "for_each", "depends_on"} {
			w.expr(m.caller.module, m.node.Call.Expr(name), nil)
		}
	}
}

func (w *readWalk) block(m *module, block *config.Block, forEach hclsyntax.Expression, meta []string) {
	for _, attribute := range block.Attributes {
		if !slices.Contains(meta, attribute.Name) {
			w.expr(m, attribute.Expr, forEach)
		}
	}
	for _, child := range block.Blocks {
		if !slices.Contains(meta, child.Type) {
			w.block(m, child, forEach, nil)
		}
	}
}

func (w *readWalk) expr(m *module, expr, forEach hclsyntax.Expression) {
	if expr == nil || w.seen[placed{m, expr}] {
		return
	}
	w.seen[placed{m, expr}] = true
	for _, u := range m.run.usesOf(expr) {
		switch u.root {
		case "each":
			w.expr(m, forEach, nil)
		case "var":
			w.variable(m, u.name)
		case "local":
			if local := m.node.Module.Locals[u.name]; local != nil {
				w.expr(m, local.Expr, nil)
			}
		case "module":
			w.outputs(m, u)
		default:
			if block := m.resourceBlock(u); block != nil {
				w.dependency(m, block)
			}
		}
	}
}

func (w *readWalk) variable(m *module, name string) {
	expr, scope := m.given(name)
	if expr == nil {
		w.expr(m, m.node.Module.Variable(name).Expr("default"), nil)
		return
	}
	w.expr(scope.module, expr, m.node.Call.Expr("for_each"))
}

func (w *readWalk) outputs(m *module, u *use) {
	block := m.node.Module.Named("module", u.name, "")
	if block == nil {
		return
	}
	c := m.call(block)
	_, whole := u.attributes(c.repeated())
	for _, child := range c.instances {
		if whole && w.transitive {
			for _, resource := range child.node.Module.All("resource") {
				w.dependency(child, resource)
			}
		}
		for _, output := range child.outputBlocks(u.attributes(c.repeated())) {
			w.expr(child, output.Expr("value"), nil)
		}
	}
}
