package survey

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
)

// Files lists the local files that the roots are made of, some of which may not
// exist. It reads no state and no cloud. A root that does not load still gives
// what can be told without loading it.
func Files(ctx context.Context, inputs Inputs) []string {
	if inputs.Environ == nil {
		inputs.Environ = os.Environ()
	}
	sites, failures := findSites(ctx, inputs)
	for _, failure := range failures {
		sites = append(sites, site{dir: failure.Dir, workspace: inputs.Workspace})
	}
	var files []string
	for _, at := range sites {
		files = append(files, filesOf(at, inputs)...)
	}
	slices.Sort(files)
	return slices.Compact(files)
}

func filesOf(at site, inputs Inputs) []string {
	options := configOptions(at, inputs)
	root, err := config.Inspect(options)
	if err != nil {
		dir, _ := filepath.Abs(at.dir) // The command fails on a bad folder.
		root = &config.Root{Dir: dir, Workspace: cmp.Or(at.workspace, "default")}
	}
	files := localStates(root)
	for _, given := range options.BackendConfig {
		files = append(files, root.Abs(given))
	}
	for i, variable := range options.Vars {
		if name := strings.ReplaceAll(variable.File, "{workspace}", root.Workspace); name != "" {
			options.Vars[i].File, files = name, append(files, name, root.Abs(name))
		}
	}
	cfg, err := config.Load(options)
	if err != nil {
		return append(files, filesInText(root)...)
	}
	readsData := false
	for _, path := range cfg.Files() {
		text := cfg.File(path).Bytes
		files, readsData = append(files, namedIn(root, path, text)...), readsData || fileCall.Match(text)
	}
	if readsData {
		// Only an evaluation finds the paths that are computed.
		eval.Evaluate(cfg, nil).Outputs()
	}
	for _, provider := range eval.Providers(cfg) {
		options := credentialsOf(provider)
		files = append(files, root.Abs(options.Credentials), root.Abs(options.AccessToken))
	}
	return append(append(files, root.Abs(root.Backend.Settings["credentials"])), cfg.Reads()...)
}

// localStates are where a local backend keeps the state of each workspace, with the backups.
func localStates(root *config.Root) []string {
	settings := root.Backend.Settings
	states := []string{root.Abs(cmp.Or(settings["path"], "terraform.tfstate"))}
	workspaces := root.Abs(cmp.Or(settings["workspace_dir"], "terraform.tfstate.d"))
	entries, _ := os.ReadDir(workspaces) // Most roots have none.
	for _, entry := range entries {
		states = append(states, filepath.Join(workspaces, entry.Name(), "terraform.tfstate"))
	}
	for _, state := range states {
		states = append(states, state+".backup")
	}
	return states
}

var (
	fileCall  = regexp.MustCompile(`file\w*\s*\(`)
	plainPath = regexp.MustCompile(fileCall.String() + `\s*\\?"(?:\$\{path\.(\w+)\}/)?([^"$\\]+)\\?"`)
)

// namedIn finds the paths that are written out in calls such as file(), whether
// or not anything evaluates them: a provisioner's script is one.
func namedIn(root *config.Root, path string, text []byte) (files []string) {
	for _, match := range plainPath.FindAllSubmatch(text, -1) {
		if name := string(match[2]); string(match[1]) == "module" {
			files = append(files, filepath.Join(filepath.Dir(path), name))
		} else {
			files = append(files, root.Abs(name))
		}
	}
	return files
}

// filesInText stands in for loading: the configuration below a root, and what that names.
func filesInText(root *config.Root) (files []string) {
	dirs, _ := foldersWithConfiguration(root.Dir) // What was found before an error still counts.
	for _, dir := range dirs {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if path := filepath.Join(dir, entry.Name()); IsTerraformFile(path) {
				text, _ := os.ReadFile(path)
				files = append(append(files, path), namedIn(root, path, text)...)
			}
		}
	}
	return files
}

var terraformName = regexp.MustCompile(`(?i)\.(tf|tofu|tfvars)(\.json)?$|\.tfstate((\.\d+)?\.backup)?$|^(\.terraform\.lock|terragrunt|root)\.hcl$`)

// IsTerraformFile reports whether a name is that of configuration, variables, a state or a lock file.
func IsTerraformFile(path string) bool { return terraformName.MatchString(filepath.Base(path)) }
