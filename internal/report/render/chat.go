package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gcedrift/internal/model/diag"
	"gcedrift/internal/report/render/markup"
	"gcedrift/reconcile"
)

// chatLimit is in bytes. Slack asks for at most 4,000 characters. Google Chat
// takes 32,000 bytes of JSON, in which no byte of text becomes more than six.
const chatLimit = 4000

// chatMessage has the one field that the webhooks of both services take. Google Chat refuses any that it does not know.
type chatMessage struct {
	Text string `json:"text"`
}

// chatReport is the verdict, and below it the news. Without news it is one line.
func chatReport(report *reconcile.Report, options Options) chatMessage {
	const mostErrors, lastLine = 3, 80
	s := sectionsOf(report)
	errors := each(report.Errors[:min(len(report.Errors), mostErrors)], func(problem reconcile.Problem) string {
		return "*error* " + chatText(problemText(problem))
	})
	isNew := func(finding reconcile.Finding) bool { return finding.Baseline == "new" }
	worst := slices.Concat(s.urgent, s.exposed)
	slices.SortStableFunc(worst, func(a, b reconcile.Finding) int { return cmp.Compare(chatRank(b), chatRank(a)) })
	news := slices.Concat(errors, each(worst, chatFinding),
		each(only(s.unmanaged, isNew), func(finding reconcile.Finding) string { return "*unmanaged* " + chatName(finding) }),
		each(options.Notes, func(note diag.Diagnostic) string { return "*note* " + chatText(note.String()) }),
		each(only(report.Resolved, needsAttention), func(finding reconcile.Finding) string { return "*resolved* " + chatName(finding) }),
	)
	text, left := "*gcedrift:* "+verdict(report), len(news)+len(report.Errors)-len(errors)
	for _, item := range news {
		if len(text)+len(item)+lastLine > chatLimit {
			break
		}
		text, left = text+"\n\n"+item, left-1
	}
	if left > 0 {
		text += fmt.Sprintf("\n\n%d more did not fit; the other reports have them all.", left)
	}
	return chatMessage{text}
}

// chatRank puts an open firewall just above the changes, so that many changed labels cannot crowd it out.
func chatRank(finding reconcile.Finding) int {
	if opensFirewall(finding) {
		return 2*reconcile.SeverityChange.Rank() + 1
	}
	return 2 * finding.Severity.Rank()
}

func chatFinding(finding reconcile.Finding) string {
	word := string(finding.Severity)
	if !needsAttention(finding) {
		word = "exposed"
	}
	lines := []string{"*" + word + "* " + chatName(finding), chatText(finding.Summary)}
	if finding.Address != nil {
		lines = append(lines, "Next apply: "+chatText(finding.Effect))
	}
	if len(finding.AtRisk) > 0 {
		lines = append(lines, "At risk: "+chatText(strings.Join(finding.AtRisk, "; ")))
	}
	if operations := history(finding); len(operations) > 0 {
		lines = append(lines, "Last change: "+chatText(operations[0]))
	}
	return strings.Join(lines, "\n")
}

func chatName(finding reconcile.Finding) string {
	if finding.Address == nil {
		return "`" + chatText(finding.Object) + "`"
	}
	return joinPresent(" in ", markup.ChatAddress(excerpt([]rune(*finding.Address), 0, chatPart)), chatText(siteOf(finding).name()))
}

// chatPart is the most characters of one text, so that no finding crowds out the rest.
const chatPart = 200

// chatText is at most twice chatPart in bytes, whatever its characters become.
func chatText(text string) string {
	for most := chatPart; ; most /= 2 {
		if shown := markup.Chat(excerpt([]rune(text), 0, most)); len(shown) <= 2*chatPart {
			return shown
		}
	}
}
