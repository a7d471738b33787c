package testbed

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"regexp"
	"strings"
	"sync"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
)

var (
	requiresProviders  = regexp.MustCompile(`required_providers`)
	configuresProvider = regexp.MustCompile(`(?m)^\W*provider\s+"?google"?\s*\{|"provider"\s*:\s*[\[{]`)
	configurationFile  = regexp.MustCompile(`\.(tf|tofu)(\.json)?$`)
)

// Init runs terraform init. First it writes testbed.tf, with the provider's
// version and a provider block for Project, Region and Zone, leaving out
// whichever the root has already. Apply and Plan call Init when it is needed.
func (b *Bed) Init(args ...string) {
	b.t.Helper()
	var root strings.Builder
	for name, text := range b.Files() {
		if path.Dir(name) == "." && configurationFile.MatchString(name) {
			root.WriteString(text + "\n")
		}
	}
	var blocks []string
	if !requiresProviders.MatchString(root.String()) {
		blocks = append(blocks, fmt.Sprintf("terraform {\n  required_providers {\n    google = {\n      source  = \"hashicorp/google\"\n      version = %q\n    }\n  }\n}\n", b.options.Provider))
	}
	if !configuresProvider.MatchString(root.String()) {
		blocks = append(blocks, fmt.Sprintf("provider \"google\" {\n  project = %q\n  region  = %q\n  zone    = %q\n}\n", Project, Region, Zone))
	}
	if blocks != nil {
		b.Write(map[string]string{"testbed.tf": strings.Join(blocks, "\n")})
	}
	b.Terraform(append([]string{"init", "-no-color"}, args...)...)
	b.initialised.Store(b.Dir, true)
}

func (b *Bed) initIfNeeded() {
	b.t.Helper()
	if _, done := b.initialised.Load(b.Dir); !done {
		b.Init()
	}
}

// The provider sleeps between its calls, so a wide apply is a short one.
const parallelism = "-parallelism=64"

// Apply runs terraform apply, which must succeed.
func (b *Bed) Apply(args ...string) Result {
	b.t.Helper()
	b.initIfNeeded()
	return b.Terraform(append([]string{"apply", "-auto-approve", "-no-color", parallelism}, args...)...)
}

// Action is what a plan does to one resource.
type Action string

// The actions, spelled as in gcedrift's reports.
const (
	None    Action = "none"
	Update  Action = "update"
	Create  Action = "create"
	Replace Action = "replace"
	Delete  Action = "delete"
	Forget  Action = "forget"
)

// Plan is a saved plan.
type Plan struct {
	// Actions holds every managed resource, by address. An import alone is None.
	Actions map[string]Action
	Path    string // of the saved plan, outside the Bed's Dir
	Text    string // as Terraform printed it

	t    testing.TB
	show func() (string, *tfjson.Plan)
}

// Plan runs terraform plan, which must succeed.
func (b *Bed) Plan(args ...string) *Plan {
	b.t.Helper()
	b.initIfNeeded()
	dir, err := os.MkdirTemp(b.scratch, "plan")
	b.check(err)
	p := &Plan{Path: path.Join(dir, "tfplan"), Actions: map[string]Action{}, t: b.t}
	p.Text = b.Terraform(append([]string{"plan", "-no-color", parallelism, "-out", p.Path}, args...)...).Stdout
	p.show = sync.OnceValues(func() (string, *tfjson.Plan) {
		text := b.Terraform("show", "-json", p.Path).Stdout
		parsed := new(tfjson.Plan)
		b.check(json.Unmarshal([]byte(text), parsed))
		return text, parsed
	})
	for _, change := range p.Parsed().ResourceChanges {
		if change.Mode == tfjson.ManagedResourceMode && change.DeposedKey == "" {
			p.Actions[change.Address] = actionOf(change.Change.Actions)
		}
	}
	return p
}

func actionOf(actions tfjson.Actions) Action {
	switch {
	case actions.NoOp():
		return None
	case len(actions) > 1:
		return Replace
	}
	return Action(actions[0])
}

// JSON returns the output of terraform show -json.
func (p *Plan) JSON() string {
	text, _ := p.show()
	return text
}

// Parsed returns JSON, parsed.
func (p *Plan) Parsed() *tfjson.Plan {
	_, parsed := p.show()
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
	p.t.Helper()
	if got := p.Changes(); !maps.Equal(got, changes) {
		p.t.Fatalf("the plan is %v, want %v\n%s", got, changes, p.Text)
	}
}

// ExpectEmpty ends the test, showing the plan, if it changes any resource.
func (p *Plan) ExpectEmpty() {
	p.t.Helper()
	p.Expect(nil)
}
