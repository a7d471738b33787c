package revert

import (
	"slices"
	"strings"

	"gcedrift/internal/drift"
	"gcedrift/internal/model/value"
	"gcedrift/internal/ops/gcloud"
)

// rule writes the commands for some fields; see split for how those are spelled.
type rule struct {
	fields string
	write  func(*change)
}

// rules are those of each resource type. The first that covers a field has it.
var rules = map[string][]rule{
	"google_compute_instance":               instanceRules,
	"google_compute_instance_from_template": instanceRules,
	"google_compute_disk":                   diskRules,
	"google_compute_region_disk":            diskRules,
	"google_compute_attached_disk":          {{"device_name mode", reattachPart}},
	"google_compute_resource_policy":        policyRules,
	"google_compute_address":                {labels},
	"google_compute_global_address":         {labels},
	"google_compute_snapshot":               {labels},
	"google_compute_image": {
		labels, text("description", "update", "--description"), text("family", "update", "--family"),
	},
	"google_compute_firewall":                      firewallRules,
	"google_compute_network":                       networkRules,
	"google_compute_subnetwork":                    subnetRules,
	"google_compute_instance_group":                {{"instances", setMembers}, namedPorts},
	"google_compute_instance_group_manager":        managerRules,
	"google_compute_region_instance_group_manager": managerRules,
	"google_compute_autoscaler":                    autoscalerRules,
	"google_compute_region_autoscaler":             autoscalerRules,
	"google_compute_project_metadata":              {metadata},
	"google_compute_project_metadata_item":         {{"value", setMetadataItem}},
}

// restorers put back a part that was taken off an object which still exists.
var restorers = map[string]func(*change){
	"google_compute_attached_disk":                          attachPart,
	"google_compute_disk_resource_policy_attachment":        attachDiskPolicy,
	"google_compute_region_disk_resource_policy_attachment": attachDiskPolicy,
	"google_compute_instance_group_membership":              restoreMembership,
	"google_compute_project_metadata_item":                  setMetadataItem,
}

// pathOf leads to a field through the first block of each kind.
func pathOf(field string) string { return strings.ReplaceAll(field, ".", ".0.") }

// flagged is the rule for a field that one flag sets.
func flagged(field, verb string, spell func(value.Value) string) rule {
	return rule{field, func(c *change) { c.update(verb, spell(c.want.Get(pathOf(field)))) }}
}

func text(field, verb, flag string) rule {
	return flagged(field, verb, func(v value.Value) string { return flag + "=" + v.Text() })
}

func choice(field, verb, flag string) rule {
	return set(flagged(field, verb, func(v value.Value) string { return flag + "=" + gcloud.Choice(v.Text()) }))
}

func toggle(field, verb, flag string) rule {
	return flagged(field, verb, func(v value.Value) string { return gcloud.Switch(flag, v.True()) })
}

func list(field, verb, flag string) rule {
	return flagged(field, verb, func(v value.Value) string { return gcloud.List(flag, slices.Sorted(slices.Values(v.Texts()))...) })
}

// set narrows a rule to a flag that can change a value but not remove it.
func set(r rule) rule {
	return rule{r.fields, func(c *change) {
		if c.want.Get(pathOf(r.fields)).IsEmpty() {
			never("gcloud can change it, but not remove it")(c)
		} else {
			r.write(c)
		}
	}}
}

// alone is for a command that takes one kind of flag at a time.
func alone(r rule) rule {
	return rule{r.fields, func(c *change) {
		r.write(c)
		for i := range c.ops {
			c.ops[i].shared = false
		}
	}}
}

var (
	labels   = rule{"labels", each(func(c *change, d *drift.Difference) { c.setLabel(c.id, d) })}
	metadata = rule{"metadata", each(func(c *change, d *drift.Difference) { c.setMetadata(d.Key, formerValue(d), d.Secret) })}
)

func (c *change) setLabel(id string, d *drift.Difference) {
	o := c.runOn(id, "update")
	switch o.shared = true; {
	// The provider's own label counts as configured only while it is live.
	case d.Config.IsNull() && !d.Live.IsNull():
		o.item("--remove-labels", d.Key)
	case d.Secret:
		c.leaveSecret()
	default:
		o.item("--update-labels", d.Key+"="+d.Config.Or(d.State).Text())
	}
}

func setMetadataItem(c *change) {
	isSecret := slices.ContainsFunc(c.differences, func(d drift.Difference) bool { return d.Secret }) || len(c.finding.Entry.Sensitive) > 0
	c.setMetadata(c.want.Attr("key").Text(), c.want.Attr("value"), isSecret)
}
