package gcpclient

import (
	"context"
	"encoding/json"

	"gcedrift/internal/model/cloud"
)

// Details reads what no list tells of the objects with these IDs, in one request
// an object. Each reply becomes an object of the collection, with the ID asked for:
//
//   - "iamPolicies": the policy of a VM, disk or subnetwork, with its conditions
//   - "perInstanceConfigs": {"items":[configs]} of an instance group manager
//
// An object that does not exist is in Read, and has no details.
func (c *Client) Details(ctx context.Context, collection string, ids ...string) *Inventory {
	var jobs []job
	for _, id := range ids {
		owner := cloud.ParseID(id)
		scope := Scope{owner.Project, collection, id}
		switch {
		case owner.Name == "" || owner.String() != id:
			jobs = append(jobs, refused(scope, "this is not the ID of an object"))
		case collection == cloud.IAMPolicies:
			jobs = append(jobs, c.policyJob(scope, owner))
		case collection == cloud.InstanceConfigs:
			jobs = append(jobs, c.configsJob(scope, owner))
		default:
			jobs = append(jobs, refused(scope, "there is no such collection"))
		}
	}
	return c.runAll(ctx, jobs)
}

// withConditions is the version of a policy that shows conditional bindings as they are.
const withConditions = 3

func (c *Client) policyJob(scope Scope, id cloud.ID) job {
	var send request
	switch id.Scope + "/" + id.Collection {
	case "zones/instances":
		send = requestOf(c.api.Instances.GetIamPolicy(id.Project, id.Place, id.Name).OptionsRequestedPolicyVersion(withConditions))
	case "zones/disks":
		send = requestOf(c.api.Disks.GetIamPolicy(id.Project, id.Place, id.Name).OptionsRequestedPolicyVersion(withConditions))
	case "regions/disks":
		send = requestOf(c.api.RegionDisks.GetIamPolicy(id.Project, id.Place, id.Name).OptionsRequestedPolicyVersion(withConditions))
	case "regions/subnetworks":
		send = requestOf(c.api.Subnetworks.GetIamPolicy(id.Project, id.Place, id.Name).OptionsRequestedPolicyVersion(withConditions))
	default:
		return refused(scope, "this is not the ID of a VM, a disk or a subnetwork")
	}
	return job{scope: scope, read: func(ctx context.Context) *Inventory {
		body, err := c.get(ctx, send)
		return c.lookedUp(scope, body, err, "compute."+id.Collection+".getIamPolicy")
	}}
}

func (c *Client) configsJob(scope Scope, id cloud.ID) job {
	l := listing{scope: scope, decode: decodeList, permission: "compute.instanceGroupManagers.get", patience: c.patience}
	switch id.Scope + "/" + id.Collection {
	case "zones/instanceGroupManagers":
		l.send = requestOf(c.api.InstanceGroupManagers.ListPerInstanceConfigs(id.Project, id.Place, id.Name))
	case "regions/instanceGroupManagers":
		l.send = requestOf(c.api.RegionInstanceGroupManagers.ListPerInstanceConfigs(id.Project, id.Place, id.Name))
	default:
		return refused(scope, "this is not the ID of an instance group manager")
	}
	return job{scope: scope, read: func(ctx context.Context) *Inventory {
		items, err := c.allItems(ctx, l)
		body, _ := json.Marshal(map[string][]json.RawMessage{"items": items}) // The items were decoded as JSON.
		return c.lookedUp(scope, body, err, l.permission)
	}}
}
