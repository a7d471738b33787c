// Package byhand spells the Terraform commands that a person or a script runs.
package byhand

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"gcedrift/internal/model/shell"
)

// Terraform says how a person runs Terraform on one state of a root.
type Terraform struct {
	Program string
	// Dir is the root, from where the person stands.
	Dir    string
	IsUnit bool
	// IsLegacy means Terraform 0.11, which has no -chdir.
	IsLegacy bool
	// Workspace is "" where none needs naming.
	Workspace string
	// BackendConfig is nil for the backend that the checkout is initialised for.
	BackendConfig []string
}

// Command runs Terraform with these arguments, once the environment is set up.
func (h Terraform) Command(args ...string) shell.Command {
	switch isHere := h.Dir == "" || h.Dir == "."; {
	case h.IsUnit && isHere:
		return slices.Concat([]string{"terragrunt", "run", "--"}, args)
	case h.IsUnit:
		return slices.Concat([]string{"terragrunt", "run", "--working-dir", h.Dir, "--"}, args)
	case isHere:
		return slices.Concat([]string{h.Program}, args)
	case h.IsLegacy:
		return shell.Command{"sh", "-c", "cd " + shell.Quote(h.Dir) + " && " + shell.Command(slices.Concat([]string{h.Program}, args)).String()}
	}
	return slices.Concat([]string{h.Program, "-chdir=" + h.Dir}, args)
}

// Line is Command as a shell line that reaches the state, and leaves the checkout's own as it is.
func (h Terraform) Line(args ...string) string {
	prefix := ""
	if h.Workspace != "" {
		prefix = "TF_WORKSPACE=" + shell.Quote(h.Workspace) + " "
	}
	if h.BackendConfig == nil {
		return prefix + h.Command(args...).String()
	}
	prefix = "TF_DATA_DIR=" + BackendDir(h.BackendConfig) + " " + prefix
	return prefix + h.Command(InitArguments(h.BackendConfig)...).String() + " >&2 && " + prefix + h.Command(args...).String()
}

// BackendDir is the data directory, below the root, in which Terraform is
// initialised for a backend configuration that is not the checkout's.
func BackendDir(backendConfig []string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", backendConfig))
	return fmt.Sprintf(".gcedrift/backends/%x", sum[:4])
}

// InitArguments are those of the terraform init that selects a backend configuration.
func InitArguments(backendConfig []string) []string {
	args := []string{"init", "-reconfigure"}
	for _, given := range backendConfig {
		args = append(args, "-backend-config="+given)
	}
	return args
}
