package drift

import (
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/addr"
	"gcedrift/internal/schema"
)

// Omission is a type, an attribute or an address that was not compared.
type Omission struct{ Type, Address, Attribute, Reason string }

// Omissions lists what of this root was not compared.
func (a *Analysis) Omissions() []Omission {
	found := map[Omission]bool{}
	noteType := func(address addr.Instance) {
		if !address.Data && strings.HasPrefix(address.Type, "google_compute_") && a.byAddress[address] == nil && a.input.isTargeted(address) {
			found[Omission{Type: address.Type, Reason: "this type is not compared"}] = true
		}
	}
	for address := range a.planner.entries {
		noteType(address)
	}
	for _, instance := range a.Evaluation.Instances {
		noteType(instance.Addr)
	}
	for _, unexpanded := range a.Evaluation.Unexpanded {
		found[Omission{Address: unexpanded.Target.String(), Reason: unexpanded.Reason}] = true
	}
	for _, s := range a.Subjects {
		if s.Instance == nil || !a.input.isTargeted(s.Addr) {
			continue
		}
		for _, attribute := range uncompared(s.Type.Fields, s.Instance.Args, "") {
			reason := s.Type.NotCompared[attribute]
			if reason == "" {
				reason = "this attribute is not known to gcedrift"
			}
			found[Omission{Type: s.Type.Name, Attribute: attribute, Reason: reason}] = true
		}
		for _, trigger := range s.Instance.ReplaceTriggeredBy {
			if a.byAddress[trigger] == nil {
				found[Omission{
					Type: s.Type.Name, Address: s.Addr.Resource().String(), Attribute: "replace_triggered_by",
					Reason: "whether " + trigger.Resource().String() + " would change is not worked out",
				}] = true
			}
		}
		if s.Comparison != nil {
			for _, path := range s.Comparison.Unevaluated {
				found[Omission{
					Type: s.Type.Name, Address: s.Addr.Resource().String(), Attribute: path.String(),
					Reason: "its configured value cannot be worked out; the live value is as recorded",
				}] = true
			}
		}
	}
	return slices.SortedFunc(maps.Keys(found), func(x, y Omission) int {
		return slices.Compare([]string{x.Type, x.Address, x.Attribute}, []string{y.Type, y.Address, y.Attribute})
	})
}

// uncompared lists the arguments that no field describes, by dotted path.
func uncompared(fields []schema.Field, arguments map[string]cty.Value, prefix string) []string {
	var paths []string
	for name, argument := range arguments {
		field := schema.Find(fields, name)
		argument, _ = argument.Unmark()
		switch {
		case argument.IsNull() || name == "timeouts":
		case field == nil:
			paths = append(paths, prefix+name)
		case field.Kind.IsBlock() && argument.IsKnown() && argument.Type().IsTupleType():
			for _, block := range argument.AsValueSlice() {
				if block, _ = block.Unmark(); block.IsKnown() && !block.IsNull() && block.Type().IsObjectType() {
					paths = append(paths, uncompared(field.Fields, block.AsValueMap(), prefix+name+".")...)
				}
			}
		}
	}
	return paths
}
