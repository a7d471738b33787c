package funcs

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/terraform/budget"
)

type scope struct {
	*hcl.EvalContext
	dir  string
	read func(string) ([]byte, error)
}

func newScope(dir string, read func(string) ([]byte, error)) scope {
	return scope{&hcl.EvalContext{Variables: map[string]cty.Value{
		"unknown": cty.DynamicVal,
		"marked":  cty.StringVal("a").Mark("other"),
	}}, dir, read}
}

// withFiles is a scope whose files exist only in its reader.
func withFiles(t *testing.T, files map[string]string) scope {
	dir := t.TempDir()
	return newScope(dir, func(path string) ([]byte, error) {
		if text, ok := files[filepath.Base(path)]; ok && filepath.Dir(path) == dir {
			return []byte(text), nil
		}
		return nil, fs.ErrNotExist
	})
}

func (s scope) eval(t *testing.T, text string) (cty.Value, hcl.Diagnostics) {
	t.Helper()
	expr, diags := hclsyntax.ParseExpression([]byte(text), "", hcl.InitialPos)
	if diags.HasErrors() {
		t.Fatalf("%s: %v", text, diags)
	}
	b := budget.New(0)
	s.Functions = TableWith(s.dir, s.read, b)
	value, diags := b.Value(expr, s.EvalContext)
	if err := b.Refusal(); err != nil {
		diags = diags.Append(&hcl.Diagnostic{Severity: hcl.DiagError, Summary: err.Error()})
	}
	return value, diags
}

func (s scope) must(t *testing.T, text string) cty.Value {
	t.Helper()
	value, diags := s.eval(t, text)
	if diags.HasErrors() {
		t.Fatalf("%s: %v", text, diags)
	}
	return value
}

func TestWhatCannotBeKnownIsNeverGuessed(t *testing.T) {
	s := withFiles(t, map[string]string{"t": `${try(provider::google::name_from_id("a"), "x")}`})
	for _, expr := range []string{
		`timestamp()`, `uuid()`, `bcrypt("a", 4)`, `core::plantimestamp()`, `ephemeralasnull(1)`, `try(uuid(), "x")`,
		`templatefile("t", {})`, `templatefile("t", unknown)`, `file(unknown)`, `yamldecode(unknown)`,
		`can(unknown.a)`, `try([unknown], 1)`, `coalesce(unknown, "a")`, `coalesce(null, uuid())`, `issensitive(unknown)`,
		`lookup(unknown, "a", 1)`, `lookup({}, unknown, 1)`, `element(unknown, 0)`, `element([1], unknown)`,
		`contains(unknown, "a")`, `contains([unknown], "a")`, `contains(["a"], unknown)`, `index([unknown, "a"], "a")`,
		`length(unknown)`, `length(toset([uuid(), "a"]))`, `one(toset([uuid(), "a"]))`, `keys(unknown)`, `values(unknown)`,
		`toset(unknown)`, `tostring(unknown)`, `distinct(unknown)`, `distinct([uuid(), "a"])`, `sort(unknown)`, `sum([unknown])`,
		`alltrue([unknown])`, `anytrue([unknown])`, `transpose({ a = [unknown] })`, `matchkeys([1], [uuid()], ["a"])`,
	} {
		if got := s.must(t, expr); got.IsKnown() {
			t.Errorf("%s = %#v", expr, got)
		}
	}
	for _, expr := range []string{
		`lookup({ a = true, b = unknown }, "a", false)`, `element([true, unknown], 2)`, `contains([unknown, "a"], "a")`,
		`length([unknown]) == 1`, `keys({ a = unknown })[0] == "a"`, `anytrue([unknown, true])`, `coalesce("a", uuid()) == "a"`,
	} {
		if got := s.must(t, expr); !got.RawEquals(cty.True) {
			t.Errorf("%s = %#v, though its result does not depend on the unknown", expr, got)
		}
	}
}

func TestOtherMarksPassThrough(t *testing.T) {
	s := withFiles(t, map[string]string{"a": "x${v}"})
	for _, expr := range []string{
		`nonsensitive(sensitive(marked))`, `issensitive(marked)`, `lookup({ a = 1 }, marked)`, `length(marked)`, `bcrypt(marked)`,
		`contains([marked], "b")`, `coalesce(marked)`, `file(marked)`, `templatefile("a", { v = marked })`, `try([marked, unknown])`,
	} {
		if got := s.must(t, expr); !got.HasMark("other") || got.HasMark(Sensitive) {
			t.Errorf("%s = %#v", expr, got)
		}
	}
	if !s.must(t, `marked`).HasMark("other") {
		t.Error("the argument lost its mark")
	}
}

func TestAFailedDecodeShowsNoContent(t *testing.T) {
	var logged strings.Builder
	log.SetOutput(&logged)
	defer log.SetOutput(os.Stderr)
	encoded := base64.StdEncoding.EncodeToString([]byte("hunter2\xff"))
	_, diags := withFiles(t, nil).eval(t, `base64decode("`+encoded+`")`)
	if shown := logged.String() + diags.Error(); !diags.HasErrors() || strings.Contains(shown, "hunter2") || strings.Contains(shown, encoded) {
		t.Errorf("shown: %s", shown)
	}
}

