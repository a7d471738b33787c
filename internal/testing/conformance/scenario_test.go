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

func TestEveryCardIsDealtEquallyOften(t *testing.T) {
	for dimension, size := range map[string]int{byChange: len(families), byLayout: len(layouts), bySituation: len(situations)} {
		counts := map[string]int{}
		for n := range 3 * size {
			s, err := generate(4, n)
			if err != nil {
				t.Fatal(err)
			}
			counts[s.strata[dimension]]++
		}
		for name, count := range counts {
			if count != 3 {
				t.Errorf("%s %q was dealt %d times in three rounds", dimension, name, count)
			}
		}
	}
}
