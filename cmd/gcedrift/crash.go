package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"
)

// Go ends a crashed program with exit code 2, which here would mean drift.

// reportPanic, when deferred, turns a panic of the calling goroutine into an error.
func reportPanic(stderr io.Writer, code *int) {
	if cause := recover(); cause != nil {
		fmt.Fprintf(stderr, "gcedrift: internal error: %v\n\n%s", cause, debug.Stack())
		*code = exitError
	}
}

// watchedVariable is set for a process whose parent watches it. Such a process
// says watchedAttention for exitAttention.
const watchedVariable, watchedAttention = "GCEDRIFT_WATCHED", 12

// guardExitCode covers what cannot be recovered from: a panic in another
// goroutine, a stack overflow, or a lack of memory. It returns the way to exit.
func guardExitCode() (exit func(code int)) {
	if os.Getenv(watchedVariable) != "" {
		_ = os.Unsetenv(watchedVariable) // The name is valid.
		return func(code int) {
			if code == exitAttention {
				code = watchedAttention
			}
			os.Exit(code)
		}
	}
	// Windows has no SIGABRT, and the first process of a container cannot die of one.
	if runtime.GOOS == "windows" || os.Getpid() == 1 {
		os.Exit(watch())
	}
	forbidCoreDumps()
	debug.SetTraceback("crash")
	return os.Exit
}

// watch runs the program again as a child, and returns what its end means.
func watch() int {
	self, err := os.Executable()
	child := exec.Command(self) //nolint:noctx // Signals are passed on, and the child decides when to stop.
	child.Args, child.Env = os.Args, append(os.Environ(), watchedVariable+"=1")
	child.Stdin, child.Stdout, child.Stderr = os.Stdin, os.Stdout, os.Stderr
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if err == nil {
		err = child.Start()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "gcedrift:", err)
		return exitError
	}
	go func() {
		for received := range signals {
			_ = child.Process.Signal(received) // On Windows this fails, and the console has told the child.
		}
	}()
	_ = child.Wait() // The exit code says it all.
	switch child.ProcessState.ExitCode() {
	case exitOK:
		return exitOK
	case watchedAttention:
		return exitAttention
	default:
		return exitError
	}
}
