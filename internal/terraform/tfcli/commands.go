package tfcli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gcedrift/internal/terraform/legacy"
	"gcedrift/internal/terraform/tfplan"
)

// StatePull returns the state, which is empty if there is none.
func (t Tool) StatePull(ctx context.Context) ([]byte, error) {
	return t.run(ctx, nil, "state", "pull", "-no-color")
}

// StatePush stores a state under the lock. Terraform refuses one of another
// lineage, and one whose serial has been taken or passed meanwhile.
func (t Tool) StatePush(ctx context.Context, state []byte) error {
	_, err := t.run(ctx, state, "state", "push", "-no-color", "-")
	return err
}

// InstallModules brings the installed modules into line with their sources.
func (t Tool) InstallModules(ctx context.Context) error {
	_, err := t.run(ctx, nil, "get", "-no-color")
	return err
}

// Import binds an address to an object. vars are -var and -var-file arguments.
func (t Tool) Import(ctx context.Context, address, id string, vars []string) error {
	_, err := t.run(ctx, nil, slices.Concat([]string{"import", "-no-color", "-input=false"}, vars, []string{address, id})...)
	return err
}

// Plan saves a plan in a file, with further arguments such as -var.
func (t Tool) Plan(ctx context.Context, file string, args []string) error {
	_, err := t.run(ctx, nil, append([]string{"plan", "-no-color", "-input=false", "-out=" + file}, args...)...)
	return err
}

// ShowJSON returns a saved plan in its JSON form.
func (t Tool) ShowJSON(ctx context.Context, file string) ([]byte, error) {
	return t.run(ctx, nil, "show", "-no-color", "-json", file)
}

// ShowSaved is ShowJSON for a plan's bytes, which may have come through a pipe.
func (t Tool) ShowSaved(ctx context.Context, saved []byte) ([]byte, error) {
	dir, err := os.MkdirTemp("", "gcedrift-plan-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	file := filepath.Join(dir, "tfplan")
	if err := os.WriteFile(file, saved, 0o600); err != nil {
		return nil, err
	}
	return t.ShowJSON(ctx, file)
}

// ProviderSchemas returns the schemas of the installed providers, as JSON.
func (t Tool) ProviderSchemas(ctx context.Context) ([]byte, error) {
	return t.run(ctx, nil, "providers", "schema", "-no-color", "-json")
}

// ResourceChanges returns what a saved plan does with each resource.
func (t Tool) ResourceChanges(ctx context.Context, file string) ([]tfplan.Resource, error) {
	if saved, err := os.ReadFile(file); err == nil && legacy.IsSavedPlan(saved) {
		return t.legacyChanges(ctx, file)
	}
	data, err := t.ShowJSON(ctx, file)
	if err != nil {
		return nil, err
	}
	plan, err := tfplan.Read(data)
	if err != nil {
		return nil, fmt.Errorf("cannot read the plan from `%s show -json`: %w", t.Bin, err)
	}
	return plan.Changes, nil
}

func (t Tool) legacyChanges(ctx context.Context, file string) ([]tfplan.Resource, error) {
	text, err := t.run(ctx, nil, "show", "-no-color", file)
	if err != nil {
		return nil, err
	}
	changes, err := legacy.ReadPlan(string(text))
	if err != nil {
		return nil, fmt.Errorf("cannot read the plan from `%s show`: %w", t.Bin, err)
	}
	return changes, nil
}

// Workspaces lists the backend's workspaces.
func (t Tool) Workspaces(ctx context.Context) ([]string, error) {
	out, err := t.run(ctx, nil, "workspace", "list", "-no-color")
	// Some backends, such as http, hold one state and say so with an error.
	if err != nil && strings.Contains(err.Error(), "workspaces not supported") {
		return []string{"default"}, nil
	}
	var names []string
	for line := range strings.Lines(string(out)) {
		if strings.HasPrefix(line, "* ") || strings.HasPrefix(line, "  ") {
			names = append(names, strings.TrimSpace(line[2:]))
		}
	}
	return names, err
}
