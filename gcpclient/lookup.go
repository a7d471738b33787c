package gcpclient

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"regexp"
	"slices"

	"google.golang.org/api/compute/v1"

	"gcedrift/internal/load/googlehttp"
)

var (
	groupID  = regexp.MustCompile(`^projects/([^/]+)/(zones|regions)/([^/]+)/instanceGroups/([^/]+)$`)
	familyID = regexp.MustCompile(`^projects/([^/]+)/global/images/family/([^/]+)$`)
)

// GroupMembers reads the VMs in instance groups, given by ID. Each group
// becomes an object of the collection "instanceGroupMembers" with the group's
// ID and the JSON {"instances":[links]}. One that does not exist is in Read,
// and has no object.
func (c *Client) GroupMembers(ctx context.Context, groupIDs ...string) *Inventory {
	var jobs []job
	for _, id := range groupIDs {
		parts := groupID.FindStringSubmatch(id)
		if parts == nil {
			jobs = append(jobs, refused(Scope{"", groupMembers, id}, "this is not the ID of an instance group"))
			continue
		}
		owner, level, place, name := parts[1], parts[2], parts[3], parts[4]
		l := listing{scope: Scope{owner, groupMembers, id}, decode: decodeList, patience: c.patience}
		l.permission = "compute.instanceGroups.list"
		if level == "zones" {
			all := &compute.InstanceGroupsListInstancesRequest{InstanceState: "ALL"}
			l.send = requestOf(c.api.InstanceGroups.ListInstances(owner, place, name, all))
		} else {
			all := &compute.RegionInstanceGroupsListInstancesRequest{InstanceState: "ALL"}
			l.send = requestOf(c.api.RegionInstanceGroups.ListInstances(owner, place, name, all))
		}
		jobs = append(jobs, job{scope: l.scope, read: func(ctx context.Context) *Inventory { return c.members(ctx, l) }})
	}
	return c.runAll(ctx, jobs)
}

func (c *Client) members(ctx context.Context, l listing) *Inventory {
	items, err := c.allItems(ctx, l)
	links := []string{}
	for _, item := range items {
		links = append(links, textMember(item, "instance"))
	}
	slices.Sort(links)
	body, _ := json.Marshal(map[string][]string{"instances": links})
	return c.lookedUp(l.scope, body, err, l.permission)
}

// allItems fails if a page says that it leaves something out.
func (c *Client) allItems(ctx context.Context, l listing) ([]json.RawMessage, error) {
	items, partial := []json.RawMessage{}, error(nil)
	err := c.eachPage(ctx, l, func(p page) {
		for _, item := range p.items {
			items = append(items, json.RawMessage(item))
		}
		for _, why := range p.unread {
			partial = errors.New(why)
		}
	})
	return items, cmp.Or(partial, err)
}

// ImageFamilies reads the newest image of each family, given as
// projects/P/global/images/family/F. Each becomes an object of the collection
// "imageFamilies" with the ID that was asked for. A family that does not exist
// is in Read, and has no object.
func (c *Client) ImageFamilies(ctx context.Context, ids ...string) *Inventory {
	var jobs []job
	for _, id := range ids {
		parts := familyID.FindStringSubmatch(id)
		if parts == nil {
			jobs = append(jobs, refused(Scope{"", imageFamilies, id}, "this is not the ID of an image family"))
			continue
		}
		scope := Scope{parts[1], imageFamilies, id}
		jobs = append(jobs, job{scope: scope, read: func(ctx context.Context) *Inventory {
			body, err := c.get(ctx, requestOf(c.api.Images.GetFromFamily(parts[1], parts[2])))
			return c.lookedUp(scope, body, err, "compute.images.getFromFamily")
		}})
	}
	return c.runAll(ctx, jobs)
}

func (c *Client) lookedUp(scope Scope, body []byte, err error, permission string) *Inventory {
	switch {
	case googlehttp.Status(err) == http.StatusNotFound:
		return &Inventory{Read: []Scope{scope}}
	case err != nil:
		return failed(scope, c.explain(scope, err, permission))
	}
	return &Inventory{Read: []Scope{scope}, Objects: []Object{{scope.Location, scope.Collection, body}}}
}

func (c *Client) projectJob(scope Scope) job {
	return job{scope: scope, read: func(ctx context.Context) *Inventory {
		body, err := c.get(ctx, requestOf(c.api.Projects.Get(scope.Project)))
		if err != nil {
			return failed(scope, c.explain(scope, err, "compute.projects.get"))
		}
		return &Inventory{Read: []Scope{scope}, Objects: []Object{{"projects/" + scope.Project, project, body}}}
	}}
}

func (c *Client) get(ctx context.Context, send request) ([]byte, error) {
	p, err := c.fetch(ctx, c.patience, send, nil, decodeObject)
	if err != nil {
		return nil, err
	}
	return p.items[0], nil
}
