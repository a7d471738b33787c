package main

import (
	"regexp"
	"strings"

	"github.com/urfave/cli/v2"
)

// flagGroup is the flags that serve one purpose.
type flagGroup struct {
	purpose string
	flags   []cli.Flag
}

// repeatedFlag is how the library marks a repeatable flag. The flag's own words say so.
var repeatedFlag = regexp.MustCompile(` \[ --.* \]\t`)

// withFlagGroups gives a command its flags, and help that lists them in this order.
// The library's own categories come out in the order of the alphabet.
func withFlagGroups(command *cli.Command, groups ...flagGroup) *cli.Command {
	var help strings.Builder
	top, _, _ := strings.Cut(cli.CommandHelpTemplate, "{{if .VisibleFlagCategories}}")
	help.WriteString(top + "\n\nOPTIONS:")
	for _, group := range groups {
		command.Flags = append(command.Flags, group.flags...)
		help.WriteString("\n   " + group.purpose + ":\n")
		for _, flag := range group.flags {
			help.WriteString("      " + repeatedFlag.ReplaceAllString(flag.String(), "\t") + "\n")
		}
	}
	command.CustomHelpTemplate = help.String() + "\n   " + cli.HelpFlag.String() + "\n"
	return command
}
