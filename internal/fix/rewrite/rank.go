package rewrite

import (
	"cmp"
	"slices"
)

// cost is what ranking knows of a candidate.
type cost struct {
	// distance counts the ways that were found before this one. The lister
	// meets gaps, then the text that sets the value, then places for an exception.
	distance int
	// spelledOut is 1 if a value is written in full where a reference might do.
	spelledOut int
}

// rank puts the candidates of each task in the order in which they are tried.
// It runs once, when the candidates of the whole adoption are listed.
func rank(tasks []*task) {
	for _, t := range tasks {
		slices.SortStableFunc(t.candidates, func(a, b *candidate) int {
			return cmp.Or(cmp.Compare(a.cost.distance, b.cost.distance), cmp.Compare(a.cost.spelledOut, b.cost.spelledOut))
		})
		t.shared = t.sharedEdits()
	}
	// A block's template is the pattern of the instances to come, so it takes a majority to change it.
	support := supportOf(tasks)
	for _, t := range tasks {
		t.candidates = slices.DeleteFunc(t.candidates, func(c *candidate) bool {
			return slices.ContainsFunc(c.edits, func(e edit) bool {
				piece, isPiece := e.(setString)
				return isPiece && piece.readers > 0 && 2*support[motionKey{c.sites[0], piece.text}] <= piece.readers
			})
		})
	}
}
