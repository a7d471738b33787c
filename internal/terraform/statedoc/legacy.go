package statedoc

import (
	"errors"
	"path"
	"slices"

	"github.com/go-json-experiment/json"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/legacy"
)

// ErrConverted is for an entry that a later Terraform has read from a state of 0.11. Pushed, that state would be lost to 0.11.
var ErrConverted = errors.New("its entry was written by Terraform 0.11, and a later release has converted the state on reading it; " +
	"name the root's own Terraform with --terraform-bin")

// IsConverted reports whether ErrConverted applies.
func (e *Entry) IsConverted() bool { return e != nil && e.Instance.Get("attributes_flat") != nil }

// flatState is the modules of a state in format 3. There an Entry is a resource, and its primary object.
type flatState struct {
	modules []*flatModule
	byPath  map[addr.Module]*flatModule
}

type flatModule struct {
	fields    Object
	resources Object
	positions map[string]int
}

func decodeFlat(top Object) (*flatState, error) {
	modules, err := top.list("modules")
	state := &flatState{byPath: map[addr.Module]*flatModule{}}
	for _, fields := range modules {
		var calls []string
		if err := json.Unmarshal(fields.Get("path"), &calls); err != nil {
			return nil, err
		}
		state.add(calls, fields)
	}
	return state, err
}

func (s *flatState) add(calls []string, fields Object) *flatModule {
	module := &flatModule{fields: fields, resources: fields.Child("resources"), positions: map[string]int{}}
	for i, resource := range module.resources {
		module.positions[resource.name] = i
	}
	s.modules, s.byPath[legacy.Module(calls)] = append(s.modules, module), module
	return module
}

func (s *flatState) get(address string) *Entry {
	instance, err := addr.Parse(address)
	module := s.byPath[instance.Module]
	if err != nil || module == nil {
		return nil
	}
	_, key := legacy.Key(instance)
	position, found := module.positions[key]
	if !found {
		return nil
	}
	resource := module.resources[position : position+1].Child(key)
	primary := resource.Child("primary")
	if primary.Text("id") == "" {
		return nil
	}
	resource.set("primary", []byte("null"))
	return &Entry{resource, primary}
}

func (s *flatState) put(address string, entry *Entry) error {
	instance, err := addr.Parse(address)
	if err != nil {
		return err
	}
	if entry != nil && !entry.isFlat() {
		return errors.New("the state is in the format of Terraform 0.11, and this entry is not")
	}
	calls, key := legacy.Key(instance)
	module := s.byPath[instance.Module]
	if module == nil {
		names, _ := json.Marshal(calls) // Strings encode.
		module = s.add(calls, Object{{"path", names}, {"outputs", []byte("{}")}})
	}
	if _, found := module.positions[key]; !found {
		module.positions[key], module.resources = len(module.resources), append(module.resources, member{name: key})
	}
	stored := &module.resources[module.positions[key]]
	resource := Object{*stored}.Child(key)
	if entry != nil && resource == nil {
		resource = slices.Clone(entry.Resource)
	}
	// Deposed objects outlive the current one.
	if deposed, _ := resource.list("deposed"); entry == nil && len(deposed) == 0 {
		stored.value = nil
		return nil
	}
	if resource.set("primary", []byte("null")); entry != nil {
		resource.setChild("primary", entry.Instance)
	}
	stored.value = resource.raw()
	return nil
}

func (s *flatState) encode() []Object {
	var modules []Object
	for _, module := range s.modules {
		fields := slices.Clone(module.fields)
		fields.setChild("resources", slices.DeleteFunc(slices.Clone(module.resources), func(m member) bool { return m.value == nil }))
		modules = append(modules, fields)
	}
	return modules
}

// isFlat holds for an entry of format 3, which has its id beside its attributes too.
func (e *Entry) isFlat() bool { return e.Instance.Get("id") != nil }

// shortID is an id as providers before 3.0 write it: a name, or INSTANCE:DISK for an attachment.
func (b Binding) shortID() string {
	if disk := b.parts["disk"]; disk != "" && b.parts["instance"] != "" {
		return b.parts["instance"] + ":" + disk
	}
	return path.Base(b.String())
}

// fromAttributes fills in the id of a part, where the entry's own is too short to split.
func fromAttributes(template string, attributes Object) (Binding, bool) {
	parts, _ := match(template, template)
	for name := range parts {
		if attributes.Text(name) == "" {
			return Binding{}, false
		}
	}
	return Binding{template, parts}, template != ""
}
