package rewrite

import (
	"os"
	"path/filepath"
	"testing"

	"gcedrift/internal/terraform/config"
)

// The answers hold after the folders are gone, so the search reads none of them.
func TestSurroundingsAreReadOnce(t *testing.T) {
	base := t.TempDir()
	for name, content := range map[string]string{
		"prod/main.tf":        `resource "google_compute_disk" "d" { size = file("../size.txt") }`,
		"prod/eu.tfvars":      "",
		"prod/us.tfvars":      "",
		"prod/terragrunt.hcl": "",
		"dev/main.tf":         `locals { size = file("../size.txt") }`,
		"size.txt":            "10",
		"common.tf":           "",
	} {
		writeFile(t, filepath.Join(base, name), content)
	}
	for _, link := range []string{"prod/common.tf", "dev/common.tf"} {
		if err := os.Symlink("../common.tf", filepath.Join(base, link)); err != nil {
			t.Fatal(err)
		}
	}
	cfg, _ := evaluate(t, config.Options{Dir: filepath.Join(base, "prod"), Vars: []config.Var{{File: "eu.tfvars"}}})
	around := readSurroundings(cfg, false)
	if err := os.RemoveAll(base); err != nil {
		t.Fatal(err)
	}
	if around.environment != cfg.Abs("eu.tfvars") || len(around.otherEnvironments) != 1 || !around.terragrunt || around.workspaces {
		t.Errorf("got %+v", around)
	}
	shared := map[string]bool{"main.tf": false, "eu.tfvars": false, "common.tf": true, "../size.txt": true, "unseen.yaml": true}
	for name, want := range shared {
		if got := around.sharedNearby(cfg.Abs(name)); got != want {
			t.Errorf("%s: shared is %t", name, got)
		}
	}
	if !around.isLink(cfg.Abs("common.tf")) || around.isLink(cfg.Abs("main.tf")) {
		t.Error("only common.tf is a link")
	}
}
