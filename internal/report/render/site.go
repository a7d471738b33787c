package render

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"gcedrift/internal/model/diag"
	"gcedrift/reconcile"
)

// Site is one state of one root.
type Site struct{ Dir, Workspace, Environment string }

func siteOf(finding reconcile.Finding) Site {
	return Site{finding.Root, finding.Workspace, finding.Environment}
}

func adoptionSite(adoption *reconcile.Adoption) Site {
	return Site{adoption.Root, adoption.Workspace, adoption.Environment}
}

func rootSite(root reconcile.Root) Site { return Site{root.Dir, root.Workspace, root.Environment} }

// name is empty for the default workspace of the working directory.
func (s Site) name() string {
	if isHere(s.Dir) {
		return s.state()
	}
	return strings.TrimSpace(s.Dir + " " + s.state())
}

// state tells the site from the others of its root. It is empty for the default workspace.
func (s Site) state() string {
	switch {
	case s.Environment != "":
		return "(environment " + s.Environment + ")"
	case isDefault(s.Workspace):
		return ""
	}
	return "(workspace " + s.Workspace + ")"
}

// labels are those of a series. Prometheus takes a missing label for an empty one.
func (s Site) labels(more ...string) string {
	own := []string{"root", s.Dir, "workspace", s.Workspace}
	if s.Environment != "" {
		own = append(own, "environment", s.Environment)
	}
	return labels(append(own, more...)...)
}

// readGroups say which state and variable files were read. A root's only state, read with no more than
// terraform.tfvars, needs no mention unless the root seems to have others.
func readGroups(report *reconcile.Report) (groups []group) {
	mayHaveOthers := map[string]bool{}
	for _, item := range report.NotChecked {
		mayHaveOthers[item.Root] = mayHaveOthers[item.Root] || item.Code == string(diag.OtherEnvironments)
	}
	for _, root := range report.Roots {
		names := []string{root.State}
		if root.VarFiles != nil {
			names = append(names, *root.VarFiles...)
		}
		isChosen := slices.ContainsFunc(names[1:], func(file string) bool { return !automaticFile.MatchString(file) })
		if root.State != "" && (root.Environment != "" || mayHaveOthers[root.Dir] || isChosen) {
			groups = append(groups, group{Heading: cmp.Or(rootSite(root).name(), "this root"), Names: names})
		}
	}
	return groups
}

var automaticFile = regexp.MustCompile(`((^|/)terraform|\.auto)\.tfvars(\.json)?$|terragrunt\.hcl$`)

// environmentNotes tell of the environments that were not scanned, with the blocks that declare them.
func environmentNotes(report *reconcile.Report) (notes []string) {
	for _, item := range report.NotChecked {
		if item.Code == string(diag.OtherEnvironments) {
			notes = append(notes, joinPresent(":\n\n", item.Reason, strings.TrimSpace(item.Settings)))
		}
	}
	return notes
}
