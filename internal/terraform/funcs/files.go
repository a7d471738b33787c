package funcs

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"unicode/utf8"

	"github.com/hashicorp/go-cty-funcs/filesystem"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"gcedrift/internal/terraform/budget"
)

// files answers the functions that look at the file system.
type files struct {
	baseDir string
	read    func(absPath string) ([]byte, error)
	budget  *budget.Budget
	// origins holds the path of each text that was read, for a decoder's errors.
	origins map[string]string
	// sizes are those of the files that the budget has allowed for.
	sizes map[string]int
}

const stepsPerSystemCall = 50

func (f files) funcs() table {
	funcs := table{
		"abspath":    ofStrings(cty.String, f.absPath, "path"),
		"file":       f.ofContent(textOf),
		"filebase64": f.ofContent(base64Of),
		"fileexists": ofStrings(cty.Bool, f.exists, "path"),
		"fileset":    ofStrings(cty.Set(cty.String), f.fileSet, "path", "pattern"),
	}
	for name, digest := range digests {
		funcs["file"+name] = f.ofContent(digest)
	}
	return funcs
}

func (f files) absolute(path string) (string, error) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(f.baseDir, path)
	}
	return filepath.Abs(path)
}

func (f files) absPath(args []string) (cty.Value, error) {
	path, err := f.absolute(args[0])
	return cty.StringVal(filepath.ToSlash(path)), err
}

// locate expands ~, and refuses a directory, or a pipe that would never end.
// The size is that on disk: -1 for a file that only the reader may know.
func (f files) locate(path string) (abs string, size int64, err error) {
	expanded, err := filesystem.Pathexpand(cty.StringVal(path))
	if err != nil {
		return "", 0, err
	}
	if abs, err = f.absolute(expanded.AsString()); err != nil {
		return "", 0, err
	}
	f.budget.Spend(stepsPerSystemCall)
	info, err := os.Stat(abs)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return abs, -1, nil
	case err != nil:
		return "", 0, err
	case !info.Mode().IsRegular():
		return "", 0, irregularFile{path, info.IsDir()}
	}
	return abs, info.Size(), nil
}

type irregularFile struct {
	path  string
	isDir bool
}

func (e irregularFile) Error() string { return e.path + " is not a regular file" }

func (f files) content(path string) ([]byte, error) {
	abs, size, err := f.locate(path)
	if irregular, ok := errors.AsType[irregularFile](err); ok && !irregular.isDir {
		// Terraform would read it.
		return nil, fmt.Errorf("%w, and may go %w of %d MiB", err, budget.ErrLimit, MaxFileSize>>20)
	}
	if err != nil {
		return nil, err
	}
	if size > MaxFileSize {
		return nil, fmt.Errorf("%s: %w", path, errTooLarge)
	}
	data, err := f.read(abs)
	if _, seen := f.sizes[abs]; !seen {
		f.sizes[abs] = len(data)
		f.budget.Read(len(data))
	}
	f.budget.SpendOnText(len(data))
	return data, err
}

func (f files) ofContent(result func([]byte) (cty.Value, error)) function.Function {
	var results cache[string, cty.Value]
	return ofStrings(cty.String, func(args []string) (cty.Value, error) {
		f.budget.SpendOnText(len(args[0]))
		return results.get(args[0], func() (cty.Value, error) {
			data, err := f.content(args[0])
			if err != nil {
				return cty.NilVal, err
			}
			value, err := result(data)
			if err != nil {
				return cty.NilVal, fmt.Errorf("%s: %w", args[0], err)
			}
			f.origins[value.AsString()] = cmp.Or(f.origins[value.AsString()], args[0])
			return value, nil
		})
	}, "path")
}

func textOf(data []byte) (cty.Value, error) {
	if !utf8.Valid(data) {
		return cty.NilVal, errors.New("the file is not UTF-8 text; filebase64 can read it")
	}
	return cty.StringVal(string(data)), nil
}

func (f files) exists(args []string) (cty.Value, error) {
	abs, size, err := f.locate(args[0])
	if err == nil && size < 0 {
		_, err = f.read(abs)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return cty.False, nil
	}
	return cty.True, err
}
