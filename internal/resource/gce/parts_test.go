package gce

import (
	"testing"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

var defaults = schema.Place{Project: "p", Region: "us-central1", Zone: "us-central1-a"}

func TestPartsAreFoundByTheirImportID(t *testing.T) {
	live := indexOf(map[string]string{
		zoneA + "instances/vm":     `{"disks": [{"source": "` + zoneA + `disks/d"}]}`,
		zoneA + "disks/d":          `{"resourcePolicies": ["` + region + `resourcePolicies/daily"]}`,
		region + "disks/d":         `{"resourcePolicies": ["` + region + `resourcePolicies/daily"]}`,
		zoneA + "instanceGroups/g": `{}`,
		"projects/p":               `{"commonInstanceMetadata": {"items": [{"key": "k", "value": "v"}]}}`,
	})
	live = live.WithObject(cloud.GroupMembers, zoneA+"instanceGroups/g", []byte(`{"instances": ["`+zoneA+`instances/vm"]}`))
	for _, test := range []struct{ resource, config, id string }{
		{"attached_disk", `{"instance": "vm", "disk": "d"}`, zoneA + "instances/vm/d"},
		{"disk_resource_policy_attachment", `{"name": "daily", "disk": "d"}`, "p/us-central1-a/d/daily"},
		{"region_disk_resource_policy_attachment", `{"name": "daily", "disk": "d"}`, "p/us-central1/d/daily"},
		{"instance_group_membership", `{"instance_group": "g", "instance": "` + zoneA + `instances/vm"}`, "p/us-central1-a/g/vm"},
		{"project_metadata", `{}`, "p"},
		{"project_metadata_item", `{"key": "k"}`, "projects/p/meta-data/k"},
	} {
		resource := typeOf(t, "7.33.0", test.resource)
		if id := resource.ID(parse(t, test.config), defaults); id != test.id {
			t.Errorf("%s has the id %q, want %q", test.resource, id, test.id)
		}
		object := resource.Find(test.id, live)
		imported := resource.Refresh(value.Null, object, live)
		if object.API.IsNull() || resource.ID(imported, schema.Place{}) != test.id {
			t.Errorf("%s is imported as %s", test.id, imported)
		}
		if id := resource.ID(value.Unknown, defaults); id != "" {
			t.Errorf("an unknown %s has the id %q", test.resource, id)
		}
	}
}

func TestUnreadMembersAreNotMissing(t *testing.T) {
	live := indexOf(map[string]string{zoneA + "instanceGroups/g": `{}`})
	live = live.With(cloud.Update{Read: []cloud.Scope{{Project: "p", Collection: "instanceGroups"}}})
	membership := typeOf(t, "7.33.0", "instance_group_membership")
	if membership.WasRead("p/us-central1-a/g/vm", live) {
		t.Error("a group's members count as read")
	}
	if !membership.WasRead("p/us-central1-a/deleted/vm", live) {
		t.Error("a deleted group counts as unread")
	}
}

func TestOlderProvidersImportItemsOfTheirOwnProjectOnly(t *testing.T) {
	for _, test := range []struct{ version, id, want string }{
		{"6.5.0", "projects/other/meta-data/k", "projects/other/meta-data/k"},
		{"6.4.0", "projects/p/meta-data/k", "k"},
		{"6.4.0", "projects/other/meta-data/k", ""},
	} {
		if got := typeOf(t, test.version, "project_metadata_item").ImportID(test.id, defaults); got != test.want {
			t.Errorf("provider %s imports %s as %q, want %q", test.version, test.id, got, test.want)
		}
	}
}
