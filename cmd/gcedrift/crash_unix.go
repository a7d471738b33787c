//go:build unix

package main

import "syscall"

// forbidCoreDumps keeps the state and its secrets out of a core file.
func forbidCoreDumps() { _ = syscall.Setrlimit(syscall.RLIMIT_CORE, &syscall.Rlimit{}) } // Lowering a limit cannot fail.
