package testbed

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// Repo returns the root of the checkout.
func Repo() string { return repo }

// repo is found at start-up, before any test can change directory.
var repo = func() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
}()

func toolsDir() string { return filepath.Join(Repo(), ".tools") }

func binaryPath() string { return filepath.Join(Repo(), "bin", "testbed", "gcedrift") }

func (b *Bed) requireTools() {
	b.t.Helper()
	for _, name := range []string{"terraform", "tofu", "gcloud"} {
		if _, err := os.Stat(filepath.Join(toolsDir(), "cli", "bin", name)); err != nil {
			b.t.Fatalf("%s is not installed: run scripts/install-tools.sh, or test with -short (%v)", name, err)
		}
	}
}

// makeMirror offers Terraform the Bed's provider version and no other, so that
// a configuration with a loose constraint cannot drift to the newest.
func (b *Bed) makeMirror() string {
	b.t.Helper()
	version := b.options.Provider
	for _, registry := range []string{"registry.terraform.io", "registry.opentofu.org"} {
		name := filepath.Join("mirror", registry, "hashicorp", "google", version, runtime.GOOS+"_"+runtime.GOARCH, "terraform-provider-google_v"+version)
		launcher, err := os.ReadFile(filepath.Join(toolsDir(), name))
		if err != nil {
			b.t.Fatalf("provider %s is not installed: run scripts/install-tools.sh, or test with -short (%v)", version, err)
		}
		b.writeScratch(name, string(launcher), 0o755)
	}
	return filepath.Join(b.scratch, "mirror")
}

// binary returns the path of gcedrift, built once for each test process.
func (b *Bed) binary() string {
	b.t.Helper()
	b.check(buildOnce())
	return binaryPath()
}

var buildOnce = sync.OnceValue(func() error {
	if err := os.MkdirAll(filepath.Dir(binaryPath()), 0o755); err != nil {
		return err
	}
	unlock, err := lockedfile.MutexAt(binaryPath() + ".lock").Lock() // packages are tested side by side
	if err != nil {
		return err
	}
	defer unlock()
	build := exec.Command("go", "build", "-buildvcs=false", "-o", binaryPath(), "./cmd/gcedrift")
	build.Dir = Repo()
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building gcedrift: %w\n%s", err, output)
	}
	return noteSources()
})

// noteSources reads the source directories, so that go test drops its cached
// result when the program changes.
func noteSources() error {
	return filepath.WalkDir(Repo(), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (strings.HasPrefix(entry.Name(), ".") && path != Repo() || entry.Name() == "bin" || entry.Name() == "dist") {
			return filepath.SkipDir
		}
		return err
	})
}
