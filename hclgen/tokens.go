package hclgen

import (
	"sort"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"gcedrift/internal/terraform/piecewise"
	"gcedrift/internal/terraform/splice"
)

// topLevel stands for the opening bracket of a file, which has none.
const topLevel = -1

// tokens is a lexed file with its brackets and quotes paired, by token index.
type tokens struct {
	src    []byte
	all    []piecewise.Token
	closer []int // for a token that opens nothing, itself
	parent []int // the innermost opener around a token
}

func lex(src []byte) tokens {
	all := piecewise.Lex(src) // Bytes reports a file that does not parse
	t := tokens{src, all, make([]int, len(all)), make([]int, len(all))}
	open := topLevel
	for i, token := range all {
		t.closer[i], t.parent[i] = i, open
		switch token.Type {
		case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack, hclsyntax.TokenOParen, hclsyntax.TokenOQuote,
			hclsyntax.TokenOHeredoc, hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
			open = i
		case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen, hclsyntax.TokenCQuote,
			hclsyntax.TokenCHeredoc, hclsyntax.TokenTemplateSeqEnd:
			if open != topLevel {
				t.closer[open], open = i, t.parent[open]
			}
		}
	}
	return t
}

// index finds the token that holds an offset, or else the next.
func (t tokens) index(offset int) int {
	return sort.Search(len(t.all)-1, func(i int) bool { return t.all[i].End() > offset })
}

func (t tokens) at(offset int) piecewise.Token { return t.all[t.index(offset)] }

func (t tokens) span(first, last int) splice.Span {
	return splice.Span{Start: t.all[first].Start(), End: t.all[last].End()}
}

// items splits what a bracket holds at commas, and at line ends too if byLine.
func (t tokens) items(open int, byLine bool) []splice.Item {
	end := len(t.all) - 1
	if open != topLevel {
		end = t.closer[open]
	}
	var items []splice.Item
	inItem := false
	for i := open + 1; i < end; i = t.closer[i] + 1 {
		token := t.all[i]
		if token.Type == hclsyntax.TokenComma || byLine && t.endsLine(token) {
			inItem = false
			continue
		}
		if token.Type == hclsyntax.TokenNewline || token.Type == hclsyntax.TokenComment {
			continue
		}
		if !inItem {
			items, inItem = append(items, splice.Item{Span: t.span(i, i)}), true
		}
		item := &items[len(items)-1]
		item.End, item.EndsLine = t.all[t.closer[i]].End(), token.Type == hclsyntax.TokenOHeredoc
	}
	return items
}

func (t tokens) endsLine(token piecewise.Token) bool {
	return token.Type == hclsyntax.TokenNewline ||
		token.Type == hclsyntax.TokenComment && t.src[token.End()-1] == '\n'
}

func endsInHeredoc(expr string) bool {
	if !strings.Contains(expr, "<<") {
		return false
	}
	all := lex([]byte(expr + "\n")).all
	return len(all) > 2 && all[len(all)-3].Type == hclsyntax.TokenCHeredoc
}
