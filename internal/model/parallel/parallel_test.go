package parallel

import (
	"slices"
	"strconv"
	"testing"
)

func TestMapKeepsTheOrder(t *testing.T) {
	var items []int
	var want []string
	for i := range 100 {
		if got := Map(items, strconv.Itoa); !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
		items, want = append(items, i), append(want, strconv.Itoa(i))
	}
}
