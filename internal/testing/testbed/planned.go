package testbed

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// ExpectPlanned compares evaluated arguments with the "after" of a resource in
// a plan's JSON. The provider may fill in the arguments that are not written.
func ExpectPlanned(t T, path string, arguments map[string]cty.Value, after any) {
	t.Helper()
	block, _ := after.(map[string]any)
	for name, value := range arguments {
		expectPlannedValue(t, path+"."+name, value, block[name])
	}
}

func expectPlannedValue(t T, path string, value cty.Value, planned any) {
	t.Helper()
	value, _ = value.UnmarkDeep()
	mapping, _ := planned.(map[string]any)
	list, _ := planned.([]any)
	switch {
	case !value.IsWhollyKnown() && planned == nil: // the provider may make all of it unknown
	case !value.IsKnown():
		t.Errorf("%s is unknown; the plan has %v", path, planned)
	case value.IsNull():
	case value.Type().IsPrimitiveType():
		if text, _ := convert.Convert(value, cty.String); text.AsString() != fmt.Sprint(planned) {
			t.Errorf("%s is %s; the plan has %v", path, text.AsString(), planned)
		}
	case value.Type().IsMapType() || value.Type().IsObjectType():
		entries := value.AsValueMap()
		ExpectPlanned(t, path, entries, planned)
		for key, entry := range mapping {
			if ours, ok := entries[key]; entry != nil && (!ok || ours.IsNull()) && !strings.HasSuffix(path, "]") {
				t.Errorf("%s lacks %q, which the plan has", path, key)
			}
		}
	case value.LengthInt() != len(list):
		t.Errorf("%s has %d elements; the plan has %v", path, value.LengthInt(), planned)
	default:
		elements := value.AsValueSlice()
		if strings.HasSuffix(path, ".tags") { // a set, which a plan sorts
			slices.SortFunc(elements, func(a, b cty.Value) int { return strings.Compare(a.AsString(), b.AsString()) })
		}
		for i, element := range elements {
			expectPlannedValue(t, fmt.Sprintf("%s[%d]", path, i), element, list[i])
		}
	}
}
