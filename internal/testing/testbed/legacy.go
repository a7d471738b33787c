package testbed

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"gcedrift/internal/terraform/legacy"
)

// LegacyProvider is the release of the Google provider that goes with Terraform 0.11.
const LegacyProvider = "2.18.1"

func legacyDir() string { return filepath.Join(toolsDir(), "legacy") }

// useLegacy makes Terraform 0.11 the Bed's terraform.
func (b *Bed) useLegacy() {
	b.t.Helper()
	why, err := os.ReadFile(filepath.Join(legacyDir(), "unavailable"))
	if test, isTest := b.t.(testing.TB); isTest && err == nil {
		test.Skip(string(why))
	}
	if _, err := os.Stat(filepath.Join(legacyDir(), "installed")); err != nil {
		b.t.Fatalf("Terraform 0.11 is not installed: run scripts/install-tools.sh, or test with -short (%v)", err)
	}
	b.env["TESTBED_TERRAFORM"] = filepath.Join(legacyDir(), "cli", "bin", "terraform")
	delete(b.env, "TF_CLI_CONFIG_FILE")
}

// installLegacyProvider puts a launcher where terraform init would put the provider.
func (b *Bed) installLegacyProvider() {
	b.t.Helper()
	program := "terraform-provider-google_v" + LegacyProvider + "_x4"
	dir := b.Path(filepath.Join(".terraform", "plugins", runtime.GOOS+"_"+runtime.GOARCH))
	b.check(os.MkdirAll(dir, 0o755))
	launcher := fmt.Sprintf("#!/bin/sh\nexec \"$TESTBED_TOOLS/legacy/google/bin/%s\" \"$@\"\n", program)
	b.check(os.WriteFile(filepath.Join(dir, program), []byte(launcher), 0o755))
}

// readLegacyPlan has the exit code vouch for the reading of a plan, since that is the product's own.
func (p *Plan) readLegacyPlan(args []string) {
	b := p.bed
	b.t.Helper()
	result := b.TryTerraform(append([]string{"plan", "-no-color", "-detailed-exitcode", parallelism, "-out", p.Path}, args...)...)
	if result.Exit == 0 {
		return
	}
	result.Expect(2)
	changes, err := legacy.ReadPlan(p.Text())
	b.check(err)
	if len(changes) == 0 {
		b.t.Fatalf("no change was read from this plan:\n%s", result.Stdout)
	}
	for _, change := range changes {
		if change.Mode != "data" {
			p.Actions[change.Address], _ = change.Change.Action()
		}
	}
}
