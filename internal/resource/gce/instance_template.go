package gce

import (
	"slices"
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

func instanceTemplate(v schema.Version) schema.Type {
	return schema.Type{
		Name: "google_compute_instance_template", Noun: "instance template", Role: schema.Template,
		Collection: "instanceTemplates", Scope: "global",
		NumericID: "numeric_id", Gone: isOtherTemplate, Pin: "self_link_unique", Foreign: madeByGKE,
		Links:       schema.Links{Origins: []string{"disk.source_image", "disk.source_snapshot"}},
		NotCompared: betaOnly("partner_metadata", "scheduling.graceful_shutdown", "scheduling.maintenance_interval"),
		Amend:       amendTemplate(v),
		Fields: append(templateProperties(v),
			schema.Field{Name: "name", Declare: schema.Always},
			schema.Field{Name: "name_prefix", WriteOnly: true},
			schema.Field{Name: "region", Unreported: true, Read: regionOfSubnet, Endless: overruledBy("subnetwork", lastSubnet, placeIn)},
			output("numeric_id", "id"),
			schema.Field{Name: "self_link_unique", Unreported: true, Read: func(s schema.Source) value.Value {
				return value.String(cloud.Link(s.Object.ID) + uniqueID + s.API.Attr("id").Text())
			}},
		),
	}
}

// outsideProperties are the fields of a template that do not describe its VMs.
var outsideProperties = []string{
	"name", "name_prefix", "description", "project", "region", "id", "numeric_id", "self_link", "self_link_unique", "deletion_policy",
}

// amendTemplate takes from a VM's rules what only a running VM needs.
func amendTemplate(v schema.Version) func([]schema.Field) {
	return func(fields []schema.Field) {
		schema.Walk(fields, func(field *schema.Field) {
			if field.ActionOf = nil; field.Action == schema.Stop {
				field.Action = schema.Update
			}
		})
		for i := range fields {
			field := &fields[i]
			if !slices.Contains(outsideProperties, field.Name) {
				inProperties(field)
			}
			// The API drops a block whose settings are all off, and the state then keeps it.
			field.Sticky = field.Kind.IsBlock() && field.Name != "network_performance_config"
		}
		if v.Since("5.6") {
			schema.Find(fields, "labels").ActionOf = templateLabelChange
		}
		// Another number of affinities replaces the template, though an edit within one may not.
		affinities := schema.Find(schema.Find(fields, "scheduling").Fields, "node_affinities")
		affinities.ActionOf = func(schema.Change) schema.Action { return schema.Replace }
		affinities.Action = affinities.Fields[0].Action
	}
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

// inProperties makes a field read from the template's description of a VM.
func inProperties(field *schema.Field) {
	ofVM := *field
	field.Read = func(s schema.Source) value.Value {
		s.API = s.API.Attr("properties")
		return ofVM.ReadFrom(s)
	}
}

// templateProperties are a VM's rules, but for what a template does not fill in.
func templateProperties(v schema.Version) []schema.Field {
	fields := append(machineFields(v),
		templateDisks(v), templateInterface(v), scheduling(v), serviceAccount(v),
		schema.Field{Name: "tags", API: "tags.items"},
		schema.Field{Name: "instance_description", API: "description"},
		schema.Field{Name: "resource_policies", Same: sameName, Link: schema.BareName},
		schema.Field{Name: "resource_manager_tags", WriteOnly: true},
		schema.Field{Name: scriptAttribute, WriteOnly: true},
		schema.Field{Name: "metadata", Kind: schema.Metadata, Warn: warnOfScript, Read: func(s schema.Source) value.Value {
			metadata := metadataOf(s.API.Attr("metadata"))
			if !s.State.Attr(scriptAttribute).IsEmpty() {
				return metadata.With(scriptKey, value.Null)
			}
			return metadata
		}},
	)
	schema.Find(fields, "guest_accelerator").SuppressDiff, schema.Find(fields, "service_account").SuppressDiff = nil, nil
	return slices.DeleteFunc(fields, func(rule schema.Field) bool { return rule.Name == "machine_type" || rule.Name == "min_cpu_platform" })
}

func templateInterface(v schema.Version) schema.Field {
	nic := networkInterface(v)
	*schema.Find(nic.Fields, "network_ip") = schema.Field{Name: "network_ip", API: "networkIP"}
	// A template's address is never ephemeral: it has none unless one was given.
	*schema.Find(schema.Find(nic.Fields, "access_config").Fields, "nat_ip") = schema.Field{Name: "nat_ip", API: "natIP", Declare: schema.Always}
	return nic
}
