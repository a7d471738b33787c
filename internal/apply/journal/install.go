package journal

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"gcedrift/internal/terraform/tfcli"
)

// keptModules is the module cache from before a change. Installing deletes the
// downloads that the change replaces, and a new download may be another release.
func (r *record) keptModules() string { return strings.TrimSuffix(r.path, ".json") + ".modules" }

func (s *store) cacheOf(r *record) string {
	return filepath.Join(Root{Dir: s.root}.inDir(filepath.FromSlash(r.DataDir)), "modules")
}

func (s *store) keepModules(r *record) error {
	if !r.Installs {
		return nil
	}
	// A copy that was cut short must never pass for the cache.
	partial := r.keptModules() + ".partial"
	err := errors.Join(os.RemoveAll(r.keptModules()), replaceTree(partial, s.cacheOf(r)))
	if err == nil {
		err = os.Rename(partial, r.keptModules())
	}
	if err != nil {
		return fmt.Errorf("cannot keep the downloaded modules for undo: %w", err)
	}
	return nil
}

func replaceTree(dir, with string) error {
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	return os.CopyFS(dir, os.DirFS(with))
}

// install has Terraform find the modules that the files now name. Until then it
// neither pulls nor pushes.
func (r *record) install(ctx context.Context, tool tfcli.Tool) error {
	if !r.Installs {
		return nil
	}
	return tool.InstallModules(context.WithoutCancel(ctx))
}

// restoreModules is install for files that have been put back.
func (s *store) restoreModules(ctx context.Context, r *record, tool tfcli.Tool) error {
	if _, err := os.Stat(r.keptModules()); err == nil {
		if err := replaceTree(s.cacheOf(r), r.keptModules()); err != nil {
			return fmt.Errorf("cannot put the downloaded modules back; run `terraform init`: %w", err)
		}
	}
	return r.install(ctx, tool)
}
