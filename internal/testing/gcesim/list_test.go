package gcesim

import (
	"fmt"
	"net/url"
	"slices"
	"testing"
)

func TestAggregatedPagesHoldEachObjectOnce(t *testing.T) {
	s := New()
	for i := range 1100 {
		do(t, s, "POST", "projects/p/zones/"+zonesOf("us-central1")[i%4]+"/disks", fmt.Sprintf(`{"name": "d-%d"}`, i))
	}
	seen := map[string]bool{}
	var sizes []int
	for token, more := "", true; more; more = token != "" {
		page := do(t, s, "GET", "projects/p/aggregated/disks?maxResults=900&pageToken="+token, "")
		if scopes := len(page.child("items")); scopes != 130+43 {
			t.Errorf("%d scopes", scopes)
		}
		expect(t, page, map[string]string{"items.zones/us-east1-b.warning.code": "NO_RESULTS_ON_PAGE"})
		size := 0
		for _, scope := range page.child("items") {
			for _, disk := range asDoc(scope).children("disks") {
				seen[disk.str("name")] = true
				size++
			}
		}
		sizes, token = append(sizes, size), page.str("nextPageToken")
	}
	if len(seen) != 1100 || !slices.Equal(sizes, []int{500, 500, 100}) {
		t.Errorf("%d disks in pages of %v", len(seen), sizes)
	}
}

func TestFiltersAndOrder(t *testing.T) {
	s := withVM(t)
	do(t, s, "POST", zoneA+"disks", `{"name": "data-2", "labels": {"tier": "gold"}}`)
	for query, want := range map[string]string{
		"orderBy=creationTimestamp+desc":                                  "[data-2 data web]",
		filterQuery(`name eq data`):                                       "[data]",
		filterQuery(`(name eq ".*\b(data)\b.*")(name ne '.*-2')`):         "[data]",
		filterQuery(`name = "web" OR labels.tier:*`):                      "[data-2 web]",
		filterQuery(`(name=data*) AND (labels.tier != gold)`):             "[data]",
		filterQuery(`creationTimestamp < "2001-01-01T00:00:00.000Z"`):     "[]",
		filterQuery(`creationTimestamp >= "2001-01-01T00:00:00Z" name:w`): "[web]",
	} {
		var names []string
		for _, disk := range do(t, s, "GET", zoneA+"disks?"+query, "").children("items") {
			names = append(names, disk.str("name"))
		}
		if got := fmt.Sprint(names); got != want {
			t.Errorf("%s: got %s, want %s", query, got, want)
		}
	}
	for _, bad := range []string{"name", "(name = a", "name = a)", `name eq "["`} {
		if _, err := s.Do("GET", zoneA+"disks?"+filterQuery(bad), ""); err == nil {
			t.Errorf("the filter %q was accepted", bad)
		}
	}
}

func filterQuery(text string) string { return "filter=" + url.QueryEscape(text) }

func TestFieldsOmitWhatIsNotNamed(t *testing.T) {
	page := do(t, withVM(t), "GET", "projects/p/aggregated/instances?fields=items/*/instances(name,disks/boot),nextPageToken", "")
	got := string(page.child("items").child("zones/us-central1-a").encode())
	if want := `{"instances":[{"disks":[{"boot":true},{"boot":false}],"name":"web"}]}`; got != want || page.has("kind") {
		t.Errorf("got %s in %v, want %s", got, page["kind"], want)
	}
}

func TestUnreachableZone(t *testing.T) {
	s := withVM(t)
	restore := s.Unreachable("us-central1-a")
	if _, err := s.Do("GET", "projects/p/aggregated/instances", ""); err == nil {
		t.Error("a list that did not ask for partial success got one")
	}
	expect(t, do(t, s, "GET", "projects/p/aggregated/instances?returnPartialSuccess=true", ""), map[string]string{
		"items.zones/us-central1-a.warning.code": "UNREACHABLE",
		"items.zones/us-central1-a.instances":    "",
	})
	restore()
	expect(t, do(t, s, "GET", zoneA+"instances", ""), map[string]string{"items.0.name": "web"})
}
