package conformance

import (
	"fmt"
	"maps"

	"gcedrift/internal/testing/testbed"
)

const (
	// perEnvironment ends the name of a scenario's file that is no file, but goes into each environment's variables.
	perEnvironment = ".each.tfvars"
	devVariables   = "-var-file=dev.tfvars"

	environmentBlocks = `version = 1

environment "prod" {
  var_files = ["prod.tfvars"]
}

environment "dev" {
  var_files = ["dev.tfvars"]
  workspace = "dev"
}
`
)

// declareEnvironments makes the root serve two projects. Only prod's is changed by hand.
func declareEnvironments(bed *testbed.Bed, inEach string) {
	const assignments = "project = %q\nstage   = %q\n%s"
	bed.Write(providerFile("var.project", ""))
	bed.Write(map[string]string{
		".gcedrift.hcl": environmentBlocks,
		"variables.tf":  "variable \"project\" {}\n\nvariable \"stage\" {}\n",
		"prod.tfvars":   fmt.Sprintf(assignments, testbed.Project, "prod", inEach),
		"dev.tfvars":    fmt.Sprintf(assignments, "dev-project", "dev", inEach),
	})
}

func inDev(bed *testbed.Bed) *testbed.Bed {
	dev := bed.In(".")
	dev.Setenv("TF_WORKSPACE", "dev")
	return dev
}

// addedElsewhere is what dev plans now, and did not plan with the files as they were.
func addedElsewhere(bed *testbed.Bed) map[string]testbed.Action {
	added := inDev(bed).Plan(devVariables).Changes()
	if len(added) > 0 {
		was := inDev(bed.In("../unadopted"))
		before := was.Plan(devVariables).Changes()
		maps.DeleteFunc(added, func(address string, action testbed.Action) bool { return before[address] == action })
	}
	return added
}
