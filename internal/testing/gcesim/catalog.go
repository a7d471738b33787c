package gcesim

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

var regions = strings.Fields(`
	us-central1 us-east1 europe-west1 us-west1 asia-east1 us-east4 asia-northeast1 asia-southeast1
	africa-south1 asia-east2 asia-northeast2 asia-northeast3 asia-south1 asia-south2 asia-southeast2
	asia-southeast3 australia-southeast1 australia-southeast2 europe-central2 europe-north1 europe-north2
	europe-southwest1 europe-west2 europe-west3 europe-west4 europe-west6 europe-west8 europe-west9
	europe-west10 europe-west12 me-central1 me-central2 me-west1 northamerica-northeast1
	northamerica-northeast2 northamerica-south1 southamerica-east1 southamerica-west1 us-east5 us-south1
	us-west2 us-west3 us-west4`)

func zonesOf(region string) []string {
	letters := "abc"
	switch region {
	case "us-central1":
		letters = "abcf"
	case "us-east1", "europe-west1":
		letters = "bcd"
	}
	var zones []string
	for _, letter := range letters {
		zones = append(zones, region+"-"+string(letter))
	}
	return zones
}

var knownScopes = func() map[string]bool {
	scopes := map[string]bool{global: true}
	for _, region := range regions {
		scopes["regions/"+region] = true
		for _, zone := range zonesOf(region) {
			scopes["zones/"+zone] = true
		}
	}
	return scopes
}()

var allScopes = slices.Sorted(maps.Keys(knownScopes))

var (
	diskTypes = []string{
		"pd-standard", "pd-balanced", "pd-ssd", "pd-extreme", "local-ssd", "hyperdisk-balanced",
		"hyperdisk-balanced-high-availability", "hyperdisk-extreme", "hyperdisk-ml", "hyperdisk-throughput",
	}
	machineTypeName = regexp.MustCompile(`^([a-z]\d[a-z]?-(micro|small|medium|(standard|high[a-z]+|mega[a-z]+|ultra[a-z]+)-\d+[-a-z]*)|([a-z]\d[a-z]?-)?custom-\w+-\d+(-ext)?)$`)
)

// catalogs are the read-only collections. Each describes one entry, or returns nil.
var catalogs = map[string]func(r ref) doc{
	"zones": func(r ref) doc {
		zone := ref{project: r.project, scope: "zones/" + r.name}
		if !knownScopes[zone.scope] {
			return nil
		}
		return doc{"kind": "compute#zone", "status": "UP", "region": zone.inRegion().link()}
	},
	"regions": func(r ref) doc {
		if !knownScopes["regions/"+r.name] {
			return nil
		}
		d := doc{"kind": "compute#region", "status": "UP"}
		for _, zone := range zonesOf(r.name) {
			d.add("zones", r.sibling("zones", zone).link())
		}
		return d
	},
	"machineTypes": func(r ref) doc {
		if !machineTypeName.MatchString(r.name) {
			return nil
		}
		return doc{"kind": "compute#machineType", "zone": path.Base(r.scope)}
	},
	"diskTypes": func(r ref) doc {
		if !slices.Contains(diskTypes, r.name) {
			return nil
		}
		return doc{"kind": "compute#diskType"}
	},
	"acceleratorTypes": func(ref) doc { return doc{"kind": "compute#acceleratorType"} },
}

func (t *tx) catalogEntry(r ref) doc {
	d := catalogs[r.collection](r)
	if d == nil {
		t.fail(notFound(r))
		return doc{}
	}
	d["name"], d["selfLink"] = r.name, r.link()
	if r.collection == "regions" {
		t.reportQuotas(d, r.project, r.name)
	}
	return d
}

// catalogLink expands a reference to an entry in r's own scope.
func (t *tx) catalogLink(r ref, collection, text string) string {
	entry := r.resolve(collection, text)
	t.require(entry.scope == r.scope && catalogs[collection](entry) != nil, "Invalid value: '%s' is not one of the %s in '%s'.", text, collection, r.scope)
	return r.sibling(collection, entry.name).link()
}

func (t *tx) serveCatalog(c *call) any {
	if c.name != "" {
		return t.catalogEntry(c.ref)
	}
	if c.scope != "" {
		t.fail(noSuchMethod(c))
		return nil
	}
	var items []any
	for _, scope := range allScopes {
		if name, ok := strings.CutPrefix(scope, c.collection+"/"); ok {
			items = append(items, t.catalogEntry(c.sibling(c.collection, name)))
		}
	}
	return t.pageOf(c, "compute#"+strings.TrimSuffix(c.collection, "s")+"List", "items", items)
}
