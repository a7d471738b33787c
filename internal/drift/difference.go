package drift

import (
	"slices"
	"strconv"
	"strings"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

// Extent is how much of a field a difference covers.
type Extent int

// An element or block is on one side only; the other side's value is null.
const (
	Whole Extent = iota
	MapKey
	SetElement
	Block
)

// Origin says which of the three values left the other two.
type Origin int

const (
	// Outside is a change to the live object.
	Outside Origin = iota
	// Edit is a change to the configuration that is not yet applied.
	Edit
	// Both is a conflict: all three values differ.
	Both
	// Upstream follows from what the plan does to another resource.
	Upstream
)

// Difference is one place where the provider would find the configuration and
// the live object at odds.
type Difference struct {
	schema.Change
	Field  *schema.Field
	Extent Extent
	// Path counts blocks as the configuration does. For a block that only the
	// live object has, it ends at the block's type.
	Path   addr.Path
	Action schema.Action
	Origin Origin
	// StateOnly means that applying it calls no API.
	StateOnly bool
	// Unwanted means that the configured value cannot be a wanted edit.
	Unwanted bool
	// HidesDrift means that the live value was changed outside Terraform, while the
	// configured one is not known until the apply, which would overwrite it.
	HidesDrift bool
	// Endless, if set, says why the difference is back after every apply.
	Endless string
	// Moving means that the configured value comes from Source, a lookup or an
	// origin that has moved on since the object was made.
	Moving bool
	Source addr.Instance
	// StaysBehind means that the configured value follows the new name or place of Source, and the live one does not.
	StaysBehind bool
	// IsOfMove means that the state can be bound to the moved object only if this is adopted.
	IsOfMove bool
	// Accident, if set, says why the live value is not one to write down.
	Accident string
	// InConflict means that another resource manages the same attachment.
	InConflict bool
	Secret     bool
	// Inherited marks a label that the provider adds to those configured.
	Inherited bool

	// place is Path, and what tells apart the differences that share a Path.
	place string
	frame *frame
}

// Enclosure is a block field that a difference lies in.
type Enclosure struct {
	schema.Change
	Field *schema.Field
	// Parent is the path of the block that holds the field.
	Parent addr.Path
}

// Enclosures lists the block fields around a difference, innermost first.
func (d *Difference) Enclosures() []Enclosure {
	var enclosures []Enclosure
	for f := d.frame; f.parent != nil; f = f.parent {
		change := d.Change
		change.Values, change.Key, change.Block = f.siblings, "", f.parent.Values
		enclosures = append(enclosures, Enclosure{Change: change, Field: f.field, Parent: f.parent.path()})
	}
	return enclosures
}

// Substitute returns the block around a difference that can no longer describe
// the object, and the field beside it that takes its place; or a nil field.
func (d *Difference) Substitute() (Enclosure, *schema.Field) {
	enclosures := d.Enclosures()
	for i, block := range enclosures[:max(len(enclosures)-1, 0)] {
		if block.Field.Instead == nil {
			continue
		}
		if field := schema.Find(enclosures[i+1].Field.Fields, block.Field.Instead(block.Change)); field != nil {
			return block, field
		}
	}
	return Enclosure{}, nil
}

// Parent is the path of the block that holds the difference's field.
func (d *Difference) Parent() addr.Path { return d.frame.path() }

// Overlaps reports whether one difference lies at or inside the other.
func (d *Difference) Overlaps(other *Difference) bool {
	return strings.HasPrefix(d.place, other.place) || strings.HasPrefix(other.place, d.place)
}

// overlapping returns the first of others that overlaps d, or nil.
func (d *Difference) overlapping(others []Difference) *Difference {
	for i := range others {
		if d.Overlaps(&others[i]) {
			return &others[i]
		}
	}
	return nil
}

// frame is one block on the way down a comparison. Paths are built from frames
// only for the few fields that differ.
type frame struct {
	schema.Values
	parent *frame
	field  *schema.Field
	// siblings are all the blocks of the field; index is this one's place in
	// the configuration.
	siblings schema.Values
	index    int
}

func (f *frame) path() addr.Path {
	if f.parent == nil {
		return nil
	}
	return f.parent.path().Attr(f.field.Name).Index(f.index)
}

// floor is the least that a change in this block does: changing one of a set
// of blocks removes it and adds another.
func (f *frame) floor() schema.Action {
	if f.parent == nil {
		return schema.Update
	}
	if f.field.Kind == schema.BlockSet {
		return max(f.field.Action, f.parent.floor())
	}
	return f.parent.floor()
}

// placeOf ends every step with a separator, so that a prefix is a parent.
func placeOf(path addr.Path, detail string) string {
	var place strings.Builder
	for _, step := range path {
		place.WriteString(step.Name + step.Key.String() + "\x00")
	}
	if detail != "" {
		place.WriteString(strconv.Quote(detail) + "\x00")
	}
	return place.String()
}

// worst is what a plan with these differences does.
func worst(differences []Difference) schema.Action {
	action := schema.None
	for i := range differences {
		action = max(action, differences[i].Action)
	}
	return action
}

func anyOf(differences []Difference, holds func(*Difference) bool) bool {
	return slices.ContainsFunc(differences, func(d Difference) bool { return holds(&d) })
}

func isUnevaluated(v value.Value) bool {
	unknown, found := v.FirstUnknown()
	return found && !unknown.IsAfterApply()
}

// WholeValues are those of the whole field that the difference is in.
func (d *Difference) WholeValues() schema.Values {
	name := d.Field.Name
	return schema.Values{Config: d.Block.Config.Attr(name), State: d.Block.State.Attr(name), Live: d.Block.Live.Attr(name)}
}

// IsMistracked holds for a label that differs only in whether the state tracks it.
func (d *Difference) IsMistracked() bool { return d.StateOnly && d.Field.Kind == schema.Labels }

// Detaches reports whether applying the difference takes a disk, a member or a
// reserved address from the object.
func (d *Difference) Detaches() bool {
	if !d.Field.Disrupts || d.Live.IsEmpty() {
		return false
	}
	isHeld := func(field *schema.Field, change schema.Change) bool {
		return !change.Live.IsEmpty() && (field.Link != schema.NoLink || (field.Ephemeral != nil && !field.Ephemeral(change)))
	}
	if d.Extent != Block {
		return isHeld(d.Field, d.Change)
	}
	return slices.ContainsFunc(d.Field.Fields, func(field schema.Field) bool {
		inner := d.Change
		inner.Block, inner.Values = d.Values, schema.Values{Live: d.Live.Attr(field.Name)}
		return field.Disrupts && isHeld(&field, inner)
	})
}
