package conformance

import (
	"maps"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

func TestScenariosParseAndFollowFromTheSeed(t *testing.T) {
	for n := range 200 {
		first, err := generate(3, n)
		if err != nil {
			t.Fatal(err)
		}
		if second, _ := generate(3, n); !maps.Equal(first.files, second.files) {
			t.Errorf("%s differs between two runs", first)
		}
		for name, text := range first.files {
			if !strings.Contains(name, first.id) {
				t.Errorf("%s: %s could be another scenario's file", first, name)
			}
			_, diagnostics := hclsyntax.ParseConfig([]byte(text), name, hcl.InitialPos)
			if strings.HasSuffix(name, ".tf") && diagnostics.HasErrors() {
				t.Errorf("%s: %v", first, diagnostics)
			}
		}
	}
}
