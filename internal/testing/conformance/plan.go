package conformance

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"gcedrift/internal/testing/testbed"
)

// realPlan is what Terraform would do.
type realPlan struct {
	actions map[string]testbed.Action
	// edited has the addresses that the plan gives the author's unapplied edit. It is true for those that get nothing else.
	edited map[string]bool
}

func (p *realPlan) findEdits(plan *tfjson.Plan) {
	p.edited = map[string]bool{}
	for _, resource := range plan.ResourceChanges {
		change, action := resource.Change, p.actions[resource.Address]
		switch {
		case strings.HasSuffix(resource.Name, "_planned") && action == testbed.Create:
			p.edited[resource.Address] = true
		case strings.Contains(toJSON(change.After), editedValue):
			p.edited[resource.Address] = action == testbed.Update && differsByEditAlone(change.Before, change.After, change.AfterUnknown)
		}
	}
}

func differsByEditAlone(before, after, unknown any) bool {
	if unknown == true {
		return true
	}
	switch after := after.(type) {
	case string:
		return before == strings.Replace(after, editedValue, appliedValue, 1) || (before == nil && after == "")
	case fields:
		was, _ := before.(fields)
		unknown, _ := unknown.(fields)
		for _, side := range []fields{was, after} {
			for key := range side {
				if !differsByEditAlone(was[key], after[key], unknown[key]) {
					return false
				}
			}
		}
		return true
	}
	return reflect.DeepEqual(before, after) || (isEmpty(before) && isEmpty(after))
}

func isEmpty(v any) bool { return slices.Contains([]string{"null", `""`, "[]", "{}"}, toJSON(v)) }

// of returns a scenario's actions, with or without those that only apply its edit.
func (p realPlan) of(s *scenario, withEdits bool) map[string]testbed.Action {
	own := map[string]testbed.Action{}
	for address, action := range p.actions {
		if scenarioOf(address) == s.id && (withEdits || !p.edited[address]) {
			own[address] = action
		}
	}
	return own
}

// namesIn reads the name of each object from a state.
func namesIn(t testbed.T, text string) map[string]string {
	var state struct {
		Resources []struct {
			Module, Type, Name string
			Instances          []struct {
				Key        json.RawMessage `json:"index_key"`
				Attributes struct{ Name string }
			}
		}
	}
	testbed.Check(t, json.Unmarshal([]byte(text), &state))
	names := map[string]string{}
	for _, resource := range state.Resources {
		for _, instance := range resource.Instances {
			address := strings.TrimPrefix(resource.Module+"."+resource.Type+"."+resource.Name, ".")
			if instance.Key != nil {
				address += "[" + string(instance.Key) + "]"
			}
			names[address] = instance.Attributes.Name
		}
	}
	return names
}
