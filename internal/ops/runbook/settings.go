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

// flagsOf turns an object into flags. It refuses the move over any setting that
// it does not know, rather than lose it.
func (m *mover) flagsOf(what string, object value.Value, known schema.Flags, prefix string) (flags []string) {
	for _, key := range object.Keys() {
		setting, path := object.Attr(key), prefix+key
		switch flag, isKnown := known[path]; {
		case flag.Usual != "" && setting.Text() == flag.Usual:
		case flag.Name != "" && (setting.Text() == "false" || !setting.IsEmpty()):
			flags = append(flags, gcloud.Spell(flag, setting))
		case isKnown || setting.IsEmpty() || setting.Text() == "0" || strings.HasSuffix(setting.Text(), "UNSPECIFIED"):
		case setting.IsObject():
			flags = append(flags, m.flagsOf(what, setting, known, path+".")...)
		default:
			m.refuse(diag.CannotMove, what+" has the setting "+path+", which the runbook cannot keep",
				"remove that setting first, or move the VM by hand and run gcedrift adopt")
		}
	}
	return flags
}

// settings are the flags of instances create.
type settings struct {
	// flags hold in any zone; placed, in the new one; former, in the old one.
	flags, placed, former []string
	// policies are the VM's schedules, as they are now.
	policies []string
}

func (m *mover) settings() settings {
	s := settings{flags: m.flagsOf("the VM", m.vm, copyFlags(schema.VM), ""), policies: m.vm.Attr("resourcePolicies").Texts()}
	if !m.vm.Get("confidentialInstanceConfig.confidentialInstanceType").IsEmpty() {
		// gcloud takes one or the other.
		s.flags = slices.DeleteFunc(s.flags, func(flag string) bool { return flag == "--confidential-compute" })
	}
	s.flags = append(append(s.flags, m.accountFlags()...), m.attachmentFlags()...)
	for _, nic := range m.vm.Attr("networkInterfaces").Items() {
		placed, former := m.interfaceFlag(nic)
		s.placed, s.former = append(s.placed, placed), append(s.former, former)
	}
	s.placed, s.former = append(s.placed, m.policyFlags(s.policies, true)...), append(s.former, m.policyFlags(s.policies, false)...)
	for _, policy := range s.policies {
		if found := m.cloud.Get(policy); !found.IsNull() && found.Attr("instanceSchedulePolicy").IsNull() {
			m.refuse(diag.CannotMove, "policy "+cloud.Name(policy)+" places the VM among others in its zone",
				"take the policy off the VM first")
		}
	}
	return s
}

func (m *mover) accountFlags() []string {
	account := m.vm.Get("serviceAccounts.0")
	switch email := "--service-account=" + account.Attr("email").Text(); {
	case account.IsNull():
		return []string{"--no-service-account", "--no-scopes"}
	case account.Attr("scopes").IsEmpty():
		return []string{email, "--no-scopes"}
	default:
		return []string{email, gcloud.List("--scopes", account.Attr("scopes").Texts()...)}
	}
}

// policyFlags name policies, which in another region must have namesakes.
func (m *mover) policyFlags(policies []string, atNewPlace bool) []string {
	var names []string
	for _, policy := range policies {
		if atNewPlace && m.changesRegion() && !m.cloud.Has(m.relocated(policy)) {
			m.refuse(diag.CannotMove, "policy "+cloud.Name(policy)+" is regional, and cannot move to "+cloud.RegionOf(m.Zone),
				"create a policy of that name there, or choose a zone of the same region")
		} else if atNewPlace && m.changesRegion() {
			m.warn(diag.DiffersAfterMove, "Policy %s is regional. Its namesake in %s takes its place.", cloud.Name(policy),
				cloud.RegionOf(m.Zone))
		}
		names = append(names, cloud.Name(policy))
	}
	if names == nil {
		return nil
	}
	return []string{gcloud.List("--resource-policies", names...)}
}
