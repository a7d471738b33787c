//go:build unix

package bench

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"gcedrift/internal/testing/testbed"
)

// mould is what the real Terraform wrote for a fleet of one. Applying
// thousands would take hours, so their state is stamped from it.
type mould struct {
	// files are the provider's settings and the lock file.
	files    map[string]string
	document map[string]any
	entries  entries
}

// entries are a member's objects in the state, by resource type.
type entries map[string]json.RawMessage

var cast *mould

func mouldOf(t testing.TB) *mould {
	if cast != nil {
		return cast
	}
	bed := testbed.New(t, testbed.Options{})
	bed.Write(typedMap.files(members(1)))
	bed.Apply()
	bed.Apply("-refresh-only") // The disk learns of its VM only now.
	files := bed.Files()
	made := &mould{files: map[string]string{}, entries: entries{}}
	for _, name := range []string{"testbed.tf", ".terraform.lock.hcl"} {
		made.files[name] = files[name]
	}
	made.document = decode(t, files["terraform.tfstate"])
	for _, resource := range made.resources() {
		made.entries[resource["type"].(string)] = encode(t, resource["instances"].([]any)[0])
	}
	cast = made
	return cast
}

func (m *mould) resources() []map[string]any {
	var resources []map[string]any
	for _, resource := range m.document["resources"].([]any) {
		resources = append(resources, resource.(map[string]any))
	}
	return resources
}

// stamp gives the mould a member's name, zone, and what the API chose for it.
func (m *mould) stamp(f *fleet, to member) entries {
	rename := strings.NewReplacer(member(0).name(), to.name(), member(0).zone(), to.zone())
	stamped := entries{}
	fill := func(resourceType, path string, set func(attrs, live map[string]any)) {
		entry, live := decode(f.t, rename.Replace(string(m.entries[resourceType]))), f.API("GET", path, "")
		entry["index_key"] = json.RawMessage(f.layout.key(to))
		attrs := entry["attributes"].(map[string]any)
		attrs["creation_timestamp"], attrs["label_fingerprint"] = live["creationTimestamp"], live["labelFingerprint"]
		set(attrs, live)
		stamped[resourceType] = encode(f.t, entry)
	}
	fill("google_compute_disk", to.dataDisk(), func(attrs, live map[string]any) {
		attrs["disk_id"], attrs["last_attach_timestamp"] = live["id"], live["lastAttachTimestamp"]
	})
	fill("google_compute_instance", to.vm(), func(attrs, live map[string]any) {
		attrs["instance_id"] = live["id"]
		attrs["tags_fingerprint"] = live["tags"].(map[string]any)["fingerprint"]
		attrs["metadata_fingerprint"] = live["metadata"].(map[string]any)["fingerprint"]
		first(attrs["network_interface"])["network_ip"] = first(live["networkInterfaces"])["networkIP"]
	})
	return stamped
}

// state is a state file for some members, indented as Terraform writes one.
func (m *mould) state(f *fleet, members []member) string {
	for _, resource := range m.resources() {
		instances := make([]json.RawMessage, len(members))
		for i, member := range members {
			instances[i] = f.entries[member][resource["type"].(string)]
		}
		resource["instances"] = instances
	}
	var text bytes.Buffer
	check(f.t, json.Indent(&text, encode(f.t, m.document), "", "  "))
	return text.String()
}

func first(list any) map[string]any { return list.([]any)[0].(map[string]any) }

func decode(t testing.TB, text string) map[string]any {
	var object map[string]any
	check(t, json.Unmarshal([]byte(text), &object))
	return object
}

func encode(t testing.TB, object any) json.RawMessage {
	text, err := json.Marshal(object)
	check(t, err)
	return text
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
