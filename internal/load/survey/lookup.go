package survey

import (
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"gcedrift/gcpclient"
	"gcedrift/internal/drift"
	"gcedrift/internal/model/cloud"
)

// Settle does work on the survey's analyses, such as a repair, which may ask
// what the index cannot answer. It reads that, renews the analyses, the gaps and
// all else in the survey, and does the work again, until nothing more is to be had.
func Settle[Result any](s *Survey, work func() Result) Result {
	for {
		gaps, unchecked := s.Gaps, s.Unchecked
		result := work()
		if s.source.fetch(s.source.index.Missing()) {
			s.compare()
			s.conclude()
		} else if s.noteGaps(); slices.Equal(gaps, s.Gaps) && slices.Equal(unchecked, s.Unchecked) {
			return result
		}
	}
}

// foresee reads what the states' entries and the data sources will ask, so
// that one analysis is usually enough.
func (s *Survey) foresee() {
	var questions []cloud.Question
	for _, root := range s.Roots {
		for _, held := range root.holdings {
			if held.t == nil || held.t.Lookup == "" {
				continue
			}
			// A snapshot shows by this that it has the collection, even if the owner is gone.
			if owner := held.t.Owner(s.source.index.Canonical(held.id)); s.source.index.Covers(owner) {
				questions = append(questions, cloud.Question{Collection: held.t.Lookup, ID: owner})
			}
		}
	}
	s.source.fetch(questions)
	for learnt := s.source.snapshot == nil; learnt; learnt = s.source.fetch(questions) {
		questions = nil
		for _, root := range s.Roots {
			in := root.input
			in.Cloud = s.source.index
			questions = append(questions, drift.Questions(in)...)
		}
	}
}

// reply is what came of a question: an answer, the API's gaps, or why it was not put.
type reply struct {
	cloud.Question
	answer   *gcpclient.Inventory
	gaps     []gcpclient.Gap
	notAsked string
}

// isError is false for a data source's lookup. That is then unknown, which the analysis allows for.
func (r reply) isError() bool { return r.Collection != cloud.Lookups }

// lookupsAtOnce keeps a question about each of 10,000 VMs from taking a goroutine each.
const lookupsAtOnce = 64

// fetch puts the questions that are new, and reports whether the index has gained by it.
func (s *source) fetch(questions []cloud.Question) bool {
	var replies []reply
	for _, question := range questions {
		// The lists have told of a zone that is down, and a question there would only wait for its retries.
		isDown := question.Collection != cloud.Lookups && s.index.IsZoneDown(question.ID)
		if _, wasPut := s.replies[question]; !wasPut && !isDown && !s.index.Answers(question) {
			s.replies[question], replies = reply{}, append(replies, reply{Question: question})
		}
	}
	var asking errgroup.Group
	asking.SetLimit(lookupsAtOnce)
	for i := range replies {
		asking.Go(func() error {
			s.ask(&replies[i])
			return nil
		})
	}
	_ = asking.Wait() // Each reply keeps its own failure.
	var answers []*gcpclient.Inventory
	for _, r := range replies {
		if s.replies[r.Question] = r; r.answer != nil {
			answers = append(answers, r.answer)
		}
	}
	if len(answers) > 0 {
		s.index = s.index.With(s.updateOf(answers)).Watched()
	}
	return len(answers) > 0
}

func (s *source) ask(r *reply) {
	if s.snapshot != nil {
		r.notAsked = fmt.Sprintf("%s does not hold it; take a new snapshot", s.snapshotFile)
		return
	}
	// A public image's project is read as whoever reads the root's own.
	reader := s.demands[cloud.ParseID(r.ID).Project]
	if projects := projectsOf(s.demands); reader == nil && len(projects) > 0 {
		reader = s.demands[projects[0]]
	}
	if reader == nil {
		r.notAsked = "the root uses no project whose credentials could ask"
		return
	}
	client, err := s.client(reader.credentials)
	if err != nil {
		// The reading of that project has reported why.
		r.notAsked = "gcedrift could not sign in"
		return
	}
	var inventory *gcpclient.Inventory
	switch r.Collection {
	case cloud.Lookups:
		inventory = client.Lookup(s.ctx, r.ID, r.Filter)
	case cloud.ImageFamilies:
		inventory = client.ImageFamilies(s.ctx, r.ID)
	case cloud.GroupMembers:
		inventory = client.GroupMembers(s.ctx, r.ID)
	default:
		inventory = client.Details(s.ctx, r.Collection, r.ID)
	}
	if r.gaps = inventory.Gaps; len(r.gaps) == 0 {
		r.answer = inventory
	}
}

func (s *source) answers() (answers []*gcpclient.Inventory) {
	for _, r := range s.replies {
		if r.answer != nil {
			answers = append(answers, r.answer)
		}
	}
	return answers
}

// unanswered are the failed questions that the latest work has asked. One that was
// only foreseen, or asked while another answer was lacking, has cost nothing.
func (s *source) unanswered() (failed []reply) {
	for _, question := range s.index.Missing() {
		if r, wasPut := s.replies[question]; wasPut && r.answer == nil {
			failed = append(failed, r)
		}
	}
	return failed
}
