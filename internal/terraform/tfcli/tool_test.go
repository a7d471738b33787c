package tfcli

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func fake(t *testing.T, script string) Tool {
	t.Helper()
	dir := t.TempDir()
	bin := filepath.Join(dir, "terraform")
	if err := os.WriteFile(bin, []byte("#!/bin/sh\n"+script), 0o755); err != nil {
		t.Fatal(err)
	}
	return Tool{Bin: bin, Dir: dir}
}

func TestFindPrefersWhatWroteTheLockFile(t *testing.T) {
	tool := fake(t, "")
	t.Setenv("PATH", tool.Dir)
	if got, err := Find("", true); got != tool.Bin {
		t.Errorf("with terraform alone: %s, %v", got, err)
	}
	if err := os.Link(tool.Bin, filepath.Join(tool.Dir, "tofu")); err != nil {
		t.Fatal(err)
	}
	for openTofu, want := range map[bool]string{true: "tofu", false: "terraform"} {
		if got, err := Find("", openTofu); filepath.Base(got) != want {
			t.Errorf("got %s (%v), want %s", got, err, want)
		}
	}
	if _, err := Find("absent", false); err == nil || !strings.Contains(err.Error(), "--terraform-bin") {
		t.Errorf("got %v", err)
	}
}

func TestTheEnvironmentCannotForceAPush(t *testing.T) {
	tool := fake(t, `printf %s "$TF_CLI_ARGS_state_push|$TF_CLI_ARGS_plan|$TF_WORKSPACE|$TF_DATA_DIR|$TF_INPUT"`)
	tool.Environ = []string{"TF_CLI_ARGS_state_push=-force", "TF_CLI_ARGS_plan=-var=a=1", "TF_WORKSPACE=other"}
	tool.Workspace, tool.DataDir = "prod", "data"
	if got, err := tool.StatePull(t.Context()); string(got) != "|-var=a=1|prod|data|0" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAHeldLockIsToldApart(t *testing.T) {
	err := fake(t, "echo 'Error: Error acquiring the state lock: held by ci' >&2; exit 1").StatePush(t.Context(), nil)
	if !errors.Is(err, ErrLocked) || !strings.Contains(err.Error(), "held by ci") {
		t.Errorf("got %v", err)
	}
}

func TestCancellingInterruptsAndWaits(t *testing.T) {
	tool := fake(t, "trap ': >unlocked; exit 1' INT; : >started; while :; do sleep 0.05; done")
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		for ctx.Err() == nil {
			if _, err := os.Stat(filepath.Join(tool.Dir, "started")); err == nil {
				return
			}
			time.Sleep(10 * time.Millisecond)
		}
	}()
	_, err := tool.StatePull(ctx)
	if _, missing := os.Stat(filepath.Join(tool.Dir, "unlocked")); missing != nil || !errors.Is(err, context.Canceled) {
		t.Errorf("%v, %v", err, missing)
	}
}
