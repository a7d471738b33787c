package runbook

import (
	"slices"
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/value"
	"gcedrift/internal/ops/gcloud"
	"gcedrift/internal/resource/gce"
	"gcedrift/internal/resource/schema"
)

// copyFlags are the flags that make a copy of a zonal object with this role.
func copyFlags(role schema.Role) schema.Flags { return gce.Newest().Having(role)[0].Gcloud.Create }

// flagsOf turns an object into flags. It refuses any setting that it does not know, rather than lose it.
func (s subject) flagsOf(what string, object value.Value, known schema.Flags) []string {
	flags, unknown := spell(object, known, "")
	for _, path := range unknown {
		s.refuse(diag.CannotMove, what+" has the setting "+path+", which the runbook cannot keep",
			"remove that setting first, or make the "+s.noun+" by hand and run gcedrift adopt")
	}
	return flags
}

func spell(object value.Value, known schema.Flags, prefix string) (flags, unknown []string) {
	for _, key := range object.Keys() {
		setting, path := object.Attr(key), prefix+key
		switch flag, isKnown := known[path]; {
		case flag.Usual != "" && setting.Text() == flag.Usual:
		case flag.Name != "" && (setting.Text() == "false" || !setting.IsEmpty()):
			flags = append(flags, gcloud.Spell(flag, setting))
		case isKnown || setting.IsEmpty() || setting.Text() == "0" || strings.HasSuffix(setting.Text(), "UNSPECIFIED"):
		case setting.IsObject():
			within, unknownWithin := spell(setting, known, path+".")
			flags, unknown = append(flags, within...), append(unknown, unknownWithin...)
		default:
			unknown = append(unknown, path)
		}
	}
	return flags, unknown
}

// settings are the flags of instances create.
type settings struct {
	// flags hold in any zone; placed, in the new one; former, in the old one.
	flags, placed, former []string
	// policies are the VM's schedules, as they are now.
	policies []string
}

func (m *mover) readSettings() {
	s := settings{flags: m.flagsOf("the VM", m.vm, copyFlags(schema.VM)), policies: m.vm.Attr("resourcePolicies").Texts()}
	if !m.vm.Get("confidentialInstanceConfig.confidentialInstanceType").IsEmpty() {
		// gcloud takes one or the other.
		s.flags = slices.DeleteFunc(s.flags, func(flag string) bool { return flag == "--confidential-compute" })
	}
	s.flags = append(append(s.flags, accountFlags(m.vm)...), m.attachmentFlags()...)
	for _, nic := range m.vm.Attr("networkInterfaces").Items() {
		placed, former := m.interfaceFlag(nic)
		s.placed, s.former = append(s.placed, placed), append(s.former, former)
	}
	s.placed, s.former = append(s.placed, m.placedPolicies(s.policies)...), append(s.former, policyFlags(s.policies)...)
	for _, policy := range s.policies {
		if found := m.cloud.Get(policy); !found.IsNull() && found.Attr("instanceSchedulePolicy").IsNull() {
			m.refuse(diag.CannotMove, "policy "+cloud.Name(policy)+" places the VM among others in its zone",
				"take the policy off the VM first")
		}
	}
	m.settings = s
}

func accountFlags(vm value.Value) []string {
	account := vm.Get("serviceAccounts.0")
	switch email := "--service-account=" + account.Attr("email").Text(); {
	case account.IsNull():
		return []string{"--no-service-account", "--no-scopes"}
	case account.Attr("scopes").IsEmpty():
		return []string{email, "--no-scopes"}
	default:
		return []string{email, gcloud.List("--scopes", account.Attr("scopes").Texts()...)}
	}
}

// placedPolicies name policies at the new place, where in another region they must have namesakes.
func (m *mover) placedPolicies(policies []string) []string {
	for _, policy := range policies {
		if m.changesRegion() && !m.cloud.Has(m.relocated(policy)) {
			m.refuse(diag.CannotMove, "policy "+cloud.Name(policy)+" is regional, and cannot move to "+cloud.RegionOf(m.Zone),
				"create a policy of that name there, or choose a zone of the same region")
		} else if m.changesRegion() {
			m.warn(diag.DiffersAfterMove, "Policy %s is regional. Its namesake in %s takes its place.", cloud.Name(policy),
				cloud.RegionOf(m.Zone))
		}
	}
	return policyFlags(policies)
}

func policyFlags(policies []string) []string {
	var names []string
	for _, policy := range policies {
		names = append(names, cloud.Name(policy))
	}
	if names == nil {
		return nil
	}
	return []string{gcloud.List("--resource-policies", names...)}
}
