package config

import (
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/hashicorp/hcl/v2"

	"gcedrift/internal/terraform/budget"
	"gcedrift/internal/terraform/funcs"
	"gcedrift/internal/terraform/legacy"
)

// source is the file system as one Config sees it: the disk, read once so
// that every later step works on the same bytes, under an overlay of edits.
type source struct {
	disk    *disk
	overlay map[string][]byte
	parsed  map[string]*File
	// earlier holds the files of the Config that this one was made from.
	earlier map[string]*File
}

type disk struct {
	sync.Mutex
	files map[string][]byte
	// latest holds each file as it was last parsed, for as long as something else does.
	latest  map[string]weak.Pointer[File]
	refusal atomic.Pointer[hcl.Diagnostic]
	// counted is nil unless the files are in the syntax of Terraform 0.11. It is by folder.
	counted map[string]legacy.Counted
}

func newSource() *source {
	return &source{
		disk:    &disk{files: map[string][]byte{}, latest: map[string]weak.Pointer[File]{}},
		overlay: map[string][]byte{}, parsed: map[string]*File{},
	}
}

func (s *source) with(files map[string][]byte) *source {
	next := &source{disk: s.disk, overlay: maps.Clone(s.overlay), parsed: map[string]*File{}, earlier: s.parsed}
	for path, content := range files {
		next.overlay[RealPath(path)] = content
	}
	return next
}

// RealPath follows links, so that a file has one name however it is reached.
// The file and its folders need not exist.
func RealPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if dir := filepath.Dir(path); dir != path {
		return filepath.Join(RealPath(dir), filepath.Base(path))
	}
	return path
}

func (s *source) read(path string) ([]byte, error) {
	if len(s.overlay) > 0 {
		if content, ok := s.overlay[RealPath(path)]; ok {
			return content, nil
		}
	}
	s.disk.Lock()
	defer s.disk.Unlock()
	if content, ok := s.disk.files[path]; ok {
		return content, nil
	}
	content, err := readLimited(path)
	if err == nil {
		s.disk.files[path] = content
	}
	return content, err
}

func readLimited(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, funcs.MaxFileSize+1))
	if len(content) > funcs.MaxFileSize {
		return nil, fmt.Errorf("%s is %w of %d MiB", path, budget.ErrLimit, funcs.MaxFileSize>>20)
	}
	return content, err
}

// list returns the names of the files in dir, in lexical order.
func (s *source) list(dir string) ([]string, error) {
	var names []string
	resolved := RealPath(dir)
	for path := range s.overlay {
		if filepath.Dir(path) == resolved {
			names = append(names, filepath.Base(path))
		}
	}
	entries, err := os.ReadDir(dir)
	if err != nil && (len(names) == 0 || !os.IsNotExist(err)) {
		return nil, err
	}
	for _, entry := range entries {
		if !entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

func (s *source) parse(path string, kind fileKind) (*File, error) {
	content, err := s.read(path)
	if err != nil {
		return nil, err
	}
	s.disk.Lock()
	latest := s.disk.latest[path].Value()
	s.disk.Unlock()
	for _, known := range []*File{s.parsed[path], s.earlier[path], latest} {
		if known != nil && slices.Equal(known.Bytes, content) {
			s.parsed[path] = known
			return known, nil
		}
	}
	file, err := parseFile(path, content, kind, s.dialect(filepath.Dir(path)))
	if err == nil {
		s.parsed[path] = file
		s.disk.Lock()
		defer s.disk.Unlock()
		s.disk.latest[path] = weak.Make(file)
	}
	return file, err
}
