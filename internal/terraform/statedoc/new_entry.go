package statedoc

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/resource/gce"
	"gcedrift/internal/resource/schema"
)

// insertable lists the VMs without an importer, and the disks, which an import cannot always reach. Their schemas have version 0.
func insertable() (names []string) {
	for _, t := range gce.Newest().Having(schema.VM, schema.Disk) {
		if t.NoImport || t.Role == schema.Disk {
			names = append(names, t.Name)
		}
	}
	return names
}

// NewEntry makes an entry from an id and a JSON object of further attributes.
// provider is a source address, such as registry.terraform.io/hashicorp/google.
func NewEntry(address, provider, id string, attributes []byte) (*Entry, error) {
	instance, err := addr.Parse(address)
	if err != nil {
		return nil, err
	}
	if !slices.Contains(insertable(), instance.Type) || instance.Data {
		return nil, errors.New("only a " + strings.Join(insertable(), " or ") + " is inserted; use terraform import")
	}
	var fields Object
	if err := json.Unmarshal(attributes, &fields); err != nil {
		return nil, fmt.Errorf("the attributes must be a JSON object: %w", err)
	}
	t := gce.Named(instance.Type)
	if id != fmt.Sprintf("projects/%s/%s/%s/%s/%s", fields.Text("project"), t.Scope, fields.Text(t.ScopeAttribute()), t.Collection, fields.Text("name")) {
		return nil, fmt.Errorf("the attributes must have the project, %s and name of %s", t.ScopeAttribute(), id)
	}
	fields.setText("id", id)
	entry := &Entry{}
	if instance.Module != "" {
		entry.Resource.setText("module", string(instance.Module))
	}
	entry.Resource.setText("mode", "managed")
	entry.Resource.setText("type", instance.Type)
	entry.Resource.setText("name", instance.Name)
	entry.Resource.setText("provider", "provider["+strconv.Quote(provider)+"]")
	entry = entry.WithKey(instance.Key)
	entry.Instance.set("schema_version", []byte("0"))
	entry.Instance.setChild("attributes", fields)
	return entry, nil
}

// WithKey returns the entry as that of one instance of a count or for_each.
func (e *Entry) WithKey(key addr.Key) *Entry {
	keyed := &Entry{e.Resource, slices.Clone(e.Instance)}
	if index, ok := key.Index(); ok {
		keyed.Instance.set("index_key", strconv.AppendInt(nil, int64(index), 10))
	} else if name, ok := key.Name(); ok {
		keyed.Instance.setText("index_key", name)
	}
	return keyed
}

// InModule returns the entry as one of another module instance.
func (e *Entry) InModule(module addr.Module) *Entry {
	moved := &Entry{slices.Clone(e.Resource), e.Instance}
	if moved.Resource.setText("module", string(module)); module == "" {
		moved.Resource.remove("module")
	}
	return moved
}
