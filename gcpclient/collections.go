package gcpclient

import "google.golang.org/api/compute/v1"

const (
	operations    = "operations"
	project       = "project"
	groupMembers  = "instanceGroupMembers"
	imageFamilies = "imageFamilies"
)

// collection holds the calls that list one kind of object; those that the API
// lacks are nil.
type collection struct {
	aggregated func(project string) request
	zonal      func(project, zone string) request
	regional   func(project, region string) request
	global     func(project string) request
	// globalApart is set where the aggregated list may leave global objects out.
	globalApart bool
}

func collectionsOf(api *compute.Service) map[string]collection {
	return map[string]collection{
		"instances": {aggregated: whole(api.Instances.AggregatedList), zonal: local(api.Instances.List)},
		"disks": {
			aggregated: whole(api.Disks.AggregatedList), zonal: local(api.Disks.List), regional: local(api.RegionDisks.List),
		},
		"resourcePolicies": {aggregated: whole(api.ResourcePolicies.AggregatedList), regional: local(api.ResourcePolicies.List)},
		"snapshots":        {global: whole(api.Snapshots.List)},
		"images":           {global: whole(api.Images.List)},
		"addresses": {
			aggregated: whole(api.Addresses.AggregatedList), regional: local(api.Addresses.List),
			global: whole(api.GlobalAddresses.List), globalApart: true,
		},
		"firewalls":   {global: whole(api.Firewalls.List)},
		"networks":    {global: whole(api.Networks.List)},
		"subnetworks": {aggregated: whole(api.Subnetworks.AggregatedList), regional: local(api.Subnetworks.List)},
		"routes":      {global: whole(api.Routes.List)},
		"routers":     {aggregated: whole(api.Routers.AggregatedList), regional: local(api.Routers.List)},
		"instanceGroups": {
			aggregated: whole(api.InstanceGroups.AggregatedList),
			zonal:      local(api.InstanceGroups.List), regional: local(api.RegionInstanceGroups.List),
		},
		"instanceGroupManagers": {
			aggregated: whole(api.InstanceGroupManagers.AggregatedList),
			zonal:      local(api.InstanceGroupManagers.List), regional: local(api.RegionInstanceGroupManagers.List),
		},
		"instanceTemplates": {
			aggregated: whole(api.InstanceTemplates.AggregatedList),
			regional:   local(api.RegionInstanceTemplates.List), global: whole(api.InstanceTemplates.List),
		},
		"autoscalers": {
			aggregated: whole(api.Autoscalers.AggregatedList),
			zonal:      local(api.Autoscalers.List), regional: local(api.RegionAutoscalers.List),
		},
		operations: {
			aggregated: whole(api.GlobalOperations.AggregatedList), zonal: local(api.ZoneOperations.List),
			regional: local(api.RegionOperations.List), global: whole(api.GlobalOperations.List),
		},
	}
}

func whole[Reply any, Call libraryCall[Call, Reply]](build func(project string) Call) func(string) request {
	return func(project string) request { return requestOf(build(project)) }
}

func local[Reply any, Call libraryCall[Call, Reply]](build func(project, place string) Call) func(string, string) request {
	return func(project, place string) request { return requestOf(build(project, place)) }
}
