package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"gcedrift/internal/testing/testbed"
)

const providerWithDefaultLabels = `provider "google" {
  project        = "demo-project"
  region         = "us-central1"
  zone           = "us-central1-a"
  default_labels = { managed-by = "terraform", org = "shop" }
}
`

// setLabel gives a label a value, or with "" removes it.
func setLabel(t *testing.T, bed *testbed.Bed, object, key, text string) {
	t.Helper()
	labels := apiField[map[string]any](bed.API("GET", object, ""), "labels")
	if labels[key] = text; text == "" {
		delete(labels, key)
	}
	body, err := json.Marshal(map[string]any{"labels": labels})
	if err != nil {
		t.Fatal(err)
	}
	bed.API("POST", object+"/setLabels", string(body))
}

// The provider plans three maps of labels, and people ignore any of them.
func TestEachLabelChangeUnderEachIgnore(t *testing.T) {
	t.Parallel()
	ignores := map[string]string{
		"nothing": `[]`, "all": `all`, "own": `[labels]`, "own-key": `[labels["env"]]`, "default-key": `[labels["managed-by"]]`,
		"tracked": `[terraform_labels]`, "effective": `[effective_labels]`, "computed": `[terraform_labels, effective_labels]`,
		"three": `[labels, terraform_labels, effective_labels]`,
	}
	changes := map[string][2]string{
		"own-set": {"env", "test"}, "own-gone": {"env", ""}, "extra": {"owner", "ops"},
		"default-set": {"managed-by", "hand"}, "default-gone": {"managed-by", ""},
		"mark-set": {"goog-terraform-provisioned", "no"}, "mark-gone": {"goog-terraform-provisioned", ""},
	}
	var blocks strings.Builder
	for ignore, list := range ignores {
		for change := range changes {
			fmt.Fprintf(&blocks, `resource "google_compute_disk" "%[1]s" {
  name   = "%[1]s"
  labels = { env = "prod", team = "core" }

  lifecycle {
    ignore_changes = %[2]s
  }
}
`, ignore+"-"+change, list)
		}
	}
	bed := testbed.New(t, testbed.Options{})
	bed.Write(map[string]string{"main.tf": blocks.String(), "provider.tf": providerWithDefaultLabels})
	bed.Apply()
	for ignore := range ignores {
		for change, label := range changes {
			setLabel(t, bed, "zones/us-central1-a/disks/"+ignore+"-"+change, label[0], label[1])
		}
	}

	expectPredicted(t, bed.Gcedrift("scan", "--format=json").Expect(2), bed.Plan().Changes())
	bed.Gcedrift("adopt", "--write", "--script", "adopt.sh").Expect(0)
	bed.Sh("sh adopt.sh").Expect(0)
	expectSettled(t, bed)
}

func TestDefaultLabelRemovedFromSomeInstances(t *testing.T) {
	bed := applied(t, testbed.Options{Provider: "5.42.0"}, `
-- main.tf --
locals {
  labels = { managed-by = "terraform", org = "shop" }
}

provider "google" {
  project        = "demo-project"
  zone           = "us-central1-a"
  default_labels = local.labels
}

resource "google_compute_disk" "counted" {
  count = 3
  name  = "counted-${count.index}"
}

resource "google_compute_disk" "tabled" {
  for_each = {
    a = { size = 10 }
    b = { size = 20 }
  }
  name   = "tabled-${each.key}"
  size   = each.value.size
  labels = { role = "data" }
}

resource "google_compute_disk" "overriding" {
  name   = "overriding"
  labels = { org = "lab", role = "data" }
}
`)
	const disks = "zones/us-central1-a/disks/"
	setLabel(t, bed, disks+"counted-0", "managed-by", "")
	setLabel(t, bed, disks+"counted-1", "org", "")
	setLabel(t, bed, disks+"tabled-b", "managed-by", "")
	setLabel(t, bed, disks+"tabled-a", "role", "logs")
	setLabel(t, bed, disks+"overriding", "org", "")
	adoptAndProve(t, bed, "default_label_removed")

	bed.Apply()
	setLabel(t, bed, disks+"counted-2", "managed-by", "")
	setLabel(t, bed, disks+"tabled-a", "org", "")
	adoptAndProve(t, bed, "default_label_removed_again")
}
