package statefile

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"gcedrift/internal/terraform/statedoc"
)

const flatState = `{"version": 3, "terraform_version": "0.11.14", "serial": 4, "lineage": "l", "backend": {"type": "gcs"}, "modules": [
 {"path": ["root"], "outputs": {"o": {"value": "kept"}}, "resources": {
  "data.template_file.boot": {"type": "template_file", "primary": {"id": "x", "attributes": {"vars.%": "1", "vars.a.b": "c"}}},
  "google_compute_disk.failed": {"type": "google_compute_disk", "primary": {"id": ""}, "deposed": [{"id": "old", "attributes": {"size": "10"}}]}}},
 {"path": ["root", "db"], "resources": {
  "google_compute_attached_disk.a": {"type": "google_compute_attached_disk", "primary": {"id": "vm:d", "attributes": {
   "id": "vm:d", "project": "p", "zone": "a", "instance": "vm", "disk": "projects/p/zones/a/disks/d"}}},
  "google_compute_instance.vm.10": {"type": "google_compute_instance", "primary": {"id": "vm", "tainted": true, "attributes": {
   "id": "vm", "name": "vm", "zone": "a", "self_link": "https://x/projects/p/zones/a/instances/vm",
   "boot_disk.#": "1", "boot_disk.0.auto_delete": "true", "tags.#": "2", "tags.99": "x", "tags.100": "y", "attached_disk.#": "0"}}}}}]}`

func listed(t *testing.T, data []byte) string {
	t.Helper()
	state, err := Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, o := range state.Objects {
		lines = append(lines, fmt.Sprintf("%s %s %t %q %s", o.Mode, o.Address, o.Tainted, o.Deposed, o.Attributes))
	}
	return strings.Join(lines, "\n")
}

const flatObjects = `data data.template_file.boot false "" {"vars":{"a.b":"c"}}
managed google_compute_disk.failed false "0" {"size":10}
managed module.db.google_compute_attached_disk.a false "" {"disk":"projects/p/zones/a/disks/d","id":"vm:d","instance":"vm","project":"p","zone":"a"}
managed module.db.google_compute_instance.vm[10] true "" {"attached_disk":[],"boot_disk":[{"auto_delete":true}],"id":"vm","name":"vm",` +
	`"self_link":"https://x/projects/p/zones/a/instances/vm","tags":["x","y"],"zone":"a"}`

func TestParseFormat3(t *testing.T) {
	if got := listed(t, []byte(flatState)); got != flatObjects {
		t.Errorf("got\n%s", got)
	}
}

func TestRepointKeepsFormat3(t *testing.T) {
	moves := []Move{
		{"module.db.google_compute_instance.vm[10]", "projects/p/zones/a/instances/vm", "projects/p/zones/b/instances/new"},
		{"module.db.google_compute_attached_disk.a", "projects/p/zones/a/instances/vm/d", "projects/p/zones/b/instances/new/d"},
	}
	out, _, err := Repoint([]byte(flatState), moves...)
	if err != nil {
		t.Fatal(err)
	}
	want := strings.NewReplacer(`"vm`, `"new`, "/vm", "/new", "zones/a", "zones/b", `"a"`, `"b"`).Replace(flatObjects)
	if got := listed(t, out); got != want {
		t.Errorf("got\n%s", got)
	}
	for text, count := range map[string]int{`"version": 3`: 1, `"serial": 5`: 1, `"kept"`: 1, `"id": "new"`: 2, `"id": "new:d"`: 2} {
		if strings.Count(string(out), text) != count {
			t.Errorf("want %d of %s in\n%s", count, text, out)
		}
	}
	if _, changed, err := Repoint(out, moves...); changed || err != nil {
		t.Errorf("a second run: changed %t, %v", changed, err)
	}
}

func TestConvertedStateIsReadButNotEdited(t *testing.T) {
	converted := []byte(`{"version": 4, "serial": 1, "resources": [{"mode": "managed", "type": "google_compute_disk", "name": "d",
		"instances": [{"attributes_flat": {"size": "10"}}]}]}`)
	if got := listed(t, converted); got != `managed google_compute_disk.d false "" {"size":10}` {
		t.Errorf("got %s", got)
	}
	_, _, err := Repoint(converted, Move{"google_compute_disk.d", "projects/p/zones/a/disks/d", "projects/p/zones/b/disks/d"})
	if !errors.Is(err, statedoc.ErrConverted) {
		t.Errorf("got %v", err)
	}
}
