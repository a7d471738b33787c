package drift

import (
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/resource/gce"
	"gcedrift/internal/terraform/eval"
)

// Questions lists what a root's data sources ask that the index cannot answer,
// for much less work than an analysis. The answers may lead to more questions.
func Questions(in Input) []cloud.Question {
	in.Cloud = in.Cloud.Watched()
	p := newPlanner(&in, entriesByAddress(in.State, func(address addr.Instance) addr.Instance { return address }), nil)
	for _, instance := range eval.DataSources(in.Config, p, gce.ReadsData) {
		p.forecast(instance)
	}
	return in.Cloud.Missing()
}

// WithGaps is the same analysis, but whatever builds on it knows that these scopes were not read.
func (a *Analysis) WithGaps(gaps []cloud.Scope) *Analysis {
	doubted, in := *a, *a.input
	in.Cloud = in.Cloud.With(cloud.Update{Gaps: gaps})
	doubted.input = &in
	return &doubted
}
