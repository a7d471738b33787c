package schema

import (
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/secret"
	"gcedrift/internal/model/value"
)

// Kind is the shape of a field's value.
type Kind int

// Lists compare by index, sets in any order. Collections hold strings, blocks aside.
const (
	String Kind = iota
	Number
	Bool
	List
	Set
	Map
	// Metadata is a Map whose keys can hold login keys and other secrets.
	Metadata
	// Labels is a Map of which provider 5.0 and later track only some keys, in
	// labels, terraform_labels and effective_labels.
	Labels
	Blocks
	BlockSet
)

// IsBlock reports whether the field is written as nested blocks.
func (k Kind) IsBlock() bool { return k == Blocks || k == BlockSet }

// IsMap reports whether the field's value has keys.
func (k Kind) IsMap() bool { return k == Map || k == Metadata || k == Labels }

// Field is how the provider treats one attribute or nested block. The zero
// values describe an optional string, read from the API field of the same
// name, that is updated in place and removed when omitted.
//
// A type's file gives only rules. Type.ForRelease adds the arguments that have
// none, and takes Kind, AsAttribute, Output, Secret, Required, Computed, Default
// and an Action of Replace from package facts.
type Field struct {
	Name string
	Kind Kind
	// Amend has the last word, once the facts of the field and of those within it are filled in.
	Amend func(*Field)
	// Fields are those of a nested block.
	Fields []Field
	// AsAttribute blocks may also be written as a list, and then [] means none.
	AsAttribute bool
	// Exclusive blocks that stand side by side rule each other out.
	Exclusive bool
	// Key is the inner field that tells the blocks of a list apart. A refresh
	// keeps such blocks in the order of the state.
	Key string
	// SortsNew puts the blocks that the state lacks in the order of their keys,
	// not in the API's.
	SortsNew bool
	// InAPIOrder blocks are told apart by their Key, but a refresh does not reorder them.
	InAPIOrder bool
	// NoAttribution labels never get the provider's own label.
	NoAttribution bool

	// API is the dotted path of the value in the enclosing API object. It
	// defaults to Name in camel case.
	API string
	// Read replaces API. For blocks it returns the API object of each block,
	// or of the only one.
	Read func(Source) value.Value
	// Convert turns each string that was read into the state's spelling.
	Convert func(string) string
	// WriteOnly fields are never read: a refresh keeps them, an import loses them.
	WriteOnly bool
	// Sticky blocks keep their state when the API has none.
	Sticky bool
	// NotEmpty blocks are absent when the API has an object with nothing in it.
	NotEmpty bool
	// Output fields cannot be configured; they serve references and reports.
	Output bool
	// Unreported fields change by themselves, or only along with others.
	Unreported bool
	Secret     bool
	// SecretBy names the field beside this one that holds its metadata key.
	SecretBy string

	Required bool
	// Computed means that omitting the field accepts any value.
	Computed bool
	Default  value.Value
	// Same reports whether two strings that differ are equal to the provider.
	// It applies to each element of a collection.
	Same func(config, state string) bool
	// SuppressDiff reports whether the provider hides this difference.
	SuppressDiff func(Change) bool
	// Link marks a reference to another Compute object, and says how it is spelled.
	Link Spelling
	// Resolve gives the id that a name in the state stands for, from the id of
	// the object that holds the field.
	Resolve func(name string, holder cloud.ID) cloud.ID

	// Action is what a change does; for blocks, a change in their number. A
	// block's Stop also holds for the fields within it.
	Action Action
	// ActionOf replaces Action where that depends on the values.
	ActionOf func(Change) Action
	// Disrupts means that losing the live value cuts a service off.
	Disrupts bool

	// Unwanted reports that the configured value cannot be a wanted edit.
	Unwanted func(Change) bool
	// Endless says why no apply can end this difference, or "" if one can. It
	// completes "disk data never settles on size, because ".
	Endless func(Change) string
	// Controller is set where Endless holds only while another object sets the value.
	Controller *Controller
	// Passing says why the live value will not last, or "" if it will.
	Passing func(Change) string
	// Ignore names the fields beside this one to put in ignore_changes, where
	// that is the truth and no value is.
	Ignore func(Change) []string
	// Ephemeral reports that the live value is never to be written down.
	Ephemeral func(Change) bool
	// Declare reports whether a person would write down the live value of a
	// Computed field in a new block.
	Declare func(Change) bool
	// Instead names the field beside this one that takes its place when this
	// one can no longer describe the object, or "".
	Instead func(Change) string
	// Warn tells of a risk that adopting the live value would bless.
	Warn func(Change) *diag.Advice
	// Remedy tells how to make a configured change without the plan's harm.
	Remedy func(Change) *diag.Advice
}

// Controller is an object that keeps setting a field of another, as an autoscaler does.
type Controller struct {
	// ID is the live controller's, or "".
	ID func(Change) string
	// IsOff reports whether a controller with this configuration lets go.
	IsOff func(config value.Value) bool
}

// IsSecret reports whether the field's value in this block must reach no
// report and no file.
func (f *Field) IsSecret(block Values) bool {
	if f.SecretBy == "" {
		return f.Secret
	}
	isKey := func(attrs value.Value) bool { return secret.IsKey(attrs.Attr(f.SecretBy).Text()) }
	return isKey(block.Config) || isKey(block.State) || isKey(block.Live)
}

// Spelling is how a link is written in a configuration.
type Spelling int

// A link to a managed object is written as a reference, whatever its Spelling.
const (
	NoLink Spelling = iota
	// NameOrPath is a bare name where that is unambiguous, else projects/….
	NameOrPath
	// Path is projects/….
	Path
	// OnlyPath is projects/… where the provider takes no other spelling, so a reference is to the id.
	OnlyPath
	// URL is the full link.
	URL
	// BareName is the last segment, always.
	BareName
)

// Source is what a refresh reads from.
type Source struct {
	// API and Prior are the enclosing API object and block of the state.
	API, Prior value.Value
	// Object and State are the whole of each.
	Object cloud.Object
	State  value.Value
	Cloud  *cloud.Index
}

// Values are something as configured, as last recorded, and as it is now in
// the state's form.
type Values struct{ Config, State, Live value.Value }

// Change is a field whose configured and live values differ.
type Change struct {
	// Values are the field's own, or those of one key or element of it.
	Values
	// Key is the map key that differs.
	Key string
	// Block is the enclosing block, and Resource the whole.
	Block, Resource Values
	// ID is the live object's.
	ID    string
	Cloud *cloud.Index
	// Rebuilt means that the plan replaces the object, for this change or another.
	Rebuilt bool
}

// Always is a Declare or Unwanted that holds for every value.
func Always(Change) bool { return true }

// Unless is a Declare for any value but the usual ones.
func Unless(usual ...string) func(Change) bool {
	return func(c Change) bool {
		for _, text := range usual {
			if c.Live.Text() == text {
				return false
			}
		}
		return true
	}
}

// Find returns the field of that name, or nil.
func Find(fields []Field, name string) *Field {
	for i := range fields {
		if fields[i].Name == name {
			return &fields[i]
		}
	}
	return nil
}
