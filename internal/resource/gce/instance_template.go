package gce

import (
	"slices"
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

func instanceTemplate(v schema.Version) schema.Type {
	t := schema.Type{
		Name: "google_compute_instance_template", Noun: "instance template", Role: schema.Template,
		Collection: "instanceTemplates", Scope: "global",
		NumericID: "numeric_id", Gone: isOtherTemplate, Pin: "self_link_unique", Foreign: madeByGKE,
		Links:       schema.Links{Origins: []string{"disk.source_image", "disk.source_snapshot"}},
		NotCompared: betaOnly("partner_metadata", "scheduling.graceful_shutdown", "scheduling.maintenance_interval"),
		Fields: immutable(slices.Concat(
			[]schema.Field{
				{Name: "name", Computed: true, Declare: schema.Always},
				{Name: "name_prefix", Computed: true, WriteOnly: true},
				{Name: "description"},
				{Name: "region", Computed: true, Unreported: true, Read: regionOfSubnet, Endless: overruledBy("subnetwork", lastSubnet, placeIn)},
			},
			inProperties(templateProperties(v)),
			[]schema.Field{
				{Name: "numeric_id", Since: "6.36", API: "id", Output: true, Unreported: true},
				{Name: "self_link_unique", Since: "4.60", Output: true, Unreported: true, Read: func(s schema.Source) value.Value {
					return value.String(cloud.Link(s.Object.ID) + uniqueID + s.API.Attr("id").Text())
				}},
			},
		)...),
	}
	if v.Since("5.6") {
		schema.Find(t.Fields, "labels").ActionOf = templateLabelChange
	}
	spareUnforced(t.Fields, v)
	return t
}

// templateLabelChange spares a template when only the tracking of a label changes.
func templateLabelChange(c schema.Change) schema.Action {
	if c.Config.IsNull() == c.Live.IsNull() && value.Equal(c.Config, c.Live) {
		return schema.Update
	}
	return schema.Replace
}

const uniqueID = "?uniqueId="

// isOtherTemplate holds because the provider reads a template by its numeric id.
func isOtherTemplate(s schema.Source) bool {
	_, recorded, _ := strings.Cut(s.State.Attr("self_link_unique").Text(), uniqueID)
	return recorded != "" && recorded != s.Object.API.Attr("id").Text()
}

func regionOfSubnet(s schema.Source) value.Value {
	if subnets := each(s.API.Get("properties.networkInterfaces"), "subnetwork").Texts(); len(subnets) > 0 {
		if region := cloud.ParseID(subnets[len(subnets)-1]).Place; region != "" {
			return value.String(region)
		}
	}
	return s.Prior.Attr("region")
}

func lastSubnet(template value.Value) value.Value {
	interfaces := template.Attr("network_interface")
	return interfaces.Index(max(interfaces.Len()-1, 0)).Attr("subnetwork")
}

// inProperties makes fields read from the template's description of a VM.
func inProperties(fields []schema.Field) []schema.Field {
	for i, field := range fields {
		fields[i].Read = func(s schema.Source) value.Value {
			s.API = s.API.Attr("properties")
			return field.ReadFrom(s)
		}
	}
	return fields
}

// templateProperties are a VM's fields, but for what a template does not fill in.
func templateProperties(v schema.Version) []schema.Field {
	fields := append(machineFields(v),
		templateDisks(v), templateInterface(v), scheduling(v), serviceAccount(v), schema.LabelsField(v),
		schema.Field{Name: "tags", Kind: schema.Set, API: "tags.items"},
		schema.Field{Name: "instance_description", API: "description"},
		schema.Field{Name: "can_ip_forward", Kind: schema.Bool},
		schema.Field{Name: "key_revocation_action_type", Since: "6.9", Endless: noRevocationAction},
		schema.Field{Name: "resource_policies", Since: "4.53", Kind: schema.List, Same: sameName, Link: schema.BareName},
		schema.Field{Name: "resource_manager_tags", Since: "5.11", Kind: schema.Map, WriteOnly: true},
		schema.Field{Name: scriptAttribute, WriteOnly: true},
		schema.Field{Name: "metadata", Kind: schema.Metadata, Warn: warnOfScript, Read: func(s schema.Source) value.Value {
			metadata := metadataOf(s.API.Attr("metadata"))
			if !s.State.Attr(scriptAttribute).IsEmpty() {
				return metadata.With(scriptKey, value.Null)
			}
			return metadata
		}},
	)
	at := func(name string) *schema.Field { return schema.Find(fields, name) }
	*at("machine_type") = schema.Field{Name: "machine_type", Required: true}
	*at("min_cpu_platform") = schema.Field{Name: "min_cpu_platform"}
	*at("enable_display") = schema.Field{Name: "enable_display", Until: "4.0", Kind: schema.Bool, API: "displayDevice.enableDisplay"}
	at("reservation_affinity").Computed = false
	accelerators := at("guest_accelerator")
	accelerators.Computed, accelerators.AsAttribute, accelerators.SuppressDiff = false, false, nil
	at("service_account").SuppressDiff = nil
	at("advanced_machine_features").Since, at("advanced_machine_features").Computed = "3.73", v.Before("4.0")
	schema.Find(at("advanced_machine_features").Fields, "visible_core_count").Since = "4.45"
	schema.Find(at("scheduling").Fields, "min_node_cpus").Since = "3.65"
	// The API drops a block whose settings are all off, and the state then keeps it.
	for i := range fields {
		fields[i].Sticky = fields[i].Kind.IsBlock() && fields[i].Name != "network_performance_config"
	}
	return fields
}

func templateInterface(v schema.Version) schema.Field {
	nic := networkInterface(v)
	nic.Required = false
	at := func(name string) *schema.Field { return schema.Find(nic.Fields, name) }
	*at("network_ip") = schema.Field{Name: "network_ip", API: "networkIP"}
	at("nic_type").Since, at("network_attachment").Since = "3.64", "7.19"
	// A template's address is never ephemeral: it has none unless one was given.
	*schema.Find(at("access_config").Fields, "nat_ip") = schema.Field{Name: "nat_ip", API: "natIP", Computed: true, Declare: schema.Always}
	schema.Find(at("access_config").Fields, "public_ptr_domain_name").Output = true
	for i := range at("ipv6_access_config").Fields {
		field := &at("ipv6_access_config").Fields[i]
		field.Output = !field.Required
	}
	return nic
}
