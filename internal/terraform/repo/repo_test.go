package repo

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"gcedrift/internal/terraform/config"
)

func folderOf(t testing.TB, archive string) string {
	base := config.RealPath(t.TempDir())
	for _, file := range txtar.Parse([]byte(archive)).Files {
		path := filepath.Join(base, file.Name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, file.Data, 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	return base
}

func othersOf(t *testing.T, options config.Options) (*config.Config, *Others) {
	cfg, err := config.Load(options)
	if err != nil {
		t.Fatal(err)
	}
	return cfg, Read(cfg.Dir).OthersThan(Run{Config: cfg})
}

// The answers hold after the folders are gone, so the search for edits reads none of them.
func TestSurroundingsAreReadOnce(t *testing.T) {
	base := folderOf(t, `
-- prod/main.tf --
resource "google_compute_disk" "d" { size = file("../size.txt") }
-- prod/eu.tfvars --
-- prod/us.tfvars --
-- dev/main.tf --
locals { size = file("../size.txt") }
-- size.txt --
10
-- common.tf --
`)
	for _, link := range []string{"prod/common.tf", "dev/common.tf"} {
		if err := os.Symlink("../common.tf", filepath.Join(base, link)); err != nil {
			t.Fatal(err)
		}
	}
	cfg, others := othersOf(t, config.Options{Dir: filepath.Join(base, "prod"), Vars: []config.Var{{File: "eu.tfvars"}}})
	around := others.Around(cfg)
	if err := os.RemoveAll(base); err != nil {
		t.Fatal(err)
	}
	if around.VarFile != cfg.Abs("eu.tfvars") || len(around.Siblings) != 1 || around.Workspaces {
		t.Errorf("got %+v", around)
	}
	shared := map[string]bool{"main.tf": false, "eu.tfvars": false, "common.tf": true, "../size.txt": true, "unseen.yaml": true}
	for name, want := range shared {
		if got := around.IsShared(cfg.Abs(name)); got != want {
			t.Errorf("%s: shared is %t", name, got)
		}
	}
	if around.LinkTarget(cfg.Abs("common.tf")) == "" || around.LinkTarget(cfg.Abs("main.tf")) != "" {
		t.Error("only common.tf is a link")
	}
}

func TestAModuleIsOwnOnlyWithOneCallerInSight(t *testing.T) {
	const git, vm = "-- .git/HEAD --\n", "-- modules/vm/main.tf --\n"
	call := func(dir, source, more string) string {
		return fmt.Sprintf("-- %s/main.tf --\nmodule \"vm\" {\n source = %q\n %s\n}\n", dir, source, more)
	}
	prod := call("prod", "../modules/vm", "")
	for name, test := range map[string]struct {
		archive string
		isOwn   bool
		readers []string
	}{
		"one caller":                     {git + vm + prod, true, nil},
		"a second root":                  {git + vm + prod + call("envs/dev", "../../modules/vm", ""), false, []string{"../envs/dev"}},
		"a call with count":              {git + vm + call("prod", "../modules/vm", "count = 1"), false, nil},
		"no repository":                  {vm + prod, false, nil},
		"no repository, but in the root": {"-- prod/vm/main.tf --\n" + call("prod", "./vm", ""), true, nil},
		"the repository's top":           {git + "-- main.tf --\n" + call("prod", "../", ""), false, nil},
	} {
		cfg, others := othersOf(t, config.Options{Dir: filepath.Join(folderOf(t, test.archive), "prod")})
		module := cfg.Tree.Children["vm"]
		if got := others.Around(cfg).IsOwn(module); got != test.isOwn {
			t.Errorf("%s: own is %t", name, got)
		}
		var readers []string
		for _, reader := range others.Readers([]string{filepath.Join(module.Module.Dir, "main.tf")}) {
			readers = append(readers, reader.Name)
		}
		if !slices.Equal(readers, test.readers) {
			t.Errorf("%s: the readers are %q", name, readers)
		}
	}
}

func TestBadEnvironmentsAreRefusedAtTheirLine(t *testing.T) {
	for settings, want := range map[string]string{
		"environment \"a\" {}\nenvironment \"a\" {}":       ":2: the environment a is declared twice",
		"environment \"a\" {}\nenvironment \"b\" {}":       ":2: the environments a and b would share one state",
		"environment \"a b\" {}":                           ":1: an environment's name",
		"environment \"a\" {\n var_file = \"a.tfvars\"\n}": ":2: Unsupported argument",
	} {
		_, err := Environments(folderOf(t, "-- .gcedrift.hcl --\n"+settings))
		if err == nil || !strings.Contains(err.Error(), SettingsName+want) {
			t.Errorf("%q: %v", settings, err)
		}
	}
}

func TestTheSuggestedEnvironmentsCanBeDeclared(t *testing.T) {
	dir := folderOf(t, `
-- main.tf --
terraform {
  backend "local" {}
}
-- env/common.tfvars --
-- env/dev.tfvars --
-- env/prod.tfvars --
-- env/prod.tfvars.example --
-- backend-dev.hcl --
-- backend-prod.hcl --
`)
	cfg, _ := othersOf(t, config.Options{Dir: dir})
	if err := os.WriteFile(filepath.Join(dir, SettingsName), []byte(Undeclared(cfg)), 0o644); err != nil {
		t.Fatal(err)
	}
	declared, err := Environments(dir)
	const want = "[{dev [env/common.tfvars env/dev.tfvars] [backend-dev.hcl] default} " +
		"{prod [env/common.tfvars env/prod.tfvars] [backend-prod.hcl] default}]"
	if got := fmt.Sprint(declared); err != nil || got != want || Undeclared(cfg) != "" {
		t.Errorf("got %s, %v", got, err)
	}
}
