package rewrite

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/terraform/eval"
)

var formatVerb = regexp.MustCompile(`%[^a-zA-Z%]*[a-zA-Z%]`)

// editCall offers to make a function such as format, join or lower give text. It tries each
// argument whose value stands in the present result, and leaves it to the check to tell.
func (l *lister) editCall(end eval.Place, text string) {
	call, isCall := end.Expr.(*hclsyntax.FunctionCallExpr)
	result, _ := end.Scope.Try(end.Expr)
	now, isText := eval.TextOf(result)
	if !isCall || !isText || len(call.Args) == 0 || strings.Contains(now+text, "\n") {
		return
	}
	arguments := call.Args
	if call.Name == "format" {
		l.editFormat(end, call.Args[0], now, text)
	}
	if call.Name == "format" || call.Name == "join" {
		arguments = arguments[1:]
	}
	for _, operand := range slices.Backward(operandsIn(arguments)) {
		value, _ := end.Scope.Try(operand)
		if part, _ := eval.TextOf(value); part != "" {
			if changed, ok := changedPart(now, part, text); ok && changed != "" {
				l.editPiece(end, piece{expr: operand}, changed)
			}
		}
	}
}

// editFormat offers to change the text between the verbs of a format that is written out.
func (l *lister) editFormat(end eval.Place, format hclsyntax.Expression, now, text string) {
	value, diags := format.Value(nil)
	written, _ := eval.TextOf(value)
	if diags.HasErrors() {
		return
	}
	at, verbs := 0, append(formatVerb.FindAllStringIndex(written, -1), []int{len(written), len(written)})
	for _, verb := range verbs {
		if changed, ok := changedPart(now, written[at:verb[0]], text); ok && at < verb[0] {
			edited := written[:at] + strings.ReplaceAll(changed, "%", "%%") + written[verb[0]:]
			l.editPiece(end, piece{expr: format}, edited)
		}
		at = verb[1]
	}
}

// changedPart returns what a part of now must become for the whole to be text.
func changedPart(now, part, text string) (string, bool) {
	for _, at := range []int{strings.LastIndex(now, part), strings.Index(now, part)} {
		if at < 0 {
			break
		}
		rest, hasPrefix := strings.CutPrefix(text, now[:at])
		if middle, hasSuffix := strings.CutSuffix(rest, now[at+len(part):]); hasPrefix && hasSuffix {
			return middle, true
		}
	}
	return "", false
}

// operandsIn goes into the calls, lists and templates among some arguments.
func operandsIn(arguments []hclsyntax.Expression) (operands []hclsyntax.Expression) {
	for _, argument := range arguments {
		call, isCall := argument.(*hclsyntax.FunctionCallExpr)
		list, isList := argument.(*hclsyntax.TupleConsExpr)
		template, isTemplate := argument.(*hclsyntax.TemplateExpr)
		switch {
		case isCall && !slices.Contains([]string{"lookup", "try", "coalesce", "element"}, call.Name):
			operands = append(operands, operandsIn(call.Args)...)
		case isList:
			operands = append(operands, operandsIn(list.Exprs)...)
		case isTemplate && !template.IsStringLiteral():
			operands = append(operands, slices.DeleteFunc(slices.Clone(template.Parts), func(part hclsyntax.Expression) bool {
				return len(part.Variables()) == 0
			})...)
		default:
			operands = append(operands, argument)
		}
	}
	return operands
}

// shortestKept is the shortest value that is taken to be a variable's, where it stands in a new text.
const shortestKept = 4

// replaceByTemplate offers to put a template in the place of a call that cannot give a text, as
// yamlencode cannot once a service has laid the document out anew. The names in it stay wired.
func (l *lister) replaceByTemplate(end eval.Place, text string) {
	call, isCall := end.Expr.(*hclsyntax.FunctionCallExpr)
	if !isCall || !strings.HasSuffix(call.Name, "encode") || isJSON(call.Range().Filename) || strings.Contains(text, "HOLE") {
		return
	}
	holes := map[string]string{}
	for i, read := range call.Variables() {
		value, _ := end.Scope.Try(&hclsyntax.ScopeTraversalExpr{Traversal: read, SrcRange: read.SourceRange()})
		part, _ := eval.TextOf(value)
		whole := regexp.MustCompile(`(^|[^\w.:/-])` + regexp.QuoteMeta(part) + `($|[^\w.:/-])`)
		if hole := fmt.Sprintf("HOLE%d_", i); len(part) >= shortestKept && len(whole.FindAllString(text, 2)) == 1 {
			text, holes[hole] = whole.ReplaceAllString(text, "${1}"+hole+"${2}"), "${"+referenceText(read)+"}"
		}
	}
	if len(holes) > 0 {
		l.offerAtPlace(end, noChange, claimSite{siteOf(end), cty.StringVal(text)}, setTemplate{call, text, holes})
	}
}
