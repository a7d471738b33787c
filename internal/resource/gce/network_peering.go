package gce

import (
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

func networkPeering(schema.Version) schema.Type {
	return nested{
		collection: "networks", scope: "global", owner: "network", segment: "peerings", keys: []string{"name"},
		stateID: "{owner}/{key}", importID: "{project}/{owner}/{key}",
	}.complete(schema.Type{
		Name: "google_compute_network_peering", Noun: "network peering", Role: schema.NetworkFitting, Foreign: isServicePeering,
		Fields: []schema.Field{
			{Name: "network", Same: samePath, Link: schema.Path, Read: func(s schema.Source) value.Value {
				return recordedLink(s.Prior.Attr("network"), ownerOf(s.Object.ID), s.Cloud)
			}},
			{Name: "peer_network", API: "network", Same: samePath, Link: schema.Path},
			{Name: "export_custom_routes", Disrupts: true},
			{Name: "import_custom_routes", Disrupts: true},
			defaulted("stack_type"), defaulted("update_strategy"),
			{Name: "state"},
		},
	})
}

// peeringRoutes sets the route exchange of a peering that something else made.
func peeringRoutes(schema.Version) schema.Type {
	return nested{
		collection: "networks", scope: "global", owner: "network", segment: "peeringRoutes",
		keys: []string{"peering"}, apiKeys: []string{"name"},
		entries: func(network cloud.Object, _ *cloud.Index) value.Value { return network.API.Attr("peerings") },
		stateID: "projects/{project}/global/networks/{owner}/networkPeerings/{key}",
	}.complete(schema.Type{
		Name: "google_compute_network_peering_routes_config", Noun: "route exchange of peering", Role: schema.NetworkFitting, Unlisted: true,
		Part: &schema.Part{Overwrites: true},
		Fields: []schema.Field{
			{Name: "peering", API: "name"},
			{Name: "export_custom_routes", Disrupts: true},
			{Name: "import_custom_routes", Disrupts: true},
		},
	})
}

// recordedLink keeps the state's spelling of a link that still leads to the object with this id.
func recordedLink(recorded value.Value, id string, live *cloud.Index) value.Value {
	if live.Canonical(recorded.Text()) == cloud.Relative(id) {
		return recorded
	}
	return value.String(cloud.Link(id))
}

// isServicePeering holds for the peerings that Google's services make with networks of their own.
func isServicePeering(peering cloud.Object, _ *cloud.Index) bool {
	peer := cloud.ParseID(peering.API.Attr("network").Text())
	return peer.Project != cloud.ProjectOf(peering.ID) && (peer.Name == "servicenetworking" || hasPrefix(cloud.Name(peering.ID),
		"servicenetworking-", "cloudsql-", "gke-", "redis-peer-", "filestore-peer-", "sn-netapp-"))
}
