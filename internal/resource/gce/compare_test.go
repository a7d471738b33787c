package gce

import (
	"strings"
	"testing"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/resource/schema"
)

func TestImagesAreComparedByName(t *testing.T) {
	const debian, ubuntu = "debian-cloud/debian-12-bookworm-v20250101", "ubuntu-os-cloud/ubuntu-2404-noble-amd64-v20250101"
	for _, test := range []struct {
		version, config, image string
		want                   bool
	}{
		{"7.33.0", "debian-cloud/debian-12", debian, true},
		{"7.33.0", "debian/debian-12", debian, true},
		{"7.33.0", "debian-12", debian, true},
		{"7.33.0", "family/debian-12", debian, true},
		{"7.33.0", "global/images/family/debian-12", debian, true},
		{"7.33.0", "https://www.googleapis.com/compute/beta/projects/debian-cloud/global/images/family/debian-12", debian, true},
		{"7.33.0", "projects/debian-cloud/global/images/debian-12-bookworm-v20250101", debian, true},
		{"7.33.0", "projects/debian-cloud/global/images/debian-12", debian, false},
		{"7.33.0", "other-project/debian-12", debian, false},
		{"7.33.0", "debian-cloud/debian-11", debian, false},
		{"7.33.0", "p/golden", "p/build-42", false},
		{"7.33.0", "", debian, true},
		{"7.33.0", "", ubuntu, false},
		{"7.33.0", "debian-12-arm64", "debian-cloud/debian-12-bookworm-arm64-v20250101", true},
		{"7.33.0", "debian-12-arm64", debian, false},
		{"4.31.0", "debian-12", "debian-cloud/debian-12-bookworm-arm64-v20250101", false},
		{"4.30.0", "debian-12", "debian-cloud/debian-12-bookworm-arm64-v20250101", true},
		{"7.33.0", "ubuntu-2204-lts", "ubuntu-os-cloud/ubuntu-2204-jammy-v20250101", true},
		{"7.33.0", "ubuntu-minimal-2204-lts", "ubuntu-os-cloud/ubuntu-2204-jammy-v20250101", false},
		{"5.35.0", "ubuntu-2404-lts-amd64", ubuntu, true},
		{"5.34.0", "ubuntu-2404-lts-amd64", ubuntu, false},
		{"7.33.0", "cos-117-lts", "cos-cloud/cos-117-18613-0-1", true},
		{"7.13.0", "fedora-coreos-stable", "fedora-coreos-cloud/fedora-coreos-42-20250101-3-0-gcp-x86-64", true},
		{"7.12.0", "fedora-coreos-stable", "fedora-coreos-cloud/fedora-coreos-42-20250101-3-0-gcp-x86-64", false},
		{"7.33.0", "windows-2022-core", "windows-cloud/windows-server-2022-dc-core-v20250101", true},
		{"7.33.0", "sql-std-2019-win-2022", "windows-sql-cloud/sql-2019-standard-windows-2022-dc-v20250101", true},
	} {
		state := cloud.Link("projects/" + strings.Replace(test.image, "/", "/global/images/", 1))
		if got := sameImage(releaseOf(t, test.version))(test.config, state); got != test.want {
			t.Errorf("provider %s: %q equals %s is %t", test.version, test.config, test.image, got)
		}
	}
	if sameImage(schema.Version{})("debian-12", "") {
		t.Error("an image equals the absence of one")
	}
}

func TestSpellingsThatTheProviderAccepts(t *testing.T) {
	const family, key = "projects/debian-cloud/global/images/family/debian-12", "projects/p/locations/us/keyRings/r/cryptoKeys/k"
	template, policy := global+"instanceTemplates/t", region+"resourcePolicies/office"
	for _, test := range []struct {
		version, field, config, state string
		want                          bool
	}{
		{"7.33.0", "instance.service_account.scopes", "storage-ro", scopePrefix + "devstorage.read_only", true},
		{"7.33.0", "instance.service_account.scopes", "storage-rw", scopePrefix + "devstorage.read_only", false},
		{"7.33.0", "instance.service_account.scopes", "unheard-of", scopePrefix, false},
		{"7.33.0", "instance.resource_policies", policy, cloud.Link(policy), true},
		{"7.33.0", "instance.resource_policies", "office", cloud.Link(policy), false},
		{"7.33.0", "instance.boot_disk.source", "d", cloud.Link(zoneA + "disks/d"), true},
		{"7.33.0", "instance.boot_disk.source", "zones/us-central1-a/disks/d", cloud.Link(zoneA + "disks/d"), false},
		{"7.33.0", "instance.boot_disk.source", zoneB + "disks/d", cloud.Link(zoneA + "disks/d"), false},
		{"5.30.0", "instance.machine_type", "zones/z/machineTypes/e2-small", "e2-small", true},
		{"5.29.0", "instance.machine_type", "zones/z/machineTypes/e2-small", "e2-small", false},
		{"4.75.0", "instance.min_cpu_platform", "AUTOMATIC", "", true},
		{"4.74.0", "instance.min_cpu_platform", "AUTOMATIC", "", false},
		{"7.33.0", "instance.instance_encryption_key.kms_key_self_link", key, key + "/cryptoKeyVersions/3", true},
		{"7.33.0", "instance.network_interface.alias_ip_range.ip_cidr_range", "/24", "10.1.0.0/24", true},
		{"7.33.0", "instance.network_interface.ipv6_address", "2001:db8::1", "2001:db8:0:0:0:0:0:1", true},
		{"7.33.0", "address.ip_version", "", "IPV4", true},
		{"7.33.0", "address.ip_version", "", "IPV6", false},
		{"7.33.0", "firewall.allow.protocol", "TCP", "tcp", true},
		{"7.17.0", "firewall.source_ranges", "2001:DB8:0::/32", "2001:db8::/32", true},
		{"7.16.0", "firewall.source_ranges", "2001:DB8:0::/32", "2001:db8::/32", false},
		{"7.33.0", "firewall.source_ranges", "10.0.0.0/8", "10.0.0.0/9", false},
		{"7.33.0", "image.raw_disk.sha1", "a+b/\n==", "a-b_", true},
		{"7.33.0", "instance_template.disk.source_image", "debian-cloud/debian-12", family, true},
		{"7.33.0", "instance_template.disk.source_image", "debian-12", family, true},
		{"7.33.0", "instance_template.disk.source_image", "global/images/debian-12", family, false},
		{"7.33.0", "instance_template.disk.source_image", "debian-12", "projects/debian-cloud/global/images/debian-12-v1", false},
		{"7.33.0", "instance_group_manager.version.instance_template", template + "?uniqueId=1", cloud.Link(template), true},
		{"7.33.0", "instance_group_manager.version.instance_template", template + "?uniqueId=1", template + "?uniqueId=2", false},
	} {
		same := fieldAt(t, test.version, test.field).Same
		if got := same != nil && same(test.config, test.state); got != test.want {
			t.Errorf("provider %s, %s: %q equals %q is %t", test.version, test.field, test.config, test.state, got)
		}
	}
}

