package drift

import (
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

// typeAt is the type that describes the resource's object, or its owner, under this id:
// its own, or its counterpart where a zonal disk has become regional or the reverse. It may be nil.
func (s *Resource) typeAt(id string) *schema.Type {
	scope := cloud.ParseID(id).Scope
	if scope == s.Type.Scope {
		return s.Type
	}
	if other := s.Counterpart(); other != nil && other.Scope == scope {
		return other
	}
	return nil
}

// IsRetyped reports whether an adoption has the resource taken for one of its counterpart type.
func (s *Resource) IsRetyped() bool { return s.binding.Type != "" }

// inherited is what an entry of the counterpart type can take over from this one.
func (s *Resource) inherited(prior value.Value) value.Value {
	if !s.IsRetyped() {
		return prior
	}
	kept := map[string]value.Value{}
	for name, attr := range prior.Attrs() {
		if schema.Find(s.Type.Fields, name) != nil || name == schema.TrackedLabels {
			kept[name] = attr
		}
	}
	return value.Object(kept)
}

// Counterpart is the type that the resource's block would have in the other scope, or nil.
func (s *Resource) Counterpart() *schema.Type { return s.provider.Catalog.Type(s.Type.Counterpart) }
