package journal

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"gcedrift/internal/terraform/statedoc"
	"gcedrift/internal/terraform/tfcli"
)

// errNothingToUndo marks a root without an undo record.
var errNothingToUndo = errors.New("nothing to undo")

// Undoing is what an undo restores.
type Undoing struct {
	Made      time.Time
	Workspace string
	// Killed is set if the run did not finish.
	Killed    bool
	Files     []string
	Addresses []string
}

// Undo takes back the last change to a root, files and state or neither, if
// confirm agrees. Entries that the change did not touch stay as they are now.
func Undo(ctx context.Context, dir, terraformBin string, confirm func(Undoing) bool) error {
	s, r, err := openLast(ctx, dir)
	if err != nil {
		return err
	}
	defer s.close()
	reversal, err := s.reverse(ctx, r, Root{Dir: dir, TerraformBin: terraformBin})
	if err != nil {
		return err
	}
	if !confirm(reversal.summary()) {
		return ErrDeclined
	}
	return reversal.run(ctx)
}

// Recover takes back a run that was killed while it was writing, so that the
// next one starts from a whole configuration. It reports whether there was one.
func Recover(ctx context.Context, dir, terraformBin string) (bool, error) {
	s, r, err := openLast(ctx, dir)
	if errors.Is(err, errNothingToUndo) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	defer s.close()
	if !r.Unfinished {
		return false, nil
	}
	reversal, err := s.reverse(ctx, r, Root{Dir: dir, TerraformBin: terraformBin})
	if err == nil {
		err = reversal.run(ctx)
	}
	if err != nil {
		return false, fmt.Errorf("an earlier run was killed halfway, and cannot be taken back: %w", err)
	}
	return true, nil
}

func openLast(ctx context.Context, dir string) (*store, *record, error) {
	dir = Root{Dir: dir}.resolved().Dir
	nothing := fmt.Errorf("%w: %s has no record of a change", errNothingToUndo, filepath.Join(dir, storeName))
	if len(recordNumbers(dir)) == 0 {
		return nil, nil, nothing
	}
	s, err := openStore(ctx, dir)
	if err != nil {
		return nil, nil, err
	}
	r, err := s.newest(func(*record) bool { return true })
	if err == nil && r == nil {
		err = nothing
	}
	if err != nil {
		s.close()
	}
	return s, r, err
}

// reversal is what is left to take back of a record.
type reversal struct {
	store   *store
	record  *record
	files   []File
	tool    tfcli.Tool
	state   *pulled
	entries entrySet
}

func (s *store) reverse(ctx context.Context, r *record, root Root) (*reversal, error) {
	v := &reversal{store: s, record: r, entries: entrySet{}}
	err := v.findFiles()
	if err != nil || (!r.touchesState() && !r.Installs) {
		return v, err
	}
	root.DataDir, root.Workspace, root.BackendConfig = r.DataDir, r.Workspace, r.BackendConfig
	if v.tool, err = root.resolved().reach(ctx); err != nil {
		return nil, err
	}
	// The script may not have been run, and a pull needs the modules.
	if err = r.install(ctx, v.tool); err != nil {
		return nil, err
	}
	if v.state, err = pull(ctx, v.tool, r.Lineage); err != nil {
		return nil, err
	}
	return v, v.findEntries()
}

func (v *reversal) refusal(format string, args ...any) error {
	return fmt.Errorf("%s, so nothing was undone\nThe state from before is in %s. To give up this undo, delete %s",
		fmt.Sprintf(format, args...), filepath.Join(v.store.dir, "backups"), v.record.path)
}

func (v *reversal) findFiles() error {
	for _, file := range slices.Backward(v.record.Files) {
		edited, err := holds(file.Path, file.After)
		if err != nil {
			return err
		}
		if edited {
			v.files = append(v.files, file.reversed())
		} else if file.checkUnchanged() != nil {
			return v.refusal("%s has been edited since", file.Path)
		}
	}
	return nil
}

func (v *reversal) findEntries() error {
	for _, address := range slices.Sorted(maps.Keys(v.record.Entries)) {
		h, current := v.record.Entries[address], v.state.doc.Get(address)
		if h == nil || !h.accepts(current) {
			return v.refusal("the state's entry for %s has changed since, as it does in an apply or a refresh", address)
		}
		if current.Digest() != h.Before.Digest() {
			v.entries[address] = h.Before
		}
	}
	for _, step := range v.record.Steps {
		entry, restored := v.entries[step.Address]
		if !restored {
			entry = v.state.doc.Get(step.Address)
		}
		if step.To != "" && entry.IsBoundTo(step.To) {
			return v.refusal("%s was bound to %s by a command that left no record here", step.Address, step.To)
		}
	}
	return v.checkUnclaimed()
}

// checkUnclaimed refuses to give an entry back an object that another has taken since.
func (v *reversal) checkUnclaimed() error {
	claims := map[string]string{}
	for address, entry := range v.entries {
		if id := entry.ID(); id != "" && id != v.state.doc.Get(address).ID() {
			claims[statedoc.Family(typeOf(address))+" "+id] = address
		}
	}
	for _, object := range v.state.Objects {
		if _, restored := v.entries[object.Address]; restored || object.Mode == "data" || len(claims) == 0 {
			continue
		}
		if address, ok := claims[statedoc.Family(object.Type)+" "+v.state.doc.Get(object.Address).ID()]; ok {
			return v.refusal("%s now holds the object that %s had", object.Address, address)
		}
	}
	return nil
}

func (v *reversal) summary() Undoing {
	summary := Undoing{Made: v.record.Made, Workspace: v.record.Workspace, Killed: v.record.Unfinished, Addresses: v.entries.addresses()}
	for _, file := range v.files {
		summary.Files = append(summary.Files, file.Path)
	}
	slices.Sort(summary.Files)
	return summary
}

// run pushes last, since files can be put back when the lock is held.
func (v *reversal) run(ctx context.Context) error {
	s, r := v.store, v.record
	if len(v.entries) > 0 {
		if _, err := s.backup(r.Workspace, v.state); err != nil {
			return err
		}
	}
	wasUnfinished := r.Unfinished
	r.Unfinished = true
	if err := context.Cause(ctx); err != nil {
		return err
	}
	if err := s.save(r); err != nil {
		return err
	}
	err := writeAll(v.files, func() error {
		if err := s.restoreModules(ctx, r, v.tool); err != nil {
			return err
		}
		return s.push(ctx, v.tool, v.state, v.entries)
	})
	switch {
	case err == nil:
		return s.retire(r)
	case errors.Is(err, errHalfDone):
		return err
	}
	r.Unfinished = wasUnfinished
	return errors.Join(err, r.install(ctx, v.tool), s.save(r))
}
