package survey

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gcedrift/internal/drift"
	"gcedrift/internal/testing/gcesim"
)

const crowd = pageSize + 2

// crowded returns a project with more than a page of disks, in two zones.
func crowded(t *testing.T) (*gcesim.Sim, Inputs) {
	sim, dir := gcesim.New(), t.TempDir()
	server := httptest.NewServer(sim)
	t.Cleanup(server.Close)
	var entries []string
	for i := range crowd {
		zone := "us-central1-" + []string{"a", "b"}[i%2]
		call(t, sim, "POST", zone+"/disks", fmt.Sprintf(`{"name": "d%d"}`, i))
		entries = append(entries, fmt.Sprintf(`{"index_key": %d, "attributes": {"project": "p", "zone": %q, "name": "d%[1]d"}}`, i, zone))
	}
	for name, text := range map[string]string{
		"main.tf": fmt.Sprintf(`resource "google_compute_disk" "d" {
			count   = %d
			project = "p"
			name    = "d${count.index}"
			zone    = element(["us-central1-a", "us-central1-b"], count.index)
		}`, crowd),
		"terraform.tfstate": `{"version": 4, "resources": [{"mode": "managed", "type": "google_compute_disk", "name": "d",
			"instances": [` + strings.Join(entries, ",") + `]}]}`,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return sim, Inputs{Dirs: []string{dir}, Environ: []string{
		"GOOGLE_OAUTH_ACCESS_TOKEN=token", "GOOGLE_COMPUTE_CUSTOM_ENDPOINT=" + server.URL + "/compute/v1/",
	}}
}

func call(t *testing.T, sim *gcesim.Sim, method, path, body string) {
	t.Helper()
	if _, err := sim.Do(method, "projects/p/zones/"+path, body); err != nil {
		t.Fatal(err)
	}
}

func TestACrowdedProjectIsReadWholeOrNotAtAll(t *testing.T) {
	sim, inputs := crowded(t)
	call(t, sim, "POST", "asia-east1-c/disks", `{"name": "stray"}`)
	expect := func(refused string, gaps, found int, want map[drift.Presence]int) {
		t.Helper()
		struck := false
		defer sim.Inject(gcesim.Fault{
			Match: func(r gcesim.Request) bool {
				matches := strings.HasSuffix(r.Path, refused)
				struck = struck || matches
				return matches
			},
			Error: &gcesim.Error{Status: http.StatusForbidden, Reason: "forbidden", Message: "Refused"},
		})()
		s, err := Run(t.Context(), inputs, Needs{Unmanaged: true})
		if err != nil {
			t.Fatal(err)
		}
		got := map[drift.Presence]int{}
		for _, resource := range s.Roots[0].Analysis.Resources {
			got[resource.Presence]++
		}
		if !struck || len(s.Gaps) != gaps || len(s.Unmanaged) != found || !maps.Equal(got, want) {
			t.Errorf("with %s refused (%t): gaps %q, %d unmanaged and presences %v; want %d, %d and %v",
				refused, struck, s.Gaps, len(s.Unmanaged), got, gaps, found, want)
		}
	}
	expect("us-central1-b/disks", 0, 1, map[drift.Presence]int{drift.Present: crowd})
	expect("aggregated/disks", 1, 0, map[drift.Presence]int{drift.Unread: crowd})
	call(t, sim, "DELETE", "us-central1-a/disks/d0", "")
	expect("global/firewalls", 1, 1, map[drift.Presence]int{drift.Present: crowd - 1, drift.Missing: 1})
}

func TestAFilteredListThatLeavesObjectsOutIsReadAgainWithoutTheFilter(t *testing.T) {
	sim, inputs := crowded(t)
	call(t, sim, "POST", "asia-east1-c/disks", `{"name": "stray"}`)
	sim.ExhaustFilterQuota("zones/asia-east1-c")
	s, err := Run(t.Context(), inputs, Needs{Unmanaged: true})
	if err != nil {
		t.Fatal(err)
	}
	if len(s.Gaps) != 0 || len(s.Unmanaged) != 1 {
		t.Errorf("gaps %q and %d unmanaged; want none and one", s.Gaps, len(s.Unmanaged))
	}
}

func TestALongLogIsAskedByNameForWhatWasFound(t *testing.T) {
	sim, inputs := crowded(t)
	// The simulator lists zone by zone, so these two lie beyond the first page.
	call(t, sim, "POST", "us-central1-b/disks/d1/setLabels", `{"labels": {"a": "b"}}`)
	call(t, sim, "POST", "us-west1-a/disks", `{"name": "stray"}`)
	call(t, sim, "DELETE", "us-central1-b/disks/d3", "")
	expect := func(requests int) {
		t.Helper()
		earlier := len(sim.Requests(""))
		s, err := Run(t.Context(), inputs, Needs{Unmanaged: true, History: true})
		if err != nil {
			t.Fatal(err)
		}
		history := s.History()
		for id, want := range map[string]string{"us-central1-b/disks/d3": "delete insert", "us-west1-a/disks/stray": "insert"} {
			var types []string
			for _, operation := range history.Of("projects/p/zones/" + id) {
				types = append(types, operation.Type)
			}
			if slices.Sort(types); strings.Join(types, " ") != want {
				t.Errorf("%s has %q, want %s", id, types, want)
			}
		}
		asked := slices.DeleteFunc(sim.Requests("")[earlier:], func(r gcesim.Request) bool { return !strings.HasSuffix(r.Path, "/operations") })
		if len(asked) != requests {
			t.Errorf("the log took %d requests, want %d", len(asked), requests)
		}
		// What nothing was read of is unknown, and not untouched.
		if found := history.Of("projects/p/zones/us-central1-b/disks/unasked"); (found == nil) != (requests == 3) {
			t.Errorf("an object that nobody asked about has %#v", found)
		}
	}
	// The first page, and one filter each for the findings and for the unmanaged disk.
	expect(3)
	sim.Inject(gcesim.Fault{
		Match: func(r gcesim.Request) bool { return strings.HasPrefix(r.Query.Get("filter"), "targetLink") },
		Error: &gcesim.Error{Status: http.StatusBadRequest, Reason: "invalid", Message: "Refused"},
	})
	// The log's two pages are then read after all.
	expect(5)
}
