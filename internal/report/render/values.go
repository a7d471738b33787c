package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/report/render/markup"
	"gcedrift/reconcile"
)

var valueNames = [3]string{"configuration", "state", "live"}

// threeValues shows an attribute's values in the order of valueNames. One
// longer than width is cut down to the place where they begin to differ.
func threeValues(attribute reconcile.Attribute, width int) [3]string {
	shown := [3]string{showValue(attribute.Config), showValue(attribute.State), showValue(attribute.Live)}
	var long [][]rune
	for _, text := range shown {
		if runes := []rune(text); len(runes) > width {
			long = append(long, runes)
		}
	}
	start := max(0, firstDifference(long)-width/3)
	for i, text := range shown {
		shown[i] = excerpt([]rune(text), start, width)
	}
	return shown
}

func showValue(raw json.RawMessage) string {
	var decoded any
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	if decoder.Decode(&decoded) != nil || decoded == nil {
		return "(not set)"
	}
	switch decoded {
	case "(sensitive)", "(known after apply)", "(unknown)":
		return fmt.Sprint(decoded)
	}
	// Encoding again spells out what a first encoder hid, such as \u003e for ">".
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(decoded) != nil {
		return markup.Line(string(raw))
	}
	// Every link starts alike, and would be cut off before it says anything.
	return markup.Line(strings.ReplaceAll(strings.TrimSuffix(text.String(), "\n"), `"`+cloud.Link(""), `"`))
}

// firstDifference is where any two texts first differ, or 0 if none do.
func firstDifference(texts [][]rune) int {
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
