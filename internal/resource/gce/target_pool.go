package gce

import (
	"slices"
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/resource/schema"
)

func targetPool(schema.Version) schema.Type {
	return schema.Type{
		Name: "google_compute_target_pool", Noun: "target pool", Collection: "targetPools", Scope: "regions", Joins: []string{"instances"},
		Role: schema.Balancer, Foreign: madeByGKE,
		Fields: []schema.Field{
			link("health_checks", schema.NameOrPath),
			{Name: "backup_pool", Link: schema.URL},
			{Name: "instances", Convert: zoneAndName, Disrupts: true, Declare: isFilledByHand,
				Same: func(config, state string) bool {
					return strings.HasPrefix(config, "https://") && zoneAndName(config) == state
				}},
		},
	}
}

func zoneAndName(link string) string {
	vm := cloud.ParseID(link)
	return vm.Place + "/" + vm.Name
}

// isFilledByHand fails for a pool to which a managed group adds its VMs.
func isFilledByHand(c schema.Change) bool {
	return !slices.ContainsFunc(c.Cloud.Get(c.ID).Attr("instances").Texts(), func(vm string) bool {
		return isMadeByManager(cloud.Object{API: c.Cloud.Get(vm)})
	})
}
