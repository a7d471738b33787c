package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"gcedrift/internal/model/diag"
	"gcedrift/reconcile"
)

const couldNotBeRead = "Could not be read"

var worstFirst = []reconcile.Severity{
	reconcile.SeverityDataLoss, reconcile.SeverityOutage, reconcile.SeverityChange, reconcile.SeverityInfo,
}

// sections are a report's findings by how much room they get.
type sections struct {
	urgent, lasting, info []reconcile.Finding
	// exposed are the unmanaged objects that face the internet, unless the baseline has them.
	exposed, unmanaged []reconcile.Finding
}

func sectionsOf(report *reconcile.Report) sections {
	var s sections
	for _, finding := range bySeverity(report.Findings) {
		switch {
		case needsAttention(finding) && finding.Baseline == "lasting":
			s.lasting = append(s.lasting, finding)
		case needsAttention(finding):
			s.urgent = append(s.urgent, finding)
		case finding.Exposure != "" && finding.Baseline != "lasting":
			s.exposed = append(s.exposed, finding)
		case finding.Address == nil && finding.Kind == reconcile.KindUnmanaged:
			s.unmanaged = append(s.unmanaged, finding)
		default:
			s.info = append(s.info, finding)
		}
	}
	s.exposed = append(only(s.exposed, opensFirewall), slices.DeleteFunc(s.exposed, opensFirewall)...)
	return s
}

// opensFirewall is worse than an external address, which a firewall still guards.
func opensFirewall(finding reconcile.Finding) bool {
	return finding.Exposure != "" && strings.Contains(finding.Type, "firewall")
}

func bySeverity(findings []reconcile.Finding) []reconcile.Finding {
	return slices.SortedStableFunc(slices.Values(findings), func(a, b reconcile.Finding) int {
		return cmp.Compare(b.Severity.Rank(), a.Severity.Rank())
	})
}

func needsAttention(finding reconcile.Finding) bool {
	return finding.Severity != reconcile.SeverityInfo
}

// resourceName is what a finding is about: its address, or else its object.
func resourceName(finding reconcile.Finding) string {
	if finding.Address != nil {
		return *finding.Address
	}
	return finding.Object
}

func resourceInRoot(finding reconcile.Finding) string {
	return joinPresent(" in ", resourceName(finding), siteOf(finding).name())
}

// origin says where a finding is declared: its file and line, or else its
// root, and any workspace but the default one.
func origin(finding reconcile.Finding) string {
	if finding.Location == nil {
		return siteOf(finding).name()
	}
	text := fmt.Sprintf("%s:%d", finding.Location.File, finding.Location.Line)
	// Several roots can share a module, so the file alone may not tell them apart.
	if !isHere(finding.Root) && !strings.HasPrefix(finding.Location.File, finding.Root+"/") {
		return text + " in " + siteOf(finding).name()
	}
	return strings.TrimSpace(text + " " + siteOf(finding).state())
}

func whereabouts(finding reconcile.Finding) string {
	if finding.FormerObject != "" {
		return finding.Object + " (was " + finding.FormerObject + ")"
	}
	return finding.Object
}

// history says who did what and when, newest first.
func history(finding reconcile.Finding) []string {
	const most = 5
	operations := slices.SortedStableFunc(slices.Values(finding.History), func(a, b reconcile.Operation) int {
		return b.Time.Compare(a.Time)
	})
	var lines []string
	for _, operation := range operations[:min(most, len(operations))] {
		user := cmp.Or(operation.User, "an unnamed caller")
		lines = append(lines, fmt.Sprintf("%s  %s by %s", timestamp(operation.Time), operation.Type, user))
	}
	if len(operations) > most {
		lines = append(lines, "and "+count(len(operations)-most, "earlier operation"))
	}
	return lines
}

// historyNotes say once why some of the findings have no history.
func historyNotes(findings []reconcile.Finding) []string {
	without := only(findings, func(finding reconcile.Finding) bool { return finding.History != nil && len(finding.History) == 0 })
	if len(without) == 0 {
		return nil
	}
	return []string{"Compute keeps its operations for between an hour and 14 days, and has none for " + count(len(without), "finding") + "."}
}

func timestamp(moment time.Time) string { return moment.UTC().Format("2006-01-02 15:04 UTC") }

func problemText(problem reconcile.Problem) string {
	return joinPresent(": ", Site{problem.Root, problem.Workspace, problem.Environment}.name(), problem.Message)
}

// group is the names that share a heading.
type group struct {
	Heading string
	Names   []string
}

