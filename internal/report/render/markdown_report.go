package render

import (
	"bytes"
	"fmt"

	"gcedrift/internal/report/render/markup"
	"gcedrift/reconcile"
)

// The limits are in bytes, of which a character has at least one.
const (
	// commentLimit is GitHub's 65,536, less room for a caller's own lines.
	commentLimit = 64_000
	// sectionReserve is what each section can count on, whatever comes before it.
	sectionReserve = 3_000
	// sectionFrame covers a section's title and its line about what was left out.
	sectionFrame = 300
)

// section is a part of the page that gives up its last items when room runs out.
type section struct {
	title string
	// folded sections open on a click.
	folded bool
	items  []string
}

func markdownReport(out *bytes.Buffer, report *reconcile.Report, options Options) {
	fmt.Fprintf(out, "## gcedrift scan\n\n**%s**\n\n", markup.Markdown(verdict(report)))
	s := sectionsOf(report)
	problems := section{title: "Could not be read", items: each(report.Errors, func(problem reconcile.Problem) string {
		return listItem(problemText(problem))
	})}
	problems.write(out, 2*sectionReserve)

	rest := []section{
		{title: "More that need attention"},
		{title: "Next, preview the fix", items: each(adoptCommands(report, options), func(command string) string {
			return "- " + markup.Code(markup.Command(command)) + "\n"
		})},
		{title: "Notes", items: each(options.Notes, listItem)},
		{"Lasting since the baseline", true, each(s.lasting, briefItem)},
		{"Resolved since the baseline", true, each(report.Resolved, briefItem)},
		{"For information", true, each(s.info, briefItem)},
		{"Unmanaged", true, each(s.unmanaged, func(finding reconcile.Finding) string { return "- " + markup.Code(finding.Object) + "\n" })},
		{"Ignored", true, groupItems(ignoredGroups(report))},
		{"Not checked", true, groupItems(notCheckedGroups(report))},
	}
	detailed := writeDetails(out, s.urgent, commentLimit-reserve(rest))
	rest[0].items = each(s.urgent[detailed:], briefItem)
	for i, part := range rest {
		part.write(out, commentLimit-out.Len()-reserve(rest[i+1:]))
	}
}

// writeDetails describes the worst findings in full, and says how many. If not
// all fit below end, it leaves half of the room for a line about the others.
func writeDetails(out *bytes.Buffer, findings []reconcile.Finding, end int) int {
	half := (out.Len() + end) / 2
	cutAt, cutCount := out.Len(), 0
	for i, finding := range findings {
		out.WriteString(markdownFinding(finding) + markdownAdvice(finding.Advice...))
		if out.Len() > end {
			out.Truncate(cutAt)
			return cutCount
		}
		if out.Len() <= half {
			cutAt, cutCount = out.Len(), i+1
		}
	}
	return len(findings)
}

func reserve(sections []section) int {
	total := 0
	for _, part := range sections {
		size := sectionFrame
		for _, item := range part.items {
			size += len(item)
		}
		total += min(size, sectionReserve)
	}
	return total
}

func (s section) write(out *bytes.Buffer, room int) {
	if len(s.items) == 0 {
		return
	}
	if s.folded {
		fmt.Fprintf(out, "<details><summary>%s (%d)</summary>\n\n", s.title, len(s.items))
	} else {
		fmt.Fprintf(out, "### %s\n\n", s.title)
	}
	room -= sectionFrame
	omitted := 0
	for i, item := range s.items {
		if room -= len(item); room < 0 {
			omitted = len(s.items) - i
			break
		}
		out.WriteString(item)
	}
	if omitted > 0 {
		fmt.Fprintf(out, "\n_%d more left out to fit a comment; the text, JSON and HTML reports have them all._\n", omitted)
	}
	if s.folded {
		out.WriteString("\n</details>\n")
	}
	out.WriteString("\n")
}

func listItem(text string) string {
	return "- " + clipped(text) + "\n"
}

func clipped(text string) string { return markup.Markdown(excerpt([]rune(text), 0, 600)) }

func briefItem(finding reconcile.Finding) string {
	return fmt.Sprintf("- **%s** %s: %s\n", markup.Markdown(string(finding.Severity)),
		joinPresent(" at ", markup.Code(subject(finding)), markup.Code(origin(finding))),
		clipped(finding.Summary))
}

func groupItems(groups []group) []string {
	var items []string
	for _, group := range groups {
		for _, name := range group.Names {
			items = append(items, "- "+markup.Code(name)+": "+markup.Markdown(group.Heading)+"\n")
		}
	}
	return items
}

func each[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
