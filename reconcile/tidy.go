package reconcile

import (
	"context"
	"errors"
	"path/filepath"
	"sync"

	"gcedrift/internal/apply/journal"
	"gcedrift/internal/drift"
	"gcedrift/internal/fix/repair"
	"gcedrift/internal/fix/rewrite"
	"gcedrift/internal/load/survey"
	"gcedrift/internal/model/masking"
)

// Tidying is the edits that take out what adoptions have added and nothing needs. They
// change no value. Making one changes nothing. Its JSON form is what tidy prints.
type Tidying struct {
	FormatVersion string `json:"format_version" mask:"-"`
	Root          string `json:"root" mask:"-"`
	Workspace     string `json:"workspace" mask:"-"`
	Environment   string `json:"environment,omitempty" mask:"-"`
	// Steps say what the edits do.
	Steps []string   `json:"steps"`
	Files []FileDiff `json:"files"`
	// DiffBase is as in an Adoption.
	DiffBase string   `json:"diff_base" mask:"-"`
	Warnings []Advice `json:"warnings"`

	change journal.Change
}

// Tidy works out the tidying of one root from its configuration and states. It does not read the cloud.
func Tidy(ctx context.Context, inputs Inputs) (*Tidying, error) {
	s, root, err := survey.WithoutCloud(ctx, survey.Inputs(inputs))
	if err != nil {
		return nil, err
	}
	if err := root.NotOnLegacy("tidy", "edit the exceptions by hand"); err != nil {
		return nil, err
	}
	present, analysis := newPresenter(s), root.Analysis
	if problems := root.Problems(); len(problems) > 0 {
		return nil, errors.New(present.mask(problems[0].String()) + "; tidy needs a configuration that it can evaluate")
	}
	tidied := rewrite.Tidy(rewrite.TidyRequest{
		Config: root.Config, Before: analysis.Evaluation, Resolver: analysis.Resolver(), Others: s.Others(root, true),
		State: addressesOf(analysis.Input().State),
		OtherStates: sync.OnceValues(func() (states []rewrite.State, err error) {
			all, err := s.OtherStates(root)
			for _, entries := range all {
				states = append(states, addressesOf(entries))
			}
			return states, err
		}),
	})
	plan := &repair.Plan{Files: tidied.Files, Warnings: tidied.Warnings}
	if root.Config.Unit != nil {
		if err := toUnitFiles(ctx, s, root, inputs, plan); err != nil {
			return nil, errors.New(present.mask(err.Error()))
		}
	}
	tidying := &Tidying{
		FormatVersion: formatVersion, Root: filepath.ToSlash(root.Dir), Workspace: root.Config.Workspace, Environment: root.Config.Environment,
		Steps: append([]string{}, tidied.Steps...), Warnings: present.warnings(root, plan.Warnings), change: changeOf(root, plan, inputs),
	}
	tidying.DiffBase, tidying.Files = present.diffs(plan)
	return masking.Apply(tidying, present.mask), nil
}

// Write makes the edits, all or none, with an undo record. It refuses if a file has changed since it was read.
func (t *Tidying) Write() error { return journal.Write(t.change) }

func addressesOf(entries []*drift.Entry) rewrite.State {
	state := rewrite.State{}
	for _, entry := range entries {
		state[entry.Addr] = entry.Provider
	}
	return state
}
