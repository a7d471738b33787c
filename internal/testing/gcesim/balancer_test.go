package gcesim

import (
	"errors"
	"strings"
	"testing"
)

// run makes calls that are written one a line, as "METHOD PATH BODY" with the path within the project.
func run(t *testing.T, s *Sim, calls string) {
	t.Helper()
	for line := range strings.Lines(strings.TrimSpace(calls)) {
		method, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		path, body, _ := strings.Cut(rest, " ")
		do(t, s, method, "projects/p/"+path, body)
	}
}

func withBalancer(t *testing.T) *Sim {
	s := withVM(t)
	run(t, s, `
		POST zones/us-central1-a/instanceGroups {"name": "web"}
		POST global/healthChecks {"name": "web", "type": "HTTP", "httpHealthCheck": {}}
		POST global/backendServices {"name": "web", "healthChecks": ["web"], "backends": [{"group": "zones/us-central1-a/instanceGroups/web"}]}
		POST global/urlMaps {"name": "web", "defaultService": "global/backendServices/web"}
		POST global/targetHttpProxies {"name": "web", "urlMap": "web"}
		POST global/addresses {"name": "web"}
		POST global/forwardingRules {"name": "web", "target": "web", "portRange": "80", "IPAddress": "web", "labels": {"a": "b"}}
		POST regions/us-central1/addresses {"name": "nat"}
		POST regions/us-central1/routers {"name": "r", "network": "default"}
		PATCH regions/us-central1/routers/r {"nats": [{"name": "n", "natIpAllocateOption": "MANUAL_ONLY", "natIps": ["nat"], `+
		`"sourceSubnetworkIpRangesToNat": "ALL_SUBNETWORKS_ALL_IP_RANGES"}]}`)
	return s
}

func TestFillsInABalancer(t *testing.T) {
	s := withBalancer(t)
	get := func(path string) doc { return do(t, s, "GET", path, "") }
	expect(t, get(world+"healthChecks/web"), map[string]string{"httpHealthCheck.port": "80", "httpHealthCheck.requestPath": "/"})
	expect(t, get(world+"forwardingRules/web"), map[string]string{
		"portRange": "80-80", "IPProtocol": "TCP", "labels": "", "IPAddress": get(world + "addresses/web").str("address"),
		"target": linkPrefix + world + "targetHttpProxies/web",
	})
	expect(t, get(region+"routers/r"), map[string]string{"nats.0.type": "PUBLIC", "nats.0.udpIdleTimeoutSec": ""})

	run(t, s, `
		PATCH global/backendServices/web {"iap": {"enabled": true, "oauth2ClientSecret": "hunter2"}, "logConfig": {"enable": true}}
		PATCH global/backendServices/web {"logConfig": {"sampleRate": 0.5}, "enableCDN": true}`)
	expect(t, get(world+"backendServices/web"), map[string]string{
		"portName": "http", "backends.0.capacityScaler": "1", "logConfig.enable": "true", "logConfig.sampleRate": "0.5",
		"cdnPolicy.maxTtl": "86400", "iap.oauth2ClientSecret": "",
	})
	run(t, s, `
		PUT global/backendServices/web {"timeoutSec": 5}
		PATCH regions/us-central1/routers/r {"nats": []}
		DELETE global/forwardingRules/web`)
	expect(t, get(world+"backendServices/web"), map[string]string{"backends": "", "logConfig": "", "iap.enabled": "true"})
	expect(t, get(world+"addresses/web"), map[string]string{"status": "RESERVED"})
	expect(t, get(region+"addresses/nat"), map[string]string{"status": "RESERVED"})
}

func TestWhatABalancerUsesCannotBeDeleted(t *testing.T) {
	s := withBalancer(t)
	for _, path := range []string{
		zoneA + "instanceGroups/web", world + "healthChecks/web", world + "backendServices/web", world + "urlMaps/web",
		world + "targetHttpProxies/web", world + "addresses/web", region + "addresses/nat",
	} {
		var refusal *Error
		if _, err := s.Do("DELETE", path, ""); !errors.As(err, &refusal) || refusal.Reason != "resourceInUseByAnotherResource" {
			t.Errorf("DELETE %s: %v", path, err)
		}
	}
}

func TestAPeeringIsActiveWhileBothSidesHaveIt(t *testing.T) {
	s := New()
	state := func(want string) {
		t.Helper()
		expect(t, do(t, s, "GET", world+"networks/a", ""), map[string]string{"peerings.0.state": want})
	}
	run(t, s, `
		POST global/networks {"name": "a"}
		POST global/networks/a/addPeering {"networkPeering": {"name": "there", "network": "default"}}`)
	state("INACTIVE")
	run(t, s, `POST global/networks/default/addPeering {"name": "back", "peerNetwork": "a"}`)
	state("ACTIVE")
	run(t, s, `POST global/networks/default/removePeering {"name": "back"}`)
	state("INACTIVE")
}

func TestAnIAMPolicyShowsConditionsOnlyInVersion3(t *testing.T) {
	s := withVM(t)
	run(t, s, `POST zones/us-central1-a/instances/web/setIamPolicy {"policy": {"version": 3, "etag": "ACAB", "bindings": `+
		`[{"role": "roles/viewer", "members": ["user:Ada@example.com"], "condition": {"title": "never", "expression": "false"}}]}}`)
	expect(t, do(t, s, "GET", zoneA+"instances/web/getIamPolicy?optionsRequestedPolicyVersion=3", ""), map[string]string{
		"bindings.0.role": "roles/viewer", "bindings.0.members.0": "user:ada@example.com", "bindings.0.condition.title": "never",
	})
	old := do(t, s, "GET", zoneA+"instances/web/getIamPolicy", "").children("bindings")[0]
	if old.has("condition") || !strings.HasPrefix(old.str("role"), "roles/viewer_withcond_") {
		t.Errorf("version 1 shows %v", old)
	}
	if _, err := s.Do("POST", zoneA+"instances/web/setIamPolicy", `{"policy": {"etag": "ACAB"}}`); err == nil {
		t.Error("a stale etag was accepted")
	}
}

func TestAVMFromAMachineImageHasItsOwnDisksAndAddresses(t *testing.T) {
	s := withVM(t)
	run(t, s, `
		POST global/machineImages {"name": "saved", "sourceInstance": "zones/us-central1-a/instances/web"}
		POST zones/us-central1-a/instances {"name": "copy", "sourceMachineImage": "global/machineImages/saved"}`)
	expect(t, do(t, s, "GET", zoneA+"instances/copy", ""), map[string]string{
		"machineType": linkPrefix + zoneA + "machineTypes/e2-small", "sourceMachineImage": linkPrefix + world + "machineImages/saved",
		"disks.1.source": linkPrefix + zoneA + "disks/copy-1", "disks.1.diskSizeGb": "20", "networkInterfaces.0.networkIP": "10.128.0.3",
	})
}
