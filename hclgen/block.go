package hclgen

import (
	"strings"

	"gcedrift/internal/terraform/splice"
)

// Block is a new block, as plain data.
type Block struct {
	// Comment, if any, is printed above the block; give it without the #.
	Comment    string
	Type       string
	Labels     []string
	Attributes []Attribute
	Blocks     []Block
}

// Attribute is a new attribute.
type Attribute struct {
	Name string
	// Expr is HCL text, such as var.zone or a result of Quote or Value.
	Expr string
}

// String returns the block as terraform fmt would print it, with a final
// newline. A quoted string of several whole lines becomes a heredoc.
func (b Block) String() string {
	return printer{splice.Place{EOL: "\n"}, "  "}.print(b.source()) + "\n"
}

// source is the block before formatting.
func (b Block) source() string {
	var text strings.Builder
	for line := range strings.Lines(b.Comment) {
		text.WriteString(strings.TrimSpace("# "+line) + "\n")
	}
	text.WriteString(b.Type)
	for _, label := range b.Labels {
		text.WriteString(" " + Quote(label))
	}
	if len(b.Attributes)+len(b.Blocks) == 0 {
		return text.String() + " {}"
	}
	text.WriteString(" {\n")
	for _, attr := range b.Attributes {
		text.WriteString(attr.Name + " = " + strings.TrimSpace(attr.Expr) + "\n")
	}
	for i, nested := range b.Blocks {
		if i > 0 || len(b.Attributes) > 0 {
			text.WriteString("\n")
		}
		text.WriteString(nested.source() + "\n")
	}
	return text.String() + "}"
}
