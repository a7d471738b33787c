package render

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gcedrift/reconcile"
)

var valueNames = [3]string{"configuration", "state", "live"}

const notSet = "(not set)"

// threeValues shows an attribute's values in the order of valueNames, each on one line.
// One longer than width is cut down to the place where they begin to differ.
func threeValues(attribute reconcile.Attribute, width int) [3]string {
	shown := [3]string{showValue(attribute.Config), showValue(attribute.State), showValue(attribute.Live)}
	cutAlike([]*string{&shown[0], &shown[1], &shown[2]}, width)
	return shown
}

func showValue(raw json.RawMessage) string {
	if decoded := decode(raw); decoded != nil {
		return inline(decoded)
	}
	return notSet
}

// lastName finds the name of the block that a path ends in, and its index if it has one.
var lastName = regexp.MustCompile(`([\w-]+)(\[\d+\])?$`)

// threeTexts is threeValues for a format that has room for several lines. Blocks read as they would be written.
func threeTexts(attribute reconcile.Attribute, width int) [3]string {
	var items [3][]string
	name := lastName.FindStringSubmatch(attribute.Path)
	for i, raw := range []json.RawMessage{attribute.Config, attribute.State, attribute.Live} {
		decoded := decode(raw)
		if _, isObject := decoded.(map[string]any); isObject && name != nil && (attribute.IsBlock || name[2] != "") {
			decoded = []any{decoded}
		}
		switch {
		case decoded == nil && attribute.IsBlock:
			// Others of its kind may well be set.
			items[i] = []string{"(no such block)"}
		case decoded == nil:
			items[i] = []string{notSet}
		case isBlocks(decoded) && name != nil:
			items[i] = each(decoded.([]any), func(block any) string {
				return strings.Join(blockLines(name[1], block.(map[string]any), width), "\n")
			})
		default:
			items[i] = []string{strings.Join(expressionLines(decoded, width), "\n")}
		}
	}
	lines := each(withoutSharedBlocks(items), func(blocks []string) []string { return strings.Split(strings.Join(blocks, "\n"), "\n") })
	lines = window(lines)
	cutLongLines(lines, width)
	return [3]string(each(lines, func(lines []string) string { return strings.Join(lines, "\n") }))
}

// withoutSharedBlocks counts the blocks that all three values have, where there are several.
func withoutSharedBlocks(values [3][]string) [][]string {
	holders := map[string]uint8{}
	for i, blocks := range values {
		for _, block := range blocks {
			holders[block] |= 1 << i
		}
	}
	return each(values[:], func(blocks []string) []string {
		own := slices.DeleteFunc(slices.Clone(blocks), func(block string) bool { return holders[block] == 0b111 })
		// Blocks that differ only in their order are all shown.
		if shared := len(blocks) - len(own); shared > 1 && len(holders) > shared {
			return append(own, fmt.Sprintf("# and %d blocks that are the same in all three", shared))
		}
		return blocks
	})
}

// window cuts values of very many lines down to the place where they begin to differ.
func window(values [][]string) [][]string {
	const most = 60
	long := slices.DeleteFunc(slices.Clone(values), func(lines []string) bool { return len(lines) <= most })
	start := max(0, firstDifference(long)-most/6)
	return each(values, func(lines []string) (shown []string) {
		if len(lines) <= most {
			return lines
		}
		if start > 0 {
			shown = append(shown, "# "+count(start, "earlier line"))
		}
		shown = append(shown, lines[start:min(start+most, len(lines))]...)
		if more := len(lines) - start - most; more > 0 {
			shown = append(shown, "# "+count(more, "more line")+"; the JSON report has them all")
		}
		return shown
	})
}

var argumentName = regexp.MustCompile(`^ +(?:(?:[\w-]+|"[^"]{0,100}") += )?`)

// cutLongLines cuts the long values of one argument alike, and spares its name.
func cutLongLines(values [][]string, width int) {
	type cut struct {
		line        *string
		name, value string
	}
	var cuts []*cut
	byName := map[string][]*string{}
	for _, lines := range values {
		for i, line := range lines {
			name := argumentName.FindString(line)
			c := &cut{&lines[i], name, line[len(name):]}
			key := strings.Trim(name, " =")
			cuts, byName[key] = append(cuts, c), append(byName[key], &c.value)
		}
	}
	for _, texts := range byName {
		cutAlike(texts, width)
	}
	for _, c := range cuts {
		*c.line = c.name + c.value
	}
}

func cutAlike(texts []*string, width int) {
	var long [][]rune
	for _, text := range texts {
		if runes := []rune(*text); len(runes) > width {
			long = append(long, runes)
		}
	}
	start := max(0, firstDifference(long)-width/3)
	for _, text := range texts {
		*text = excerpt([]rune(*text), start, width)
	}
}

// firstDifference is where any two texts first differ, or 0 if none do.
func firstDifference[T comparable](texts [][]T) int {
	if len(texts) == 0 {
		return 0
	}
	for at := 0; at <= len(texts[0]); at++ {
		for _, other := range texts[1:] {
			ended, otherEnded := at == len(texts[0]), at == len(other)
			if ended != otherEnded || (!ended && other[at] != texts[0][at]) {
				return at
			}
		}
	}
	return 0
}

func excerpt(text []rune, start, width int) string {
	if len(text) <= width {
		return string(text)
	}
	shown := string(text[start:min(start+width, len(text))])
	if start > 0 {
		shown = "..." + shown
	}
	if start+width < len(text) {
		shown += "..."
	}
	return fmt.Sprintf("%s (%d characters)", shown, len(text))
}
