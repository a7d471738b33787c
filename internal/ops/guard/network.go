package guard

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/gce"
	"gcedrift/internal/resource/schema"
	"gcedrift/internal/terraform/tfplan"
)

func isNetwork(t *schema.Type) bool { return t.Role == schema.Network }

// resident is a resource of any type in the state, which may be on a network.
type resident struct {
	address, resourceType string
	action                tfplan.Action
	before                json.RawMessage
}

var networkLink = regexp.MustCompile(
	`projects/[^/"]+/(global/networks|regions/[^/"]+/subnetworks|(global|regions/[^/"]+)/instanceTemplates)/[-\w]+`)

// networkUsers names what is still on each network and subnet when the apply comes to delete it.
func (j *judge) networkUsers() map[string][]string {
	users, templates := map[string][]string{}, map[string][]string{}
	for _, c := range j.changes {
		if c.t.Role == schema.Template {
			templates[c.id] = networkLink.FindAllString(string(c.before.JSON()), -1)
		}
	}
	for _, r := range j.residents {
		role := gce.RoleOf(r.resourceType)
		isFitting := role == schema.Network || role == schema.NetworkFitting
		// A template holds nothing until a group makes VMs from it.
		if r.action == tfplan.Delete || (r.action == tfplan.Replace && isFitting) || role == schema.Template {
			continue
		}
		for _, link := range networkLink.FindAllString(string(r.before), -1) {
			if users[link] = append(users[link], r.address); role == schema.ManagedGroup {
				for _, network := range templates[link] {
					users[network] = append(users[network], r.address)
				}
			}
		}
	}
	for _, id := range j.live.IDs("instances") {
		vm := j.live.Get(id)
		if j.held[id] != nil || j.goesWithGroup(id, vm) {
			continue
		}
		for _, link := range networkLink.FindAllString(string(vm.Attr("networkInterfaces").JSON()), -1) {
			users[link] = append(users[link], "VM "+cloud.Name(id)+" in "+cloud.ParseID(id).Place)
		}
	}
	return users
}

// goesWithGroup holds for a VM of a managed group that the plan deletes.
func (j *judge) goesWithGroup(id string, vm value.Value) bool {
	return slices.ContainsFunc(vm.Get("metadata.items").Items(), func(item value.Value) bool {
		// The link gives the project by its number.
		link := cloud.ParseID(item.Attr("value").Text())
		link.Project = cloud.ParseID(id).Project
		group := j.held[link.String()]
		return item.Attr("key").Text() == "created-by" && group != nil && group.action == tfplan.Delete
	})
}

func (j *judge) networkDestruction(c *change) {
	users := slices.Compact(slices.Sorted(slices.Values(slices.Concat(j.onNetwork()[c.id], j.onNetwork()[j.live.Canonical(c.id)]))))
	switch {
	case len(users) > 0:
		j.destroyed(c, Block, NetworkDestroyed).AtRisk = []string{
			fmt.Sprintf("%s, on this %s: each is cut off or rebuilt, or else fails the apply part-way", diag.List(users), c.t.Noun),
		}
	case !j.live.CoversAll(cloud.ParseID(c.id).Project, "instances"):
		j.destroyed(c, Warning, NetworkDestroyed).AtRisk = []string{
			"any VM on it that is not in this state, which only the live checks can see",
		}
	}
}
