package rewrite

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/eval"
)

// providerFaults compares each pair of providers that an instance has before and after the edits.
func (v *verifier) providerFaults(after *eval.Result) []fault {
	var faults []fault
	seen := map[[2]*eval.Provider]bool{}
	for _, before := range v.before.Instances {
		now := after.Instance(before.Addr)
		if now == nil || seen[[2]*eval.Provider{before.Provider, now.Provider}] {
			continue
		}
		seen[[2]*eval.Provider{before.Provider, now.Provider}] = true
		comparison{differ: func(path addr.Path, _ cty.Value) {
			if why := v.againstSetting(before.Provider, now.Provider, path, after); why.given() {
				faults = append(faults, fault{reason: why, body: before.Provider.Body(), path: path})
			}
		}}.compare(cty.ObjectVal(before.Provider.Args), cty.ObjectVal(now.Provider.Args), nil)
	}
	return faults
}

// againstSetting says why a provider's setting may not change. A default label
// may go, and a zone or region may change if no instance takes its own from there.
func (v *verifier) againstSetting(before, now *eval.Provider, path addr.Path, after *eval.Result) reason {
	why := reason{kind: changesProvider, path: path.String(), name: before.Name}
	switch name := path[0].Name; {
	case name == defaultLabels && len(path) == 2:
		if before.Alias != now.Alias || v.goals.unwanted[inheritedLabel{before, keyText(path[1])}] {
			return reason{}
		}
	case name == "zone" || name == "region":
		inheritor := slices.IndexFunc(after.Instances, func(i *eval.Instance) bool {
			return i.Provider == now && v.inherits(i, name) && !v.asksToInherit(i, name)
		})
		if inheritor < 0 {
			return reason{}
		}
		why.resource = after.Instances[inheritor].Addr
	}
	return why
}

// asksToInherit reports whether an instance's goal is the setting that its provider now has.
func (v *verifier) asksToInherit(instance *eval.Instance, name string) bool {
	g, setting := v.goals.byAddr[instance.Addr], orNull(instance.Provider.Args[name])
	if instance.Addr.Data {
		return v.settled != nil && setting.IsKnown() && v.settled(instance.Addr, addr.Path{}.Attr(name), setting)
	}
	return g != nil && g.refusal == nil && !isDrop(g.Goal) && orNull(instance.Args[name]).IsNull() &&
		!valueIn(g.want, addr.Path{}.Attr(name)).IsNull() && equal(valueIn(g.want, addr.Path{}.Attr(name)), setting)
}

func (v *verifier) inherits(instance *eval.Instance, name string) bool {
	if !orNull(instance.Args[name]).IsNull() || !orNull(instance.Args["location"]).IsNull() {
		return false
	}
	// The provider's zone also gives the region, where that is not set.
	impliesRegion := name == "zone" && orNull(instance.Provider.Args["region"]).IsNull()
	if v.resolver == nil {
		return true
	}
	object, complete := v.resolver.Resolve(instance, []string{name, "region", "location"})
	attributes := entries(object)
	has := func(name string) bool { return !orNull(attributes[name]).IsNull() }
	if impliesRegion && has("region") && orNull(instance.Args["region"]).IsNull() && !sameRegion(v.before.Instance(instance.Addr), instance) {
		return true
	}
	return !complete || has(name) || has("location")
}

// sameRegion reports whether two evaluations' provider zones share a region.
func sameRegion(before, now *eval.Instance) bool {
	if before == nil {
		return false
	}
	old, _ := eval.TextOf(orNull(before.Provider.Args["zone"]))
	zone, _ := eval.TextOf(orNull(now.Provider.Args["zone"]))
	return strings.HasPrefix(zone, old[:strings.LastIndex(old, "-")+1])
}
