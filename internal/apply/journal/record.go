package journal

import (
	"path/filepath"
	"slices"
	"time"

	"gcedrift/internal/model/stateop"
	"gcedrift/internal/terraform/statedoc"
)

const recordVersion = 1

// record is what it takes to undo one change.
type record struct {
	Version   int       `json:"gcedrift_undo"`
	ID        string    `json:"id,omitempty"`
	Made      time.Time `json:"made"`
	Workspace string    `json:"workspace"`
	DataDir   string    `json:"data_dir"`
	Lineage   string    `json:"lineage"`
	// BackendConfig is absent for the backend that the root is initialised for.
	BackendConfig []string `json:"backend_config,omitzero"`
	// Unfinished is set while a run is writing, and so after it was killed.
	Unfinished bool   `json:"unfinished,omitempty"`
	Files      []File `json:"files"`
	// Written holds digests of the values that the files were given.
	Written map[string]string `json:"written,omitempty"`
	// Installs means that the files change the source of a module.
	Installs bool `json:"installs,omitempty"`
	// Steps are the state commands that go with the files, run or not.
	Steps   []stateop.Step      `json:"steps"`
	Entries map[string]*history `json:"entries"`

	path string
}

// history is the forms that one address has had during the change.
type history struct {
	Before *statedoc.Entry `json:"before"`
	// After holds the digest of each form that gcedrift gave it.
	After []string `json:"after,omitempty"`
	// Importing is the id of an import whose result is not known yet.
	Importing string `json:"importing,omitempty"`
}

// anyID stands for the id in an import block.
const anyID = "*"

func newRecord(root Root) *record {
	r := &record{
		Version: recordVersion, ID: root.Record, Made: time.Now().UTC().Truncate(time.Second),
		Workspace: root.Workspace, DataDir: root.DataDir, Lineage: root.Lineage, Entries: map[string]*history{},
		BackendConfig: root.BackendConfig,
	}
	if relative, err := filepath.Rel(root.Dir, root.DataDir); err == nil && filepath.IsLocal(relative) {
		r.DataDir = filepath.ToSlash(relative)
	}
	return r
}

// recordOf expects the imports, which the user may run without gcedrift. Were
// their blocks undone and their entries left, the next apply would destroy them.
func recordOf(change Change, files []File) *record {
	r := newRecord(change.root())
	r.Files, r.Steps, r.Installs, r.Written = files, change.Steps, change.Installs, change.Written
	_, rebindings, _ := change.phases()
	for _, rebinding := range rebindings {
		if rebinding.From == "" {
			r.Entries[rebinding.Address] = &history{Importing: rebinding.To}
		}
	}
	for _, address := range change.ImportBlocks {
		r.Entries[address] = &history{Importing: anyID}
	}
	return r
}

// accepts reports whether an entry is in a form that holds nobody else's work.
func (h *history) accepts(entry *statedoc.Entry) bool {
	digest := entry.Digest()
	return digest == h.Before.Digest() || slices.Contains(h.After, digest) || h.awaits(entry)
}

func (h *history) awaits(entry *statedoc.Entry) bool {
	return h.Importing == anyID || (h.Importing != "" && entry.IsBoundTo(h.Importing))
}

// historyOf starts afresh if someone else has changed the entry, so that an
// undo goes back to their work and no further.
func (r *record) historyOf(address string, current *statedoc.Entry) *history {
	if r.Entries == nil {
		r.Entries = map[string]*history{}
	}
	if h := r.Entries[address]; h == nil || !h.accepts(current) {
		r.Entries[address] = &history{Before: current}
	}
	return r.Entries[address]
}

// expect notes the entries that are about to be pushed.
func (r *record) expect(state *pulled, entries entrySet) {
	for address, entry := range entries {
		current := state.doc.Get(address)
		h := r.historyOf(address, current)
		h.After, h.Importing = append(h.After, current.Digest(), entry.Digest()), ""
	}
}

// settle notes the results of the imports that have been run.
func (r *record) settle(state *pulled) (changed bool) {
	for address, h := range r.Entries {
		if entry := state.doc.Get(address); h != nil && entry != nil && h.awaits(entry) {
			h.After, h.Importing, changed = []string{entry.Digest()}, "", true
		}
	}
	return changed
}

func (r *record) touchesState() bool { return len(r.Steps)+len(r.Entries) > 0 }

// plans reports whether one of the record's steps is about an address.
func (r *record) plans(address string) bool {
	return slices.ContainsFunc(r.Steps, func(step stateop.Step) bool { return slices.Contains(addressesOf([]stateop.Step{step}), address) })
}
