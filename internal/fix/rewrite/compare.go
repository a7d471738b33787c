package rewrite

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/eval"
)

// comparison finds where a value differs from what is wanted, as a provider
// would see it: primitives after conversion, and empty the same as null.
type comparison struct {
	// standsFor reports whether got is another spelling of a wanted string.
	standsFor func(want string, got cty.Value) bool
	differ    func(path addr.Path, got cty.Value)
}

func equal(want, got cty.Value) bool { return comparison{}.matches(want, got) }

func (c comparison) matches(want, got cty.Value) bool {
	same := true
	c.differ = func(addr.Path, cty.Value) { same = false }
	c.compare(want, got, nil)
	return same
}

func (c comparison) compare(markedWant, markedGot cty.Value, path addr.Path) {
	want, marks := markedWant.Unmark()
	got, _ := markedGot.Unmark()
	wantText, isText := eval.TextOf(want)
	gotText, gotIsText := eval.TextOf(got)
	switch {
	case !want.IsKnown():
		// What was to be known after apply may become known: it is no longer replaced.
		if got.IsKnown() && !markedWant.HasMark(eval.AfterApply) {
			c.differ(path, markedGot)
		}
	case isText:
		if (!gotIsText || wantText != gotText) && (c.standsFor == nil || !c.standsFor(wantText, got)) {
			c.differ(path, markedGot)
		}
	case gotIsText || !got.IsKnown():
		c.differ(path, markedGot)
	case hasElements(want) && isMapping(want) || want.IsNull() && isMapping(got):
		c.compareMappings(want, got, inherited(marks), path)
	default:
		c.compareLists(markedWant, got, path)
	}
}

func inherited(marks cty.ValueMarks) cty.ValueMarks {
	if _, ok := marks[eval.AfterApply]; ok {
		return cty.NewValueMarks(eval.AfterApply)
	}
	return nil
}

func (c comparison) compareMappings(want, got cty.Value, marks cty.ValueMarks, path addr.Path) {
	if hasElements(got) && !isMapping(got) && got.LengthInt() > 0 {
		c.differ(path, got)
		return
	}
	wanted, found := entries(want), entries(got)
	keys := slices.AppendSeq(slices.Collect(maps.Keys(wanted)), maps.Keys(found))
	slices.Sort(keys)
	// Arguments are at the top and inside an indexed block; all else is a key.
	inBlock := len(path) == 0 || path[len(path)-1].Name == ""
	for _, key := range slices.Compact(keys) {
		next := path.Entry(key)
		if inBlock {
			next = path.Attr(key)
		}
		c.compare(orNull(wanted[key]).WithMarks(marks), orNull(found[key]), next)
	}
}

func (c comparison) compareLists(markedWant, got cty.Value, path addr.Path) {
	want, marks := markedWant.Unmark()
	wanted, found := elements(want), elements(got)
	switch {
	case markedWant.HasMark(anyOrder) || (len(path) == 1 && path[0].Name == "tags" && got.IsWhollyKnown() && want.IsWhollyKnown()):
		missing := slices.ContainsFunc(wanted, func(w cty.Value) bool {
			return !slices.ContainsFunc(found, func(f cty.Value) bool { return c.matches(w, f) })
		})
		extra := slices.ContainsFunc(found, func(f cty.Value) bool {
			return !slices.ContainsFunc(wanted, func(w cty.Value) bool { return c.matches(w, f) })
		})
		// A repeated element matters where the provider keeps a list, as of ports.
		if missing || extra || len(found) > len(wanted) {
			c.differ(path, got)
		}
	case len(wanted) != len(found):
		c.differ(path, got)
	case got.Type().IsSetType() && !want.Type().IsSetType():
		c.compareLists(want.Mark(anyOrder), got, path)
	default:
		for i := range wanted {
			c.compare(wanted[i].WithMarks(inherited(marks)), found[i], path.Index(i))
		}
	}
}

func orNull(value cty.Value) cty.Value {
	if value.Type() == cty.NilType {
		return null
	}
	return value
}

func entries(value cty.Value) map[string]cty.Value {
	if value, _ = value.Unmark(); hasElements(value) && isMapping(value) {
		return value.AsValueMap()
	}
	return nil
}

func elements(value cty.Value) []cty.Value {
	if value, _ = value.Unmark(); hasElements(value) {
		return value.AsValueSlice()
	}
	return nil
}

func valueIn(args cty.Value, path addr.Path) cty.Value { return leaf(args).at(path).value(nil) }

// eachUnknown visits the paths of the unknown parts of a value.
func eachUnknown(value cty.Value, path addr.Path, visit func(addr.Path)) {
	switch value, _ = value.Unmark(); {
	case !value.IsKnown():
		visit(path)
	case value.IsWhollyKnown():
	case isMapping(value):
		for key, element := range value.Elements() {
			eachUnknown(element, path.Attr(key.AsString()), visit)
		}
	case value.Type().IsSetType():
		visit(path)
	default:
		for i, element := range value.AsValueSlice() {
			eachUnknown(element, path.Index(i), visit)
		}
	}
}
