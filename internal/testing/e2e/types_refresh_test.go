package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gcedrift/gcpclient"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/gce"
	"gcedrift/internal/resource/schema"
	"gcedrift/internal/testing/testbed"
	"gcedrift/statefile"
)

func TestEveryTypeIsInAnEveryTypeRoot(t *testing.T) {
	archives, err := filepath.Glob("testdata/every-type*.txtar")
	testbed.Check(t, err)
	var roots strings.Builder
	for _, archive := range archives {
		text, err := os.ReadFile(archive)
		testbed.Check(t, err)
		roots.Write(text)
	}
	for _, resource := range gce.Newest() {
		if !strings.Contains(roots.String(), `resource "`+resource.Name+`"`) {
			t.Errorf("no root has a %s", resource.Name)
		}
	}
}

// expectSameRefresh checks each type's refresh of the stored state against the
// one that the real provider made for a plan.
func expectSameRefresh(t *testing.T, bed *testbed.Bed, catalog gce.Catalog, plan *testbed.Plan) {
	t.Helper()
	state, err := statefile.Parse([]byte(bed.Read("terraform.tfstate")))
	if err != nil {
		t.Fatal(err)
	}
	refreshed := map[string]value.Value{}
	for _, resource := range valueOf(t, []byte(plan.JSON())).Get("prior_state.values.root_module.resources").Items() {
		refreshed[resource.Attr("address").Text()] = resource.Attr("values")
	}
	live := indexOfCloud(t, bed, catalog)
	for _, entry := range state.Objects {
		resource, prior := catalog.Type(entry.Type), valueOf(t, entry.Attributes)
		object := resource.Find(resource.ID(prior, schema.Place{Project: testbed.Project, Region: testbed.Region, Zone: testbed.Zone}), live)
		gone := object.API.IsNull() || (resource.Gone != nil && resource.Gone(schema.Source{Object: object, State: prior}))
		if want, kept := refreshed[entry.Address]; gone == kept {
			t.Errorf("%s: gone is %t, but the provider kept it: %t", entry.Address, gone, kept)
		} else if kept {
			expectSameBlock(t, entry.Address, resource.Fields, resource.Refresh(prior, object, live), want)
		}
	}
}

func expectSameBlock(t *testing.T, path string, fields []schema.Field, gotBlock, wantBlock value.Value) {
	t.Helper()
	for _, field := range fields {
		names := []string{field.Name}
		if field.Kind == schema.Labels {
			names = append(names, schema.TrackedLabels, schema.LiveLabels)
		}
		for _, name := range names {
			got, want := inStableOrder(field, gotBlock.Attr(name)), inStableOrder(field, wantBlock.Attr(name))
			switch {
			case field.Kind.IsBlock() && got.Len() == want.Len():
				for i := range got.Items() {
					expectSameBlock(t, path+"."+name+"."+strconv.Itoa(i), field.Fields, got.Index(i), want.Index(i))
				}
			case !value.Equal(got, want.MapStrings(inTodaysSpelling(name))):
				t.Errorf("%s.%s is refreshed to %s, but by the provider to %s", path, name, got, want)
			}
		}
	}
}

// inTodaysSpelling undoes two habits of older providers that no comparison sees:
// links to the beta API, and a link for a zone or region.
func inTodaysSpelling(attribute string) func(string) string {
	if attribute == "zone" || attribute == "region" {
		return cloud.Name
	}
	return strings.NewReplacer("/compute/beta/", "/compute/v1/").Replace
}

// inStableOrder sorts a set, and a set of blocks by their required plain values.
func inStableOrder(field schema.Field, set value.Value) value.Value {
	if field.Kind != schema.Set && field.Kind != schema.BlockSet {
		return set
	}
	key := func(item value.Value) string {
		text := item.Text()
		for _, inner := range field.Fields {
			if inner.Required {
				text += item.Attr(inner.Name).Text() + " "
			}
		}
		return text
	}
	return value.List(slices.SortedFunc(slices.Values(set.Items()), func(a, b value.Value) int { return strings.Compare(key(a), key(b)) })...)
}

func indexOfCloud(t *testing.T, bed *testbed.Bed, catalog gce.Catalog) *cloud.Index {
	t.Helper()
	client, err := gcpclient.New(t.Context(), gcpclient.Options{Endpoint: bed.URL + "/compute/v1/", AccessToken: testbed.GcedriftToken})
	if err != nil {
		t.Fatal(err)
	}
	live := new(cloud.Index)
	add := func(inventory *gcpclient.Inventory) {
		if len(inventory.Gaps) > 0 {
			t.Fatal(inventory.Gaps)
		}
		for _, object := range inventory.Objects {
			live = live.WithObject(object.Collection, object.ID, object.JSON)
		}
	}
	add(client.List(t.Context(), gcpclient.Request{Project: testbed.Project, Collections: catalog.Collections()}))
	add(client.List(t.Context(), gcpclient.Request{Project: "other-project", Collections: []string{cloud.Project}}))
	add(client.GroupMembers(t.Context(), live.IDs("instanceGroups")...))
	return live
}

func valueOf(t *testing.T, document json.RawMessage) value.Value {
	t.Helper()
	parsed, err := value.FromJSON(document)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}
