package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// Node is a module at one place in the tree of calls. Calls of the same
// directory share one Module.
type Node struct {
	// Module is nil when the module is not installed.
	Module *Module
	// Call is the module block in Parent. Both are nil at the root.
	Call     *Block
	Parent   *Node
	Children map[string]*Node
	// Key names the calls that lead here, joined by dots.
	Key string
	// Downloaded is true for a module that terraform init fetched, and for
	// the modules inside it.
	Downloaded bool

	// installedAs is Key, unless a call on the way is a copy.
	installedAs string
	// installed is where terraform init has put the module, or a link to it.
	installed string
}

// Download is the module by which the user's own files reach a downloaded one.
func (n *Node) Download() *Node {
	for n.Parent.Downloaded {
		n = n.Parent
	}
	return n
}

// Visit calls visit for every installed module in the tree of calls, by name.
func (n *Node) Visit(visit func(*Node)) {
	if n.Module == nil {
		return
	}
	visit(n)
	for _, name := range slices.Sorted(maps.Keys(n.Children)) {
		n.Children[name].Visit(visit)
	}
}

// PathOf is the value of path.module. Terraform 0.11 gives it in full, and through its own links.
func (c *Config) PathOf(node *Node) string {
	switch {
	case c.Legacy && isFolder(node.installed):
		return node.installed
	case c.Legacy:
		return node.Module.Dir
	case node.Parent == nil:
		return "."
	}
	return c.Rel(node.Module.Dir)
}

// IsLocal reports whether a call's source is a path from the module that has the call.
func IsLocal(call *Block) bool {
	return strings.HasPrefix(sourceOf(call), "./") || strings.HasPrefix(sourceOf(call), "../")
}

func sourceOf(call *Block) string {
	source, _ := call.Text("source")
	return strings.ReplaceAll(source, `\`, "/")
}

type treeLoader struct {
	root      *Root
	source    *source
	installed map[string]string
	modules   map[string]*Module
	calls     int
}

func loadTree(root *Root, module *Module, src *source) (*Node, error) {
	installed, err := installedModules(root, src)
	if err != nil {
		return nil, err
	}
	loader := treeLoader{root: root, source: src, installed: installed, modules: map[string]*Module{}}
	tree := &Node{Module: module}
	return tree, loader.loadChildren(tree, 0)
}

// installedModules reads where terraform init put each call's module.
func installedModules(root *Root, src *source) (map[string]string, error) {
	path := filepath.Join(root.DataDir, "modules", "modules.json")
	content, err := src.read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var manifest struct {
		Modules []struct{ Key, Dir, Root string }
	}
	if err := json.Unmarshal(content, &manifest); err != nil {
		return nil, fmt.Errorf("%s: %w; run terraform init", path, err)
	}
	dirs := map[string]string{}
	for _, module := range manifest.Modules {
		dirs[callsIn(module.Key)] = root.Abs(filepath.Join(module.Dir, module.Root))
	}
	return dirs, nil
}

func (l *treeLoader) loadChildren(parent *Node, depth int) error {
	parent.Children = map[string]*Node{}
	for _, call := range parent.Module.All("module") {
		if depth >= maxModuleDepth {
			return errorAt(call.Header, "modules are nested deeper than the limit of %d; does one call itself?", maxModuleDepth)
		}
		if l.calls++; l.calls > maxModuleCalls {
			return errorAt(call.Header, "there are more than the limit of %d module calls", maxModuleCalls)
		}
		child, err := l.loadCall(parent, call)
		if err == nil && child.Module != nil {
			err = l.loadChildren(child, depth+1)
		}
		if err != nil {
			return err
		}
		parent.Children[call.Labels[0]] = child
	}
	return nil
}

// originalOf is the call itself or, for a new one in an edited file, the first with the same source and version.
func (l *treeLoader) originalOf(parent *Node, call *Block) *Block {
	if len(l.source.overlay) == 0 || parent.Parent != nil || IsLocal(call) || l.installed[call.Labels[0]] != "" ||
		l.source.overlay[RealPath(call.Header.Filename)] == nil {
		return call
	}
	version, _ := call.Text("version")
	calls := parent.Module.All("module")
	return calls[slices.IndexFunc(calls, func(other *Block) bool {
		theirs, _ := other.Text("version")
		return sourceOf(other) == sourceOf(call) && theirs == version
	})]
}

func (l *treeLoader) loadCall(parent *Node, call *Block) (*Node, error) {
	node := &Node{Call: call, Parent: parent, Key: strings.TrimPrefix(parent.Key+"."+call.Labels[0], ".")}
	local := IsLocal(call) || l.root.Legacy && isFolder(filepath.Join(parent.Module.Dir, sourceOf(call)))
	node.Downloaded = parent.Downloaded || !local
	node.installedAs = strings.TrimPrefix(parent.installedAs+"."+l.originalOf(parent, call).Labels[0], ".")
	dir := l.installed[node.installedAs]
	node.installed = dir
	if local {
		dir = filepath.Join(parent.Module.Dir, sourceOf(call))
	}
	if node.Module = l.modules[dir]; node.Module != nil || dir == "" {
		return node, nil
	}
	module, err := loadModule(dir, l.root.OpenTofu, l.source)
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case missing && local:
		return nil, errorAt(call.Header, "module %q: %v", call.Labels[0], err)
	case err != nil && !missing:
		return nil, err
	}
	node.Module, l.modules[dir] = module, module
	return node, nil
}
