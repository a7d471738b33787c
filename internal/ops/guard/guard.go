package guard

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"gcedrift/internal/load/survey"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/shell"
	"gcedrift/internal/report/triage"
)

// LiveMode says when the live checks run.
type LiveMode string

// LiveAuto runs them if there are credentials or an inventory; LiveRequire
// makes it an error that there are not.
const (
	LiveAuto    LiveMode = "auto"
	LiveRequire LiveMode = "require"
	LiveOff     LiveMode = "off"
)

// Inputs are the command's flags. Only Plan is required.
type Inputs struct {
	// Plan is a file, or "-" for Stdin.
	Plan  string
	Stdin io.Reader
	// Dir is the root that made the plan.
	Dir          string
	TerraformBin string

	Allow              []string
	Settings, Pipeline string
	Now                time.Time

	Live      LiveMode
	Inventory string
	Projects  []string
	Progress  func(activity string)
}

// Run judges a plan. It fails if the inputs are bad; a cloud that cannot be
// read makes the report incomplete instead.
func Run(ctx context.Context, inputs Inputs) (*Report, error) {
	inputs.Dir = inputs.Root()
	if inputs.Progress == nil {
		inputs.Progress = func(string) {}
	}
	allowances, err := loadAllowances(inputs)
	if err != nil {
		return nil, err
	}
	p, err := loadPlan(ctx, inputs)
	if err != nil {
		return nil, err
	}
	j := &judge{plan: p, dir: inputs.Dir, terraform: inputs.program(), environment: survey.EnvironmentPlace(os.Getenv)}
	live, problems, err := j.readLive(ctx, inputs)
	if err != nil {
		return nil, err
	}
	report := &Report{
		FormatVersion: FormatVersion, Complete: len(problems) == 0, Changes: p.acts, Findings: j.run(),
		Checks:     []Check{{Name: "plan", Status: Ran, Detail: planChecks}, live},
		NotChecked: append([]string{}, slices.Compact(slices.Sorted(slices.Values(p.unjudged)))...),
		Notes:      []string{}, NoteCodes: []diag.Code{},
		Errors: append([]string{}, problems...), ErrorCodes: slices.Repeat([]diag.Code{diag.CloudUnread}, len(problems)),
	}
	report.NotCheckedCodes = slices.Repeat([]diag.Code{diag.TypeNotCompared}, len(report.NotChecked))
	if p.deferred > 0 {
		report.note(diag.DeferredChanges, "the plan defers some changes; guard the plan that makes them too")
	}
	report = p.masked(report)
	allowances.apply(report)
	conclude(report)
	return report, nil
}

func loadPlan(ctx context.Context, inputs Inputs) (*plan, error) {
	var p *plan
	data, err := readPlan(ctx, inputs)
	if err == nil {
		p, err = parse(data)
	}
	switch {
	case err == nil:
		return p, nil
	case inputs.Plan == "-":
		return nil, fmt.Errorf("standard input: %w", err)
	default:
		return nil, fmt.Errorf("%s: %w", inputs.Plan, err)
	}
}

// allowances are the destroys that are intended.
type allowances struct {
	targets  []addr.Target
	settings *triage.Settings
	pipeline string
	now      time.Time
}

func loadAllowances(inputs Inputs) (allowances, error) {
	loaded := allowances{pipeline: inputs.Pipeline, now: inputs.Now}
	for _, text := range inputs.Allow {
		target, err := addr.ParseTarget(text)
		if err != nil {
			return loaded, fmt.Errorf("--allow: %w", err)
		}
		loaded.targets = append(loaded.targets, target)
	}
	var err error
	loaded.settings, err = triage.Load(inputs.Dir, inputs.Settings)
	return loaded, err
}

func (a allowances) apply(report *Report) {
	used := make([]bool, len(a.targets))
	for i := range report.Findings {
		finding := &report.Findings[i]
		if finding.Level != Block {
			continue
		}
		finding.AllowedBy, _ = a.settings.Allowed(finding.Address, a.pipeline, a.now)
		for i, target := range a.targets {
			if target.Contains(finding.about.address) {
				finding.AllowedBy, used[i] = "--allow "+target.String(), true
			}
		}
		if finding.AllowedBy != "" {
			finding.Level, finding.WayOut = Allowed, nil
		} else {
			finding.advise("if this is intended, give guard this flag:", shell.Command{"--allow", finding.Address})
		}
	}
	for i, target := range a.targets {
		if !used[i] {
			report.note(diag.UnusedAllow, fmt.Sprintf("--allow %s matches nothing that this plan is blocked for", target))
		}
	}
	for _, note := range a.settings.ExpiredAllows(a.now) {
		report.note(note.Code, note.Summary)
	}
}

func conclude(report *Report) {
	order := []Level{Block, Allowed, Warning}
	slices.SortStableFunc(report.Findings, func(a, b Finding) int {
		return cmp.Or(slices.Index(order, a.Level)-slices.Index(order, b.Level), addr.Compare(a.about.address, b.about.address))
	})
	switch {
	case report.Count(Block) > 0:
		report.Verdict = Blocked
	case !report.Complete:
		report.Verdict = Incomplete
	default:
		report.Verdict = Passed
	}
}
