// Package repo knows what lies around a root: the other roots, environments, workspaces
// and Terragrunt units of its repository, and which of them read a file.
package repo

import (
	"bytes"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gcedrift/internal/model/parallel"
	"gcedrift/internal/terraform/config"
)

// Limits of the walk, far above any repository of infrastructure.
const (
	maxFolders  = 100_000
	maxFileSize = 16 << 20
)

// Index is the Terraform and Terragrunt text of a repository. It parses nothing, which keeps it cheap.
type Index struct {
	// top is "" outside a git repository, where only the root's subfolders and its siblings are read.
	top     string
	folders map[string]*folder
	// callers holds a folder for each call of a local module.
	callers map[string][]string
	// links are the symbolic links to each file.
	links map[string][]string
	// isPartial means that the walk ended at its limit.
	isPartial bool
}

type folder struct {
	dir string
	// text is that of its Terraform files, and hcl that of Terragrunt's and gcedrift's.
	text, hcl []byte
	files     []string
	// isUsed means that Terraform has run there.
	isUsed, isUnit, hasModule bool
}

// Top is the nearest folder, from dir upwards, that holds .git. It is "" if there is none.
func Top(dir string) string {
	for dir, _ = filepath.Abs(dir); ; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// Read indexes what lies around a root, whose folder is absolute and has no link in it.
func Read(home string) *Index {
	x := &Index{top: Top(home), folders: map[string]*folder{}, callers: map[string][]string{}, links: map[string][]string{}}
	budget := maxFolders
	if x.top != "" {
		x.walk(x.top, -1, &budget)
	} else {
		x.walk(filepath.Dir(home), 1, &budget)
	}
	// The walk passes over a hidden folder, but a root may be in one.
	if x.top == "" || x.folders[home] == nil {
		x.walk(home, -1, &budget)
	}
	x.isPartial = budget <= 0
	folders := x.sorted()
	for i, called := range parallel.Map(folders, (*folder).read) {
		for _, dir := range called {
			x.callers[dir] = append(x.callers[dir], folders[i].dir)
		}
	}
	return x
}

func (x *Index) sorted() []*folder {
	return slices.SortedFunc(maps.Values(x.folders), func(a, b *folder) int { return strings.Compare(a.dir, b.dir) })
}

var moduleFile = regexp.MustCompile(`^[^.].*\.(tf|tofu)(\.json)?$`)

// IsModuleFile reports whether a file's name is one of Terraform configuration.
func IsModuleFile(path string) bool { return moduleFile.MatchString(filepath.Base(path)) }

// walk goes down so many levels, or all if that is negative. A folder that cannot be read holds nothing.
func (x *Index) walk(dir string, depth int, budget *int) {
	entries, _ := os.ReadDir(dir)
	f := &folder{dir: dir}
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(dir, entry.Name())
		f.isUsed = f.isUsed || strings.HasPrefix(name, ".terraform") || strings.Contains(name, ".tfstate")
		if entry.IsDir() {
			if *budget--; depth != 0 && *budget > 0 && !IsPassedOver(name) {
				x.walk(path, depth-1, budget)
			}
			continue
		}
		if entry.Type()&fs.ModeSymlink != 0 {
			x.links[config.RealPath(path)] = append(x.links[config.RealPath(path)], path)
		}
		if isModule := IsModuleFile(name); isModule || (filepath.Ext(name) == ".hcl" && name != ".terraform.lock.hcl") {
			f.files, f.hasModule, f.isUnit = append(f.files, path), f.hasModule || isModule, f.isUnit || name == config.UnitFile
		}
	}
	if len(f.files) > 0 {
		x.folders[dir] = f
	}
}

// IsPassedOver holds for the folders in which no search looks for roots.
func IsPassedOver(name string) bool { return strings.HasPrefix(name, ".") || name == "node_modules" }

// localSource also takes modules/db, which Terraform 0.11 reads as a path.
var localSource = regexp.MustCompile(`source"?\s*[=:]\s*"(\.\.?[/\\][^"]*|[\w-]+/[^":$]*)"`)

