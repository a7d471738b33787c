package survey

import (
	"context"
	"errors"

	"gcedrift/internal/drift"
	"gcedrift/internal/load/backend"
	"gcedrift/internal/model/cloud"
)

// WithoutCloud surveys one root as its state has it. It reads nothing of the cloud, and needs no credentials for it.
func WithoutCloud(ctx context.Context, inputs Inputs) (*Survey, *Root, error) {
	if len(inputs.Dirs) > 1 || inputs.Recursive {
		return nil, nil, ErrOneRoot
	}
	s, err := load(ctx, inputs, Needs{One: true, Workspaces: true})
	if err != nil {
		return nil, nil, err
	}
	root := s.Roots[0]
	in := root.input
	in.Cloud = cloud.New(nil)
	root.Analysis = drift.Analyse(in)
	root.Analysis.Unread = nil
	return s, root, s.refuseForeignVariables()
}

// OtherStates reads the states of a root's other workspaces and environments.
func (s *Survey) OtherStates(root *Root) (states [][]*drift.Entry, err error) {
	if root.Config.Unit != nil {
		return nil, nil
	}
	sources, err := s.statesOf(s.index(root), root.Config.Dir)
	seen := map[string]bool{root.location: true}
	for _, source := range sources {
		workspaces, failure := backend.Workspaces(s.source.ctx, source)
		if !errors.Is(failure, backend.ErrNoState) {
			err = errors.Join(err, failure)
		}
		for _, source.Workspace = range workspaces {
			other := Root{input: drift.Input{Google: root.input.Google}}
			if seen[source.Location()] {
				continue
			}
			seen[source.Location()] = true
			if failure := other.loadState(s.source.ctx, source); failure == nil {
				states = append(states, other.input.State)
			} else if !errors.Is(failure, backend.ErrNoState) {
				err = errors.Join(err, failure)
			}
		}
	}
	return states, err
}
