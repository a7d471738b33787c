package e2e

import (
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gcedrift/internal/testing/apisim"
	"gcedrift/internal/testing/testbed"
	"gcedrift/reconcile"
)

const (
	recordSets      = "/dns/v1/projects/demo-project/managedZones/shop/rrsets/"
	buckets         = "/storage/v1/b/"
	serviceAccounts = "/iam/v1/projects/demo-project/serviceAccounts/"
	policies        = "/cloudresourcemanager/v1/projects/"
	accountDomain   = "@demo-project.iam.gserviceaccount.com"
)

// bedWithServices has applied a root, and returns a way to change the other APIs.
func bedWithServices(t *testing.T, options testbed.Options, archive string) (*testbed.Bed, func(method, path, body string)) {
	t.Helper()
	bed, services := testbed.New(t, options), apisim.New()
	server := httptest.NewServer(services)
	t.Cleanup(server.Close)
	for name, url := range apisim.Endpoints(server.URL) {
		bed.Setenv(name, url)
	}
	text, err := os.ReadFile("testdata/plan/" + archive + ".txtar")
	testbed.Check(t, err)
	bed.WriteTxtar(string(text))
	bed.Apply()
	return bed, func(method, path, body string) {
		t.Helper()
		testbed.Check(t, services.Do(method, path, body))
	}
}

func expectPlanFindings(t *testing.T, output string, want ...string) reconcile.Report {
	t.Helper()
	var report reconcile.Report
	testbed.Check(t, json.Unmarshal([]byte(output), &report))
	var got []string
	for _, f := range report.Findings {
		if f.Address != nil {
			got = append(got, fmt.Sprintf("%s %s %s %s", *f.Address, f.Kind, f.Plan, f.Severity))
		}
	}
	slices.Sort(got)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("findings (-want +got):\n%s\n%s", diff, output)
	}
	return report
}

func expectText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func TestPlanAdoptsTypesWithoutTables(t *testing.T) {
	t.Parallel()
	bed, change := bedWithServices(t, testbed.Options{}, "services")
	change("PATCH", recordSets+"www.example.com./A", `{"ttl": 60, "rrdatas": ["192.0.2.2", "192.0.2.3"]}`)
	change("PATCH", recordSets+"api.example.com./A", `{"rrdatas": ["192.0.2.99"]}`)
	change("PATCH", buckets+"shop-logs", `{"labels": {"team": "data", "tier": null}, "lifecycle": {"rule": [
		{"action": {"type": "SetStorageClass", "storageClass": "NEARLINE"}, "condition": {"age": 30}},
		{"action": {"type": "Delete"}, "condition": {"age": 730}}]}}`)
	change("PATCH", buckets+"shop-assets", `{"storageClass": "COLDLINE", "cors": [{"origin": ["*"], "method": ["GET"]}],
		"lifecycle": {"rule": [{"action": {"type": "Delete"}, "condition": {"isLive": false, "numNewerVersions": 3}}]}}`)
	change("PATCH", serviceAccounts+"deployer"+accountDomain,
		`{"updateMask": "display_name,description", "serviceAccount": {"displayName": "Releases"}}`)
	change("POST", serviceAccounts+"backups"+accountDomain+":disable", "")
	change("POST", policies+"demo-project:setIamPolicy", `{"policy": {"bindings": [{"role": "roles/viewer", "members": [
		"user:ann@example.com", "group:ops@example.com",
		"serviceAccount:deployer`+accountDomain+`", "serviceAccount:backups`+accountDomain+`"]}]}}`)
	change("POST", policies+"sandbox-project:setIamPolicy",
		`{"policy": {"bindings": [{"role": "roles/editor", "members": ["user:ann@example.com", "user:cy@example.com"]}]}}`)
	bed.API("POST", "zones/"+testbed.Zone+"/disks/data/resize", `{"sizeGb": "20"}`)

	plain := bed.Gcedrift("scan").Expect(2).Stdout
	if last := "9 other resources were not compared; --plan would compare them.\n"; !strings.HasSuffix(plain, last) {
		t.Errorf("a plain scan does not end in %q:\n%s", last, plain)
	}
	want := []string{
		"google_compute_disk.data changed replace data-loss",
		`google_dns_record_set.host["api"] changed update change`,
		"google_dns_record_set.www changed update change",
		"google_project_iam_binding.viewers changed update change",
		"google_project_iam_policy.sandbox changed update change",
		"google_service_account.backup changed update change",
		"google_service_account.deploy changed update change",
		"google_storage_bucket.assets changed update change",
		"google_storage_bucket.logs changed update change",
	}
	saved := bed.Plan()
	bed.Write(map[string]string{"../plan.json": saved.JSON()})
	report := expectPlanFindings(t, bed.Gcedrift("scan", "--plan-file", "../plan.json", "--format", "json").Expect(2).Stdout, want...)
	if root := report.Roots[0]; root.Compared != 10 || root.NotCompared != 0 || len(report.Disagreements) > 0 {
		t.Errorf("the root is %+v, with the disagreements %v", root, report.Disagreements)
	}
	targeted := bed.Gcedrift("scan", "--plan-file", "../plan.json", "--target", "google_dns_record_set.www")
	bed.Golden("testdata/plan/services.scan", targeted.Expect(2).Stdout)

	bed.Golden("testdata/plan/services.adopt", bed.Gcedrift("adopt", "--plan", "--write", "--script", "adopt.sh").Expect(0).Stdout)
	expectText(t, bed.Gcedrift("scan", "--plan-file", saved.Path).Expect(1).Stderr, "main.tf has changed since")
	bed.Sh("sh adopt.sh").Expect(0)
	bed.Plan().ExpectEmpty()
	expectText(t, bed.Gcedrift("scan", "--plan-file", saved.Path).Expect(1).Stderr, "it was made from serial")
}

