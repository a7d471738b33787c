package gce

import (
	"reflect"
	"strings"
	"testing"

	"google.golang.org/api/compute/v1"

	"gcedrift/internal/resource/schema"
)

// An argument without a rule is read by its own name, and a name that the API lacks would read as empty.
func TestEveryFieldIsReadFromOneThatTheAPIHas(t *testing.T) {
	for _, resource := range Newest() {
		if resource.Part != nil {
			continue
		}
		service, _ := reflect.TypeFor[compute.Service]().FieldByName(strings.ToUpper(resource.Collection[:1]) + resource.Collection[1:])
		if resource.Collection == "firewallPolicies" {
			service, _ = reflect.TypeFor[compute.Service]().FieldByName("NetworkFirewallPolicies")
		}
		get, _ := service.Type.MethodByName("Get")
		do, _ := get.Type.Out(0).MethodByName("Do")
		checkAPINames(t, resource.Name, resource.Fields, do.Type.Out(0).Elem())
	}
}

func checkAPINames(t *testing.T, path string, fields []schema.Field, object reflect.Type) {
	t.Helper()
	for _, field := range fields {
		if field.WriteOnly || field.Read != nil {
			continue
		}
		if inner := apiField(object, field.API); inner == nil {
			t.Errorf("%s.%s is read from %s, which the API's %s lacks", path, field.Name, field.API, object.Name())
		} else {
			checkAPINames(t, path+"."+field.Name, field.Fields, inner)
		}
	}
}
