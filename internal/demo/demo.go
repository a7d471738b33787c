// Package demo holds a drifted sample project: its configuration, the state
// that Terraform wrote for it, and a snapshot of the simulated cloud.
package demo

import (
	"embed"
	"io/fs"
	"os"
)

// Inventory is the name of the snapshot in the sample.
const Inventory = "inventory.json"

//go:embed all:sample
var files embed.FS

// Unpack copies the sample into dir. It overwrites nothing.
func Unpack(dir string) error {
	sample, err := fs.Sub(files, "sample")
	if err != nil {
		return err
	}
	return os.CopyFS(dir, sample)
}
