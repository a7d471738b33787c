package gce

import (
	"slices"

	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

func classicVPNGateway(schema.Version) schema.Type {
	return schema.Type{
		Name: "google_compute_vpn_gateway", Noun: "VPN gateway", Collection: "targetVpnGateways", Scope: "regions",
		Fields: []schema.Field{networkLink(), output("gateway_id", "id"), creationTime()},
	}
}

func haVPNGateway(v schema.Version) schema.Type {
	filledIn := func(name, api, usual, since string) schema.Field {
		if v.Before(since) {
			return schema.Field{Name: name}
		}
		return schema.Field{Name: name, Read: readOr(api, usual)}
	}
	isOverInterconnect := func(nic value.Value) bool { return !nic.Attr("interconnect_attachment").IsEmpty() }
	return schema.Type{
		Name: "google_compute_ha_vpn_gateway", Noun: "VPN gateway", Collection: "vpnGateways", Scope: "regions",
		Fields: []schema.Field{
			networkLink(),
			filledIn("stack_type", "stackType", "IPV4_ONLY", "4.63"),
			filledIn("gateway_ip_version", "gatewayIpVersion", "IPV4", "5.40"),
			{
				Name: "vpn_interfaces", Declare: func(c schema.Change) bool { return slices.ContainsFunc(c.Live.Items(), isOverInterconnect) },
				Fields: []schema.Field{{Name: "id"}, link("interconnect_attachment", schema.Path), {Name: "ip_address"}},
			},
		},
	}
}

func externalVPNGateway(schema.Version) schema.Type {
	return schema.Type{
		Name: "google_compute_external_vpn_gateway", Noun: "peer VPN gateway", Collection: "externalVpnGateways", Scope: "global",
		Fields: []schema.Field{{Name: "interface", API: "interfaces", Fields: []schema.Field{alwaysWritten("id")}}},
	}
}

func vpnTunnel(schema.Version) schema.Type {
	return schema.Type{
		Name: "google_compute_vpn_tunnel", Noun: "VPN tunnel", Collection: "vpnTunnels", Scope: "regions", Amend: generated,
		Fields: append(unreadSecret("shared_secret", nil),
			link("target_vpn_gateway", schema.NameOrPath),
			link("vpn_gateway", schema.NameOrPath),
			link("peer_external_gateway", schema.NameOrPath),
			link("peer_gcp_gateway", schema.NameOrPath),
			link("router", schema.NameOrPath),
			output("tunnel_id", "id"),
			creationTime(),
		),
	}
}
