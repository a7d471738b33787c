package e2e

import (
	"fmt"
	"testing"

	"gcedrift/internal/testing/testbed"
)

// The provider leaves a membership's zone null unless it is configured, and replaces one whose zone differs in any way.
const zonelessMembership = `-- main.tf --
provider "google" {
  project = "` + testbed.Project + `"
  zone    = "us-central1-a"
}

resource "google_compute_instance" "app" {
  name         = "app"
  machine_type = "e2-small"
  %[1]s
  boot_disk {
    initialize_params {
      image = "debian-cloud/debian-12"
    }
  }
  network_interface {
    network = "default"
  }
}

resource "google_compute_instance_group" "app" {
  name = "app"
  %[1]s
}

resource "google_compute_instance_group_membership" "app" {
  instance       = google_compute_instance.app.self_link
  instance_group = google_compute_instance_group.app.name
}
`

func TestAMembershipWithoutAZoneFollowsItsVM(t *testing.T) {
	const a, b = "zones/us-central1-a/", "zones/us-central1-b/"
	rename := func(bed *testbed.Bed) {
		bed.API("POST", a+"instances/app/stop", "")
		bed.API("POST", a+"instances/app/setName", `{"currentName": "app", "name": "web"}`)
		bed.API("POST", a+"instances/web/start", "")
	}
	move := func(bed *testbed.Bed) {
		moveDisk(bed, "app")
		bed.API("DELETE", a+"instances/app", "")
		bed.API("DELETE", a+"instanceGroups/app", "")
		bed.API("POST", b+"instances", `{"name": "app", "machineType": "e2-small", "labels": {"goog-terraform-provisioned": "true"},
			"disks": [{"boot": true, "autoDelete": true, "source": "`+b+`disks/app"}], "networkInterfaces": [{}]}`)
		bed.API("POST", b+"instanceGroups", `{"name": "app"}`)
		bed.API("POST", b+"instanceGroups/app/addInstances", `{"instances": [{"instance": "projects/`+testbed.Project+"/"+b+`instances/app"}]}`)
	}
	for name, test := range map[string]struct {
		zone   string
		change func(*testbed.Bed)
	}{
		"renamed":                    {"", rename},
		"moved":                      {`zone = "us-central1-a"`, move},
		"moved with everything else": {"", move},
	} {
		t.Run(name, func(t *testing.T) {
			bed := applied(t, testbed.Options{}, fmt.Sprintf(zonelessMembership, test.zone))
			test.change(bed)
			bed.Gcedrift("adopt", "--write", "--script", "adopt.sh").Expect(0)
			bed.Sh("sh adopt.sh").Expect(0)
			bed.Plan().Expect(nil)
			bed.Gcedrift("scan").Expect(0)
		})
	}
}
