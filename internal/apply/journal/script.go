package journal

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"gcedrift/internal/model/shell"
	"gcedrift/internal/model/stateop"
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
	case err == nil:
		return strings.TrimSuffix(filepath.Base(tool.Bin), ".exe")
	case r.isOpenTofu():
		return "tofu"
	}
	return "terraform"
}

func (r Root) stateCommand(words ...string) shell.Command {
	command := append(shell.Command{"gcedrift", "state"}, words...)
	if r.TerraformBin != "" {
		command = append(command, "--terraform-bin", r.program())
	}
	return command
}

func (r Root) installCommand() shell.Command { return shell.Command{r.program(), "get"} }

func (r Root) removeCommand(rebinding Rebinding) shell.Command {
	return shell.Command{r.program(), "state", "rm", rebinding.Address}
}

func (r Root) importCommand(rebinding Rebinding, vars []string) shell.Command {
	return slices.Concat([]string{r.program(), "import"}, vars, []string{rebinding.Address, rebinding.To})
}

type script struct {
	strings.Builder
	root Root
}

func (s *script) line(format string, args ...any) { fmt.Fprintf(s, format+"\n", args...) }

// Script is the state commands as a POSIX shell script. Each looks at the state
// as it is when the script runs, and does only what is still to do.
func Script(change Change) string {
	s := &script{root: change.root()}
	s.line("#!/bin/sh\n# Written by gcedrift adopt.")
	if len(change.Steps) == 0 && !change.Installs {
		s.line("# The state needs no change.\nset -eu")
		return s.String()
	}
	s.preamble(change.Files)
	if change.Installs {
		s.line("\n%s", s.root.installCommand())
	}
	early, rebindings, late := change.phases()
	s.edits(early)
	if len(rebindings) > 0 {
		s.line("\n%s", s.root.stateCommand("checkpoint"))
		for _, rebinding := range rebindings {
			s.rebind(rebinding, change.VarArgs)
		}
		s.line("\n%s", s.root.stateCommand("checkpoint"))
	}
	s.edits(late)
	return s.String()
}

func (s *script) preamble(files []File) {
	if len(files) > 0 {
		s.line("# It goes with edits to the configuration: make those first (gcedrift adopt --write).")
	}
	s.line("# The state is backed up in .gcedrift/backups before it changes.")
	s.line("# Running this twice is safe, and `gcedrift undo` takes it back.\nset -eu\n")
	s.line("cd %s", shell.Quote(s.root.Dir))
	for _, variable := range [][2]string{
		{"TF_INPUT", "0"}, {"TF_DATA_DIR", newRecord(s.root).DataDir}, {"TF_WORKSPACE", s.root.Workspace},
		{"GCEDRIFT_LINEAGE", s.root.Lineage}, {"GCEDRIFT_RECORD", s.root.Record},
	} {
		s.line("export %s=%s", variable[0], shell.Quote(variable[1]))
	}
	if len(files) > 0 {
		s.line("export GCEDRIFT_UNEDITED=%s", shell.Quote(proofsOf(s.root.Dir, files)))
	}
}

// edits writes several steps as lines of JSON, none of which can end the here-document.
func (s *script) edits(steps []stateop.Step) {
	if len(steps) == 1 {
		s.line("\n%s", s.root.stateCommand(argumentsOf(steps[0])...))
	}
	if len(steps) <= 1 {
		return
	}
	s.line("\n# One pull and one push for all; each line is a gcedrift state command.")
	s.line("%s <<'END'", s.root.stateCommand("batch"))
	for _, step := range steps {
		line, _ := json.Marshal(step)
		s.line("%s", line)
	}
	s.line("END")
}

func (s *script) rebind(rebinding Rebinding, vars []string) {
	words := []string{"prepare", rebinding.Address}
	if rebinding.From != "" {
		words = append(words, "--from", rebinding.From)
	}
	if rebinding.To != "" {
		words = append(words, "--to", rebinding.To)
	}
	s.line("\ntodo=$(%s)", s.root.stateCommand(words...))
	if rebinding.From != "" {
		s.line("case $todo in *remove*)\n  %s\nesac", s.root.removeCommand(rebinding))
	}
	if rebinding.To != "" {
		s.line("case $todo in *import*)\n  %s\nesac", s.root.importCommand(rebinding, vars))
	}
}
