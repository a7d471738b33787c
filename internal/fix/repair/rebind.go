package repair

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"gcedrift/internal/drift"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/stateop"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/gce"
	"gcedrift/internal/resource/schema"
	"gcedrift/internal/terraform/eval"
)

// rebind adds the commands that bind an address to its live object.
func (a *attempt) rebind(fix *Fix) {
	binding, bound := a.bindings[fix.Addr]
	if !bound {
		return
	}
	subject, address := a.final.Subject(fix.Addr), a.stateAddress(fix.Addr)
	if subject.Entry != nil && a.scan.Subject(fix.Addr).Presence == drift.Present && subject.Type.Part == nil {
		a.plan.Warnings = append(a.plan.Warnings, schema.Advice{Text: binding.FormerID + " still exists, and Terraform will no longer manage it"})
	}
	if subject.Entry != nil && binding.ID == binding.FormerID && subject.Type.Pin != "" {
		a.plan.Steps = append(a.plan.Steps, stateop.Step{Kind: stateop.Untrack, Address: address, Path: subject.Type.Pin})
		fix.Notes = append(fix.Notes, "its state entry forgets the numeric id of the deleted "+subject.Type.Noun)
		return
	}
	if subject.Entry != nil && !a.options.Reimport {
		a.plan.Steps = append(a.plan.Steps, stateop.Step{Kind: stateop.Repoint, Address: address, From: subject.AsRecorded(binding.FormerID), To: subject.AsRecorded(binding.ID)})
		fix.Notes = append(fix.Notes, "its state entry is re-pointed to "+binding.ID)
		// Left in the entry, the old number would make the object look deleted and made again.
		if subject.Comparison != nil && subject.Comparison.Recreated && subject.Type.Stateful {
			a.plan.Steps = append(a.plan.Steps, stateop.Step{Kind: stateop.Untrack, Address: address, Path: subject.Type.NumericID})
		}
		return
	}
	if subject.Entry != nil {
		a.removeEntry(fix, subject.Entry, subject.AsRecorded(binding.FormerID))
	}
	if subject.Type.NoImport {
		a.insert(fix, subject)
		return
	}
	id := subject.AsRecorded(subject.Type.ImportID(binding.ID, subject.Defaults()))
	if fix.ImportBlock = a.importsByBlock(fix.Case); !fix.ImportBlock {
		a.plan.Steps = append(a.plan.Steps, stateop.Step{Kind: stateop.Import, Address: fix.Addr.String(), From: fromIfTracked(subject, binding), To: id})
	}
	fix.Notes = append(fix.Notes, "it is imported from "+id)
	a.checkImport(fix, subject)
}

// removeEntry refuses where terraform state rm would take a deposed object along.
func (a *attempt) removeEntry(fix *Fix, entry *drift.Entry, id string) {
	if a.deposed()[entry.Addr.Resource()] {
		a.refuse(refuse(fix.Case, "its block has a deposed object, which removing the state entry could lose", schema.Advice{Text: "settle that object first"}))
	}
	a.plan.Steps = append(a.plan.Steps, stateop.Step{Kind: stateop.Remove, Address: entry.Addr.String(), From: id})
}

func (a *attempt) deposedResources() map[addr.Instance]bool {
	deposed := map[addr.Instance]bool{}
	for _, entry := range a.scan.Input().State {
		deposed[entry.Addr.Resource()] = deposed[entry.Addr.Resource()] || entry.Deposed
	}
	return deposed
}

func fromIfTracked(subject *drift.Subject, binding drift.Binding) string {
	if subject.Entry == nil {
		return ""
	}
	return subject.AsRecorded(binding.FormerID)
}

// checkImport plans against what an import reads, which is less than a refresh does.
func (a *attempt) checkImport(fix *Fix, subject *drift.Subject) {
	imported := subject.Type.Refresh(value.Null, subject.Object(), a.scan.Input().Cloud)
	imported = imported.With("project", value.String(cloud.ProjectOf(subject.AsRecorded(subject.ID))))
	if tracked, attribute := gce.TrackStartupScript(subject.Config(), imported); attribute != "" && !fix.ImportBlock && subject.Entry == nil {
		imported = tracked
		a.plan.Steps = append(a.plan.Steps, stateop.Step{Kind: stateop.Track, Address: fix.Addr.String(), Path: attribute})
		fix.Notes = append(fix.Notes, "the state starts tracking "+attribute)
	}
	a.checkRead(fix, subject, imported)
}

// checkRead plans against the first reading of a new state entry.
func (a *attempt) checkRead(fix *Fix, subject *drift.Subject, read value.Value) {
	var forced []string
	for _, d := range subject.Plan(read) {
		switch {
		case d.Action == schema.Undecided || d.Origin == drift.Upstream:
		case d.Action.Destroys():
			a.refuse(refuse(fix.Case, fmt.Sprintf("an import cannot read %s back, so the next plan would replace the %s", d.Path, subject.Type.Noun), importAdvice(subject, fix)))
			return
		case d.Field.Disrupts && !d.Live.IsEmpty() && subject.Entry != nil:
			a.refuse(refuse(fix.Case, fmt.Sprintf("an import lists %s in another order, so the next apply would detach and attach it", d.Path), importAdvice(subject, fix)))
			return
		case !slices.Contains(forced, d.Path[0].Name):
			forced = append(forced, d.Path[0].Name)
		}
	}
	// Terraform records which values are sensitive only in an apply.
	for _, name := range slices.Sorted(maps.Keys(subject.Instance.Args)) {
		if subject.Instance.Args[name].HasMarkDeep(eval.Sensitive) && !slices.Contains(forced, name) {
			forced = append(forced, name)
		}
	}
	if len(forced) > 0 {
		fix.StateOnly = true
		fix.Remains = "the provider forces one update after an import, which only records " + strings.Join(forced, ", ") + " in the state"
	}
}

func importAdvice(subject *drift.Subject, fix *Fix) schema.Advice {
	switch {
	case subject.Entry != nil:
		return schema.Advice{Text: "leave out --reimport: re-pointing the state entry keeps what an import loses"}
	case fix.ImportBlock:
		return schema.Advice{Text: "leave out --import-blocks, or take that attribute out of the configuration"}
	default:
		return schema.Advice{Text: "restore its entry from a backup of the state and adopt again, or take that attribute out of the configuration"}
	}
}
