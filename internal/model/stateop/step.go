// Package stateop describes the changes to a state that an adoption needs.
// Undo records store them as they are.
package stateop

// Kind is what a step does to an entry.
type Kind string

// The kinds of step. A Remove and an Import of one address are a re-import.
const (
	Repoint Kind = "repoint"
	Remove  Kind = "remove"
	Import  Kind = "import"
	Track   Kind = "track"
	Untrack Kind = "untrack"
	// Move gives an entry the address To, which has another index or module.
	Move Kind = "move"
	// Insert writes an entry for the object To, in the place of an import.
	Insert Kind = "insert"
)

// Step is one state command.
type Step struct {
	Kind    Kind   `json:"kind"`
	Address string `json:"address"`
	// From is the id that the entry has, and To the id that it gets.
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
	// Path is what Track and Untrack act on, as in labels["env"].
	Path string `json:"path,omitempty"`
	// Provider and Attributes, a JSON object, are those of the entry that Insert writes.
	Provider   string `json:"provider,omitempty"`
	Attributes string `json:"attributes,omitempty"`
}
