package reconcile

import (
	"encoding/json"
	"slices"
	"time"
)

const formatVersion = "1"

// Results pass masking.Apply on their way out. A field tagged mask:"-" does not: it is a name that
// programs go by and that cannot be sensitive, or a diff, which is masked by where its secrets are written.

// Report is the result of a scan. Its JSON form is what --format json prints.
type Report struct {
	FormatVersion string `json:"format_version" mask:"-"`
	// Complete is false when something could not be read; Errors says what.
	Complete bool   `json:"complete"`
	Roots    []Root `json:"roots"`
	// Findings are in a stable order, worst first.
	Findings      []Finding      `json:"findings"`
	NotChecked    []NotChecked   `json:"not_checked"`
	Errors        []Problem      `json:"errors"`
	Disagreements []Disagreement `json:"disagreements,omitempty"`
	// Ignored are the findings that a rule in a settings file set aside.
	Ignored []Finding `json:"ignored,omitempty"`
	// Resolved are the findings of the baseline that are gone.
	Resolved []Finding `json:"resolved,omitempty"`
}

// Root is one workspace or environment of one root module, or a Terragrunt unit.
type Root struct {
	Dir             string `json:"dir" mask:"-"`
	Workspace       string `json:"workspace" mask:"-"`
	Environment     string `json:"environment,omitempty" mask:"-"`
	ProviderVersion string `json:"provider_version" mask:"-"`
	// State says where the state was read, and VarFiles which variable files were, if any.
	// As a pointer, VarFiles leaves Root comparable.
	State    string    `json:"state,omitempty"`
	VarFiles *[]string `json:"var_files,omitempty" mask:"-"`
	// Compared counts its resource instances that were compared.
	Compared int `json:"compared"`
	// NotCompared counts those of the types that only a real plan compares, where there was none.
	NotCompared int `json:"not_compared,omitempty"`
	// Legacy means that its state is from Terraform 0.11.
	Legacy bool `json:"legacy,omitempty"`
}

// Disagreement is a resource for which a real plan does not do what gcedrift
// predicts. The plan counts. Message holds no value, and suits a bug report.
type Disagreement struct {
	Root        string `json:"root" mask:"-"`
	Workspace   string `json:"workspace" mask:"-"`
	Environment string `json:"environment,omitempty" mask:"-"`
	Address     string `json:"address" mask:"-"`
	Code        string `json:"code,omitempty" mask:"-"`
	Message     string `json:"message"`
}

// Finding is one object whose configuration, state and live values disagree.
// It holds no secret.
type Finding struct {
	// ID is stable across runs.
	ID          string `json:"id" mask:"-"`
	Root        string `json:"root" mask:"-"`
	Workspace   string `json:"workspace" mask:"-"`
	Environment string `json:"environment,omitempty" mask:"-"`
	// Address is nil for an object that no configuration declares.
	Address *string `json:"address" mask:"-"`
	Type    string  `json:"type" mask:"-"`
	// Object is the id of the live object, or of the missing one.
	Object string `json:"object"`
	// FormerObject is where Terraform looks for an object that has moved.
	FormerObject string `json:"former_object,omitempty"`
	Project      string `json:"project"`
	// Place is the object's zone or region, or "global".
	Place string `json:"place"`
	Kind  Kind   `json:"kind"`
	// Code names the cause; docs/codes.md lists the codes.
	Code       string      `json:"code,omitempty" mask:"-"`
	Plan       Action      `json:"plan"`
	Severity   Severity    `json:"severity"`
	Attributes []Attribute `json:"attributes"`
	// Location is nil when the configuration has no block for the object.
	Location *Location `json:"location"`
	// Summary says what happened, and Effect what the next apply would do.
	Summary string `json:"summary"`
	Effect  string `json:"effect"`
	// AtRisk names the data that the next apply would destroy.
	AtRisk []string `json:"at_risk,omitempty"`
	// Causes lead from the object, through other resources, to the change that has it replaced.
	Causes []string `json:"causes,omitempty"`
	// Evidence says why a live object is, or is not, taken for this one.
	Evidence []string          `json:"evidence,omitempty"`
	Advice   []Advice          `json:"advice,omitempty"`
	Labels   map[string]string `json:"labels,omitempty"`
	// Exposure says, in a scan, how an unmanaged object faces the internet.
	Exposure string `json:"exposure,omitempty"`
	// History is nil when Compute's operations could not be looked up, and
	// empty when Compute no longer has one for the object.
	History []Operation `json:"history,omitzero"`
	// NeedsDecision means that the finding needs attention, and a plain adopt has no fix for it alone.
	NeedsDecision bool `json:"needs_decision,omitempty"`
	// Diff is the edit that adopts the finding, when ScanOptions.Diffs asks for it.
	Diff string `json:"diff,omitempty" mask:"-"`
	// Baseline is "new" or "lasting" in a scan against a baseline.
	Baseline string `json:"baseline,omitempty"`
	// IgnoredBecause is the reason of the rule that set the finding aside.
	IgnoredBecause string `json:"ignored_because,omitempty"`
}

