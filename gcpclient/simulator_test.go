package gcpclient

import (
	"fmt"
	"maps"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"gcedrift/internal/testing/gcesim"
)

func simulate(t testing.TB, vms int) (*gcesim.Sim, func() *Client) {
	sim := gcesim.New()
	server := httptest.NewServer(sim)
	t.Cleanup(server.Close)
	do := func(path, body string) {
		if _, err := sim.Do("POST", "projects/p/"+path, body); err != nil {
			t.Fatal(err)
		}
	}
	for i := range vms {
		do("zones/us-central1-a/instances", fmt.Sprintf(`{"name":"vm-%d","machineType":"zones/us-central1-a/machineTypes/e2-small",
			"networkInterfaces":[{"network":"global/networks/default"}],
			"disks":[{"boot":true,"initializeParams":{"sourceImage":"projects/debian-cloud/global/images/family/debian-12"}}]}`, i))
	}
	do("regions/us-central1/addresses", `{"name":"regional"}`)
	do("global/addresses", `{"name":"global"}`)
	return sim, func() *Client {
		client, err := New(t.Context(), Options{Endpoint: server.URL + "/compute/v1/", AccessToken: "token", RetryFor: time.Second})
		if err != nil {
			t.Fatal(err)
		}
		return client
	}
}

func TestEveryCollectionIsListedAlikeEverywhereAndByZone(t *testing.T) {
	sim, client := simulate(t, 2)
	request := Request{Project: "p", Collections: append(slices.Collect(maps.Keys(collectionsOf(client().api))), project)}
	everywhere := client().List(t.Context(), request)
	request.Zones = []string{"us-central1-a"}
	sim.Inject(gcesim.Fault{Times: 3, Cut: true})
	sim.Inject(gcesim.Fault{Times: 3, Error: gcesim.RateLimited()})
	byZone := client().List(t.Context(), request)
	counts := map[string]int{}
	for _, object := range byZone.Objects {
		counts[object.Collection]++
	}
	if gaps := slices.Concat(everywhere.Gaps, everywhere.Lost, byZone.Gaps, byZone.Lost); len(gaps) > 0 {
		t.Error(gaps)
	}
	if counts["instances"] != 2 || counts["disks"] != 2 || counts["addresses"] != 2 || counts[operations] != 4 || counts[project] != 1 {
		t.Error(counts)
	}
	// The default network has a subnetwork in every region.
	isSubnetwork := func(object Object) bool { return object.Collection == "subnetworks" }
	if diff := cmp.Diff(slices.DeleteFunc(everywhere.Objects, isSubnetwork), slices.DeleteFunc(byZone.Objects, isSubnetwork)); diff != "" {
		t.Error(diff)
	}
}

func TestAZoneThatIsDownSpoilsOnlyItself(t *testing.T) {
	sim, client := simulate(t, 1)
	sim.Unreachable("us-east1-b")
	got := client().List(t.Context(), disks)
	if len(got.Objects) != 1 || !got.Covers(Scope{"p", "disks", "zones/us-central1-a"}) ||
		got.Covers(Scope{"p", "disks", "zones/us-east1-b"}) {
		t.Errorf("%+v", got.Gaps)
	}
}
