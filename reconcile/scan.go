package reconcile

import (
	"cmp"
	"context"
	"index/suffixarray"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"gcedrift/gcpclient"
	"gcedrift/internal/drift"
	"gcedrift/internal/fix/repair"
	"gcedrift/internal/load/survey"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/masking"
	"gcedrift/internal/resource/gce"
	"gcedrift/internal/terraform/repo"
)

// ScanOptions add to a report.
type ScanOptions struct {
	// Diffs gives each finding the edit that would adopt it.
	Diffs bool
	// Plan also runs a real plan of each root, on a scratch copy, so that every resource of every provider is compared.
	Plan bool
	// PlanFile does the same with a saved plan of the root, or its JSON form.
	PlanFile string
}

// Scan reports the drift of every root. What could not be read makes the report
// incomplete; an error means that nothing could be compared.
func Scan(ctx context.Context, inputs Inputs, options ScanOptions) (*Report, error) {
	s, plans, err := surveyWithPlans(ctx, inputs, survey.Needs{Unmanaged: true, History: true}, options.Plan, options.PlanFile)
	if err != nil {
		return nil, err
	}
	return settle(s, plans, func() *Report { return reportOf(ctx, s, inputs, options) }), nil
}

func reportOf(ctx context.Context, s *survey.Survey, inputs Inputs, options ScanOptions) *Report {
	report := &Report{FormatVersion: formatVersion, Findings: []Finding{}, NotChecked: []NotChecked{}}
	present := newPresenter(s)
	for _, root := range s.Roots {
		report.Roots = append(report.Roots, present.root(root))
		report.Disagreements = append(report.Disagreements, present.disagreements(root)...)
		diffOf := func(*drift.Finding) string { return "" }
		if options.Diffs {
			diffOf = present.diffsByFinding(ctx, root, inputs)
		}
		for _, f := range root.Analysis.Findings {
			finding := present.finding(root, f)
			finding.Diff = diffOf(f)
			finding.NeedsDecision = repair.NeedsDecision(f, root.Analysis.Input().Cloud)
			report.Findings = append(report.Findings, finding)
		}
		report.NotChecked = append(report.NotChecked, notChecked(root)...)
		report.NotChecked = append(report.NotChecked, otherEnvironments(s, root, inputs)...)
	}
	for _, dispute := range s.Disputes {
		finding := present.dispute(dispute)
		finding.NeedsDecision = true
		report.Findings = append(report.Findings, finding)
	}
	report.Findings = append(report.Findings, present.twins()...)
	for i, unmanaged := range s.Unmanaged {
		finding := present.unmanaged(&s.Unmanaged[i])
		if finding.Exposure = gce.Exposure(unmanaged.Type, unmanaged.Object); finding.Exposure != "" {
			finding.Summary += ", and " + finding.Exposure
		}
		report.Findings = append(report.Findings, finding)
	}
	slices.SortStableFunc(report.Findings, func(a, b Finding) int {
		return cmp.Compare(b.Severity.Rank(), a.Severity.Rank())
	})
	report.NotChecked = append(report.NotChecked, present.unchecked()...)
	report.Errors = present.problems()
	report.Complete = len(report.Errors) == 0
	return masking.Apply(report, present.mask)
}

func (p *presenter) root(root *survey.Root) Root {
	cfg := root.Config
	shown := Root{
		Dir: filepath.ToSlash(root.Dir), Workspace: cfg.Workspace, Environment: cfg.Environment,
		ProviderVersion: root.ProviderVersion(), State: root.StateOrigin, Legacy: root.IsLegacy,
	}
	shown.Compared, shown.NotCompared = root.Analysis.Coverage()
	if filepath.IsAbs(shown.State) {
		shown.State = p.path(shown.State)
	}
	var files []string
	for _, file := range cfg.VarFiles {
		files = append(files, p.path(cmp.Or(cfg.Origin(file.Path), file.Path)))
	}
	if files != nil {
		shown.VarFiles = &files
	}
	return shown
}

