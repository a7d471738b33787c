package harm

import (
	"math/rand/v2"
	"slices"
)

type dice struct{ *rand.Rand }

// newDice returns the dice for one step of one scenario, so that what a step
// draws does not depend on how much an earlier one drew.
func newDice(seed uint64, scenario, step int) dice {
	return dice{rand.New(rand.NewPCG(seed, uint64(scenario)<<8|uint64(step)))}
}

func (d dice) chance(percent int) bool { return d.IntN(100) < percent }

func oneOf[T any](d dice, options ...T) T { return options[d.IntN(len(options))] }

// other picks a value that is not the current one.
func other[T comparable](d dice, current T, options ...T) T {
	return oneOf(d, slices.DeleteFunc(slices.Clone(options), func(option T) bool { return option == current })...)
}

// option is a row of a table to draw from.
type option[T any] struct {
	name   string
	weight int
	value  T
}

func draw[T any](d dice, table []option[T]) option[T] {
	total := 0
	for _, row := range table {
		total += row.weight
	}
	left := d.IntN(total)
	return table[slices.IndexFunc(table, func(row option[T]) bool {
		left -= row.weight
		return left < 0
	})]
}
