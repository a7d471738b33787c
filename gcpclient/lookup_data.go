package gcpclient

import (
	"context"
	"encoding/json"
	"net/http"
	"regexp"
	"strings"

	"google.golang.org/api/googleapi"

	"gcedrift/internal/load/googlehttp"
	"gcedrift/internal/model/cloud"
)

var lookupPath = regexp.MustCompile(`^projects/([^/]+)(?:/(?:(global)/|(zones|regions)/([^/]+)/)?(\w+)(?:/([^/]+))?)?$`)

// Lookup asks what a Terraform data source asks: for one object, given by its
// ID, or for the objects of a list, such as projects/P/global/snapshots, that
// pass a filter. The answer is an object of the collection "lookups" with the
// JSON {"items":[objects]}, which has no items if nothing was found.
func (c *Client) Lookup(ctx context.Context, path, filter string) *Inventory {
	scope := Scope{Collection: cloud.Lookups, Location: cloud.LookupID(path, filter)}
	parts := lookupPath.FindStringSubmatch(path)
	if parts == nil {
		return failed(scope, "this is not the ID of an object or a list")
	}
	scope.Project = parts[1]
	level, place, kind, name := parts[2]+parts[3], parts[4], parts[5], parts[6]
	l := listing{scope: scope, permission: "compute." + kind + ".get", patience: c.patience, decode: decodeObject}
	switch {
	case kind == "":
		l.send, l.permission = requestOf(c.api.Projects.Get(scope.Project)), "compute.projects.get"
	case name != "":
		l.send = c.getter(strings.TrimPrefix(level+"/"+kind, "/"), scope.Project, place, name)
	default:
		l.send, l.decode, l.permission = c.lister(level, kind, scope.Project, place), decodeList, "compute."+kind+".list"
	}
	if l.send == nil {
		return failed(scope, "there is no such collection")
	}
	if filter != "" {
		l.options = []googleapi.CallOption{googleapi.QueryParameter("filter", filter)}
	}
	return c.runAll(ctx, []job{{scope: scope, read: func(ctx context.Context) *Inventory { return c.answer(ctx, l) }}})
}

func (c *Client) answer(ctx context.Context, l listing) *Inventory {
	var found struct {
		Items []json.RawMessage `json:"items"`
		// Later counts the items after the first page, where some data sources stop.
		Later int `json:"later,omitempty"`
		// Invalid is set if the API does not take the filter.
		Invalid bool `json:"invalid,omitempty"`
	}
	pages, partial := 0, ""
	err := c.eachPage(ctx, l, func(p page) {
		for _, item := range p.items {
			found.Items = append(found.Items, json.RawMessage(item))
		}
		if pages++; pages > 1 {
			found.Later += len(p.items)
		}
		for _, why := range p.unread {
			partial = why
		}
	})
	switch status := googlehttp.Status(err); {
	case partial != "":
		return failed(l.scope, partial)
	case pages == 0 && status == http.StatusBadRequest && l.options != nil:
		found.Invalid = true
	case err != nil && (pages > 0 || status != http.StatusNotFound):
		return failed(l.scope, reason(err, l.permission))
	}
	body, _ := json.Marshal(found) // The items were decoded as JSON.
	// No scope is marked as read, lest one answer pass for a reading of its project.
	return &Inventory{Objects: []Object{{l.scope.Location, l.scope.Collection, body}}}
}

func (c *Client) lister(level, kind, project, place string) request {
	calls := collectionsOf(c.api)[kind]
	switch {
	case level == "" && kind == "zones":
		return requestOf(c.api.Zones.List(project))
	case level == "" && kind == "regions":
		return requestOf(c.api.Regions.List(project))
	case level == "global" && calls.global != nil:
		return calls.global(project)
	case level == "regions" && calls.regional != nil:
		return calls.regional(project, place)
	}
	return nil
}

func (c *Client) getter(kind, project, place, name string) request {
	switch kind {
	case "zones/instances":
		return requestOf(c.api.Instances.Get(project, place, name))
	case "zones/disks":
		return requestOf(c.api.Disks.Get(project, place, name))
	case "zones/instanceGroups":
		return requestOf(c.api.InstanceGroups.Get(project, place, name))
	case "zones/instanceGroupManagers":
		return requestOf(c.api.InstanceGroupManagers.Get(project, place, name))
	case "regions/disks":
		return requestOf(c.api.RegionDisks.Get(project, place, name))
	case "regions/addresses":
		return requestOf(c.api.Addresses.Get(project, place, name))
	case "regions/subnetworks":
		return requestOf(c.api.Subnetworks.Get(project, place, name))
	case "regions/resourcePolicies":
		return requestOf(c.api.ResourcePolicies.Get(project, place, name))
	case "regions/routers":
		return requestOf(c.api.Routers.Get(project, place, name))
	case "regions/instanceTemplates":
		return requestOf(c.api.RegionInstanceTemplates.Get(project, place, name))
	case "regions/instanceGroupManagers":
		return requestOf(c.api.RegionInstanceGroupManagers.Get(project, place, name))
	case "global/addresses":
		return requestOf(c.api.GlobalAddresses.Get(project, name))
	case "global/networks":
		return requestOf(c.api.Networks.Get(project, name))
	case "global/snapshots":
		return requestOf(c.api.Snapshots.Get(project, name))
	case "global/images":
		return requestOf(c.api.Images.Get(project, name))
	case "global/machineImages":
		return requestOf(c.api.MachineImages.Get(project, name))
	case "global/instanceTemplates":
		return requestOf(c.api.InstanceTemplates.Get(project, name))
	}
	return nil
}