// otherEnvironments tells, at a folder's first root, of the environments that the scan leaves out without being asked to.
func otherEnvironments(s *survey.Survey, root *survey.Root, inputs Inputs) []NotChecked {
	isInFolder := func(other *survey.Root) bool { return other.Dir == root.Dir }
	first := slices.IndexFunc(s.Roots, isInFolder)
	if root.Config.Environment != "" || s.Roots[first] != root {
		return nil
	}
	item := NotChecked{Root: filepath.ToSlash(root.Dir), Workspace: root.Config.Workspace, Code: string(diag.OtherEnvironments)}
	settings := filepath.ToSlash(filepath.Join(root.Dir, repo.SettingsName))
	if declared, _ := repo.Environments(root.Config.Home()); len(declared) > 0 { // The run has failed on a bad file.
		item.Reason = "the flags name a run of their own, so the environments that " + settings + " declares were not scanned"
		return []NotChecked{item}
	}
	isEachRead := slices.ContainsFunc(inputs.Variables, func(v Variable) bool { return strings.Contains(v.File, "{workspace}") })
	if item.Settings = repo.Undeclared(root.Config); item.Settings == "" || (isEachRead && inputs.Recursive) {
		return nil
	}
	item.Reason = "this root has several variable or backend files, and only one run of it was scanned; to scan them all, add to " + settings
	return []NotChecked{item}
}

// unchecked belongs to no root if there are several, as an unmanaged object does.
func (p *presenter) unchecked() (listed []NotChecked) {
	for _, unchecked := range p.survey.Unchecked {
		item := NotChecked{Type: unchecked.Type, Code: string(diag.CloudUnread), Reason: unchecked.Reason}
		if roots := p.survey.Roots; len(roots) == 1 {
			item.Root, item.Workspace = filepath.ToSlash(roots[0].Dir), roots[0].Config.Workspace
			item.Environment = roots[0].Config.Environment
		}
		listed = append(listed, item)
	}
	return listed
}

func notChecked(root *survey.Root) []NotChecked {
	if _, others := root.Analysis.Coverage(); root.Analysis.Input().Plan != nil && others == 0 {
		// The plan has judged all that the tables cannot.
		return nil
	}
	omissions := root.Analysis.Omissions()
	if caveat := root.LegacyCaveat(); caveat != "" {
		omissions = append(omissions, drift.Omission{Code: diag.ProviderVersion, Reason: caveat})
	} else if root.ProviderVersion() == "" {
		omissions = append(omissions, drift.Omission{
			Code:   diag.ProviderVersion,
			Reason: "no lock file names the provider's version, so the newest is assumed; run terraform init",
		})
	}
	var listed []NotChecked
	for _, o := range omissions {
		item := NotChecked{
			Root: filepath.ToSlash(root.Dir), Workspace: root.Config.Workspace, Environment: root.Config.Environment,
			Type: o.Type, Address: o.Address, Attribute: o.Attribute, Code: string(o.Code), Reason: o.Reason,
		}
		if len(o.Feeds) > 0 {
			item.Feeds = &o.Feeds
		}
		listed = append(listed, item)
	}
	return listed
}

// Snapshot saves what a scan would read of the cloud, for Inputs.Inventory.
// Digests stand in for secrets. It returns what could not be read, which the
// snapshot records too.
func Snapshot(ctx context.Context, inputs Inputs, w io.Writer) ([]Problem, error) {
	s, err := survey.Run(ctx, survey.Inputs(inputs), survey.Needs{History: true, Everything: true, Inventory: true, Unmanaged: true})
	if err != nil {
		return nil, err
	}
	inventory := s.Inventory()
	// A name is part of every link, and a link that became a digest leads nowhere.
	var ids []byte
	for _, object := range inventory.Objects {
		ids = append(append(ids, object.ID...), '\n')
	}
	names := sync.OnceValue(func() *suffixarray.Index { return suffixarray.New(ids) })
	secrets := slices.DeleteFunc(append(s.Secrets(), changedSecrets(s)...), func(secret string) bool {
		return len(names().Lookup([]byte(cloud.Relative(secret)), 1)) > 0
	})
	present := newPresenter(s)
	return masking.Apply(present.problems(), present.mask), gcpclient.WriteSnapshot(w, inventory, secrets)
}

// changedSecrets are what sensitive attributes were changed to outside Terraform.
func changedSecrets(s *survey.Survey) []string {
	var secrets []string
	for _, root := range s.Roots {
		for _, f := range root.Analysis.Findings {
			if f.Comparison == nil {
				continue
			}
			for _, d := range slices.Concat(f.Comparison.Differences, f.Comparison.Quiet) {
				if d.Secret && d.Live.IsString() {
					secrets = append(secrets, d.Live.Text())
				}
			}
		}
	}
	return secrets
}
