package gcpclient

import (
	"maps"

	"google.golang.org/api/compute/v1"
)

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
	// regionalAs and globalAs replace the collection's name in the permissions of those lists.
	regionalAs, globalAs string
}

func collectionsOf(api *compute.Service) map[string]collection {
	all := machineCollections(api)
	maps.Copy(all, balancerCollections(api))
	maps.Copy(all, networkCollections(api))
	return all
}

// machineCollections are VMs, their storage and their groups.
func machineCollections(api *compute.Service) map[string]collection {
	return map[string]collection{
		"instances": {aggregated: whole(api.Instances.AggregatedList), zonal: local(api.Instances.List)},
		"disks": {
			aggregated: whole(api.Disks.AggregatedList), zonal: local(api.Disks.List), regional: local(api.RegionDisks.List),
		},
		"resourcePolicies": {aggregated: whole(api.ResourcePolicies.AggregatedList), regional: local(api.ResourcePolicies.List)},
		"snapshots":        {global: whole(api.Snapshots.List)},
		"images":           {global: whole(api.Images.List)},
		"machineImages":    {global: whole(api.MachineImages.List)},
		"instantSnapshots": {
			aggregated: whole(api.InstantSnapshots.AggregatedList),
			zonal:      local(api.InstantSnapshots.List), regional: local(api.RegionInstantSnapshots.List),
		},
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
			regional: local(api.RegionOperations.List), global: whole(api.GlobalOperations.List), regionalAs: "regionOperations",
		},
	}
}

func networkCollections(api *compute.Service) map[string]collection {
	return map[string]collection{
		"addresses": {
			aggregated: whole(api.Addresses.AggregatedList), regional: local(api.Addresses.List),
			global: whole(api.GlobalAddresses.List), globalApart: true, globalAs: "globalAddresses",
		},
		"firewalls":           {global: whole(api.Firewalls.List)},
		"networks":            {global: whole(api.Networks.List)},
		"subnetworks":         {aggregated: whole(api.Subnetworks.AggregatedList), regional: local(api.Subnetworks.List)},
		"routes":              {global: whole(api.Routes.List)},
		"routers":             {aggregated: whole(api.Routers.AggregatedList), regional: local(api.Routers.List)},
		"vpnGateways":         {aggregated: whole(api.VpnGateways.AggregatedList), regional: local(api.VpnGateways.List)},
		"targetVpnGateways":   {aggregated: whole(api.TargetVpnGateways.AggregatedList), regional: local(api.TargetVpnGateways.List)},
		"vpnTunnels":          {aggregated: whole(api.VpnTunnels.AggregatedList), regional: local(api.VpnTunnels.List)},
		"serviceAttachments":  {aggregated: whole(api.ServiceAttachments.AggregatedList), regional: local(api.ServiceAttachments.List)},
		"externalVpnGateways": {global: whole(api.ExternalVpnGateways.List)},
		"firewallPolicies": {
			aggregated: whole(api.NetworkFirewallPolicies.AggregatedList), global: whole(api.NetworkFirewallPolicies.List),
			regional: local(api.RegionNetworkFirewallPolicies.List), regionalAs: "regionFirewallPolicies",
		},
	}
}

// balancerCollections are the parts of load balancers.
func balancerCollections(api *compute.Service) map[string]collection {
	return map[string]collection{
		"forwardingRules": {
			aggregated: whole(api.ForwardingRules.AggregatedList), regional: local(api.ForwardingRules.List),
			global: whole(api.GlobalForwardingRules.List), globalApart: true, globalAs: "globalForwardingRules",
		},
		"networkEndpointGroups": {
			aggregated: whole(api.NetworkEndpointGroups.AggregatedList), zonal: local(api.NetworkEndpointGroups.List),
			regional: local(api.RegionNetworkEndpointGroups.List), regionalAs: "regionNetworkEndpointGroups",
			global: whole(api.GlobalNetworkEndpointGroups.List), globalApart: true, globalAs: "globalNetworkEndpointGroups",
		},
		"healthChecks": {
			aggregated: whole(api.HealthChecks.AggregatedList), global: whole(api.HealthChecks.List),
			regional: local(api.RegionHealthChecks.List), regionalAs: "regionHealthChecks",
		},
		"backendServices": {
			aggregated: whole(api.BackendServices.AggregatedList), global: whole(api.BackendServices.List),
			regional: local(api.RegionBackendServices.List), regionalAs: "regionBackendServices",
		},
		"backendBuckets": {
			aggregated: whole(api.BackendBuckets.AggregatedList), global: whole(api.BackendBuckets.List),
			regional: local(api.RegionBackendBuckets.List), regionalAs: "regionBackendBuckets",
		},
		"urlMaps": {
			aggregated: whole(api.UrlMaps.AggregatedList), global: whole(api.UrlMaps.List),
			regional: local(api.RegionUrlMaps.List), regionalAs: "regionUrlMaps",
		},
		"targetHttpProxies": {
			aggregated: whole(api.TargetHttpProxies.AggregatedList), global: whole(api.TargetHttpProxies.List),
			regional: local(api.RegionTargetHttpProxies.List), regionalAs: "regionTargetHttpProxies",
		},
		"targetHttpsProxies": {
			aggregated: whole(api.TargetHttpsProxies.AggregatedList), global: whole(api.TargetHttpsProxies.List),
			regional: local(api.RegionTargetHttpsProxies.List), regionalAs: "regionTargetHttpsProxies",
		},
		"targetTcpProxies": {
			aggregated: whole(api.TargetTcpProxies.AggregatedList), global: whole(api.TargetTcpProxies.List),
			regional: local(api.RegionTargetTcpProxies.List), regionalAs: "regionTargetTcpProxies",
		},
		"sslPolicies": {
			aggregated: whole(api.SslPolicies.AggregatedList), global: whole(api.SslPolicies.List),
			regional: local(api.RegionSslPolicies.List), regionalAs: "regionSslPolicies",
		},
		"sslCertificates": {
			aggregated: whole(api.SslCertificates.AggregatedList), global: whole(api.SslCertificates.List),
			regional: local(api.RegionSslCertificates.List), regionalAs: "regionSslCertificates",
		},
		"securityPolicies": {
			aggregated: whole(api.SecurityPolicies.AggregatedList), global: whole(api.SecurityPolicies.List),
			regional: local(api.RegionSecurityPolicies.List), regionalAs: "regionSecurityPolicies",
		},
		"targetPools":       {aggregated: whole(api.TargetPools.AggregatedList), regional: local(api.TargetPools.List)},
		"httpHealthChecks":  {global: whole(api.HttpHealthChecks.List)},
		"httpsHealthChecks": {global: whole(api.HttpsHealthChecks.List)},
		"targetSslProxies":  {global: whole(api.TargetSslProxies.List)},
	}
}

func whole[Reply any, Call libraryCall[Call, Reply]](build func(project string) Call) func(string) request {
	return func(project string) request { return requestOf(build(project)) }
}

func local[Reply any, Call libraryCall[Call, Reply]](build func(project, place string) Call) func(string, string) request {
	return func(project, place string) request { return requestOf(build(project, place)) }
}
