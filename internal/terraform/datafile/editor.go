package datafile

import (
	"errors"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"gcedrift/hclgen"
	"gcedrift/internal/model/addr"
)

// Editor collects changes to a file. Indexes always mean those of the
// original. A repeated call counts once, and one that fails changes nothing.
type Editor struct {
	file    *File
	root    change
	appends map[*change][]cty.Value // each call's elements
}

// Edit starts a batch of changes.
func (f *File) Edit() *Editor { return &Editor{file: f, appends: map[*change][]cty.Value{}} }

var (
	errConflict  = errors.New("another edit changes the same value differently")
	errInherited = errors.New("the key comes from a YAML merge (<<), so it cannot be removed from one entry")
	errCSV       = errors.New("in a CSV file, only the text of an existing cell can be changed")
)

// Set gives path a value, adding any keys that are missing. A value inherited
// in YAML is overridden where the path first inherits it.
func (e *Editor) Set(path addr.Path, value cty.Value) error {
	keys := e.file.keys(path)
	location, n := e.file.locate(keys)
	value, err := e.file.canonical(value)
	if err == nil && e.file.format == CSV {
		value, err = convert.Convert(value, cty.String)
		if err != nil || value.IsNull() || !location.Found || n.kind != scalar {
			err = errCSV
		}
	}
	if err != nil {
		return e.file.errorAt(n.span.Start, "%w", err)
	}
	c, err := e.reach(keys, func(c *change) bool {
		return c.remove || c.isInside() || c.set != nil && !c.set.RawEquals(value)
	})
	if err == nil {
		c.set = &value
	}
	return err
}

// Append adds elements to the list at path, which may be missing or null.
func (e *Editor) Append(path addr.Path, values ...cty.Value) error {
	keys := e.file.keys(path)
	location, n := e.file.locate(keys)
	elements, err := e.file.canonical(cty.TupleVal(values))
	switch {
	case e.file.format == CSV:
		err = errCSV
	case location.Found && n.kind != sequence && !e.file.valueAt(keys).IsNull():
		err = errors.New("the value is not a list")
	}
	if err != nil {
		return e.file.errorAt(n.span.Start, "%w", err)
	}
	if len(values) == 0 {
		return nil
	}
	c, err := e.reach(keys, func(c *change) bool { return c.isWhole() || n.kind != sequence && len(c.children) > 0 })
	if err == nil && !slices.ContainsFunc(e.appends[c], elements.RawEquals) {
		e.appends[c] = append(e.appends[c], elements)
		c.appended = append(c.appended, elements.AsValueSlice()...)
	}
	return err
}

// Remove removes the key or element at path.
func (e *Editor) Remove(path addr.Path) error {
	keys := e.file.keys(path)
	location, n := e.file.locate(keys)
	if e.file.format == CSV {
		return e.file.errorAt(n.span.Start, "%w", errCSV)
	}
	if !location.Found || len(keys) == 0 {
		return e.file.errorAt(n.span.Start, "there is no %s to remove", path)
	}
	above, parent := e.file.locate(keys[:len(keys)-1])
	if name, ok := keys[len(keys)-1].Name(); ok && !above.Inherited && parent.merged[name] {
		return e.file.errorAt(parent.span.Start, "%w", errInherited)
	}
	c, err := e.reach(keys, func(c *change) bool { return c.set != nil || c.isInside() })
	if err == nil {
		c.remove = true
	}
	return err
}

// reach returns the change at a path, once sure that one can be made there.
func (e *Editor) reach(keys []addr.Key, conflicts func(*change) bool) (*change, error) {
	location, n := e.file.locate(keys)
	for _, missing := range keys[location.Depth:] {
		if _, named := missing.Name(); !named {
			return nil, e.file.errorAt(n.span.Start, "there is no element %s", missing)
		}
	}
	if !location.Found && n.kind != mapping && !e.file.valueAt(keys[:location.Depth]).IsNull() {
		return nil, e.file.errorAt(n.span.Start, "the value is not a map, so it cannot take the key %s", keys[location.Depth])
	}
	if e.root.blocks(keys, conflicts) {
		return nil, e.file.errorAt(n.span.Start, "%w", errConflict)
	}
	c := &e.root
	for _, key := range keys {
		c = c.child(key)
	}
	return c, nil
}

// blocks reports whether earlier changes rule out one at a path below c.
func (c *change) blocks(keys []addr.Key, conflicts func(*change) bool) bool {
	if c == nil {
		return false
	}
	if len(keys) == 0 {
		return conflicts(c)
	}
	_, named := keys[0].Name()
	return c.isWhole() || named && len(c.appended) > 0 || c.children[keys[0]].blocks(keys[1:], conflicts)
}

func (f *File) valueAt(keys []addr.Key) cty.Value {
	value := f.value
	for _, key := range keys {
		value = valueAt(value, key)
	}
	return value
}

// Bytes returns the file with every change made.
func (e *Editor) Bytes() ([]byte, error) {
	// A YAML block scalar can swallow the lines that follow it; quotes cannot.
	for _, cautious := range []bool{false, true} {
		w := newWriter(e.file, cautious)
		edits, err := w.edits(&e.root)
		if err != nil {
			return nil, err
		}
		result, err := hclgen.Apply(e.file.lines.Src, edits)
		if err != nil {
			return nil, err
		}
		for _, candidate := range slices.CompactFunc([][]byte{w.doc.Unpad(result), result}, slices.Equal) {
			if got, err := Parse(e.file.format, candidate); err == nil && e.root.holds(e.file.value, got.value, w.anchored) {
				return candidate, nil
			}
		}
	}
	return nil, errors.New("the edited file would not decode to the intended values")
}
