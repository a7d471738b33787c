package rewrite

import (
	"cmp"
	"fmt"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/diag"
)

// reason says why a candidate did not pass. The zero value is no reason.
type reason struct {
	kind reasonKind
	// code is that of a forbiddenFile, or of a change to another reader, which reader then names.
	code   diag.Code
	reader string
	// resource and path are what the reason is about, where it has them.
	resource addr.Instance
	path     string
	// name and detail are whatever else the sentence of the kind mentions.
	name, detail string
	// unproven is true if the budget ran out before the fault was pinned on this candidate.
	unproven bool
}

type reasonKind int

const (
	noReason reasonKind = iota

	// The edit could not be made.
	cannotEdit
	forbiddenFile
	valuesConflict
	noPrivateFile
	noOptionalAttributes

	// The edit does not do the task, or does more.
	missesValue
	changesOther
	changesProvider
	createsInstance
	importsInstance
	removesInstance
	failsCheck
	causesError
	makesCycle

	// What a Drop takes out is needed.
	stillMentioned
	stillTriggers
	hasUnseenReader

	// reachesUnknown is no fault, but the check cannot rule one out.
	reachesUnknown
)

func (r reason) given() bool { return r.kind != noReason }

func (r reason) String() string {
	switch r.kind {
	case noReason:
		return ""
	case cannotEdit:
		return "the edit cannot be made: " + r.detail
	case forbiddenFile:
		return r.detail
	case valuesConflict:
		return "other instances read the same text, and need other values"
	case noPrivateFile:
		return "other workspaces and roots share every file that could hold the value"
	case noOptionalAttributes:
		return "required_version rules out optional attributes"
	case missesValue:
		return "the edit does not give that value"
	case makesCycle:
		return fmt.Sprintf("a reference to %s would make a cycle", r.resource)
	case stillMentioned:
		return fmt.Sprintf("%s in %s still refers to it", r.name, r.detail)
	case stillTriggers:
		return r.resource.String() + " has it in replace_triggered_by"
	case hasUnseenReader:
		return r.name + " depends on it, and cannot be evaluated here"
	case reachesUnknown:
		return cmp.Or(r.name, r.argument()) + " also depends on the edited text, and cannot be evaluated here"
	}
	if r.reader != "" {
		return "the edit " + r.effect() + " in " + r.reader
	}
	return "the edit " + r.effect()
}

// effect says what a change would do that it should not, for the kinds that an evaluation shows.
func (r reason) effect() string {
	switch r.kind {
	case changesOther:
		return "would also change " + r.argument()
	case changesProvider:
		text := fmt.Sprintf("would also change %s of the %s provider", r.path, r.name)
		if !r.resource.IsZero() {
			text += ", which " + r.resource.String() + " inherits"
		}
		return text
	case createsInstance:
		return "would also create " + r.resource.String()
	case importsInstance:
		return "would also import " + r.resource.String()
	case removesInstance:
		return "would remove " + r.resource.String()
	case failsCheck:
		return "would fail " + r.name
	case causesError:
		return fmt.Sprintf("would cause an error in %s: %s", r.name, r.detail)
	}
	return ""
}

func (r reason) argument() string { return r.path + " of " + r.resource.String() }
