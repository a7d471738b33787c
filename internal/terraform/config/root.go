package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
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
	// Legacy means that the files are read as Terraform 0.11 reads them.
	Legacy  bool
	Backend Backend
	// Environment and Unit are those of the Options.
	Environment string
	Unit        *Unit

	versions, sources map[string]string
}

// Inspect reads only the root's own files.
func Inspect(options Options) (*Root, error) {
	return inEitherSyntax(options, func(options Options, src *source) (*Root, error) {
		root, _, err := inspect(options, src)
		return root, err
	})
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
	root := &Root{Dir: dir, Environment: options.Environment, Unit: options.Unit, versions: map[string]string{}, sources: map[string]string{}}
	getenv := environ.List(options.Environ).Get
	root.DataDir, root.Legacy = root.Abs(options.dataDir()), options.Syntax == Legacy
	selected, _ := src.read(filepath.Join(root.DataDir, "environment")) // absent for the default workspace
	root.Workspace = cmp.Or(options.Workspace, getenv("TF_WORKSPACE"), strings.TrimSpace(string(selected)), "default")
	root.OpenTofu = slices.ContainsFunc(names, func(name string) bool {
		return filepath.Ext(strings.TrimSuffix(name, ".json")) == ".tofu"
	})
	if err := root.readLockFile(src); err != nil {
		return nil, nil, err
	}
	if root.Legacy {
		root.versions = root.installedProviders()
	}
	root.OpenTofu = root.OpenTofu || options.OpenTofu
	module, err := loadModule(dir, root.OpenTofu, src)
	if err != nil {
		return nil, nil, err
	}
	if len(module.Files) == 0 {
		return nil, nil, fmt.Errorf("%s holds no Terraform configuration files", dir)
	}
	return root, module, root.readBackend(module, options, src)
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
	file, err := parseFile(name, content, moduleFile, nil)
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
