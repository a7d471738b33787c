package datafile

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/zclconf/go-cty/cty"
	"go.yaml.in/yaml/v3"

	"gcedrift/internal/terraform/funcs"
	"gcedrift/internal/terraform/splice"
)

// printer writes canonical values as JSON or YAML.
type printer struct {
	yaml            bool
	cautious        bool // no block scalars
	tight           bool // no spaces after colons and commas
	unit            string
	keyStyle, style yaml.Style
}

func pairsIn(value cty.Value) []pair {
	var pairs []pair
	for key, element := range value.Elements() {
		item := pair{value: element}
		if value.Type().IsObjectType() {
			item.key = new(key.AsString())
		}
		pairs = append(pairs, item)
	}
	return pairs
}

// literal prints a null, a bool or a number.
func literal(value cty.Value) string {
	switch {
	case value.IsNull():
		return "null"
	case value.Type() == cty.Bool:
		return strconv.FormatBool(value.True())
	case value.AsBigFloat().IsInf():
		return strings.NewReplacer("+Inf", ".inf", "-Inf", "-.inf").Replace(value.AsBigFloat().String())
	default:
		return value.AsBigFloat().Text('f', -1)
	}
}

// flow prints a value in brackets: on one line, or spread out at a place.
func (p printer) flow(value cty.Value, spread *splice.Place) string {
	if value.Type() == cty.String {
		return p.quote(value.AsString(), p.style)
	}
	if value.IsNull() || !value.CanIterateElements() {
		return literal(value)
	}
	before, between, after := "", p.spaced(","), ""
	if spread != nil && value.LengthInt() > 0 {
		after = spread.EOL + spread.Indent
		spread = &splice.Place{Indent: spread.Indent + p.unit, EOL: spread.EOL}
		before = spread.EOL + spread.Indent
		between = "," + before
	}
	var items []string
	for _, item := range pairsIn(value) {
		items = append(items, p.flowPair(item, spread))
	}
	inner := before + strings.Join(items, between) + after
	if value.Type().IsObjectType() {
		return "{" + inner + "}"
	}
	return "[" + inner + "]"
}

func (p printer) flowPair(item pair, spread *splice.Place) string {
	if item.key == nil {
		return p.flow(item.value, spread)
	}
	return p.key(*item.key) + p.spaced(":") + p.flow(item.value, spread)
}

func (p printer) spaced(sign string) string {
	if p.tight {
		return sign
	}
	return sign + " "
}

func (p printer) key(text string) string {
	if p.yaml && text == "<<" {
		return `!!str "<<"` // yamldecode merges even a quoted one
	}
	return p.quote(text, p.keyStyle)
}

// plainText is what needs no quotes in any context, unless it resolves to
// another type.
var plainText = regexp.MustCompile(`^[\pL\pN_/]([ :]?[\pL\pN_/.@+=()-])*$`)

func (p printer) quote(text string, style yaml.Style) string {
	switch {
	case !p.yaml:
		return jsonString(text)
	case style == yaml.SingleQuotedStyle && !strings.ContainsFunc(text, unprintable):
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	case style != yaml.DoubleQuotedStyle && plainText.MatchString(text) && (!mayResolve(text) || readsBack([]string{text}, text)):
		return text
	default:
		return strconv.Quote(text) // Go's escapes are all YAML's too
	}
}

func unprintable(r rune) bool { return !unicode.IsPrint(r) }

// readsBack reports whether yamldecode takes these lines for the text.
func readsBack(lines []string, text string) bool {
	value, err := funcs.DecodeYAML("k: " + strings.Join(lines, "\n") + "\n")
	return err == nil && value.RawEquals(cty.ObjectVal(map[string]cty.Value{"k": cty.StringVal(text)}))
}

// block prints a YAML value as what follows its colon or dash, and the lines
// below, indented from that entry.
func (p printer) block(value cty.Value) (head string, lines []string) {
	if value.Type() == cty.String {
		if scalar := p.blockScalar(value.AsString()); scalar != nil {
			return scalar[0], scalar[1:]
		}
	}
	if value.IsNull() || !value.CanIterateElements() || value.LengthInt() == 0 {
		return p.flow(value, nil), nil
	}
	return "", indent(p.blockPairs(pairsIn(value)), p.unit)
}

func (p printer) blockPairs(pairs []pair) []string {
	var lines []string
	for _, item := range pairs {
		head, below := p.block(item.value)
		switch {
		case item.key != nil:
			lines = append(lines, strings.TrimSuffix(p.key(*item.key)+": "+head, " "))
		case head == "":
			below = indent(p.blockPairs(pairsIn(item.value)), "  ")
			below[0] = "-" + below[0][1:]
		default:
			lines = append(lines, "- "+head)
		}
		lines = append(lines, below...)
	}
	return lines
}

// blockScalar returns a header and lines, or nil if text is better quoted.
func (p printer) blockScalar(text string) []string {
	body, complete := strings.CutSuffix(text, "\n")
	wanted := p.style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 || p.style == 0 && strings.Contains(body, "\n")
	if !wanted || p.cautious || strings.ContainsFunc(body, func(r rune) bool { return r != '\n' && r != '\t' && unprintable(r) }) {
		return nil
	}
	headers := []string{"|"}
	if p.style == yaml.FoldedStyle {
		headers = []string{">", "|"}
	}
	for _, header := range headers {
		if !complete {
			header += "-"
		}
		if lines := append([]string{header}, indent(strings.Split(body, "\n"), p.unit)...); body != "" && readsBack(lines, text) {
			return lines
		}
	}
	return nil
}

func indent(lines []string, margin string) []string {
	indented := make([]string, len(lines))
	for i, line := range lines {
		if line != "" {
			indented[i] = margin + line
		}
	}
	return indented
}
