package gce

import (
	"slices"
	"testing"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/resource/schema"
)

func TestWhatBelongsToSomethingElse(t *testing.T) {
	in := func(network string) string { return `{"network": "` + global + "networks/" + network + `"}` }
	tests := []struct {
		resource, id, json string
		want               bool
	}{
		{"network", global + "networks/default", `{}`, true},
		{"network", global + "networks/auto", `{"autoCreateSubnetworks": true}`, false},
		{"network", global + "networks/custom", `{}`, false},
		{"subnetwork", region + "subnetworks/default", in("default"), true},
		{"subnetwork", region + "subnetworks/auto", in("auto"), true},
		{"subnetwork", region + "subnetworks/added", in("auto"), false},
		{"subnetwork", region + "subnetworks/custom", in("custom"), false},
		{"firewall", global + "firewalls/default-allow-ssh", in("default"), true},
		{"firewall", global + "firewalls/default-allow-http", in("default"), false},
		{"firewall", global + "firewalls/k8s-fw-a1", in("custom"), true},
		{"route", global + "routes/default-route-1a", `{}`, true},
		{"route", global + "routes/learned", `{"routeType": "BGP"}`, true},
		{"route", global + "routes/local", `{"nextHopNetwork": "n"}`, true},
		{"route", global + "routes/mine", `{"routeType": "STATIC"}`, false},
		{"address", region + "addresses/nat", `{"purpose": "NAT_AUTO"}`, true},
		{"address", region + "addresses/mine", `{}`, false},
		{"snapshot", global + "snapshots/nightly", `{"autoCreated": true}`, true},
		{"snapshot", global + "snapshots/mine", `{}`, false},
		{"instance_group_manager", zoneA + "instanceGroupManagers/web", `{}`, false},
		{"instance_group", zoneA + "instanceGroups/web", `{}`, true},
		{"instance_group", zoneB + "instanceGroups/web", `{}`, false},
		{"instance", zoneA + "instances/web-1", `{"metadata": {"items": [{"key": "created-by", "value": "projects/1/zones/z/instanceGroupManagers/web"}]}}`, true},
		{"instance", zoneA + "instances/node", `{"labels": {"goog-gke-node": ""}}`, true},
		{"instance", zoneA + "instances/db", `{"disks": [{"boot": true, "source": "` + zoneA + `disks/db"}]}`, false},
		{"disk", zoneA + "disks/db", `{"users": ["` + zoneA + `instances/db"]}`, true},
		{"disk", zoneA + "disks/data", `{"users": ["` + zoneA + `instances/db"]}`, false},
		{"disk", zoneA + "disks/pvc-1", `{"description": "{\"kubernetes.io/created-for/pv/name\": \"pvc-1\"}"}`, true},
	}
	objects := map[string]string{}
	for _, test := range tests {
		objects[test.id] = test.json
	}
	live := indexOf(objects)
	for _, test := range tests {
		resource := typeOf(t, "7.33.0", test.resource)
		if got := resource.Foreign(resource.Find(test.id, live), live); got != test.want {
			t.Errorf("%s is foreign: %t", test.id, got)
		}
	}
}

func TestAnAutoscaledSizeIsNeverPinned(t *testing.T) {
	size := fieldAt(t, "7.33.0", "instance_group_manager.target_size")
	for mode, autoscaled := range map[string]bool{"ON": true, "ONLY_SCALE_OUT": true, "OFF": false} {
		change := changeOf(t, size.Name, `{"target_size": 1}`, `{"target_size": 4}`)
		change.ID = zoneA + "instanceGroupManagers/web"
		change.Cloud = indexOf(map[string]string{
			zoneA + "autoscalers/a": `{"target": "` + cloud.Link(change.ID) + `", "autoscalingPolicy": {"mode": "` + mode + `"}}`,
		})
		if ignored := slices.Equal(size.Ignore(change), []string{"target_size"}); ignored != autoscaled || size.Declare(change) == autoscaled {
			t.Errorf("mode %s: ignored %t, declared %t", mode, ignored, size.Declare(change))
		}
	}
}

func TestAMetadataItemIsSecretByItsKey(t *testing.T) {
	item, field := typeOf(t, "7.33.0", "project_metadata_item"), fieldAt(t, "7.33.0", "project_metadata_item.value")
	for key, want := range map[string]bool{"ssh-keys": true, "db-password": true, "enable-oslogin": false} {
		block := schema.Values{Live: parse(t, `{"key": "`+key+`"}`)}
		if field.IsSecret(block) != want || item.Foreign(cloud.Object{ID: "projects/p/meta-data/" + key}, nil) != want {
			t.Errorf("%s: want secret and unlisted: %t", key, want)
		}
	}
}
