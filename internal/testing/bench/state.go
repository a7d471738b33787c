//go:build unix

package bench

import (
	"bytes"
	"encoding/json"
	"maps"
	"strings"

	"gcedrift/internal/testing/testbed"
)

// template is what the real Terraform wrote for a fleet of one. Applying
// thousands would take hours, so their state is stamped from it.
type template struct {
	// files are the provider's settings and the lock file.
	files    map[string]string
	document map[string]any
	entries  entries
}

// entries are a member's objects in the state, by resource type.
type entries map[string]json.RawMessage

// applied is kept for every fleet of the process.
var applied *template

func templateOf(t testbed.T) *template {
	if applied != nil {
		return applied
	}
	bed := testbed.New(t, testbed.Options{})
	bed.Write(typedMap.files(members(1)))
	bed.Apply()
	bed.Apply("-refresh-only") // The disk learns of its VM only now.
	files := bed.Files()
	made := &template{files: map[string]string{}, entries: entries{}}
	for _, name := range []string{"testbed.tf", ".terraform.lock.hcl"} {
		made.files[name] = files[name]
	}
	made.document = decode(t, files["terraform.tfstate"])
	for _, resource := range made.resources() {
		made.entries[resource["type"].(string)] = encode(t, resource["instances"].([]any)[0])
	}
	applied = made
	return applied
}

func (t *template) resources() []map[string]any {
	var resources []map[string]any
	for _, resource := range t.document["resources"].([]any) {
		resources = append(resources, resource.(map[string]any))
	}
	return resources
}

// stamp gives the template a member's name, zone, and what the API chose for it.
func (t *template) stamp(f *fleet, to member) entries {
	rename := strings.NewReplacer(member(0).name(), to.name(), member(0).zone(), to.zone(), testbed.Project, f.project)
	stamped := entries{}
	fill := func(resourceType, path string, set func(attrs, live map[string]any)) {
		entry, live := decode(f.t, rename.Replace(string(t.entries[resourceType]))), f.call("GET", path, "")
		if delete(entry, "index_key"); f.layout.key != nil {
			entry["index_key"] = json.RawMessage(f.layout.key(to))
		} else if entry["dependencies"] != nil {
			entry["dependencies"] = []string{f.diskAddress(to)}
		}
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
func (t *template) state(f *fleet, members []member) string {
	var resources []map[string]any
	for _, resource := range t.resources() {
		instances := make([]json.RawMessage, len(members))
		for i, member := range members {
			instances[i] = f.entries[member][resource["type"].(string)]
		}
		add := func(suffix string, instances ...json.RawMessage) {
			block := maps.Clone(resource)
			block["name"], block["instances"] = resource["name"].(string)+suffix, instances
			resources = append(resources, block)
		}
		if f.layout.key != nil {
			add("", instances...)
			continue
		}
		for i, member := range members {
			add(f.layout.suffix(member), instances[i])
		}
	}
	document := maps.Clone(t.document)
	document["resources"] = resources
	// Terraform writes the version first.
	delete(document, "version")
	var text bytes.Buffer
	testbed.Check(f.t, json.Indent(&text, append([]byte(`{"version":4,`), encode(f.t, document)[1:]...), "", "  "))
	return text.String()
}

func first(list any) map[string]any { return list.([]any)[0].(map[string]any) }

func decode(t testbed.T, text string) map[string]any {
	var object map[string]any
	testbed.Check(t, json.Unmarshal([]byte(text), &object))
	return object
}

func encode(t testbed.T, object any) json.RawMessage {
	text, err := json.Marshal(object)
	testbed.Check(t, err)
	return text
}
