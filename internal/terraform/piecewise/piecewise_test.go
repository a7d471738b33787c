package piecewise

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
)

// traps are lines that make indentation lie, or that are faults.
var traps = []string{
	"/*", "*/", "# */", "/* x */", "h = <<EOT", "EOT", "k1 = 1", "}", "b {", "o = {", "l = [", "]", ",", "a =", "for k, v in x :",
	`s = "${`, `}"`, "# é", "", "f = merge({", "})", "\ufeffz = 1", `"`, "c = true ? {", "} : {",
}

func randomFile(random *rand.Rand) []byte {
	var lines []string
	var items func(indent string, depth int, isBody bool)
	items = func(indent string, depth int, isBody bool) {
		for range 1 + random.IntN(12-3*depth) {
			name := fmt.Sprint("k", len(lines))
			switch choice := random.IntN(8); {
			case choice < 2 && depth < 3:
				isBlock := isBody && choice == 0
				lines = append(lines, indent+name+map[bool]string{true: " {", false: " = {"}[isBlock])
				items(indent+"  ", depth+1, isBlock)
				lines = append(lines, indent+"}", "")
			case choice == 2 && random.IntN(8) == 0:
				lines = append(lines, indent+name+" = <<EOT", indent+"x = 1", "", indent+"y = {", "EOT")
			default:
				lines = append(lines, indent+name+[]string{` = "é${a.b}"`, "= [1,2] # c", " = f(x)"}[random.IntN(3)])
			}
		}
	}
	items("", 0, true)
	for range random.IntN(3) {
		lines[random.IntN(len(lines))] += "\n" + strings.Repeat("  ", random.IntN(3)) + traps[random.IntN(len(traps))]
	}
	if from, to := random.IntN(len(lines)), random.IntN(len(lines)); random.IntN(4) == 0 && from < to {
		pair := [][2]string{{"/*", "*/"}, {"/*", "# */"}, {"h = <<END", "END"}, {"l = [", "]"}}[random.IntN(4)]
		lines[from], lines[to] = pair[0]+"\n"+lines[from], lines[to]+"\n"+pair[1]
	}
	text := []string{"", "", "\ufeff"}[random.IntN(3)] + strings.Join(lines, "\n") + []string{"\n", "\n", ""}[random.IntN(3)]
	return []byte(strings.ReplaceAll(text, "\n", []string{"\n", "\r\n"}[random.IntN(2)]))
}

func TestPiecesGiveWhatTheWholeGives(t *testing.T) {
	defer func(a, b int) { large, pieceSize = a, b }(large, pieceSize)
	large, pieceSize = 80, 30
	random, cut := rand.New(rand.NewPCG(1, 2)), 0
	const files = 300
	for range files {
		text := randomFile(random)
		if parseByRuns(text, "f") != nil {
			cut++
		}
		got, diags := Parse(text, "f")
		file, wantDiags := hclsyntax.ParseConfig(text, "f", hcl.InitialPos)
		want := file.Body.(*hclsyntax.Body)
		if diags.HasErrors() != wantDiags.HasErrors() ||
			!diags.HasErrors() && (!reflect.DeepEqual(got.Attributes, want.Attributes) || !reflect.DeepEqual(got.Blocks, want.Blocks)) {
			t.Fatalf("parsed otherwise (%v, want %v):\n%s", diags, wantDiags, text)
		}
		if tokens, _ := hclsyntax.LexConfig(text, "", hcl.InitialPos); !slices.EqualFunc(Lex(text), tokens, func(got Token, want hclsyntax.Token) bool {
			return got.Type == want.Type && got.Pos() == want.Range.Start && bytes.Equal(got.In(text), want.Bytes)
		}) {
			t.Fatalf("lexed otherwise:\n%s", text)
		}
		if !bytes.Equal(Format(text), hclwrite.Format(text)) {
			t.Fatalf("formatted otherwise:\n%s", text)
		}
	}
	if cut < files/10 {
		t.Errorf("only %d of %d files were parsed in pieces", cut, files)
	}
}

func TestALargeFileIsParsedOnceForEachPath(t *testing.T) {
	var text []byte
	for i := 0; len(text) <= large; i++ {
		text = fmt.Appendf(text, "name%d = %d\n", i, i)
	}
	first, _ := Parse(text, "a")
	again, _ := Parse(bytes.Clone(text), "a")
	nameless, _ := Parse(text, "")
	other, _ := Parse(text, "b")
	if again != first || nameless != first || other.Attributes["name1"].SrcRange.Filename != "b" {
		t.Errorf("got %p, then %p and %p, and a body of %s", first, again, nameless, other.Attributes["name1"].SrcRange.Filename)
	}
}
