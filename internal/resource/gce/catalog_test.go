package gce

import (
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"google.golang.org/api/compute/v1"

	"gcedrift/internal/resource/schema"
)

func TestEveryTypeIsComplete(t *testing.T) {
	for _, resource := range Newest() {
		t.Run(resource.Name, func(t *testing.T) {
			if resource.Noun == "" || resource.Collection == "" || !slices.Contains([]string{"zones", "regions", "global"}, resource.Scope) {
				t.Errorf("it has the noun %q, the collection %q and the scope %q", resource.Noun, resource.Collection, resource.Scope)
			}
			if Named(resource.Name) != resource || uncompared().Type(resource.Name) != nil {
				t.Error("it is described twice")
			}
			if resource.Stateful != (resource.Role == schema.VM || resource.Role == schema.Disk) {
				t.Error("VMs and disks are stateful, and nothing else")
			}
			if part := resource.Part; part != nil && (part.ID == nil || part.Owner == nil || part.List == nil || part.Follow == nil) {
				t.Error("a part needs ID, Owner, List and Follow")
			}
			for _, setter := range resource.Gcloud.Updates {
				ways := []bool{setter.Flag.Name != "" && setter.Verb != "", setter.Procedure != schema.NoProcedure, setter.Never != ""}
				if len(slices.DeleteFunc(ways, func(isGiven bool) bool { return !isGiven })) != 1 {
					t.Errorf("%s needs one of a flag, a procedure and a reason", setter.Fields)
				}
			}
			for _, path := range declaredPaths(resource) {
				// Zonal and regional types share their declarations, and differ in a few fields.
				if !slices.ContainsFunc(Newest(), func(other *schema.Type) bool { return other.Noun == resource.Noun && hasField(other.Fields, path) }) {
					t.Errorf("it has no field %s", path)
				}
			}
		})
	}
}

var variable = regexp.MustCompile(`\{(\w+)\}`)

func declaredPaths(t *schema.Type) []string {
	paths := slices.Concat(t.Links.Origins, t.Links.Remote, slices.Collect(maps.Keys(t.Links.Local)))
	for _, setter := range t.Gcloud.Updates {
		paths = append(paths, strings.Fields(setter.Fields+" "+setter.Path)...)
	}
	if t.Identity != nil {
		paths = append(paths, t.Identity.Slots...)
	}
	if t.Part != nil {
		for _, match := range variable.FindAllStringSubmatch(t.Part.Template, -1) {
			paths = append(paths, match[1])
		}
	}
	return paths
}

func hasField(fields []schema.Field, path string) bool {
	name, rest, goesOn := strings.Cut(path, ".")
	field := schema.Find(fields, name)
	if field == nil || !goesOn {
		return field != nil
	}
	return field.Kind.IsBlock() && (rest == "*" || hasField(field.Fields, rest))
}

func TestEveryFlagCopiesAFieldOfTheAPI(t *testing.T) {
	objects := map[schema.Role]reflect.Type{schema.VM: reflect.TypeFor[compute.Instance](), schema.Disk: reflect.TypeFor[compute.Disk]()}
	for _, resource := range Newest() {
		checkFlags(t, resource.Gcloud.Create, objects[resource.Role])
		for _, setter := range resource.Gcloud.Updates {
			if setter.StoppedAt != "" && apiField(objects[resource.Role], setter.StoppedAt) == nil {
				t.Errorf("the API has no %s", setter.StoppedAt)
			}
		}
	}
}

func checkFlags(t *testing.T, flags schema.Flags, object reflect.Type) {
	t.Helper()
	for path, flag := range flags {
		if field := apiField(object, path); field != nil {
			checkFlags(t, flag.Within, field)
		} else if flag.Name != "" || flag.Within != nil {
			t.Errorf("the API's %v has no %s", object, path)
		}
	}
}

// apiField is the Go type at a dotted path of JSON names, or nil.
func apiField(object reflect.Type, path string) reflect.Type {
	for name := range strings.SplitSeq(path, ".") {
		if object == nil || object.Kind() != reflect.Struct {
			return nil
		}
		fields := reflect.VisibleFields(object)
		i := slices.IndexFunc(fields, func(field reflect.StructField) bool { return strings.HasPrefix(field.Tag.Get("json"), name+",") })
		if i < 0 {
			return nil
		}
		for object = fields[i].Type; object.Kind() == reflect.Pointer || object.Kind() == reflect.Slice; {
			object = object.Elem()
		}
	}
	return object
}
