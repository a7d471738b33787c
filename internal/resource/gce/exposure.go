package gce

import (
	"net/netip"
	"slices"
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

// Exposure says how a live object faces the internet, in words that follow its name. It is "" if it does not.
func Exposure(t *schema.Type, object cloud.Object) string {
	api := object.API
	switch t.Name {
	case "google_compute_firewall":
		return openTo(api, api.Attr("sourceRanges"), api.Attr("allowed"), "IPProtocol")
	case "google_compute_network_firewall_policy_rule", "google_compute_region_network_firewall_policy_rule":
		if api.Attr("action").Text() == "allow" {
			return openTo(api, api.Get("match.srcIpRanges"), api.Get("match.layer4Configs"), "ipProtocol")
		}
	case "google_compute_instance":
		return externalAddresses(api)
	case "google_compute_address", "google_compute_global_address":
		if api.Attr("addressType").Text() != "INTERNAL" {
			return hasExternal(api.Attr("address").Text())
		}
	case "google_compute_forwarding_rule", "google_compute_global_forwarding_rule":
		if strings.HasPrefix(api.Attr("loadBalancingScheme").Text(), "EXTERNAL") {
			return hasExternal(api.Attr("IPAddress").Text())
		}
	}
	return ""
}

func openTo(rule, sources, protocols value.Value, protocolKey string) string {
	world := slices.DeleteFunc(slices.Clone(sources.Texts()), func(source string) bool { return !isMuchOfTheInternet(source) })
	if rule.Attr("disabled").True() || rule.Attr("direction").Text() == "EGRESS" || len(world) == 0 || protocols.IsEmpty() {
		return ""
	}
	var opened []string
	for _, protocol := range protocols.Items() {
		name := protocol.Attr(protocolKey).Text()
		if name == "all" {
			name = "every protocol"
		}
		opened = append(opened, strings.TrimSuffix(name+":"+strings.Join(protocol.Attr("ports").Texts(), ","), ":"))
	}
	return "opens " + strings.Join(opened, " and ") + " to the world (" + strings.Join(world, ", ") + ")"
}

// isMuchOfTheInternet holds for a range wider than any private one, since two halves are as open as 0.0.0.0/0.
func isMuchOfTheInternet(source string) bool {
	const widestPrivate = 7 // fc00::/7
	prefix, err := netip.ParsePrefix(source)
	return err == nil && prefix.Bits() < widestPrivate
}

func externalAddresses(vm value.Value) string {
	var addresses []string
	for _, nic := range vm.Attr("networkInterfaces").Items() {
		for _, access := range slices.Concat(nic.Attr("accessConfigs").Items(), nic.Attr("ipv6AccessConfigs").Items()) {
			addresses = append(addresses, access.Attr("natIP").Or(access.Attr("externalIpv6")).Text())
		}
	}
	if len(addresses) == 0 {
		return ""
	}
	return hasExternal(strings.Join(slices.DeleteFunc(addresses, func(address string) bool { return address == "" }), ", "))
}

// hasExternal takes "" for the ephemeral address of a VM that is stopped.
func hasExternal(address string) string {
	if address == "" {
		return "has an external address when it runs"
	}
	return "has an external address (" + address + ")"
}
