// Package journal makes every change to the user's files and state, and keeps
// the record that takes it back.
//
// A record is saved before what it describes is done, and accepts each file
// and entry in either its old or its new form. So a run may die at any point.
// State changes in one push, which Terraform refuses if anyone wrote meanwhile.
package journal

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gcedrift/internal/model/environ"
	"gcedrift/internal/model/stateop"
	"gcedrift/internal/terraform/byhand"
	"gcedrift/internal/terraform/tfcli"
	"gcedrift/internal/terraform/tfplan"
)

// Change is one adoption.
type Change struct {
	Dir       string
	DataDir   string
	Workspace string
	// BackendConfig is nil for the backend that the root is initialised for.
	// Selection are the flags that give a state command the same one.
	BackendConfig, Selection []string
	// Unit is set if Dir is Terragrunt's working copy.
	Unit *Unit
	// Lineage and Serial are those of the state that the change was made from.
	Lineage string
	Serial  uint64
	// State, if set, gives that state. Rehearse then leaves the backend alone.
	State func() []byte
	// TerraformBin is --terraform-bin, or "".
	TerraformBin string
	// Environ is nil for this process's environment.
	Environ []string
	// VarArgs are -var and -var-file arguments, with paths absolute or from Dir.
	VarArgs []string
	Files   []File
	Steps   []stateop.Step
	// Adopted are the addresses that the next plan must leave alone.
	Adopted []string
	// StateOnly are addresses that may show the update which follows an import.
	StateOnly []string
	// PendingApply are addresses that may show an update or a new attachment:
	// one that was announced, or the user's own unapplied edit.
	PendingApply []string
	// Reached are addresses that read what is adopted, so that no earlier plan can allow their replacement.
	Reached []string
	// Earlier, if set, is a plan of the root as it is, which spares making one.
	Earlier []tfplan.Resource
	// Partial means that the user has chosen to leave other drift as it is.
	Partial bool
	// ImportBlocks are the addresses that import blocks in Files will import.
	ImportBlocks []string
	// Renamed gives, for the new address of a block that Files rename, the one by which the lists above know it.
	Renamed map[string]string
	// Written holds digests of the values that Files write down, for the function Written.
	Written map[string]string
	// Installs means that Files change the source of a module.
	Installs bool
	// Inputs are the files that the configuration read.
	Inputs []string
}

// Unit is a Terragrunt unit. State commands run through Terragrunt in its folder. A rehearsal runs
// Terraform on a copy of its working copy, with what Terragrunt would add.
type Unit struct {
	Dir string
	// Files are the edits as the working copy has them, and always the file that holds the inputs.
	Files            []File
	VarArgs, Environ []string
}

// File is the edit of one file, at an absolute path. Before is nil for a new file.
type File struct {
	Path   string `json:"path"`
	Before []byte `json:"before"`
	After  []byte `json:"after"`
}

// Rebinding is the removal of an entry bound to From, the import of To, or both.
type Rebinding struct{ Address, From, To string }

// phases orders the steps: edits that go first, then imports, then the edits
// that must wait for those.
func (c Change) phases() (early []stateop.Step, rebindings []Rebinding, late []stateop.Step) {
	index := map[string]int{}
	for _, step := range c.Steps {
		if step.Kind != stateop.Remove && step.Kind != stateop.Import {
			continue
		}
		if _, seen := index[step.Address]; !seen {
			index[step.Address] = len(rebindings)
			rebindings = append(rebindings, Rebinding{Address: step.Address})
		}
		if rebinding := &rebindings[index[step.Address]]; step.Kind == stateop.Remove {
			rebinding.From = step.From
		} else {
			rebinding.To = step.To
		}
	}
	for _, step := range c.Steps {
		switch _, imported := index[step.Address]; {
		case step.Kind == stateop.Remove, step.Kind == stateop.Import:
		case imported:
			late = append(late, step)
		default:
			early = append(early, step)
		}
	}
	return early, rebindings, late
}

func addressesOf(steps []stateop.Step) []string {
	var addresses []string
	for _, step := range steps {
		if addresses = append(addresses, step.Address); step.Kind == stateop.Move {
			addresses = append(addresses, step.To)
		}
	}
	slices.Sort(addresses)
	return slices.Compact(addresses)
}

// Root is where a state command runs.
type Root struct {
	Dir string
	// DataDir and Workspace default as they do in Terraform.
	DataDir      string
	Workspace    string
	TerraformBin string
	// Lineage, if set, is the only state that may be changed.
	Lineage string
	// Record, if set, names the undo record to add to.
	Record string
	// Edits, if set, are those that a command goes with. See proofsOf.
	Edits   string
	Environ []string
	// BackendConfig and Selection are as in a Change.
	BackendConfig, Selection []string
}

func (c Change) root() Root {
	steps, _ := json.Marshal(c.Steps)
	id := sha256.Sum256(fmt.Appendf(steps, "%s %d", c.Lineage, c.Serial))
	root := Root{
		Dir: c.Dir, DataDir: c.DataDir, Workspace: c.Workspace, TerraformBin: c.TerraformBin, Lineage: c.Lineage,
		Record: fmt.Sprintf("%x", id[:6]), Environ: c.Environ, BackendConfig: c.BackendConfig, Selection: c.Selection,
	}
	if c.Unit != nil {
		root.Dir, root.DataDir = c.Unit.Dir, ""
	}
	return root.resolved()
}

// staged is the change as a rehearsal makes it: without Terragrunt and without a backend.
func (c Change) staged() Change {
	if unit := c.Unit; unit != nil {
		c.Unit, c.Files, c.VarArgs, c.Environ = nil, unit.Files, slices.Concat(unit.VarArgs, c.VarArgs), unit.Environ
		c.TerraformBin = cmp.Or(c.TerraformBin, environ.List(c.Environ).Get("TG_TF_PATH"))
	}
	return c
}

// resolved fills in the defaults and makes the paths absolute.
func (r Root) resolved() Root {
	if dir, err := filepath.Abs(r.Dir); err == nil {
		r.Dir = dir
	}
	r.DataDir = r.inDir(cmp.Or(r.DataDir, os.Getenv("TF_DATA_DIR"), ".terraform"))
	r.Workspace = cmp.Or(r.Workspace, r.selectedWorkspace())
	return r
}

func (r Root) inDir(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(r.Dir, path)
}

func (r Root) selectedWorkspace() string {
	selected, _ := os.ReadFile(filepath.Join(r.DataDir, "environment"))
	return cmp.Or(os.Getenv("TF_WORKSPACE"), strings.TrimSpace(string(selected)), "default")
}

func (r Root) isOpenTofu() bool {
	lockFile, _ := os.ReadFile(filepath.Join(r.Dir, ".terraform.lock.hcl"))
	return bytes.Contains(lockFile, []byte(`provider "registry.opentofu.org/`))
}

func (r Root) tool() (tfcli.Tool, error) {
	tool, err := tfcli.In(r.Dir, r.TerraformBin, r.isOpenTofu())
	tool.DataDir, tool.Workspace, tool.Environ = r.DataDir, r.Workspace, r.Environ
	return tool, err
}

// reach is tool, initialised for the root's backend configuration if it has one.
func (r Root) reach(ctx context.Context) (tfcli.Tool, error) {
	tool, err := r.tool()
	if err != nil || r.BackendConfig == nil {
		return tool, err
	}
	if err := makeStore(r.Dir); err != nil {
		return tool, err
	}
	return tool.ForBackend(ctx, r.inDir(byhand.BackendDir(r.BackendConfig)), r.BackendConfig)
}
