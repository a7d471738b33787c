package gcpclient

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/resource/gce"
	"gcedrift/internal/resource/schema"
)

func TestDetails(t *testing.T) {
	fake := serve(t, func(w http.ResponseWriter, r *http.Request, _ int) {
		switch {
		case strings.Contains(r.URL.Path, "/gone/"):
			refuse(w, http.StatusNotFound, "notFound")
		case strings.Contains(r.URL.Path, "/denied/"):
			refuse(w, http.StatusForbidden, "forbidden")
		case r.Method == http.MethodGet:
			fmt.Fprintf(w, `{"version":%s}`, r.FormValue("optionsRequestedPolicyVersion"))
		case r.FormValue("pageToken") == "":
			fmt.Fprint(w, `{"items":[{"name":"a"}],"nextPageToken":"2"}`)
		default:
			fmt.Fprint(w, `{"items":[{"name":"b"}]}`)
		}
	})
	const policy, configs = `{"version":3}`, `{"items":[{"name":"a"},{"name":"b"}]}`
	for _, test := range []struct{ collection, path, object, gap string }{
		{cloud.IAMPolicies, "zones/z/instances/a", policy, ""},
		{cloud.IAMPolicies, "zones/z/disks/a", policy, ""},
		{cloud.IAMPolicies, "regions/r/disks/a", policy, ""},
		{cloud.IAMPolicies, "regions/r/subnetworks/a", policy, ""},
		{cloud.IAMPolicies, "zones/z/instances/gone", "", ""},
		{cloud.IAMPolicies, "regions/r/disks/denied", "", "compute.disks.getIamPolicy"},
		{cloud.IAMPolicies, "global/networks/a", "", "not the ID of a VM"},
		{cloud.InstanceConfigs, "zones/z/instanceGroupManagers/a", configs, ""},
		{cloud.InstanceConfigs, "regions/r/instanceGroupManagers/a", configs, ""},
		{cloud.InstanceConfigs, "regions/r/instanceGroupManagers/denied", "", "compute.instanceGroupManagers.get"},
		{cloud.InstanceConfigs, "zones/z/instanceGroupManagers/a/b", "", "not the ID of an object"},
		{"disks", "zones/z/disks/a", "", "no such collection"},
	} {
		id := "projects/p/" + test.path
		got := fake.Details(t.Context(), test.collection, id)
		var object, gap string
		for _, found := range got.Objects {
			object += string(found.JSON)
		}
		for _, found := range got.Gaps {
			gap += found.Reason
		}
		if object != test.object || !strings.Contains(gap, test.gap) || got.Covers(Scope{"p", test.collection, id}) != (test.gap == "") {
			t.Errorf("%s of %s: %s, with the gap %q", test.collection, test.path, object, gap)
		}
	}
}

// A list of another collection would read as empty, and so as deletion.
func TestEachCollectionsCallsListThatCollection(t *testing.T) {
	known := collectionsOf(serve(t, nil).api)
	for _, name := range slices.Sorted(maps.Keys(known)) {
		fake := serve(t, func(w http.ResponseWriter, _ *http.Request, _ int) { fmt.Fprint(w, `{}`) })
		fake.List(t.Context(), Request{Project: "p", Collections: []string{name}})
		fake.List(t.Context(), Request{Project: "p", Collections: []string{name}, Zones: []string{"r-a"}})
		var want []string
		for place, has := range map[string]bool{
			"aggregated/": known[name].aggregated != nil, "global/": known[name].global != nil,
			"regions/r/": known[name].regional != nil, "zones/r-a/": known[name].zonal != nil,
		} {
			if has {
				want = append(want, place+name)
			}
		}
		if diff := cmp.Diff(slices.Sorted(slices.Values(want)), fake.asked()); diff != "" {
			t.Error(diff)
		}
	}
}

func TestEveryTypeOfTheCatalogCanBeListedWhereItLies(t *testing.T) {
	known := collectionsOf(serve(t, nil).api)
	for _, described := range gce.ForRelease(schema.Version{}) {
		calls := known[described.Collection]
		has := map[string]bool{"zones": calls.zonal != nil, "regions": calls.regional != nil, "global": calls.global != nil}
		if described.Collection != project && !has[described.Scope] {
			t.Errorf("collections.go has no list of %s in %s, which %s needs", described.Collection, described.Scope, described.Name)
		}
	}
}
