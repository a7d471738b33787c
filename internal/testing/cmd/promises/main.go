// Command promises fails if the checkout breaks what a release promised: that
// programs written against it keep working, and that the files it stored still open.
//
//	go run ./internal/testing/cmd/promises COMMIT
//
// It runs in the root of a clone that has the commit.
package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// check compares two source folders, and returns a line for each break.
type check struct {
	name   string
	breaks func(release, current string) ([]string, error)
}

var checks = []check{
	{"Go API", apiBreaks},
	{"stored samples", sampleBreaks},
	{"commands and flags", lost(commandLineOf)},
	{"JSON schemas", lost(schemasOf)},
}

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: promises COMMIT")
		os.Exit(1)
	}
	if err := run(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "promises:", err)
		os.Exit(1)
	}
}

func run(commit string) error {
	// The path is the same each time, so that Go's build cache holds.
	release := filepath.Join("bin", "promises", "release")
	defer os.RemoveAll(filepath.Dir(release))
	if err := unpack(commit, release); err != nil {
		return fmt.Errorf("unpacking the release, which needs a full clone: %w", err)
	}
	broken := false
	for _, c := range checks {
		breaks, err := c.breaks(release, ".")
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", c.name, err)
		case len(breaks) == 0:
			fmt.Printf("ok    %s\n", c.name)
		default:
			fmt.Printf("FAIL  %s\n      %s\n", c.name, strings.Join(breaks, "\n      "))
			broken = true
		}
	}
	if broken {
		return fmt.Errorf("the checkout breaks what release %.7s promised", commit)
	}
	return nil
}

func unpack(commit, dir string) error {
	if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o755)); err != nil {
		return err
	}
	if _, err := output(".", "git", "archive", "--output", dir+".tar", commit); err != nil {
		return err
	}
	_, err := output(".", "tar", "-xf", dir+".tar", "-C", dir)
	return err
}

// lost makes a check of a function that lists what a source folder offers.
func lost(offered func(source string) ([]string, error)) func(release, current string) ([]string, error) {
	return func(release, current string) ([]string, error) {
		before, err := offered(release)
		if err != nil {
			return nil, err
		}
		if len(before) == 0 {
			return nil, fmt.Errorf("found nothing to compare in %s", release)
		}
		now, err := offered(current)
		return gone(before, now), err
	}
}

func gone(before, now []string) (breaks []string) {
	for _, item := range before {
		if !slices.Contains(now, item) {
			breaks = append(breaks, "gone: "+item)
		}
	}
	return breaks
}

// output runs a program in a folder and returns what it printed.
func output(dir, program string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	stdout, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s in %s: %w\n%s", cmd, dir, err, &stderr)
	}
	return string(stdout), nil
}
