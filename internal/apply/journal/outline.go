package journal

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	yaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/value"
	"gcedrift/internal/terraform/eval"
	"gcedrift/internal/terraform/piecewise"
)

// outline is what a file says, as one statement for each value and its place.
// Comments, spacing, line ends and the order of names leave it the same.
type outline map[string]bool

func outlineOf(path string, text []byte) outline {
	text = bytes.ReplaceAll(bytes.TrimPrefix(text, []byte("\ufeff")), []byte("\r\n"), []byte("\n"))
	o := outline{}
	if tree, ok := dataTree(path, text); ok {
		o.addValue("", tree)
	} else if body, problems := piecewise.Parse(text, ""); !problems.HasErrors() {
		o.addBody("", body, text)
	} else {
		seen := map[string]int{}
		for line := range strings.Lines(string(text)) {
			if line = strings.TrimSpace(line); line != "" {
				seen[line]++
				o[fmt.Sprint(seen[line], " ", line)] = true
			}
		}
	}
	return o
}

func dataTree(path string, text []byte) (value.Value, bool) {
	if extension := filepath.Ext(path); extension == ".yaml" || extension == ".yml" {
		decoded, err := yaml.Standard.Unmarshal(text, cty.DynamicPseudoType)
		if err != nil || len(bytes.TrimSpace(text)) == 0 {
			return value.Null, false
		}
		return value.FromCty(decoded, eval.AfterApply), true
	}
	tree, err := value.FromJSON(text)
	return tree, err == nil
}

func (o outline) addValue(place string, v value.Value) {
	switch {
	case v.IsObject():
		o[place+"{}"] = true
		for name, member := range v.Attrs() {
			o.addValue(place+strconv.Quote(name), member)
		}
	case v.IsList():
		o[place+"[]"] = true
		for i, item := range v.Items() {
			o.addValue(fmt.Sprintf("%s[%d]", place, i), item)
		}
	default:
		o[place+"="+v.String()] = true
	}
}

func (o outline) addBody(place string, body *hclsyntax.Body, text []byte) {
	for name, attribute := range body.Attributes {
		o.addExpr(place+strconv.Quote(name), attribute.Expr, text)
	}
	seen := map[string]int{}
	for _, block := range body.Blocks {
		header := fmt.Sprintf("%s/%s%q", place, block.Type, block.Labels)
		if place != "" {
			seen[header]++
			header += strconv.Itoa(seen[header])
		} else {
			// At the top, what a block is about tells it from its namesakes.
			for _, name := range []string{"from", "to", "alias"} {
				if attribute := block.Body.Attributes[name]; attribute != nil && block.Type != "locals" {
					header += wordsOf(attribute.Expr, text)
				}
			}
		}
		// Any file may have a locals block, so only its contents say anything.
		if place != "" || len(block.Labels) > 0 {
			o[header] = true
		}
		o.addBody(header, block.Body, text)
	}
}

func (o outline) addExpr(place string, expr hclsyntax.Expression, text []byte) {
	var parts []hclsyntax.Expression
	switch e := eval.Unwrap(expr).(type) {
	case *hclsyntax.ObjectConsExpr:
		o[place+"{}"] = true
		for _, item := range e.Items {
			o.addExpr(place+wordsOf(item.KeyExpr, text), item.ValueExpr, text)
		}
		return
	case *hclsyntax.TupleConsExpr:
		parts = e.Exprs
	case *hclsyntax.FunctionCallExpr:
		place, parts = place+e.Name, e.Args
	case *hclsyntax.ConditionalExpr:
		place, parts = place+"?", []hclsyntax.Expression{e.Condition, e.TrueResult, e.FalseResult}
	default:
		o[place+"="+wordsOf(e, text)] = true
		return
	}
	o[place+"[]"] = true
	for i, part := range parts {
		o.addExpr(fmt.Sprintf("%s[%d]", place, i), part, text)
	}
}

// layout is the tokens that a formatter or a comment may add or take away.
var layout = []hclsyntax.TokenType{
	hclsyntax.TokenComment, hclsyntax.TokenNewline, hclsyntax.TokenComma, hclsyntax.TokenOQuote, hclsyntax.TokenCQuote, hclsyntax.TokenEOF,
}

func wordsOf(expr hclsyntax.Expression, text []byte) string {
	// The text has been parsed, so it has no error.
	tokens, _ := hclsyntax.LexExpression(expr.Range().SliceBytes(text), "", hcl.InitialPos)
	var words []string
	for _, token := range tokens {
		if !slices.Contains(layout, token.Type) {
			words = append(words, string(token.Bytes))
		}
	}
	return fmt.Sprintf("%q", words)
}
