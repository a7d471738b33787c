package reconcile

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"gcedrift/internal/drift"
	"gcedrift/internal/load/survey"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/secret"
	"gcedrift/internal/model/shell"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
	"gcedrift/internal/terraform/redact"
)

// maxHistory is how many operations a finding tells of.
const maxHistory = 3

// presenter turns internal results into public ones. They hold secrets until masking.Apply has had them.
type presenter struct {
	survey     *survey.Survey
	masker     func() *secret.Masker
	history    func() *survey.History
	workingDir string
	// lineages counts the roots that have each lineage and workspace.
	lineages map[[2]string]int
	// patch belongs to the files whose diffs are being made.
	patch    sides
	messages *redact.Messages
}

func newPresenter(s *survey.Survey) *presenter {
	workingDir, _ := os.Getwd() // Without one, paths stay absolute.
	lineages := map[[2]string]int{}
	for _, root := range s.Roots {
		lineages[lineageOf(root)]++
	}
	return &presenter{
		survey: s, lineages: lineages, workingDir: config.RealPath(workingDir), history: sync.OnceValue(s.History),
		masker: sync.OnceValue(func() *secret.Masker { return secret.NewMasker(s.Secrets()) }),
	}
}

// mask is what masking.Apply passes each text of a result through.
func (p *presenter) mask(text string) string {
	if strings.Contains(text, terraformError) {
		text = p.errorText(text)
	}
	return p.masker().Mask(text)
}

func (p *presenter) path(absolute string) string {
	if relative, err := filepath.Rel(p.workingDir, absolute); err == nil {
		return filepath.ToSlash(relative)
	}
	return filepath.ToSlash(absolute)
}

func (p *presenter) advice(root *survey.Root, all []diag.Advice) []Advice {
	shown := []Advice{}
	for _, advice := range all {
		item := Advice{Text: withoutLaterMeans(root, advice.Text)}
		for _, command := range advice.Commands {
			item.Commands = append(item.Commands, inRoot(root, command))
		}
		shown = append(shown, item)
	}
	return shown
}

// warnings hold their advice's commands, which the summary introduces.
func (p *presenter) warnings(root *survey.Root, all []diag.Diagnostic) []Advice {
	shown := []Advice{}
	for _, warning := range all {
		item := Advice{Code: string(warning.Code), Text: warning.String()}
		for _, advice := range p.advice(root, warning.Advice) {
			item.Text, item.Commands = strings.TrimSuffix(item.Text+"; "+advice.Text, "; "), append(item.Commands, advice.Commands...)
		}
		shown = append(shown, item)
	}
	return shown
}

// inRoot has a Terraform command act on the root and its state, wherever gcedrift was run.
func inRoot(root *survey.Root, command shell.Command) string {
	if command[0] != "terraform" {
		return command.String()
	}
	return root.ByHand("").Line(command[1:]...)
}

// location is where the user has written what stands at a range. For a unit whose source is a download, that is its own file.
func (p *presenter) location(root *survey.Root, at hcl.Range) *Location {
	cfg := root.Config
	if cfg.Unit != nil && cfg.Origin(at.Filename) == "" {
		return &Location{File: p.path(filepath.Join(cfg.Home(), config.UnitFile)), Line: cfg.InputLine("")}
	}
	path, line := cfg.Line(at)
	return &Location{File: p.path(path), Line: line}
}

// about starts a finding with the object that it is about.
func (p *presenter) about(t *schema.Type, id string, identity ...string) Finding {
	place := cloud.ParseID(t.Owner(id))
	sum := sha256.Sum256([]byte(strings.Join(identity, "\x00")))
	return Finding{
		ID: hex.EncodeToString(sum[:8]), Type: t.Name, Object: id,
		Project: place.Project, Place: cmp.Or(place.Place, "global"),
		Plan: ActionNone, Severity: SeverityInfo, Attributes: []Attribute{},
	}
}

// rootKey names a root alike from every folder and checkout: by its state's
// lineage, and by its path too if that is missing or was copied to another root.
func (p *presenter) rootKey(root *survey.Root) string {
	if p.lineages[lineageOf(root)] == 1 && root.State.Lineage != "" {
		return root.State.Lineage
	}
	return strings.TrimSuffix(root.State.Lineage+" "+p.path(root.Config.Home())+" "+root.Config.Environment, " ")
}

func lineageOf(root *survey.Root) [2]string {
	return [2]string{root.State.Lineage, root.Config.Workspace}
}

// aboutResource starts a finding whose id depends on its root, address and topic alone.
func (p *presenter) aboutResource(root *survey.Root, s *drift.Resource, id, topic string) Finding {
	address := s.Addr.String()
	finding := p.about(s.Type, id, p.rootKey(root), root.Config.Workspace, address, topic)
	if project, place, ok := s.Whereabouts(); ok {
		finding.Project, finding.Place = project, place
	}
	finding.Root, finding.Workspace, finding.Address = filepath.ToSlash(root.Dir), root.Config.Workspace, &address
	finding.Environment = root.Config.Environment
	if s.Instance != nil {
		finding.Location = p.location(root, s.Instance.Range)
	}
	return finding
}