func TestPlanJudgesThreeValuesAndOverrulesTheTables(t *testing.T) {
	t.Parallel()
	bed, change := bedWithServices(t, testbed.Options{OpenTofu: true}, "judgements")
	change("PATCH", recordSets+"six.example.com./AAAA", `{"rrdatas": ["2001:db8::1"]}`)
	bed.Apply("-refresh-only")
	// With an inventory from before the disk grew, the tables are wrong about it.
	bed.Gcedrift("snapshot", "--output", "../old.json").Expect(0)
	bed.API("POST", "zones/"+testbed.Zone+"/disks/data/resize", `{"sizeGb": "20"}`)
	for _, name := range []string{"both", "theirs", "ignored"} {
		change("PATCH", recordSets+name+".example.com./A", `{"ttl": 7}`)
	}
	change("DELETE", recordSets+"gone.example.com./A", "")
	change("PATCH", recordSets+"proof.example.com./TXT", `{"rrdatas": ["\"second-hidden-value\""]}`)
	change("PATCH", recordSets+"six.example.com./AAAA", `{"rrdatas": ["2001:db8::2"]}`)

	flags := []string{"--plan", "--var", "ttl=200", "--inventory", "../old.json", "--format", "json"}
	scan := bed.Gcedrift(append([]string{"scan"}, flags...)...).Expect(2).Stdout
	const record = "module.records.google_dns_record_set.a"
	report := expectPlanFindings(t, scan,
		"google_compute_disk.data changed replace data-loss",
		"google_dns_record_set.ignored changed none info",
		"google_dns_record_set.proof changed update change",
		"google_dns_record_set.six changed update change",
		record+`["both"] conflict update change`,
		record+`["gone"] deleted create change`,
		record+`["mine"] pending update info`,
		record+`["theirs"] changed update change`,
		"terraform_data.marker hazard replace outage",
	)
	expectText(t, fmt.Sprint(report.Disagreements),
		"google_compute_disk with provider 7.33.0: gcedrift predicts none, the plan has replace (size)")

	output := bed.Gcedrift(append([]string{"adopt", "--write", "--partial"}, flags...)...).Expect(0).Stdout
	var adoption reconcile.Adoption
	testbed.Check(t, json.Unmarshal([]byte(output), &adoption))
	var refused []string
	for _, refusal := range adoption.Refusals {
		refused = append(refused, *refusal.Finding.Address)
	}
	if want := []string{"google_dns_record_set.proof", record + `["both"]`, record + `["gone"]`}; !slices.Equal(refused, want) {
		t.Errorf("refused are %v, want %v\n%s", refused, want, output)
	}
	if strings.Contains(scan+output, "hidden-value") || strings.Contains(bed.Read("main.tf"), "second-hidden") {
		t.Errorf("a secret got out:\n%s\n%s", scan, output)
	}
	saved := bed.Plan("-var=ttl=200")
	saved.Expect(map[string]testbed.Action{
		"google_dns_record_set.proof": testbed.Update, "terraform_data.marker": testbed.Replace,
		record + `["both"]`: testbed.Update, record + `["gone"]`: testbed.Create, record + `["mine"]`: testbed.Update,
	})

	bed.Write(map[string]string{"../plan.json": saved.JSON()})
	expectText(t, bed.Gcedrift("scan", "--plan-file", "../plan.json").Expect(1).Stderr, "another value of var.ttl")
	bed.Write(map[string]string{"main.tf": strings.Replace(bed.Read("main.tf"), `type         = "TXT"`, `kind         = "TXT"`, 1)})
	expectText(t, bed.Gcedrift("scan", "--plan-file", "../plan.json", "--var", "ttl=200").Expect(1).Stderr, "another configuration")
	expectText(t, bed.Gcedrift("scan", "--plan", "--recursive").Expect(1).Stdout, "the real plan failed", "Unsupported argument", "Incomplete")
}
