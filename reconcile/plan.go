package reconcile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"gcedrift/internal/apply/journal"
	"gcedrift/internal/drift"
	"gcedrift/internal/load/realplan"
	"gcedrift/internal/load/survey"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/value"
	"gcedrift/internal/terraform/eval"
	"gcedrift/internal/terraform/tfcli"
	"gcedrift/internal/terraform/tfplan"
)

// withoutTables, in the environment, has every type compared through the plan. The conformance suite sets it.
const withoutTables = "GCEDRIFT_TEST_WITHOUT_TABLES=1"

// realPlans runs or reads a real plan for each root, beside the listing of the cloud.
type realPlans struct {
	inputs Inputs
	// file is a plan that was made earlier, or "".
	file    string
	running sync.WaitGroup
	byRoot  map[*survey.Root]*realPlan
}

// realPlan is that of one root. A plan that failed halfway has both a document and an error.
type realPlan struct {
	preview  *journal.Preview
	schemas  *realplan.Schemas
	document *tfplan.Plan
	isSaved  bool
	err      error
	// converted is what the comparison takes, and problem why that is not all.
	converted *drift.Plan
	problem   string
	// analysis is the last one that was made with both.
	analysis *drift.Analysis
}

// surveyWithPlans is survey.Run, and then the comparison with the real plans, if those are asked for.
func surveyWithPlans(ctx context.Context, inputs Inputs, needs survey.Needs, run bool, file string) (*survey.Survey, *realPlans, error) {
	needs.Written = journal.Written
	plans := &realPlans{inputs: inputs, file: file, byRoot: map[*survey.Root]*realPlan{}}
	switch {
	case run && file != "":
		return nil, nil, errors.New("choose one of --plan and --plan-file")
	case file != "" && (inputs.Recursive || len(inputs.Dirs) > 1):
		return nil, nil, errors.New("--plan-file names one plan, so it goes with one root")
	case !run && file == "":
		s, err := survey.Run(ctx, survey.Inputs(inputs), needs)
		return s, plans, err
	}
	if inputs.Progress == nil {
		plans.inputs.Progress = func(string) {}
	}
	planning, stop := context.WithCancel(ctx)
	defer plans.close(stop)
	needs.One = needs.One || file != ""
	needs.AnyProvider, needs.Loaded = true, func(roots []*survey.Root) { plans.start(planning, roots) }
	s, err := survey.Run(ctx, survey.Inputs(inputs), needs)
	if err != nil {
		return nil, nil, err
	}
	plans.running.Wait()
	for _, root := range s.Roots {
		err := plans.compare(ctx, root)
		switch {
		case errors.Is(ctx.Err(), context.Canceled):
			return nil, nil, errors.New("interrupted")
		case err != nil && file != "":
			return nil, nil, fmt.Errorf("%s: %s", file, newPresenter(s).mask(err.Error()))
		case err != nil:
			plans.byRoot[root].problem = "the real plan failed, so not everything was compared: " + err.Error()
		}
	}
	return s, plans, nil
}

// settle is survey.Settle, which may analyse the roots again without their plans.
func settle[Result any](s *survey.Survey, plans *realPlans, work func() Result) Result {
	return survey.Settle(s, func() Result {
		for root, plan := range plans.byRoot {
			if root.Analysis != plan.analysis {
				plans.analyse(root)
			}
			isTold := func(problem diag.Diagnostic) bool { return problem.Code == diag.PlanIncomplete }
			if plan.problem != "" && !slices.ContainsFunc(root.Analysis.Problems, isTold) {
				root.Analysis.Problems = append(root.Analysis.Problems, diag.New(diag.PlanIncomplete, plan.problem))
			}
		}
		return work()
	})
}

func (p *realPlans) analyse(root *survey.Root) {
	plan, environ := p.byRoot[root], p.inputs.Environ
	if plan.converted != nil {
		if slices.Contains(environ, withoutTables) || (environ == nil && slices.Contains(os.Environ(), withoutTables)) {
			root.Analysis = root.Analysis.WithoutTables()
		}
		root.Analysis = root.Analysis.AnalyseWith(plan.converted)
	}
	plan.analysis = root.Analysis
}

func (p *realPlans) close(stop func()) {
	stop()
	p.running.Wait()
	for _, plan := range p.byRoot {
		if plan.preview != nil {
			plan.preview.Remove()
		}
	}
}

func (p *realPlans) start(ctx context.Context, roots []*survey.Root) {
	// Each plan starts its providers, which take much memory.
	turns := make(chan struct{}, max(2, runtime.GOMAXPROCS(0)/2))
	for _, root := range roots {
		// Only an evaluation finds the files that the copy needs.
		plan, change := &realPlan{}, unchanged(root, eval.Evaluate(root.Config, nil), p.inputs)
		p.byRoot[root] = plan
		if plan.err = root.NotOnLegacy("a plan in JSON", "leave out --plan and --plan-file"); plan.err != nil {
			continue
		}
		p.running.Go(func() {
			turns <- struct{}{}
			defer func() { <-turns }()
			if plan.preview, plan.err = journal.NewPreview(ctx, change); plan.err == nil {
				plan.err = p.make(ctx, root, plan)
			}
		})
	}
}

func (p *realPlans) make(ctx context.Context, root *survey.Root, plan *realPlan) (err error) {
	if p.file != "" {
		if err := p.read(ctx, root, plan); err != nil {
			return err
		}
	}
	var schemas []byte
	var schemaErr error
	var beside sync.WaitGroup
	beside.Go(func() { schemas, schemaErr = plan.preview.Schemas(ctx) })
	if p.file == "" {
		// The flag beats one in TF_CLI_ARGS_plan, which would hide all drift.
		plan.document, err = p.run(ctx, root, plan, "-refresh=true")
	}
	if beside.Wait(); plan.document == nil {
		return err
	}
	if schemaErr == nil {
		plan.schemas, schemaErr = realplan.ReadSchemas(schemas)
	}
	return errors.Join(err, schemaErr)
}

