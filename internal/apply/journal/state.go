package journal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/uuid"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/statedoc"
	"gcedrift/internal/terraform/tfcli"
	"gcedrift/statefile"
)

// pulled is a state as it was at one moment.
type pulled struct {
	*statefile.State
	data []byte
	doc  *statedoc.Document
}

// entrySet holds entries by address; nil is no entry.
type entrySet map[string]*statedoc.Entry

func (e entrySet) addresses() []string { return slices.Sorted(maps.Keys(e)) }

// blankState stands in for a workspace that has never been applied.
const blankState = `{"version":4,"serial":0,"lineage":%q,"outputs":{},"resources":[]}`

// decode gives no state at all an empty State, beside data that can be added to.
func decode(data []byte) (*pulled, error) {
	state, err := statefile.Parse(data)
	if err != nil {
		return nil, err
	}
	if len(statedoc.Trim(data)) == 0 {
		data = fmt.Appendf(nil, blankState, uuid.NewString())
	}
	doc, err := statedoc.Decode(data)
	return &pulled{state, data, doc}, err
}

// pull refuses a state of another lineage, unless lineage is "".
func pull(ctx context.Context, tool tfcli.Tool, lineage string) (*pulled, error) {
	data, err := tool.StatePull(ctx)
	if err != nil {
		return nil, err
	}
	state, err := decode(data)
	if err == nil && lineage != "" && state.Lineage != lineage {
		err = fmt.Errorf("this is not the state that the change was made for (lineage %q, not %q): the root is initialised for another; "+
			"run `%s init -reconfigure` with the -backend-config of the state that you mean, name it with --environment, or adopt for this one, without --state",
			state.Lineage, lineage, filepath.Base(cmp.Or(tool.Terragrunt, tool.Bin)))
	}
	if err != nil {
		return nil, fmt.Errorf("workspace %q in %s: %w", tool.Workspace, tool.Dir, err)
	}
	return state, nil
}

// changesIn returns the entries at these addresses that differ in another state.
func (p *pulled) changesIn(other *pulled, addresses []string) entrySet {
	entries := entrySet{}
	for _, address := range addresses {
		if entry := other.doc.Get(address); entry.Digest() != p.doc.Get(address).Digest() {
			entries[address] = entry
		}
	}
	return entries
}

// with returns the state with other entries, and the very next serial: only
// that makes Terraform refuse the push after a single write by someone else.
func (p *pulled) with(entries entrySet) ([]byte, error) {
	doc, err := statedoc.Decode(p.data)
	if err != nil {
		return nil, err
	}
	for _, address := range entries.addresses() {
		if err := doc.Put(address, entries[address]); err != nil {
			return nil, err
		}
	}
	return doc.Encode()
}

func (p *pulled) has(entries entrySet) bool {
	for address, entry := range entries {
		if p.doc.Get(address).Digest() != entry.Digest() {
			return false
		}
	}
	return true
}

// Todo is what remains of a Rebinding.
type Todo struct{ Remove, Import bool }

func (p *pulled) todo(r Rebinding) (Todo, error) {
	entry := p.doc.Get(r.Address)
	if r.To != "" && entry.IsBoundTo(r.To) {
		return Todo{}, nil
	}
	if entry != nil && (r.From == "" || !entry.IsBoundTo(r.From)) {
		return Todo{}, fmt.Errorf("%s is now bound to %s, so it is left alone; run `gcedrift scan` again", r.Address, entry.ID())
	}
	return Todo{Remove: entry != nil, Import: r.To != ""}, p.checkUnclaimed(r)
}

func (p *pulled) checkUnclaimed(r Rebinding) error {
	instance, err := addr.Parse(r.Address)
	// A metadata item's id is a key, which two projects may share.
	if err != nil || !strings.Contains(r.To, "/") || strings.Contains(r.To, "/meta-data/") {
		return err
	}
	for _, object := range p.Objects {
		if object.Mode != "data" && statedoc.Family(object.Type) == statedoc.Family(instance.Type) &&
			p.doc.Get(object.Address).IsBoundTo(r.To) {
			return fmt.Errorf("cannot import %s: %s is bound to %s, and destroying either entry would delete it for both",
				r.Address, object.Address, r.To)
		}
	}
	return nil
}

// push stores entries, and is not interrupted. An error means that the state
// is as it was, unless it is errHalfDone.
func (s *store) push(ctx context.Context, tool tfcli.Tool, state *pulled, entries entrySet) error {
	if len(entries) == 0 {
		return nil
	}
	data, err := state.with(entries)
	if err != nil {
		return err
	}
	ctx, tool.Lock = context.WithoutCancel(ctx), s.lock
	err = tool.StatePush(ctx, data)
	faultPoint()
	if err == nil || errors.Is(err, tfcli.ErrLocked) {
		return err
	}
	// A push can land and still fail, as when the reply is lost.
	now, pullErr := pull(ctx, tool, state.Lineage)
	switch {
	case pullErr != nil:
		return errors.Join(err, errHalfDone)
	case now.has(entries):
		return nil
	case now.Serial != state.Serial:
		return ErrStateMoved
	}
	return err
}
