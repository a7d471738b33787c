package config

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"gcedrift/internal/model/environ"
)

// Root is what can be known of a root without its modules or variables.
type Root struct {
	// Dir and DataDir are absolute.
	Dir, DataDir, Workspace string
	OpenTofu                bool
	Backend                 Backend

	versions, sources map[string]string
}

// Backend says where the state is kept.
type Backend struct {
	// Type is "cloud" for a cloud block, and empty when there is no backend.
	Type string
	// Settings holds the block's constants, merged with the partial
	// configuration given to terraform init. A nested setting is named
	// like "workspaces.name".
	Settings map[string]string
}

// Inspect reads only the root's own files.
func Inspect(options Options) (*Root, error) {
	root, _, err := inspect(options, newSource())
	return root, err
}

// ProviderVersion returns the locked version of a provider such as "google",
// or nothing.
func (r *Root) ProviderVersion(name string) string { return r.versions[name] }

// ProviderSource returns the full address of a provider such as "google": the
// locked one, or else HashiCorp's.
func (r *Root) ProviderSource(name string) string {
	return cmp.Or(r.sources[name], "registry.terraform.io/hashicorp/"+name)
}

// Abs resolves a path as Terraform does, against the root's directory.
func (r *Root) Abs(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(r.Dir, name)
}

func inspect(options Options, src *source) (*Root, *Module, error) {
	dir, err := filepath.Abs(options.Dir)
	if err != nil {
		return nil, nil, err
	}
	// Terraform runs inside the root, so ".." leaves the real folder, not a link to it.
	dir = RealPath(dir)
	names, err := src.list(dir)
	if err != nil {
		return nil, nil, err
	}
	root := &Root{Dir: dir, versions: map[string]string{}, sources: map[string]string{}}
	getenv := environ.List(options.Environ).Get
	root.DataDir = root.Abs(cmp.Or(getenv("TF_DATA_DIR"), ".terraform"))
	selected, _ := src.read(filepath.Join(root.DataDir, "environment")) // absent for the default workspace
	root.Workspace = cmp.Or(options.Workspace, getenv("TF_WORKSPACE"), strings.TrimSpace(string(selected)), "default")
	root.OpenTofu = slices.ContainsFunc(names, func(name string) bool {
		return filepath.Ext(strings.TrimSuffix(name, ".json")) == ".tofu"
	})
	if err := root.readLockFile(src); err != nil {
		return nil, nil, err
	}
	root.OpenTofu = root.OpenTofu || options.OpenTofu
	module, err := loadModule(dir, root.OpenTofu, src)
	if err != nil {
		return nil, nil, err
	}
	if len(module.Files) == 0 {
		if _, err := os.Stat(filepath.Join(dir, "terragrunt.hcl")); err == nil {
			return nil, nil, fmt.Errorf("%s is a Terragrunt unit, and gcedrift reads no terragrunt.hcl: "+
				"run it in the unit's folder under .terragrunt-cache, with the inputs as TF_VAR_ settings", dir)
		}
		return nil, nil, fmt.Errorf("%s holds no Terraform configuration files", dir)
	}
	return root, module, root.readBackend(module, src)
}

// readLockFile also settles which program made the lock file, which counts
// for more than the presence of .tofu files.
func (r *Root) readLockFile(src *source) error {
	name := filepath.Join(r.Dir, ".terraform.lock.hcl")
	content, err := src.read(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	file, err := parseFile(name, content, moduleFile)
	if err != nil {
		return err
	}
	for _, block := range file.Body.Blocks {
		if block.Type != "provider" || len(block.Labels) != 1 {
			continue
		}
		source := block.Labels[0]
		if name := path.Base(source); r.versions[name] == "" || strings.Contains(source, "/hashicorp/") {
			r.versions[name], _ = block.Text("version")
			r.sources[name] = source
		}
		switch host, _, _ := strings.Cut(source, "/"); host {
		case "registry.opentofu.org":
			r.OpenTofu = true
		case "registry.terraform.io":
			r.OpenTofu = false
		}
	}
	return nil
}

func (r *Root) readBackend(module *Module, src *source) error {
	for _, settings := range module.All("terraform") {
		if block := settings.Child("backend"); block != nil && len(block.Labels) == 1 {
			r.Backend = Backend{Type: block.Labels[0], Settings: constants(block)}
		} else if block := settings.Child("cloud"); block != nil {
			r.Backend = Backend{Type: "cloud", Settings: constants(block)}
		}
	}
	name := filepath.Join(r.DataDir, "terraform.tfstate")
	content, err := src.read(name)
	if r.Backend.Type == "" || errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var initialised struct {
		Backend struct {
			Type   string
			Config map[string]any
		}
	}
	if err := json.Unmarshal(content, &initialised); err != nil {
		return fmt.Errorf("%s: %w; run terraform init", name, err)
	}
	if initialised.Backend.Type == r.Backend.Type {
		flatten(r.Backend.Settings, "", initialised.Backend.Config)
	}
	return nil
}

func constants(block *Block) map[string]string {
	settings := map[string]string{}
	for _, attribute := range block.Attributes {
		if text, ok := constantText(attribute.Expr); ok {
			settings[attribute.Name] = text
		}
	}
	for _, child := range block.Blocks {
		for name, text := range constants(child) {
			settings[child.Type+"."+name] = text
		}
	}
	return settings
}

func flatten(settings map[string]string, prefix string, values map[string]any) {
	for name, value := range values {
		switch value := value.(type) {
		case map[string]any:
			flatten(settings, prefix+name+".", value)
		case string, bool, float64:
			settings[prefix+name] = fmt.Sprint(value)
		}
	}
}
