package schema

import (
	"strings"

	"gcedrift/internal/model/value"
)

// Gcloud is how gcloud names, changes and copies a type's objects.
type Gcloud struct {
	// Group is the words after "gcloud compute", unless they are the collection's with dashes.
	Group string
	// Global is set where a command on a global object needs --global.
	Global bool
	// Variant names the attribute whose value follows the verb of a flag, as in "update http".
	Variant string
	// Updates put fields back. The first that covers a field has it.
	Updates []Setter
	// Restore puts back a part that was taken off an object which still exists.
	Restore Procedure
	// Create has the flags that make a copy of an object.
	Create Flags
}

// Flag is how gcloud takes one value.
type Flag struct {
	// Name is the flag, or the key within a flag such as --network-interface.
	Name string
	Form Form
	// Spell, if set, gives the text after the equals sign.
	Spell func(value.Value) string
	// Usual is a value that a copy gets without the flag. Some machines refuse the flag.
	Usual string
	// Within are the flags for each object of a list.
	Within Flags
}

// Form is the way in which a flag spells its value.
type Form int

// The forms of --name=text, --name=last-segment, --name=only-up, --no-name, --name=a,b and --name=k=v.
const (
	AsText Form = iota
	AsName
	AsChoice
	AsSwitch
	AsList
	AsDict
)

// Flags are by dotted path in an API object. One without a Name is for what is
// output only, or is copied by other means.
type Flags map[string]Flag

// Passing adds the paths, separated by spaces, that need no flag.
func (f Flags) Passing(paths string) Flags {
	for _, path := range strings.Fields(paths) {
		f[path] = Flag{}
	}
	return f
}

// Setter says how some fields are changed in place: by a flag, by a procedure, or never.
type Setter struct {
	// Fields are dotted paths without indexes, separated by spaces. "name.*" is a block and all within it.
	Fields string

	// Verb and Flag set the value at Path.
	Verb, Path string
	Flag       Flag
	// StoppedAt is the value's path in the API, if the VM must be stopped to change it.
	StoppedAt string
	// CannotRemove is set where gcloud changes the value at Path, but does not remove it.
	CannotRemove bool
	// OwnCommand is set where a command takes one kind of flag at a time.
	OwnCommand bool

	Procedure Procedure
	// Never is the reason why no command will do.
	Never string
}

// SetBy is the Setter of a field that one flag sets. A choice has no empty value.
func SetBy(field, verb, flag string, form Form) Setter {
	return Setter{Fields: field, Path: field, Verb: verb, Flag: Flag{Name: flag, Form: form}, CannotRemove: form == AsChoice}
}

// SetThrough is the Setter of fields that take more than a flag.
func SetThrough(procedure Procedure, fields ...string) Setter {
	return Setter{Fields: strings.Join(fields, " "), Path: fields[0], Procedure: procedure}
}

// NeverSet is the Setter of fields that gcloud cannot put back.
func NeverSet(fields, reason string) Setter { return Setter{Fields: fields, Never: reason} }

// Unremovable returns the Setter with CannotRemove.
func (s Setter) Unremovable() Setter {
	s.CannotRemove = true
	return s
}

// Alone returns the Setter with OwnCommand.
func (s Setter) Alone() Setter {
	s.OwnCommand = true
	return s
}

// Stopped returns the Setter with StoppedAt.
func (s Setter) Stopped(api string) Setter {
	s.StoppedAt = api
	return s
}

// Procedure names a change that takes several flags or commands. Package revert has the code.
type Procedure int

// The procedures, by the types that use them.
const (
	NoProcedure Procedure = iota
	SetLabels
	SetMetadata
	SetMetadataItem

	SetStartupScript
	SetTags
	SetPolicies
	SetStatus
	SetMachineType
	SetCPUPlatform
	SetServiceAccount
	SetScheduling
	SetAccess
	SetInterfaces
	SetAttachedDisks
	SetBootDisk
	SetBootDiskLabels
	SetBootDiskPolicies
	SetBootDiskPerformance

	SetPerformance
	ResizeDisk
	AttachDisk
	ReattachDisk
	AttachDiskPolicy
	SetPolicyDescription
	SetSnapshotCycle

	SetProtocols
	SetFirewallLogs
	SetMTU
	SetSecondaryRanges
	SetFlowLogs

	SetMembers
	AddMember
	SetNamedPorts
	ResizeGroup
	SetTemplate
	SetAutohealing
	SetMaxSurge
	SetMaxUnavailable
	SetAutoscaling
)
