package scratch

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/repo"
)

// fill copies the files of every module and those named in the root. Whatever
// lies around them is linked, in case an expression reads it.
func (c *Copy) fill() error {
	manifestPath := filepath.Join(c.root.DataDir, "modules", "modules.json")
	modules, manifest, err := c.modules(manifestPath)
	if err != nil {
		return err
	}
	modules = append(modules, c.root.Dir)
	dirs := map[string]bool{}
	for _, dir := range append(slices.Clone(modules), filepath.Dir(manifestPath)) {
		addWithParents(dirs, dir)
	}
	for _, file := range c.root.Files {
		addWithParents(dirs, filepath.Dir(file))
	}
	for dir := range dirs {
		if err := os.MkdirAll(c.Path(dir), 0o700); err != nil {
			return err
		}
	}
	for _, file := range c.root.Files {
		if err := c.copyFile(file); err != nil {
			return err
		}
	}
	trees := append([]string{cmp.Or(repo.Top(c.root.Dir), c.root.Dir), c.root.DataDir}, modules...)
	for dir := range dirs {
		if !slices.ContainsFunc(trees, func(tree string) bool { return within(dir, tree) }) {
			continue
		}
		if err := c.fillDir(dir, slices.Contains(modules, dir)); err != nil {
			return err
		}
	}
	return c.write(manifestPath, manifest, 0o644)
}

func addWithParents(dirs map[string]bool, dir string) {
	for ; !dirs[dir]; dir = filepath.Dir(dir) {
		dirs[dir] = true
	}
}

func within(path, dir string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

// holdsState reports whether Terraform would find a state or a backend there.
func (c *Copy) holdsState(path string) bool {
	dir, name := filepath.Dir(path), filepath.Base(path)
	return (dir == c.root.Dir || dir == c.root.DataDir) &&
		(strings.HasPrefix(strings.TrimPrefix(name, "."), "terraform.tfstate") || name == ".gcedrift")
}

func (c *Copy) fillDir(dir string, isModule bool) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if _, err := os.Lstat(c.Path(path)); err == nil || c.holdsState(path) {
			continue
		}
		info, err := os.Stat(path)
		if err == nil && isModule && info.Mode().IsRegular() && info.Size() <= maxCopied && c.copyFile(path) == nil {
			continue
		}
		// Windows lets few users link. Of what is linked, a plan needs only the providers.
		if os.Symlink(path, c.Path(path)) != nil && dir == c.root.DataDir && entry.IsDir() {
			if err := os.CopyFS(c.Path(path), os.DirFS(path)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *Copy) copyFile(path string) error {
	info, err := os.Stat(path)
	if errors.Is(err, os.ErrNotExist) || c.holdsState(path) || (err == nil && info.IsDir()) {
		return nil
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	resolved := config.RealPath(path)
	c.copies[resolved] = append(c.copies[resolved], path)
	return c.write(path, content, info.Mode().Perm())
}
