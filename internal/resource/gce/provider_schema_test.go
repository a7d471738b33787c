package gce_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/resource/gce"
	"gcedrift/internal/resource/schema"
	"gcedrift/internal/testing/testbed"
)

// notArguments are in every schema, and say nothing about the object.
var notArguments = []string{"id", "timeouts"}

// departures are the fields that a table describes by what the provider's code
// does with them, which is not what its schema says.
var departures = map[string]string{
	"google_compute_firewall.allow.ports":          "a list, but hashed without regard to order",
	"google_compute_firewall.deny.ports":           "a list, but hashed without regard to order",
	"google_compute_subnetwork.secondary_ip_range": "a computed list, but compared as a set, and emptied on request",
	"google_compute_region_security_policy.rules":  "a list, but compared as a set",

	"google_compute_vpn_tunnel.shared_secret":           "optional, but it or its write-only twin is needed",
	"google_compute_ssl_certificate.private_key":        "optional, but it or its write-only twin is needed",
	"google_compute_region_ssl_certificate.private_key": "optional, but it or its write-only twin is needed",
	"google_compute_external_vpn_gateway.interface.id":  "optional, but 0 is worth writing",

	"google_compute_instance.advanced_machine_features.enable_nested_virtualization":                 "optional, but its block may not be empty",
	"google_compute_instance_template.advanced_machine_features.enable_nested_virtualization":        "optional, but its block may not be empty",
	"google_compute_region_instance_template.advanced_machine_features.enable_nested_virtualization": "optional, but its block may not be empty",
	"google_compute_resource_policy.snapshot_schedule_policy.snapshot_properties.guest_flush":        "optional, but its block may not be empty",
}

// declared is an attribute or block as the provider's schema has it.
type declared struct {
	shape                        string
	configurable                 bool
	required, computed, isSecret bool
	asAttribute                  bool
	// The schema does not say whether a block is computed, and says nothing but
	// the type of what is inside a block that is written as an attribute.
	knowsComputed, knowsFlags bool
	inner                     map[string]declared
}

func declaredIn(block *tfjson.SchemaBlock) map[string]declared {
	all := map[string]declared{}
	for name, attribute := range block.Attributes {
		d := declaredAs(attribute.AttributeType)
		d.configurable, d.required, d.computed, d.isSecret = attribute.Required || attribute.Optional, attribute.Required, attribute.Computed, attribute.Sensitive
		d.knowsFlags, d.knowsComputed = true, true
		all[name] = d
	}
	for name, nested := range block.NestedBlocks {
		all[name] = declared{
			shape: string(nested.NestingMode) + " of blocks", configurable: true, required: nested.MinItems > 0,
			knowsFlags: true, inner: declaredIn(nested.Block),
		}
	}
	return all
}

func declaredAs(t cty.Type) declared {
	d := declared{shape: strings.Fields(t.FriendlyName())[0], configurable: true}
	if t.IsCollectionType() && t.ElementType().IsObjectType() {
		d.shape, d.asAttribute, d.inner = d.shape+" of blocks", true, map[string]declared{}
		for name, inner := range t.ElementType().AttributeTypes() {
			d.inner[name] = declaredAs(inner)
		}
	}
	return d
}

var shapes = map[schema.Kind]string{
	schema.String: "string", schema.Number: "number", schema.Bool: "bool", schema.List: "list", schema.Set: "set",
	schema.Map: "map", schema.Metadata: "map", schema.Labels: "map", schema.Blocks: "list of blocks", schema.BlockSet: "set of blocks",
}

func checkBlock(t *testing.T, resource *schema.Type, prefix string, fields []schema.Field, actual map[string]declared) {
	t.Helper()
	for name, d := range actual {
		path := prefix + name
		if d.configurable && schema.Find(fields, name) == nil && resource.NotCompared[path] == "" && !slices.Contains(notArguments, path) {
			t.Errorf("%s.%s is neither a field nor in NotCompared", resource.Name, path)
		}
	}
	for i, field := range fields {
		path := prefix + field.Name
		d, exists := actual[field.Name]
		switch {
		case schema.Find(fields, field.Name) != &fields[i] || resource.NotCompared[path] != "":
			t.Errorf("%s.%s is described twice", resource.Name, path)
		case slices.Contains(notArguments, path):
		case !exists:
			t.Errorf("%s.%s is not in this release", resource.Name, path)
		default:
			if fault := disagreement(field, d); fault != "" && departures[resource.Name+"."+path] == "" {
				t.Errorf("%s.%s %s", resource.Name, path, fault)
			}
			// Nothing within an output can be configured.
			if !field.Output {
				checkBlock(t, resource, path+".", field.Fields, d.inner)
			}
		}
	}
}

func disagreement(field schema.Field, d declared) string {
	switch {
	case shapes[field.Kind] != d.shape:
		return "is a " + d.shape
	case !d.knowsFlags:
		return ""
	case field.Output == d.configurable:
		return "disagrees on Output"
	case field.Output:
		return ""
	case field.AsAttribute != d.asAttribute:
		return "disagrees on AsAttribute"
	case field.Required != d.required:
		return "disagrees on Required"
	case d.knowsComputed && field.Computed != d.computed:
		return "disagrees on Computed"
	case d.isSecret && !field.Secret:
		return "is sensitive"
	}
	return ""
}

func TestTablesAgreeWithTheProvidersSchema(t *testing.T) {
	for _, version := range testbed.Providers {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			release, err := schema.ParseVersion(version)
			if err != nil {
				t.Fatal(err)
			}
			resources, catalog := providerSchemas(t, version), gce.ForRelease(release)
			for _, newest := range gce.ForRelease(schema.Version{}) {
				resource, actual := catalog.Type(newest.Name), resources[newest.Name]
				if (resource == nil) != (actual == nil) {
					t.Errorf("%s: described %t, in the release %t", newest.Name, resource != nil, actual != nil)
				}
				if resource == nil || actual == nil {
					continue
				}
				var parsed tfjson.Schema
				if err := json.Unmarshal(actual, &parsed); err != nil {
					t.Fatal(err)
				}
				checkBlock(t, resource, "", resource.Fields, declaredIn(parsed.Block))
			}
		})
	}
}

func providerSchemas(t *testing.T, version string) map[string]json.RawMessage {
	t.Helper()
	bed := testbed.New(t, testbed.Options{Provider: version})
	bed.Init()
	var document struct {
		Providers map[string]struct {
			Resources map[string]json.RawMessage `json:"resource_schemas"`
		} `json:"provider_schemas"`
	}
	if err := json.Unmarshal([]byte(bed.Terraform("providers", "schema", "-json").Stdout), &document); err != nil {
		t.Fatal(err)
	}
	return document.Providers["registry.terraform.io/hashicorp/google"].Resources
}
