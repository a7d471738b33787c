package main

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// commandLineOf builds gcedrift, and lists the commands and flags that its help shows.
func commandLineOf(source string) ([]string, error) {
	program, err := filepath.Abs(filepath.Join(source, "bin", "promises", "gcedrift"))
	if err != nil {
		return nil, err
	}
	if _, err := output(source, "go", "build", "-buildvcs=false", "-o", program, "./cmd/gcedrift"); err != nil {
		return nil, err
	}
	return commandsBelow(program, nil)
}

func commandsBelow(program string, command []string) (all []string, err error) {
	help, err := output(".", program, slices.Concat(command, []string{"--help"})...)
	if err != nil {
		return nil, err
	}
	subcommands, flags := parseHelp(help)
	for _, name := range slices.Concat(subcommands, flags) {
		all = append(all, strings.Join(slices.Concat([]string{"gcedrift"}, command, []string{name}), " "))
	}
	for _, name := range subcommands {
		if name == "help" || name == "h" {
			continue // It shows the help of the others.
		}
		below, err := commandsBelow(program, slices.Concat(command, []string{name}))
		if err != nil {
			return nil, err
		}
		all = append(all, below...)
	}
	return all, nil
}

// flagPattern matches a flag, and the placeholder if it takes a value.
var flagPattern = regexp.MustCompile(`(?:^| )(--?\w[\w-]*)( \w)?`)

// parseHelp returns every name and alias in a help text. A flag that takes a
// value ends in " VALUE", since a switch cannot stand in for it.
func parseHelp(help string) (commands, flags []string) {
	var heading string
	for line := range strings.Lines(help) {
		entry := strings.TrimSpace(line)
		names, _, _ := strings.Cut(entry, "  ")
		switch {
		case entry == "":
		case !strings.HasPrefix(line, " "):
			heading = entry
		case heading == "COMMANDS:":
			commands = append(commands, strings.Split(names, ", ")...)
		case strings.HasSuffix(heading, "OPTIONS:"):
			names, _, _ = strings.Cut(names, " [ ") // A repeatable flag is shown twice.
			for _, match := range flagPattern.FindAllStringSubmatch(names, -1) {
				flag := match[1]
				if match[2] != "" {
					flag += " VALUE"
				}
				flags = append(flags, flag)
			}
		}
	}
	return commands, flags
}
