package runbook

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gcedrift/internal/model/secret"
	"gcedrift/internal/model/shell"
	"gcedrift/internal/ops/gcloud"
)

// notInName is what a shell variable's name cannot hold.
var notInName = regexp.MustCompile(`\W`)

func (m *mover) gcedrift(words shell.Command) gcloud.Line {
	command := slices.Concat(shell.Command{"gcedrift"}, words, []string{"--workspace", m.workspace()}, m.Tools.Flags)
	return gcloud.Line{Text: command.String() + m.variables("-")}
}

func (m *mover) workspace() string { return m.Analysis.Input().Config.Workspace }

func (m *mover) emptyPlan() gcloud.Line {
	command := shell.Command{m.Tools.Terraform, "plan"}
	for _, f := range m.followers {
		command = append(command, "-target="+f.Addr.String())
	}
	plan := command.String() + m.variables("")
	return gcloud.Line{Text: "TF_WORKSPACE=" + shell.Quote(m.workspace()) + " " + plan, Scripted: []string{"empty_plan " + plan}}
}

// variables spells the variables as arguments. A secret one comes from the environment.
func (m *mover) variables(dash string) string {
	var words strings.Builder
	for _, argument := range m.Tools.Variables {
		assignment, isAssignment := strings.CutPrefix(argument, "-var=")
		name, given, _ := strings.Cut(assignment, "=")
		if isAssignment && (m.censor.Objects(given, `"`+given+`"`) || secret.IsKey(name)) {
			fmt.Fprintf(&words, ` %s"${TF_VAR_%s:?set it to the secret value}"`,
				shell.Quote(dash+"-var="+name+"="), notInName.ReplaceAllString(name, "_"))
		} else {
			words.WriteString(" " + shell.Quote(dash+argument))
		}
	}
	return words.String()
}