// Attribute is one attribute's three values. Null means not set. The strings
// "(sensitive)", "(known after apply)" and "(unknown)" stand in for values.
type Attribute struct {
	Path   string          `json:"path"`
	Config json.RawMessage `json:"config"`
	State  json.RawMessage `json:"state"`
	Live   json.RawMessage `json:"live"`
	// Plan is what this attribute alone makes the next apply do.
	Plan Action `json:"plan"`
	// IsBlock tells the values of one nested block from those of a map.
	IsBlock bool `json:"-"`
}

// Location is a line of a file, whose path is relative to the working directory.
type Location struct {
	File string `json:"file" mask:"-"`
	Line int    `json:"line"`
}

// Advice is something for a person to know or do. Commands are shell lines.
type Advice struct {
	// Code is set in a warning, and names its cause.
	Code     string   `json:"code,omitempty" mask:"-"`
	Text     string   `json:"text"`
	Commands []string `json:"commands,omitempty"`
}

// Operation is an entry of Compute's operations list.
type Operation struct {
	User string    `json:"user"`
	Type string    `json:"type" mask:"-"`
	Time time.Time `json:"time"`
}

// NotChecked is a type, an attribute of a type, or an address that was not compared.
type NotChecked struct {
	Root        string `json:"root" mask:"-"`
	Workspace   string `json:"workspace" mask:"-"`
	Environment string `json:"environment,omitempty" mask:"-"`
	Type        string `json:"type,omitempty" mask:"-"`
	Address     string `json:"address,omitempty" mask:"-"`
	Attribute   string `json:"attribute,omitempty"`
	Code        string `json:"code,omitempty" mask:"-"`
	Reason      string `json:"reason"`
	// Feeds, if set, are the blocks of the VMs and disks that a new value from
	// Address would replace. As a pointer, it leaves NotChecked comparable.
	Feeds *[]string `json:"feeds,omitempty" mask:"-"`
	// Settings, if set, are blocks to add to the root's .gcedrift.hcl.
	Settings string `json:"settings,omitempty"`
}

// Problem is something that could not be read.
type Problem struct {
	Root        string `json:"root,omitempty" mask:"-"`
	Workspace   string `json:"workspace,omitempty" mask:"-"`
	Environment string `json:"environment,omitempty" mask:"-"`
	Code        string `json:"code,omitempty" mask:"-"`
	Message     string `json:"message"`
}

// Kind is what happened to an object.
type Kind string

// The kinds of finding.
const (
	KindChanged   Kind = "changed"
	KindRecreated Kind = "recreated"
	KindMoved     Kind = "moved"
	KindRenamed   Kind = "renamed"
	KindDeleted   Kind = "deleted"
	KindPending   Kind = "pending"
	KindHazard    Kind = "hazard"
	KindConflict  Kind = "conflict"
	KindUnmanaged Kind = "unmanaged"
)

// Action is what the next apply would do to an object.
type Action string

// The actions of a plan.
const (
	ActionNone           Action = "none"
	ActionUpdate         Action = "update"
	ActionUpdateWithStop Action = "update-with-stop"
	ActionCreate         Action = "create"
	ActionReplace        Action = "replace"
	ActionDelete         Action = "delete"
	ActionUnknown        Action = "unknown"
)

// Severity is how much harm the next apply would do.
type Severity string

// The severities, least first. Only SeverityInfo needs no attention.
const (
	SeverityInfo     Severity = "info"
	SeverityChange   Severity = "change"
	SeverityOutage   Severity = "outage"
	SeverityDataLoss Severity = "data-loss"
)

// Rank orders severities from 0 for SeverityInfo. It is -1 for other text.
func (s Severity) Rank() int {
	return slices.Index([]Severity{SeverityInfo, SeverityChange, SeverityOutage, SeverityDataLoss}, s)
}
