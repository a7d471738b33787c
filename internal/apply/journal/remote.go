package journal

import (
	"context"
	"errors"

	"gcedrift/internal/terraform/config"
)

// mayPlanRemotely holds for the backends that can run a plan on their own
// server, which then refuses to save it or to take variables.
func (c Change) mayPlanRemotely() bool {
	root, err := config.Inspect(config.Options{Dir: c.Dir, OpenTofu: c.root().isOpenTofu()})
	return err == nil && (root.Backend.Type == "remote" || root.Backend.Type == "cloud")
}

const plannedOnCopy = "The backend may run plans on its own server, " +
	"so this plan ran on a copy of the edited files, with the state that the backend now holds."

// planOnCopy plans the files and the state as they are now, without the backend.
func (a *application) planOnCopy(ctx context.Context) (plan, error) {
	state, err := pull(ctx, a.tool, a.change.Lineage)
	if err != nil {
		return nil, err
	}
	s, err := newStage(ctx, a.change)
	if err != nil {
		return nil, err
	}
	defer s.Remove()
	if err := s.set(state, func(file File) []byte { return file.After }); err != nil {
		return nil, err
	}
	after, err := runPlan(ctx, s.tool, s.vars)
	if err != nil {
		return nil, errors.New(s.Original(err.Error()))
	}
	return after, nil
}