// read loads a folder's text, and returns the folders of the local modules that it calls.
func (f *folder) read() (called []string) {
	for _, path := range f.files {
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxFileSize {
			continue
		}
		content, _ := os.ReadFile(path) // What cannot be read calls nothing.
		if filepath.Ext(path) == ".hcl" {
			f.hcl = append(append(f.hcl, content...), '\n')
		} else {
			f.text = append(append(f.text, content...), '\n')
		}
	}
	for _, source := range localSource.FindAllSubmatch(f.text, -1) {
		called = append(called, config.RealPath(filepath.Join(f.dir, strings.ReplaceAll(string(source[1]), `\`, "/"))))
	}
	return called
}

var backendBlock = regexp.MustCompile(`\bbackend"?\s*[":]|\bcloud"?\s*:?\s*\{`)

// isRoot holds for a folder in which Terraform may be run, other than a unit.
func (x *Index) isRoot(dir string) bool {
	f := x.folders[dir]
	if f == nil || !f.hasModule || f.isUnit {
		return false
	}
	isLinkedTo := slices.ContainsFunc(f.files, func(file string) bool { return x.links[file] != nil })
	return f.isUsed || backendBlock.Match(f.text) || (!isLinkedTo && x.callers[dir] == nil && x.naming(dir) == nil)
}

// naming lists the folders whose Terragrunt files, or whose sources from git, may mean a module's folder.
// Terragrunt computes its sources, so the last part of the path has to do.
func (x *Index) naming(dir string) (folders []*folder) {
	last := []byte("/" + filepath.Base(dir))
	ends := func(text []byte, endings ...string) bool {
		return bytes.Contains(text, last) && slices.ContainsFunc(endings, func(ending string) bool {
			return bytes.Contains(text, append(slices.Clip(last), ending...))
		})
	}
	for _, f := range x.folders {
		if ends(f.hcl, `"`, `/"`, `/.`, `?`, `//`) || ends(f.text, `?`) {
			folders = append(folders, f)
		}
	}
	return folders
}

// usersOf lists the roots and units that may load a folder as a module, or are in it.
func (x *Index) usersOf(dir string, users, seen map[string]bool) {
	if seen[dir] {
		return
	}
	seen[dir] = true
	if f := x.folders[dir]; f != nil && (f.isUnit || x.isRoot(dir)) {
		users[dir] = true
	}
	for _, caller := range x.callers[dir] {
		x.usersOf(caller, users, seen)
	}
	for _, f := range x.naming(dir) {
		for _, unit := range x.folders {
			// A parent file serves the units below it, or beside it if it has a folder to itself.
			if unit.isUnit && (unit == f || (!f.isUnit && config.IsWithin(unit.dir, filepath.Dir(f.dir)))) {
				users[unit.dir] = true
			}
		}
	}
}

// mentioning lists the folders whose text names a data or variable file. One that lies in
// a root is known by its folder's name too, since other roots may have namesakes.
func (x *Index) mentioning(path string) (dirs []string) {
	dir, name := filepath.Dir(path), "/"+filepath.Base(path)+`"`
	if f := x.folders[dir]; f != nil && (f.hasModule || f.isUnit) {
		name = filepath.Base(dir) + name
	}
	for _, f := range x.folders {
		if bytes.Contains(f.text, []byte(name)) || bytes.Contains(f.hcl, []byte(name)) {
			dirs = append(dirs, f.dir)
		}
	}
	return dirs
}

// Neighbours lists the folders of the roots and units that may hold Google's objects, in order.
func (x *Index) Neighbours() (dirs []string) {
	for _, f := range x.sorted() {
		usesGoogle := bytes.Contains(f.text, []byte("google")) || bytes.Contains(f.text, []byte("module"))
		if f.isUnit || (usesGoogle && (f.isUsed || backendBlock.Match(f.text))) {
			dirs = append(dirs, f.dir)
		}
	}
	return dirs
}

// HasBackend reports whether a folder's text may name a backend. If not, its state is local.
func (x *Index) HasBackend(dir string) bool { return backendBlock.Match(x.folders[dir].text) }

// NamesGoogle reports whether a folder's own text does.
func (x *Index) NamesGoogle(dir string) bool {
	f := x.folders[dir]
	return f != nil && (f.isUnit || bytes.Contains(f.text, []byte("google")) || bytes.Contains(f.text, []byte(`"gcs"`)))
}
