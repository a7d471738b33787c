package drift

import (
	"slices"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/value"
)

// known is a resource as Terraform last knew it, with what other resources attach to it.
func (s *search) known(resource *Resource) value.Value {
	attrs := resource.State().Or(s.configured(resource))
	for _, attached := range s.parts[resource.ID] {
		part := attached.Type.Part
		blocks := append(slices.Clone(attrs.Attr(part.ListedIn).Items()), part.Entry(attached.State()))
		attrs = attrs.With(part.ListedIn, value.List(blocks...))
	}
	return attrs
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
