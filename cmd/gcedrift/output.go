package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/natefinch/atomic"
	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"gcedrift/internal/report/render/markup"
	"gcedrift/reconcile"
)

func outputFlag() cli.Flag {
	return &cli.StringFlag{
		Name: "output", TakesFile: true, Action: checkOutputs[string], Usage: "write to `FILE` instead of standard output",
	}
}

func formatFlag(formats []string) cli.Flag {
	return &cli.StringFlag{
		Name: "format", Value: formats[0], Usage: "print as `FORMAT`: " + strings.Join(formats, ", "),
		Action: func(_ *cli.Context, format string) error { return checkChoice("--format", format, formats) },
	}
}

func scriptFlag() cli.Flag {
	return &cli.StringFlag{
		Name: "script", TakesFile: true, Action: checkOutputs[string], Usage: "also write the commands to `FILE`, as a POSIX sh script",
	}
}

func checkChoice(flag, given string, choices []string) error {
	if !slices.Contains(choices, given) {
		return fmt.Errorf("%s %s: choose one of %s", flag, given, strings.Join(choices, ", "))
	}
	return nil
}

func isTerminal[Stream any](stream Stream) bool {
	file, ok := any(stream).(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// emit prints to --output or standard output, in colour only on a terminal.
func emit(c *cli.Context, print func(w io.Writer, color bool) error) error {
	if path := c.String("output"); path != "" && path != "-" {
		return writeFile(path, readable, func(w io.Writer) error { return print(w, false) })
	}
	return print(c.App.Writer, wantsColor(c))
}

func wantsColor(c *cli.Context) bool {
	return isTerminal(c.App.Writer) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

// The modes of files that gcedrift writes.
const (
	readable os.FileMode = 0o644
	private  os.FileMode = 0o600
	// A script may hold the values of --var.
	runnable os.FileMode = 0o700
)

// writeFile replaces a file at once, so that a collector never reads half of it.
func writeFile(path string, mode os.FileMode, write func(io.Writer) error) error {
	var content bytes.Buffer
	if err := write(&content); err != nil {
		return err
	}
	info, err := os.Lstat(path)
	if err == nil && !info.Mode().IsRegular() {
		// A link, a pipe or /dev/stdout is written through, not replaced.
		if target, err := os.Stat(path); err == nil && target.Mode().IsRegular() && mode != readable {
			if err := os.Chmod(path, mode); err != nil {
				return err
			}
		}
		return os.WriteFile(path, content.Bytes(), mode)
	}
	if err == nil && mode == readable {
		mode = info.Mode()
	}
	if err := atomic.WriteFile(path, &content); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return os.Chmod(path, mode)
}

// writeScript writes a script to the file that --script names, if any. Only then is it made, which is slow for a large root.
func writeScript(c *cli.Context, script func() string) error {
	if c.String("script") == "" {
		return nil
	}
	return writeFile(c.String("script"), runnable, func(w io.Writer) error {
		_, err := io.WriteString(w, script())
		return err
	})
}

// tellProblems explains an exit status of 1 when the report that does so has
// gone to a file or a program.
func tellProblems(c *cli.Context, problems []reconcile.Problem) {
	if c.String("format") == "text" && c.String("output") == "" && (isTerminal(c.App.Writer) || isSameFile(c.App.Writer, c.App.ErrWriter)) {
		return
	}
	for _, problem := range problems {
		fmt.Fprintln(c.App.ErrWriter, "gcedrift:", markup.Lines("", problem.Message))
	}
}

// isSameFile holds after 2>&1, as in most logs of a pipeline.
func isSameFile(a, b io.Writer) bool {
	stat := func(w io.Writer) (info os.FileInfo) {
		if file, ok := w.(*os.File); ok {
			info, _ = file.Stat() // Without it, the two count as different.
		}
		return info
	}
	return os.SameFile(stat(a), stat(b))
}
