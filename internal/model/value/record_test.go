package value

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestADecodedObjectActsAsAMapDoes(t *testing.T) {
	for _, size := range []int{0, 1, maxNames, maxNames + 1} {
		attrs := map[string]Value{}
		for i := range size {
			attrs[fmt.Sprint("k", i)] = []Value{Null, Int(int64(i)), List(String("x"))}[i%3]
		}
		made := Object(attrs)
		decoded := parse(t, made.String())
		for _, change := range []func(Value) Value{
			func(v Value) Value { return v.With("k0", Bool(true)) },
			func(v Value) Value { return v.With("k0", Null) },
			func(v Value) Value { return v.With("new", Int(1)).With("k1", Int(2)) },
			func(v Value) Value { return v.MapStrings(strings.ToUpper) },
			// None of those may have changed the original.
			func(v Value) Value { return v },
		} {
			got, want := change(decoded), change(made)
			if !Identical(got, want) || !Identical(want, got) || got.String() != want.String() || !slices.Equal(got.Keys(), want.Keys()) ||
				got.Has("k0") != want.Has("k0") || got.IsEmpty() != want.IsEmpty() || !maps.EqualFunc(got.Attrs(), want.Attrs(), Identical) {
				t.Errorf("got %.200s, want %.200s", got, want)
			}
		}
	}
}

func TestNamesThatRunTogetherAreOtherShapes(t *testing.T) {
	for _, text := range []string{`{"a":1,"bc":2}`, `{"ab":1,"c":2}`, `{"abc":1}`, `{"":{"a":1},"abc":2}`} {
		if got := parse(t, text).String(); got != text {
			t.Errorf("%s decodes as %s", text, got)
		}
	}
}
