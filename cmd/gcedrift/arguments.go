package main

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// flagsFirst moves a command's flags before its other arguments, because the
// parser stops looking for flags at the first of those.
func flagsFirst(app *cli.App, args []string) []string {
	var command *cli.Command
	start, commands := 1, app.Commands
	for ; start < len(args); start++ {
		i := slices.IndexFunc(commands, func(c *cli.Command) bool { return c.HasName(args[start]) })
		if i < 0 {
			break
		}
		command, commands = commands[i], commands[i].Subcommands
	}
	if command == nil || len(command.Subcommands) > 0 {
		return args
	}
	flags, others := slices.Clone(args[:start]), []string{"--"}
	for rest := args[start:]; len(rest) > 0; {
		arg := rest[0]
		switch rest = rest[1:]; {
		case arg == "--":
			others, rest = append(others, rest...), nil
		case arg == "-" || !strings.HasPrefix(arg, "-"):
			others = append(others, arg)
		case !takesValue(command, strings.TrimLeft(arg, "-")):
			flags = append(flags, arg)
		case len(rest) == 0:
			// The parser reports the missing value.
			return append(flags, arg)
		default:
			flags, rest = append(flags, arg, rest[0]), rest[1:]
		}
	}
	return append(flags, others...)
}

func takesValue(command *cli.Command, name string) bool {
	return slices.ContainsFunc(command.Flags, func(flag cli.Flag) bool {
		documented, ok := flag.(cli.DocGenerationFlag)
		return ok && documented.TakesValue() && slices.Contains(flag.Names(), name)
	})
}
