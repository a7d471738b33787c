package revert

import (
	"slices"
	"strings"

	"gcedrift/internal/drift"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

// undone is a live value with some differences taken back.
func undone(live value.Value, differences []drift.Difference) value.Value {
	// Blocks come and go last, innermost first, so that the paths stay true.
	ordered := slices.Clone(differences)
	depth := func(d drift.Difference) int {
		if d.Extent == drift.Block {
			return len(d.Enclosures())
		}
		return 1 << 10
	}
	slices.SortStableFunc(ordered, func(a, b drift.Difference) int { return depth(b) - depth(a) })
	want := live
	for _, d := range ordered {
		path, former := livePath(&d), formerValue(&d)
		switch d.Extent {
		case drift.Whole:
			want = want.WithAt(path, former)
		case drift.MapKey:
			want = want.WithAt(path.Entry(d.Key), former)
		default:
			items := slices.DeleteFunc(slices.Clone(want.At(path).Items()), func(item value.Value) bool {
				return !d.Live.IsNull() && value.Equal(item, d.Live)
			})
			if !former.IsNull() {
				items = append(items, former)
			}
			want = want.WithAt(path, value.List(items...))
		}
	}
	return want
}

// formerValue prefers the state, which has links and defaults in full. In a set
// of blocks, though, nothing says which recorded block goes with a configured one.
func formerValue(d *drift.Difference) value.Value {
	inSet := d.Field.Kind == schema.BlockSet || slices.ContainsFunc(d.Enclosures(), func(e drift.Enclosure) bool {
		return e.Field.Kind == schema.BlockSet
	})
	if inSet || (d.Config.IsNull() && d.Extent != drift.Whole) {
		return d.Config
	}
	return d.State.Or(d.Config)
}

// livePath leads to a difference's field, counting blocks as the live object does.
func livePath(d *drift.Difference) addr.Path {
	path, block := addr.Path{}.Attr(d.Field.Name), d.Block.Live
	for _, enclosure := range d.Enclosures() {
		index := slices.IndexFunc(enclosure.Live.Items(), func(item value.Value) bool { return value.Equal(item, block) })
		path, block = append(addr.Path{}.Attr(enclosure.Field.Name).Index(max(index, 0)), path...), enclosure.Block.Live
	}
	return path
}

// fieldOf is a difference's field as the table spells it: a path with no indexes.
func fieldOf(d *drift.Difference) string {
	field := d.Field.Name
	for _, enclosure := range d.Enclosures() {
		field = enclosure.Field.Name + "." + field
	}
	return field
}

// split parts the differences in some fields from the rest. The fields are
// separated by spaces, and "name.*" is a block and all within it.
func split(differences []drift.Difference, fields string) (covered, rest []drift.Difference) {
	for _, d := range differences {
		field := fieldOf(&d)
		if slices.ContainsFunc(strings.Fields(fields), func(pattern string) bool {
			prefix, isBlock := strings.CutSuffix(pattern, "*")
			return pattern == field || (isBlock && strings.HasPrefix(field+".", prefix))
		}) {
			covered = append(covered, d)
		} else {
			rest = append(rest, d)
		}
	}
	return covered, rest
}

// without lists the texts of one list that another lacks.
func without(texts, others []string) []string {
	return slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return slices.Contains(others, text) })
}

func textsOf(list value.Value, spell func(value.Value) string) []string {
	var texts []string
	for _, item := range list.Items() {
		texts = append(texts, spell(item))
	}
	return texts
}
