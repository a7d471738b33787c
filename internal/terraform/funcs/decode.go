package funcs

import (
	"errors"
	"fmt"
	"regexp"
	"unsafe"

	ctyyaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

func (f files) decodeFuncs() table {
	return table{
		"csvdecode":  f.decoder(func(text string) (cty.Value, error) { return stdlib.CSVDecode(cty.StringVal(text)) }),
		"jsondecode": f.decoder(DecodeJSON),
		"yamldecode": f.decoder(DecodeYAML),
	}
}

// storedText names a text without reading all of it.
type storedText struct {
	start  *byte
	length int
}

// decoder decodes each text once, however many instances ask.
func (f files) decoder(decode func(string) (cty.Value, error)) function.Function {
	var decoded cache[string, cty.Value]
	var byAddress cache[storedText, cty.Value]
	once := func(text string) (cty.Value, error) {
		f.budget.SpendOnText(len(text))
		return decoded.get(text, func() (cty.Value, error) {
			f.budget.Spend(stepsToParse * int64(len(text)))
			value, err := decode(text)
			if err == nil {
				f.budget.Walk(value)
			}
			return value, err
		})
	}
	return ofStrings(cty.DynamicPseudoType, func(args []string) (cty.Value, error) {
		stored := storedText{unsafe.StringData(args[0]), len(args[0])}
		value, err := byAddress.get(stored, func() (cty.Value, error) { return once(args[0]) })
		if err == nil {
			return value, nil
		}
		if path, isFile := f.origins[args[0]]; isFile {
			err = fmt.Errorf("%s: %w", path, err)
		}
		return value, err
	}, "str")
}

// DecodeJSON is jsondecode, with its limit on nesting.
func DecodeJSON(text string) (cty.Value, error) {
	if err := checkJSON(text); err != nil {
		return cty.NilVal, err
	}
	return stdlib.JSONDecode(cty.StringVal(text))
}

// DecodeYAML is yamldecode, with its limits on nesting and on aliases.
func DecodeYAML(text string) (cty.Value, error) {
	if err := checkYAML(text); err != nil {
		return cty.NilVal, err
	}
	value, err := ctyyaml.YAMLDecodeFunc.Call([]cty.Value{cty.StringVal(text)})
	if err != nil {
		// An unquoted password that starts with * or ! is an alias or a tag, which the library would quote.
		err = errors.New(quotedText.ReplaceAllString(err.Error(), `"..."`))
	}
	return value, err
}

var quotedText = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\B'[^']{2,}'\B`)
