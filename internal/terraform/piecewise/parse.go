// Package piecewise reads a large HCL file a few items at a time, with the
// results that HCL gives for the whole. HCL makes all of a file's tokens first,
// which takes about a hundred times the file's size.
package piecewise

import (
	"bytes"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"gcedrift/internal/model/parallel"
)

// Parse is hclsyntax.ParseConfig, but for the ranges of the file's own body. Callers may share the
// body, so none may change it. With an empty path, its ranges may name any file.
func Parse(text []byte, path string) (*hclsyntax.Body, hcl.Diagnostics) {
	if len(text) >= large {
		if body := once(text, path, func() *hclsyntax.Body { return parseByRuns(text, path) }); body != nil {
			return body, nil
		}
	}
	file, diags := hclsyntax.ParseConfig(text, path, hcl.InitialPos)
	return file.Body.(*hclsyntax.Body), diags
}

// parseByRuns parses the file with a comment in place of each run, and then puts in
// the runs' items. It is nil after any fault, so a wrong guess costs only time.
func parseByRuns(text []byte, path string) *hclsyntax.Body {
	runs := runsOf(text)
	if len(runs) == 0 {
		return nil
	}
	frame := bytes.Clone(text)
	for _, r := range runs {
		if !commentOut(frame, r) {
			return nil
		}
	}
	body := parseBody(frame, path, hcl.InitialPos)
	if body == nil {
		return nil
	}
	holders := parallel.Map(runs, func(r run) hclsyntax.Node { return holderOf(body, r.start()) })
	for i, r := range runs {
		switch holder := holders[i].(type) {
		case *hclsyntax.Body:
			if addBodies(holder, parallel.Map(r, func(p piece) *hclsyntax.Body { return parseBody(p.in(text), path, p.pos()) })) {
				continue
			}
		case *hclsyntax.ObjectConsExpr:
			if addObjects(holder, parallel.Map(r, func(p piece) *hclsyntax.ObjectConsExpr { return parseItems(p.in(text), path, p.pos()) })) {
				continue
			}
		}
		return nil
	}
	return body
}

// commentOut keeps the run's length and number of lines, so that what follows keeps its position.
func commentOut(frame []byte, r run) bool {
	before, text := frame[:r.start()], frame[r.start():r.end()]
	if open := bytes.LastIndex(before, []byte("/*")); open >= 0 && !bytes.Contains(before[open+2:], []byte("*/")) {
		return false // The run may be part of a comment.
	}
	lines := bytes.Count(text, []byte("\n"))
	padding := len(text) - lines - len("/**/")
	if padding < 0 || !bytes.HasSuffix(text, []byte("\n")) {
		return false
	}
	copy(text, slices.Concat([]byte("/*"), bytes.Repeat([]byte("\n"), lines-1), []byte("*/"), bytes.Repeat([]byte(" "), padding), []byte("\n")))
	return true
}

// holderOf is the innermost node around an offset.
func holderOf(body *hclsyntax.Body, offset int) hclsyntax.Node {
	var holder hclsyntax.Node = body
	_ = hclsyntax.VisitAll(body, func(node hclsyntax.Node) hcl.Diagnostics { // It reports nothing.
		switch node.(type) {
		case hclsyntax.Attributes, hclsyntax.Blocks:
		default:
			if node.Range().ContainsOffset(offset) {
				holder = node
			}
		}
		return nil
	})
	// Between a key and its value, as after "a =", no item can start.
	if object, ok := holder.(*hclsyntax.ObjectConsExpr); ok && slices.ContainsFunc(object.Items, func(item hclsyntax.ObjectConsItem) bool {
		return hcl.RangeBetween(item.KeyExpr.Range(), item.ValueExpr.Range()).ContainsOffset(offset)
	}) {
		return nil
	}
	return holder
}

func parseBody(text []byte, path string, start hcl.Pos) *hclsyntax.Body {
	file, diags := hclsyntax.ParseConfig(text, path, start)
	if len(diags) > 0 {
		return nil
	}
	return file.Body.(*hclsyntax.Body)
}

func parseItems(text []byte, path string, start hcl.Pos) *hclsyntax.ObjectConsExpr {
	start.Byte, start.Line = start.Byte-len("{\n"), start.Line-1
	expr, diags := hclsyntax.ParseExpression(slices.Concat([]byte("{\n"), text, []byte("}")), path, start)
	if object, ok := expr.(*hclsyntax.ObjectConsExpr); ok && len(diags) == 0 {
		return object
	}
	return nil
}

func addBodies(to *hclsyntax.Body, bodies []*hclsyntax.Body) bool {
	for _, body := range bodies {
		if body == nil {
			return false
		}
		for name, attribute := range body.Attributes {
			if to.Attributes[name] != nil {
				return false
			}
			to.Attributes[name] = attribute
		}
		to.Blocks = append(to.Blocks, body.Blocks...)
	}
	slices.SortFunc(to.Blocks, func(a, b *hclsyntax.Block) int { return a.TypeRange.Start.Byte - b.TypeRange.Start.Byte })
	return true
}

func addObjects(to *hclsyntax.ObjectConsExpr, objects []*hclsyntax.ObjectConsExpr) bool {
	for _, object := range objects {
		if object == nil {
			return false
		}
		to.Items = append(to.Items, object.Items...)
	}
	slices.SortFunc(to.Items, func(a, b hclsyntax.ObjectConsItem) int {
		return a.KeyExpr.Range().Start.Byte - b.KeyExpr.Range().Start.Byte
	})
	return true
}
