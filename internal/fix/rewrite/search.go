package rewrite

import (
	"cmp"

	"gcedrift/internal/model/diag"
)

// search tries the candidates of all tasks together, until a trial has no fault.
type search struct {
	files    *rootFiles
	goals    *goalSet
	verifier *verifier
	budget   *budget
}

// progress is what the search has learnt of a task.
type progress struct {
	// failure is why the first candidate that was tried did not pass.
	failure reason
	// suspicion is the first fault for which a candidate was set aside without proof.
	suspicion reason
	// reserve is the first candidate that reaches an unknown value, and doubt
	// names that value. unverified is true once the task has fallen back on it.
	reserve    *candidate
	doubt      reason
	unverified bool
	// exceptedVariable is set if an exception stands in for a new value of that variable from outside.
	exceptedVariable string
}

// run returns the clean trial. Every round before that one uses up a candidate.
func (s *search) run() *trial {
	for _, t := range s.goals.activeTasks() {
		s.settle(t)
	}
	s.exceptOutside()
	for {
		tasks := s.goals.activeTasks()
		result := s.try(tasks)
		blamed := s.judge(tasks, result)
		if len(blamed) == 0 {
			s.explainOutside()
			return result
		}
		for _, t := range tasks {
			if why, ok := blamed[t]; ok {
				t.advance(why)
				s.settle(t)
			}
		}
	}
}

// try applies the current candidates of some tasks, and verifies the result.
func (s *search) try(tasks []*task) *trial {
	s.budget.spend()
	return s.verifier.verify(tasks, applyCandidates(s.files, tasks))
}

// judge names the tasks that must go on to their next candidate.
func (s *search) judge(tasks []*task, result *trial) map[*task]reason {
	if len(result.rejected) > 0 {
		return result.rejected
	}
	blamed := s.verifier.stillNeeded(tasks, result)
	if len(blamed) == 0 && len(result.faults) > 0 {
		b := &blamer{goals: s.goals, budget: s.budget, try: s.try, faults: result.faults, blamed: map[*task]reason{}}
		blamed = b.blame(tasks)
	}
	if len(blamed) == 0 {
		blamed = s.verifier.doubts(tasks)
	}
	return blamed
}

// advance gives up the current candidate. After the last one, the task falls back on its reserve.
func (t *task) advance(why reason) {
	if why.unproven {
		t.suspicion = cmp.Or(t.suspicion, why)
	} else {
		t.failure = cmp.Or(t.failure, why)
	}
	// A wrong Drop destroys, so none is made unverified.
	if why.kind == reachesUnknown && t.op != Drop && t.reserve == nil {
		t.reserve, t.doubt = t.current(), why
	}
	t.candidates = t.candidates[1:]
	if len(t.candidates) == 0 && t.reserve != nil && !t.unverified {
		t.candidates, t.unverified = []*candidate{t.reserve}, true
	}
}

// settle refuses a task's goal if the task has no candidate left in the files.
func (s *search) settle(t *task) {
	switch g := t.goal; {
	case g.refusal != nil:
	case len(t.candidates) == 0:
		g.refusal = s.refusal(t)
	case t.current().strategy == setOutside:
		g.refusal = s.outsideRefusal(t.current().outside.place)
	}
}

func (s *search) warnings(final *trial) []diag.Diagnostic {
	warnings := final.warnings
	for _, t := range s.goals.activeTasks() {
		if name := t.exceptedVariable; name != "" {
			const format = "the exception to var.%s applies in every run of this root, whatever value that run gives it"
			warnings = append(warnings, diag.Newf(diag.SharedConfig, format, name))
		}
		if t.suspicion.unproven {
			warnings = append(warnings,
				diag.New(diag.SearchLimit, s.outOfTrials()+", so some edits may be less direct than they could be; all passed the check"))
		}
	}
	return warnings
}
