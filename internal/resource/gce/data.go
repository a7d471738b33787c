package gce

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/secret"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

// Query is a data source as the next plan would read it.
type Query struct {
	Type string
	// Config holds the arguments, all known. State is the last reading, or null.
	Config, State value.Value
	Defaults      schema.Place
	Version       schema.Version
	Cloud         *cloud.Index
}

// Answer is what the next plan would read. With neither Attributes nor Failure,
// that is not known.
type Answer struct {
	// Attributes are only those that were worked out afresh.
	Attributes value.Value
	// Failure says why the plan would fail, as when nothing matches.
	Failure string
	// Missing says which object does not exist, where the provider goes on
	// without it. Every attribute is then null, those in Attributes included.
	Missing string
}

// ReadsData reports whether ReadData can answer for a type of data source.
func ReadsData(dataType string) bool {
	_, isList := listSources[dataType]
	return isList || objectSources[dataType] != nil
}

// ReadData reads a data source afresh.
func ReadData(q Query) Answer {
	if read := listSources[q.Type]; read != nil {
		return withoutDigests(read(q))
	}
	source := objectSources[q.Type]
	if source == nil {
		return Answer{}
	}
	t := describedAs(source.like, q.Version)
	object, otherwise := source.find(q, t)
	if otherwise.Missing != "" {
		otherwise.Attributes = source.nulls()
	}
	if object.API.IsNull() {
		return otherwise
	}
	return withoutDigests(Answer{Attributes: source.attributes(q, t, object)})
}

// attributes are what the data source records of the object.
func (s *objectSource) attributes(q Query, t *schema.Type, object cloud.Object) value.Value {
	live, complete := q.Cloud, true
	if t.Collection == "instances" {
		live, complete = withBootDisk(object, live)
	}
	read := t.Refresh(value.Null, object, live)
	attrs := map[string]value.Value{
		"id":        value.String(object.ID),
		"name":      object.API.Attr("name"),
		"project":   value.String(cloud.ParseID(object.ID).Project),
		"self_link": value.String(cloud.Link(object.API.Attr("selfLink").Text())),
	}
	for name := range strings.FieldsSeq(s.shared) {
		if attr := read.Attr(name); !attr.IsNull() && (complete || name != "boot_disk") {
			attrs[name] = attr
		}
	}
	// Unlike a resource, a data source tracks every label.
	if _, hasLabels := attrs["labels"]; hasLabels {
		attrs["labels"] = read.Attr(schema.LiveLabels).Or(attrs["labels"])
	}
	for name, api := range s.own {
		attrs[name] = object.API.Get(api).Or(value.String(""))
	}
	if s.adjust != nil {
		s.adjust(q, object, attrs)
	}
	return value.Object(attrs)
}

func (s *objectSource) nulls() value.Value {
	attrs := map[string]value.Value{}
	for _, name := range slices.AppendSeq(strings.Fields("id name project self_link "+s.shared), maps.Keys(s.own)) {
		attrs[name] = value.Null
	}
	return value.Object(attrs)
}

// withBootDisk is an index that holds a VM's boot disk, if that could be read.
func withBootDisk(vm cloud.Object, live *cloud.Index) (_ *cloud.Index, wasRead bool) {
	id, alone := bootDiskOf(vm), &cloud.Index{}
	if id == "" {
		return alone, false
	}
	disk, _ := live.Find(id)
	return alone.WithObject("disks", id, disk.JSON()), !disk.IsNull()
}

// withoutDigests leaves out what a snapshot holds only as a digest.
func withoutDigests(answer Answer) Answer {
	for name, attr := range answer.Attributes.Attrs() {
		if !strings.Contains(string(attr.JSON()), secret.DigestPrefix) {
			continue
		}
		if name == "id" || name == "self_link" {
			return Answer{}
		}
		answer.Attributes = answer.Attributes.With(name, value.Null)
	}
	return answer
}

type typeOfRelease struct{ name, release string }

// described caches the tables, since a root can have thousands of data sources.
var described sync.Map

func describedAs(name string, v schema.Version) *schema.Type {
	key := typeOfRelease{name, v.String()}
	t, ok := described.Load(key)
	if !ok {
		t, _ = described.LoadOrStore(key, ForRelease(v).Type(name))
	}
	return t.(*schema.Type)
}
