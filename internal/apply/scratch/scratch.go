// Package scratch copies a Terraform root into a temporary directory, where it
// can be edited and planned with a state of its own.
//
// The copy cannot reach the real backend: it has neither the backend block nor
// the settings that `terraform init` saved. It needs no init, and so no network,
// because it shares the root's installed providers.
package scratch

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"gcedrift/internal/terraform/config"
)

// Larger files are linked, not copied: no configuration is so big.
const maxCopied = 16 << 20

// Root describes what to copy. All paths are absolute.
type Root struct {
	Dir       string
	DataDir   string
	Workspace string
	// Files are what the configuration reads, and what will be edited.
	Files []string
}

// Copy holds each file at its absolute path below a temporary directory, so
// that every relative path, such as ../modules, means what it did.
type Copy struct {
	root Root
	base string
	// copies lists the originals that were copied, by their path without links.
	copies map[string][]string
}

// New makes a copy, which Remove deletes.
func New(root Root) (*Copy, error) {
	base, err := os.MkdirTemp("", "gcedrift-rehearsal-")
	if err != nil {
		return nil, err
	}
	c := &Copy{root: root, base: base, copies: map[string][]string{}}
	if err := c.fill(); err != nil {
		c.Remove()
		return nil, fmt.Errorf("cannot make a scratch copy of %s: %w", root.Dir, err)
	}
	return c, nil
}

// Remove deletes the copy, and nothing that it links to.
func (c *Copy) Remove() { _ = os.RemoveAll(c.base) }

// Path is where the copy keeps an absolute path.
func (c *Copy) Path(original string) string {
	volume := filepath.VolumeName(original)
	return filepath.Join(c.base, strings.TrimSuffix(volume, ":"), filepath.Clean(original[len(volume):]))
}

// Original rewrites the copy's paths in a message as the user knows them.
func (c *Copy) Original(message string) string { return strings.ReplaceAll(message, c.base, "") }

// StatePath is the file that holds the copy's state.
func (c *Copy) StatePath() string {
	if workspace := cmp.Or(c.root.Workspace, "default"); workspace != "default" {
		return c.Path(filepath.Join(c.root.Dir, "terraform.tfstate.d", workspace, "terraform.tfstate"))
	}
	return c.Path(filepath.Join(c.root.Dir, "terraform.tfstate"))
}

// SetState replaces the copy's state.
func (c *Copy) SetState(state []byte) error { return put(c.StatePath(), state, 0o600) }

// SetFile replaces one of Root.Files in the copy, under each name that leads
// to it. Nil removes it.
func (c *Copy) SetFile(original string, content []byte) error {
	for _, name := range append([]string{original}, c.copies[config.RealPath(original)]...) {
		if err := c.write(name, content, 0o644); err != nil {
			return err
		}
	}
	return nil
}

func (c *Copy) write(original string, content []byte, mode os.FileMode) error {
	if content == nil {
		return os.RemoveAll(c.Path(original))
	}
	if filepath.Dir(original) == c.root.Dir {
		content = withoutBackend(original, content)
	}
	return put(c.Path(original), content, mode)
}

// put never writes through a link, which would lead to one of the user's files.
func put(path string, content []byte, mode os.FileMode) error {
	if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
		mode = info.Mode().Perm()
	}
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.RemoveAll(path)); err != nil {
		return err
	}
	return os.WriteFile(path, content, mode)
}

// modules returns the directory of each installed module, and Terraform's list
// of them with absolute paths turned to the copy.
func (c *Copy) modules(manifestPath string) (dirs []string, manifest []byte, err error) {
	if manifest, err = os.ReadFile(manifestPath); errors.Is(err, os.ErrNotExist) {
		return nil, nil, nil
	}
	var list struct{ Modules []map[string]any }
	if err := cmp.Or(err, json.Unmarshal(manifest, &list)); err != nil {
		return nil, nil, fmt.Errorf("%s: %w; run `terraform init`", manifestPath, err)
	}
	for _, module := range list.Modules {
		dir, _ := module["Dir"].(string)
		if filepath.IsAbs(dir) {
			module["Dir"] = filepath.ToSlash(c.Path(dir))
			dirs = append(dirs, filepath.Clean(dir))
		} else {
			dirs = append(dirs, filepath.Join(c.root.Dir, dir))
		}
	}
	manifest, err = json.Marshal(list)
	return dirs, manifest, err
}
