package reconcile_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"gcedrift/reconcile"
)

// TestTheAgeOfASnapshot plays what happens before a snapshot and after it. Each
// story ends by recording the whole state anew, under a higher serial.
func TestTheAgeOfASnapshot(t *testing.T) {
	const (
		vm      = "record google_compute_instance.db A/instances/db\n"
		subnet  = "record google_compute_subnetwork.s regions/us-central1/subnetworks/default\n"
		tag     = `POST A/instances/db/setTags {"items": ["web"]}` + "\n"
		untag   = `POST A/instances/db/setTags {"items": []}` + "\n"
		remake  = "DELETE A/instances/db\nvm A/instances/db\n"
		another = "vm A/instances/new\nrecord google_compute_instance.new A/instances/new\n"
	)
	for name, test := range map[string]struct {
		before, after string
		// want is a part of the refusal; wantBare, that of a snapshot without a record of the state.
		want, wantBare string
	}{
		"nothing changed":        {"", vm, "", ""},
		"drift was recorded":     {tag, vm, "", ""},
		"remade and recorded":    {remake, vm, "", ""},
		"an edit was applied":    {"", tag + vm, "changed or read it since", "still as created"},
		"drift was applied away": {tag, untag + vm, "may have put it back", ""},
		"destroyed":              {"", "DELETE A/instances/db", "left the state", ""},
		"replaced":               {"", remake + vm, "changed or read it since", "nothing shows that it existed"},
		"created":                {"", vm + another, "google_compute_instance.new", "nothing shows that it existed"},
		"boot disk grown":        {"", `POST A/disks/db/resize {"sizeGb": 99}` + "\n" + vm, "to 99 GB", "to 99 GB"},
		"subnet expanded": {"",
			vm + `POST regions/us-central1/subnetworks/default/expandIpCidrRange {"ipCidrRange": "10.128.0.0/19"}` + "\n" + subnet,
			"expanded since", "expanded since"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, txtar.Parse([]byte("-- story --\nprovider 5.42.0\nvm A/instances/db\n"+vm+test.before+"-- main.tf --\nlocals {}\n")))
			w.snapshot()
			time.Sleep(2 * time.Millisecond) // The service stamps in milliseconds.
			w.state = nil
			for line := range strings.Lines(test.after) {
				w.act(strings.TrimSpace(line))
			}
			state, _ := json.Marshal(map[string]any{"version": 4, "serial": 2, "lineage": "test", "resources": w.state})
			w.write("terraform.tfstate", string(state))
			expect := func(want string) {
				t.Helper()
				_, err := reconcile.Scan(t.Context(), w.inputs, reconcile.ScanOptions{})
				if (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
					t.Errorf("got %v, want %q", err, want)
				}
			}
			expect(test.want)
			saved, err := os.ReadFile("live.json")
			check(t, err)
			w.write("live.json", strings.Replace(string(saved), `"states"`, `"unknown"`, 1))
			expect(test.wantBare)
		})
	}
}
