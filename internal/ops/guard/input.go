package guard

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"gcedrift/internal/terraform/tfcli"
	"gcedrift/internal/terraform/tfplan"
)

const lockFile = ".terraform.lock.hcl"

// Root is Dir, or else the plan's folder if that is a root, or else the working directory.
func (i Inputs) Root() string {
	if i.Dir != "" {
		return i.Dir
	}
	dir := filepath.Dir(i.Plan)
	if _, err := os.Stat(filepath.Join(dir, lockFile)); err != nil && !tfcli.IsUnit(dir) {
		return "."
	}
	return dir
}

func (i Inputs) isOpenTofu() bool {
	lock, _ := os.ReadFile(filepath.Join(i.Dir, lockFile)) // Without one, Terraform comes first.
	return bytes.Contains(lock, []byte("registry.opentofu.org"))
}

// program is Terraform's name in a command that guard advises.
func (i Inputs) program() string {
	switch {
	case i.TerraformBin != "":
		return i.TerraformBin
	case i.isOpenTofu():
		return "tofu"
	}
	return "terraform"
}

// planPath also finds the plan of terragrunt plan -out=NAME, which stays in the unit's cache.
func (i Inputs) planPath() string {
	if _, err := os.Stat(i.Plan); err == nil || !tfcli.IsUnit(i.Dir) {
		return i.Plan
	}
	var found []string
	_ = filepath.WalkDir(filepath.Join(i.Dir, ".terragrunt-cache"), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == filepath.Base(i.Plan) {
			found = append(found, path)
		}
		return nil
	})
	if len(found) != 1 {
		return i.Plan
	}
	return found[0]
}

// readPlan returns the plan's JSON form, whichever form it is given in.
func readPlan(ctx context.Context, inputs Inputs) ([]byte, error) {
	source := inputs.Stdin
	if inputs.Plan != "-" {
		file, err := os.Open(inputs.planPath())
		if err != nil {
			return nil, errors.Unwrap(err)
		}
		defer file.Close()
		if info, err := file.Stat(); err == nil && info.IsDir() {
			return nil, errors.New("it is a folder; " + howToGetAPlan)
		}
		source = file
	}
	data, form, err := tfplan.Load(source)
	if err != nil || form == tfplan.JSON {
		return data, err
	}
	return showPlan(ctx, inputs, data, form == tfplan.Encrypted)
}

// showPlan has Terraform read a saved plan.
func showPlan(ctx context.Context, inputs Inputs, saved []byte, needsOpenTofu bool) ([]byte, error) {
	tool, err := tfcli.In(inputs.Dir, inputs.TerraformBin, needsOpenTofu || inputs.isOpenTofu())
	if err != nil {
		return nil, fmt.Errorf("%w, or give guard the output of `terraform show -json`", err)
	}
	inputs.Progress("reading the saved plan")
	data, err := tool.ShowSaved(ctx, saved)
	if err != nil {
		return nil, fmt.Errorf("%w\nA saved plan can be read only whole, "+
			"and in the initialised root that made it: name that root with --dir, or plan again", err)
	}
	return data, nil
}
