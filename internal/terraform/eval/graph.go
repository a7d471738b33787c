package eval

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"gcedrift/internal/terraform/config"
)

// vertex is a thing that Terraform orders: a block or a local, for all of its
// instances at once. With neither, it is the expansion of the module.
type vertex struct {
	node  *config.Node
	block *config.Block
	local *hclsyntax.Attribute
	// isEnd stands for the module as a whole, with what only the state still has in it.
	isEnd bool
}

// Cycle returns a test for the resources on one cycle that Terraform would
// refuse, or nil. Evaluation misses those that no value goes round: through
// depends_on, lifecycle, a provider, or a block with no instances.
func (r *Result) Cycle() func(*Instance) bool {
	search := cycleSearch{open: map[vertex]bool{}}
	var cycle []vertex
	r.run.config.Tree.Visit(func(node *config.Node) {
		for _, block := range node.Module.Blocks {
			if cycle == nil && isResource(block) {
				cycle = search.from(vertex{node: node, block: block})
			}
		}
	})
	if cycle == nil {
		return nil
	}
	return func(i *Instance) bool {
		return slices.ContainsFunc(cycle, func(v vertex) bool {
			return v.block != nil && v.node.Key == i.resource.module.node.Key && v.block.Type == i.resource.block.Type &&
				slices.Equal(v.block.Labels, i.resource.block.Labels)
		})
	}
}

type cycleSearch struct {
	path []vertex
	// open is true for a vertex on path, and false for one that is finished.
	open map[vertex]bool
}

func (s *cycleSearch) from(v vertex) []vertex {
	if open, seen := s.open[v]; open {
		return s.path[slices.Index(s.path, v):]
	} else if seen {
		return nil
	}
	s.open[v], s.path = true, append(s.path, v)
	for _, next := range v.needs() {
		if cycle := s.from(next); cycle != nil {
			return cycle
		}
	}
	s.open[v], s.path = false, s.path[:len(s.path)-1]
	return nil
}

func (v vertex) needs() []vertex {
	node, needs := v.node, []vertex{{node: v.node}}
	switch {
	case v.isEnd:
		return needs
	case v.local != nil:
		return append(needs, readBy(node, v.local.Expr)...)
	case v.block == nil && node.Parent == nil:
		return nil
	case v.block == nil:
		needs = readBy(node.Parent, node.Call.Expr("count"), node.Call.Expr("for_each"))
		return append(append(needs, dependsOn(node.Parent, node.Call)...), vertex{node: node.Parent})
	case v.block.Type == "variable":
		return append(needs, readBy(node.Parent, node.Call.Expr(v.block.Labels[0]))...)
	case isResource(v.block):
		needs = append(needs, providersFor(node, v.block)...)
	}
	eachExpr(v.block, func(expr hclsyntax.Expression) { needs = append(needs, readBy(node, expr)...) })
	needs = slices.Concat(needs, dependsOn(node, v.block), listedIn(node, v.block.Child("lifecycle").Expr("replace_triggered_by")))
	// A provisioner may name its own resource.
	return slices.DeleteFunc(needs, func(other vertex) bool { return other == v })
}

// providersFor finds a resource's provider block by name. It does not follow
// a renaming in a module call.
func providersFor(node *config.Node, resource *config.Block) []vertex {
	name := providerName{local: impliedProvider(resource)}
	if expr := resource.Expr("provider"); expr != nil {
		traversal, _ := hcl.AbsTraversalForExpr(config.Static(expr))
		name = providerNameOf(traversal)
	}
	for ; node != nil; node = node.Parent {
		if block := node.Module.Named("provider", name.local, name.alias); block != nil && (node.Parent == nil || !isProxy(block)) {
			return []vertex{{node: node, block: block}}
		}
	}
	return nil
}

func dependsOn(node *config.Node, block *config.Block) []vertex {
	return listedIn(node, block.Expr("depends_on"))
}

// listedIn reads a list of addresses, which JSON and old configurations put in quotes.
func listedIn(node *config.Node, expr hclsyntax.Expression) []vertex {
	list, _ := expr.(*hclsyntax.TupleConsExpr)
	if list == nil {
		return nil
	}
	var listed []vertex
	for _, item := range list.Exprs {
		listed = append(listed, readBy(node, config.Static(item))...)
	}
	return listed
}

func readBy(node *config.Node, exprs ...hclsyntax.Expression) []vertex {
	var read []vertex
	for _, expr := range exprs {
		if expr == nil {
			continue
		}
		for _, traversal := range expr.Variables() {
			read = append(read, named(node, traversal)...)
		}
	}
	return read
}

func named(node *config.Node, traversal hcl.Traversal) []vertex {
	var names [3]string
	count := 0
	for _, step := range traversal {
		if _, isKey := step.(hcl.TraverseIndex); !isKey && count < len(names) {
			names[count] = stepName(step)
			count++
		}
	}
	v := vertex{node: node}
	switch names[0] {
	case "var":
		v.block = node.Module.Variable(names[1])
	case "local":
		v.local = node.Module.Locals[names[1]]
	case "module":
		return inModule(node.Children[names[1]], names[2])
	case "data":
		v.block = node.Module.Named("data", names[1], names[2])
	default:
		v.block = node.Module.Named("resource", names[0], names[1])
	}
	if v.block == nil && v.local == nil {
		return nil
	}
	return []vertex{v}
}

// inModule is one output or, where none is named outright, all of the module.
func inModule(child *config.Node, output string) []vertex {
	if child == nil || child.Module == nil {
		return nil
	}
	if block := child.Module.Named("output", output, ""); block != nil {
		return []vertex{{node: child, block: block}}
	}
	all := []vertex{{node: child, isEnd: true}}
	child.Visit(func(node *config.Node) {
		for _, block := range node.Module.Blocks {
			if slices.Contains([]string{"resource", "data", "output", "variable"}, block.Type) {
				all = append(all, vertex{node: node, block: block})
			}
		}
	})
	return all
}
