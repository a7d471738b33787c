package value

import (
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"
)

// record is an object that shares its names with all others of its shape. A
// fleet has few shapes, and a map for each object would take thrice the memory.
type record struct {
	*shape
	values []Value
}

type shape struct {
	names     []string
	positions map[string]int
}

// Objects with more names, or of further shapes, are maps. Their names are data, as those of labels are.
const (
	maxNames  = 256
	maxShapes = 4096
)

var (
	emptyObject = Value{&record{shape: &shape{}}}

	shapesMu sync.RWMutex
	// shapes are by their names in a row.
	shapes = map[string]*shape{}
)

// shapeOf is nil if the members must go into a map.
func shapeOf(spelling []byte, members []member) *shape {
	shapesMu.RLock()
	known, isKnown := shapes[string(spelling)]
	isFull := len(shapes) >= maxShapes
	shapesMu.RUnlock()
	if isKnown || isFull || len(members) > maxNames {
		return known
	}
	made := &shape{positions: make(map[string]int, len(members))}
	for i, m := range members {
		name := strings.Clone(m.name) // It is a slice of a whole document.
		made.names, made.positions[name] = append(made.names, name), i
	}
	if len(made.positions) < len(members) {
		return nil
	}
	shapesMu.Lock()
	defer shapesMu.Unlock()
	shapes[string(spelling)] = made
	return made
}

// All yields the attributes of an object, in no set order.
func (v Value) All() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		switch data := v.data.(type) {
		case map[string]Value:
			for name, attr := range data {
				if !yield(name, attr) {
					return
				}
			}
		case *record:
			for i, name := range data.names {
				if !yield(name, data.values[i]) {
					return
				}
			}
		}
	}
}

// Has reports whether an object has an attribute, even a null one.
func (v Value) Has(name string) bool {
	_, has := v.lookUp(name)
	return has
}

func (v Value) lookUp(name string) (attr Value, has bool) {
	switch data := v.data.(type) {
	case map[string]Value:
		attr, has = data[name]
	case *record:
		if i, found := data.positions[name]; found {
			return data.values[i], true
		}
	}
	return attr, has
}

// Attrs are the attributes of an object, for reading only. It may have to make the map, which All and Has do not.
func (v Value) Attrs() map[string]Value {
	if _, isRecord := v.data.(*record); isRecord {
		return v.copyOfAttrs(0)
	}
	attrs, _ := v.data.(map[string]Value)
	return attrs
}

func (v Value) copyOfAttrs(room int) map[string]Value {
	attrs := make(map[string]Value, max(v.Len(), room))
	maps.Insert(attrs, v.All())
	return attrs
}

// Draft is a copy of an object that is being changed.
type Draft struct {
	object Value
	room   int
}

// Draft starts from v's attributes, if it has any. room is how many the result is likely to have.
func (v Value) Draft(room int) Draft {
	if data, isRecord := v.data.(*record); isRecord {
		return Draft{Value{&record{data.shape, slices.Clone(data.values)}}, room}
	}
	return Draft{Object(v.copyOfAttrs(room)), room}
}

// Set gives an attribute a value, even a null one.
func (d *Draft) Set(name string, attr Value) {
	if data, isRecord := d.object.data.(*record); isRecord {
		if i, has := data.positions[name]; has {
			data.values[i] = attr
			return
		}
		d.object = Object(d.object.copyOfAttrs(d.room))
	}
	d.object.Attrs()[name] = attr
}

// Done is the object. The draft must not be used again.
func (d *Draft) Done() Value { return d.object }
