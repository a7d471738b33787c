package journal

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/natefinch/atomic"

	"gcedrift/internal/terraform/config"
)

// holds reports whether a file has this content; nil is no file.
func holds(path string, content []byte) (bool, error) {
	current, err := os.ReadFile(path)
	if errors.Is(err, os.ErrNotExist) {
		return content == nil, nil
	}
	return err == nil && content != nil && bytes.Equal(current, content), err
}

// resolveFiles follows links, so that a write keeps them, and checks that no
// file has changed since it was read.
func resolveFiles(files []File) ([]File, error) {
	var resolved []File
	for _, file := range files {
		if err := file.checkUnchanged(); err != nil {
			return nil, err
		}
		file.Path = config.RealPath(file.Path)
		switch i := slices.IndexFunc(resolved, func(other File) bool { return other.Path == file.Path }); {
		case i < 0:
			resolved = append(resolved, file)
		case !bytes.Equal(resolved[i].After, file.After):
			return nil, fmt.Errorf("%s is read under two names that need different edits; adopt them one at a time with --target",
				file.Path)
		}
	}
	// New files go first, so that a killed run leaves no call without its module.
	slices.SortStableFunc(resolved, func(a, b File) int { return min(len(a.Before), 1) - min(len(b.Before), 1) })
	return resolved, nil
}

func (f File) checkUnchanged() error {
	unchanged, err := holds(f.Path, f.Before)
	if err == nil && !unchanged {
		err = fmt.Errorf("%s has changed since it was read; run gcedrift again", f.Path)
	}
	return err
}

func (f File) reversed() File { return File{f.Path, f.After, f.Before} }

func (f File) write() error {
	if err := f.checkUnchanged(); err != nil {
		return err
	}
	if f.After == nil {
		err := os.Remove(f.Path)
		// The folders that were made for it go too; one that holds anything stays.
		for dir := filepath.Dir(f.Path); syscall.Rmdir(dir) == nil; {
			dir = filepath.Dir(dir)
		}
		return err
	}
	if err := cmp.Or(os.MkdirAll(filepath.Dir(f.Path), 0o755), atomic.WriteFile(f.Path, bytes.NewReader(f.After))); err != nil {
		return fmt.Errorf("cannot write %s: %w", f.Path, err)
	}
	if f.Before == nil {
		// The file is whole either way; some file systems have no modes.
		_ = os.Chmod(f.Path, 0o644)
	}
	return nil
}

// errHalfDone marks a failure that could not be taken back. Its record stays.
var errHalfDone = errors.New("the change is half made; run `gcedrift undo`")

// writeAll writes the files and calls then, or else leaves the files as they were.
func writeAll(files []File, then func() error) error {
	for i, file := range files {
		faultPoint()
		if err := file.write(); err != nil {
			return errors.Join(err, takeBack(files[:i]))
		}
	}
	faultPoint()
	err := then()
	if err != nil && !errors.Is(err, errHalfDone) {
		return errors.Join(err, takeBack(files))
	}
	return err
}

func takeBack(files []File) error {
	var failures []error
	for _, file := range slices.Backward(files) {
		failures = append(failures, file.reversed().write())
	}
	if err := errors.Join(failures...); err != nil {
		return errors.Join(err, errHalfDone)
	}
	return nil
}
