package funcs

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/bmatcuk/doublestar"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/terraform/budget"
)

// paidDisk pays for each look at the disk, since links can make a tree endless.
type paidDisk struct {
	doublestar.OS
	budget *budget.Budget
}

func (d paidDisk) pay(name string) { d.budget.Spend(stepsPerSystemCall + 4*int64(len(name))) }

func (d paidDisk) Lstat(name string) (os.FileInfo, error) {
	d.pay(name)
	return d.OS.Lstat(name)
}

func (d paidDisk) Stat(name string) (os.FileInfo, error) {
	d.pay(name)
	return d.OS.Stat(name)
}

func (d paidDisk) Open(name string) (*os.File, error) {
	entries, _ := os.ReadDir(name) // Open reports a failure.
	d.budget.Spend(stepsPerSystemCall * int64(len(entries)))
	d.pay(name)
	return d.OS.Open(name)
}

func (f files) fileSet(args []string) (cty.Value, error) {
	dir, err := f.absolute(args[0])
	if err != nil {
		return cty.NilVal, err
	}
	disk := paidDisk{doublestar.StandardOS, f.budget}
	matches, err := doublestar.GlobOS(disk, filepath.Join(dir, args[1]))
	if err != nil {
		return cty.NilVal, fmt.Errorf("the pattern %s: %w", args[1], err)
	}
	names := cty.NewValueSet(cty.String)
	for _, match := range matches {
		info, err := disk.Stat(match)
		if err != nil {
			return cty.NilVal, err
		}
		if name, err := filepath.Rel(dir, match); err == nil && info.Mode().IsRegular() {
			names.Add(cty.StringVal(filepath.ToSlash(name)))
		}
	}
	return cty.SetValFromValueSet(names), nil
}
