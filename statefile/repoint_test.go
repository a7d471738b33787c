package statefile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func stateOf(serial int, resources ...string) []byte {
	text := fmt.Sprintf(`{"version":4,"serial":%d,"lineage":"L","future":{"z":1.50,"a":"\u003c"},"resources":[%s],"check_results":null}`,
		serial, strings.Join(resources, ","))
	var indented bytes.Buffer
	if err := json.Indent(&indented, []byte(text+"\n"), "", "  "); err != nil {
		panic(err)
	}
	return indented.Bytes()
}

func resource(resourceType, name, instance string) string {
	return fmt.Sprintf(`{"mode":"managed","type":"google_compute_%s","name":%q,"instances":[{%s}],"future":[]}`, resourceType, name, instance)
}

func vmID(zone, name string) string { return "projects/p/zones/" + zone + "/instances/" + name }

func vm(zone, name string) string {
	return fmt.Sprintf(`"attributes":{"zone":%q,"name":%q,"project":"p","id":%q,"self_link":"https://www.googleapis.com/compute/v1/%[3]s","big":18446744073709551615},`+
		`"identity":{"name":%[2]q,"zone":%[1]q},"private":"eA=="`, zone, name, vmID(zone, name))
}

func TestRepointChangesOnlyTheBinding(t *testing.T) {
	attached := `"attributes":{"id":"projects/p/zones/%[1]s/instances/%[2]s/%[3]s","project":"p","zone":"%[1]s","instance":"projects/p/zones/%[1]s/instances/%[2]s","disk":"projects/%[4]s/disks/%[3]s"}`
	policy := `"attributes":{"id":"p/%[2]s/%[3]s/%[4]s","project":"p","%[1]s":"%[2]s","disk":"%[3]s","name":"%[4]s"},"identity":{"disk":"%[3]s"}`
	global := `"attributes":{"id":"projects/%[1]s/global/firewalls/%[2]s","project":"%[1]s","name":"%[2]s"}`
	for _, c := range []struct{ resourceType, before, after, from, to string }{
		{"instance", vm("r-a", "x"), vm("r-b", "y"), vmID("r-a", "x"), vmID("r-b", "y")},
		{"instance_group_membership",
			`"attributes":{"id":"p/r-a/g/` + vmID("r-a", "x") + `","project":"p","zone":"r-a","instance_group":"g","instance":"` + vmID("r-a", "x") + `"}`,
			`"attributes":{"id":"p/r-a/g/y","project":"p","zone":"r-a","instance_group":"g","instance":"` + vmID("r-a", "y") + `"}`, "p/r-a/g/x", "p/r-a/g/y"},
		{"firewall", fmt.Sprintf(global, "p", "x"), fmt.Sprintf(global, "o.com:q", "y"), "projects/p/global/firewalls/x", "projects/o.com:q/global/firewalls/y"},
		{"attached_disk", fmt.Sprintf(attached, "r-a", "x", "d", "p/zones/r-a"), fmt.Sprintf(attached, "r-b", "y", "e", "p/zones/r-b"), vmID("r-a", "x/d"), vmID("r-b", "y/e")},
		{"attached_disk", fmt.Sprintf(attached, "r-a", "x", "d", "q/regions/r"), fmt.Sprintf(attached, "s-b", "x", "d", "q/regions/s"), vmID("r-a", "x/d"), vmID("s-b", "x/d")},
		{"disk_resource_policy_attachment", fmt.Sprintf(policy, "zone", "r-a", "d", "n"), fmt.Sprintf(policy, "zone", "r-b", "e", "n"), "p/r-a/d/n", "p/r-b/e/n"},
		{"region_disk_resource_policy_attachment", fmt.Sprintf(policy, "region", "r", "d", "n"), fmt.Sprintf(policy, "region", "s", "d", "m"), "p/r/d/n", "p/s/d/m"},
	} {
		bystander := resource("instance", "other", vm("r-a", "other"))
		move := Move{"google_compute_" + c.resourceType + ".it", c.from, c.to}
		got, changed, err := Repoint(stateOf(7, resource(c.resourceType, "it", c.before), bystander), move)
		if diff := cmp.Diff(string(stateOf(8, resource(c.resourceType, "it", c.after), bystander)), string(got)); err != nil || !changed || diff != "" {
			t.Fatalf("%v: changed %v, %v\n%s", move, changed, err, diff)
		}
		if again, changed, err := Repoint(got, move); err != nil || changed || !bytes.Equal(again, got) {
			t.Errorf("%v again: changed %v, %v", move, changed, err)
		}
	}
}

func TestEntriesMayTradePlacesInOneSerial(t *testing.T) {
	a, b := vmID("r-a", "x"), vmID("r-b", "x")
	got, _, err := Repoint(stateOf(1, resource("instance", "a", vm("r-a", "x")), resource("instance", "b", vm("r-b", "x"))),
		Move{"google_compute_instance.a", a, b}, Move{"google_compute_instance.b", b, a})
	if want := stateOf(2, resource("instance", "a", vm("r-b", "x")), resource("instance", "b", vm("r-a", "x"))); err != nil || !bytes.Equal(got, want) {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestRepointRefuses(t *testing.T) {
	state := stateOf(1, resource("instance", "a", vm("r-a", "x")),
		resource("instance_from_template", "b", vm("r-b", "x")),
		resource("instance", "old", `"deposed":"1234",`+vm("r-c", "x")),
		resource("instance_iam_policy", "p", vm("r-d", "x")))
	const address = "google_compute_instance.a"
	from := vmID("r-a", "x")
	for want, move := range map[string]Move{
		"google_compute_instance_from_template.b is bound": {address, from, vmID("r-b", "x")},
		"a deposed object": {address, from, vmID("r-c", "x")},
		"neither":          {address, vmID("r-e", "x"), vmID("r-f", "x")},
		"not in the state": {"google_compute_instance.old", from, vmID("r-f", "x")},
		"different kinds":  {address, from, "projects/p/zones/r-a/disks/x"},
		"not an id":        {address, from, "x"},
		"not an address":   {"a[", from, from},
	} {
		if _, _, err := Repoint(state, move); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: %v, want %q", move, err, want)
		}
	}
	if _, _, err := Repoint(state, Move{address, from, vmID("r-d", "x")}); err != nil {
		t.Errorf("an IAM policy does not own its VM: %v", err)
	}
}
