package triage

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"gcedrift/internal/model/addr"
	"gcedrift/reconcile"
)

const (
	fresh   = "new"
	lasting = "lasting"
)

// Baseline is an earlier scan's report.
type Baseline struct {
	report reconcile.Report
}

// ReadBaseline reads what scan --format json printed.
func ReadBaseline(path string) (*Baseline, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("reading the baseline: %w", err)
	}
	const hint = "make one with: gcedrift scan --format json --output FILE"
	var report reconcile.Report
	if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err == nil {
		err = json.Unmarshal(data, &report)
	}
	switch {
	case report.Findings != nil && report.FormatVersion != "1":
		return nil, fmt.Errorf(`the baseline %s has format_version %q, and this gcedrift reads "1"; %s`, path, report.FormatVersion, hint)
	case err != nil:
		return nil, fmt.Errorf("the baseline %s is not a JSON report (%w); %s", path, err, hint)
	case report.Findings == nil || slices.ContainsFunc(report.Findings, func(f reconcile.Finding) bool { return f.ID == "" }):
		return nil, fmt.Errorf("the baseline %s is not the report of a scan; %s", path, hint)
	}
	return &Baseline{report: report}, nil
}

// Compare marks each finding as new or lasting, and lists the resolved ones.
// Call it after Ignore, with the scan's --target addresses. A finding that the
// baseline had ignored is new, so that an expired rule raises the alarm.
func (b *Baseline) Compare(report *reconcile.Report, targets []string) {
	earlier := map[string]reconcile.Finding{}
	for _, finding := range b.report.Findings {
		earlier[finding.ID] = finding
	}
	for i, finding := range report.Findings {
		report.Findings[i].Baseline = fresh
		if before, ok := earlier[finding.ID]; ok && !worsened(before, finding) {
			report.Findings[i].Baseline = lasting
		}
	}

	// An object whose finding changed its kind or its id is not put right.
	present := map[subject]bool{}
	for _, finding := range slices.Concat(report.Findings, report.Ignored) {
		present[subjectOf(finding)] = true
		delete(earlier, finding.ID)
	}
	seen := coverageOf(report, b.report.Roots, targets)
	report.Resolved = nil
	for _, finding := range b.report.Findings {
		if _, gone := earlier[finding.ID]; gone && !present[subjectOf(finding)] && seen.includes(finding) {
			finding.Baseline, finding.Diff, finding.Advice = "", "", nil
			report.Resolved = append(report.Resolved, finding)
		}
	}
}

var harm = map[reconcile.Action]int{
	reconcile.ActionUpdate: 1, reconcile.ActionUnknown: 2, reconcile.ActionUpdateWithStop: 2,
	reconcile.ActionCreate: 3, reconcile.ActionReplace: 4, reconcile.ActionDelete: 4,
}

func worsened(before, now reconcile.Finding) bool {
	if now.Severity.Rank() > before.Severity.Rank() || harm[now.Plan] > harm[before.Plan] {
		return true
	}
	// Gone or elsewhere is news, whatever was known of the object before.
	if now.Object != before.Object || (now.Kind != before.Kind && lostOrMoved(now)) {
		return true
	}
	plans := map[string]reconcile.Action{}
	for _, attribute := range before.Attributes {
		plans[attribute.Path] = attribute.Plan
	}
	return slices.ContainsFunc(now.Attributes, func(attribute reconcile.Attribute) bool {
		plan, known := plans[attribute.Path]
		return !known || harm[attribute.Plan] > harm[plan]
	})
}

type rootKey struct{ dir, workspace string }

func keyOf(dir, workspace string) rootKey { return rootKey{filepath.Clean(dir), workspace} }

// subject is an address or a type in a root, or an unmanaged object.
type subject struct {
	root rootKey
	name string
}

func subjectOf(finding reconcile.Finding) subject {
	if finding.Address == nil {
		return subject{name: finding.Object}
	}
	return subject{keyOf(finding.Root, finding.Workspace), *finding.Address}
}

// coverage is what a scan read well enough to vouch for an absent finding.
type coverage struct {
	whole     map[rootKey]bool
	unchecked map[subject]bool
	targeted  bool
	targets   []addr.Target
	// estate means that every root of the baseline was read again.
	estate bool
}

func coverageOf(report *reconcile.Report, earlierRoots []reconcile.Root, targets []string) coverage {
	c := coverage{whole: map[rootKey]bool{}, unchecked: map[subject]bool{}, targeted: len(targets) > 0}
	for _, root := range report.Roots {
		c.whole[keyOf(root.Dir, root.Workspace)] = whollyRead(report, root)
	}
	for _, item := range report.NotChecked {
		if item.Address != "" {
			c.unchecked[subject{keyOf(item.Root, item.Workspace), item.Address}] = true
		} else if item.Attribute == "" {
			c.unchecked[subject{keyOf(item.Root, item.Workspace), item.Type}] = true
		}
	}
	for _, text := range targets {
		if target, err := addr.ParseTarget(text); err == nil {
			c.targets = append(c.targets, target)
		}
	}
	c.estate = report.Complete && !c.targeted && !slices.ContainsFunc(earlierRoots, func(root reconcile.Root) bool {
		return !c.whole[keyOf(root.Dir, root.Workspace)]
	})
	return c
}

func whollyRead(report *reconcile.Report, root reconcile.Root) bool {
	if len(report.Errors) == 0 {
		return report.Complete
	}
	return !slices.ContainsFunc(report.Errors, func(problem reconcile.Problem) bool {
		return problem.Root == "" || (filepath.Clean(problem.Root) == filepath.Clean(root.Dir) &&
			(problem.Workspace == "" || problem.Workspace == root.Workspace))
	})
}

func (c coverage) includes(finding reconcile.Finding) bool {
	if finding.Address == nil {
		return c.estate && !c.unchecked[subject{keyOf(finding.Root, finding.Workspace), finding.Type}]
	}
	root := keyOf(finding.Root, finding.Workspace)
	instance, err := addr.Parse(*finding.Address)
	if err != nil || !c.whole[root] {
		return false
	}
	for _, name := range []string{*finding.Address, instance.Resource().String(), finding.Type} {
		if c.unchecked[subject{root, name}] {
			return false
		}
	}
	return !c.targeted || slices.ContainsFunc(c.targets, func(target addr.Target) bool { return target.Contains(instance) })
}
