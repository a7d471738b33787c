// Package realplan turns a plan that Terraform made, and its providers' schemas,
// into an input of the comparison. It also tells whether a plan is of a root.
package realplan

import (
	"fmt"
	"slices"
	"strings"

	"gcedrift/internal/drift"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/secret"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
	"gcedrift/internal/terraform/redact"
	"gcedrift/internal/terraform/tfplan"
)

var actions = map[tfplan.Action]schema.Action{
	tfplan.Keep: schema.None, tfplan.Forget: schema.None, tfplan.Create: schema.Create,
	tfplan.Update: schema.Update, tfplan.Replace: schema.Replace, tfplan.Delete: schema.Delete,
}

// Convert gives a plan the form that drift takes.
func (s *Schemas) Convert(plan *tfplan.Plan) (*drift.Plan, error) {
	converted := &drift.Plan{Changes: map[addr.Instance]*drift.Planned{}, Deposed: map[addr.Instance]*drift.Planned{}}
	isSecret := redact.NewNameTest()
	for _, resource := range plan.Changes {
		if resource.Mode == "data" {
			continue
		}
		address, err := addr.Parse(resource.Address)
		if err != nil {
			return nil, err
		}
		change, err := s.planned(resource, isSecret)
		if err != nil {
			return nil, err
		}
		if resource.Deposed == "" {
			converted.Changes[address] = change
		} else if change.Action == schema.Delete {
			converted.Deposed[address] = change
		}
	}
	for resource := range plan.PriorState.Values.Root.All {
		if address, err := addr.Parse(resource.Address); err == nil && address.Data {
			read := tfplan.Value(resource.Values)
			converted.Changes[address] = &drift.Planned{
				Action: schema.None, Before: read, After: read, Secrets: marked(nil, read, tfplan.Value(resource.Sensitive)),
			}
		}
	}
	return converted, nil
}

func (s *Schemas) planned(resource tfplan.Resource, isSecret func(name, text string) bool) (*drift.Planned, error) {
	t, err := s.typeOf(resource.Provider, resource.Type)
	if err != nil {
		return nil, err
	}
	change := resource.Change
	action, known := change.Action()
	if !known {
		return nil, fmt.Errorf("the plan has actions for %s that gcedrift does not know: %s",
			resource.Address, strings.Join(change.Actions, ", "))
	}
	if action == tfplan.Forget && len(change.Actions) > 1 {
		// The old object stays, but another takes its address.
		action = tfplan.Replace
	}
	planned := &drift.Planned{Type: t, Action: actions[action], Before: tfplan.Value(change.Before), Forcing: change.ReplacedFor()}
	planned.Secrets = marked(nil, planned.Before, tfplan.Value(change.BeforeSensitive))
	planned.LikelySecrets = named(nil, "", planned.Before, isSecret)
	if planned.After = planned.Before; action != tfplan.Keep {
		planned.After = tfplan.WithUnknowns(tfplan.Value(change.After), tfplan.Value(change.AfterUnknown))
		planned.Secrets = marked(planned.Secrets, planned.After, tfplan.Value(change.AfterSensitive))
		planned.LikelySecrets = named(planned.LikelySecrets, "", planned.After, isSecret)
	}
	for i, path := range planned.Forcing {
		planned.Forcing[i] = withoutKeys(t.Fields, path)
	}
	return planned, nil
}

// withoutKeys ends a path at its field, since a plan spells a map's key like an attribute.
func withoutKeys(fields []schema.Field, path addr.Path) addr.Path {
	for i, step := range path {
		if field := schema.Find(fields, step.Name); field != nil && !field.Kind.IsBlock() {
			return path[:i+1]
		} else if field != nil {
			fields = field.Fields
		}
	}
	return path
}

// marked appends the strings that a plan marks as sensitive.
func marked(found []string, v, marks value.Value) []string {
	if marks.True() {
		v.MapStrings(func(text string) string {
			if text != "" && !slices.Contains(found, text) {
				found = append(found, text)
			}
			return text
		})
	}
	for i, inner := range marks.Items() {
		found = marked(found, v.Index(i), inner)
	}
	for name, inner := range marks.Attrs() {
		found = marked(found, v.Attr(name), inner)
	}
	return found
}

// named appends the strings that stand under the name of a secret, and the documents that hold one.
func named(found []string, name string, v value.Value, isSecret func(name, text string) bool) []string {
	if document, ok := value.Document(v.Text()); ok {
		if inside := named(nil, "", document, isSecret); len(inside) > 0 {
			return append(append(found, v.Text()), inside...)
		}
	}
	if v.IsString() && len(v.Text()) >= secret.Shortest && isSecret(name, v.Text()) {
		return append(found, v.Text())
	}
	for _, item := range v.Items() {
		found = named(found, name, item, isSecret)
	}
	for key, attr := range v.Attrs() {
		if !strings.HasSuffix(key, "labels") {
			found = named(found, key, attr, isSecret)
		}
	}
	return found
}
