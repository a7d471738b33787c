package gcpclient

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gcedrift/internal/testing/gcesim"
)

func TestAServiceThatIgnoresTheFilterIsAskedPlaceByPlace(t *testing.T) {
	// What the client remembers is packed, as in a large estate.
	defer func(was int) { manyObjects = was }(manyObjects)
	manyObjects = 0
	sim := gcesim.New()
	create := func(place, body string) {
		if _, err := sim.Do("POST", "projects/p/"+place+"/disks", body); err != nil {
			t.Fatal(err)
		}
	}
	crowded := []string{"us-central1-a", "us-central1-b"}
	for i := range fewRepeats + 2 {
		create("zones/"+crowded[i%2], fmt.Sprintf(`{"name": "d%d"}`, i))
	}
	create("zones/us-west1-a", `{"name": "stray"}`)
	create("regions/us-west1", `{"name": "twin", "sizeGb": 200, "replicaZones": ["zones/us-west1-a", "zones/us-west1-b"]}`)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		query.Del("filter")
		r.URL.RawQuery = query.Encode()
		sim.ServeHTTP(w, r)
	}))
	defer server.Close()
	list := func(crowded []string) (inventory *Inventory, pages int) {
		client, err := New(t.Context(), Options{Endpoint: server.URL + "/compute/v1/", AccessToken: "token"})
		if err != nil {
			t.Fatal(err)
		}
		earlier := len(sim.Requests(""))
		inventory = client.List(t.Context(), Request{Project: "p", Collections: []string{"disks"}, CrowdedZones: crowded})
		again := client.List(t.Context(), Request{Project: "p", Collections: []string{"disks"}, CrowdedZones: crowded})
		if !reflect.DeepEqual(again, inventory) {
			t.Error("the client remembers another inventory than it read")
		}
		isOther := func(r gcesim.Request) bool { return !strings.HasSuffix(r.Path, "aggregated/disks") }
		return inventory, len(slices.DeleteFunc(sim.Requests("")[earlier:], isOther))
	}
	want, _ := list(nil)
	for refused, wantPages := range map[string]int{"nothing": 1, "/zones": 4, "us-west1-a/disks": 4} {
		lift := sim.Inject(gcesim.Fault{
			Match: func(r gcesim.Request) bool { return strings.HasSuffix(r.Path, refused) },
			Error: &gcesim.Error{Status: http.StatusForbidden, Reason: "forbidden", Message: "Refused"},
		})
		got, pages := list(crowded)
		if pages != wantPages || !reflect.DeepEqual(got.Objects, want.Objects) || !got.Covers(Scope{Project: "p", Collection: "disks"}) {
			t.Errorf("with %s refused: %d pages, %d objects and gaps %v; want %d, %d and none",
				refused, pages, len(got.Objects), got.Gaps, wantPages, len(want.Objects))
		}
		lift()
	}
}
