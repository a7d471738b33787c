package repair

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"gcedrift/internal/drift"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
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
	resource, address := a.final.Resource(fix.Addr), a.stateAddress(fix.Addr)
	if resource.Entry != nil && a.scan.Resource(fix.Addr).Presence == drift.Present && resource.Type.Part == nil {
		a.warn(diag.LeftBehind, "%s still exists, and Terraform will no longer manage it", binding.FormerID)
	}
	if resource.Entry != nil && a.scan.Resource(fix.Addr).Presence != drift.Missing && resource.Type.Role == schema.VM {
		a.plan.Written.NoteLeft(binding.FormerID, fix.Addr)
	}
	if resource.Entry != nil && binding.ID == binding.FormerID && resource.Type.Pin != "" && !a.options.Declarative {
		a.plan.Steps = append(a.plan.Steps, stateop.Step{Kind: stateop.Untrack, Address: address, Path: resource.Type.Pin})
		fix.Notes = append(fix.Notes, "its state entry forgets the numeric id of the deleted "+resource.Type.Noun)
		return
	}
	if resource.Entry != nil && !binding.Reimports && (resource.Type.Part == nil || resource.Type.Part.Template != "") {
		a.plan.Steps = append(a.plan.Steps, stateop.Step{
			Kind: stateop.Repoint, Address: address, From: resource.AsRecorded(binding.FormerID), To: resource.AsRecorded(binding.ID),
		})
		fix.Notes = append(fix.Notes, "its state entry is re-pointed to "+binding.ID)
		// Left in the entry, the old number would make the object look deleted and made again.
		if resource.Comparison != nil && resource.Comparison.Recreated && resource.Type.Identity != nil {
			a.plan.Steps = append(a.plan.Steps, stateop.Step{Kind: stateop.Untrack, Address: address, Path: resource.Type.NumericID})
		}
		return
	}
	if resource.Entry != nil {
		a.removeEntry(fix, resource.Entry, resource.AsRecorded(binding.FormerID))
	}
	if resource.Type.NoImport || a.blocksImports(resource) {
		a.insert(fix, resource)
		return
	}
	id := resource.AsRecorded(resource.Type.ImportID(binding.ID, resource.Defaults()))
	if fix.ImportBlock = a.importsByBlock(fix.Case); !fix.ImportBlock {
		a.plan.Steps = append(a.plan.Steps, stateop.Step{
			Kind: stateop.Import, Address: fix.Addr.String(), From: fromIfTracked(resource, binding), To: id,
		})
	}
	fix.Notes = append(fix.Notes, "it is imported from "+id)
	a.checkImport(fix, resource)
}

// removeEntry refuses where terraform state rm would take a deposed object along.
func (a *attempt) removeEntry(fix *Fix, entry *drift.Entry, id string) {
	if a.deposed()[entry.Addr.Resource()] {
		a.refuse(refuse(fix.Case, diag.CannotImport, "its block has a deposed object, which removing the state entry could lose",
			diag.Advice{Text: "settle that object first"}))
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

func fromIfTracked(resource *drift.Resource, binding drift.Binding) string {
	if resource.Entry == nil {
		return ""
	}
	return resource.AsRecorded(binding.FormerID)
}

// checkImport plans against what an import reads, which is less than a refresh does.
func (a *attempt) checkImport(fix *Fix, resource *drift.Resource) {
	imported := resource.Type.Refresh(value.Null, resource.Object(), a.scan.Input().Cloud)
	imported = imported.With("project", value.String(cloud.ProjectOf(resource.AsRecorded(resource.ID))))
	tracked, attribute := gce.TrackStartupScript(resource.Config(), imported)
	if attribute != "" && !fix.ImportBlock && !a.options.Declarative && resource.Entry == nil {
		imported = tracked
		a.plan.Steps = append(a.plan.Steps, stateop.Step{Kind: stateop.Track, Address: fix.Addr.String(), Path: attribute})
		fix.Notes = append(fix.Notes, "the state starts tracking "+attribute)
	}
	if resource.IsRetyped() && !fix.ImportBlock && !a.options.Declarative {
		imported = a.trackLabels(fix, resource, imported)
	}
	a.checkRead(fix, resource, imported)
}

// checkRead plans against the first reading of a new state entry.
func (a *attempt) checkRead(fix *Fix, resource *drift.Resource, read value.Value) {
	var forced []string
	for _, d := range resource.Plan(read) {
		switch {
		case d.Action == schema.Undecided || d.Origin == drift.Upstream:
		case d.Action.Destroys():
			a.refuse(refuse(fix.Case, diag.CannotImport, fmt.Sprintf("an import cannot read %s back, so the next plan would replace the %s",
				d.Path, resource.Type.Noun), a.importAdvice(resource, fix)))
			return
		case d.Field.Disrupts && !d.Live.IsEmpty() && resource.Entry != nil:
			a.refuse(refuse(fix.Case, diag.CannotImport,
				fmt.Sprintf("an import lists %s in another order, so the next apply would detach and attach it",
					d.Path), a.importAdvice(resource, fix)))
			return
		case !slices.Contains(forced, d.Path[0].Name):
			forced = append(forced, d.Path[0].Name)
		}
	}
	// Terraform records which values are sensitive only in an apply.
	for _, name := range slices.Sorted(maps.Keys(resource.Instance.Args)) {
		if resource.Instance.Args[name].HasMarkDeep(eval.Sensitive) && !slices.Contains(forced, name) {
			forced = append(forced, name)
		}
	}
	if len(forced) > 0 {
		fix.StateOnly = true
		fix.Remains = diag.Newf(diag.ImportUpdate,
			"the provider forces one update after an import, which only records %s in the state", strings.Join(forced, ", "))
	}
}

func (a *attempt) importAdvice(resource *drift.Resource, fix *Fix) diag.Advice {
	switch {
	case a.options.Declarative:
		return withoutDeclarative
	case resource.IsRetyped():
		return diag.Advice{Text: "take that attribute out of the configuration, or put it in ignore_changes"}
	case resource.Entry != nil:
		return diag.Advice{Text: "leave out --reimport: re-pointing the state entry keeps what an import loses"}
	case fix.ImportBlock:
		return diag.Advice{Text: "leave out --import-blocks, or take that attribute out of the configuration"}
	default:
		return diag.Advice{Text: "restore its entry from a backup of the state and adopt again, " +
			"or take that attribute out of the configuration"}
	}
}
