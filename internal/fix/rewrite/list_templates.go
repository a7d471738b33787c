package rewrite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/terraform/eval"
)

// piece is a part of a template, with the text that it gives.
type piece struct {
	expr    hclsyntax.Expression
	text    string
	literal bool
}

func piecesOf(template *hclsyntax.TemplateExpr, evaluate func(hclsyntax.Expression) cty.Value) ([]piece, bool) {
	pieces := make([]piece, len(template.Parts))
	for i, part := range template.Parts {
		text, ok := eval.TextOf(evaluate(part))
		if !ok {
			return nil, false
		}
		_, literal := part.(*hclsyntax.LiteralValueExpr)
		pieces[i] = piece{part, text, literal}
	}
	return pieces, true
}

func joinPieces(pieces []piece) string {
	var text strings.Builder
	for _, p := range pieces {
		text.WriteString(p.text)
	}
	return text.String()
}

// editTemplate offers to make a template give text, keeping its interpolations.
func (l *lister) editTemplate(end eval.Place, text string) {
	if call, ok := end.Expr.(*hclsyntax.FunctionCallExpr); ok && call.Name == "templatefile" && len(call.Args) == 2 {
		l.editTemplateFile(end, call, text)
	}
	template, ok := end.Expr.(*hclsyntax.TemplateExpr)
	if !ok {
		return
	}
	pieces, ok := piecesOf(template, func(part hclsyntax.Expression) cty.Value {
		value, _ := end.Scope.Try(part)
		return value
	})
	if !ok {
		return
	}
	file := l.config.File(template.Range().Filename)
	if file == nil {
		return
	}
	heredoc := !file.JSON && strings.HasPrefix(l.files.source(template), "<<")
	for _, literal := range []bool{true, false} {
		for i, p := range slices.Backward(pieces) {
			// A leading var.region or var.prefix means more than this one value.
			editable := p.literal && !heredoc && !file.JSON || !p.literal && (i == len(pieces)-1 || readsEach(p.expr))
			if middle, ok := changedPiece(pieces, i, text); ok && editable && p.literal == literal {
				l.editPiece(end, p, middle)
			}
		}
	}
	for i, p := range pieces {
		// Such a value is better changed than cut off, if the check shows that nothing else reads it.
		if middle, ok := changedPiece(pieces, i, text); ok && !p.literal && i < len(pieces)-1 && !readsEach(p.expr) && middle != "" {
			l.editPiece(end, p, middle)
		}
	}
	if marked, holes, ok := align(pieces, text, file.Bytes); ok && !file.JSON && strings.Contains(text, "\n") {
		l.offerAtPlace(end, noChange, claimSite{siteOf(end), cty.StringVal(marked)}, setTemplate{template, marked, holes})
	}
}

func readsEach(expr hclsyntax.Expression) bool {
	return slices.ContainsFunc(expr.Variables(), func(name hcl.Traversal) bool {
		return name.RootName() == "each" || name.RootName() == "count"
	})
}

// changedPiece returns what one piece must give for the whole to be text.
func changedPiece(pieces []piece, i int, text string) (string, bool) {
	rest, hasPrefix := strings.CutPrefix(text, joinPieces(pieces[:i]))
	middle, hasSuffix := strings.CutSuffix(rest, joinPieces(pieces[i+1:]))
	// New lines belong to the template, not to a value that it mentions.
	return middle, hasPrefix && hasSuffix && (pieces[i].literal || !strings.Contains(middle, "\n"))
}

func (l *lister) editPiece(end eval.Place, p piece, text string) {
	if !p.literal {
		// An exception for a part would be harder to read than one for the whole.
		trail := end.Follow(p.expr, nil)
		trail.Arguments = nil
		l.setAlong(trail, cty.StringVal(text))
		return
	}
	edit := setString{expr: p.expr, text: text}
	if len(end.Hops)+len(end.Guards) == 0 {
		edit.readers = l.goals.population[l.task.goal.instance.Body().Block]
	}
	l.offerAtPlace(end, noChange, claimSite{siteOf(end), cty.StringVal(text)}, edit)
}

// align finds each interpolated value in the new text and puts a marker in
// its place. holes maps the markers to the interpolations' source.
func align(pieces []piece, text string, source []byte) (marked string, holes map[string]string, ok bool) {
	marker := "HOLE"
	for strings.Contains(text, marker) {
		marker += "X"
	}
	var result strings.Builder
	holes = map[string]string{}
	for i, p := range pieces {
		if p.literal {
			continue
		}
		where := p.expr.Range()
		if !strings.HasSuffix(strings.TrimRight(string(source[max(0, where.Start.Byte-8):where.Start.Byte]), " "), "${") {
			return "", nil, false // a directive, or a strip marker
		}
		lead := ""
		if i > 0 && pieces[i-1].literal {
			lead = pieces[i-1].text[strings.LastIndex(pieces[i-1].text, "\n")+1:]
		}
		at := strings.Index(text, lead+p.text)
		if at < 0 && p.text != "" {
			lead, at = "", strings.Index(text, p.text)
		}
		if at < 0 {
			return "", nil, false
		}
		hole := fmt.Sprintf("%s%d_", marker, i)
		holes[hole] = "${" + string(where.SliceBytes(source)) + "}"
		result.WriteString(text[:at+len(lead)] + hole)
		text = text[at+len(lead)+len(p.text):]
	}
	return result.String() + text, holes, true
}

func (l *lister) editTemplateFile(end eval.Place, call *hclsyntax.FunctionCallExpr, text string) {
	value, _ := end.Scope.Try(call.Args[0])
	name, known := eval.TextOf(value)
	variables, _ := end.Scope.Try(call.Args[1])
	// Only a file that has been rendered is known to be within the limits.
	if rendered, ok := end.Scope.Try(call); !ok || !known || !rendered.IsKnown() {
		return
	}
	end.Kind, end.Name, end.File = eval.Data, call.Name, l.config.Abs(name)
	source, _ := l.config.Read(end.File)
	parsed, _ := hclsyntax.ParseTemplate(source, end.File, hcl.InitialPos)
	template, ok := parsed.(*hclsyntax.TemplateExpr)
	if !ok {
		return
	}
	pieces, ok := piecesOf(template, func(part hclsyntax.Expression) cty.Value {
		value, _ := part.Value(&hcl.EvalContext{Variables: entries(variables)})
		return value
	})
	marked, holes, aligned := align(pieces, text, source)
	if !ok || !aligned {
		return
	}
	marked = escapeTemplate.Replace(marked)
	for hole, interpolation := range holes {
		marked = strings.Replace(marked, hole, interpolation, 1)
	}
	l.fill(end, claiming(end, cty.StringVal(marked)))
}
