package gce

import (
	"testing"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

func TestEndlessTellsASpellingFromAnEdit(t *testing.T) {
	const (
		subnet = "https://www.googleapis.com/compute/v1/projects/p/regions/us-central1/subnetworks/apps"
		images = "https://www.googleapis.com/compute/v1/projects/p/global/images/"
		nic    = "instance.network_interface."
		image  = "instance.boot_disk.initialize_params.image"
	)
	live := &cloud.Index{}
	live = live.With(cloud.Update{Read: []cloud.Scope{{Project: "p", Collection: "images"}}})
	live = live.WithObject("images", "projects/p/global/images/build-7", []byte(`{"family": "golden"}`))
	live = live.WithObject("images", "projects/p/global/images/build-8", []byte(`{"family": "twice"}`))
	live = live.WithObject("images", "projects/p/global/images/twice", []byte(`{}`))
	live = live.WithObject(cloud.Lookups, "projects/123", []byte(`{"items": [{"name": "p"}]}`))
	for _, test := range []struct {
		release, field, config, live string
		isEndless                    bool
	}{
		{"7.33.0", nic + "subnetwork", "regions/us-central1/subnetworks/apps", subnet, true},
		{"7.33.0", nic + "subnetwork", "projects/p/global/networks/apps", subnet, true},
		{"7.33.0", nic + "subnetwork", "projects/123/regions/us-central1/subnetworks/apps", subnet, true},
		{"7.33.0", nic + "subnetwork", "projects/456/regions/us-central1/subnetworks/apps", subnet, false},
		{"7.33.0", nic + "subnetwork", "projects/q/regions/us-central1/subnetworks/apps", subnet, false},
		{"7.33.0", nic + "subnetwork", "regions/us-east1/subnetworks/apps", subnet, false},
		{"7.33.0", nic + "subnetwork", "regions/us-central1/subnetworks/db", subnet, false},
		{"7.33.0", nic + "alias_ip_range.ip_cidr_range", "10.0.0.5", "10.0.0.5/32", true},
		{"7.33.0", nic + "alias_ip_range.ip_cidr_range", "10.0.0.4/30", "10.0.0.4/32", false},
		{"7.33.0", "instance.machine_type", "custom-4-15360", "n1-standard-4", true},
		{"7.33.0", "instance.machine_type", "n2-custom-2-16384", "n2-highmem-2", true},
		{"7.33.0", "instance.machine_type", "n2-custom-2-16384", "n2-standard-2", false},
		{"7.33.0", "instance.machine_type", "n2-custom-2-8192", "e2-standard-2", false},
		{"7.33.0", "instance.key_revocation_action_type", "", "NONE", true},
		{"7.33.0", "instance.key_revocation_action_type", "STOP", "NONE", false},
		{"7.33.0", "instance.service_account.email", "default", "app@p.iam.gserviceaccount.com", false},
		{"7.33.0", image, "golden", images + "build-7", true},
		{"7.33.0", image, "projects/123/global/images/family/golden", images + "build-7", true},
		{"7.33.0", image, "q/golden", images + "build-7", false},
		{"7.33.0", image, "silver", images + "build-7", false},
		{"7.33.0", image, "global/images/golden", images + "build-7", false},
		{"7.33.0", image, "twice", images + "build-8", false},
		{"3.51.0", image, "cos-cloud/cos-117-lts", cloud.Link("projects/cos-cloud/global/images/cos-117-18613-0-1"), true},
		{"3.51.0", image, "cos-cloud/cos-121-lts", cloud.Link("projects/cos-cloud/global/images/cos-117-18613-0-1"), false},
		{"5.42.0", "instance_group_manager.list_managed_instances_results", "PAGELESS", "", true},
		{"5.42.0", "instance_group_manager.list_managed_instances_results", "PAGINATED", "", false},
	} {
		values := schema.Values{Config: value.String(test.config), Live: value.String(test.live)}
		change := schema.Change{Values: values, ID: "projects/p/zones/us-central1-a/instances/vm", Cloud: live}
		reason := fieldAt(t, test.release, test.field).Endless(change)
		if (reason != "") != test.isEndless {
			t.Errorf("%s = %q against %q: the reason is %q", test.field, test.config, test.live, reason)
		}
	}
}