func TestActionsThatDependOnValues(t *testing.T) {
	for _, test := range []struct {
		version, field, config, live string
		want                         schema.Action
	}{
		{"7.33.0", "disk.size", `{"size": 10}`, `{"size": 60}`, schema.Replace},
		{"7.33.0", "disk.size", `{"size": 100}`, `{"size": 60}`, schema.Update},
		{"4.70.0", "disk.provisioned_iops", `{}`, `{"type": "hyperdisk-balanced"}`, schema.Update},
		{"4.69.0", "disk.provisioned_iops", `{}`, `{"type": "hyperdisk-balanced"}`, schema.Replace},
		{"7.33.0", "disk.provisioned_iops", `{}`, `{"type": "pd-extreme"}`, schema.Replace},
		{"6.14.0", "instance.metadata_startup_script", `{"metadata_startup_script": "a"}`, `{"metadata": {"startup-script": "a"}}`, schema.Update},
		{"6.13.0", "instance.metadata_startup_script", `{"metadata_startup_script": "a"}`, `{"metadata": {"startup-script": "a"}}`, schema.Replace},
		{"7.33.0", "instance.metadata_startup_script", `{"metadata_startup_script": "a"}`, `{"metadata_startup_script": "b"}`, schema.Replace},
		{"7.33.0", "instance_template.labels", `{"labels": {"a": "1"}}`, `{"labels": {"a": "1"}}`, schema.Update},
		{"7.33.0", "instance_template.labels", `{"labels": {"a": "1"}}`, `{"labels": {"a": "2"}}`, schema.Replace},
		{"7.33.0", "subnetwork.ip_cidr_range", `{"ip_cidr_range": "10.0.0.0/22"}`, `{"ip_cidr_range": "10.0.1.0/24"}`, schema.Update},
		{"7.33.0", "subnetwork.ip_cidr_range", `{"ip_cidr_range": "10.0.0.0/24"}`, `{"ip_cidr_range": "10.0.0.0/22"}`, schema.Replace},
		{"7.33.0", "instance_group_manager.resource_policies", `{}`, `{"resource_policies": [{"workload_policy": "w"}]}`, schema.Replace},
		{"7.33.0", "instance_group_manager.resource_policies", `{"resource_policies": [{"workload_policy": "w"}]}`, `{}`, schema.Update},
	} {
		field := fieldAt(t, test.version, test.field)
		if got := field.ActionOf(changeOf(t, field.Name, test.config, test.live)); got != test.want {
			t.Errorf("provider %s, %s: %s over %s is %s, want %s", test.version, test.field, test.config, test.live, got, test.want)
		}
	}
}

func TestDifferencesThatTheProviderHides(t *testing.T) {
	const everywhere, ranges = `{"source_ranges": ["0.0.0.0/0"]}`, `{"secondary_ip_range": [{"range_name": "pods"}]}`
	for _, test := range []struct {
		field, config, live string
		want                bool
	}{
		{"firewall.source_ranges", `{"name": "a"}`, everywhere, true},
		{"firewall.source_ranges", `{"name": "a"}`, `{"source_ranges": ["10.0.0.0/8"]}`, false},
		{"firewall.source_ranges", `{"source_ranges": ["10.0.0.0/8"]}`, everywhere, false},
		{"firewall.log_config", `{"enable_logging": true}`, `{"log_config": [{}]}`, true},
		{"firewall.log_config", `{"name": "a"}`, `{"log_config": [{}]}`, false},
		{"subnetwork.secondary_ip_range", `{"name": "a"}`, ranges, true},
		{"subnetwork.secondary_ip_range", `{"send_secondary_ip_range_if_empty": true}`, ranges, false},
		{"instance.guest_accelerator", `{"guest_accelerator": [{"count": 0}]}`, `{}`, true},
		{"instance.service_account", `{"service_account": [{"scopes": []}]}`, `{}`, true},
		{"instance.service_account", `{"name": "a"}`, `{"service_account": [{"email": "a@p"}]}`, false},
	} {
		field := fieldAt(t, "7.33.0", test.field)
		if got := field.SuppressDiff(changeOf(t, field.Name, test.config, test.live)); got != test.want {
			t.Errorf("%s: %s over %s is excused: %t", test.field, test.config, test.live, got)
		}
	}
}
