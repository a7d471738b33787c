package triage

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gcedrift/internal/model/diag"
	"gcedrift/reconcile"
)

// ApplyRules moves the findings that the settings set aside to report.Ignored, and makes
// the unmanaged objects that they forbid need attention. It returns a note for each rule
// that has expired. file is as for Load. After an error the report is unchanged.
func ApplyRules(report *reconcile.Report, file string, now time.Time) ([]diag.Diagnostic, error) {
	dirs := []string{commonDir(report.Roots)}
	for _, root := range report.Roots {
		dirs = append(dirs, root.Dir)
	}
	for _, finding := range report.Findings {
		if finding.Root != "" {
			dirs = append(dirs, finding.Root)
		}
	}
	files, inForce := loader{}, map[string][]rule{}
	notes := map[string]diag.Diagnostic{}
	unexpired := func(block string, rules []rule) []rule {
		return slices.DeleteFunc(rules, func(r rule) bool {
			if r.expired(now) {
				notes[r.source] = r.expiryNote(block)
			}
			return r.expired(now)
		})
	}
	// An unmanaged object may belong to no root, so what any root forbids counts.
	forbids := map[string]rule{}
	for _, dir := range dirs {
		if _, done := inForce[dir]; done {
			continue
		}
		settings, err := files.load(dir, file)
		if err != nil {
			return nil, err
		}
		inForce[dir] = unexpired("ignore", settings.ignores)
		for _, r := range unexpired(forbidBlock, settings.forbids) {
			forbids[r.source] = r
		}
	}
	inForce[""] = inForce[dirs[0]]

	kept := []reconcile.Finding{}
	for _, finding := range report.Findings {
		if finding.IgnoredBecause = reasonToIgnore(inForce[finding.Root], finding); finding.IgnoredBecause != "" {
			report.Ignored = append(report.Ignored, finding)
		} else {
			kept = append(kept, finding)
		}
	}
	forbid(kept, slices.SortedFunc(maps.Values(forbids), func(a, b rule) int { return strings.Compare(a.source, b.source) }))
	report.Findings = kept
	return slices.SortedFunc(maps.Values(notes), func(a, b diag.Diagnostic) int { return strings.Compare(a.Summary, b.Summary) }), nil
}

// commonDir is the nearest folder that holds every root.
func commonDir(roots []reconcile.Root) string {
	if len(roots) == 0 {
		return "."
	}
	common := absolute(roots[0].Dir)
	for _, root := range roots[1:] {
		for !within(common, absolute(root.Dir)) && common != filepath.Dir(common) {
			common = filepath.Dir(common)
		}
	}
	return common
}

// reasonToIgnore is empty for a finding that stays.
func reasonToIgnore(rules []rule, finding reconcile.Finding) string {
	var byAttribute []rule
	for _, r := range rules {
		switch {
		case !r.selects(finding):
		case r.attribute != nil:
			byAttribute = append(byAttribute, r)
		default:
			return r.reason
		}
	}
	var reasons []string
	for _, path := range causes(finding) {
		i := slices.IndexFunc(byAttribute, func(r rule) bool { return r.attribute.Matches(path) })
		if i < 0 {
			return ""
		}
		if !slices.Contains(reasons, byAttribute[i].reason) {
			reasons = append(reasons, byAttribute[i].reason)
		}
	}
	return strings.Join(reasons, "; ")
}

func (r rule) selects(finding reconcile.Finding) bool {
	if r.address.isSet() && (finding.Address == nil || !r.address.matches(*finding.Address)) {
		return false
	}
	for key, wanted := range r.labels {
		if value, ok := finding.Labels[key]; !ok || !wanted.matches(value) {
			return false
		}
	}
	return (!r.onlyExposed || finding.Exposure != "") &&
		r.workspace.matches(finding.Workspace) && r.environment.matches(finding.Environment) &&
		r.object.matches(finding.Object) && r.resourceType.matches(finding.Type)
}

// causes lists the attributes that account for a finding. It is empty when
// they do not tell the whole story, so that no attribute rule hides the rest.
func causes(finding reconcile.Finding) []string {
	if lostOrMoved(finding) {
		return nil
	}
	var paths []string
	explained := false
	for _, attribute := range finding.Attributes {
		if attribute.Plan != reconcile.ActionNone || finding.Plan == reconcile.ActionNone {
			paths = append(paths, attribute.Path)
		}
		explained = explained || harm[attribute.Plan] >= harm[finding.Plan]
	}
	// A hazard that no plan shows, such as a lost boot disk, lies in no attribute.
	unseen := finding.Plan == reconcile.ActionNone && finding.Severity != reconcile.SeverityInfo
	if !explained || unseen {
		return nil
	}
	return paths
}

func lostOrMoved(finding reconcile.Finding) bool {
	switch finding.Kind {
	case reconcile.KindMoved, reconcile.KindRenamed, reconcile.KindDeleted, reconcile.KindRecreated:
		return true
	default:
		return finding.FormerObject != "" || finding.Plan == reconcile.ActionCreate || finding.Plan == reconcile.ActionDelete
	}
}
