package reconcile

import (
	"context"
	"errors"

	"gcedrift/internal/apply/journal"
	"gcedrift/internal/model/masking"
)

// Rehearsal is what a real plan does once an adoption is made.
type Rehearsal struct {
	// Passed is true when every action is allowed.
	Passed bool `json:"passed"`
	// Actions are all that the plan has, those that are not allowed first.
	Actions []PlannedAction `json:"actions"`
	// Notes say what limited the comparison with the plan from before.
	Notes []string `json:"notes,omitempty"`
	// NoteCodes are the codes of Notes, in their order.
	NoteCodes []string `json:"note_codes,omitempty" mask:"-"`
}

// PlannedAction is what the plan does to one resource.
type PlannedAction struct {
	Address string `json:"address" mask:"-"`
	// Plan is create, update, replace, delete, forget or import.
	Plan string `json:"plan" mask:"-"`
	// Attributes are the top-level attributes that an update or a replacement changes.
	Attributes []string `json:"attributes,omitempty"`
	Allowed    bool     `json:"allowed"`
	// Reason says why the action is allowed, or is not.
	Reason string `json:"reason"`
}

// Reasons why Apply changed nothing, for errors.Is.
var (
	ErrRehearsalFailed = journal.ErrRehearsalFailed
	ErrDeclined        = journal.ErrDeclined
)

// Verify makes the adoption on a scratch copy, runs a real plan there and sets
// a.Rehearsal. It changes nothing. A rehearsal that does not pass is no error.
func (a *Adoption) Verify(ctx context.Context) error {
	rehearsal, err := journal.Rehearse(ctx, a.change)
	a.setRehearsal(rehearsal)
	return a.masked(err)
}

// Apply rehearses as Verify does, asks confirm if that passed, edits the files,
// changes the state, and plans again. It returns the path of the state's backup.
// After an error, files and state are as they were unless the error says otherwise.
func (a *Adoption) Apply(ctx context.Context, confirm func(Rehearsal) bool) (backup string, err error) {
	applied, err := journal.Apply(ctx, a.change, func(rehearsal *journal.Rehearsal) bool {
		a.setRehearsal(rehearsal)
		return confirm(*a.Rehearsal)
	})
	a.setRehearsal(applied.Plan)
	return applied.Backup, a.masked(err)
}

func (a *Adoption) setRehearsal(rehearsal *journal.Rehearsal) {
	if a.Rehearsal = nil; rehearsal == nil {
		return
	}
	a.Rehearsal = &Rehearsal{Passed: rehearsal.Passed(), Actions: []PlannedAction{}}
	for _, note := range rehearsal.Notes {
		a.Rehearsal.Notes = append(a.Rehearsal.Notes, note.String())
		a.Rehearsal.NoteCodes = append(a.Rehearsal.NoteCodes, string(note.Code))
	}
	for _, action := range rehearsal.Actions {
		a.Rehearsal.Actions = append(a.Rehearsal.Actions, PlannedAction(action))
	}
	a.Rehearsal = masking.Apply(a.Rehearsal, a.maskedText)
}

// masked hides secrets in Terraform's errors, which quote the configuration.
func (a *Adoption) masked(err error) error {
	if err == nil || a.maskedText(err.Error()) == err.Error() {
		return err
	}
	return maskedError{a.maskedText(err.Error()), err}
}

func (a *Adoption) maskedText(text string) string {
	if a.mask == nil {
		return text
	}
	return a.mask(text)
}

// maskedError answers errors.Is as its cause does, but does not give the cause away.
type maskedError struct {
	text  string
	cause error
}

func (e maskedError) Error() string { return e.text }

func (e maskedError) Is(target error) bool { return errors.Is(e.cause, target) }