func TestAFailedDecodeNamesTheFile(t *testing.T) {
	s := withFiles(t, map[string]string{"vms.txt": "a,b\n\t{: ["})
	for _, decoder := range []string{"csvdecode", "jsondecode", "yamldecode"} {
		if _, diags := s.eval(t, decoder+`(file("vms.txt"))`); !strings.Contains(diags.Error(), "vms.txt: ") {
			t.Errorf("%s: %v", decoder, diags)
		}
	}
}

func TestFilesComeFromTheReader(t *testing.T) {
	s := withFiles(t, map[string]string{"a": "edited", "binary": "\xff"})
	const expr = `alltrue([file("a") == "edited", filemd5("a") == md5("edited"), templatefile("./a", {}) == "edited",
		fileexists("a"), !fileexists("b"), !can(file("binary")), filebase64("binary") == "/w=="])`
	if !s.must(t, expr).True() {
		t.Error("a file function went round the reader")
	}
}

func TestRSADecryptReadsWhatWasEncrypted(t *testing.T) {
	key, err := rsa.GenerateKey(rand.Reader, 1024)
	if err != nil {
		t.Fatal(err)
	}
	secret, err := rsa.EncryptPKCS1v15(rand.Reader, &key.PublicKey, []byte("hello")) //nolint:staticcheck // the function's padding
	if err != nil {
		t.Fatal(err)
	}
	text := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})
	if got := withFiles(t, nil).must(t, fmt.Sprintf("rsadecrypt(%q, %q)", base64.StdEncoding.EncodeToString(secret), text)); got.AsString() != "hello" {
		t.Errorf("got %#v", got)
	}
}

func TestLimitsRefuseEvenInsideTry(t *testing.T) {
	bomb := "a0: &a0 [x, x]\n"
	for i := range 40 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	nest := func(open, closer string, depth int) string {
		return strings.Repeat(open, depth) + strings.Repeat(closer, depth)
	}
	s := withFiles(t, map[string]string{
		"fits": nest("[", "]", MaxNesting), "deep": nest("[", "]", MaxNesting+1), "absurd": nest("[", "]", 100_000), "bomb": bomb,
		"self": `${templatefile("self", {})}`, "parens": "${" + nest("(", ")", 1000) + "}",
		"ifs": nest("%{ if true }", "%{ endif }", 1000), "nots": "${" + strings.Repeat("!", 20_000) + "true}",
	})
	s.must(t, `[jsondecode(file("fits")), yamldecode(file("fits"))]`)
	for _, expr := range []string{
		`jsondecode(file("deep"))`, `yamldecode(file("deep"))`, `jsondecode(file("absurd"))`, `yamldecode(file("absurd"))`,
		`yamldecode(file("bomb"))`, `templatefile("self", {})`, `templatefile("parens", {})`, `templatefile("ifs", {})`, `templatefile("nots", {})`,
	} {
		if _, diags := s.eval(t, "can(try("+expr+", 1))"); !strings.Contains(diags.Error(), "over the limit of") {
			t.Errorf("%s: %v", expr, diags)
		}
	}
}

func TestACallPerInstanceDoesNotWalkTheCollection(t *testing.T) {
	const count = 10_000
	vms := map[string]cty.Value{}
	for i := range count {
		vms[fmt.Sprintf("vm%05d", i)] = cty.ObjectVal(map[string]cty.Value{"n": cty.NumberIntVal(int64(i))})
	}
	s := newScope(".", os.ReadFile)
	s.Variables["object"], s.Variables["map"] = cty.ObjectVal(vms), cty.MapVal(vms)
	s.Variables["names"] = s.must(t, `keys(object)`)
	s.Variables["set"] = s.must(t, `toset(names)`)
	s.Variables["secret"] = s.must(t, `sensitive(map)`)
	for _, check := range []string{
		`lookup(object, k, null).n == i`, `lookup(map, k, null).n == i`, `lookup(secret, k).n == i`, `try(object, {})[k].n == i`,
		`element(names, i) == k`, `element(values(map), i).n == i`, `keys(object)[i] == k`, `index(sort(distinct(names)), k) == i`,
		`contains(keys(map), k)`, `contains(set, k)`, `tolist(set)[i] == k`, `tomap(object)[k].n == i`, `length(set) == length(map)`,
	} {
		start := time.Now()
		failed, _ := s.must(t, `length([for i, k in names : k if !(`+check+`)])`).Unmark()
		// Walking takes minutes; not walking, a fraction of a second.
		took := time.Since(start)
		if t.Logf("%s: %v", check, took); !failed.RawEquals(cty.Zero) || took > 15*time.Second {
			t.Errorf("%s failed %#v times in %v", check, failed, took)
		}
	}
}
