package testbed

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"gcedrift/internal/terraform/tfplan"
)

// Action is what a plan does to one resource.
type Action = tfplan.Action

// The actions, spelled as in gcedrift's reports.
const (
	None    = tfplan.Keep
	Update  = tfplan.Update
	Create  = tfplan.Create
	Replace = tfplan.Replace
	Delete  = tfplan.Delete
	Forget  = tfplan.Forget
)

// Plan is a saved plan.
type Plan struct {
	// Actions holds, by address, every managed resource that the plan refreshed or
	// would change. An import or a move alone is None.
	Actions map[string]Action
	Path    string // of the saved plan, outside the Bed's Dir

	bed  *Bed
	json string
}

// planEvent is a line of terraform plan -json.
type planEvent struct {
	Type   string
	Hook   struct{ Resource planResource }
	Change struct {
		Resource planResource
		Action   string
	}
}

type planResource struct{ Addr, Resource string }

var planActions = map[string]Action{
	"noop": None, "move": None, "import": None,
	"update": Update, "create": Create, "replace": Replace, "delete": Delete, "remove": Forget,
}

// Plan runs terraform plan, which must succeed. It reads the actions from the
// plan's own output, since terraform show costs nearly as much as the plan.
func (b *Bed) Plan(args ...string) *Plan {
	b.t.Helper()
	b.initIfNeeded()
	dir, err := os.MkdirTemp(b.scratch, "plan")
	b.check(err)
	p := &Plan{Path: filepath.Join(dir, "tfplan"), Actions: map[string]Action{}, bed: b}
	if b.options.Legacy {
		p.readLegacyPlan(args)
		return p
	}
	result := b.TryTerraform(append([]string{"plan", "-json", parallelism, "-out", p.Path}, args...)...)
	var diagnostics string
	for line := range strings.Lines(result.Stdout) {
		var event planEvent
		b.check(json.Unmarshal([]byte(line), &event))
		switch event.Type {
		case "refresh_start":
			p.note(event.Hook.Resource, "noop")
		case "planned_change":
			p.note(event.Change.Resource, event.Change.Action)
		case "diagnostic":
			diagnostics += line
		}
	}
	result.Stdout = diagnostics // A failure would otherwise drown in a line for each refresh.
	result.Expect(0)
	return p
}

func (p *Plan) note(resource planResource, name string) {
	p.bed.t.Helper()
	if strings.HasPrefix(resource.Resource, "data.") {
		return
	}
	action, known := planActions[name]
	if !known {
		p.bed.t.Fatalf("the plan has the unknown action %q for %s", name, resource.Addr)
	}
	if action != None || p.Actions[resource.Addr] == "" {
		p.Actions[resource.Addr] = action
	}
}

// Text returns the plan as Terraform shows it to a person.
func (p *Plan) Text() string {
	p.bed.t.Helper()
	return p.bed.Terraform("show", "-no-color", p.Path).Stdout
}

// JSON returns the output of terraform show -json.
func (p *Plan) JSON() string {
	p.bed.t.Helper()
	if p.json == "" {
		p.json = p.bed.Terraform("show", "-json", p.Path).Stdout
	}
	return p.json
}

// Parsed returns JSON, parsed.
func (p *Plan) Parsed() *tfjson.Plan {
	p.bed.t.Helper()
	parsed := new(tfjson.Plan)
	p.bed.check(json.Unmarshal([]byte(p.JSON()), parsed))
	return parsed
}

// Changes returns the Actions other than None.
func (p *Plan) Changes() map[string]Action {
	changes := maps.Clone(p.Actions)
	maps.DeleteFunc(changes, func(_ string, action Action) bool { return action == None })
	return changes
}

// Expect ends the test, showing the plan, unless its Changes are exactly these.
func (p *Plan) Expect(changes map[string]Action) {
	p.bed.t.Helper()
	if got := p.Changes(); !maps.Equal(got, changes) {
		p.bed.t.Fatalf("the plan is %v, want %v\n%s", got, changes, p.Text())
	}
}

// ExpectEmpty ends the test, showing the plan, if it changes any resource.
func (p *Plan) ExpectEmpty() {
	p.bed.t.Helper()
	p.Expect(nil)
}
