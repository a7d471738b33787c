package gce

import (
	"path"
	"slices"
	"sync"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

// LegacyRelease is the release of the provider that the tables for Terraform 0.11 follow.
const LegacyRelease = "2.18.1"

// Legacy is the types that are compared under Terraform 0.11. The facts start
// with provider 3.51, so this is where 2.18 differs from that. It must not be changed.
var Legacy = sync.OnceValue(func() Catalog {
	v, _ := schema.ParseVersion(LegacyRelease) // It is a constant.
	vm, zonal, attachment := complete(instance(v), v), complete(disk(v), v), complete(attachedDisk(v), v)
	vm.Fields = slices.DeleteFunc(vm.Fields, func(field schema.Field) bool {
		return slices.Contains([]string{"resource_policies", "desired_status", "current_status", "enable_display", "shielded_instance_config"}, field.Name)
	})
	vm.NotCompared = map[string]string{"shielded_instance_config": "provider 2 reads it from a field of the beta API"}
	field := func(names ...string) (found *schema.Field) {
		found = &schema.Field{Fields: vm.Fields}
		for _, name := range names {
			found = schema.Find(found.Fields, name)
		}
		return found
	}
	field("min_cpu_platform").Computed = false
	for _, name := range []string{"network", "subnetwork", "subnetwork_project"} {
		field("network_interface", name).Action = schema.Replace
	}
	scratch := field("scratch_disk", "interface")
	scratch.Required, scratch.Default = false, value.String("SCSI")
	// 0.11 can leave a block out for no one instance, and an ignored image leaves a lasting update.
	recipe, image := field("boot_disk", "initialize_params"), field("boot_disk", "initialize_params", "image")
	recipe.Instead, image.Ignore, image.Warn = nil, nil, warnOfBlankImage
	schema.Find(vm.Fields, "id").Read = readName
	schema.Find(zonal.Fields, "id").Read = readName
	if id := schema.Find(attachment.Fields, "id"); id != nil {
		id.Read = func(s schema.Source) value.Value {
			return value.String(path.Base(path.Dir(s.Object.ID)) + ":" + path.Base(s.Object.ID))
		}
	}
	return Catalog{vm, zonal, attachment}
})

func readName(s schema.Source) value.Value { return value.String(cloud.Name(s.Object.ID)) }

func warnOfBlankImage(c schema.Change) *diag.Advice {
	if !c.Live.IsEmpty() {
		return nil
	}
	return &diag.Advice{Text: "its boot disk is a copy, so its image is now empty; give it one again before you ever have Terraform rebuild this VM"}
}
