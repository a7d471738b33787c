package redact

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/terraform/config"
)

// A path leads into a value, to the part that is secret. Besides names, it has these steps.
const (
	anyElement  = "\x00any"
	listElement = "\x00list"
	decoded     = "\x00decoded"
)

// Past these limits a whole value stands for the part that is secret.
const maxPath, maxDemands = 24, 1_000_000

// demand says that what lies at a path in an expression feeds a secret.
type demand struct {
	node *config.Node
	written
	path  []string
	reach reach
}

type demandKey struct {
	node  *config.Node
	expr  hclsyntax.Expression
	path  string
	reach reach
}

// flow follows secrets back to the text. It reads syntax and no values, so it
// takes every branch, and also finds what is overridden or not evaluated.
type flow struct {
	*Secrets
	outlines map[*config.Module]*outline
	varFiles *outline
	waiting  []demand
	seen     map[demandKey]bool
}

func (s *Secrets) follow() {
	f := &flow{Secrets: s, outlines: map[*config.Module]*outline{}, seen: map[demandKey]bool{}}
	f.varFiles = s.outlineOf(s.config.VarFiles)
	for name, input := range s.config.Inputs {
		if input.Outside != "" {
			f.varFiles.define("var."+name, input.Expr, nil)
			_ = hclsyntax.Walk(input.Expr, &sinkFinder{outline: f.varFiles}) // It reports nothing.
		}
	}
	f.start(s.config.Tree, f.varFiles)
	f.startTree(s.config.Tree)
	for len(f.waiting) > 0 {
		next := f.waiting[len(f.waiting)-1]
		f.waiting = f.waiting[:len(f.waiting)-1]
		f.visit(next)
	}
}

func (f *flow) outline(node *config.Node) *outline {
	if f.outlines[node.Module] == nil {
		f.outlines[node.Module] = f.outlineOf(node.Module.Files)
	}
	return f.outlines[node.Module]
}

func (f *flow) startTree(node *config.Node) {
	if node.Module == nil {
		return
	}
	f.start(node, f.outline(node))
	for _, child := range node.Children {
		f.startTree(child)
	}
}

func (f *flow) start(node *config.Node, o *outline) {
	for _, sink := range o.sinks {
		f.need(demand{node: node, written: sink.written, reach: sink.reach})
	}
	for name, reach := range o.secretVariables {
		if reach != 0 {
			f.variable(demand{node: node, reach: reach}, name, nil)
		}
	}
}

func (f *flow) need(d demand) {
	if len(f.seen) > maxDemands {
		d.path = nil
	}
	d.path = d.path[:min(len(d.path), maxPath)]
	if key := (demandKey{d.node, d.expr, strings.Join(d.path, "\x01"), d.reach}); d.expr != nil && !f.seen[key] {
		f.seen[key], f.waiting = true, append(f.waiting, d)
	}
}

// into goes on to a path in an expression that has the same surroundings.
func (f *flow) into(d demand, expr hclsyntax.Expression, path ...[]string) {
	d.expr, d.path = expr, slices.Concat(path...)
	f.need(d)
}

func (f *flow) definitions(d demand, all []written, path []string) {
	for _, d.written = range all {
		f.into(d, d.expr, path)
	}
}

var element, listItem = []string{anyElement}, []string{listElement}

// entersList reports whether a path leads anywhere in a list.
func entersList(path []string) bool {
	return len(path) == 0 || path[0] == anyElement || path[0] == listElement
}

func rest(path []string) []string { return path[min(1, len(path)):] }

// isWhole holds if all of the value is wanted. Text that is decoded has no parts of its own.
func isWhole(path []string) bool { return len(path) == 0 || path[0] == decoded }

func (f *flow) visit(d demand) {
	switch e := d.expr.(type) {
	case *hclsyntax.LiteralValueExpr:
		f.literal(d, e)
	case *hclsyntax.TemplateExpr:
		f.template(d, e)
	case *hclsyntax.TemplateWrapExpr:
		f.into(d, e.Wrapped, d.path)
	case *hclsyntax.TemplateJoinExpr:
		f.into(d, e.Tuple)
	case *hclsyntax.ParenthesesExpr:
		f.into(d, e.Expression, d.path)
	case *hclsyntax.ObjectConsKeyExpr:
		if _, isConstant := constant(e); !isConstant {
			f.into(d, e.Wrapped)
		}
	case *hclsyntax.ConditionalExpr:
		f.into(d, e.TrueResult, d.path)
		f.into(d, e.FalseResult, d.path)
	case *hclsyntax.UnaryOpExpr:
		f.into(d, e.Val)
	case *hclsyntax.BinaryOpExpr:
		if e.Op.Type == cty.Number {
			f.into(d, e.LHS)
			f.into(d, e.RHS)
		}
	case *hclsyntax.TupleConsExpr:
		f.collection(d, len(e.Exprs))
		for _, inner := range e.Exprs {
			if entersList(d.path) {
				f.into(d, inner, rest(d.path))
			}
		}
	case *hclsyntax.ObjectConsExpr:
		f.object(d, e)
	case *hclsyntax.ForExpr:
		f.loop(d, e)
	case *hclsyntax.IndexExpr:
		f.into(d, e.Collection, keyStep(e.Key), d.path)
	case *hclsyntax.RelativeTraversalExpr:
		f.into(d, e.Source, stepsOf(e.Traversal), d.path)
	case *hclsyntax.SplatExpr:
		f.splat(d, e)
	case *hclsyntax.ScopeTraversalExpr:
		f.reference(d, e)
	case *hclsyntax.FunctionCallExpr:
		f.call(d, e)
	}
}

