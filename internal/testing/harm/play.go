package harm

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"gcedrift/internal/testing/testbed"
)

// run is a scenario being played.
type run struct {
	*scenario
	t                 testing.TB
	keep              keeper
	bed               *testbed.Bed
	operator          *operator
	turn              *turn
	ended, everEdited bool
	// controlFrom, unless it is noControl, is the round from which the user's edits are applied with no drift and no adoption.
	controlFrom int
	Result
}

// turn is a round, with what was seen in it.
type turn struct {
	round
	index int
	// unsettled means that no apply ended the round before, so its edits and drift still stand.
	unsettled, applied bool
	edited             []string
	// asked is the plan of the user's edits alone, and planned the plan with the drift too.
	asked, planned *outcome
	scan           report
	adoption       adoption
}

func (r *run) tell(format string, args ...any) {
	r.Story = append(r.Story, fmt.Sprintf(format, args...))
}

func (r *run) save(dir string, files map[string]string) {
	r.keep.save(r.t, fmt.Sprintf("%s/round%d/%s", r.id, r.turn.index+1, dir), files)
}

func those(runs []*run, test func(*run) bool) []*run {
	return slices.DeleteFunc(slices.Clone(runs), func(r *run) bool { return r.ended || !test(r) })
}

func every(*run) bool { return true }

// play takes scenarios of one provider through their rounds, side by side.
func play(t testing.TB, options Options, runs []*run) {
	bed := testbed.New(t, testbed.Options{Provider: runs[0].provider})
	if options.Binary != "" {
		bed.Setenv("TESTBED_GCEDRIFT", options.Binary)
	}
	j := joint{bed.In("joint"), t, keeper(options.Keep)}
	for _, r := range runs {
		r.t, r.keep, r.bed = t, j.keep, bed.In(r.id)
		r.operator = &operator{sim: bed.Sim, project: r.project()}
		r.bed.Write(r.files)
		for _, prepare := range r.preparations {
			prepare(r.operator)
		}
	}
	j.initialise(runs)
	for r, built := range j.apply("0-built", runs) {
		if problem := built.firstError(); problem != "" {
			r.ended, r.Unbuilt = true, problem
		}
	}
	for index := range maxRounds {
		for _, r := range those(runs, every) {
			r.begin(index)
		}
		playRound(j, fmt.Sprint(index+1), runs)
	}
	for _, r := range runs {
		r.keep.save(t, r.id, map[string]string{"calls.txt": strings.Join(r.operator.calls, "\n") + "\n"})
	}
}

func (r *run) begin(index int) {
	drawn, ok := r.drawRound(index)
	if !ok {
		r.ended = true
		return
	}
	r.tell("round %d", index+1)
	last := r.turn
	r.turn = &turn{round: drawn, index: index, asked: new(outcome)}
	if last != nil && !last.applied {
		// No plan of new edits alone can be made on top of drift, so there are none.
		r.turn.unsettled, r.turn.asked, r.turn.edited = true, last.asked, last.edited
		r.turn.edits, r.turn.changes = 0, max(drawn.changes, 1)
		return
	}
	r.operator.track(parseState(r.bed.Read(stateFile)))
}

func playRound(j joint, number string, runs []*run) {
	unedited := map[*run]map[string]string{}
	settled := those(runs, func(r *run) bool { return !r.turn.unsettled })
	for _, r := range settled {
		unedited[r] = r.bed.Files()
		r.edit()
	}
	// An edit that was applied may still have effects in the next plan.
	for r, asked := range j.plan(number+"a-asked", those(settled, func(r *run) bool { return r.everEdited })) {
		r.noteAsked(asked, unedited[r])
	}
	for r, applied := range j.apply(number+"-control", those(runs, func(r *run) bool { return r.controlFrom == r.turn.index })) {
		r.ended, r.controlApplied = true, applied.firstError() == ""
	}

	for _, r := range those(runs, every) {
		r.disturb(2, r.turn.changes)
	}
	refresh(j, number+"b-refresh", those(runs, func(r *run) bool { return r.turn.refresh }), unedited)
	planned := j.plan(number+"c-drifted", those(runs, every))
	for _, r := range those(runs, every) {
		r.turn.planned = planned[r]
		r.tell("  plan: %s", planned[r])
		r.consult()
		r.judgeScan()
		r.judgeAdoption()
	}

	whole := those(runs, func(r *run) bool { return r.turn.adoption.whole(r.turn.adoptFlags) })
	partial := those(runs, func(r *run) bool {
		return r.turn.adoption.exit == 0 && len(r.turn.adoption.Fixes) > 0 && !slices.Contains(whole, r)
	})
	for r, after := range j.plan(number+"d-partly-adopted", partial) {
		r.judgePartialPlan(after)
	}
	held := map[*run][]string{}
	for _, r := range whole {
		held[r] = r.operator.holdings()
	}
	for r, applied := range j.apply(number+"e-adopted", whole) {
		r.judgeApply(applied, held[r], parseState(r.bed.Read(stateFile)).bindings())
	}
}

func (r *run) edit() {
	d, files := r.diceFor(r.turn.index, 1), r.bed.Files()
	for tries := 0; len(r.turn.edited) < r.turn.edits && tries < 20; tries++ {
		if e := draw(d, r.edits); e.value(files, 2+2*r.turn.index) {
			r.turn.edited, r.everEdited = append(r.turn.edited, e.name), true
			r.tell("  edit: %s", e.name)
		}
	}
	r.bed.Write(files)
}

func (r *run) noteAsked(asked *outcome, unedited map[string]string) {
	r.turn.asked = asked
	r.tell("  asked: %s", asked)
	if len(asked.planErrors) > 0 && len(r.turn.edited) > 0 {
		// The user would take back an edit that cannot be planned.
		r.bed.Write(unedited)
		r.turn.asked, r.turn.edited = new(outcome), nil
		r.tell("  the edits are taken back")
	} else if len(asked.planErrors) > 0 {
		r.ended = true
	}
}

func (r *run) disturb(step, count int) {
	r.operator.dice = r.diceFor(r.turn.index, step)
	for _, name := range r.operator.disturb(count, r.news) {
		r.tell("  change: %s", name)
	}
}

// refresh runs a refresh-only apply, for some scenarios with the files from before the user's edits.
func refresh(j joint, stage string, runs []*run, unedited map[*run]map[string]string) {
	edited := map[*run]map[string]string{}
	for _, r := range runs {
		if r.turn.editsLast && unedited[r] != nil {
			edited[r] = r.bed.Files()
			delete(edited[r], stateFile)
			files := maps.Clone(unedited[r])
			delete(files, stateFile)
			r.bed.Write(files)
		}
	}
	refreshed := j.apply(stage, runs, "-refresh-only")
	for _, r := range runs {
		r.bed.Write(edited[r])
		r.tell("  refresh %s", refreshed[r].firstError())
		r.operator.concede(parseState(r.bed.Read(stateFile)))
		r.disturb(3, r.turn.changesAfterRefresh)
	}
}
