//go:build unix

// Command bench runs the benchmark and prints its tables. See docs/contributing/performance.md.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"gcedrift/internal/testing/bench"
)

func main() {
	bench.Meter()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() error {
	flags := flag.NewFlagSet("bench", flag.ExitOnError)
	parts := flags.String("parts", "Targets", "run the parts that match this `pattern`, such as Targets/scan or Growth")
	timeout := flags.Duration("timeout", 30*time.Minute, "stop after this long")
	if err := flags.Parse(os.Args[1:]); err != nil || flags.NArg() > 0 {
		return fmt.Errorf("unexpected arguments %q; see -help", flags.Args())
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, *timeout)
	defer cancel()
	return bench.Run(ctx, *parts, os.Stdout)
}
