package render

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"gcedrift/reconcile"
)

func chatOf(t *testing.T, report *reconcile.Report) string {
	t.Helper()
	body := reportAs(t, "chat", report, Options{})
	var message map[string]string
	if err := json.Unmarshal([]byte(body), &message); err != nil || len(message) != 1 || len(message["text"]) > 4000 || len(body) > 32_000 {
		t.Fatalf("%v: want one text of at most 4,000 bytes, got %d:\n%s", err, len(message["text"]), body)
	}
	return message["text"]
}

func TestChatTellsTheNewsWorstFirst(t *testing.T) {
	golden(t, "chat.txt", chatOf(t, sampleReport(t))+"\n")
	large := chatOf(t, largeReport(t, 5000))
	wantAll(t, large, "*data-loss*", "more did not fit")
	if strings.Contains(large, "*change*") {
		t.Errorf("a lesser finding has taken the place of a worse:\n%s", large)
	}
}

func TestChangesDoNotCrowdAnOpenFirewallOutOfChat(t *testing.T) {
	report := largeReport(t, 500)
	report.Findings = append(only(report.Findings, func(f reconcile.Finding) bool { return f.Severity == reconcile.SeverityChange }),
		reconcile.Finding{Type: "google_compute_firewall", Object: "rule", Severity: reconcile.SeverityInfo, Exposure: "opens tcp"})
	wantAll(t, chatOf(t, report), "*exposed* `rule`", "more did not fit")
}

// The scheduled examples count on this.
func TestChatWithoutNewsIsOneLine(t *testing.T) {
	report := sampleReport(t)
	report.Complete, report.Errors, report.Resolved = true, nil, nil
	for i := range report.Findings {
		report.Findings[i].Baseline = "lasting"
	}
	if got := chatOf(t, report); strings.Contains(got, "\n") {
		t.Error(got)
	}
}

func TestChatMakesNoMentionOrLinkOfCloudText(t *testing.T) {
	active := regexp.MustCompile(`[<>&~]|[@#]\w|\w\.\w|:/|:\w+:|\]\(|\*evil|(^|\s)_|` + "```")
	for _, text := range []string{
		hostile, "<!channel> <@U1> <users/all> <https://evil.example|click> @here @@everyone #general _evil_ :evil: a.b.c.d mailto:x",
		strings.Repeat("\x00", 5000), strings.Repeat("a.", 5000), strings.Repeat("🙂<", 5000),
	} {
		report := poisoned(sampleReport(t))
		for i := range report.Findings {
			f := &report.Findings[i]
			f.Summary, f.Effect, f.Object, f.Root, f.AtRisk = text, text, text, text, []string{text}
			f.Address = new(`vm.a["` + text + `"]`)
		}
		got := chatOf(t, report)
		if found := active.FindAllString(got, -1); found != nil || !strings.Contains(got, "*data-loss*") {
			t.Errorf("%q is active, or the worst finding is missing:\n%s", found, got)
		}
	}
}
