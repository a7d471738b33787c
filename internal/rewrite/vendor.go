package rewrite

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"gcedrift/hclgen"
	"gcedrift/internal/config"
)

const (
	// vendorDir is where the copies go, below the root.
	vendorDir = "modules"
	// maxVendoredFiles is far above the size of any one module of Google's.
	maxVendoredFiles = 1000
)

// vendoring copies downloaded modules into the root.
type vendoring struct {
	*draft
	// homes are the copies by what they are made from, so that calls of one release share one.
	homes map[string]string
	// originals maps each new file to the one in the cache.
	originals map[string]string
}

// Vendor copies the module of each call, and the modules that it calls, into
// the root, and points the call there. An error is the refusal of the call at
// the same index.
func Vendor(cfg *config.Config, calls []*config.Node) ([]File, []error) {
	v := &vendoring{newDraft(&planner{Request: Request{Config: cfg}, policy: newPolicy(cfg)}), map[string]string{}, map[string]string{}}
	refusals := make([]error, len(calls))
	for i, node := range calls {
		if file := node.Call.Expr("source").Range().Filename; node.Parent.Parent != nil || v.policy.sharedNearby(file) || v.policy.generator(file) != "" {
			refusals[i] = fmt.Errorf("its call is in %s, which is generated or which other roots may read", cfg.Rel(file))
		} else {
			refusals[i] = v.copyCall(node, cfg.Dir)
		}
	}
	edited, err := v.finish()
	contents := map[string][]byte{}
	for copied, original := range v.originals {
		if contents[copied] = edited[original]; edited[original] == nil {
			contents[copied], _ = cfg.Read(original) // copyFile has read it.
		}
	}
	for file, content := range edited {
		if filepath.Dir(file) == cfg.Dir {
			contents[file] = content
		}
	}
	for i := range refusals {
		refusals[i] = errors.Join(refusals[i], err)
	}
	return filesOf(cfg, contents), refusals
}

// copyCall copies a package. from is the folder that its call will be in.
func (v *vendoring) copyCall(node *config.Node, from string) error {
	if node.Module == nil {
		return fmt.Errorf("module.%s is not installed", node.Call.Labels[0])
	}
	if node.Call.Syntax == nil || len(node.Parent.Module.Parts(node.Call)) > 1 {
		return fmt.Errorf("the call of module.%s is written in JSON, or has an override", node.Call.Labels[0])
	}
	// A source may name a folder inside its package, whose neighbours it then calls.
	pack := filepath.Join(v.Config.DataDir, "modules", node.Key)
	if !isWithin(node.Module.Dir, pack) {
		pack = node.Module.Dir
	}
	home := v.homeOf(node)
	moved := func(original string) string { return home + strings.TrimPrefix(original, pack) }
	source, err := filepath.Rel(from, moved(node.Module.Dir))
	if source = filepath.ToSlash(source); !strings.HasPrefix(source, "../") {
		source = "./" + source
	}
	v.editorAt(node.Call.Expr("source")).Replace(node.Call.Expr("source"), hclgen.Quote(source))
	if version := node.Call.Attribute("version"); version != nil {
		v.editorAt(version).RemoveAttribute(version)
	}
	for _, notice := range slices.Concat(glob(pack, "LICEN[CS]E*"), glob(pack, "COPYING*"), glob(pack, "NOTICE*")) {
		err = errors.Join(err, v.copyFile(notice, moved(notice)))
	}
	return errors.Join(err, v.copyModule(node, pack, moved))
}

func (v *vendoring) copyModule(node *config.Node, pack string, moved func(string) string) error {
	dir := node.Module.Dir
	if dir != pack && !isWithin(dir, pack) {
		return fmt.Errorf("module.%s lies outside the package that calls it", node.Call.Labels[0])
	}
	if mentions := node.Module.Mentions()["path.module"]; slices.ContainsFunc(mentions, isInProvisioned) {
		return errors.New("it has a provisioner and reads path.module, so what it runs cannot be checked")
	}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		file := filepath.Join(dir, name)
		switch {
		case err != nil || name == ".":
			return err
		case entry.IsDir() && (unneededFolder.MatchString(name) || len(glob(file, "*.tf")) > 0):
			return fs.SkipDir
		case entry.IsDir() || strings.HasPrefix(entry.Name(), "."):
			return nil
		}
		return v.copyFile(file, moved(file))
	})
	for _, name := range slices.Sorted(maps.Keys(node.Children)) {
		if child := node.Children[name]; err == nil && config.IsLocal(child.Call) {
			err = v.copyModule(child, pack, moved)
		} else if err == nil {
			err = v.copyCall(child, moved(dir))
		}
	}
	return err
}

var unneededFolder = regexp.MustCompile(`(^|/)\.|^(examples?|tests?|docs)$`)

func isInProvisioned(mention config.Mention) bool { return mention.By.Child("provisioner") != nil }

// copyFile leaves out what a diff could not show. The check finds out if that was needed.
func (v *vendoring) copyFile(original, copied string) error {
	if len(v.originals) >= maxVendoredFiles {
		return fmt.Errorf("it has more than the limit of %d files", maxVendoredFiles)
	}
	// A link could lead to any file of this machine.
	if info, err := os.Lstat(original); err != nil || !info.Mode().IsRegular() {
		return err
	}
	content, err := v.Config.Read(original)
	if err == nil && v.originals[copied] == "" && len(content) > 0 && utf8.Valid(content) && !bytes.Contains(content, []byte{0}) {
		v.originals[copied] = original
	}
	return err
}

func (v *vendoring) homeOf(node *config.Node) string {
	source, _ := node.Call.Text("source")
	release := sha256.New()
	release.Write([]byte(source))
	for _, file := range node.Module.Files {
		release.Write(file.Bytes)
	}
	key, base := string(release.Sum(nil)), filepath.Join(v.Config.Dir, vendorDir, packageName(source))
	for n, home := 2, base; v.homes[key] == ""; n, home = n+1, fmt.Sprint(base, "-", n) {
		if _, err := os.Lstat(home); err != nil && !slices.Contains(slices.Collect(maps.Values(v.homes)), home) {
			v.homes[key] = home
		}
	}
	return v.homes[key]
}

var (
	registrySource = regexp.MustCompile(`^(?:[^/:]+\.[^/]+/)?[\w-]+/([\w-]+)/[a-z0-9]+$`)
	sourceSuffix   = regexp.MustCompile(`([^:/])//.*|\?.*`)
	notInFolder    = regexp.MustCompile(`\..*|[^\w-]`)
)

// packageName is the module's name in a registry, or that of its repository or archive.
func packageName(source string) string {
	source = sourceSuffix.ReplaceAllString(source, "$1")
	name := path.Base(source)
	if parts := registrySource.FindStringSubmatch(source); parts != nil {
		name = parts[1]
	}
	return cmp.Or(notInFolder.ReplaceAllString(name, ""), "module")
}
