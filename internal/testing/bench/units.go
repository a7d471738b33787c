//go:build unix

package bench

import (
	"fmt"
	"slices"

	"gcedrift/internal/testing/testbed"
)

const parentFile = `remote_state {
  backend  = "local"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { path = "${get_terragrunt_dir()}/../../states/${basename(get_terragrunt_dir())}.tfstate" }
}
`

const unitFile = `include "root" {
  path = find_in_parent_folders("root.hcl")
}

terraform {
  source = "../../modules//fleet"
}

inputs = {
%s}
`

// measureUnits splits a fleet into 200 Terragrunt units, of which Terragrunt itself plans the first 20.
func measureUnits(t testbed.T, results *table) {
	f := newFleet(t, small, typedMap).drift(inPlace...)
	f.Bed = f.In("estate")
	template := templateOf(t)
	f.Write(map[string]string{
		".git/HEAD": "", "root.hcl": parentFile,
		"modules/fleet/main.tf": typedMap.files(nil)["main.tf"], "modules/fleet/testbed.tf": template.files["testbed.tf"],
	})
	for i, members := range slices.Collect(slices.Chunk(f.members, small/200)) {
		dir := fmt.Sprintf("group%d/%s/", i/20, members[0].name())
		f.Write(map[string]string{
			dir + "terragrunt.hcl":                     fmt.Sprintf(unitFile, typedMap.files(members)["terraform.tfvars"]),
			dir + ".terraform.lock.hcl":                template.files[".terraform.lock.hcl"],
			"states/" + members[0].name() + ".tfstate": template.state(f, members),
		})
	}
	f.slowed()
	scanned, result := f.measure(2, "gcedrift", "scan", "--recursive", "--format", "json")
	f.expectReported(f.affected(), result)
	results.add(unitsRun, scanned)
	results.add(fewUnitsRun, f.scan("--recursive", "group0"))
	planned, _ := f.measure(0, "terragrunt", "run", "--all", "--non-interactive", "--working-dir", "group0", "--", "plan")
	results.add(terragruntRun, planned)
}

// measureSurroundings adopts in one root, alone and then among 500 others of its repository.
func measureSurroundings(t testbed.T, results *table) {
	f := newFleet(t, small, typedMap).drift(inPlace...)
	top := f.In("estate")
	top.Write(map[string]string{".git/HEAD": ""})
	others := f.members[2:]
	f.Bed, f.members = top.In("own"), f.members[:2]
	f.writeRoot(f.Bed, f.members)
	results.add(aloneRun, typical(5, f.adopt))
	for members := range slices.Chunk(others[:500], 1) {
		f.writeRoot(top.In("teams/"+members[0].name()), members)
	}
	results.add(amongRun, typical(5, f.adopt))
}
