package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"gcedrift/internal/demo"
	"gcedrift/internal/model/shell"
	"gcedrift/internal/report/render"
	"gcedrift/internal/report/render/markup"
	"gcedrift/reconcile"
)

func demoCommand() *cli.Command {
	return &cli.Command{
		Name:      "demo",
		Usage:     "unpack a drifted sample project, and run scan and adopt on it",
		ArgsUsage: "[DIR]",
		Description: `Needs no credentials, network or Terraform. DIR defaults to a temporary folder.

Example:
   gcedrift demo /tmp/drifted`,
		Action: runDemo,
	}
}

func runDemo(c *cli.Context) error {
	if _, err := oneDir(c); err != nil {
		return err
	}
	dir, err := unpackDemo(c.Args().First())
	if err != nil {
		return err
	}
	// Reports name files from the working directory.
	if err := os.Chdir(dir); err != nil {
		return err
	}
	inputs := reconcile.Inputs{Inventory: demo.Inventory, Environ: []string{}}
	report, err := reconcile.Scan(c.Context, inputs, reconcile.ScanOptions{})
	if err != nil {
		return err
	}
	adoption, err := reconcile.Adopt(c.Context, inputs, reconcile.AdoptOptions{})
	if err != nil {
		return err
	}
	w, options := c.App.Writer, render.Options{Color: wantsColor(c), AdoptCommand: adoptLine(inputs)}
	heading := func(command string) {
		fmt.Fprintf(w, "\n%s\n\n",
			markup.Color(options.Color).Paint("$ gcedrift "+command+" --inventory "+demo.Inventory, markup.Bold, markup.Cyan))
	}
	fmt.Fprintln(w, "A sample project was applied to a simulated Compute API, and then changed by hand.")
	heading("scan")
	if err := render.Report(w, "text", report, options); err != nil {
		return err
	}
	heading("adopt")
	if err := render.Adoption(w, "text", adoption, options); err != nil {
		return err
	}
	fmt.Fprintf(w, `
Try next, in the sample (go install ./cmd/gcedrift puts gcedrift on PATH):
  cd %s
  gcedrift scan --inventory inventory.json --report html=drift.html
  gcedrift revert --inventory inventory.json
  gcedrift adopt --inventory inventory.json --write --partial
Then, in a Terraform root of your own:
  gcedrift scan
`, markup.Command(shell.Quote(dir)))
	return nil
}

func unpackDemo(dir string) (string, error) {
	var err error
	if dir == "" {
		if dir, err = os.MkdirTemp("", "gcedrift-demo-"); err != nil {
			return "", err
		}
	}
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return "", fmt.Errorf("%s is not empty; give the demo a new folder", dir)
	}
	if err := demo.Unpack(dir); err != nil {
		return "", err
	}
	return filepath.Abs(dir)
}
