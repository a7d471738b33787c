package e2e

import (
	"encoding/json"
	"strings"
	"testing"

	"gcedrift/internal/testing/testbed"
	"gcedrift/reconcile"
)

// Each secret starts with zq, and lies within three lines of an edit.
const rootWithSecrets = `
-- main.tf --
provider "google" {
  project = "demo-project"
  zone    = "us-central1-a"
}
variable "size" {}
variable "login" { sensitive = true }
variable "users" { sensitive = true }
locals {
  site  = yamldecode(file("site.yaml"))
  admin = sensitive(local.site.admin)
}
resource "google_compute_disk" "by_variable" {
  name = "by-variable"
  size = var.size
}
resource "google_compute_disk" "by_file" {
  name = "by-file"
  size = local.site.size
}
resource "google_compute_disk" "plain" {
  name = "plain"
  size = 10
}
resource "terraform_data" "db" { input = { root_password = "zq\u00261" } }
module "app" {
  source = "./app"
  word   = "zq2"
  size   = 10
}
-- app/main.tf --
variable "word" { sensitive = true }
variable "size" {}
resource "google_compute_disk" "d" {
  name = "app"
  size = var.size
}
-- clean.tf --
resource "google_compute_disk" "clean" {
  name = "clean"
  size = 10
}
-- terraform.tfvars --
users = { zq3 = 1 }
size  = 10
login = <<EOT
zq4
zq5
EOT
-- site.yaml --
admin: >
  zq6
size: 10
api_token: zq7
`

func TestSecretsBesideAnEditReachNoReportOrError(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t, testbed.Options{Provider: "4.84.0"})
	bed.WriteTxtar(rootWithSecrets)
	bed.Apply()
	for _, disk := range []string{"by-variable", "by-file", "plain", "app", "clean"} {
		bed.API("POST", "projects/demo-project/zones/us-central1-a/disks/"+disk+"/resize", `{"sizeGb": 60}`)
	}
	expectHidden := func(result testbed.Result, phrases ...string) {
		t.Helper()
		said := result.Stdout + result.Stderr
		if at := strings.Index(said, "zq"); at >= 0 {
			t.Errorf("a secret is shown: %s", said[max(0, at-300):min(len(said), at+100)])
		}
		expectMentions(t, said, phrases...)
	}
	for _, format := range []string{"text", "json", "markdown"} {
		expectHidden(bed.Gcedrift("adopt", "--format", format).Expect(0), "(sensitive)", "size: 60", "size  = 60", "size   = 60")
	}
	for _, format := range []string{"html", "sarif", "markdown", "json"} {
		expectHidden(bed.Gcedrift("scan", "--format", format).Expect(2))
	}
	expectHidden(bed.Gcedrift("scan", "--format", "html").Expect(2), "(sensitive)", "size: 60")

	var clean reconcile.Adoption
	printed := bed.Gcedrift("adopt", "--target", "google_compute_disk.clean", "--format", "json").Expect(0).Stdout
	if err := json.Unmarshal([]byte(printed), &clean); err != nil || len(clean.Files) != 1 || clean.Files[0].Masked {
		t.Fatalf("%v\n%s", err, printed)
	}
	bed.Write(map[string]string{"clean.patch": clean.Files[0].Diff})
	bed.Sh("git apply clean.patch && grep 'size = 60' clean.tf").Expect(0)

	// Terraform quotes each of these lines, and gcedrift finds no fault in them.
	bed.Write(map[string]string{"broken.tf": `
resource "terraform_data" "a" { password = "zq\u00269" }
resource "terraform_data" "b" {
  private_key = <<EOT
zq10
EOT
}
`})
	expectHidden(bed.Gcedrift("adopt", "--verify").Expect(1), "Unsupported argument", `password = "(sensitive)"`)
	bed.Write(map[string]string{"broken.tf": `
variable "db_password" { default = "zq8" }
resource "terraform_data" "c" {
  lifecycle {
    precondition {
      condition     = var.db_password == ""
      error_message = "Refused."
    }
  }
}
`})
	expectHidden(bed.Gcedrift("adopt", "--verify").Expect(1), "Refused.", `var.db_password == ""`)
}
