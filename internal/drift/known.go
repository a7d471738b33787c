package drift

import (
	"cmp"
	"slices"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/value"
)

// known is a resource as Terraform last knew it, with what other resources attach to it.
func (s *search) known(resource *Resource) value.Value {
	attrs := s.withParts(resource, resource.State().Or(s.configured(resource)))
	if resource.Type.Identity.Leaders != "" {
		return s.withLeadersMoved(resource, attrs)
	}
	return attrs
}

func (s *search) withParts(owner *Resource, attrs value.Value) value.Value {
	for _, attached := range s.parts[owner.ID] {
		if part := attached.Type.Part; attached.Entry != nil {
			attrs = withItem(attrs, cmp.Or(part.ListedIn, part.KnownAs), part.Entry(attached.ID, attached.State()))
		}
	}
	return attrs
}

func withItem(attrs value.Value, list string, item value.Value) value.Value {
	return attrs.With(list, value.List(append(slices.Clone(attrs.Attr(list).Items()), item)...))
}

// configured is a resource's arguments, with the id that a disk would get in the
// place of each reference to one that the state lacks too.
func (s *search) configured(resource *Resource) value.Value {
	config := resource.Config()
	if resource.Entry != nil || resource.Instance == nil || resource.Type.Identity == nil {
		return config
	}
	for _, blockType := range resource.Type.Identity.Slots {
		blocks, _ := resource.Instance.Body().Nested(blockType)
		for i, block := range blocks {
			if source := block.Block.Expr("source"); source != nil {
				if disk := s.byAddress[block.Scope.Trace(source, nil).End.Resource]; disk != nil && disk.ID != "" {
					config = config.WithAt(addr.Path{}.Attr(blockType).Index(i).Attr("source"), value.String(disk.ID))
				}
			}
		}
	}
	return config
}

// StateEntries lets the budget of an evaluation grow with the fleet.
func (p *planner) StateEntries() int { return len(p.input.State) }
