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

// Token is a quarter the size of HCL's, since an editor holds all of a file's.
type Token struct {
	Type                     hclsyntax.TokenType
	start, end, line, column int32
}

// Start is the offset of the token's first byte.
func (t Token) Start() int { return int(t.start) }

// End is the offset after its last byte.
func (t Token) End() int { return int(t.end) }

// Pos is where it starts.
func (t Token) Pos() hcl.Pos {
	return hcl.Pos{Byte: t.Start(), Line: int(t.line), Column: int(t.column)}
}

// In cuts the token out of the text that was lexed.
func (t Token) In(text []byte) []byte { return text[t.start:t.end] }

// Lex is hclsyntax.LexConfig, without its errors.
func Lex(text []byte) []Token {
	var pieces []piece
	at := piece{line: 1}
	lines := 1
	for line := range bytes.Lines(text) {
		if _, first := indentOf(line); len(text) >= large && at.to-at.from >= pieceSize && startsItem(first) {
			pieces, at = append(pieces, at), piece{at.to, at.to, lines}
		}
		at.to, lines = at.to+len(line), lines+1
	}
	lex := func(p piece) hclsyntax.Tokens {
		tokens, _ := hclsyntax.LexConfig(p.in(text), "", p.pos())
		return tokens
	}
	if len(pieces) == 0 {
		return compact(lex(at))
	}
	lexed := parallel.Map(pieces, func(p piece) []Token {
		if tokens := lex(p); endsInCode(tokens) {
			// The next piece takes the place of this one's end.
			return compact(tokens[:len(tokens)-1])
		}
		return nil
	})
	if slices.ContainsFunc(lexed, func(tokens []Token) bool { return tokens == nil }) {
		return compact(lex(piece{0, len(text), 1}))
	}
	return slices.Concat(append(lexed, compact(lex(at)))...)
}

func compact(tokens hclsyntax.Tokens) []Token {
	all := make([]Token, len(tokens))
	for i, t := range tokens {
		at := t.Range.Start
		all[i] = Token{t.Type, int32(at.Byte), int32(t.Range.End.Byte), int32(at.Line), int32(at.Column)}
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
