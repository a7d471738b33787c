package reconcile

import (
	"regexp"
	"slices"
	"strings"

	"gcedrift/internal/apply/journal"
	"gcedrift/internal/fix/repair"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/diag"
)

// holdToAdopted fails an update of an adopted attribute, which would pass along with an edit of the user's.
func holdToAdopted(plan *repair.Plan, rehearsal *journal.Rehearsal) {
	for i, action := range rehearsal.Actions {
		address, _ := addr.Parse(action.Address) // A deposed object is not adopted.
		isAdopted := func(name string) bool { return slices.Contains(plan.Edited[address].Adopted, name) }
		if action.Allowed && action.Plan == "update" && slices.ContainsFunc(action.Attributes, isAdopted) {
			rehearsal.Actions[i].Allowed, rehearsal.Actions[i].Reason = false, "the adoption should have left only your own edit here"
		}
	}
}

// retries reports whether a rehearsal has taught something about a fix that failed it for the first time.
func (p *prover) retries(plan *repair.Plan, rehearsal *journal.Rehearsal) bool {
	var failed []addr.Instance
	for _, action := range rehearsal.Actions {
		address, _ := addr.Parse(action.Address)
		if _, isEdited := plan.Edited[address]; isEdited && !action.Allowed && !slices.Contains(p.retried, address) {
			failed = append(failed, address)
		}
	}
	if len(failed) > 0 {
		p.retried = append(p.retried, failed...)
		p.learn(plan, rehearsal, failed)
	}
	return len(failed) > 0
}

// remainder names what a failed fix leaves in the plan.
func remainder(plan *repair.Plan, action journal.Action) string {
	if plan.Edited == nil || len(action.Attributes) == 0 {
		return ""
	}
	return " (" + strings.Join(action.Attributes, ", ") + ")"
}

var errorSubject = regexp.MustCompile(`(?m)^\W*with (.+),$`)

// blamedBy narrows the suspects to those that Terraform's errors name, so that one invalid edit does not fail all.
func blamedBy(err error, suspects []addr.Instance) []addr.Instance {
	named := map[addr.Instance]bool{}
	for _, match := range errorSubject.FindAllStringSubmatch(err.Error(), -1) {
		if address, err := addr.Parse(match[1]); err == nil {
			named[address] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(suspects), func(a addr.Instance) bool { return !named[a] && !named[a.Block()] })
}

// errorAbout keeps the first of Terraform's errors that names an address, since one edit may bring dozens.
func errorAbout(err error, address addr.Instance) string {
	const start = "\nError: "
	parts := strings.Split(err.Error(), start)
	for _, part := range parts[1:] {
		if strings.Contains(part, "with "+address.String()+",") || strings.Contains(part, "with "+address.Block().String()+",") {
			return parts[0] + start + strings.TrimSpace(part)
		}
	}
	return err.Error()
}

// refuseInvalid handles a rehearsal that ends in an error.
func (p *prover) refuseInvalid(plan *repair.Plan, err error) {
	const summary = "no real plan vouches for this fix: "
	blamed := blamedBy(err, plan.Reaching)
	for _, address := range blamed {
		advice := diag.Advice{Text: "make it match the live object by hand"}
		p.refuse(plan, []addr.Instance{address}, diag.New(diag.Unproven, summary+errorAbout(err, address), advice))
	}
	if len(blamed) == 0 {
		advice := diag.Advice{Text: "make `terraform plan` work in this root, then adopt again"}
		p.refuse(plan, plan.Reaching, diag.New(diag.Unproven, summary+err.Error(), advice))
	}
}
