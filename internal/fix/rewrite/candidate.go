package rewrite

import (
	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/eval"
)

// candidate is one way to do a task. It is plain data, which nothing changes once it is listed.
type candidate struct {
	strategy strategy
	// edits are made in this order.
	edits []edit
	// sites are the places whose readers the edits affect. There are none
	// for an edit to the resource's own block.
	sites []site
	// references is true if a value that names a managed resource is written as a reference.
	references bool
	// outside takes the place of edits under setOutside.
	outside *outsideChange
	trace   Trace
	cost    cost
}

// strategy is the kind of a candidate.
type strategy int

const (
	// awaitOthers edits nothing: the task is done, or the edits of other tasks should do it.
	awaitOthers strategy = iota
	// fillGap writes the value where the configuration leaves room for one.
	fillGap
	// editSource changes the text that the value is traced to.
	editSource
	// editBlock changes the resource's own block, for all its instances.
	editBlock
	// exceptAtCall adds an exception where the value is passed to a module.
	exceptAtCall
	// exceptInBlock adds an exception in the block itself.
	exceptInBlock
	// removeWhole takes a whole resource or module block away.
	removeWhole
	// setOutside needs another value from --var or TF_VAR_, which no edit can give.
	setOutside
)

// edit is one step of a candidate: a struct that says what to write where. The kinds are in the apply files.
type edit interface{ apply(*draft) }

// valueChange is a change to the node that stands for a traced value.
type valueChange struct {
	// op is Set, AddElement or RemoveElement.
	op     Op
	values []cty.Value
	// The change is made at the path of gap, if there is one, and from there at below.
	gap   *eval.Place
	below addr.Path
	// claim, if set, is a site at which no other task may set another value.
	claim *site
	// hidesShared means that the value fills a gap in front of one that is written.
	hidesShared bool
}

// noChange goes with an edit that has no counterpart in a value from outside.
var noChange = valueChange{}

func setTo(value cty.Value) valueChange { return setBelow(nil, value) }

func setBelow(path addr.Path, value cty.Value) valueChange {
	return valueChange{op: Set, values: []cty.Value{value}, below: path}
}

// claiming sets a value that no other task may set differently.
func claiming(place eval.Place, value cty.Value) valueChange {
	return valueChange{op: Set, values: []cty.Value{value}, claim: new(siteOf(place))}
}

func adding(values ...cty.Value) valueChange { return valueChange{op: AddElement, values: values} }

func removing(value cty.Value) valueChange {
	return valueChange{op: RemoveElement, values: []cty.Value{value}}
}
