package runbook

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/secret"
	"gcedrift/internal/model/shell"
	"gcedrift/internal/ops/gcloud"
	"gcedrift/internal/terraform/byhand"
)

// notInName is what a shell variable's name cannot hold.
var notInName = regexp.MustCompile(`\W`)

func (p *planner) gcedrift(words ...string) string {
	command := slices.Concat(shell.Command{"gcedrift"}, words, []string{"--workspace", p.workspace()}, p.Tools.StateFlags, p.Tools.Flags)
	return command.String() + p.variables("-")
}

func (p *planner) workspace() string { return p.Analysis.Input().Config.Workspace }

// check is the preflight, which a script leaves out once the cloud shows that it has begun.
// The arguments plan the runbook again, and each of the readings fails if a zone lacks something.
func (p *planner) check(arguments shell.Command, readings ...shell.Command) gcloud.Step {
	arguments = append(arguments, "--check", p.id)
	if p.DiscardLocalSSD {
		arguments = append(arguments, "--discard-local-ssd")
	}
	if p.KeepImage {
		arguments = append(arguments, "--keep-image")
	}
	step := gcloud.Step{
		Title: "Check that nothing has changed", Notes: []string{"From here to the last step, nobody may run terraform apply."},
		Lines: []gcloud.Line{{Text: p.gcedrift(arguments...)}},
	}
	if !p.isEdited {
		step.Notes, step.Lines = append(step.Notes, "The plan must show no change to any resource."), append(step.Lines, p.emptyPlan())
	}
	for _, reading := range readings {
		step.Lines = append(step.Lines, gcloud.Run(reading))
	}
	step.Lines = onlyIf(preflight, step.Lines...)
	return step
}

// adopt edits the files, re-points the state and runs a real plan.
func (p *planner) adopt() []gcloud.Step {
	edit := gcloud.Line{Text: p.adoptCommand(nil), Scripted: []string{"adopt " + p.adoptCommand(nil)}}
	if len(p.retyped) > 0 {
		edit.Scripted = slices.Concat(p.forgetStrays(),
			[]string{"if due " + string(retyped) + "; then", "  adopt " + p.adoptCommand(p.retyped), "else", "  " + edit.Scripted[0], "fi"})
	}
	lines := []gcloud.Line{gcloud.Run(shell.Command{"sh", p.note("adopt.sh")})}
	for _, step := range p.tracks {
		track := slices.Concat(shell.Command{"gcedrift", "state", string(step.Kind), step.Address, step.Path}, p.Tools.StateFlags)
		lines = append(lines, scripted(ifDue(retyped, track)))
	}
	return []gcloud.Step{
		{Title: "Edit the configuration", Lines: []gcloud.Line{review(), p.keepNotes(), edit}},
		{Title: "Re-point the state", Notes: []string{"The state is backed up first."}, Lines: lines},
		{
			Title: "Verify with a real plan", Notes: []string{"Go on only if it shows no change to any resource. Outputs may change."},
			Lines: []gcloud.Line{p.emptyPlan()},
		},
	}
}

// adoptCommand is for files in which some addresses have been renamed.
func (p *planner) adoptCommand(renamed map[addr.Instance]addr.Instance) string {
	command := shell.Command{"adopt", "--write", "--script", p.note("adopt.sh")}
	if p.KeepImage {
		command = append(command, "--keep-image")
	}
	if p.isEdited {
		// The edit makes what reads the disk look edited too. The preflight has found no other edit.
		command = append(command, "--prefer-live")
	}
	for _, f := range p.followers {
		address := cmp.Or(renamed[f.Addr], f.Addr).String()
		if command = append(command, "--target", address); f.isMatched() {
			command = append(command, "--match", address+"="+f.to)
		}
	}
	return p.gcedrift(command...)
}

// forgetStrays lets a script go on where only one of files and state has the new types. Adopt then imports the copies.
func (p *planner) forgetStrays() (lines []string) {
	for _, f := range p.followers {
		to, isRetyped := p.retyped[f.Addr]
		if !isRetyped {
			continue
		}
		for _, address := range []string{f.Addr.String(), to.String()} {
			lines = append(lines, "if due "+shell.Quote(string(forget.of(address)))+"; then",
				"  "+p.checkpoint(), "  "+p.terraform("state", "rm", address), "fi")
		}
	}
	return lines
}

// checkpoint backs up the state. It also initialises the data directory of a backend configuration, with the checkout's providers.
func (p *planner) checkpoint() string {
	return slices.Concat(shell.Command{"gcedrift", "state", "checkpoint"}, p.Tools.StateFlags).String()
}

func (p *planner) byHand() byhand.Terraform {
	hand := p.Tools.Terraform
	hand.Dir, hand.Workspace = "", p.workspace()
	return hand
}

// terraform is a command in a script, which must follow a checkpoint if there is a backend configuration.
func (p *planner) terraform(arguments ...string) string {
	command := p.byHand().Command(arguments...).String()
	if backendConfig := p.Tools.Terraform.BackendConfig; backendConfig != nil {
		return "env TF_DATA_DIR=" + byhand.BackendDir(backendConfig) + " " + command
	}
	return command
}

func (p *planner) keepNotes() gcloud.Line {
	return gcloud.Line{Text: "(umask 077 && mkdir -p " + notesOf(p.id) + " && echo '*' >.gcedrift/.gitignore)", Scripted: []string{"keep_notes"}}
}

func (p *planner) emptyPlan() gcloud.Line {
	arguments := append([]string{"plan"}, p.Tools.Environment...)
	for _, f := range p.followers {
		arguments = append(arguments, "-target="+f.Addr.String())
		if to, isRetyped := p.retyped[f.Addr]; isRetyped {
			arguments = append(arguments, "-target="+to.String())
		}
	}
	line := gcloud.Line{Text: p.byHand().Line(arguments...) + p.variables("")}
	if p.Tools.Terraform.BackendConfig != nil {
		line.Scripted = []string{p.checkpoint()}
	}
	line.Scripted = append(line.Scripted, "empty_plan "+p.terraform(arguments...)+p.variables(""))
	return line
}

// variables spells the variables as arguments. A secret one comes from the environment.
func (p *planner) variables(dash string) string {
	var words strings.Builder
	for _, argument := range p.Tools.Variables {
		assignment, isAssignment := strings.CutPrefix(argument, "-var=")
		name, given, _ := strings.Cut(assignment, "=")
		if isAssignment && (p.censor.Objects(given, `"`+given+`"`) || secret.IsKey(name)) {
			fmt.Fprintf(&words, ` %s"${TF_VAR_%s:?set it to the secret value}"`,
				shell.Quote(dash+"-var="+name+"="), notInName.ReplaceAllString(name, "_"))
		} else {
			words.WriteString(" " + shell.Quote(dash+argument))
		}
	}
	return words.String()
}
