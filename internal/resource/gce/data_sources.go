package gce

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

// objectSource is a data source that reads one object.
type objectSource struct {
	// like is the resource type that describes the object.
	like string
	// find returns the object, or else what to answer.
	find func(Query, *schema.Type) (cloud.Object, Answer)
	// shared names the attributes that read as the resource's do, besides id,
	// name, project and self_link. own gives further strings by their API paths.
	shared string
	own    map[string]string
	adjust func(q Query, object cloud.Object, attrs map[string]value.Value)
}

const (
	diskAttributes = `description type size labels snapshot image source_disk users physical_block_size_bytes licenses
		provisioned_iops provisioned_throughput disk_id creation_timestamp`
	templateAttributes = `description instance_description machine_type min_cpu_platform can_ip_forward tags labels metadata
		disk network_interface service_account scheduling`
	managerAttributes = "description base_instance_name target_size named_port version instance_group"
)

var objectSources = map[string]*objectSource{
	"google_compute_snapshot": {
		like: "google_compute_snapshot", find: byNameOrFilter(everyPage),
		shared: "description source_disk disk_size_gb storage_locations chain_name labels creation_timestamp",
		adjust: func(_ Query, snapshot cloud.Object, attrs map[string]value.Value) {
			attrs["snapshot_id"] = snapshot.API.Attr("id").AsNumber()
		},
	},
	"google_compute_image": {
		like: "google_compute_image", find: findImage,
		shared: "description family disk_size_gb labels licenses creation_timestamp",
		own: map[string]string{
			"image_id": "id", "status": "status", "source_disk": "sourceDisk", "source_disk_id": "sourceDiskId", "source_image_id": "sourceImageId",
		},
		adjust: func(_ Query, image cloud.Object, attrs map[string]value.Value) {
			attrs["archive_size_bytes"] = image.API.Attr("archiveSizeBytes").AsNumber().Or(value.Int(0))
		},
	},
	"google_compute_instance": {
		like: "google_compute_instance", find: byName,
		shared: `zone machine_type min_cpu_platform can_ip_forward deletion_protection tags labels metadata boot_disk attached_disk
			network_interface service_account scheduling guest_accelerator current_status instance_id`,
		adjust: func(q Query, vm cloud.Object, attrs map[string]value.Value) {
			attrs["metadata"] = metadataOf(vm.API.Attr("metadata"))
			if id := cloud.ParseID(vm.ID); q.Version.Before("4.35") {
				id.Place = asOldReleasesLink(q, vm.API.Attr("zone").Text())
				attrs["id"] = value.String(id.String())
			}
		},
	},
	"google_compute_disk": {
		like: "google_compute_disk", find: byName, shared: "zone " + diskAttributes,
		own: map[string]string{"source_image_id": "sourceImageId", "source_snapshot_id": "sourceSnapshotId"},
	},
	"google_compute_region_disk": {
		like: "google_compute_region_disk", find: byName, shared: "replica_zones " + diskAttributes,
		own: map[string]string{"source_snapshot_id": "sourceSnapshotId"},
	},
	"google_compute_address":        addressSource("google_compute_address", "region"),
	"google_compute_global_address": addressSource("google_compute_global_address", ""),
	"google_compute_network": {
		like: "google_compute_network", find: byName, shared: "description",
		own: map[string]string{"gateway_ipv4": "gatewayIPv4", "numeric_id": "id"},
		adjust: func(_ Query, network cloud.Object, attrs map[string]value.Value) {
			attrs["subnetworks_self_links"] = network.API.Attr("subnetworks").Or(value.List())
			attrs["network_id"] = network.API.Attr("id").AsNumber()
			delete(attrs, "project") // It stays as configured.
		},
	},
	"google_compute_subnetwork": {
		like: "google_compute_subnetwork", find: byName,
		shared: "region description network ip_cidr_range gateway_address private_ip_google_access secondary_ip_range",
		adjust: func(_ Query, subnet cloud.Object, attrs map[string]value.Value) {
			attrs["subnetwork_id"] = subnet.API.Attr("id").AsNumber()
		},
	},
	"google_compute_instance_template": {
		like: "google_compute_instance_template", find: findTemplate, shared: "self_link_unique numeric_id " + templateAttributes,
		adjust: func(q Query, _ cloud.Object, attrs map[string]value.Value) {
			attrs["self_link"] = value.String(asOldReleasesLink(q, attrs["self_link"].Text()))
			if pinned, _, _ := strings.Cut(q.Config.Attr("self_link_unique").Text(), uniqueID); pinned != "" {
				attrs["id"] = value.String(pinned)
			}
		},
	},
	"google_compute_region_instance_template": {
		like: "google_compute_instance_template", find: findRegionTemplate, shared: templateAttributes,
	},
	"google_compute_resource_policy": {like: "google_compute_resource_policy", find: byName, shared: "description"},
	"google_compute_instance_group":  {like: "google_compute_instance_group", find: byName, shared: "zone description network named_port"},
	"google_compute_instance_group_manager": {
		like: "google_compute_instance_group_manager", find: byName, shared: "zone " + managerAttributes,
	},
	"google_compute_region_instance_group_manager": {
		like: "google_compute_region_instance_group_manager", find: byName, shared: "region " + managerAttributes,
	},
}

// asOldReleasesLink spells a link as the beta API does, from which 3.x reads VMs and templates.
func asOldReleasesLink(q Query, link string) string {
	if q.Version.Before("4.0") {
		return strings.Replace(link, "/compute/v1/", "/compute/beta/", 1)
	}
	return link
}

func addressSource(like, shared string) *objectSource {
	return &objectSource{like: like, find: byName, shared: shared, own: map[string]string{
		"address": "address", "status": "status", "address_type": "addressType", "purpose": "purpose",
		"network": "network", "subnetwork": "subnetwork", "network_tier": "networkTier",
	}}
}

// listSources are the data sources that list names.
var listSources = map[string]func(Query) Answer{
	"google_compute_zones": func(q Query) Answer {
		region := cmp.Or(q.Config.Attr("region").Text(), q.Defaults.Region)
		inRegion := func(zone value.Value) bool { return strings.HasSuffix(zone.Attr("region").Text(), "/"+region) }
		if region == "" {
			return Answer{}
		}
		return placeNames(q, "zones", inRegion, map[string]value.Value{
			"id": value.String("projects/" + q.project() + "/regions/" + region), "region": value.String(region),
		})
	},
	"google_compute_regions": func(q Query) Answer {
		all := func(value.Value) bool { return true }
		return placeNames(q, "regions", all, map[string]value.Value{"id": value.String("projects/" + q.project())})
	},
}

func placeNames(q Query, collection string, keep func(value.Value) bool, more map[string]value.Value) Answer {
	if q.project() == "" {
		return Answer{}
	}
	answer := q.Cloud.Ask("projects/"+q.project()+"/"+collection, "")
	if answer.Attr("items").Len() == 0 {
		return Answer{}
	}
	status := q.Config.Attr("status").Text()
	places := where(answer.Attr("items"), func(place value.Value) bool {
		return keep(place) && (status == "" || place.Attr("status").Text() == status)
	})
	names := each(places, "name").Items()
	slices.SortFunc(names, func(a, b value.Value) int { return cmp.Compare(a.Text(), b.Text()) })
	attrs := map[string]value.Value{"names": value.List(names...), "project": value.String(q.project())}
	maps.Copy(attrs, more)
	return Answer{Attributes: value.Object(attrs)}
}
