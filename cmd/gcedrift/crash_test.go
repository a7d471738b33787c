package main

import (
	"io"
	"os"
	"os/exec"
	"runtime/debug"
	"strings"
	"sync"
	"testing"
)

const endVariable, watchVariable = "TEST_END", "TEST_WATCH"

func recurse(depth int) int { return 1 + recurse(depth+1) } //nolint:staticcheck // It is meant to overflow.

var ends = map[string]func(exit func(int)){
	"goroutine": func(func(int)) { go panic("lost"); select {} },
	"stack":     func(exit func(int)) { debug.SetMaxStack(1 << 20); exit(recurse(0)) },
	"fatal":     func(func(int)) { new(sync.Mutex).Unlock() },
	"attention": func(exit func(int)) { exit(exitAttention) },
	"ok":        func(exit func(int)) { exit(exitOK) },
}

func TestNoCrashExitsTwo(t *testing.T) {
	if end := ends[os.Getenv(endVariable)]; end != nil {
		if os.Getenv(watchVariable) != "" && os.Getenv(watchedVariable) == "" {
			os.Exit(watch())
		}
		end(guardExitCode())
	}
	const aborted = -1
	for watched, crashed := range map[string]int{"": aborted, "yes": exitError} {
		for end, want := range map[string]int{"goroutine": crashed, "stack": crashed, "fatal": crashed, "attention": exitAttention, "ok": exitOK} {
			cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
			cmd.Env = append(os.Environ(), endVariable+"="+end, watchVariable+"="+watched)
			if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != want {
				t.Errorf("%s, watched %q: %v, want %d\n%.500s", end, watched, cmd.ProcessState, want, out)
			}
		}
	}
}

type brokenWriter struct{ io.Writer }

func TestAPanicOfTheCommandExitsOne(t *testing.T) {
	var stderr strings.Builder
	code := run(t.Context(), []string{"gcedrift", "completion", "bash"}, nil, brokenWriter{}, &stderr)
	if code != exitError || !strings.Contains(stderr.String(), "internal error") {
		t.Errorf("exit %d: %s", code, &stderr)
	}
}
