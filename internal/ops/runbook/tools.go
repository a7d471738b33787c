package runbook

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gcedrift/internal/model/secret"
	"gcedrift/internal/model/shell"
	"gcedrift/internal/ops/gcloud"
	"gcedrift/internal/terraform/byhand"
)

// notInName is what a shell variable's name cannot hold.
var notInName = regexp.MustCompile(`\W`)

func (m *mover) gcedrift(words shell.Command) gcloud.Line {
	command := slices.Concat(shell.Command{"gcedrift"}, words, []string{"--workspace", m.workspace()}, m.Tools.StateFlags, m.Tools.Flags)
	return gcloud.Line{Text: command.String() + m.variables("-")}
}

func (m *mover) workspace() string { return m.Analysis.Input().Config.Workspace }

func (m *mover) emptyPlan() gcloud.Line {
	arguments := append([]string{"plan"}, m.Tools.Environment...)
	for _, f := range m.followers {
		arguments = append(arguments, "-target="+f.Addr.String())
	}
	hand := m.Tools.Terraform
	hand.Dir, hand.Workspace = "", m.workspace()
	line := gcloud.Line{Text: hand.Line(arguments...) + m.variables("")}
	plan := hand.Command(arguments...).String() + m.variables("")
	if hand.BackendConfig != nil {
		// gcedrift state initialises the data directory, with the checkout's providers.
		initialise := slices.Concat(shell.Command{"gcedrift", "state", "checkpoint"}, m.Tools.StateFlags)
		line.Scripted = []string{initialise.String()}
		plan = "env TF_DATA_DIR=" + byhand.BackendDir(hand.BackendConfig) + " " + plan
	}
	line.Scripted = append(line.Scripted, "empty_plan "+plan)
	return line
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
