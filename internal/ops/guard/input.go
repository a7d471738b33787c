package guard

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"gcedrift/internal/terraform/tfcli"
)

const (
	// maxPlanSize is many times that of a plan of 10,000 VMs and their disks.
	maxPlanSize = 1 << 30
	lockFile    = ".terraform.lock.hcl"
)

// Root is Dir, or else the plan's folder if that is a root, or else the working directory.
func (i Inputs) Root() string {
	if i.Dir != "" {
		return i.Dir
	}
	dir := filepath.Dir(i.Plan)
	if _, err := os.Stat(filepath.Join(dir, lockFile)); err != nil {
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

// readPlan returns the plan's JSON form, whichever form it is given in.
func readPlan(ctx context.Context, inputs Inputs) ([]byte, error) {
	source := inputs.Stdin
	if inputs.Plan != "-" {
		file, err := os.Open(inputs.Plan)
		if err != nil {
			return nil, errors.Unwrap(err)
		}
		defer file.Close()
		if info, err := file.Stat(); err == nil && info.IsDir() {
			return nil, errors.New("it is a folder; " + howToGetAPlan)
		}
		source = file
	}
	data, err := io.ReadAll(io.LimitReader(source, maxPlanSize+1))
	switch {
	case err != nil:
		return nil, err
	case len(data) > maxPlanSize:
		return nil, errors.New("it is larger than 1 GiB, the most that guard reads")
	case bytes.HasPrefix(data, []byte("PK")):
		return showPlan(ctx, inputs, data, false)
	case isEncrypted(data):
		return showPlan(ctx, inputs, data, true)
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return data, err
}

// isEncrypted recognises a plan that OpenTofu encrypted, by its last member.
func isEncrypted(data []byte) bool {
	return bytes.Contains(data[max(0, len(data)-64):], []byte(`"encryption_version"`))
}

// showPlan has Terraform read a saved plan. It is given a private copy, which
// serves for a pipe as well as for a file.
func showPlan(ctx context.Context, inputs Inputs, saved []byte, needsOpenTofu bool) ([]byte, error) {
	bin, err := tfcli.Find(inputs.TerraformBin, needsOpenTofu || inputs.isOpenTofu())
	if err != nil {
		return nil, fmt.Errorf("%w, or give guard the output of `terraform show -json`", err)
	}
	dir, err := os.MkdirTemp("", "gcedrift-plan-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	file := filepath.Join(dir, "tfplan")
	if err := os.WriteFile(file, saved, 0o600); err != nil {
		return nil, err
	}
	inputs.Progress("reading the saved plan")
	data, err := tfcli.Tool{Bin: bin, Dir: inputs.Dir}.ShowJSON(ctx, file)
	if err != nil {
		return nil, fmt.Errorf("%w\nA saved plan can be read only whole, "+
			"and in the initialised root that made it: name that root with --dir, or plan again", err)
	}
	return data, nil
}
