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

func launchersDir() string { return filepath.Join(Repo(), "internal", "testing", "testbed", "bin") }

func binaryPath() string { return filepath.Join(Repo(), "bin", "testbed", "gcedrift") }

func (b *Bed) requireTools() {
	b.t.Helper()
	for _, name := range []string{"terraform", "tofu", "terragrunt", "gcloud"} {
		if _, err := os.Stat(filepath.Join(toolsDir(), "cli", "bin", name)); err != nil {
			b.t.Fatalf("%s is not installed: run scripts/install-tools.sh, or test with -short (%v)", name, err)
		}
	}
}

// otherProviders are the versions of the providers that every Bed has beside Google's.
var otherProviders = map[string]string{"random": "3.9.0", "null": "3.3.0", "local": "2.9.0"}

// makeMirror offers Terraform one version of each provider, so that a
// configuration with a loose constraint cannot drift to the newest.
func (b *Bed) makeMirror() string {
	b.t.Helper()
	b.offerProvider("google", b.options.Provider)
	for provider, version := range otherProviders {
		b.offerProvider(provider, version)
	}
	return filepath.Join(b.scratch, "mirror")
}

func (b *Bed) offerProvider(provider, version string) {
	b.t.Helper()
	platform, program := runtime.GOOS+"_"+runtime.GOARCH, "terraform-provider-"+provider+"_v"+version
	for _, registry := range []string{"registry.terraform.io", "registry.opentofu.org"} {
		name := filepath.Join("mirror", registry, "hashicorp", provider, version, platform, program)
		launcher, err := os.ReadFile(filepath.Join(toolsDir(), name))
		if err != nil {
			b.t.Fatalf("provider %s %s is not installed: run scripts/install-tools.sh, or test with -short (%v)", provider, version, err)
		}
		b.writeScratch(name, string(launcher), 0o755)
	}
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
		if err != nil || !entry.IsDir() || path == Repo() {
			return err
		}
		if name := entry.Name(); strings.HasPrefix(name, ".") || name == "bin" || name == "dist" {
			return filepath.SkipDir
		}
		return nil
	})
}