func (f *flow) splat(d demand, e *hclsyntax.SplatExpr) {
	if !entersList(d.path) {
		return
	}
	path := rest(d.path)
	if each, ok := e.Each.(*hclsyntax.RelativeTraversalExpr); ok && each.Source == e.Item {
		path = slices.Concat(stepsOf(each.Traversal), path)
	} else if e.Each != e.Item {
		path = nil
	}
	f.into(d, e.Source, listItem, path)
	if len(path) > 0 {
		f.into(d, e.Source, path) // A splat takes a single object too.
	}
}

func (f *flow) loop(d demand, e *hclsyntax.ForExpr) {
	if makesList := e.KeyExpr == nil; makesList && !entersList(d.path) || !makesList && len(d.path) > 0 && d.path[0] == listElement {
		return
	}
	d.bound = d.bound.within(e)
	if len(d.path) == 0 && d.reach&structure != 0 {
		f.into(d, e.KeyExpr)
	}
	if e.Group {
		d.path = rest(d.path)
	}
	f.into(d, e.ValExpr, rest(d.path))
}

func (f *flow) literal(d demand, e *hclsyntax.LiteralValueExpr) {
	text, isText := stringOf(e.Val)
	switch {
	case !isWhole(d.path) || e.Val.IsNull() || isText && (text == "" || d.reach.spares(text)):
	case isText:
		f.found(e.SrcRange, text)
	case e.Val.Type() == cty.Number && d.reach&numbers != 0, d.reach&structure != 0:
		f.found(e.SrcRange, f.sourceOf(e.SrcRange))
	}
}

func (f *flow) template(d demand, e *hclsyntax.TemplateExpr) {
	if !isWhole(d.path) || len(e.Parts) == 0 {
		return
	}
	if start, ok := constant(e.Parts[0]); ok && d.reach.spares(start) {
		return
	}
	for _, part := range e.Parts {
		if literal, ok := part.(*hclsyntax.LiteralValueExpr); !ok {
			f.into(d, part)
		} else if text, isText := stringOf(literal.Val); !isText || text != "" {
			f.found(e.SrcRange, text)
		}
	}
}

// collection hides all between the brackets of one that is marked.
func (f *flow) collection(d demand, length int) {
	if len(d.path) == 0 && d.reach&structure != 0 && length > 0 {
		f.found(d.expr.Range(), "")
	}
}

func (f *flow) object(d demand, e *hclsyntax.ObjectConsExpr) {
	if len(d.path) == 0 && d.reach&objects == 0 {
		return
	}
	f.collection(d, len(e.Items))
	for _, item := range e.Items {
		key, isConstant := constant(item.KeyExpr)
		if len(d.path) == 0 && d.reach&structure != 0 {
			f.found(item.KeyExpr.Range(), key)
			f.into(d, item.KeyExpr)
		}
		if leadsTo(d.path, key) || !isConstant && d.path[0] != listElement {
			f.into(d, item.ValueExpr, rest(d.path))
		}
	}
}

func leadsTo(path []string, key string) bool {
	return len(path) == 0 || path[0] == anyElement || path[0] == key
}

// keyStep takes a number for any element, since functions move elements about.
func keyStep(key hclsyntax.Expression) []string {
	name, ok := constant(key)
	if _, err := strconv.Atoi(name); !ok || err == nil {
		return element
	}
	return []string{name}
}

func stepsOf(traversal hcl.Traversal) (path []string) {
	for _, step := range traversal {
		switch step := step.(type) {
		case hcl.TraverseAttr:
			path = append(path, step.Name)
		case hcl.TraverseIndex:
			path = append(path, keyStep(&hclsyntax.LiteralValueExpr{Val: step.Key})...)
		}
	}
	return path
}
