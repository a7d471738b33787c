package funcs

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"go.yaml.in/yaml/v3"

	"gcedrift/internal/terraform/budget"
)

const (
	// MaxNesting is how deep a data file or a template may nest.
	MaxNesting = 200
	// MaxFileSize is how many bytes a file may have.
	MaxFileSize = 32 << 20
	// MaxDigits bounds a number as it is written, since reading it takes the square of that.
	MaxDigits = 10_000
)

const (
	maxYAMLValues    = 5_000_000 // with aliases expanded
	maxOperators     = 10_000    // in one ${...} of a template
	maxTemplateDepth = 32
)

var (
	errTooLarge = fmt.Errorf("%w of %d MiB", budget.ErrLimit, MaxFileSize>>20)
	errTooLong  = fmt.Errorf("%w of %d digits in a number", budget.ErrLimit, MaxDigits)
	errTooDeep  = fmt.Errorf("%w of %d levels of nesting", budget.ErrLimit, MaxNesting)
)

// The checks below leave syntax errors to the real decoder.

func checkJSON(text string) error {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	depth := 0
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		switch token {
		case json.Delim('{'), json.Delim('['):
			depth++
		case json.Delim('}'), json.Delim(']'):
			depth--
		}
		if depth > MaxNesting {
			return errTooDeep
		}
		if number, _ := token.(json.Number); len(number) > MaxDigits {
			return errTooLong
		}
	}
	return nil
}

func checkYAML(text string) error {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil && strings.Contains(err.Error(), "exceeded max depth") {
		return errTooDeep
	}
	switch size := measure(&document, map[*yaml.Node]extent{}); {
	case size.digits > MaxDigits:
		return errTooLong
	case size.depth > MaxNesting:
		return errTooDeep
	case size.values > maxYAMLValues:
		return fmt.Errorf("%w of %d values once aliases are expanded", budget.ErrLimit, maxYAMLValues)
	}
	return nil
}

type extent struct{ depth, values, digits int }

// measure gives a node's extent with aliases expanded, without expanding them.
func measure(node *yaml.Node, anchors map[*yaml.Node]extent) extent {
	if node.Kind == yaml.AliasNode {
		return anchors[node.Alias]
	}
	size := extent{values: 1}
	if node.Style&^yaml.TaggedStyle == 0 && strings.Trim(node.Value, "0123456789_.+-eE") == "" {
		size.digits = len(node.Value)
	}
	for _, child := range node.Content {
		inner := measure(child, anchors)
		size.depth, size.digits = max(size.depth, inner.depth), max(size.digits, inner.digits)
		size.values = min(size.values+inner.values, maxYAMLValues+1)
	}
	if node.Kind == yaml.MappingNode || node.Kind == yaml.SequenceNode {
		size.depth++
	}
	if node.Anchor != "" {
		anchors[node] = size
	}
	return size
}

// checkTemplate bounds all that makes HCL's parser or evaluator recurse:
// brackets, directives and chains of operators.
func checkTemplate(text string) error {
	tokens, _ := hclsyntax.LexTemplate([]byte(text), "", hcl.InitialPos)
	brackets, directives, operators := 0, 0, 0
	for i, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenTemplateControl:
			directives = max(0, directives+directiveDepth[string(tokens[i+1].Bytes)])
			brackets++
		case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack, hclsyntax.TokenOParen, hclsyntax.TokenTemplateInterp:
			brackets++
		case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen, hclsyntax.TokenTemplateSeqEnd:
			brackets = max(0, brackets-1)
		}
		if brackets == 0 {
			operators = 0
		} else if len(token.Bytes) > 0 && strings.IndexByte("!-+*/%?&|<>.[", token.Bytes[0]) >= 0 {
			operators++
		}
		if token.Type == hclsyntax.TokenNumberLit && len(token.Bytes) > MaxDigits {
			return errTooLong
		}
		if brackets+directives > MaxNesting {
			return errTooDeep
		}
		if operators > maxOperators {
			return fmt.Errorf("%w of %d operators in one expression", budget.ErrLimit, maxOperators)
		}
	}
	return nil
}

var directiveDepth = map[string]int{"if": 1, "for": 1, "endif": -1, "endfor": -1}
