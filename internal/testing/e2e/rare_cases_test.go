package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"gcedrift/internal/resource/schema"
	"gcedrift/internal/testing/testbed"
)

// place is a spot in a resource, marked by @ in its HCL and in its API object.
type place struct{ kind, collection, hcl, api string }

var places = func() map[string]place {
	const (
		hcl = `machine_type = "n2-standard-4";boot_disk {;<boot>;initialize_params {;image = "debian-cloud/debian-12";<recipe>;};};` +
			`network_interface {;network = "default";<nic>;};<vm>`
		api = `"machineType":"n2-standard-4",<vm>,"networkInterfaces":[{<nic>},<nics>],` +
			`"disks":[{"boot":true,"autoDelete":true,"initializeParams":{"sourceImage":"IMAGE",<recipe>},<boot>},<disks>]`
	)
	fill := func(text, hole, with string) string {
		return strings.NewReplacer(hole, with, "<vm>", "", "<boot>", "", "<recipe>", "", "<nic>", "", "<nics>", "", "<disks>", "").Replace(text)
	}
	vm := func(hclHole, hclText, apiHole, apiText string) place {
		return place{"instance", "zones/us-central1-a/instances", fill(hcl, hclHole, hclText), fill(api, apiHole, apiText)}
	}
	return map[string]place{
		"vm":         vm("<vm>", "@", "<vm>", "@"),
		"boot":       vm("<boot>", "@", "<boot>", "@"),
		"recipe":     vm("<recipe>", "@", "<recipe>", "@"),
		"nic":        vm("<nic>", "@", "<nic>", "@"),
		"nics":       vm("<vm>", "@", "<nics>", "@"),
		"disks":      vm("<vm>", "@", "<disks>", "@"),
		"scheduling": vm("<vm>", "scheduling {;@;}", "<vm>", `"scheduling":{@}`),
		"data":       vm("<vm>", `attached_disk {;source = "NAME-data";@;}`, "<disks>", `{"source":"NAME-data"}`),
		"disk":       {"disk", "zones/us-central1-a/disks", "size = 500;@", "@"},
		"regional": {"region_disk", "regions/us-central1/disks",
			`replica_zones = ["us-central1-a", "us-central1-b"];@`, `"replicaZones":["us-central1-a","us-central1-b"],@`},
		"policy": {"resource_policy", "regions/us-central1/resourcePolicies", "@", "@"},
	}
}()

// setting is one line of rare.txtar.
type setting struct{ hcl, api string }

// rareCase is a resource that is applied with one setting and rebuilt with another.
type rareCase struct {
	place
	name, ignore string
	from, to     setting
	unmanaged    bool
}

// isTemplate holds for a case that is edited, since a template cannot be changed.
func (c rareCase) isTemplate() bool { return c.kind == "instance_template" }

var bootBlock = regexp.MustCompile(`boot_disk.*?network_interface`)

func (c rareCase) expand(text, at string) string {
	return strings.NewReplacer(
		"NAME", c.name, "KMS", "projects/demo-project/locations/us/keyRings/ring/cryptoKeys",
		"RAW", "SGVsbG8gZnJvbSBHb29nbGUgQ2xvdWQgUGxhdGZvcm0=", "IMAGE", "projects/debian-cloud/global/images/family/debian-12",
	).Replace(strings.Replace(text, "@", at, 1))
}

func (c rareCase) block() string {
	body := strings.Replace(c.expand(c.hcl, c.from.hcl), "scheduling {;;}", "scheduling {;preemptible = false;}", 1)
	if c.kind == "instance_from_template" {
		body = strings.Replace(body, "boot_disk {", "boot_disk {;auto_delete = true", 1)
		body += `;source_instance_template = "projects/demo-project/global/instanceTemplates/plain"`
	}
	if c.isTemplate() {
		body = bootBlock.ReplaceAllString(body, `disk {;source_image = "debian-cloud/debian-12";};network_interface`)
	}
	if c.ignore != "" {
		body += ";lifecycle {;ignore_changes = [" + c.ignore + "];}"
	}
	return strings.ReplaceAll(fmt.Sprintf("resource \"google_compute_%s\" %q {;name = %[2]q;%s;};", c.kind, c.name, body), ";", "\n")
}

