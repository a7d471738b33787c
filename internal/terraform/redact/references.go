package redact

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"gcedrift/internal/terraform/config"
)

// languageWords are the names that no module declares, other than those that reference follows.
var languageWords = []string{
	"data", "ephemeral", "path", "terraform", "tofu", "count", "each", "self", "string", "number", "bool", "any",
}

func (f *flow) reference(d demand, e *hclsyntax.ScopeTraversalExpr) {
	root, path := e.Traversal.RootName(), slices.Concat(stepsOf(e.Traversal), d.path)
	for bound := d.bound; bound != nil; bound = bound.outer {
		if bound.name != root {
			continue
		}
		if d.bound = bound.outer; !bound.paired {
			f.into(d, bound.collection, element, path)
		} else if leadsTo(path, "value") {
			f.into(d, bound.collection, element, rest(path))
		}
		return
	}
	name := ""
	if len(e.Traversal) > 1 {
		name, path = path[0], path[1:]
	}
	o := f.outline(d.node)
	resource := d.node.Module.Named("resource", root, name)
	switch {
	case root == "var":
		f.variable(d, name, path)
	case root == "local":
		f.definitions(d, o.defined["local."+name], path)
	case root == "module":
		f.output(d, d.node.Children[name], path)
	case resource != nil:
		// Other resources make their own values, and their arguments stand or fall by their names.
		if path = inInstance(resource, path); root == "terraform_data" && (leadsTo(path, "input") || leadsTo(path, "output")) {
			f.definitions(d, o.defined[root+"."+name], rest(path))
		}
	case !slices.Contains(languageWords, root):
		// It is text that lacks its quotes.
		f.found(e.SrcRange, root)
		f.found(e.SrcRange, name)
	}
}

// inInstance drops the key of a block that repeats.
func inInstance(block *config.Block, path []string) []string {
	if block.Expr("count") != nil || block.Expr("for_each") != nil {
		return rest(path)
	}
	return path
}

func (f *flow) variable(d demand, name string, path []string) {
	o := f.outline(d.node)
	f.definitions(d, o.defined["var."+name], path)
	for _, constraint := range o.defined["type."+name] {
		f.typeDefaults(d, constraint.expr, path)
	}
	if d.node.Parent == nil {
		f.definitions(d, f.varFiles.defined["var."+name], path)
		return
	}
	call := d.node.Call
	d.node, d.bound = d.node.Parent, (*binding)(nil).inside(call)
	for _, part := range f.outline(d.node).calls[call.Labels[0]] {
		f.into(d, part.Expr(name), path)
	}
}

// typeDefaults follows a path through a type, to the defaults of its optional attributes.
func (f *flow) typeDefaults(d demand, constraint hclsyntax.Expression, path []string) {
	d.bound = nil
	switch e := config.Static(constraint).(type) {
	case *hclsyntax.FunctionCallExpr:
		if e.Name == "optional" && len(e.Args) == 2 {
			f.into(d, e.Args[1], path)
			if _, isQuoted := constant(constraint); isQuoted {
				f.found(constraint.Range(), "")
			}
		}
		if e.Name == "list" || e.Name == "set" || e.Name == "map" {
			if e.Name != "map" && !entersList(path) || e.Name == "map" && len(path) > 0 && path[0] == listElement {
				return
			}
			path = rest(path)
		}
		if len(e.Args) > 0 {
			f.typeDefaults(d, e.Args[0], path)
		}
	case *hclsyntax.TupleConsExpr:
		for _, item := range e.Exprs {
			f.typeDefaults(d, item, rest(path))
		}
	case *hclsyntax.ObjectConsExpr:
		for _, item := range e.Items {
			if leadsTo(path, hcl.ExprAsKeyword(item.KeyExpr)) {
				f.typeDefaults(d, item.ValueExpr, rest(path))
			}
		}
	}
}

func (f *flow) output(d demand, child *config.Node, path []string) {
	if child == nil || child.Module == nil {
		return
	}
	d.node, path = child, inInstance(child.Call, path)
	defined := f.outline(child).defined
	if len(path) > 0 && path[0] != anyElement {
		f.definitions(d, defined["output."+path[0]], path[1:])
		return
	}
	for name, values := range defined {
		if strings.HasPrefix(name, "output.") {
			f.definitions(d, values, rest(path))
		}
	}
}

func (f *flow) call(d demand, e *hclsyntax.FunctionCallExpr) {
	// arg goes on to a path in one argument, or in each of those that the last one is expanded to.
	arg := func(i int, path ...[]string) {
		if last := len(e.Args) - 1; e.ExpandFinal && i >= last {
			f.into(d, e.Args[last], element, slices.Concat(path...))
		} else if i <= last {
			f.into(d, e.Args[i], path...)
		}
	}
	all := func(path ...[]string) {
		for i := range e.Args {
			arg(i, path...)
		}
	}
	if len(e.Args) == 0 {
		return
	}
	switch name := strings.TrimPrefix(e.Name, "core::"); name {
	case "merge", "try", "coalesce", "coalescelist", "concat", "setunion":
		all(d.path)
	case "sensitive", "nonsensitive", "ephemeralasnull", "convert", "tomap", "tolist", "toset", "distinct", "compact", "reverse", "sort",
		"slice", "setsubtract", "setintersection", "matchkeys", "trimspace", "chomp":
		arg(0, d.path)
	case "lookup":
		arg(0, keyStep(e.Args[min(1, len(e.Args)-1)]), d.path)
		arg(2, d.path)
	case "element", "one":
		arg(0, element, d.path)
	case "values":
		if entersList(d.path) {
			arg(0, element, rest(d.path))
		}
	case "zipmap":
		if arg(1, element, rest(d.path)); len(d.path) == 0 && d.reach&structure != 0 {
			arg(0)
		}
	case "setproduct", "chunklist":
		all(element, rest(rest(d.path)))
	case "flatten":
		for depth := 1; depth <= 4 && entersList(d.path); depth++ {
			arg(0, slices.Repeat(listItem, depth), rest(d.path))
		}
	case "jsondecode", "yamldecode", "csvdecode":
		arg(0, []string{decoded}, d.path)
	case "file", "filebase64", "templatefile":
		f.reads = append(f.reads, read{d.node, e.Args[0], d.path, d.reach})
		d.reach |= objects
		arg(1)
	case "length", "contains", "can", "fileexists":
	default:
		d.reach |= objects
		all()
	}
}
