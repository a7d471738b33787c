package journal

import (
	"errors"
	"fmt"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/stateop"
	"gcedrift/internal/terraform/statedoc"
	"gcedrift/statefile"
)

// edited returns the entries that change under steps that need no provider.
func (p *pulled) edited(steps []stateop.Step) (entrySet, error) {
	var moves []statefile.Move
	for _, step := range steps {
		if step.Kind == stateop.Repoint {
			moves = append(moves, statefile.Move{Address: step.Address, From: step.From, To: step.To})
		}
	}
	data, err := p.reindexed(steps)
	if err == nil {
		data, _, err = statefile.Repoint(data, moves...)
	}
	if err != nil {
		return nil, err
	}
	doc, err := statedoc.Decode(data)
	if err != nil {
		return nil, err
	}
	for _, step := range steps {
		if step.Kind == stateop.Insert {
			if err := p.insert(doc, step); err != nil {
				return nil, err
			}
		} else if err := retrack(step, doc); err != nil {
			return nil, fmt.Errorf("cannot %s %s of %s: %w", step.Kind, step.Path, step.Address, err)
		}
	}
	return p.changesIn(&pulled{doc: doc}, addressesOf(steps)), nil
}

// reindexed makes the Moves, which the other steps count on.
func (p *pulled) reindexed(steps []stateop.Step) ([]byte, error) {
	entries := entrySet{}
	for _, step := range steps {
		entry := p.doc.Get(step.Address)
		if step.Kind != stateop.Move || entry == nil {
			continue
		}
		to, err := addr.Parse(step.To)
		from, _ := addr.Parse(step.Address) // The state has it.
		if err != nil || to.Key.IsZero() || to.Type != from.Type || to.Name != from.Name || to.Data || p.doc.Get(to.String()) != nil {
			return nil, fmt.Errorf("cannot move %s to %s: that must be a free instance of a block with the same type and name", step.Address, step.To)
		}
		entries[step.Address], entries[to.String()] = nil, entry.WithKey(to.Key).InModule(to.Module)
	}
	if len(entries) == 0 {
		return p.data, nil
	}
	return p.with(entries)
}

func (p *pulled) insert(doc *statedoc.Document, step stateop.Step) error {
	todo, err := p.todo(Rebinding{Address: step.Address, To: step.To})
	if err != nil || !todo.Import {
		return err
	}
	entry, err := statedoc.NewEntry(step.Address, step.Provider, step.To, []byte(step.Attributes))
	if err != nil {
		return fmt.Errorf("cannot insert %s: %w", step.Address, err)
	}
	return doc.Put(step.Address, entry)
}

func retrack(s stateop.Step, doc *statedoc.Document) (err error) {
	if s.Kind == stateop.Repoint || s.Kind == stateop.Move {
		return nil
	}
	entry := doc.Get(s.Address)
	switch {
	case s.Kind != stateop.Track && s.Kind != stateop.Untrack:
		return errors.New("the kind must be repoint, move, insert, track or untrack")
	case entry == nil:
		return errors.New("it is not in the state; see `terraform state list`")
	case s.Kind == stateop.Track:
		err = entry.Track(s.Path)
	default:
		err = entry.Untrack(s.Path)
	}
	if err != nil {
		return err
	}
	return doc.Put(s.Address, entry)
}
