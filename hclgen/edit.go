package hclgen

import (
	"cmp"
	"fmt"
	"slices"
)

// Edit replaces the bytes from Start up to End with Text. It is an insertion
// when the two are equal.
type Edit struct {
	Start, End int
	Text       string
}

// Apply returns a copy of src with the edits made, all at offsets into src.
// Identical edits count once. Insertions at one offset keep their order, and
// come before a replacement that starts there. Overlaps are an error.
func Apply(src []byte, edits []Edit) ([]byte, error) {
	ordered := slices.Clone(edits)
	slices.SortStableFunc(ordered, func(a, b Edit) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End))
	})
	result := make([]byte, 0, len(src))
	done := make(map[Edit]bool, len(edits))
	at := 0
	for _, edit := range ordered {
		switch {
		case done[edit]:
			continue
		case edit.Start < 0 || edit.End < edit.Start || edit.End > len(src):
			return nil, fmt.Errorf("the edit of bytes %d to %d does not fit a text of %d bytes", edit.Start, edit.End, len(src))
		case edit.Start < at:
			return nil, fmt.Errorf("the edit of bytes %d to %d overlaps one that ends at %d", edit.Start, edit.End, at)
		}
		done[edit] = true
		result = append(append(result, src[at:edit.Start]...), edit.Text...)
		at = edit.End
	}
	return append(result, src[at:]...), nil
}
