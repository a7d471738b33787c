package schema

// Action is what a plan does. Actions are ordered by the harm they can do.
type Action int

// The zero Action is Update, which is what changing most fields does.
const (
	None Action = iota - 1
	Update
	// Stop is an update that needs the VM stopped.
	Stop
	// Undecided is the action when a changed value could not be evaluated.
	Undecided
	Create
	Replace
	Delete
)

func (a Action) String() string {
	return [...]string{"none", "update", "update-with-stop", "unknown", "create", "replace", "delete"}[a-None]
}

// Destroys reports whether the live object is deleted.
func (a Action) Destroys() bool { return a >= Replace }
