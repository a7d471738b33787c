package value

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"gcedrift/internal/model/addr"
)

func document(t *testing.T, text string) Value {
	t.Helper()
	v, ok := Document(text)
	if !ok {
		t.Fatalf("%s is no document", text)
	}
	return v
}

func anyValue(depth int) *rapid.Generator[Value] {
	leaves := rapid.SampledFrom([]Value{Null, String(""), String("a"), String("1"), Int(0), Int(1), Bool(false)})
	if depth == 0 {
		return leaves
	}
	inner := anyValue(depth - 1)
	return rapid.OneOf(leaves,
		rapid.Map(rapid.SliceOfN(inner, 0, 4), func(items []Value) Value { return List(items...) }),
		rapid.Map(rapid.MapOfN(rapid.SampledFrom([]string{"a", "b", "c"}), inner, 0, 3), Object))
}

// edited makes the edits at and below a path.
func edited(v Value, path addr.Path, edits []Edit) (result Value, stays bool) {
	var appended []Value
	for _, e := range edits {
		switch {
		case !slices.Equal(e.Path, path):
		case e.Kind == Append:
			appended = append(appended, e.Value)
		default:
			return e.Value, e.Kind == Put
		}
	}
	if v.IsList() {
		var items []Value
		for i, item := range v.Items() {
			if item, stays := edited(item, path.Index(i), edits); stays {
				items = append(items, item)
			}
		}
		return List(append(items, appended...)...), true
	}
	if !v.IsObject() {
		return v, true
	}
	attrs := map[string]Value{}
	for _, key := range []string{"a", "b", "c"} {
		old, had := v.Attrs()[key]
		isNamed := slices.ContainsFunc(edits, func(e Edit) bool { return slices.Equal(e.Path, path.Entry(key)) })
		if attr, stays := edited(old, path.Entry(key), edits); stays && (had || isNamed) {
			attrs[key] = attr
		}
	}
	return Object(attrs), true
}

func TestEditsLeadFromOneValueToTheOther(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		from, to := anyValue(3).Draw(t, "from"), anyValue(3).Draw(t, "to")
		if got, _ := edited(from, nil, Edits(from, to)); !Identical(got, to) {
			t.Fatalf("the edits of %s give %s, want %s", from, got, to)
		}
	})
}

func TestEditsLeaveTheItemsAfterARemovedOneAlone(t *testing.T) {
	from, to := document(t, `[{"a":1,"b":1},{"a":2,"b":2},{"a":3,"b":3}]`), document(t, `[{"a":2,"b":2},{"a":3,"b":4.0}]`)
	edits := Edits(from, to)
	if len(edits) != 2 || edits[0].Kind != Remove || edits[0].Path.String() != "[0]" || edits[1].Path.String() != `[2]["b"]` {
		t.Errorf("the edits are %v", edits)
	}
}

func TestWithoutAddedKeepsWhatCameSinceTheRecord(t *testing.T) {
	got := WithoutAdded(
		document(t, `{"etag":"2","tiles":[{"w":6,"id":"x"},{"w":1,"id":"y"}],"title":"new"}`),
		document(t, `{"tiles":[{"w":4}]}`),
		document(t, `{"etag":"1","tiles":[{"w":4,"id":"x"}]}`))
	if want := document(t, `{"tiles":[{"w":6},{"w":1,"id":"y"}],"title":"new"}`); !Identical(got, want) {
		t.Errorf("got %s, want %s", got, want)
	}
}