func (p *presenter) finding(root *survey.Root, f *drift.Finding) Finding {
	id, topic := f.ID, ""
	if f.Match != nil {
		id = f.Match.ID
	}
	if f.IsDeposed() {
		topic = id
	}
	finding := p.aboutResource(root, f.Resource, id, topic)
	if id != f.ID {
		finding.FormerObject = f.ID
	}
	finding.Kind, finding.Plan, finding.Severity = Kind(f.Kind), Action(f.Action.String()), Severity(f.Severity)
	finding.Code = string(f.Code())
	finding.Summary, finding.Effect = f.Summary, f.Effect
	finding.AtRisk, finding.Evidence, finding.Advice = f.AtRisk, f.Evidence, p.advice(root, f.Advice)
	finding.Causes = f.Causes
	var attrs value.Value
	if f.Comparison != nil {
		attrs = f.Comparison.Live
		p.addAttributes(&finding, root, f)
	} else {
		attrs = f.State()
	}
	finding.Labels = p.labels(attrs.Attr(schema.LiveLabels).Or(attrs.Attr("labels")))
	for key := range finding.Labels {
		// The live value of a sensitive label is written nowhere, so it cannot be masked by its text.
		if f.IsSecretLabel(key) {
			finding.Labels[key] = secret.Mask
		}
	}
	finding.History = p.operations(survey.Subjects(f)...)
	return finding
}

// addAttributes lists the differences, worst first, and points at the worst.
func (p *presenter) addAttributes(finding *Finding, root *survey.Root, f *drift.Finding) {
	differences := slices.Concat(f.Comparison.Differences, f.Comparison.Quiet)
	slices.SortStableFunc(differences, func(a, b drift.Difference) int { return cmp.Compare(b.Action, a.Action) })
	listed := map[string]bool{}
	for _, d := range differences {
		values := d.Values
		if d.Extent == drift.SetElement {
			values = d.WholeValues()
		}
		// The elements of a set are told once, as the whole set.
		if d.Extent != drift.SetElement || !listed[d.Path.String()] {
			listed[d.Path.String()] = true
			finding.Attributes = append(finding.Attributes, Attribute{
				Path: d.Path.String(), Plan: Action(d.Action.String()), IsBlock: d.Field.Kind.IsBlock(),
				Config: d.Shown(values.Config).JSON(), State: d.Shown(values.State).JSON(), Live: d.Shown(values.Live).JSON(),
			})
		}
	}
	if f.Instance != nil && len(f.Comparison.Differences) > 0 {
		finding.Location = p.location(root, originOf(root, f.Instance, differences[0].Path))
	}
}

// originOf is where an argument is written, or in a unit the first of its inputs that feeds the argument.
func originOf(root *survey.Root, instance *eval.Instance, path addr.Path) hcl.Range {
	at, inputs := instance.RangeOf(path), root.Config.InputsFile()
	if inputs != "" {
		instance.Body().Sources(path).Visit(map[*eval.Sources]bool{}, func(place eval.Place) {
			if place.Expr != nil && place.Expr.Range().Filename == inputs && at.Filename != inputs {
				at = place.Expr.Range()
			}
		})
	}
	return at
}

func (p *presenter) labels(labels value.Value) map[string]string {
	if labels.Len() == 0 {
		return nil
	}
	shown := map[string]string{}
	for key, label := range labels.Attrs() {
		shown[key] = label.Text()
	}
	return shown
}

func (p *presenter) operations(ids ...string) []Operation {
	found := p.history().Of(ids...)
	if found == nil {
		return nil
	}
	operations := []Operation{}
	for _, operation := range found[:min(len(found), maxHistory)] {
		operations = append(operations, Operation(operation))
	}
	return operations
}

func (p *presenter) unmanaged(unmanaged *drift.UnmanagedObject) Finding {
	id := unmanaged.Object.ID
	finding := p.about(unmanaged.Type, id, unmanaged.Type.Name, id)
	finding.Kind, finding.Code, finding.Effect = KindUnmanaged, string(diag.Unmanaged), "changes nothing"
	finding.Summary = unmanaged.Type.Noun + " " + cloud.Name(id) + " is in no state"
	finding.Labels, finding.History = p.labels(unmanaged.Object.API.Attr("labels")), p.operations(unmanaged.Type.Owner(id))
	if len(p.survey.Roots) == 1 {
		finding.Root, finding.Workspace = filepath.ToSlash(p.survey.Roots[0].Dir), p.survey.Roots[0].Config.Workspace
		finding.Environment = p.survey.Roots[0].Config.Environment
	}
	return finding
}

func (p *presenter) dispute(dispute survey.Dispute) Finding {
	s := dispute.Resource
	finding := p.aboutResource(dispute.Root, s, s.ID, "dispute")
	finding.Kind, finding.Severity, finding.Plan = KindConflict, SeverityChange, Action(s.Action.String())
	finding.Summary = s.Type.Noun + " " + cloud.Name(s.ID) + " is also held by " + strings.Join(dispute.Others, " and ")
	finding.Code, finding.Effect = string(diag.HeldTwice), "an apply or destroy in either place changes it for both"
	finding.Advice = []Advice{{Text: "keep one: in the other, remove its block and run terraform state rm"}}
	return finding
}

func (p *presenter) problems() []Problem {
	problems := []Problem{}
	add := func(dir, workspace, environment string, problem diag.Diagnostic) {
		problems = append(problems, Problem{
			Root: filepath.ToSlash(dir), Workspace: workspace, Environment: environment,
			Code: string(problem.Code), Message: problem.String(),
		})
	}
	for _, gap := range p.survey.Gaps {
		add("", "", "", diag.New(diag.CloudUnread, gap))
	}
	for _, failure := range p.survey.Failures {
		add(failure.Dir, failure.Workspace, failure.Environment, diag.New(failure.Code, failure.Err.Error()))
	}
	for _, root := range p.survey.Roots {
		for _, problem := range root.Problems() {
			add(root.Dir, root.Config.Workspace, root.Config.Environment, problem)
		}
	}
	return problems
}
