package journal

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/stateop"
	"gcedrift/internal/terraform/tfcli"
)

// session is one state command: the root's store, locked, and its state.
type session struct {
	*store
	root  Root
	tool  tfcli.Tool
	state *pulled
}

func begin(ctx context.Context, root Root) (*session, error) {
	s := &session{root: root.resolved()}
	var err error
	if s.tool, err = s.root.reach(ctx); err != nil {
		return nil, err
	}
	if s.state, err = pull(ctx, s.tool, root.Lineage); err != nil {
		return nil, err
	}
	s.root.Lineage = s.state.Lineage
	s.store, err = openStore(ctx, s.root.Dir)
	return s, err
}

// record finds the record that a command belongs to: the one it names, or,
// when typed by hand, the last one if that planned it. Otherwise it starts one.
func (s *session) record(address string) (*record, error) {
	found, err := s.newest(func(r *record) bool {
		// A record has no lineage if there was no state when it began.
		return (r.Lineage == s.root.Lineage || r.Lineage == "") && r.Workspace == s.root.Workspace &&
			(s.root.Record == "" || r.ID == s.root.Record)
	})
	if _, absent := os.Stat(s.undonePath(s.root.Record)); err == nil && found == nil && s.root.Record != "" && absent == nil {
		// Against the old files, the changed state would plan a replacement.
		return nil, errors.New("the edits that this script goes with were undone; run `gcedrift adopt --write` again")
	}
	if err == nil && (found == nil || (s.root.Record == "" && !found.plans(address))) {
		found = newRecord(s.root)
	}
	return found, err
}

func canonical(address string) (string, error) {
	instance, err := addr.Parse(address)
	return instance.String(), err
}

// Edited is the outcome of Edit.
type Edited struct {
	// Addresses are those that changed; none, if all was done before.
	Addresses []string
	Backup    string
}

// Edit runs Repoint, Track and Untrack steps on the state as it is now, with
// one pull, a backup and one push.
func Edit(ctx context.Context, root Root, steps []stateop.Step) (result Edited, err error) {
	if len(steps) == 0 {
		return result, nil
	}
	steps = slices.Clone(steps)
	for i := range steps {
		if steps[i].Address, err = canonical(steps[i].Address); err != nil {
			return result, err
		}
	}
	s, err := begin(ctx, root)
	if err != nil {
		return result, err
	}
	defer s.close()
	entries, err := s.state.edited(steps)
	if err != nil || len(entries) == 0 {
		return result, err
	}
	if result.Backup, err = s.backup(s.root.Workspace, s.state); err != nil {
		return result, err
	}
	result.Addresses = entries.addresses()
	return result, s.commit(ctx, entries)
}

func (s *session) commit(ctx context.Context, entries entrySet) error {
	r, err := s.record(entries.addresses()[0])
	if err = cmp.Or(err, s.root.checkEdited(), ctx.Err()); err != nil {
		return err
	}
	isNew := r.path == ""
	r.expect(s.state, entries)
	if err := s.save(r); err != nil {
		return err
	}
	faultPoint()
	err = s.push(ctx, s.tool, s.state, entries)
	if err != nil && isNew && !errors.Is(err, errHalfDone) {
		return errors.Join(err, s.discard(r))
	}
	return err
}

// Prepare says what remains of a removal or an import that a script is about
// to run with Terraform, and notes it in the undo record.
func Prepare(ctx context.Context, root Root, rebinding Rebinding) (todo Todo, err error) {
	if rebinding.Address, err = canonical(rebinding.Address); err != nil {
		return todo, err
	}
	s, err := begin(ctx, root)
	if err != nil {
		return todo, err
	}
	defer s.close()
	if todo, err = s.state.todo(rebinding); err != nil || todo == (Todo{}) {
		return Todo{}, err
	}
	r, err := s.record(rebinding.Address)
	if err = cmp.Or(err, s.root.checkEdited()); err != nil {
		return Todo{}, err
	}
	h := r.historyOf(rebinding.Address, s.state.doc.Get(rebinding.Address))
	h.After, h.Importing = append(h.After, ""), rebinding.To
	return todo, s.save(r)
}

// Checkpoint backs up the state, and notes the imports that have been run in
// the undo record. It returns the backup's path.
func Checkpoint(ctx context.Context, root Root) (string, error) {
	s, err := begin(ctx, root)
	if err != nil {
		return "", err
	}
	defer s.close()
	r, err := s.record("")
	if err == nil && r.settle(s.state) {
		err = s.save(r)
	}
	if err != nil {
		return "", err
	}
	return s.backup(s.root.Workspace, s.state)
}
