package gcesim

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"
)

const (
	zoneA  = "projects/p/zones/us-central1-a/"
	region = "projects/p/regions/us-central1/"
	world  = "projects/p/global/"
)

func vmBody(name, nic string) string {
	return fmt.Sprintf(`{"name": %q, "machineType": "e2-small", "networkInterfaces": [%s], "disks": [{"boot": true, "autoDelete": true,
		"initializeParams": {"sourceImage": "projects/debian-cloud/global/images/family/debian-12"}}]}`, name, nic)
}

func do(t testing.TB, s *Sim, method, path, body string) doc {
	t.Helper()
	data, err := s.Do(method, path, body)
	if err != nil {
		t.Fatalf("%s %s: %v", method, path, err)
	}
	return mustDecode(data)
}

// withVM returns a cloud where the VM "web" holds the disk "data" and the address "front".
func withVM(t testing.TB) *Sim {
	s := New()
	do(t, s, "POST", region+"addresses", `{"name": "front", "address": "198.51.100.7"}`)
	do(t, s, "POST", zoneA+"instances", vmBody("web", `{"accessConfigs": [{"natIP": "198.51.100.7"}]}`))
	do(t, s, "POST", zoneA+"disks", `{"name": "data", "sizeGb": 20}`)
	do(t, s, "POST", zoneA+"instances/web/attachDisk", `{"source": "data"}`)
	return s
}

func expect(t *testing.T, d doc, want map[string]string) {
	t.Helper()
	for path, text := range want {
		var value any = d
		for step := range strings.SplitSeq(path, ".") {
			if items, isList := value.([]any); isList {
				i, _ := strconv.Atoi(step)
				value = items[i]
			} else {
				value = asDoc(value)[step]
			}
		}
		if got := (doc{"v": value}).str("v"); got != text {
			t.Errorf("%s = %q, want %q", path, got, text)
		}
	}
}

func TestFillsInWhatTheServiceDoes(t *testing.T) {
	s := withVM(t)
	vm := do(t, s, "GET", zoneA+"instances/web", "")
	expect(t, vm, map[string]string{
		"machineType":                    linkPrefix + zoneA + "machineTypes/e2-small",
		"disks.0.source":                 linkPrefix + zoneA + "disks/web",
		"disks.0.initializeParams":       "",
		"disks.1.deviceName":             "persistent-disk-1",
		"networkInterfaces.0.subnetwork": linkPrefix + region + "subnetworks/default",
		"networkInterfaces.0.networkIP":  "10.128.0.2",
		"scheduling.onHostMaintenance":   "MIGRATE",
	})
	if id, _ := strconv.ParseUint(vm.str("id"), 10, 64); id <= 1<<53 {
		t.Errorf("the id %d fits a float", id)
	}
	expect(t, do(t, s, "GET", zoneA+"disks/web", ""), map[string]string{
		"sourceImage": linkPrefix + "projects/debian-cloud/global/images/debian-12-bookworm-v20250101",
		"sizeGb":      "10",
		"users.0":     vm.str("selfLink"),
	})
	expect(t, do(t, s, "GET", region+"addresses/front", ""), map[string]string{"status": "IN_USE"})
	expect(t, do(t, s, "GET", "projects/debian-cloud/global/images/family/debian-12", ""), map[string]string{"name": "debian-12-bookworm-v20250101"})
	newer := s.PublishImage("debian-cloud", "debian-12")
	expect(t, do(t, s, "GET", "projects/debian-cloud/global/images/family/debian-12", ""), map[string]string{"selfLink": newer})
}

func TestRefusals(t *testing.T) {
	const web = "POST " + zoneA + "instances/web/"
	for name, test := range map[string]struct {
		calls  []string // "METHOD PATH BODY"; only the last is refused
		reason string
	}{
		"shrink":              {[]string{"POST " + zoneA + `disks/data/resize {"sizeGb": 10}`}, "invalid"},
		"resize a running VM": {[]string{web + `setMachineType {"machineType": "e2-medium"}`}, "resourceNotReady"},
		"disk in use":         {[]string{"DELETE " + zoneA + "disks/data"}, "resourceInUseByAnotherResource"},
		"address in use":      {[]string{"DELETE " + region + "addresses/front"}, "resourceInUseByAnotherResource"},
		"network in use":      {[]string{"DELETE " + world + "networks/default"}, "resourceInUseByAnotherResource"},
		"address taken":       {[]string{"POST " + zoneA + "instances " + vmBody("two", `{"accessConfigs": [{"natIP": "198.51.100.7"}]}`)}, "invalid"},
		"internal IP taken":   {[]string{"POST " + zoneA + "instances " + vmBody("two", `{"networkIP": "10.128.0.2"}`)}, "invalid"},
		"protected":           {[]string{web + "setDeletionProtection", "DELETE " + zoneA + "instances/web"}, "invalid"},
		"running boot disk":   {[]string{web + "detachDisk?deviceName=persistent-disk-0"}, "invalid"},
		"no boot disk":        {[]string{web + "stop", web + "detachDisk?deviceName=persistent-disk-0", web + "start"}, "invalid"},
		"duplicate":           {[]string{"POST " + zoneA + `disks {"name": "data"}`}, "alreadyExists"},
		"bad name":            {[]string{"POST " + zoneA + `disks {"name": "Data"}`}, "invalid"},
		"unknown zone":        {[]string{"GET projects/p/zones/us-east1-a/disks"}, "invalid"},
		"stale fingerprint":   {[]string{web + `setTags {"fingerprint": "old"}`}, "conditionNotMet"},
		"two writers":         {[]string{"POST " + zoneA + "instances " + vmBody("two", "{}"), "POST " + zoneA + `instances/two/attachDisk {"source": "data"}`}, "resourceInUseByAnotherResource"},
		"disk of other zone":  {[]string{`POST projects/p/zones/us-central1-b/disks {"name": "far"}`, web + `attachDisk {"source": "zones/us-central1-b/disks/far"}`}, "invalid"},
		"broken JSON":         {[]string{web + "setTags {"}, "parseError"},
	} {
		t.Run(name, func(t *testing.T) {
			s := withVM(t)
			var err error
			var before []byte
			for _, line := range test.calls {
				if err != nil {
					t.Fatalf("refused too early: %v", err)
				}
				before = do(t, s, "GET", zoneA+"disks", "").encode()
				parts := append(strings.SplitN(line, " ", 3), "")
				_, err = s.Do(parts[0], parts[1], parts[2])
			}
			if refusal := new(Error); !errors.As(err, &refusal) || refusal.Reason != test.reason {
				t.Errorf("got %v, want the reason %s", err, test.reason)
			}
			if after := do(t, s, "GET", zoneA+"disks", "").encode(); string(after) != string(before) {
				t.Errorf("a refused call changed the disks:\n%s\n%s", before, after)
			}
		})
	}
}

