package drift

import (
	"slices"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/value"
)

// known is a subject as Terraform last knew it, with what other resources attach to it.
func (s *search) known(subject *Subject) value.Value {
	attrs := subject.State().Or(s.configured(subject))
	for _, attached := range s.parts[subject.ID] {
		part := attached.Type.Part
		attrs = attrs.With(part.ListedIn, value.List(append(slices.Clone(attrs.Attr(part.ListedIn).Items()), part.Entry(attached.State()))...))
	}
	return attrs
}

// configured is a subject's arguments, with the id that a disk would get in the
// place of each reference to one that the state lacks too.
func (s *search) configured(subject *Subject) value.Value {
	config := subject.Config()
	if subject.Entry != nil || subject.Instance == nil || subject.Type.Identity == nil {
		return config
	}
	for _, blockType := range subject.Type.Identity.Slots {
		blocks, _ := subject.Instance.Body().Nested(blockType)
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
