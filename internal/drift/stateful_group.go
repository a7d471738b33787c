package drift

import (
	"fmt"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/shell"
	"gcedrift/internal/resource/gce"
	"gcedrift/internal/resource/schema"
)

// judgeHandover reports whether a VM has become a member of a managed group, which no VM block can describe.
func (a *Analysis) judgeHandover(f *Finding) bool {
	if f.Type.Role != schema.VM || f.Instance == nil || f.binding.ID != "" {
		return false
	}
	heir, evidence := f.ID, []string{"it has the same name"}
	switch {
	case f.Presence == Missing:
		heir, evidence = gce.HeirOf(f.ID, f.State(), f.cloud)
	case f.Entry == nil || f.Comparison == nil || !f.Comparison.Recreated:
		return false
	}
	if f.Group = gce.ManagerOf(f.Type.Find(heir, f.cloud), f.cloud); f.Group == "" {
		return false
	}
	f.Kind, f.Severity, f.MayHaveMoved, f.Effect = Conflict, Outage, true, f.effect()
	if f.Action == schema.Create {
		f.Effect = "creates a second VM beside the group's, and fails if that one holds its disks"
	} else {
		f.assess()
	}
	f.Summary = fmt.Sprintf("%s has become a member of the stateful managed group %s", f.title(), cloud.Name(f.Group))
	f.Evidence = []string{fmt.Sprintf("%s made %s", f.Group, heir)}
	f.Evidence = append(f.Evidence, evidence...)
	letGo := diag.Advice{Text: "the group now owns the VM: take its block out of the configuration"}
	if f.Entry != nil {
		letGo.Text += ", and its entry out of the state"
		letGo.Commands = []shell.Command{{"terraform", "state", "rm", f.Entry.Addr.String()}}
	}
	if f.Advice = []diag.Advice{letGo}; a.owners[f.Group] == nil && !a.input.isOwnedElsewhere(f.Group) {
		f.Advice = append(f.Advice, diag.Advice{Text: "then have gcedrift adopt --unmanaged declare the group and its template; its per-instance configs you declare and import by hand"})
	}
	return true
}
