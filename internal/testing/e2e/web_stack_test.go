package e2e

import (
	"testing"

	"gcedrift/internal/testing/testbed"
)

func TestWebStackChangedInSixPlaces(t *testing.T) {
	files := filesOf(t, "web-stack.txtar")
	bed := applied(t, testbed.Options{}, "-- main.tf --\n"+files["main.tf"])
	bed.Sh(files["change.sh"]).Expect(0)

	// The provider cannot change a proxy's keep-alive in place, and the rule follows its proxy.
	changed := actions{"google_compute_target_http_proxy.web": testbed.Replace}
	for _, kind := range []string{"health_check", "region_autoscaler", "backend_service", "url_map", "global_forwarding_rule", "router_nat"} {
		changed["google_compute_"+kind+".web"] = testbed.Update
	}
	bed.Plan().Expect(changed)
	expectPredicted(t, bed.Gcedrift("scan", "--format=json").Expect(2), changed)
	adoptAndProve(t, bed, "web-stack")
}

func TestWebStackBuiltByGcloudIsImported(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t, testbed.Options{})
	bed.Write(map[string]string{"main.tf": "resource \"google_compute_disk\" \"logs\" {\n  name = \"logs\"\n  size = 10\n}\n"})
	bed.Apply()
	bed.Sh(filesOf(t, "web-stack.txtar")["build.sh"]).Expect(0)

	bed.Gcedrift("adopt", "--unmanaged", "--import-blocks", "--write").Expect(0)
	adopted := bed.Read("adopted.tf")
	for _, kind := range []string{
		"instance_template", "health_check", "region_instance_group_manager", "backend_service", "url_map",
		"target_http_proxy", "global_address", "router",
	} {
		expectMentions(t, adopted, "google_compute_"+kind+".web.")
	}
	bed.Plan().ExpectEmpty()
	bed.Apply()
	expectSettled(t, bed)
	expectProposed(t, bed, "")
}
