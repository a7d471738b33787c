package statefile

import (
	"errors"
	"fmt"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/statedoc"
)

// Move binds the entry at Address, now bound to the object From, to the object
// To. Both are ids as the Google provider writes them, such as
// projects/p/zones/us-central1-a/instances/db.
type Move struct {
	Address string
	From    string
	To      string
}

// Repoint makes all of the moves or none. It sets each entry's project,
// location, name, id, self link and identity, raises the serial once, and keeps
// every other field. An entry already at To is left alone; if all are, data is
// returned as it is.
//
// It is an error if an entry is at neither id, or if two entries would end up
// bound to one object.
func Repoint(data []byte, moves ...Move) (out []byte, changed bool, err error) {
	state, err := Parse(data)
	if err != nil {
		return nil, false, err
	}
	if len(moves) == 0 {
		return data, false, nil
	}
	if len(state.Objects) == 0 {
		return nil, false, errors.New("the state is empty; check the directory and the workspace")
	}
	doc, err := statedoc.Decode(data)
	if err != nil {
		return nil, false, err
	}
	moved := map[string]string{}
	for _, move := range moves {
		if err := move.apply(doc, moved); err != nil {
			return nil, false, fmt.Errorf("cannot re-point %s: %w", move.Address, err)
		}
	}
	if len(moved) == 0 {
		return data, false, nil
	}
	if err := checkSoleHolders(state, moved); err != nil {
		return nil, false, err
	}
	out, err = doc.Encode()
	return out, err == nil, err
}

// apply notes the new id in moved, by address, if it changes the entry.
func (m Move) apply(doc *statedoc.Document, moved map[string]string) error {
	instance, err := addr.Parse(m.Address)
	if err != nil {
		return err
	}
	if instance.Data || !strings.HasPrefix(instance.Type, "google_compute_") {
		return errors.New("only google_compute resources can be re-pointed")
	}
	from, fromErr := statedoc.ParseID(instance.Type, m.From)
	to, toErr := statedoc.ParseID(instance.Type, m.To)
	if err := errors.Join(fromErr, toErr); err != nil {
		return err
	}
	if !from.SameKind(to) {
		return fmt.Errorf("%s and %s are different kinds of object", m.From, m.To)
	}
	address := instance.String()
	entry := doc.Get(address)
	if entry == nil {
		return errors.New("it is not in the state; see `terraform state list`")
	}
	if entry.IsConverted() {
		return statedoc.ErrConverted
	}
	switch id := entry.ID(); id {
	case m.To:
		return nil
	case m.From:
		entry.Bind(to)
		moved[address] = m.To
		return doc.Put(address, entry)
	default:
		return fmt.Errorf("it is bound to %s, neither %s nor %s; run `gcedrift scan` again", id, m.From, m.To)
	}
}

// checkSoleHolders looks at the state after all moves, so that two entries may
// trade places. Deposed objects count, since the next apply deletes them.
func checkSoleHolders(state *State, moved map[string]string) error {
	type claim struct{ family, id string }
	movers := map[claim]string{}
	families := map[string]bool{}
	for _, object := range state.Objects {
		if id, ok := moved[object.Address]; ok {
			movers[claim{statedoc.Family(object.Type), id}] = object.Address
			families[statedoc.Family(object.Type)] = true
		}
	}
	for _, object := range state.Objects {
		family := statedoc.Family(object.Type)
		if object.Mode == "data" || !families[family] {
			continue
		}
		holder, id := object.Address, moved[object.Address]
		if object.Deposed != "" {
			holder, id = "a deposed object of "+holder, ""
		}
		var attributes statedoc.Object
		if id == "" && jsonv2.Unmarshal(object.Attributes, &attributes) == nil {
			id = statedoc.BoundID(object.Type, attributes)
		}
		if mover, ok := movers[claim{family, id}]; ok && mover != holder {
			return fmt.Errorf("cannot re-point %s: %s is bound to %s, and destroying either entry would delete it for both", mover, holder, id)
		}
	}
	return nil
}
