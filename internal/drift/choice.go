package drift

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/value"
)

// Choice is the attributes that a user has picked. Its zero value picks all.
type Choice struct{ only, except, ignore []*addr.PathPattern }

// NewChoice takes the paths of --only, --except and --ignore.
func NewChoice(only, except, ignore []string) Choice {
	patterns := func(paths []string) (all []*addr.PathPattern) {
		for _, path := range paths {
			all = append(all, addr.NewPathPattern(path))
		}
		return all
	}
	return Choice{patterns(only), patterns(except), patterns(ignore)}
}

// LeavesOut reports whether a difference is not picked. --only does not part a move from its own attributes.
func (c Choice) LeavesOut(d *Difference) bool {
	return !c.Ignores(d) && (d.isAt(c.except) || (len(c.only) > 0 && !d.IsOfMove && !d.isAt(c.only)))
}

// Ignores reports whether something other than Terraform is said to own the attribute.
func (c Choice) Ignores(d *Difference) bool { return d.isAt(c.ignore) }

func (d *Difference) isAt(patterns []*addr.PathPattern) bool {
	return slices.ContainsFunc(patterns, func(p *addr.PathPattern) bool { return p.Matches(d.Path.String()) })
}

// Marks hold what gcedrift last wrote into the configuration, as a digest of the value by a digest of its place.
type Marks map[string]string

// Note records that the live value of a difference is written down.
func (w Marks) Note(d *Difference) {
	if d.Extent == Whole || d.Extent == MapKey {
		w[d.digestOf(value.Null)] = d.digestOf(d.Live)
	}
}

// NoteCollection records what a set or a list of blocks is, once an element of it is adopted. edited is the resource then.
func (w Marks) NoteCollection(d *Difference, edited *Resource) {
	if d.Extent == SetElement || d.Extent == Block {
		whole := d.asWhole()
		w[whole.digestOf(value.Null)] = whole.digestOf(edited.Config().At(whole.Path))
	}
}

// has reports whether the configured value is the one that gcedrift wrote, and so no edit of anyone's.
func (w Marks) has(d *Difference) bool {
	if len(w) > 0 && (d.Extent == SetElement || d.Extent == Block) {
		d = d.asWhole()
	}
	return len(w) > 0 && w[d.digestOf(value.Null)] == d.digestOf(d.Config)
}

func (d *Difference) asWhole() *Difference {
	whole := *d
	whole.Path, whole.Values = d.Parent().Attr(d.Field.Name), d.WholeValues()
	whole.place = placeOf(whole.Path, "")
	return &whole
}

func (d *Difference) digestOf(v value.Value) string {
	return fmt.Sprintf("%.12x", sha256.Sum256(fmt.Appendf(nil, "%q %q %s", d.ID, d.place, v.JSON())))
}
