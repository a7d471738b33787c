package funcs

import (
	"fmt"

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

// decoder decodes each text once, however many instances ask.
func (f files) decoder(decode func(string) (cty.Value, error)) function.Function {
	var decoded cache[string, cty.Value]
	return ofStrings(cty.DynamicPseudoType, func(args []string) (cty.Value, error) {
		value, err := decoded.get(args[0], func() (cty.Value, error) { return decode(args[0]) })
		if path, isFile := f.origins.Load(args[0]); err != nil && isFile {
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
	return ctyyaml.YAMLDecodeFunc.Call([]cty.Value{cty.StringVal(text)})
}
