package realplan

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/resource/schema"
)

// Schemas are the resource types of a root's providers. Google's alone run to
// many megabytes, so each stays encoded until a plan names it.
type Schemas struct {
	providers map[string]providerSchema
	types     map[[2]string]*schema.Type
}

type providerSchema struct {
	Resources map[string]jsontext.Value `json:"resource_schemas"`
}

// ReadSchemas takes the output of `terraform providers schema -json`.
func ReadSchemas(data []byte) (*Schemas, error) {
	var document struct {
		Providers map[string]providerSchema `json:"provider_schemas"`
	}
	if err := jsonv2.Unmarshal(data, &document, jsontext.AllowInvalidUTF8(true)); err != nil {
		return nil, fmt.Errorf("cannot read the providers' schemas: %w", err)
	}
	return &Schemas{providers: document.Providers, types: map[[2]string]*schema.Type{}}, nil
}

func (s *Schemas) typeOf(provider, name string) (*schema.Type, error) {
	if t := s.types[[2]string{provider, name}]; t != nil {
		return t, nil
	}
	encoded := s.providers[provider].Resources[name]
	for source, other := range s.providers {
		// Terraform and OpenTofu name one provider by different registries.
		if encoded == nil && withoutHost(source) == withoutHost(provider) {
			encoded = other.Resources[name]
		}
	}
	if encoded == nil {
		return nil, fmt.Errorf("the installed providers have no %s of %s; run `terraform init`", name, provider)
	}
	var decoded tfjson.Schema
	if err := json.Unmarshal(encoded, &decoded); err != nil || decoded.Block == nil {
		return nil, fmt.Errorf("cannot read the schema of %s: %w", name, err)
	}
	t := &schema.Type{Name: name, Noun: nounOf(name), Fields: fieldsOf(decoded.Block)}
	if id := schema.Find(t.Fields, "id"); id != nil && id.Computed {
		// Older providers declare it as optional, though nothing can set it.
		id.Output, id.Unreported = true, true
	}
	s.types[[2]string{provider, name}] = t
	return t, nil
}

func withoutHost(source string) string {
	_, rest, _ := strings.Cut(source, "/")
	return rest
}

// nounOf leaves out the provider's prefix, unless one word would remain.
func nounOf(name string) string {
	if words := strings.Split(name, "_"); len(words) > 2 {
		return strings.Join(words[1:], " ")
	}
	return name
}

// fieldsOf puts what is required first, as a person would write a block.
func fieldsOf(block *tfjson.SchemaBlock) []schema.Field {
	fields := attributesOf(block.Attributes)
	for _, name := range slices.Sorted(maps.Keys(block.NestedBlocks)) {
		nested := block.NestedBlocks[name]
		field := schema.Field{Name: name, Kind: schema.Blocks, Required: nested.MinItems > 0}
		if nested.Block != nil {
			field.Fields = fieldsOf(nested.Block)
		}
		switch nested.NestingMode {
		case tfjson.SchemaNestingModeSet:
			field.Kind = schema.BlockSet
		case tfjson.SchemaNestingModeMap:
			// Blocks with labels are not evaluated, so only the plan's action tells of them.
			field = schema.Field{Name: name, Kind: schema.Structure, Output: true}
		}
		fields = append(fields, field)
	}
	labels := schema.Find(fields, "labels")
	if labels != nil && labels.Kind.IsMap() &&
		schema.Find(fields, schema.TrackedLabels) != nil && schema.Find(fields, schema.LiveLabels) != nil {
		labels.Kind = schema.Labels
	}
	if value := schema.Find(fields, "value"); value != nil && value.Kind == schema.String {
		for _, name := range []string{"name", "key"} {
			if schema.Find(fields, name) != nil && !value.Secret {
				value.SecretBy = name
			}
		}
	}
	return fields
}

func attributesOf(attributes map[string]*tfjson.SchemaAttribute) []schema.Field {
	var required, others []schema.Field
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		attribute := attributes[name]
		field := fieldOf(name, attribute.AttributeType)
		if nested := attribute.AttributeNestedType; nested != nil {
			field.Fields = attributesOf(nested.Attributes)
			field.Secret = slices.ContainsFunc(field.Fields, func(inner schema.Field) bool { return inner.Secret })
		}
		field.Required, field.Computed, field.Secret = attribute.Required, attribute.Computed, field.Secret || attribute.Sensitive
		// What is only computed changes by itself, and what is write-only is in no plan.
		field.Output = (!attribute.Required && !attribute.Optional) || attribute.WriteOnly
		if field.Unreported = field.Output; field.Required {
			required = append(required, field)
		} else {
			others = append(others, field)
		}
	}
	return append(required, others...)
}

func fieldOf(name string, of cty.Type) schema.Field {
	field := schema.Field{Name: name, Kind: schema.Structure}
	isSequence := of.IsListType() || of.IsSetType()
	switch {
	case of == cty.String:
		field.Kind = schema.String
	case of == cty.Number:
		field.Kind = schema.Number
	case of == cty.Bool:
		field.Kind = schema.Bool
	case of.IsMapType() && of.ElementType().IsPrimitiveType():
		if field.Kind = schema.Metadata; strings.HasSuffix(name, "labels") {
			field.Kind = schema.Map
		}
	case isSequence && of.ElementType().IsPrimitiveType():
		if field.Kind = schema.List; of.IsSetType() {
			field.Kind = schema.Set
		}
	case isSequence && of.ElementType().IsObjectType():
		// Terraform lets such a list be written as blocks too.
		if field.Kind, field.AsAttribute = schema.Blocks, true; of.IsSetType() {
			field.Kind = schema.BlockSet
		}
		inner := of.ElementType().AttributeTypes()
		for _, name := range slices.Sorted(maps.Keys(inner)) {
			field.Fields = append(field.Fields, fieldOf(name, inner[name]))
		}
	}
	return field
}
