package hclgen

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// Quote returns text as a quoted string on one line. Nothing in it is read as
// a template. Like every string in HCL, it is normalised to Unicode NFC.
func Quote(text string) string {
	quoted := string(hclwrite.TokensForValue(cty.StringVal(text)).Bytes())
	// HCL misreads some runs of these signs before a brace.
	return signRun.ReplaceAllStringFunc(quoted, func(run string) string {
		escape := len(run) - len("$${")
		return escapeSigns.Replace(run[:escape]) + run[escape:]
	})
}

var (
	signRun     = regexp.MustCompile(`[$%]{3,}\{`)
	escapeSigns = strings.NewReplacer("$", `\u0024`, "%", `\u0025`)
)

// templatePart is text as a part of a quoted template. A final $ or % must not
// join the sequence that follows.
func templatePart(text string) string {
	quoted := Quote(text)
	part := quoted[1 : len(quoted)-1]
	safe := strings.TrimRight(part, "$%")
	return safe + escapeSigns.Replace(part[len(safe):])
}

// Key returns text as the key of an object: bare if that is safe, else quoted.
func Key(text string) string {
	switch text {
	case "for", "null", "true", "false":
		return Quote(text)
	}
	// ValidIdentifier overlooks a leading byte-order mark.
	if !hclsyntax.ValidIdentifier(text) || strings.HasPrefix(text, "\ufeff") {
		return Quote(text)
	}
	return text
}

// maxLineList is the longest list, in bytes, that Value keeps on one line.
const maxLineList = 80

// Value returns a formatted expression for a value, safe to place inside any
// other expression. Objects and maps have a line for each key. A value that
// is unknown, infinite or marked (so perhaps secret) is an error.
func Value(value cty.Value) (string, error) {
	text, err := expression(value)
	return string(hclwrite.Format([]byte(text))), err
}

func expression(value cty.Value) (string, error) {
	switch ty := value.Type(); {
	case value.IsMarked():
		return "", errors.New("a marked value cannot be written")
	case !value.IsKnown():
		return "", errors.New("an unknown value cannot be written")
	case value.IsNull():
		return "null", nil
	case ty == cty.String:
		return Quote(value.AsString()), nil
	case ty == cty.Number && value.AsBigFloat().IsInf():
		return "", errors.New("infinity cannot be written")
	case ty.IsPrimitiveType():
		return string(hclwrite.TokensForValue(value).Bytes()), nil
	case value.CanIterateElements():
		return collection(value)
	default:
		return "", fmt.Errorf("a value of type %s cannot be written", ty.FriendlyName())
	}
}

func collection(value cty.Value) (string, error) {
	keyed := value.Type().IsMapType() || value.Type().IsObjectType()
	var items []string
	for it := value.ElementIterator(); it.Next(); {
		key, element := it.Element()
		text, err := expression(element)
		if err != nil {
			return "", err
		}
		if keyed {
			text = Key(key.AsString()) + " = " + text
		}
		items = append(items, text)
	}
	switch line := strings.Join(items, ", "); {
	case keyed && len(items) == 0:
		return "{}", nil
	case keyed:
		return "{\n" + strings.Join(items, "\n") + "\n}", nil
	case strings.Contains(line, "\n") || len(items) > 1 && len(line) > maxLineList:
		return "[\n" + strings.Join(items, ",\n") + ",\n]", nil
	default:
		return "[" + line + "]", nil
	}
}
