package journal

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"gcedrift/internal/model/shell"
	"gcedrift/internal/model/stateop"
	"gcedrift/internal/terraform/byhand"
	"gcedrift/internal/terraform/repo"
	"gcedrift/internal/terraform/tfcli"
)

// Commands are the state commands as a person would type them in the root.
func Commands(change Change) []shell.Command {
	root := change.root()
	var prefix shell.Command
	if root.Workspace != "default" || root.selectedWorkspace() != "default" {
		prefix = shell.Command{"env", "TF_WORKSPACE=" + root.Workspace}
	}
	var commands []shell.Command
	add := func(command shell.Command) { commands = append(commands, slices.Concat(prefix, command)) }
	if change.Installs {
		add(root.installCommand())
	}
	early, rebindings, late := change.phases()
	for _, step := range early {
		add(root.stateCommand(argumentsOf(step)...))
	}
	if len(rebindings) > 0 && root.BackendConfig != nil {
		// It also initialises the data directory that the next commands use.
		add(root.stateCommand("checkpoint"))
	}
	for _, rebinding := range rebindings {
		if rebinding.From != "" {
			add(root.removeCommand(rebinding))
		}
		if rebinding.To != "" {
			add(root.importCommand(rebinding, change.VarArgs))
		}
	}
	for _, step := range late {
		add(root.stateCommand(argumentsOf(step)...))
	}
	return commands
}

func argumentsOf(s stateop.Step) []string {
	switch s.Kind {
	case stateop.Repoint:
		return []string{string(s.Kind), s.Address, "--from", s.From, "--to", s.To}
	case stateop.Move:
		return []string{string(s.Kind), s.Address, s.To}
	case stateop.Insert:
		return []string{string(s.Kind), s.Address, "--to", s.To, "--provider", s.Provider, "--attributes", s.Attributes}
	default:
		return []string{string(s.Kind), s.Address, s.Path}
	}
}

// program is Terraform's name in a command that may run on another machine.
func (r Root) program() string {
	tool, err := r.tool()
	switch {
	case r.TerraformBin != filepath.Base(r.TerraformBin) && r.TerraformBin != "" && err == nil:
		return tool.Bin
	case r.TerraformBin != "":
		return r.TerraformBin
	case err == nil && tool.Bin != "":
		return strings.TrimSuffix(filepath.Base(tool.Bin), ".exe")
	case r.isOpenTofu():
		return "tofu"
	}
	return "terraform"
}

func (r Root) stateCommand(words ...string) shell.Command {
	command := slices.Concat(shell.Command{"gcedrift", "state"}, words, r.Selection)
	if r.TerraformBin != "" {
		command = append(command, "--terraform-bin", r.program())
	}
	return command
}

func (r Root) terraformCommand(args ...string) shell.Command {
	return byhand.Terraform{Program: r.program(), IsUnit: tfcli.IsUnit(r.Dir)}.Command(args...)
}

// onState is terraformCommand for one that reads or writes the state.
func (r Root) onState(args ...string) shell.Command {
	if r.BackendConfig == nil {
		return r.terraformCommand(args...)
	}
	return slices.Concat([]string{"env", "TF_DATA_DIR=" + byhand.BackendDir(r.BackendConfig)}, r.terraformCommand(args...))
}

func (r Root) installCommand() shell.Command { return r.terraformCommand("get") }

func (r Root) removeCommand(rebinding Rebinding) shell.Command {
	return r.onState("state", "rm", rebinding.Address)
}

func (r Root) importCommand(rebinding Rebinding, vars []string) shell.Command {
	return r.onState(slices.Concat([]string{"import"}, vars, []string{rebinding.Address, rebinding.To})...)
}

type script struct {
	*shell.Script
	root Root
}

// Script is the state commands as a POSIX shell script. Each looks at the state
// as it is when the script runs, and does only what is still to do.
func Script(change Change) string {
	if len(change.Steps) == 0 && !change.Installs {
		return shell.NewScript(writtenByAdopt, "The state needs no change.").String()
	}
	s := newScript(change.root(), change.Files)
	if change.Installs {
		s.Paragraph(s.root.installCommand().String())
	}
	early, rebindings, late := change.phases()
	s.edits(early)
	if len(rebindings) > 0 {
		s.Paragraph(s.root.stateCommand("checkpoint").String())
		for _, rebinding := range rebindings {
			s.rebind(rebinding, change.VarArgs)
		}
		s.Paragraph(s.root.stateCommand("checkpoint").String())
	}
	s.edits(late)
	return s.String()
}

const writtenByAdopt = "Written by gcedrift adopt."

func newScript(root Root, files []File) script {
	comments := []string{writtenByAdopt}
	if len(files) > 0 {
		comments = append(comments, "It goes with edits to the configuration: make those first (gcedrift adopt --write).")
	}
	comments = append(comments,
		"The state is backed up in .gcedrift/backups before it changes.", "Running this twice is safe, and `gcedrift undo` takes it back.")
	s := script{shell.NewScript(comments...), root}
	s.Enter(repo.FolderOf(root.Dir))
	s.Export("TF_INPUT", "0")
	s.Export("TF_DATA_DIR", newRecord(root).DataDir)
	s.Export("TF_WORKSPACE", root.Workspace)
	s.Export("GCEDRIFT_LINEAGE", root.Lineage)
	s.Export("GCEDRIFT_RECORD", root.Record)
	if len(files) > 0 {
		s.Export("GCEDRIFT_UNEDITED", proofsOf(root.Dir, files))
	}
	return s
}

// edits writes several steps as lines of JSON, none of which can end the here-document.
func (s script) edits(steps []stateop.Step) {
	if len(steps) == 1 {
		s.Paragraph(s.root.stateCommand(argumentsOf(steps[0])...).String())
	}
	if len(steps) <= 1 {
		return
	}
	s.Paragraph("# One pull and one push for all; each line is a gcedrift state command.")
	s.Write(s.root.stateCommand("batch").String() + " <<'END'")
	for _, step := range steps {
		line, _ := json.Marshal(step)
		s.Write(string(line))
	}
	s.Write("END")
}

func (s script) rebind(rebinding Rebinding, vars []string) {
	words := []string{"prepare", rebinding.Address}
	if rebinding.From != "" {
		words = append(words, "--from", rebinding.From)
	}
	if rebinding.To != "" {
		words = append(words, "--to", rebinding.To)
	}
	s.Paragraph("todo=$(" + s.root.stateCommand(words...).String() + ")")
	if rebinding.From != "" {
		s.Write("case $todo in *remove*)", "  "+s.root.removeCommand(rebinding).String(), "esac")
	}
	if rebinding.To != "" {
		s.Write("case $todo in *import*)", "  "+s.root.importCommand(rebinding, vars).String(), "esac")
	}
}
