package value

import (
	"testing"

	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/secret"
)

func parse(t *testing.T, text string) Value {
	t.Helper()
	parsed, err := FromJSON([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestJSONKeepsEveryDigitAndCharacter(t *testing.T) {
	const text = `{"id":18446744073709551615,"list":[0.5,true,null],"script":"a && b > c"}`
	if got := parse(t, text).String(); got != text {
		t.Errorf("got %s", got)
	}
	if _, err := FromJSON([]byte(`{"cut`)); err == nil {
		t.Error("a truncated document was accepted")
	}
}

func TestReadingNeverFails(t *testing.T) {
	vm := parse(t, `{"disks": [{"size": "10"}], "labels": {"0": "zero"}}`)
	for path, want := range map[string]string{
		"disks.0.size": "10", "labels.0": "zero", "disks.1.size": "", "disks.-1": "",
		"disks.size": "", "disks.0.size.more": "", "absent.0": "",
	} {
		if got := vm.Get(path).Text(); got != want {
			t.Errorf("%s is %q, want %q", path, got, want)
		}
	}
	if !AfterApply.Get("disks.0").IsAfterApply() || !Unknown.Index(3).IsUnknown() {
		t.Error("part of an unknown is known")
	}
}

func TestEqual(t *testing.T) {
	for _, test := range []struct {
		a, b string
		want bool
	}{
		{`null`, `""`, true}, {`0`, `false`, true}, {`[]`, `{}`, true}, {`10`, `"10"`, true},
		{`{"a": 1, "b": ""}`, `{"a": 1}`, true},
		{`{"a": 1}`, `{"a": 1, "b": 2}`, false},
		{`[1, 2]`, `[2, 1]`, false}, {`[""]`, `[]`, false}, {`"a"`, `null`, false},
		{`[]`, `"a"`, false}, {`{}`, `"a"`, false}, {`[]`, `{"a": 1}`, false},
		{`"` + secret.Digest("salt", "key") + `"`, `"key"`, true},
		{`"` + secret.Digest("salt", "key") + `"`, `"other"`, false},
	} {
		a, b := parse(t, test.a), parse(t, test.b)
		if Equal(a, b) != test.want || Equal(b, a) != test.want {
			t.Errorf("Equal(%s, %s) is not %t both ways", a, b, test.want)
		}
	}
	if Equal(Unknown, Null) || !Equal(Unknown, AfterApply) {
		t.Error("an unknown must equal an unknown and nothing else")
	}
}

func TestAsNumber(t *testing.T) {
	for text, want := range map[string]string{
		"10": "10", "0.50": "0.5", "9007199254740993": "9007199254740993", "ten": `"ten"`, "NaN": `"NaN"`, "inf": `"inf"`,
	} {
		if got := String(text).AsNumber().String(); got != want {
			t.Errorf("%q is %s, want %s", text, got, want)
		}
	}
}

func TestEditsLeaveTheOriginalAlone(t *testing.T) {
	const text = `{"disk":[{"labels":{"a":"1"}}]}`
	vm, label := parse(t, text), addr.Path{}.Attr("disk").Index(0).Attr("labels").Entry("a")
	for want, got := range map[string]Value{
		`{"disk":[{"labels":{"a":"2"}}]}`:  vm.WithAt(label, String("2")),
		`{"disk":[{"labels":{}}]}`:         vm.WithAt(label, Null),
		`{"disk":[{"labels":{"a":"1!"}}]}`: vm.MapStrings(func(text string) string { return text + "!" }),
		text:                               vm.WithAt(addr.Path{}.Attr("disk").Index(1).Attr("size"), Int(1)),
	} {
		if got.String() != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if vm.String() != text || vm.At(label).Text() != "1" {
		t.Errorf("the original became %s", vm)
	}
}

func TestCtyRoundTrip(t *testing.T) {
	const later = "after apply"
	original := parse(t, `{"n": 9007199254740993, "share": 0.6, "list": ["a", true], "none": null}`).
		With("id", AfterApply).With("opaque", Unknown)
	if got := FromCty(ToCty(original, later), later); got.String() != original.String() {
		t.Errorf("got %s, want %s", got, original)
	}
	inMarked := FromCty(cty.TupleVal([]cty.Value{cty.UnknownVal(cty.String)}).Mark(later), later)
	if !inMarked.Index(0).IsAfterApply() {
		t.Errorf("an unknown in a marked list is %s", inMarked)
	}
	if first, _ := original.FirstUnknown(); !first.IsAfterApply() {
		t.Errorf("the first unknown is %s", first)
	}
}
