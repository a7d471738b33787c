package render

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"gcedrift/reconcile"
)

func TestBlocksReadAsHCL(t *testing.T) {
	const nic = `{"network": "default", "nic_type": "", "alias_ip_range": [], "access_config": [{"nat_ip": "(sensitive)"}, {}], "queue_count": 0}`
	report := sampleReport(t)
	report.Findings[0].Attributes = []reconcile.Attribute{
		{Path: "network_interface", IsBlock: true, Config: json.RawMessage(nic), State: json.RawMessage("[" + nic + "]")},
		{Path: "labels", Live: json.RawMessage(`{"a b": "${x}"}`)},
	}
	wantAll(t, reportAs(t, "text", report, Options{}), `{ "a b" = "$${x}" }`, `
  | network_interface
  |   configuration  network_interface {
  |                    network     = "default"
  |                    queue_count = 0
  |                    access_config {
  |                      nat_ip = (sensitive)
  |                    }
  |                    access_config {}
  |                  }
  |   state          (the same)
  |   live           (no such block)
`)
	wantAll(t, reportAs(t, "html", report, Options{}), "<td>network_interface {\n  network     = &#34;default&#34;\n")
}

func TestManyBlocksShowTheOneThatDiffers(t *testing.T) {
	rules := func(script string) json.RawMessage {
		var blocks []string
		for i := range 200 {
			blocks = append(blocks, fmt.Sprintf(`{"priority": %d}`, i))
		}
		blocks[150] = `{"script": "` + strings.Repeat("a", 300) + script + `"}`
		return json.RawMessage("[" + strings.Join(blocks, ",") + "]")
	}
	got := threeTexts(reconcile.Attribute{Path: "rule", Config: rules("OLD"), State: rules("OLD"), Live: rules("NEW")}, 50)
	if want := "rule {\n  script = ...aaaaaaaaaaaaaaaaNEW\" (305 characters)\n}\n# and 199 blocks that are the same in all three"; got[2] != want {
		t.Errorf("got %q", got[2])
	}
	got = threeTexts(reconcile.Attribute{Path: "rule", Live: rules("")}, 30)
	wantAll(t, got[2], "priority = 0\n", "# 540 more lines")
}

func TestAnyTextInABlockStaysHCL(t *testing.T) {
	text := strings.ToValidUTF8(hostile, "") + "${x} %{ if }"
	raw, _ := json.Marshal([]any{map[string]any{"name": text, "list": []string{text, text}, "map": map[string]string{text: text}}})
	shown := threeTexts(reconcile.Attribute{Path: "a[0].block", Live: raw}, 1000)[2]
	if _, diags := hclsyntax.ParseConfig([]byte(shown), "live", hcl.InitialPos); diags.HasErrors() {
		t.Errorf("%v:\n%s", diags, shown)
	}
}

func TestMissingHistoryIsToldOnce(t *testing.T) {
	report := sampleReport(t)
	for i := range report.Findings {
		report.Findings[i].History = []reconcile.Operation{}
	}
	for _, format := range []string{"text", "markdown", "html", "sarif"} {
		if n := strings.Count(reportAs(t, format, report, Options{}), "14 days"); n != 1 {
			t.Errorf("%s says it %d times", format, n)
		}
	}
}

func TestANewExposedObjectStandsOut(t *testing.T) {
	exposed := func(typeName, name, baseline string) reconcile.Finding {
		return reconcile.Finding{
			Type: typeName, Object: "projects/p/" + name, Kind: reconcile.KindUnmanaged, Severity: reconcile.SeverityInfo,
			Exposure: "faces out", Summary: name + " faces out", Baseline: baseline,
		}
	}
	report := &reconcile.Report{Complete: true, Findings: []reconcile.Finding{
		exposed("google_compute_instance", "old", "lasting"), exposed("google_compute_instance", "vm", "new"),
		exposed("google_compute_firewall", "rule", "new"),
	}}
	for _, format := range []string{"text", "markdown", "html", "chat"} {
		got := reportAs(t, format, report, Options{})
		wantAll(t, got, "2 exposed and unmanaged; 1 unmanaged")
		if rule, vm := strings.Index(got, "rule faces out"), strings.Index(got, "vm faces out"); rule < 0 || vm < rule {
			t.Errorf("%s does not tell of the firewall rule and then the VM:\n%.2000s", format, got)
		}
	}
}
