package e2e

import (
	"encoding/json"
	"maps"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/rogpeppe/go-internal/txtar"

	"gcedrift/internal/resource/gce"
	"gcedrift/internal/resource/schema"
	"gcedrift/internal/testing/testbed"
	"gcedrift/reconcile"
)

// filesOf reads an archive in testdata.
func filesOf(t *testing.T, name string) map[string]string {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	return files
}

// replayCalls makes API calls, given one a line as METHOD PATH BODY.
func replayCalls(bed *testbed.Bed, calls string) {
	for line := range strings.Lines(calls) {
		method, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		path, body, _ := strings.Cut(rest, " ")
		bed.API(method, path, body)
	}
}

// jsonOf decodes what a command printed with --format json.
func jsonOf[T any](t *testing.T, result testbed.Result) T {
	t.Helper()
	var decoded T
	if err := json.Unmarshal([]byte(result.Stdout), &decoded); err != nil {
		t.Fatalf("%v\n%s%s", err, result.Stdout, result.Stderr)
	}
	return decoded
}

func TestEveryTypeChangedOutside(t *testing.T) {
	t.Parallel()
	for version, parts := range map[string][]string{
		"3.51.0": {"main", "before-6"},
		"4.84.0": {"main", "before-6"},
		"7.33.0": {"main", "newest"},
	} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			release, err := schema.ParseVersion(version)
			if err != nil {
				t.Fatal(err)
			}
			bed, files := testbed.New(t, testbed.Options{Provider: version}), filesOf(t, "every-type.txtar")
			for _, part := range parts {
				bed.Write(map[string]string{part + ".tf": files[part+".tf"]})
			}
			bed.Apply()
			expectPredicted(t, bed.Gcedrift("scan", "--format=json").Expect(0), nil)

			for _, part := range parts {
				replayCalls(bed, files[part+".calls"])
			}
			plan, scan := bed.Plan(), bed.Gcedrift("scan", "--format=json").Expect(2)
			expectSameRefresh(t, bed, gce.ForRelease(release), plan)
			expectPredicted(t, scan, plan.Changes())

			adopt := bed.Gcedrift("adopt", "--write", "--script", "adopt.sh").Expect(0)
			bed.Sh("sh adopt.sh").Expect(0)
			bed.Plan().ExpectEmpty()
			expectPredicted(t, bed.Gcedrift("scan", "--format=json").Expect(0), nil)

			var adopted strings.Builder
			for _, part := range parts {
				adopted.Write(diff.Diff(part+".tf", []byte(files[part+".tf"]), part+".tf", []byte(bed.Read(part+".tf"))))
			}
			bed.Golden("testdata/every-type-"+version+".diff", adopted.String())
			expectNoLiveSecret(t, scan.Stdout, adopt.Stdout, adopt.Stderr, adopted.String())
			expectMentions(t, adopt.Stdout, "google_compute_firewall.ssh: the firewall rule was widened")
		})
	}
}

// expectPredicted compares the actions in a scan's JSON with those of a real plan.
func expectPredicted(t *testing.T, scan testbed.Result, planned actions) {
	t.Helper()
	report, predicted := jsonOf[reconcile.Report](t, scan), actions{}
	for _, finding := range report.Findings {
		if finding.Plan != reconcile.ActionNone {
			predicted[*finding.Address] = testbed.Action(strings.TrimSuffix(string(finding.Plan), "-with-stop"))
		}
	}
	both := maps.Clone(predicted)
	maps.Copy(both, planned)
	for address := range both {
		if predicted[address] != planned[address] {
			t.Errorf("%s: predicted %q, planned %q", address, predicted[address], planned[address])
		}
	}
	if len(report.NotChecked) > 0 {
		t.Errorf("not checked: %+v", report.NotChecked)
	}
}

// expectNoLiveSecret looks for the login key and the passwords that the calls put into metadata.
func expectNoLiveSecret(t *testing.T, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if strings.Contains(text, "AAAAlogin") || strings.Contains(text, "hunter2") {
			t.Errorf("a secret is in:\n%s", text)
		}
	}
}
