package eval

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/config"
)

// Declaration is a resource or data block, for all of its instances in all
// instances of its module. That is the unit by which Terraform orders a plan.
// Two are equal only within one evaluation.
type Declaration struct {
	run   *run
	node  *config.Node
	block *config.Block
}

// Declaration is the block that the instance comes from.
func (i *Instance) Declaration() Declaration {
	return Declaration{i.resource.module.run, i.resource.module.node, i.resource.block}
}

// Declarations lists every block of every installed module.
func (r *Result) Declarations() []Declaration {
	var all []Declaration
	r.run.config.Tree.Visit(func(node *config.Node) {
		for _, block := range node.Module.Blocks {
			if isResource(block) {
				all = append(all, Declaration{r.run, node, block})
			}
		}
	})
	return all
}

func isResource(block *config.Block) bool {
	return block != nil && (block.Type == "resource" || block.Type == "data")
}

// Addr has no keys, not even those of modules.
func (d Declaration) Addr() addr.Instance {
	return addr.Instance{Module: moduleOf(d.node), Data: d.block.Type == "data", Type: d.block.Labels[0], Name: d.block.Labels[1]}
}

func moduleOf(node *config.Node) addr.Module {
	if node.Parent == nil {
		return ""
	}
	return moduleOf(node.Parent).Child(node.Call.Labels[0], addr.Key{})
}

// Group is the instances of a block that one instance of a module can see: its
// own if the block is in that module, and else all.
type Group struct {
	Declaration
	// within is nil for all instances of the block's module.
	within *module
}

// GroupOf is the instances of a block that bear on this instance.
func (i *Instance) GroupOf(d Declaration) Group {
	if m := i.resource.module; m.node == d.node {
		return Group{d, m}
	}
	return Group{Declaration: d}
}

// Addr has the keys of modules if the group lies within one module instance.
func (g Group) Addr() addr.Instance {
	if g.within != nil {
		return g.within.addressOf(g.block)
	}
	return g.Declaration.Addr()
}

// Instances evaluates the group, if nothing has yet. known is false if there may be more.
func (g Group) Instances() (instances []*Instance, known bool) {
	modules, known := []*module{g.within}, true
	if g.within == nil {
		modules, known = g.run.modulesAt(g.node)
	}
	for _, m := range modules {
		r := m.resource(g.block)
		instances, known = append(instances, r.instances...), known && r.unknown == "" && !r.pending
	}
	return instances, known
}

func (r *run) modulesAt(node *config.Node) (modules []*module, known bool) {
	if node.Parent == nil {
		return []*module{r.root}, true
	}
	parents, known := r.modulesAt(node.Parent)
	for _, parent := range parents {
		c := parent.call(node.Call)
		modules, known = append(modules, c.instances...), known && c.unknown == "" && !c.pending
	}
	return modules, known
}

// Needs lists the blocks that Terraform plans just before this one, for any reason.
func (d Declaration) Needs() []Declaration {
	walk := needWalk{run: d.run, seen: map[vertex]bool{}}
	walk.all(vertex{node: d.node, block: d.block}.needs())
	return walk.found
}

// Awaited is where a pending change keeps a data source from being read during the plan.
type Awaited struct {
	Resources []Declaration
	// Modules have no keys. In them, a resource whose block is gone counts too.
	Modules []addr.Module
}

// Awaits is what this data source waits for.
func (d Declaration) Awaits() Awaited {
	deep := needWalk{run: d.run, seen: map[vertex]bool{}, throughResources: true}
	if hasConditions(d.block.Child("lifecycle")) {
		// Any change may be what a condition needs in order to hold.
		deep.all(vertex{node: d.node, block: d.block}.needs())
	}
	for node := d.node; node.Parent != nil; node = node.Parent {
		deep.all(dependsOn(node.Parent, node.Call))
	}
	// A resource that the block itself names counts alone, without what is behind it.
	isNamed := func(v vertex) bool { return v.node == d.node && isResource(v.block) }
	named := dependsOn(d.node, d.block)
	deep.all(slices.DeleteFunc(slices.Clone(named), isNamed))
	eachExpr(d.block, func(expr hclsyntax.Expression) { named = append(named, readBy(d.node, expr)...) })
	for _, v := range named {
		if isNamed(v) && !deep.seen[v] {
			deep.seen[v], deep.found = true, append(deep.found, Declaration{d.run, v.node, v.block})
		}
	}
	return Awaited{slices.DeleteFunc(deep.found, func(other Declaration) bool { return other.block.Type == "data" }), deep.modules}
}

// hasConditions looks at attributes too, which JSON does not tell from blocks.
func hasConditions(lifecycle *config.Block) bool {
	return lifecycle != nil &&
		(len(lifecycle.Blocks) > 0 || lifecycle.Expr("precondition") != nil || lifecycle.Expr("postcondition") != nil)
}

// needWalk gathers the resources behind some vertices.
type needWalk struct {
	run              *run
	seen             map[vertex]bool
	throughResources bool
	found            []Declaration
	modules          []addr.Module
}

func (w *needWalk) all(vertices []vertex) {
	for _, v := range vertices {
		if w.seen[v] {
			continue
		}
		if w.seen[v] = true; isResource(v.block) {
			w.found = append(w.found, Declaration{w.run, v.node, v.block})
		}
		if v.isEnd {
			w.modules = append(w.modules, moduleOf(v.node))
		}
		if w.throughResources || !isResource(v.block) {
			w.all(v.needs())
		}
	}
}
