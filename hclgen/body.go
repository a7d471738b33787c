package hclgen

import (
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"gcedrift/internal/terraform/splice"
)

// body is the content of a block or of the file.
type body struct {
	*splice.List
	indexAt      map[int]int    // of the item that starts at an offset
	lastOfType   map[string]int // index of the last block of each type
	attributeEnd int            // where new attributes go
}

func (e *Editor) bodyOf(block *hclsyntax.Block) (*body, bool) {
	if block == nil {
		return e.bodyAt(topLevel), true
	}
	open, ok := e.opener(block.OpenBraceRange, hclsyntax.TokenOBrace)
	if !ok {
		return nil, false
	}
	return e.bodyAt(open), true
}

func (e *Editor) opener(r hcl.Range, want hclsyntax.TokenType) (int, bool) {
	open := e.tokens.index(r.Start.Byte)
	if token := e.tokens.all[open]; token.Type != want || token.Start() != r.Start.Byte || e.tokens.closer[open] == open {
		e.doc.Fail(0, "the node at %s is not from this file", r)
		return 0, false
	}
	return open, true
}

func (e *Editor) bodyAt(open int) *body {
	if b, ok := e.bodies[open]; ok {
		return b
	}
	span := splice.Span{Start: e.doc.LineStart(0), End: len(e.doc.Src)}
	if open != topLevel {
		span = e.tokens.span(open, e.tokens.closer[open])
	}
	list := e.doc.List(span, splice.Style{Bare: open == topLevel}, func() []splice.Item { return e.tokens.items(open, true) })
	b := &body{List: list, indexAt: map[int]int{}, lastOfType: map[string]int{}}
	leading := true
	for i, item := range b.Items {
		b.indexAt[item.Start] = i
		if blockType, ok := e.blockType(item); ok {
			b.lastOfType[blockType], b.Items[i].Apart = i, true
			leading = leading && b.attributeEnd == 0
		} else if leading {
			b.attributeEnd = i + 1
		}
	}
	e.bodies[open] = b
	return b
}

// blockType is the type of block that an item is or, if dynamic, makes.
func (e *Editor) blockType(item splice.Item) (string, bool) {
	var words []string
	for _, token := range e.tokens.all[e.tokens.index(item.Start):] {
		if token.Type == hclsyntax.TokenIdent || token.Type == hclsyntax.TokenQuotedLit {
			words = append(words, string(token.In(e.doc.Src)))
		}
		if token.Type == hclsyntax.TokenEqual {
			break
		}
		if token.Type == hclsyntax.TokenOBrace && len(words) > 0 {
			return madeType(words[0], words[1:]), true
		}
	}
	return "", false
}

func madeType(blockType string, labels []string) string {
	if blockType == "dynamic" && len(labels) == 1 {
		return labels[0]
	}
	return blockType
}

// AddAttribute adds name = expr to a block, or to the file if block is nil. It
// goes after the first run of attributes, so before the nested blocks that
// follow them; a resource's count goes first. A block on one line is opened.
func (e *Editor) AddAttribute(block *hclsyntax.Block, name, expr string) {
	if b, ok := e.bodyOf(block); ok {
		at := b.attributeEnd
		if name == "count" && block != nil && block.Type == "resource" {
			at = 0
		}
		b.Insert(at, name, expr, e.entry(name, expr, b.List, at))
	}
}

// entry is a new name = expr line. Its equals sign lines up with that of the
// item above if there is room, since no formatter will run on an untidy file.
func (e *Editor) entry(name, expr string, list *splice.List, index int) splice.Addition {
	width := 0
	if index > 0 {
		width = e.nameWidth(list.Items[index-1])
	}
	return splice.Addition{Render: func(place splice.Place) string {
		text := printer{place, e.doc.Unit}.print(name + " = " + expr)
		if rest, ok := strings.CutPrefix(text, name); ok && !strings.Contains(text, "\n") {
			return fmt.Sprintf("%-*s%s", width, name, rest)
		}
		return text
	}}
}

func (e *Editor) nameWidth(item splice.Item) int {
	if !e.doc.StartsLine(item.Start) || e.doc.Line(item.Start) != e.doc.Line(item.End) {
		return 0
	}
	first := e.tokens.index(item.Start)
	equals := e.tokens.all[e.tokens.closer[first]+1]
	if equals.Type != hclsyntax.TokenEqual {
		return 0
	}
	return equals.Pos().Column - e.tokens.all[first].Pos().Column - 1
}

