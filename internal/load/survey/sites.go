package survey

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"gcedrift/internal/load/backend"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/environ"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/repo"
	"gcedrift/internal/terraform/tfcli"
)

// site is a root's folder and a workspace; "" is the one that Terraform would use.
type site struct {
	dir, workspace string
	// environment is nil unless the root declares it.
	environment *repo.Environment
}

func (at site) failure(err error) Failure {
	failure := Failure{Code: diag.RootUnread, Dir: at.dir, Workspace: at.workspace, Err: err}
	if at.environment != nil {
		failure.Environment = at.environment.Name
	}
	return failure
}

func environmentsOf(sites []site) string {
	names := make([]string, len(sites))
	for i, at := range sites {
		names[i] = at.environment.Name
	}
	return strings.Join(names, ", ")
}

func dirsOf(inputs Inputs) []string {
	if len(inputs.Dirs) == 0 {
		return []string{"."}
	}
	return inputs.Dirs
}

func findSites(ctx context.Context, inputs Inputs) (sites []site, failures []Failure) {
	seen := map[string]bool{}
	for _, top := range dirsOf(inputs) {
		dirs := []string{filepath.Clean(top)}
		if inputs.Recursive {
			var err error
			if dirs, err = foldersWithConfiguration(top); err != nil {
				failures = append(failures, Failure{Code: diag.RootUnread, Dir: top, Err: err})
			}
		}
		for _, dir := range dirs {
			absolute, _ := filepath.Abs(dir) // A bad folder fails when it is loaded.
			if seen[config.RealPath(absolute)] {
				continue
			}
			seen[config.RealPath(absolute)] = true
			found, err := sitesIn(ctx, dir, inputs)
			if sites = append(sites, found...); err != nil {
				failures = append(failures, Failure{Code: diag.RootUnread, Dir: dir, Err: err})
			}
		}
	}
	return sites, failures
}

// sitesIn takes a root's environments, unless the flags name a run of their own, and else its workspaces.
func sitesIn(ctx context.Context, dir string, inputs Inputs) (sites []site, err error) {
	declared, err := repo.Environments(dir)
	if err != nil {
		return nil, err
	}
	var all []site
	for i, e := range declared {
		all = append(all, site{dir, e.Workspace, &declared[i]})
		if cmp.Or(inputs.Environment, e.Name) == e.Name && cmp.Or(inputs.Workspace, e.Workspace) == e.Workspace {
			sites = append(sites, all[i])
		}
	}
	hasFile := slices.ContainsFunc(inputs.Variables, func(variable struct{ Assignment, File string }) bool { return variable.File != "" })
	isOwnRun := !inputs.Recursive && (hasFile || inputs.State != "" || inputs.BackendConfig != nil)
	switch {
	case inputs.Environment == "" && (len(sites) == 0 || isOwnRun):
	case len(sites) > 0 || inputs.Recursive:
		return sites, nil
	case len(all) == 0:
		return nil, fmt.Errorf("--environment %s: %s declares no environments", inputs.Environment, filepath.Join(dir, repo.SettingsName))
	default:
		return nil, fmt.Errorf("--environment %s: choose one of %s, and leave out --workspace", inputs.Environment, environmentsOf(all))
	}
	workspaces, err := workspacesOf(ctx, dir, inputs)
	sites = nil
	for _, workspace := range workspaces {
		sites = append(sites, site{dir: dir, workspace: workspace})
	}
	return sites, err
}

// workspacesOf lists the workspaces to scan. In a search, a folder whose
// backend holds no state is a module or was never applied, and has none.
func workspacesOf(ctx context.Context, dir string, inputs Inputs) ([]string, error) {
	if !inputs.Recursive || tfcli.IsUnit(dir) {
		return []string{inputs.Workspace}, nil
	}
	root, err := config.Inspect(configOptions(site{dir: dir, workspace: inputs.Workspace}, inputs))
	if err != nil {
		return nil, err
	}
	workspaces, err := backend.Workspaces(ctx, stateSource(root, inputs))
	if errors.Is(err, backend.ErrNoState) {
		return nil, nil
	}
	if inputs.Workspace != "" || environ.List(inputs.Environ).Get("TF_WORKSPACE") != "" {
		workspaces = slices.DeleteFunc(workspaces, func(name string) bool { return name != root.Workspace })
	}
	return workspaces, err
}

func foldersWithConfiguration(top string) ([]string, error) {
	var dirs []string
	// The separator makes the walk enter a top that is a link.
	top = filepath.Clean(top) + string(filepath.Separator)
	err := filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name := entry.Name()
		if entry.IsDir() && path != top && repo.IsPassedOver(name) {
			return filepath.SkipDir
		}
		if !entry.IsDir() && (repo.IsModuleFile(name) || name == config.UnitFile) {
			dirs = append(dirs, filepath.Dir(path))
		}
		return nil
	})
	slices.Sort(dirs)
	return slices.Compact(dirs), err
}
