// Package tfcli runs Terraform or OpenTofu, without prompts.
package tfcli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// After an interrupt, Terraform gets this long to save state and unlock it.
const gracePeriod = time.Minute

// ErrLocked marks a command that failed because the state is locked.
var ErrLocked = errors.New("the state is locked; try again when the other run has finished")

// Find returns the absolute path of the program to run: the one named, or
// else terraform or tofu from PATH, tofu first if the lock file is OpenTofu's.
func Find(named string, openTofu bool) (string, error) {
	if named != "" {
		path, err := exec.LookPath(named)
		if err != nil {
			return "", fmt.Errorf("--terraform-bin: %w", err)
		}
		return filepath.Abs(path)
	}
	names := []string{"terraform", "tofu"}
	if openTofu {
		slices.Reverse(names)
	}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return filepath.Abs(path)
		}
	}
	return "", errors.New("neither terraform nor tofu is on PATH; install one, or name it with --terraform-bin")
}

// Tool is the program in one root and workspace.
type Tool struct {
	Bin string
	Dir string
	// Terragrunt, if set, is the program that runs Bin in a unit. Bin may then be left to it.
	Terragrunt string
	// DataDir and Workspace, if set, beat the environment. A relative DataDir
	// lies in Dir.
	DataDir   string
	Workspace string
	// Environ is nil for this process's environment.
	Environ []string
	// Lock is a locked file that the program keeps open, so that the lock
	// outlives a killed caller for as long as the program does.
	Lock *os.File
	// Output, if set, gets the standard output as it comes, in place of the caller.
	Output io.Writer
}

func (t Tool) run(ctx context.Context, stdin []byte, args ...string) ([]byte, error) {
	name := args[0]
	if args[0] == "state" || args[0] == "workspace" {
		name += " " + args[1]
	}
	if t.Terragrunt == "" {
		return t.start(ctx, filepath.Base(t.Bin)+" "+name, t.Bin, stdin, args)
	}
	through := slices.Concat([]string{"run"}, t.terragruntFlags(), []string{"--tf-forward-stdout", "--no-auto-retry", "--"}, args)
	output, err := t.start(ctx, "terragrunt "+name, t.Terragrunt, stdin, through)
	return jsonIn(output), err
}

// start runs a program to its end. name is what an error calls it.
func (t Tool) start(ctx context.Context, name, program string, stdin []byte, args []string) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = t.Dir, t.environ()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(stdin), &stdout, &stderr
	if t.Output != nil {
		cmd.Stdout = t.Output
	}
	cmd.WaitDelay = gracePeriod
	supervise(cmd, t.Lock)
	err := cmd.Run()
	if err == nil {
		return stdout.Bytes(), nil
	}
	said := strings.TrimSpace(stderr.String())
	switch {
	case ctx.Err() != nil:
		return nil, fmt.Errorf("%s was stopped: %w", name, context.Cause(ctx))
	case strings.Contains(said, "Error acquiring the state lock"):
		err = ErrLocked
	}
	return nil, fmt.Errorf("%s failed in %s: %w\n%s", name, t.Dir, err, said)
}

func (t Tool) environ() []string {
	env := slices.Clone(t.Environ)
	if env == nil {
		env = os.Environ()
	}
	// Extra arguments could force a push, skip the lock or name another state.
	// Those for plan and import stay, since they often carry the variables.
	env = slices.DeleteFunc(env, func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return strings.HasPrefix(name, "TF_CLI_ARGS") && name != "TF_CLI_ARGS_plan" && name != "TF_CLI_ARGS_import"
	})
	env = append(env, "TF_INPUT=0", "TF_IN_AUTOMATION=1")
	if t.Terragrunt != "" {
		// That would create a bucket.
		env = append(env, "TG_BACKEND_BOOTSTRAP=false")
	}
	if t.DataDir != "" && t.Terragrunt == "" {
		env = append(env, "TF_DATA_DIR="+t.DataDir)
	}
	if t.Workspace != "" {
		env = append(env, "TF_WORKSPACE="+t.Workspace)
	}
	return env
}