func (p *realPlans) run(ctx context.Context, root *survey.Root, plan *realPlan, args ...string) (*tfplan.Plan, error) {
	for _, target := range p.inputs.Targets {
		args = append(args, "-target="+target)
	}
	refreshed := 0
	p.inputs.Progress("running a real plan of " + root.Name())
	return plan.preview.Plan(ctx, func() {
		refreshed++
		p.inputs.Progress(fmt.Sprintf("running a real plan of %s: %d of %d resources", root.Name(), refreshed, len(root.State.Objects)))
	}, args...)
}

const planAgain = "%w; plan again, or use --plan"

func (p *realPlans) read(ctx context.Context, root *survey.Root, plan *realPlan) error {
	file, err := os.Open(p.file)
	if err != nil {
		return errors.Unwrap(err)
	}
	defer file.Close()
	data, form, err := tfplan.Load(file)
	if err != nil {
		return cmp.Or(errors.Unwrap(err), err)
	}
	if plan.isSaved = form == tfplan.Saved; plan.isSaved {
		if err := realplan.CheckSaved(data, root.State, root.Config); err != nil {
			return fmt.Errorf(planAgain, err)
		}
	}
	if form != tfplan.JSON {
		// Only the root itself has the keys of an encrypted plan.
		cfg := root.Config
		tool, err := tfcli.In(cfg.Home(), p.inputs.TerraformBin, cfg.OpenTofu)
		if err != nil {
			return err
		}
		tool.DataDir, tool.Workspace, tool.Environ = cfg.DataDir, cfg.Workspace, p.inputs.Environ
		if data, err = tool.ShowSaved(ctx, data); err != nil {
			return err
		}
	}
	document, err := tfplan.Read(data)
	if err != nil {
		return fmt.Errorf("%w; give a file from terraform plan -out, or its show -json form", err)
	}
	if !strings.HasPrefix(document.FormatVersion, "1.") && !strings.HasPrefix(document.FormatVersion, "0.") {
		return fmt.Errorf("it is no plan of a known format: its format_version is %q", document.FormatVersion)
	}
	plan.document = document
	return nil
}

// compare analyses a root again, with as much of its plan as there is.
func (p *realPlans) compare(ctx context.Context, root *survey.Root) error {
	plan := p.byRoot[root]
	if plan.schemas == nil {
		return plan.err
	}
	if p.file != "" {
		if err := realplan.Check(plan.document, root.Analysis, plan.isSaved); err != nil {
			return fmt.Errorf(planAgain, err)
		}
	}
	var err error
	if plan.converted, err = plan.schemas.Convert(plan.document); err != nil {
		return errors.Join(plan.err, err)
	}
	p.inputs.Progress("comparing " + root.Name() + " with its plan")
	p.analyse(root)
	if doubtful := root.Analysis.Doubtful(); len(doubtful) > 0 && p.file == "" && plan.err == nil {
		// Without that plan, what is in doubt stays a conflict, which is safe.
		if edits, _ := p.run(ctx, root, plan, "-refresh=false"); edits != nil {
			p.learn(root, edits.Changes, doubtful, func(addr.Instance) value.Value { return value.Null })
		}
	}
	_, others := root.Analysis.Coverage()
	switch {
	case plan.err != nil:
		return plan.err
	case plan.document.Errored:
		plan.problem = "the plan ended in an error, so not everything was compared"
	case len(plan.document.Deferred) > 0 || (others > 0 && p.file != ""):
		plan.problem = "the plan leaves resources out, as one with -target or -refresh-only does, so not everything was compared"
	}
	return nil
}

// learn analyses a root again, with what a further plan shows of these resources.
func (p *realPlans) learn(root *survey.Root, changes []tfplan.Resource, of []addr.Instance, configOf func(addr.Instance) value.Value) {
	plan := p.byRoot[root]
	other, err := plan.schemas.Convert(&tfplan.Plan{Changes: changes})
	if err != nil {
		return
	}
	trials := map[addr.Instance]drift.Trial{}
	for _, address := range of {
		if change := other.Changes[address]; change != nil {
			trials[address] = drift.Trial{Planned: change, Config: configOf(address)}
		}
	}
	plan.converted = plan.converted.With(trials)
	p.analyse(root)
}

// earlier is what the root's plan does before any adoption, if gcedrift has run all of it.
func (p *realPlans) earlier(root *survey.Root) []tfplan.Resource {
	if plan := p.byRoot[root]; plan != nil && plan.err == nil && p.file == "" && len(p.inputs.Targets) == 0 {
		return plan.document.Changes
	}
	return nil
}

// disagreements say where the tables were wrong, in words that suit a bug report.
func (p *presenter) disagreements(root *survey.Root) (all []Disagreement) {
	for _, d := range root.Analysis.Disagreements() {
		message := fmt.Sprintf("%s with provider %s: gcedrift predicts %s, the plan has %s",
			d.Addr.Type, root.ProviderVersion(), d.Predicted, d.Planned)
		if len(d.Attributes) > 0 {
			message += " (" + strings.Join(d.Attributes, ", ") + ")"
		}
		all = append(all, Disagreement{
			Root: filepath.ToSlash(root.Dir), Workspace: root.Config.Workspace, Environment: root.Config.Environment,
			Address: d.Addr.String(), Code: string(diag.Overruled), Message: message,
		})
	}
	return all
}
