package tfcli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// IsUnit reports whether Terraform runs in a folder through Terragrunt. A copy in Terragrunt's
// cache is a plain root, and so is a folder with configuration of its own where Terragrunt is not installed.
func IsUnit(dir string) bool {
	dir, _ = filepath.Abs(dir) // A bad folder has no file.
	if _, err := os.Stat(filepath.Join(dir, "terragrunt.hcl")); err != nil || strings.Contains(dir, ".terragrunt-cache") {
		return false
	}
	entries, _ := os.ReadDir(dir)
	_, err := exec.LookPath("terragrunt")
	return err == nil || !slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return filepath.Ext(entry.Name()) == ".tf" })
}

// In returns the tool for a folder. named and openTofu are as for Find.
func In(dir, named string, openTofu bool) (tool Tool, err error) {
	if tool.Dir = dir; named != "" || !IsUnit(dir) {
		tool.Bin, err = Find(named, openTofu)
	}
	if err == nil && IsUnit(dir) {
		if tool.Terragrunt, err = exec.LookPath("terragrunt"); err != nil {
			err = errors.New(dir + " is a Terragrunt unit, and terragrunt is not on PATH; install release 1.0 or later")
		}
	}
	return tool, err
}

// RunTerragrunt runs one of Terragrunt's own commands.
func (t Tool) RunTerragrunt(ctx context.Context, args ...string) ([]byte, error) {
	end := slices.Index(append(slices.Clip(args), "--"), "--")
	output, err := t.start(ctx, "terragrunt "+args[0], t.Terragrunt, nil, slices.Concat(args[:end], t.terragruntFlags(), args[end:]))
	return jsonIn(output), err
}

func (t Tool) terragruntFlags() []string {
	flags := []string{"--non-interactive", "--no-color", "--log-level=error", "--log-format=bare"}
	if t.Bin != "" {
		flags = append(flags, "--tf-path="+t.Bin)
	}
	return flags
}

// Init initialises the root as it is configured.
func (t Tool) Init(ctx context.Context) error {
	_, err := t.run(ctx, nil, "init", "-no-color", "-input=false")
	return err
}

// jsonIn leaves out what a unit's hooks print before and after a JSON object.
func jsonIn(output []byte) []byte {
	var object json.RawMessage
	start := bytes.Index(append([]byte("\n"), output...), []byte("\n{"))
	if start < 0 || json.NewDecoder(bytes.NewReader(output[start:])).Decode(&object) != nil {
		return output
	}
	return object
}
