// Command conformance runs the conformance suite and prints its figures. See docs/contributing/conformance.md.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"gcedrift/internal/testing/conformance"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "conformance:", err)
		os.Exit(1)
	}
}

func run() error {
	var options conformance.Options
	flags := flag.NewFlagSet("conformance", flag.ExitOnError)
	flags.IntVar(&options.Scenarios, "scenarios", conformance.FullRun, "how many scenarios to generate")
	flags.Uint64Var(&options.Seed, "seed", 1, "decides the scenarios")
	flags.Func("provider", "run only the scenarios of these `versions`, such as 4.84.0,7.33.0", listInto(&options.Providers))
	flags.Func("only", "run only the scenarios with these `ids`, such as s017,f004", listInto(&options.Only))
	flags.Func("keep", "save each root's files, inventory, plans and reports in this `folder`", func(dir string) (err error) {
		options.Keep, err = filepath.Abs(dir)
		return err
	})
	flags.BoolVar(&options.OptIn, "opt-in", false, "adopt with --remove-deleted and --vendor-modules")
	flags.BoolVar(&options.PlanOnly, "plan", false, "switch the tables off, and adopt through --plan alone")
	timeout := flags.Duration("timeout", time.Hour, "stop after this long")
	if err := flags.Parse(os.Args[1:]); err != nil || flags.NArg() > 0 {
		return fmt.Errorf("unexpected arguments %q; see -help", flags.Args())
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, *timeout)
	defer cancel()
	return conformance.Run(ctx, options, os.Stdout)
}

func listInto(list *[]string) func(string) error {
	return func(text string) error {
		*list = strings.Split(text, ",")
		return nil
	}
}
