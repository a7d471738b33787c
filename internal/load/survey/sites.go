package survey

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"gcedrift/internal/load/backend"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/environ"
	"gcedrift/internal/terraform/config"
)

// site is a root's folder and a workspace; "" is the one that Terraform would use.
type site struct{ dir, workspace string }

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
			workspaces, err := workspacesOf(ctx, dir, inputs)
			if err != nil {
				failures = append(failures, Failure{Code: diag.RootUnread, Dir: dir, Err: err})
			}
			for _, workspace := range workspaces {
				sites = append(sites, site{dir, workspace})
			}
		}
	}
	return sites, failures
}

// workspacesOf lists the workspaces to scan. In a search, a folder whose
// backend holds no state is a module or was never applied, and has none.
func workspacesOf(ctx context.Context, dir string, inputs Inputs) ([]string, error) {
	if !inputs.Recursive {
		return []string{inputs.Workspace}, nil
	}
	root, err := config.Inspect(configOptions(site{dir, inputs.Workspace}, inputs))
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
		if entry.IsDir() && path != top && (strings.HasPrefix(name, ".") || name == "node_modules") {
			return filepath.SkipDir
		}
		if extension := filepath.Ext(strings.TrimSuffix(name, ".json")); !entry.IsDir() && (extension == ".tf" || extension == ".tofu") {
			dirs = append(dirs, filepath.Dir(path))
		}
		return nil
	})
	slices.Sort(dirs)
	return slices.Compact(dirs), err
}
