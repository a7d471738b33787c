package main

import (
	"os"
	"path/filepath"
	"strings"
)

var publicPackages = []string{"reconcile", "hclgen", "gcpclient", "statefile"}

// apiBreaks asks apidiff, which go.mod pins, for the incompatible changes.
func apiBreaks(release, current string) (breaks []string, err error) {
	// The release's go.mod does not list the tool, so it is run there by its path.
	apidiff, err := output(current, "go", "tool", "-n", "apidiff")
	if err != nil {
		return nil, err
	}
	apidiff = strings.TrimSpace(apidiff)
	scratch, err := os.MkdirTemp("", "promises")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	for _, name := range publicPackages {
		released := filepath.Join(scratch, name)
		if _, err := output(release, apidiff, "-w", released, "./"+name); err != nil {
			return nil, err
		}
		// apidiff exits 0 whatever it finds.
		changes, err := output(current, apidiff, "-incompatible", released, "./"+name)
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(changes) {
			breaks = append(breaks, name+": "+strings.Trim(line, "- \n"))
		}
	}
	return breaks, nil
}
