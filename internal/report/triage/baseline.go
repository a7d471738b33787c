package triage

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/secret"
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
// Call it after ApplyRules, with the scan's --target addresses. A finding that the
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
	present := map[resource]bool{}
	for _, finding := range slices.Concat(report.Findings, report.Ignored) {
		present[resourceOf(finding)] = true
		delete(earlier, finding.ID)
	}
	seen := coverageOf(report, b.report.Roots, targets)
	report.Resolved = nil
	for _, finding := range b.report.Findings {
		if _, gone := earlier[finding.ID]; gone && !present[resourceOf(finding)] && seen.includes(finding) {
			finding.Baseline, finding.Diff, finding.Advice = "", "", nil
			finding.Code = cmp.Or(finding.Code, string(finding.Kind))
			report.Resolved = append(report.Resolved, finding)
		}
	}
}

var harm = map[reconcile.Action]int{
	reconcile.ActionUpdate: 1, reconcile.ActionUnknown: 2, reconcile.ActionUpdateWithStop: 2,
	reconcile.ActionCreate: 3, reconcile.ActionReplace: 4, reconcile.ActionDelete: 4,
}

func worsened(before, now reconcile.Finding) bool {
	// A rule that forbids unmanaged objects does not make the old ones news. Nor does a VM's next ephemeral address.
	if now.Address == nil {
		return now.Exposure != "" && (before.Exposure == "" || (now.Exposure != before.Exposure && strings.Contains(now.Type, "firewall")))
	}
	if now.Severity.Rank() > before.Severity.Rank() || harm[now.Plan] > harm[before.Plan] {
		return true
	}
	// Gone or elsewhere is news, whatever was known of the object before.
	if now.Object != before.Object || (now.Kind != before.Kind && lostOrMoved(now)) {
		return true
	}
	return hasWorseAttribute(before.Attributes, now.Attributes)
}

// maskedKey ends the path of a key in a sensitive map.
var maskedKey = addr.StringKey(secret.Mask).String()

// hasWorseAttribute pairs attributes by their paths. A masked key takes any earlier key of its map
// that is left over, since several look alike and an earlier release spelled them out.
func hasWorseAttribute(before, now []reconcile.Attribute) bool {
	plans, named := map[string]reconcile.Action{}, map[string]bool{}
	for _, attribute := range before {
		plans[attribute.Path] = attribute.Plan
	}
	var masked []reconcile.Attribute
	for _, attribute := range now {
		if strings.HasSuffix(attribute.Path, maskedKey) {
			masked = append(masked, attribute)
		} else if plan, known := plans[attribute.Path]; !known || harm[attribute.Plan] > harm[plan] {
			return true
		} else {
			named[attribute.Path] = true
		}
	}
	left := slices.DeleteFunc(slices.Clone(before), func(earlier reconcile.Attribute) bool { return named[earlier.Path] })
	for _, attribute := range masked {
		inMap := strings.TrimSuffix(attribute.Path, maskedKey) + `["`
		i := slices.IndexFunc(left, func(earlier reconcile.Attribute) bool {
			return strings.HasPrefix(earlier.Path, inMap) && harm[earlier.Plan] >= harm[attribute.Plan]
		})
		if i < 0 {
			return true
		}
		left = slices.Delete(left, i, i+1)
	}
	return false
}

type rootKey struct{ dir, workspace, environment string }

func keyOf(dir, workspace, environment string) rootKey {
	return rootKey{filepath.Clean(dir), workspace, environment}
}

// resource is an address or a type in a root, or an unmanaged object.
type resource struct {
	root rootKey
	name string
}

func resourceOf(finding reconcile.Finding) resource {
	if finding.Address == nil {
		return resource{name: finding.Object}
	}
	return resource{keyOf(finding.Root, finding.Workspace, finding.Environment), *finding.Address}
}

// coverage is what a scan read well enough to vouch for an absent finding.
type coverage struct {
	whole     map[rootKey]bool
	unchecked map[resource]bool
	targeted  bool
	targets   []addr.Target
	// estate means that every root of the baseline was read again.
	estate bool
}

func coverageOf(report *reconcile.Report, earlierRoots []reconcile.Root, targets []string) coverage {
	c := coverage{whole: map[rootKey]bool{}, unchecked: map[resource]bool{}, targeted: len(targets) > 0}
	for _, root := range report.Roots {
		c.whole[keyOf(root.Dir, root.Workspace, root.Environment)] = whollyRead(report, root)
	}
	for _, item := range report.NotChecked {
		if item.Address != "" {
			c.unchecked[resource{keyOf(item.Root, item.Workspace, item.Environment), item.Address}] = true
		} else if item.Attribute == "" {
			c.unchecked[resource{keyOf(item.Root, item.Workspace, item.Environment), item.Type}] = true
		}
	}
	for _, text := range targets {
		if target, err := addr.ParseTarget(text); err == nil {
			c.targets = append(c.targets, target)
		}
	}
	c.estate = report.Complete && !c.targeted && !slices.ContainsFunc(earlierRoots, func(root reconcile.Root) bool {
		return !c.whole[keyOf(root.Dir, root.Workspace, root.Environment)]
	})
	return c
}

func whollyRead(report *reconcile.Report, root reconcile.Root) bool {
	if len(report.Errors) == 0 {
		return report.Complete
	}
	return !slices.ContainsFunc(report.Errors, func(problem reconcile.Problem) bool {
		return problem.Root == "" || (filepath.Clean(problem.Root) == filepath.Clean(root.Dir) &&
			(problem.Workspace == "" || (problem.Workspace == root.Workspace && problem.Environment == root.Environment)))
	})
}

func (c coverage) includes(finding reconcile.Finding) bool {
	if finding.Address == nil {
		return c.estate && !c.unchecked[resource{keyOf(finding.Root, finding.Workspace, finding.Environment), finding.Type}]
	}
	root := keyOf(finding.Root, finding.Workspace, finding.Environment)
	instance, err := addr.Parse(*finding.Address)
	if err != nil || !c.whole[root] {
		return false
	}
	for _, name := range []string{*finding.Address, instance.Resource().String(), finding.Type} {
		if c.unchecked[resource{root, name}] {
			return false
		}
	}
	return !c.targeted || slices.ContainsFunc(c.targets, func(target addr.Target) bool { return target.Contains(instance) })
}
