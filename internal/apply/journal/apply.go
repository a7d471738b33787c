package journal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"gcedrift/internal/model/diag"
	"gcedrift/internal/terraform/tfcli"
)

// Why Apply or Undo changed nothing.
var (
	ErrRehearsalFailed = errors.New("the real plan does more than it should, so nothing was changed")
	ErrDeclined        = errors.New("not approved, so nothing was changed")
	ErrStateMoved      = errors.New("someone else has changed the state meanwhile, so nothing was changed; run gcedrift again")
)

// Write makes the edits, all or none, and starts the undo record that the
// state commands add to.
func Write(change Change) error {
	if len(change.Files)+len(change.Steps) == 0 {
		return nil
	}
	files, err := resolveFiles(change.Files)
	if err != nil {
		return err
	}
	s, err := openStore(context.Background(), change.root().Dir)
	if err != nil {
		return err
	}
	defer s.close()
	return s.transact(recordOf(change, files), func() error { return nil }, func() error { return nil })
}

// transact writes a record's files. If then fails, it takes them back and calls tidy.
func (s *store) transact(r *record, then, tidy func() error) error {
	r.Unfinished = true
	if err := s.save(r); err != nil {
		return err
	}
	if err := s.keepModules(r); err != nil {
		return errors.Join(err, s.discard(r))
	}
	err := writeAll(r.Files, then)
	switch {
	case errors.Is(err, errHalfDone):
		return err
	case err != nil:
		return errors.Join(err, tidy(), s.discard(r))
	}
	r.Unfinished = false
	return s.save(r)
}

// Applied is the outcome of Apply.
type Applied struct {
	// Plan is the last plan that was run: the rehearsal's, or the one after the
	// change, which has a note only if it ran on a copy. It is nil if none was.
	Plan *Rehearsal
	// Backup is the path of the state from before.
	Backup string
}

// Apply rehearses the change, asks confirm if that passed, makes the change,
// and plans again. After an error, files and state are as they were, unless the
// error says to run undo.
//
// Imports are run once, in the rehearsal. What is pushed is what was planned.
func Apply(ctx context.Context, change Change, confirm func(*Rehearsal) bool) (result Applied, err error) {
	tool, err := change.root().reach(ctx)
	if err != nil {
		return result, err
	}
	state, err := change.pullUnmoved(ctx, tool)
	if err != nil {
		return result, err
	}
	trial, err := rehearse(ctx, change, state)
	result.Plan = trial.Rehearsal
	switch {
	case err != nil:
		return result, err
	case !trial.Passed():
		return result, ErrRehearsalFailed
	case !confirm(trial.Rehearsal):
		return result, ErrDeclined
	}
	s, err := openStore(ctx, tool.Dir)
	if err != nil {
		return result, err
	}
	defer s.close()
	a := &application{store: s, change: change, tool: tool, trial: trial, result: result}
	if err = a.commit(ctx); err == nil {
		err = a.planAgain(ctx)
	}
	return a.result, err
}

func (c Change) pullUnmoved(ctx context.Context, tool tfcli.Tool) (*pulled, error) {
	state, err := pull(ctx, tool, c.Lineage)
	if err == nil && state.Serial != c.Serial {
		err = fmt.Errorf("%w, and without --state if that names an older copy", ErrStateMoved)
	}
	return state, err
}

// application is an approved change on its way.
type application struct {
	*store
	change Change
	tool   tfcli.Tool
	trial  rehearsed
	record *record
	result Applied
}

func (a *application) commit(ctx context.Context) error {
	state, err := a.change.pullUnmoved(ctx, a.tool)
	if err != nil {
		return err
	}
	files, err := resolveFiles(a.change.Files)
	if err != nil {
		return err
	}
	if a.result.Backup, err = a.backup(a.tool.Workspace, state); err != nil {
		return err
	}
	a.record = recordOf(a.change, files)
	a.record.expect(state, a.trial.entries)
	return a.transact(a.record, func() error {
		if err := cmp.Or(context.Cause(ctx), a.record.install(ctx, a.tool)); err != nil {
			return err
		}
		return a.push(ctx, a.tool, state, a.trial.entries)
	}, func() error { return a.restoreModules(ctx, a.record, a.tool) })
}

// planAgain takes the change back unless the root itself plans as the copy did.
func (a *application) planAgain(ctx context.Context) error {
	faultPoint()
	after, notes, err := a.lastPlan(ctx)
	if err == nil {
		a.result.Plan = &Rehearsal{Actions: a.change.judge(after, func() plan { return a.trial.baseline }), Notes: notes}
		if a.result.Plan.Passed() {
			return nil
		}
		err = ErrRehearsalFailed
	}
	ctx = context.WithoutCancel(ctx)
	reversal, undoErr := a.reverse(ctx, a.record, a.change.root())
	if undoErr == nil {
		undoErr = reversal.run(ctx)
	}
	if undoErr != nil {
		return fmt.Errorf("the change is made, but the plan after it failed (%s), "+
			"and it could not be taken back: %w\ncheck `terraform plan`, or run `gcedrift undo`", err.Error(), undoErr)
	}
	a.result.Backup = ""
	return fmt.Errorf("the change was taken back after the last plan: %w", err)
}

func (a *application) lastPlan(ctx context.Context) (after plan, notes []diag.Diagnostic, err error) {
	if a.change.mayPlanRemotely() {
		after, err = a.planOnCopy(ctx)
		return after, []diag.Diagnostic{diag.New(diag.InexactRehearsal, plannedOnCopy)}, err
	}
	args := a.change.VarArgs
	// Without a push, this plan is what finds a held lock. After one, a lock
	// taken since would only block the way back too.
	if len(a.trial.entries) > 0 {
		args = append(slices.Clip(args), "-lock=false")
	}
	after, err = runPlan(ctx, a.tool, args)
	return after, nil, err
}
