package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestNoOutputIsAnInput(t *testing.T) {
	inSample(t)
	for name, text := range map[string]string{
		"infra/more.tf": `
terraform {
  backend "local" { path = "../states/prod.json" }
}
module "far" { source = "../far" }
locals { hosts = "hosts" }
output "hosts" { value = yamldecode(file("${local.hosts}.yaml")) }
resource "terraform_data" "x" {
  provisioner "local-exec" { command = file("${path.module}/setup.sh") }
}`,
		"far/main.tf": `resource "terraform_data" "x" { input = templatefile(format("%s/boot.tpl", path.module), {}) }`, "far/boot.tpl": "boot",
		"infra/hosts.yaml": "a: 1", "infra/setup.sh": "true", "infra/default.vars": "# none", "rules.hcl": "version = 1", "last.json": "{}",
		"states/prod.json": read(t, "infra/terraform.tfstate"), "states/prod.json.backup": "{}", "pulled.json": "{}", "plan.json": "{}",
		"broken/main.tf": `locals { a = file("start.sh") `, "broken/start.sh": "true", "infra/.gcedrift/undo/1.json": "{}",
	} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	if err := errors.Join(os.Symlink("infra/main.tf", "soft"), os.Link("far/main.tf", "hard"), os.Symlink("infra", "folder")); err != nil {
		t.Fatal(err)
	}
	for _, line := range []string{
		"adopt infra --script infra/main.tf",
		"adopt infra --script soft",
		"adopt infra --write --output hard",
		"adopt infra --script folder/setup.sh",
		"adopt broken --script broken/start.sh",
		"revert infra --script far/boot.tpl",
		"revert infra --var-file {workspace}.vars --output infra/default.vars",
		"runbook move google_compute_instance.web infra --to-zone us-east1-b --script infra/hosts.yaml",
		"snapshot infra --output states/prod.json",
		"snapshot --recursive --output states/prod.json.backup",
		"snapshot infra --inventory infra/inventory.json --output infra/inventory.json",
		"scan infra --state pulled.json --output pulled.json",
		"scan infra --baseline last.json --report json=last.json",
		"scan infra --settings rules.hcl --report html=rules.hcl",
		"scan infra --output infra/.terraform.lock.hcl",
		"scan infra --output infra/.gcedrift/undo/1.json",
		"guard plan.json --output plan.json",
		"guard plan.json --dir infra --output states/prod.json",
		"adopt infra --script last.json --output last.json",
	} {
		path := line[strings.LastIndexAny(line, " =")+1:]
		before := read(t, path)
		gcedrift(t, "", strings.Fields(line)...).expect(t, 1, "nothing was written")
		if read(t, path) != before {
			t.Errorf("%s changed the file", line)
		}
	}
	gcedrift(t, "", "adopt", "infra", inventory, "--script", "first.sh", "--output", "infra/new.auto.tfvars").
		expect(t, 1, "nothing was written")
	if _, err := os.Stat("first.sh"); err == nil {
		t.Error("the script was written before the other output was refused")
	}
	for range 2 {
		gcedrift(t, "", "scan", "infra", inventory, "--output", "infra/report.txt", "--report", "json=last.json").expect(t, 2, "")
	}
}
