package revert

import (
	"testing"

	"gcedrift/internal/resource/gce"
	"gcedrift/internal/resource/schema"
)

func TestTheTypesNameEveryProcedureAndNoOther(t *testing.T) {
	users := map[schema.Procedure]string{}
	for _, resource := range gce.Newest() {
		users[resource.Gcloud.Restore] = resource.Name
		for _, setter := range resource.Gcloud.Updates {
			users[setter.Procedure] = resource.Name
		}
	}
	delete(users, schema.NoProcedure)
	for procedure, name := range users {
		if procedures[procedure] == nil {
			t.Errorf("%s names procedure %d, which has no code", name, procedure)
		}
	}
	for procedure := range procedures {
		if users[procedure] == "" {
			t.Errorf("no type names procedure %d", procedure)
		}
	}
}
