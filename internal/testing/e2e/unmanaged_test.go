package e2e

import (
	"path"
	"slices"
	"strings"
	"testing"

	"gcedrift/internal/testing/testbed"
	"gcedrift/reconcile"
)

// handMadeProject is a project with an untracked object of every listed type.
func handMadeProject(t *testing.T, version string) *testbed.Bed {
	t.Helper()
	bed, files := testbed.New(t, testbed.Options{Provider: version}), filesOf(t, "unmanaged.txtar")
	bed.Write(map[string]string{"main.tf": files["main.tf"]})
	bed.Apply()
	const zone, region = "--zone=" + testbed.Zone, "--region=" + testbed.Region
	bed.Gcloud("compute", "instance-templates", "create", "worker", "--machine-type=e2-small", "--labels=team=batch", "--provisioning-model=SPOT", "--metadata=startup-script=true")
	replayCalls(bed, files["made.calls"]+files["foreign.calls"])
	bed.Gcloud("compute", "instances", "create", "web", zone, "--machine-type=e2-small", "--tags=web", "--address=web")
	bed.Gcloud("compute", "resource-policies", "create", "snapshot-schedule", "nightly", region, "--daily-schedule", "--start-time=04:00", "--max-retention-days=14")
	bed.Gcloud("compute", "disks", "add-resource-policies", "data", zone, "--resource-policies=nightly")
	return bed
}

// shortNames gives each finding as its type, less the prefix, and its object's name.
func shortNames(findings []reconcile.Finding) []string {
	var names []string
	for _, finding := range findings {
		names = append(names, strings.TrimPrefix(finding.Type, "google_compute_")+" "+path.Base(finding.Object))
	}
	slices.Sort(names)
	return names
}

func expectProposed(t *testing.T, bed *testbed.Bed, filter string, want ...string) {
	t.Helper()
	var findings []reconcile.Finding
	result := bed.Gcedrift(append([]string{"adopt", "--unmanaged", "--format=json"}, strings.Fields(filter)...)...).Expect(0)
	for _, fix := range jsonOf[reconcile.Adoption](t, result).Fixes {
		findings = append(findings, fix.Finding)
	}
	if got := shortNames(findings); !slices.Equal(got, want) {
		t.Errorf("adopt --unmanaged %s proposes %q, want %q", filter, got, want)
	}
}

func TestUnmanagedObjectsWithImportBlocks(t *testing.T) {
	t.Parallel()
	bed := handMadeProject(t, "7.33.0")
	want := []string{
		"address db", "address web", "autoscaler workers", "disk data", "disk restored", "disk_resource_policy_attachment nightly",
		"firewall https", "global_address peering", "image golden-1", "instance db", "instance web", "instance_group databases",
		"instance_group_manager workers", "instance_template worker", "network lab", "project_metadata_item enable-oslogin",
		"region_disk shared", "region_instance_group_manager spread", "resource_policy nightly", "route via-db", "router edge",
		"snapshot before-upgrade", "subnetwork apps",
	}
	scan := bed.Gcedrift("scan", "--format=json").Expect(0)
	if got := shortNames(jsonOf[reconcile.Report](t, scan).Findings); !slices.Equal(got, want) {
		t.Errorf("scan lists %q, want %q", got, want)
	}
	if fixes := jsonOf[reconcile.Adoption](t, bed.Gcedrift("adopt", "--format=json").Expect(0)).Fixes; len(fixes) > 0 {
		t.Errorf("adopt proposes %d fixes without --unmanaged", len(fixes))
	}
	expectProposed(t, bed, "--name=web", "address web", "instance web")
	expectProposed(t, bed, "--type=google_compute_disk", "disk data", "disk restored")
	expectProposed(t, bed, "--label=team=db", "disk data", "instance db")
	expectProposed(t, bed, "--label=team=db --type=google_compute_instance", "instance db")

	adopt := bed.Gcedrift("adopt", "--unmanaged", "--import-blocks", "--write", "--format=json").Expect(0)
	bed.Golden("testdata/unmanaged-7.33.0.tf.golden", bed.Read("adopted.tf"))
	expectNoLiveSecret(t, scan.Stdout, adopt.Stdout, bed.Read("adopted.tf"))

	// An import leaves labels untracked, so the three labelled objects get an update that calls no API.
	announced := actions{}
	for _, fix := range jsonOf[reconcile.Adoption](t, adopt).Fixes {
		if strings.Contains(fix.Remains, "label") {
			announced[fix.Finding.Type+"."+path.Base(fix.Finding.Object)] = testbed.Update
		}
	}
	if len(announced) != 3 {
		t.Errorf("updates were announced for %v", announced)
	}
	bed.Plan().Expect(announced)
	bed.Gcedrift("scan").Expect(0)
	writes := len(bed.Sim.Writes(testbed.TerraformToken))
	bed.Apply()
	if made := bed.Sim.Writes(testbed.TerraformToken)[writes:]; len(made) > 0 {
		t.Errorf("the apply changed the cloud: %+v", made)
	}
	expectProposed(t, bed, "")
}

func TestUnmanagedObjectsWithImportCommands(t *testing.T) {
	t.Parallel()
	bed := handMadeProject(t, "4.84.0")
	bed.Gcedrift("adopt", "--unmanaged", "--write", "--script", "adopt.sh").Expect(0)
	bed.Golden("testdata/unmanaged-4.84.0.tf.golden", bed.Read("adopted.tf"))
	bed.Sh("sh adopt.sh").Expect(0)
	bed.Plan().ExpectEmpty()
	if findings := jsonOf[reconcile.Report](t, bed.Gcedrift("scan", "--format=json").Expect(0)).Findings; len(findings) > 0 {
		t.Errorf("scan still lists %q", shortNames(findings))
	}
}
