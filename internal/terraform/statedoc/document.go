// Package statedoc edits a state of format 3 or 4 without interpreting it, so that
// unknown fields, member order and large numbers all survive.
package statedoc

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/legacy"
)

// Entry is the current object of one resource instance.
type Entry struct {
	// Resource holds the fields that the instances of one block share.
	Resource Object `json:"resource"`
	Instance Object `json:"instance"`
}

// Document is a state that can be edited by address.
type Document struct {
	top       Object
	resources []*resource
	byHeader  map[string]*resource
	current   map[string]*instance
	// flat takes the place of those three in format 3.
	flat *flatState
}

type resource struct {
	header    Object
	instances []*instance
}

type instance struct {
	owner *resource
	// fields is nil once the instance is removed.
	fields Object
}

// Trim removes a byte-order mark and the space around a state.
func Trim(data []byte) []byte { return bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\ufeff"))) }

// Decode reads a state that statefile.Parse accepts and that is not empty.
func Decode(data []byte) (*Document, error) {
	doc := &Document{byHeader: map[string]*resource{}, current: map[string]*instance{}}
	if err := json.Unmarshal(Trim(data), &doc.top); err != nil {
		return nil, err
	}
	if legacy.FormatOf(Trim(data)) == legacy.StateFormat {
		var err error
		doc.flat, err = decodeFlat(doc.top)
		return doc, err
	}
	headers, err := doc.top.list("resources")
	if err != nil {
		return nil, err
	}
	for _, header := range headers {
		instances, err := header.list("instances")
		if err != nil {
			return nil, err
		}
		header.setList("instances", nil)
		owner := doc.resourceFor(header)
		for _, fields := range instances {
			if err := doc.add(owner, fields); err != nil {
				return nil, err
			}
		}
	}
	return doc, nil
}

func (d *Document) resourceFor(header Object) *resource {
	key := header.Text("module") + " " + header.Text("mode") + " " + header.Text("type") + " " + header.Text("name")
	if d.byHeader[key] == nil {
		d.byHeader[key] = &resource{header: header}
		d.resources = append(d.resources, d.byHeader[key])
	}
	return d.byHeader[key]
}

func (d *Document) add(owner *resource, fields Object) error {
	header := owner.header
	block, err := Block(header.Text("module"), header.Text("mode"), header.Text("type"), header.Text("name"))
	if err != nil {
		return err
	}
	if block.Key, err = Key(fields.Get("index_key")); err != nil {
		return err
	}
	added := &instance{owner, fields}
	owner.instances = append(owner.instances, added)
	if fields.Text("deposed") == "" {
		d.current[block.String()] = added
	}
	return nil
}

// Block is the address of a resource that a state describes in parts.
func Block(module, mode, resourceType, name string) (addr.Instance, error) {
	block := addr.Instance{Data: mode == "data", Type: resourceType, Name: name}
	if module == "" {
		return block, nil
	}
	target, err := addr.ParseTarget(module)
	if err != nil || !target.Resource.IsZero() {
		return block, fmt.Errorf("%q is not a module address", module)
	}
	block.Module = target.Module()
	return block, nil
}

// Key reads an index_key.
func Key(raw []byte) (addr.Key, error) {
	switch jsontext.Value(raw).Kind() {
	case 0, 'n':
		return addr.Key{}, nil
	case '"':
		name, err := jsontext.AppendUnquote(nil, raw)
		return addr.StringKey(string(name)), err
	}
	index, err := strconv.Atoi(string(raw))
	if err != nil {
		return addr.Key{}, fmt.Errorf("the instance key %s is neither a string nor a whole number", raw)
	}
	return addr.IntKey(index), nil
}

// Get returns a copy of the entry at a canonical address, or nil.
func (d *Document) Get(address string) *Entry {
	if d.flat != nil {
		return d.flat.get(address)
	}
	found := d.current[address]
	if found == nil {
		return nil
	}
	return &Entry{slices.Clone(found.owner.header), slices.Clone(found.fields)}
}

// Put stores the entry that belongs at an address; nil removes what is there.
func (d *Document) Put(address string, entry *Entry) error {
	if d.flat != nil {
		return d.flat.put(address, entry)
	}
	if entry != nil && entry.isFlat() {
		return errors.New("the entry is in the format of Terraform 0.11, and the state no longer is")
	}
	found := d.current[address]
	switch {
	case found != nil && entry != nil:
		found.fields = entry.Instance
	case found != nil:
		found.fields = nil
		delete(d.current, address)
	case entry != nil:
		return d.add(d.resourceFor(entry.Resource), entry.Instance)
	}
	return nil
}

// Encode writes the state with the next serial, indented as Terraform does.
func (d *Document) Encode() ([]byte, error) {
	serial, err := strconv.ParseUint(string(d.top.Get("serial")), 10, 64)
	if err != nil || serial+1 == 0 {
		return nil, fmt.Errorf("the state's serial (%s) cannot be raised", d.top.Get("serial"))
	}
	top := slices.Clone(d.top)
	top.set("serial", strconv.AppendUint(nil, serial+1, 10))
	var resources []Object
	for _, r := range d.resources {
		if fields, ok := r.encode(); ok {
			resources = append(resources, fields)
		}
	}
	indent := "  "
	if d.flat != nil {
		top.setList("modules", d.flat.encode())
		indent = "    "
	} else {
		top.setList("resources", resources)
	}
	text := top.raw()
	err = text.Indent(jsontext.WithIndent(indent))
	return append(text, '\n'), err
}

// encode reports false for a resource that has lost its last instance.
func (r *resource) encode() (Object, bool) {
	var kept []Object
	for _, each := range r.instances {
		if each.fields != nil {
			kept = append(kept, each.fields)
		}
	}
	fields := slices.Clone(r.header)
	fields.setList("instances", kept)
	return fields, len(kept) > 0 || len(r.instances) == 0
}
