package main

import (
	_ "embed"
	"fmt"
	"io"
	"strings"
	"text/template"

	"github.com/urfave/cli/v2"
)

//go:embed completion.tmpl
var completionTemplates string

func completionCommand() *cli.Command {
	return &cli.Command{
		Name:      "completion",
		Usage:     "print the completion script for a shell",
		ArgsUsage: "bash|zsh|fish",
		Description: `Example:
   gcedrift completion bash > ~/.local/share/bash-completion/completions/gcedrift`,
		Action: func(c *cli.Context) error {
			shell := c.Args().First()
			if err := checkChoice("completion", shell, []string{"bash", "zsh", "fish"}); err != nil {
				return err
			}
			if shell == "fish" {
				return printGenerated(c.App.Writer, newApp().ToFishCompletion)
			}
			return template.Must(template.New("").Parse(completionTemplates)).
				ExecuteTemplate(c.App.Writer, shell, completionsOf("", newApp().Commands))
		},
	}
}

func manCommand() *cli.Command {
	return &cli.Command{
		Name:  "man",
		Usage: "print the manual page",
		Description: `Example:
   gcedrift man | man -l -`,
		Action: func(c *cli.Context) error {
			app := newApp()
			describeForManual(app.Commands)
			app.UsageText = "gcedrift COMMAND [options] [arguments]"
			return printGenerated(c.App.Writer, func() (string, error) { return app.ToManWithSection(1) })
		},
	}
}

// describeForManual moves each description to where the generator looks for it.
func describeForManual(commands []*cli.Command) {
	for _, command := range commands {
		command.UsageText = strings.TrimSpace(command.Name+" [options] "+command.ArgsUsage) + "\n\n" + command.Description
		describeForManual(command.Subcommands)
	}
}

func printGenerated(w io.Writer, generate func() (string, error)) error {
	text, err := generate()
	if err == nil {
		_, err = fmt.Fprint(w, text)
	}
	return err
}

// completion is what may follow a command's Path: subcommands, or else flags.
type completion struct{ Path, Commands, Flags string }

// completionsOf lists the deepest commands first, as the scripts take the first match.
func completionsOf(path string, commands []*cli.Command) []completion {
	var all []completion
	var names []string
	for _, command := range commands {
		if !command.Hidden {
			names = append(names, command.Name)
		}
		if len(command.Subcommands) > 0 {
			all = append(all, completionsOf(path+command.Name+" ", command.Subcommands)...)
			continue
		}
		flags := []string{"--help"}
		for _, flag := range command.VisibleFlags() {
			flags = append(flags, "--"+flag.Names()[0])
		}
		all = append(all, completion{Path: path + command.Name + " ", Flags: strings.Join(flags, " ")})
	}
	return append(all, completion{Path: path, Commands: strings.Join(names, " "), Flags: "--help"})
}