func TestRenameKeepsTheIDAndDeleteHonoursAutoDelete(t *testing.T) {
	s := withVM(t)
	id := do(t, s, "POST", zoneA+"instances/web/stop", "").str("targetId")
	do(t, s, "POST", zoneA+"instances/web/setName", `{"name": "www"}`)
	expect(t, do(t, s, "GET", zoneA+"instances/www", ""), map[string]string{"id": id, "networkInterfaces.0.accessConfigs.0.natIP": "198.51.100.7"})
	expect(t, do(t, s, "GET", zoneA+"disks/data", ""), map[string]string{"users": "[" + linkPrefix + zoneA + "instances/www]"})

	do(t, s, "DELETE", zoneA+"instances/www", "")
	if disks := do(t, s, "GET", zoneA+"disks", "").children("items"); len(disks) != 1 || disks[0].str("name") != "data" || disks[0].has("users") {
		t.Errorf("disks left: %v", disks)
	}
	expect(t, do(t, s, "GET", region+"addresses/front", ""), map[string]string{"status": "RESERVED", "users": ""})
}

func TestLineageAfterTheSnapshotIsGone(t *testing.T) {
	for forget, link := range map[bool]string{false: linkPrefix + world + "snapshots/copy", true: ""} {
		s := withVM(t)
		s.ForgetDeletedSnapshots(forget)
		op := do(t, s, "POST", zoneA+"disks/web/createSnapshot", `{"name": "copy"}`)
		snapshot := do(t, s, "GET", world+"snapshots/copy", "")
		expect(t, snapshot, map[string]string{"sourceDiskId": op.str("targetId"), "sourceDisk": op.str("targetLink")})
		do(t, s, "POST", zoneA+"disks", `{"name": "restored", "sourceSnapshot": "global/snapshots/copy"}`)
		do(t, s, "DELETE", world+"snapshots/copy", "")
		expect(t, do(t, s, "GET", zoneA+"disks/restored", ""), map[string]string{"sourceSnapshot": link, "sourceSnapshotId": snapshot.str("id"), "sourceImage": ""})
	}
}

func TestManagerKeepsItsSize(t *testing.T) {
	s := New()
	do(t, s, "POST", world+"instanceTemplates", `{"name": "t", "properties": `+vmBody("", `{"aliasIpRanges": [{"ipCidrRange": "/28"}]}`)+`}`)
	do(t, s, "POST", zoneA+"instanceGroupManagers", `{"name": "m", "instanceTemplate": "t", "targetSize": 1}`)
	first := do(t, s, "GET", zoneA+"instances", "").children("items")[0]
	expect(t, first, map[string]string{
		"metadata.items.1.value":                          "projects/" + projectNumber("p") + "/zones/us-central1-a/instanceGroupManagers/m",
		"networkInterfaces.0.aliasIpRanges.0.ipCidrRange": "10.128.15.224/28",
	})
	do(t, s, "DELETE", first.str("selfLink"), "")
	expect(t, do(t, s, "GET", zoneA+"instanceGroups/m", ""), map[string]string{"size": "1"})
	do(t, s, "POST", zoneA+"instanceGroupManagers/m/resize?size=3", "")
	if got := do(t, s, "POST", zoneA+"instanceGroups/m/listInstances", "").list("items"); len(got) != 3 {
		t.Errorf("members: %v", got)
	}
}

func BenchmarkSeed10000(b *testing.B) {
	for b.Loop() {
		s := New()
		do(b, s, "POST", region+"subnetworks/default/expandIpCidrRange", `{"ipCidrRange": "10.128.0.0/16"}`)
		for i := range 10_000 {
			do(b, s, "POST", zoneA+"instances", vmBody(fmt.Sprint("vm-", i), "{}"))
			do(b, s, "POST", zoneA+"disks", fmt.Sprintf(`{"name": "data-%d"}`, i))
		}
	}
}
