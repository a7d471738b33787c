package drift

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/resource/gce"
	"gcedrift/internal/resource/schema"
)

// Omission is a type, an attribute or an address that was not compared.
type Omission struct {
	Code                             diag.Code
	Type, Address, Attribute, Reason string
	// Feeds are the VMs and disks that a new value from Address would replace.
	Feeds []string
}

// omitted is an Omission that can key a map.
type omitted struct {
	Code                             diag.Code
	Type, Address, Attribute, Reason string
}

// Omissions lists what of this root was not compared.
func (a *Analysis) Omissions() []Omission {
	found := map[omitted]bool{}
	noteType := func(address addr.Instance) {
		if !address.Data && strings.HasPrefix(address.Type, "google_compute_") && a.byAddress[address] == nil && a.input.isTargeted(address) {
			found[omitted{Code: diag.TypeNotCompared, Type: address.Type, Reason: "this type is not compared"}] = true
		}
	}
	for address := range a.planner.entries {
		noteType(address)
	}
	for _, instance := range a.Evaluation.Instances {
		noteType(instance.Addr)
	}
	for _, unexpanded := range a.Evaluation.Unexpanded {
		found[omitted{Code: diag.UnknownValue, Address: unexpanded.Target.String(), Reason: unexpanded.Reason}] = true
	}
	for _, s := range a.Resources {
		if s.Instance == nil || !a.input.isTargeted(s.Addr) {
			continue
		}
		for _, attribute := range uncompared(s.Type.Fields, s.Instance.Args, "") {
			reason := s.Type.NotCompared[attribute]
			if reason == "" {
				reason = "this attribute is not known to gcedrift"
			}
			found[omitted{Code: diag.AttributeNotCompared, Type: s.Type.Name, Attribute: attribute, Reason: reason}] = true
		}
		if s.Comparison != nil {
			for _, path := range s.Comparison.Unevaluated {
				found[omitted{
					Code: diag.UnknownValue, Type: s.Type.Name, Address: s.Addr.Resource().String(), Attribute: path.String(),
					Reason: "its configured value cannot be worked out; the live value is as recorded",
				}] = true
			}
		}
	}
	omissions := a.doubtedSources()
	if caveat := a.ProviderCaveat(); caveat != "" {
		omissions = append(omissions, Omission{Code: diag.ProviderVersion, Reason: caveat})
	}
	for o := range found {
		omissions = append(omissions, Omission{Code: o.Code, Type: o.Type, Address: o.Address, Attribute: o.Attribute, Reason: o.Reason})
	}
	return slices.SortedFunc(slices.Values(omissions), func(x, y Omission) int {
		return slices.Compare([]string{x.Type, x.Address, x.Attribute}, []string{y.Type, y.Address, y.Attribute})
	})
}

// ProviderCaveat says that the locked provider is newer than the tables, or is "".
func (a *Analysis) ProviderCaveat() string {
	for _, release := range []Release{a.input.Google, a.input.GoogleBeta} {
		if locked := release.Version.String(); locked != "" && locked != gce.NewestRelease && release.Version.Since(gce.NewestRelease) {
			return fmt.Sprintf("provider %s is newer than %s, the last that gcedrift knows, and may plan otherwise", locked, gce.NewestRelease)
		}
	}
	return ""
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