// object is the API's object after the change. Empty spots leave commas behind.
func (c rareCase) object(labels any) string {
	encoded, _ := json.Marshal(labels) // They were decoded from JSON.
	text := c.expand(`{"name":"NAME","labels":`+string(encoded)+","+c.api+"}", c.to.api)
	return strings.NewReplacer(",]", "]", ",}", "}").Replace(strings.ReplaceAll(text, ",,", ","))
}

// dataDisk is the disk that a case attaches, or "".
func (c rareCase) dataDisk(s setting) string {
	if !strings.Contains(c.hcl, "NAME-data") {
		return ""
	}
	return c.expand(`{"name":"NAME-data",@}`, cmp.Or(s.api, `"sizeGb":10`))
}

func (c rareCase) write(bed *testbed.Bed) { bed.Write(map[string]string{c.name + ".tf": c.block()}) }

func (c rareCase) prepare(bed *testbed.Bed) {
	if !c.unmanaged {
		c.write(bed)
	}
	if disk := c.dataDisk(c.from); disk != "" {
		bed.API("POST", places["disk"].collection, disk)
	}
}

func (c rareCase) change(bed *testbed.Bed) {
	if c.isTemplate() {
		c.from = c.to
		c.write(bed)
		return
	}
	var labels any
	if !c.unmanaged {
		labels = bed.API("GET", c.collection+"/"+c.name, "")["labels"]
		bed.API("DELETE", c.collection+"/"+c.name, "")
	}
	if disk := c.dataDisk(c.to); disk != "" {
		bed.API("DELETE", places["disk"].collection+"/"+c.name+"-data", "")
		bed.API("POST", places["disk"].collection, disk)
	}
	bed.API("POST", c.collection, c.object(labels))
}

// rareCases pairs the settings of each section that a release has. A case is
// named SECTION-FROM-TO by line, where 0 is no setting. Its variants end in -i
// (the section's path is ignored), -u (unmanaged), -t (a VM from a template)
// and -e (an edited template).
func rareCases(t *testing.T, release schema.Version) []rareCase {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/rare.txtar")
	if err != nil {
		t.Fatal(err)
	}
	var cases []rareCase
	for _, section := range archive.Files {
		header := strings.Fields(section.Name)
		if release.Before(header[2]) {
			continue
		}
		settings := []setting{{}}
		for line := range strings.Lines(string(section.Data)) {
			hcl, api, _ := strings.Cut(line, "=>")
			settings = append(settings, setting{strings.TrimSpace(hcl), strings.TrimSpace(api)})
		}
		for i, from := range settings {
			for j, to := range settings {
				if i != j && from.hcl != "-" {
					plain := rareCase{place: places[header[0]], name: fmt.Sprintf("%s-%d-%d", header[1], i, j), from: from, to: to}
					cases = append(cases, plain.variants(header[3], slices.Contains(header, "template"))...)
				}
			}
		}
	}
	return cases
}

func (c rareCase) variants(ignore string, inTemplate bool) []rareCase {
	all := []rareCase{c}
	add := func(suffix, kind string) *rareCase {
		all = append(all, c)
		variant := &all[len(all)-1]
		variant.name, variant.kind = c.name+suffix, kind
		return variant
	}
	add("-i", c.kind).ignore = ignore
	if c.from.hcl == "" {
		add("-u", c.kind).unmanaged = true
	}
	if c.kind == "instance" {
		add("-t", "instance_from_template")
	}
	if inTemplate && c.to.hcl != "-" {
		add("-e", "instance_template")
	}
	return all
}
