package funcs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"unicode/utf8"

	"github.com/hashicorp/go-cty-funcs/filesystem"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// files answers the functions that look at the file system.
type files struct {
	baseDir string
	read    func(absPath string) ([]byte, error)
	// origins holds the path of each text that was read, for a decoder's errors.
	origins *sync.Map
}

func (f files) funcs() table {
	funcs := table{
		"abspath":    ofStrings(cty.String, f.absPath, "path"),
		"file":       f.ofContent(textOf),
		"filebase64": f.ofContent(base64Of),
		"fileexists": ofStrings(cty.Bool, f.exists, "path"),
		"fileset":    filesystem.MakeFileSetFunc(f.baseDir),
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
	info, err := os.Stat(abs)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return abs, -1, nil
	case err != nil:
		return "", 0, err
	case !info.Mode().IsRegular():
		return "", 0, fmt.Errorf("%s is not a regular file", path)
	}
	return abs, info.Size(), nil
}

func (f files) content(path string) ([]byte, error) {
	abs, size, err := f.locate(path)
	if err != nil {
		return nil, err
	}
	if size > maxBytes {
		return nil, fmt.Errorf("%s: %w", path, errTooLarge)
	}
	return f.read(abs)
}

func (f files) ofContent(result func([]byte) (cty.Value, error)) function.Function {
	return ofStrings(cty.String, func(args []string) (cty.Value, error) {
		data, err := f.content(args[0])
		if err != nil {
			return cty.NilVal, err
		}
		value, err := result(data)
		if err != nil {
			return cty.NilVal, fmt.Errorf("%s: %w", args[0], err)
		}
		f.origins.LoadOrStore(value.AsString(), args[0])
		return value, nil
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
