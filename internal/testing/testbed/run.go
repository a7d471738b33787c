package testbed

import (
	"errors"
	"os/exec"
	"path/filepath"
	"strings"
)

// Result is how a program ended.
type Result struct {
	Stdout string
	Stderr string
	Exit   int

	t       T
	command string
}

// Expect ends the test, showing the output, unless the exit code is the given one.
func (r Result) Expect(exit int) Result {
	r.t.Helper()
	if r.Exit != exit {
		r.t.Fatalf("%s: exit %d, want %d\n--- stdout\n%s\n--- stderr\n%s", r.command, r.Exit, exit, r.Stdout, r.Stderr)
	}
	return r
}

// Command prepares a program to run in the Bed, for a test that needs its
// input or its process. terraform, tofu, terragrunt, gcloud and gcedrift are the Bed's own.
func (b *Bed) Command(name string, args ...string) *exec.Cmd {
	b.t.Helper()
	if name == "gcedrift" || name == "sh" {
		b.binary()
	}
	switch name {
	case "terraform", "tofu", "terragrunt", "gcloud", "gcedrift":
		name = filepath.Join(launchersDir(), name)
	}
	cmd := exec.CommandContext(b.t.Context(), name, args...)
	cmd.Dir, cmd.Env = b.Dir, b.Env()
	return cmd
}

// Run runs a Command to its end. Any exit code is a Result.
func (b *Bed) Run(cmd *exec.Cmd) Result {
	b.t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err, exit := cmd.Run(), new(exec.ExitError); !errors.As(err, &exit) {
		b.check(err)
	}
	return Result{
		Stdout: stdout.String(), Stderr: stderr.String(), Exit: cmd.ProcessState.ExitCode(),
		t: b.t, command: filepath.Base(cmd.Path) + " " + strings.Join(cmd.Args[1:], " "),
	}
}

// Gcedrift runs the program under test.
func (b *Bed) Gcedrift(args ...string) Result {
	b.t.Helper()
	return b.Run(b.Command("gcedrift", args...))
}

// Sh runs shell text, stopping at its first error, with the Bed's programs on PATH.
func (b *Bed) Sh(script string) Result {
	b.t.Helper()
	return b.Run(b.Command("sh", "-ec", script))
}

// Gcloud runs gcloud, which must succeed. Its project is Project; it has no default zone.
func (b *Bed) Gcloud(args ...string) Result {
	b.t.Helper()
	return b.Run(b.Command("gcloud", args...)).Expect(0)
}

// Terraform runs Terraform or OpenTofu, which must succeed.
func (b *Bed) Terraform(args ...string) Result {
	b.t.Helper()
	return b.TryTerraform(args...).Expect(0)
}

// TryTerraform is Terraform for a command that may fail.
func (b *Bed) TryTerraform(args ...string) Result {
	b.t.Helper()
	return b.Run(b.Command(b.program(), args...))
}

func (b *Bed) program() string {
	if b.options.OpenTofu {
		return "tofu"
	}
	return "terraform"
}
