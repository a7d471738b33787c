package reconcile

import "io"

// Inputs say what to read. They follow Terraform's own, and the zero value
// reads the root in the working directory.
type Inputs struct {
	// Dirs are the root modules. Only Scan and Snapshot take more than one.
	Dirs []string
	// Recursive finds every root below Dirs, with all its workspaces.
	Recursive bool
	// Variables apply in order, after the environment and the automatic files.
	Variables []Variable
	Workspace string
	// Environment is one that the root's .gcedrift.hcl declares. Without it, a scan covers them all.
	Environment string
	// BackendConfig holds files and KEY=VALUE settings, as terraform init takes them.
	BackendConfig []string
	// State replaces the root's backend: a file, gs://BUCKET/OBJECT, or "-" for Stdin.
	State string
	Stdin io.Reader
	// Inventory is a file from Snapshot, to read in place of the API.
	Inventory string
	// Targets narrow the result to these resources and modules.
	Targets []string
	// Matches map an address to the id of the live object that it became.
	Matches map[string]string
	// Projects are read besides those that the roots use.
	Projects []string
	// TerraformBin is the program for backends and commands that need one.
	TerraformBin string
	// Environ is nil for this process's environment.
	Environ []string
	// Progress, if set, is told what is going on, from any goroutine.
	Progress func(activity string)
}

// Variable is one Assignment, as NAME=VALUE, or one File of them. In a file's
// name, {workspace} stands for the workspace.
type Variable = struct{ Assignment, File string }
