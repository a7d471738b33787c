package gce

import "testing"

func TestOnlyAWidenedFirewallIsWarnedOf(t *testing.T) {
	const ssh = `[{"protocol": "tcp", "ports": ["22"]}]`
	for _, test := range []struct {
		verdict, field, config, live string
		want                         bool
	}{
		{"allow", "source_ranges", `["10.0.0.0/8"]`, `["10.0.0.0/8", "0.0.0.0/0"]`, true},
		{"allow", "source_ranges", `["10.0.0.0/8"]`, `["10.1.0.0/16", "10.2.0.1"]`, false},
		{"deny", "source_ranges", `["10.0.0.0/8"]`, `["10.1.0.0/16"]`, true},
		{"deny", "source_ranges", `["10.0.0.0/8"]`, `["0.0.0.0/0"]`, false},
		{"allow", "target_tags", `["web"]`, `["web", "db"]`, true},
		{"allow", "target_tags", `["web"]`, `[]`, true},
		{"allow", "target_tags", `["web", "db"]`, `["web"]`, false},
		{"allow", "target_tags", `null`, `["web"]`, false},
		{"deny", "target_tags", `null`, `["web"]`, true},
		{"allow", "allow", ssh, `[{"protocol": "tcp", "ports": ["22", "80"]}]`, true},
		{"allow", "allow", ssh, `[{"protocol": "tcp"}]`, true},
		{"allow", "allow", ssh, `[{"protocol": "udp", "ports": ["22"]}]`, true},
		{"allow", "allow", `[{"protocol": "TCP", "ports": ["1-1024"]}]`, ssh, false},
		{"allow", "allow", `[{"protocol": "all"}]`, ssh, false},
		{"deny", "deny", `[{"protocol": "all"}]`, ssh, true},
		{"allow", "disabled", `true`, `false`, true},
		{"allow", "disabled", `null`, `true`, false},
		{"deny", "disabled", `null`, `true`, true},
		{"allow", "priority", `null`, `10`, true},
		{"deny", "priority", `null`, `10`, false},
	} {
		rule := func(setting string) string {
			return `{"` + test.verdict + `": ` + ssh + `, "` + test.field + `": ` + setting + `}`
		}
		advice := fieldAt(t, "7.33.0", "firewall."+test.field).Warn(changeOf(t, test.field, rule(test.config), rule(test.live)))
		if (advice != nil) != test.want {
			t.Errorf("%s rule, %s from %s to %s: %v", test.verdict, test.field, test.config, test.live, advice)
		}
	}
}
