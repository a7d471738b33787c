package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"gcedrift/internal/load/survey"
	"gcedrift/internal/ops/guard"
	"gcedrift/internal/report/triage"
	"gcedrift/internal/terraform/config"
)

// destination is a file that a flag has the command write.
type destination struct {
	flag, path string
	// target is the absolute path, with links followed. info is nil for a new file.
	target string
	info   os.FileInfo
}

// checkOutputs refuses to write over an input. It is the action of every flag
// that names an output, and so runs before the command does.
func checkOutputs[Value any](c *cli.Context, _ Value) error {
	if c.App.Metadata["outputs checked"] != nil {
		return nil
	}
	c.App.Metadata["outputs checked"] = true
	outputs := destinations(c)
	for i, output := range outputs {
		if isKeptName(output.path) || isKeptName(output.target) {
			return fmt.Errorf("%s: Terraform or gcedrift reads a file of that name, so nothing was written; choose another name", output)
		}
		// Standard output takes one text after the other.
		if j := slices.IndexFunc(outputs[:i], output.isSame); j >= 0 && !strings.HasPrefix(output.path, "/dev/") {
			return fmt.Errorf("%s and %s are one file, so nothing was written; give each its own", outputs[j], output)
		}
	}
	// A new file cannot be an input, and finding the inputs takes a load of the roots.
	if outputs = slices.DeleteFunc(outputs, func(d destination) bool { return d.info == nil }); len(outputs) == 0 {
		return nil
	}
	inputs, err := inputFiles(c)
	for _, input := range inputs {
		info, _ := os.Stat(input) // What cannot be found cannot be lost.
		if i := slices.IndexFunc(outputs, func(d destination) bool { return os.SameFile(d.info, info) }); i >= 0 {
			return fmt.Errorf("%s: that would overwrite %s, which this run reads, so nothing was written; choose another file",
				outputs[i], input)
		}
	}
	return err
}

func (d destination) String() string { return d.flag + d.path }

func (d destination) isSame(other destination) bool {
	return d.target == other.target || os.SameFile(d.info, other.info)
}

// destinations leaves out pipes and devices, which keep nothing.
func destinations(c *cli.Context) []destination {
	named := []destination{{flag: "--script ", path: c.String("script")}}
	if path := c.String("output"); path != "-" {
		named = append(named, destination{flag: "--output ", path: path})
	}
	reports, _ := extraReports(c) // scan tells of a malformed one.
	for _, report := range reports {
		named = append(named, destination{flag: "--report " + report.format + "=", path: report.file})
	}
	var files []destination
	for _, d := range named {
		d.info, _ = os.Stat(d.path)
		if d.path != "" && (d.info == nil || d.info.Mode().IsRegular()) {
			d.target, _ = filepath.Abs(config.RealPath(d.path))
			files = append(files, d)
		}
	}
	return files
}

var ownFile = regexp.MustCompile(`(^|/)\.gcedrift(\.hcl$|/(undo|backups)/)`)

// isKeptName also holds for a file that does not exist yet, which the next run would read.
func isKeptName(path string) bool {
	return survey.IsTerraformFile(path) || ownFile.MatchString(filepath.ToSlash(path))
}

// inputFiles lists what the command may read, as paths that need not exist.
func inputFiles(c *cli.Context) ([]string, error) {
	var files []string
	for _, flag := range []string{"state", "inventory", "baseline", "settings", "terraform-bin"} {
		files = append(files, c.String(flag))
	}
	files = append(files, c.StringSlice("backend-config")...)
	for _, name := range []string{
		"GOOGLE_CREDENTIALS", "GOOGLE_CLOUD_KEYFILE_JSON", "GCLOUD_KEYFILE_JSON", "GOOGLE_APPLICATION_CREDENTIALS",
	} {
		files = append(files, os.Getenv(name))
	}
	if c.String("state") == "-" || c.Args().First() == "-" {
		files = append(files, "/dev/stdin")
	}
	var inputs survey.Inputs
	if c.Command.Name == "guard" {
		files = append(files, c.Args().First())
		inputs.Dirs = []string{guard.Inputs{Plan: c.Args().First(), Dir: c.String("dir")}.Root()}
	} else {
		dirs := c.Args().Slice()
		if c.Command.Name == "move" {
			dirs = c.Args().Tail()
		}
		given, err := inputsOf(c, dirs)
		if err != nil {
			return nil, err
		}
		inputs = survey.Inputs(given)
	}
	for _, dir := range append([]string{"."}, inputs.Dirs...) {
		files = append(files, triage.SettingsFiles(dir)...)
	}
	return append(files, survey.Files(c.Context, inputs)...), nil
}
