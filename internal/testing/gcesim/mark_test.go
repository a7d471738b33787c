package gcesim

import (
	"strings"
	"testing"
)

func TestAMarkGrowsWhileTheVMRunsAndCopiesCarryIt(t *testing.T) {
	s := withVM(t)
	do(t, s, "POST", zoneA+"disks/data/createSnapshot", `{"name": "early"}`)
	do(t, s, "POST", zoneA+"instances/web/stop", "")
	early, stopped := s.Mark(world+"snapshots/early"), s.Mark(zoneA+"disks/data")
	if early == "" || early == stopped || !strings.HasPrefix(stopped, early) {
		t.Errorf("a snapshot of the running VM has %q, and the stopped disk %q", early, stopped)
	}
	do(t, s, "POST", zoneA+"instances/web/setTags", `{"items": ["a"]}`)
	do(t, s, "POST", zoneA+"disks/data/createSnapshot", `{"name": "late"}`)
	do(t, s, "POST", zoneA+"disks", `{"name": "copy", "sourceSnapshot": "global/snapshots/late"}`)
	do(t, s, "POST", zoneA+"instances/web/start", "")
	if copied, ran := s.Mark(zoneA+"disks/copy"), s.Mark(zoneA+"disks/data"); copied != stopped || ran == stopped {
		t.Errorf("the stopped disk had %q; its copy has %q, and it has %q after a start", stopped, copied, ran)
	}
	do(t, s, "DELETE", zoneA+"disks/copy", "")
	do(t, s, "POST", zoneA+"disks", `{"name": "copy"}`)
	if blank := s.Mark(zoneA + "disks/copy"); blank != "" {
		t.Errorf("a blank disk has %q", blank)
	}
}

func TestAQuotaIsReportedAndEnforced(t *testing.T) {
	s := withVM(t)
	s.SetQuota("p", "us-central1", "DISKS_TOTAL_GB", 40)
	expect(t, do(t, s, "GET", "projects/p/regions/us-central1", ""), map[string]string{"quotas.0.usage": "30", "quotas.0.limit": "40"})
	if _, err := s.Do("POST", zoneA+"disks", `{"name": "big", "sizeGb": 11}`); err == nil || !strings.Contains(err.Error(), "quotaExceeded") {
		t.Errorf("a disk beyond the quota: %v", err)
	}
	do(t, s, "POST", zoneA+"disks", `{"name": "fits", "sizeGb": 10}`)
	do(t, s, "POST", "projects/p/zones/us-east1-b/disks", `{"name": "elsewhere", "sizeGb": 100}`)
}
