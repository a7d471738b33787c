package journal

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/resource/gce"
	"gcedrift/internal/terraform/tfplan"
)

// Rehearsal is what a real plan does once the change is made.
type Rehearsal struct {
	Actions []Action
	// Planned is that plan. It holds values, and so secrets.
	Planned []tfplan.Resource
	// Notes say what limited the comparison.
	Notes []diag.Diagnostic
}

// Action is a plan's action on one resource. It holds no values, so no secrets.
type Action struct {
	Address string
	// Plan is create, update, replace, delete, forget or import.
	Plan string
	// Attributes are the top-level attributes that an update or a replacement changes.
	Attributes []string
	Allowed    bool
	// Reason says why the action is allowed, or is not.
	Reason string
}

const deposedMark = " (deposed "

// Resource is the address without the key of a deposed object. It is zero if Terraform's does not parse.
func (a Action) Resource() addr.Instance {
	name, _, _ := strings.Cut(a.Address, deposedMark)
	address, _ := addr.Parse(name)
	return address
}

// Passed reports whether every action is allowed.
func (r *Rehearsal) Passed() bool {
	return !slices.ContainsFunc(r.Actions, func(action Action) bool { return !action.Allowed })
}

// plan holds actions by address.
type plan map[string]Action

func planOf(changes []tfplan.Resource) plan {
	actions := plan{}
	for _, resource := range changes {
		if resource.Mode == "data" {
			continue
		}
		action := Action{Address: resource.Address, Plan: verb(resource.Change)}
		if address, err := canonical(resource.Address); err == nil {
			action.Address = address
		}
		if resource.Deposed != "" {
			action.Address += deposedMark + resource.Deposed + ")"
		}
		if action.Plan == "update" || action.Plan == "replace" {
			action.Attributes = resource.Change.ChangedAttributes()
		}
		if action.Plan != string(tfplan.Keep) {
			actions[action.Address] = action
		}
	}
	return actions
}

// verb counts any pair of actions as a replacement, even one that leaves the old object live.
func verb(change tfplan.Change) string {
	switch action, known := change.Action(); {
	case len(change.Actions) != 1:
		return string(tfplan.Replace)
	case !known:
		return change.Actions[0]
	case action == tfplan.Keep && change.Importing != nil:
		return "import"
	default:
		return string(action)
	}
}

// judge allows or refuses each action. It asks for the plan from before the
// change, as judgeEarlier has judged it, only if some action needs it.
func (c Change) judge(after plan, before func() plan) []Action {
	adopted, stateOnly, pending := setOf(c.Adopted), setOf(c.StateOnly), setOf(c.PendingApply)
	var actions []Action
	for _, address := range slices.Sorted(maps.Keys(after)) {
		action := after[address]
		isOldName := action.Plan == "forget" && len(c.Renamed) > 0 && adopted[address]
		switch address = cmp.Or(c.Renamed[address], address); {
		case isOldName:
			action.Allowed, action.Reason = true, "the entry under the block's old name; no object is changed"
		case action.Plan == "import":
			action.Allowed, action.Reason = true, "an import block; the object is not changed"
		case action.Plan == "update" && stateOnly[address]:
			action.Allowed, action.Reason = true, "the update that follows an import"
		case pending[address] && (action.Plan == "update" || (action.Plan == "create" && isPart(address))):
			action.Allowed, action.Reason = true, "expected; one apply remains"
		case adopted[address]:
			action.Reason = "the adoption should have left nothing to do here"
		case before()[address].covers(action):
			action.Allowed, action.Reason = before()[address].Allowed, before()[address].Reason
		default:
			action.Reason = "the adoption would cause this"
		}
		actions = append(actions, action)
	}
	slices.SortStableFunc(actions, func(a, b Action) int { return cmp.Compare(a.rank(), b.rank()) })
	return actions
}

// judgeEarlier says which actions of the plan from before the change may stay. One that
// destroys must come from the user's own edits, which a plan without a refresh shows.
func (c Change) judgeEarlier(before, after plan, edits func() plan) plan {
	reached, judged := setOf(c.Reached), plan{}
	for address, action := range before {
		later := after[address]
		switch {
		case later.Plan != "replace" && later.Plan != "delete":
			action.Allowed, action.Reason = true, "planned before the adoption too"
		case reached[address]:
			action.Reason = "it reads a value that has changed"
		case edits()[address].Plan == later.Plan:
			action.Allowed, action.Reason = true, "an unapplied edit of yours asks for it"
		case c.Partial:
			action.Allowed, action.Reason = true, "drift that this adoption leaves causes it; settle that before you apply"
		default:
			action.Reason = "drift causes this, not an edit of yours"
		}
		judged[address] = action
	}
	return judged
}

func (a Action) rank() int {
	if a.Allowed {
		return 1
	}
	return 0
}

// covers reports whether an action does at least what a later one does.
func (a Action) covers(later Action) bool {
	if a.Plan == "replace" && later.Plan == "replace" {
		return true
	}
	sameOrWorse := a.Plan == later.Plan || (a.Plan == "replace" && later.Plan == "update")
	return sameOrWorse && !slices.ContainsFunc(later.Attributes, func(name string) bool { return !slices.Contains(a.Attributes, name) })
}

// isPart holds for an attachment, a membership, a role and the like, which make no object of their own.
func isPart(address string) bool {
	t := gce.Named(typeOf(address))
	return t != nil && t.Part != nil
}

func typeOf(address string) string {
	instance, _ := addr.Parse(address)
	return instance.Type
}

func setOf(addresses []string) map[string]bool {
	set := make(map[string]bool, len(addresses))
	for _, address := range addresses {
		set[address] = true
	}
	return set
}
