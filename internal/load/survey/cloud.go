package survey

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"gcedrift/gcpclient"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/resource/gce"
)

// Reading is the cloud alone, without a root to compare it with.
type Reading struct {
	Index *cloud.Index
	// Gaps say what could not be read.
	Gaps []string
	// Taken is when a snapshot was made.
	Taken time.Time

	source *source
}

// ReadCloud reads what some types need in every zone of the projects, each with
// its own credentials. Of inputs it uses Inventory and Progress.
func ReadCloud(ctx context.Context, inputs Inputs, projects map[string]gcpclient.Options, types gce.Catalog) (*Reading, error) {
	s, err := newSource(ctx, inputs)
	if err != nil {
		return nil, err
	}
	demands := map[string]*demand{}
	for project, credentials := range projects {
		as := signIn{options: credentials}
		if cloud.IsNumber(project) {
			project = s.projectID(project, func() signIn { return as })
		}
		demands[project] = &demand{credentials: as, types: types}
	}
	s.read(demands, narrow)
	if errors.Is(ctx.Err(), context.Canceled) {
		return nil, errors.New("interrupted")
	}
	reading := &Reading{Index: s.index, Gaps: s.gaps(), source: s}
	if s.snapshot == nil {
		return reading, nil
	}
	reading.Taken = s.snapshot.Taken
	for _, project := range projectsOf(demands) {
		lacks := func(collection string) bool {
			return !s.predates(collection) && !s.index.CoversAll(project, collection)
		}
		if len(reading.Gaps) == 0 && slices.ContainsFunc(types.Collections(), lacks) {
			reading.Gaps = []string{fmt.Sprintf("%s holds only part of project %s; take a new snapshot", inputs.Inventory, project)}
		}
	}
	return reading, nil
}
