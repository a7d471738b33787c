package gce_test

import (
	"testing"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/gce"
	"gcedrift/internal/resource/schema"
)

func TestWhatFacesTheInternet(t *testing.T) {
	const ssh = `"allowed": [{"IPProtocol": "tcp", "ports": ["22", "80"]}, {"IPProtocol": "icmp"}]`
	const match = `"match": {"srcIpRanges": ["::/0"], "layer4Configs": [{"ipProtocol": "all"}]}`
	version, _ := schema.ParseVersion("7.33.0")
	for _, c := range []struct{ typeName, api, want string }{
		{"firewall", ssh + `, "sourceRanges": ["10.0.0.0/8", "0.0.0.0/0"]`, "opens tcp:22,80 and icmp to the world (0.0.0.0/0)"},
		{"firewall", ssh + `, "sourceRanges": ["0.0.0.0/1", "128.0.0.0/1"]`, "opens tcp:22,80 and icmp to the world (0.0.0.0/1, 128.0.0.0/1)"},
		{"firewall", ssh + `, "sourceRanges": ["10.0.0.0/8", "35.235.240.0/20", "fc00::/7", "192.0.2.1"]`, ""},
		{"firewall", ssh + `, "sourceRanges": ["0.0.0.0/0"], "disabled": true`, ""},
		{"firewall", ssh + `, "sourceRanges": ["0.0.0.0/0"], "direction": "EGRESS"`, ""},
		{"firewall", `"denied": [{"IPProtocol": "all"}], "sourceRanges": ["0.0.0.0/0"]`, ""},
		{"network_firewall_policy_rule", match + `, "action": "allow"`, "opens every protocol to the world (::/0)"},
		{"region_network_firewall_policy_rule", match + `, "action": "deny"`, ""},
		{"instance", `"networkInterfaces": [{}]`, ""},
		{"instance", `"networkInterfaces": [{}, {"accessConfigs": [{"natIP": "192.0.2.1"}]}]`, "has an external address (192.0.2.1)"},
		{"instance", `"networkInterfaces": [{"ipv6AccessConfigs": [{"externalIpv6": "2001:db8::"}]}]`, "has an external address (2001:db8::)"},
		{"instance", `"networkInterfaces": [{"accessConfigs": [{"name": "nat"}]}]`, "has an external address when it runs"},
		{"address", `"address": "192.0.2.1", "addressType": "EXTERNAL"`, "has an external address (192.0.2.1)"},
		{"global_address", `"address": "10.0.0.1", "addressType": "INTERNAL"`, ""},
		{"global_forwarding_rule", `"IPAddress": "192.0.2.1", "loadBalancingScheme": "EXTERNAL_MANAGED"`, "has an external address (192.0.2.1)"},
		{"forwarding_rule", `"IPAddress": "10.0.0.1", "loadBalancingScheme": "INTERNAL"`, ""},
	} {
		api, err := value.FromJSON([]byte("{" + c.api + "}"))
		if err != nil {
			t.Fatal(err)
		}
		if got := gce.Exposure(gce.ForRelease(version).Type("google_compute_"+c.typeName), cloud.Object{API: api}); got != c.want {
			t.Errorf("%s {%s}: got %q, want %q", c.typeName, c.api, got, c.want)
		}
	}
}
