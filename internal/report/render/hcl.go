package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gcedrift/hclgen"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/report/render/markup"
)

// decode gives nil for a value that is not set. Numbers keep their digits.
func decode(raw json.RawMessage) (decoded any) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	if decoder.Decode(&decoded) != nil {
		return nil
	}
	return decoded
}

// inline is a value as an expression on one line.
func inline(v any) string {
	switch v := v.(type) {
	case nil:
		return "null"
	case string:
		if v == "(sensitive)" || v == "(known after apply)" || v == "(unknown)" {
			return v
		}
		// Every link starts alike, and would be cut off before it says anything.
		return markup.Line(hclgen.Quote(strings.TrimPrefix(v, cloud.Link(""))))
	case []any:
		if isBlocks(v) {
			v = each(v, func(block any) any { return withoutUnset(block.(map[string]any)) })
		}
		return "[" + strings.Join(each(v, inline), ", ") + "]"
	case map[string]any:
		if len(v) == 0 {
			return "{}"
		}
		entry := func(key string) string { return keyOf(key) + " = " + inline(v[key]) }
		return "{ " + strings.Join(each(slices.Sorted(maps.Keys(v)), entry), ", ") + " }"
	default:
		return fmt.Sprint(v)
	}
}

func keyOf(key string) string { return markup.Line(hclgen.Key(key)) }

// isBlocks holds for a list of objects, which is how a state keeps nested blocks.
func isBlocks(v any) bool {
	items, _ := v.([]any)
	return len(items) > 0 && !slices.ContainsFunc(items, func(item any) bool {
		_, isObject := item.(map[string]any)
		return !isObject
	})
}

// withoutUnset leaves out the arguments that nobody would write.
func withoutUnset(block map[string]any) map[string]any {
	block = maps.Clone(block)
	maps.DeleteFunc(block, func(_ string, v any) bool {
		items, isList := v.([]any)
		entries, isMap := v.(map[string]any)
		return v == nil || (isList && len(items) == 0) || (isMap && len(entries) == 0) || v == any("")
	})
	return block
}

// blockLines is a block as terraform fmt would lay it out: its arguments, and then its blocks.
func blockLines(name string, block map[string]any, width int) []string {
	arguments := withoutUnset(block)
	var nested []string
	for _, key := range slices.Sorted(maps.Keys(arguments)) {
		if isBlocks(arguments[key]) {
			for _, inner := range arguments[key].([]any) {
				nested = append(nested, blockLines(key, inner.(map[string]any), width)...)
			}
			delete(arguments, key)
		}
	}
	if len(arguments)+len(nested) == 0 {
		return []string{keyOf(name) + " {}"}
	}
	return enclose(keyOf(name)+" {", append(entryLines(arguments, width), nested...), "}")
}

func entryLines(entries map[string]any, most int) (lines []string) {
	keys, widest := slices.Sorted(maps.Keys(entries)), 0
	for _, key := range keys {
		widest = max(widest, min(width(keyOf(key)), most/2))
	}
	for _, key := range keys {
		value := expressionLines(entries[key], most)
		lines = append(append(lines, pad(keyOf(key), widest)+" = "+value[0]), value[1:]...)
	}
	return lines
}

// expressionLines gives a line to each item of a collection that is too wide for one.
func expressionLines(v any, most int) []string {
	line := inline(v)
	if width(line) <= most {
		return []string{line}
	}
	switch v := v.(type) {
	case []any:
		var lines []string
		for _, item := range v {
			lines = append(lines, expressionLines(item, most)...)
			lines[len(lines)-1] += ","
		}
		return enclose("[", lines, "]")
	case map[string]any:
		return enclose("{", entryLines(v, most), "}")
	}
	return []string{line}
}

func enclose(opening string, lines []string, closing string) []string {
	return slices.Concat([]string{opening}, each(lines, func(line string) string { return "  " + line }), []string{closing})
}