// groupBy keeps the order in which headings first appear, and drops repeats.
func groupBy[T any](items []T, split func(T) (heading, name string)) []group {
	var groups []group
	position := map[string]int{}
	seen := map[[2]string]bool{}
	for _, item := range items {
		heading, name := split(item)
		if _, ok := position[heading]; !ok {
			position[heading] = len(groups)
			groups = append(groups, group{Heading: heading})
		}
		if key := [2]string{heading, name}; !seen[key] {
			seen[key] = true
			groups[position[heading]].Names = append(groups[position[heading]].Names, name)
		}
	}
	return groups
}

func notCheckedGroups(report *reconcile.Report) []group {
	// environmentNotes tell of these.
	isNoted := func(item reconcile.NotChecked) bool { return item.Code == string(diag.OtherEnvironments) }
	return groupBy(slices.DeleteFunc(slices.Clone(report.NotChecked), isNoted), func(item reconcile.NotChecked) (string, string) {
		name := joinPresent(".", cmp.Or(item.Address, item.Type), item.Attribute)
		if item.Address != "" && len(report.Roots) > 1 {
			name = joinPresent(" in ", name, Site{item.Root, item.Workspace, item.Environment}.name())
		}
		if item.Feeds == nil {
			return item.Reason, name
		}
		const most = 3
		fed := strings.Join((*item.Feeds)[:min(len(*item.Feeds), most)], ", ")
		if more := len(*item.Feeds) - most; more > 0 {
			fed += fmt.Sprintf(" and %d more", more)
		}
		return fmt.Sprintf("%s: %s; a new value from it would replace", name, item.Reason), fed
	})
}

func unmanagedGroups(findings []reconcile.Finding) []group {
	return groupBy(findings, func(finding reconcile.Finding) (string, string) {
		slash := strings.LastIndexByte(finding.Object, '/')
		return finding.Object[:slash+1], finding.Object[slash+1:]
	})
}

func ignoredGroups(report *reconcile.Report) []group {
	return groupBy(report.Ignored, func(finding reconcile.Finding) (string, string) {
		return finding.IgnoredBecause, resourceInRoot(finding)
	})
}

// verdict is a report in one line.
func verdict(report *reconcile.Report) string {
	s := sectionsOf(report)
	parts := []string{tallyOfUrgent(report, s)}
	for _, other := range []struct {
		n    int
		what string
	}{
		{len(s.exposed), "exposed and unmanaged"}, {len(s.lasting), "lasting"}, {len(report.Resolved), "resolved"},
		{len(s.info), "for information"}, {len(s.unmanaged), "unmanaged"},
		{len(report.Ignored), "ignored"}, {len(report.NotChecked), "not checked"},
	} {
		if other.n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", other.n, other.what))
		}
	}
	compared := 0
	for _, root := range report.Roots {
		compared += root.Compared
	}
	text := strings.Join(parts, "; ") + ". Compared " + count(compared, "resource")
	if len(report.Roots) > 1 {
		text += " in " + count(len(report.Roots), "root")
	}
	if !report.Complete {
		text = "Incomplete: " + count(len(report.Errors), "error") + ". " + text
	}
	return text + "."
}

func tallyOfUrgent(report *reconcile.Report, s sections) string {
	nothing, noun := "Nothing", "finding"
	if slices.ContainsFunc(report.Findings, func(finding reconcile.Finding) bool { return finding.Baseline != "" }) {
		nothing, noun = "Nothing new", "new finding"
	}
	switch {
	case len(s.urgent) == 0 && !report.Complete:
		return nothing + " needs attention in what was read"
	case len(s.urgent) == 0:
		return nothing + " needs attention"
	}
	var levels []string
	totals := countBySeverity(s.urgent)
	for _, severity := range worstFirst {
		if totals[severity] > 0 {
			levels = append(levels, fmt.Sprintf("%d %s", totals[severity], severity))
		}
	}
	verb := "need"
	if len(s.urgent) == 1 {
		verb = "needs"
	}
	return fmt.Sprintf("%s %s attention (%s)", count(len(s.urgent), noun), verb, strings.Join(levels, ", "))
}

func countBySeverity(findings []reconcile.Finding) map[reconcile.Severity]int {
	totals := map[reconcile.Severity]int{}
	for _, finding := range findings {
		totals[finding.Severity]++
	}
	return totals
}

// adoptCommands has one command for each root with a finding that adopt may fix.
func adoptCommands(report *reconcile.Report, options Options) []string {
	var commands []string
	seen := map[Site]bool{}
	for _, finding := range bySeverity(report.Findings) {
		if root := siteOf(finding); needsAttention(finding) && !finding.NeedsDecision && !seen[root] {
			seen[root] = true
			commands = append(commands, options.adoptCommand(root))
		}
	}
	return commands
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

func joinPresent(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

func only[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

func each[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
