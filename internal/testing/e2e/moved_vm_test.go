package e2e

import (
	"strings"
	"testing"

	"gcedrift/internal/testing/testbed"
)

const threeVMs = `
-- main.tf --
variable "zones" {
  type = list(string)
}

resource "google_compute_instance" "apn" {
  count        = 3
  name         = "apn${count.index}"
  machine_type = "e2-small"
  zone         = var.zones[count.index]
  labels       = { role = "apn" }

  allow_stopping_for_update = true
  metadata_startup_script   = "echo started"

  boot_disk {
    initialize_params {
      image = "debian-cloud/debian-12"
    }
  }

  network_interface {
    network = "default"
  }
}
-- terraform.tfvars --
zones = [
  "us-central1-a",
  "us-central1-b",
  "us-central1-c", # the spare
]
`

const oneVM = `
-- main.tf --
resource "google_compute_instance" "db" {
  name         = "db"
  machine_type = "e2-small"
  zone         = "us-central1-c" # near the clients

  boot_disk {
    initialize_params {
      image = "debian-cloud/debian-12"
    }
  }

  network_interface {
    network = "default"
  }
}
`

// moveVM moves a VM from us-central1-c to us-central1-a as Google's guide does.
func moveVM(bed *testbed.Bed, name string, createFlags ...string) {
	const from, to = "--zone=us-central1-c", "--zone=us-central1-a"
	bed.Gcloud("compute", "disks", "snapshot", name, from, "--snapshot-names=backup")
	bed.Gcloud("compute", "disks", "create", name, to, "--source-snapshot=backup")
	bed.Gcloud("compute", "instances", "delete", name, from)
	bed.Gcloud(append([]string{
		"compute", "instances", "create", name, to, "--machine-type=e2-small", "--no-address",
		"--no-service-account", "--no-scopes", "--disk=boot=yes,auto-delete=yes,name=" + name,
	}, createFlags...)...)
}

func moveSpare(bed *testbed.Bed, provider string) {
	labels := "--labels=role=apn"
	if provider != "5.42.0" {
		labels += ",goog-terraform-provisioned=true"
	}
	moveVM(bed, "apn2", labels, "--metadata=startup-script=echo started")
}

func TestOneOfThreeVMsMoved(t *testing.T) {
	t.Parallel()
	const spare = "google_compute_instance.apn[2]"
	for name, options := range map[string]testbed.Options{
		"5.42.0":   {Provider: "5.42.0"},
		"7.33.0":   {Provider: "7.33.0"},
		"OpenTofu": {Provider: "7.33.0", OpenTofu: true},
	} {
		t.Run(name, func(t *testing.T) {
			bed := applied(t, options, threeVMs)
			moveSpare(bed, options.Provider)
			bed.Plan().Expect(actions{spare: testbed.Create})
			finding := expectVerdicts(t, bed, map[string]string{spare: "moved create outage"})[spare]
			expectMentions(t, finding.Summary+" "+strings.Join(finding.Evidence, " "), "from us-central1-c to us-central1-a", "snapshot backup")

			if options.Provider == "5.42.0" {
				refused := previewed(t, bed, 2, "--reimport")
				expectMentions(t, refused.Refusals[0].Reason, "metadata_startup_script", "replace")
			}
			adoption := adoptAndProve(t, bed, "moved_one_of_three")
			expectMentions(t, strings.Join(adoption.Commands, "\n"), "gcedrift state repoint")
			expectMentions(t, strings.Join(adoption.Warnings[0].Commands, "\n"), "set-disk-auto-delete apn2", "--no-auto-delete")
		})
	}
}

func TestMovedVMReimported(t *testing.T) {
	const spare = "google_compute_instance.apn[2]"
	bed := applied(t, testbed.Options{}, threeVMs)
	moveSpare(bed, "7.33.0")

	adoption := previewed(t, bed, 0, "--reimport")
	expectMentions(t, strings.Join(adoption.Commands, "\n"), "state rm", "import")
	expectMentions(t, adoption.Fixes[0].Remains, "one update")
	bed.Gcedrift("adopt", "--reimport", "--write", "--script", "adopt.sh").Expect(0)
	bed.Sh("sh adopt.sh").Expect(0)
	bed.Plan().Expect(actions{spare: testbed.Update})
	bed.Gcedrift("scan").Expect(0)
}

func TestSingleVMMoved(t *testing.T) {
	t.Parallel()
	const db = "google_compute_instance.db"
	correctConfiguration := func(t *testing.T, bed *testbed.Bed) { editMain(t, bed, "us-central1-c", "us-central1-a") }
	for name, test := range map[string]struct {
		byHand  func(*testing.T, *testbed.Bed)
		plan    testbed.Action
		verdict string
		golden  string
	}{
		"untouched":                   {func(*testing.T, *testbed.Bed) {}, testbed.Create, "moved create outage", "moved_single"},
		"zone corrected in the files": {correctConfiguration, testbed.Create, "moved create change", "moved_corrected"},
		"zone corrected in the state too": {func(t *testing.T, bed *testbed.Bed) {
			correctConfiguration(t, bed)
			bed.Write(map[string]string{"terraform.tfstate": strings.ReplaceAll(bed.Read("terraform.tfstate"), "us-central1-c", "us-central1-a")})
		}, testbed.Replace, "recreated replace data-loss", "moved_corrected"},
		"dropped by a refresh": {func(_ *testing.T, bed *testbed.Bed) { bed.Apply("-refresh-only") }, testbed.Create, "moved create outage", "moved_single"},
	} {
		t.Run(name, func(t *testing.T) {
			bed := applied(t, testbed.Options{Provider: "5.42.0"}, oneVM)
			moveVM(bed, "db")
			test.byHand(t, bed)
			bed.Plan().Expect(actions{db: test.plan})
			expectVerdicts(t, bed, map[string]string{db: test.verdict})
			adoptAndProve(t, bed, test.golden)
		})
	}
}
