package render

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"gcedrift/internal/report/render/markup"
	"gcedrift/reconcile"
)

const sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

var sarifRules = []sarifRule{
	ruleFor(reconcile.KindChanged, "Changed outside Terraform", "The live object differs from its state and configuration."),
	ruleFor(reconcile.KindRecreated, "Rebuilt outside Terraform", "The object was deleted and made again under the same name."),
	ruleFor(reconcile.KindMoved, "Moved outside Terraform", "The object is now in another zone, region or project."),
	ruleFor(reconcile.KindRenamed, "Renamed outside Terraform", "The object now has another name."),
	ruleFor(reconcile.KindDeleted, "Deleted outside Terraform", "The object in the state no longer exists."),
	ruleFor(reconcile.KindPending, "Unapplied edit", "The configuration has an edit that is not applied yet."),
	ruleFor(reconcile.KindHazard, "Hazard", "The next apply would do harm, or the object cannot work as it is."),
	ruleFor(reconcile.KindConflict, "Conflict", "Configuration, state and live objects disagree in a way that a person must settle."),
	ruleFor(reconcile.KindUnmanaged, "Unmanaged object", "The object is live, and in no state."),
}

var sarifLevels = map[reconcile.Severity]string{
	reconcile.SeverityDataLoss: "error", reconcile.SeverityOutage: "error",
	reconcile.SeverityChange: "warning", reconcile.SeverityInfo: "note",
}

var sarifBaselineStates = map[string]string{"new": "new", "lasting": "unchanged"}

func ruleFor(kind reconcile.Kind, short, full string) sarifRule {
	return sarifRule{
		ID: string(kind), ShortDescription: sarifMessage{short}, FullDescription: sarifMessage{full},
		Help: sarifMessage{full + " In the root's folder, gcedrift adopt previews a fix or says why there is none."},
	}
}

// sarifReport only counts ignored and resolved findings: a viewer that does
// not know suppressions would raise an alert for each.
func sarifReport(report *reconcile.Report, options Options) sarifLog {
	invocation := sarifInvocation{Successful: report.Complete}
	for _, problem := range report.Errors {
		invocation.Notifications = append(invocation.Notifications, sarifNotification{"error", plainMessage(problemText(problem))})
	}
	for _, note := range notesOf(report, options) {
		invocation.Notifications = append(invocation.Notifications, sarifNotification{"warning", plainMessage(note)})
	}
	for _, note := range historyNotes(report.Findings) {
		invocation.Notifications = append(invocation.Notifications, sarifNotification{"note", plainMessage(note)})
	}
	for _, group := range notCheckedGroups(report) {
		message := plainMessage("Not checked: "+strings.Join(group.Names, ", "), group.Heading)
		invocation.Notifications = append(invocation.Notifications, sarifNotification{"note", message})
	}
	locate := locator{top: options.RepositoryTop, firstFiles: map[string]string{}}
	run := sarifRun{
		Invocations: []sarifInvocation{invocation},
		Results:     each(bySeverity(report.Findings), locate.result),
		Properties:  map[string]int{"ignored": len(report.Ignored), "resolved": len(report.Resolved)},
	}
	run.Tool.Driver = sarifDriver{Name: "gcedrift", Version: options.Version, Rules: sarifRules}
	return sarifLog{Schema: sarifSchema, Version: "2.1.0", Runs: []sarifRun{run}}
}

// In a SARIF message {0} is a placeholder and [text](target) a link.
var messageSyntax = strings.NewReplacer("{", "{{", "}", "}}", "](", "] (")

func plainMessage(lines ...string) sarifMessage {
	return sarifMessage{messageSyntax.Replace(joinPresent("\n", each(lines, markup.Line)...))}
}

func findingMessage(finding reconcile.Finding) sarifMessage {
	lines := []string{resourceInRoot(finding) + ": " + finding.Summary, finding.Effect}
	if len(finding.Causes) > 0 {
		lines = append(lines, "Because: "+strings.Join(finding.Causes, "; "))
	}
	if len(finding.AtRisk) > 0 {
		lines = append(lines, "At risk: "+strings.Join(finding.AtRisk, "; "))
	}
	for _, attribute := range finding.Attributes {
		values := threeValues(attribute, valueWidth)
		lines = append(lines, fmt.Sprintf("%s: configuration %s, state %s, live %s", attribute.Path, values[0], values[1], values[2]))
	}
	return plainMessage(append(lines, history(finding)...)...)
}

// locator gives every finding a place in the repository.
type locator struct {
	top        string
	firstFiles map[string]string
}

func (l locator) result(finding reconcile.Finding) sarifResult {
	at := finding.Location
	if at == nil {
		at = &reconcile.Location{File: l.firstFile(cmp.Or(finding.Root, "."))}
	}
	location := sarifLocation{Logical: []sarifLogicalLocation{{Name: resourceName(finding), Kind: "resource"}}}
	location.Physical.Artifact = l.artifact(at.File)
	location.Physical.Region.StartLine = max(1, at.Line)
	level := sarifLevels[finding.Severity]
	if finding.Exposure != "" {
		level = "warning"
	}
	return sarifResult{
		RuleID: string(finding.Kind), Level: level, Message: findingMessage(finding),
		Locations: []sarifLocation{location},
		// GitHub reads only this key. Left to itself it hashes the line, which many instances share.
		Fingerprints:  map[string]string{"primaryLocationLineHash": finding.ID},
		BaselineState: sarifBaselineStates[finding.Baseline],
		Properties:    map[string]string{"severity": string(finding.Severity), "plan": string(finding.Plan), "object": finding.Object},
	}
}

// firstFile stands in for a finding that has no block; failing that, the folder does.
func (l locator) firstFile(dir string) string {
	if file, ok := l.firstFiles[dir]; ok {
		return file
	}
	l.firstFiles[dir] = dir
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if extension := filepath.Ext(strings.TrimSuffix(entry.Name(), ".json")); extension == ".tf" || extension == ".tofu" {
			l.firstFiles[dir] = filepath.Join(dir, entry.Name())
			break
		}
	}
	return l.firstFiles[dir]
}

func (l locator) artifact(file string) sarifArtifact {
	top, _ := filepath.Abs(l.top)
	full, _ := filepath.Abs(file)
	if path, err := filepath.Rel(top, full); err == nil && filepath.IsLocal(path) {
		return sarifArtifact{URI: (&url.URL{Path: filepath.ToSlash(path)}).String(), Base: "%SRCROOT%"}
	}
	return sarifArtifact{URI: (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(full), "/")}).String()}
}
