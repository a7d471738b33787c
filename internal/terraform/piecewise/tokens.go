package piecewise

import (
	"bytes"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"gcedrift/internal/model/parallel"
)

// Format is hclwrite.Format.
func Format(text []byte) []byte {
	if len(text) < large {
		return hclwrite.Format(text)
	}
	// Nothing is aligned across an empty line.
	var pieces [][]byte
	start := 0
	for _, item := range itemsOf(text, piece{0, len(text), 1}) {
		before := text[start:item.from]
		if len(before) >= pieceSize && (bytes.HasSuffix(before, []byte("\n\n")) || bytes.HasSuffix(before, []byte("\n\r\n"))) {
			pieces, start = append(pieces, before), item.from
		}
	}
	if slices.Contains(parallel.Map(pieces, isClosed), false) {
		return hclwrite.Format(text)
	}
	return slices.Concat(parallel.Map(append(pieces, text[start:]), hclwrite.Format)...)
}

// isClosed reports whether a text ends every bracket, string and comment that it begins.
func isClosed(text []byte) bool {
	tokens, _ := hclsyntax.LexConfig(text, "", hcl.InitialPos)
	// The formatter indents by what each line leaves open.
	open := 0
	for _, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack, hclsyntax.TokenOParen:
			open++
		case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen:
			if open--; open < 0 {
				return false
			}
		}
	}
	return open == 0 && endsInCode(tokens)
}

// Lex is hclsyntax.LexConfig, without its errors and without a file's name.
func Lex(text []byte) hclsyntax.Tokens {
	var pieces []piece
	at := piece{line: 1}
	lines := 1
	for line := range bytes.Lines(text) {
		if _, first := indentOf(line); len(text) >= large && at.to-at.from >= pieceSize && startsItem(first) {
			pieces, at = append(pieces, at), piece{at.to, at.to, lines}
		}
		at.to, lines = at.to+len(line), lines+1
	}
	pieces = append(pieces, at)
	lex := func(p piece) hclsyntax.Tokens {
		tokens, _ := hclsyntax.LexConfig(p.in(text), "", p.pos())
		return tokens
	}
	if len(pieces) == 1 {
		return lex(at)
	}
	var all hclsyntax.Tokens
	for i, p := range pieces {
		tokens := lex(p)
		if i < len(pieces)-1 && !endsInCode(tokens) {
			return lex(piece{0, len(text), 1})
		}
		if len(all)+len(tokens) > cap(all) {
			// The rest is likely to be as dense as what has been lexed.
			all = slices.Grow(all, len(tokens)+(len(all)+len(tokens))*(len(text)-p.to)/p.to*9/8)
		}
		// Each piece takes the place of the end of the one before.
		all = append(all[:max(len(all)-1, 0)], tokens...)
	}
	return all
}

// endsInCode is false for tokens that stop within a string or a comment.
func endsInCode(tokens hclsyntax.Tokens) bool {
	open := 0
	for i, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenOQuote, hclsyntax.TokenOHeredoc:
			open++
		case hclsyntax.TokenCQuote, hclsyntax.TokenCHeredoc:
			open--
		case hclsyntax.TokenSlash:
			if tokens[i+1].Type == hclsyntax.TokenStar {
				return false
			}
		case hclsyntax.TokenInvalid, hclsyntax.TokenBadUTF8:
			return false
		}
	}
	return open == 0
}