// AddBlock adds blocks to parent, or to the end of the file if parent is nil.
// Nested blocks go after the last of the first one's type, static or dynamic;
// failing that, before lifecycle or at the end.
func (e *Editor) AddBlock(parent *hclsyntax.Block, blocks ...Block) {
	b, ok := e.bodyOf(parent)
	if !ok || len(blocks) == 0 {
		return
	}
	index := len(b.Items)
	if parent != nil {
		if last, ok := b.lastOfType[madeType(blocks[0].Type, blocks[0].Labels)]; ok {
			index = last + 1
		} else if lifecycle, ok := b.lastOfType["lifecycle"]; ok {
			index = lifecycle
		}
	}
	e.insertBlocks(b, index, blocks)
}

// AddBlockBefore adds blocks just above sibling and its comments.
func (e *Editor) AddBlockBefore(sibling *hclsyntax.Block, blocks ...Block) {
	if b, index, ok := e.findInBody(sibling.Range()); ok {
		e.insertBlocks(b, index, blocks)
	}
}

// AddBlockAfter adds blocks just below sibling.
func (e *Editor) AddBlockAfter(sibling *hclsyntax.Block, blocks ...Block) {
	if b, index, ok := e.findInBody(sibling.Range()); ok {
		e.insertBlocks(b, index+1, blocks)
	}
}

func (e *Editor) insertBlocks(b *body, index int, blocks []Block) {
	texts := make([]string, len(blocks))
	for i, block := range blocks {
		texts[i] = block.source()
	}
	e.insertTexts(b.List, index, texts, true)
}

func (e *Editor) insertTexts(list *splice.List, index int, texts []string, apart bool) {
	additions := make([]splice.Addition, len(texts))
	for i, text := range texts {
		additions[i] = splice.Addition{Apart: apart, Render: func(place splice.Place) string {
			return printer{place, e.doc.Unit}.print(text)
		}}
	}
	list.Insert(index, fmt.Sprintf("%d %q", index, texts), "", additions...)
}

func (e *Editor) findInBody(r hcl.Range) (*body, int, bool) {
	b := e.bodyAt(e.tokens.parent[e.tokens.index(r.Start.Byte)])
	index, ok := b.indexAt[r.Start.Byte]
	if !ok {
		e.doc.Fail(0, "the node at %s is not from this file", r)
	}
	return b, index, ok
}

// RemoveAttribute removes an attribute and the comment that ends its line.
// Comments above it stay.
func (e *Editor) RemoveAttribute(attr *hclsyntax.Attribute) {
	if b, index, ok := e.findInBody(attr.Range()); ok {
		b.Remove(index)
	}
}

// RemoveBlock removes a nested or top-level block. Comments above it stay.
func (e *Editor) RemoveBlock(block *hclsyntax.Block) {
	if b, index, ok := e.findInBody(block.Range()); ok {
		b.Remove(index)
	}
}

// MakeDynamic turns a nested block into a dynamic block over the expression
// forEach. Its body, with any changes, becomes the content.
func (e *Editor) MakeDynamic(block *hclsyntax.Block, forEach string) {
	span, ok := e.span(block.Range())
	if !ok {
		return
	}
	if len(block.Labels) > 0 {
		e.doc.Fail(span.Start, "a block with labels cannot be made dynamic")
		return
	}
	outer := e.printerAt(span.Start)
	inner := outer
	inner.Indent += e.doc.Unit
	head := "dynamic " + Quote(block.Type) + " {" + inner.EOL +
		inner.Indent + inner.print("for_each = "+forEach) + inner.EOL + inner.Indent + "content"
	rest := splice.Span{Start: block.TypeRange.End.Byte, End: span.End}
	e.doc.Rewrite(span, head, func() string {
		return head + indentLines(e.doc.Text(rest), e.doc.Unit) + outer.EOL + outer.Indent + "}"
	})
}

// indentLines indents each line after the first, but for those of heredocs.
func indentLines(text, unit string) string {
	t := lex([]byte(text))
	var result strings.Builder
	at := 0
	for i, token := range t.all[:len(t.all)-1] {
		if t.endsLine(token) && t.all[i+1].Type != hclsyntax.TokenNewline {
			result.WriteString(text[at:token.End()] + unit)
			at = token.End()
		}
	}
	return result.String() + text[at:]
}
