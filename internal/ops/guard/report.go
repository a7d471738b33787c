// Package guard judges a Terraform plan before it is applied, and blocks what
// would lose data. The plan alone decides most of it; a reading of the cloud
// only ever adds to what the plan shows.
package guard

import (
	"encoding/json"

	"gcedrift/internal/model/diag"
	"gcedrift/reconcile"
)

// FormatVersion is that of a Report as JSON. Within one, fields are only added.
const FormatVersion = "1"

// Report is the judgement of one plan. docs/guard.schema.json describes it.
type Report struct {
	FormatVersion string  `json:"format_version" mask:"-"`
	Verdict       Verdict `json:"verdict"`
	Complete      bool    `json:"complete"`
	// Changes counts the resource instances that the plan acts on.
	Changes  int       `json:"changes"`
	Findings []Finding `json:"findings"`
	Checks   []Check   `json:"checks"`
	// NotChecked are the addresses that are destroyed, of types without a rule.
	NotChecked []string `json:"not_checked" mask:"-"`
	Notes      []string `json:"notes"`
	Errors     []string `json:"errors"`
	// These are the codes of the three lists, in their order.
	NotCheckedCodes []diag.Code `json:"not_checked_codes"`
	NoteCodes       []diag.Code `json:"note_codes"`
	ErrorCodes      []diag.Code `json:"error_codes"`
}

// Verdict is the outcome for the whole plan.
type Verdict string

// Incomplete means that nothing blocks, but a live check failed.
const (
	Passed     Verdict = "passed"
	Blocked    Verdict = "blocked"
	Incomplete Verdict = "incomplete"
)

// Level is what a finding does to the verdict.
type Level string

// Allowed is a Block that a flag or a settings file lets through.
const (
	Block   Level = "block"
	Allowed Level = "allowed"
	Warning Level = "warning"
)

// The rules each name a kind of harm, as docs/guard.md lists them.
const (
	DiskShrunk       diag.Code = "disk-shrunk"
	DiskDestroyed    diag.Code = "disk-destroyed"
	DiskUnderVM      diag.Code = "disk-under-vm"
	DiskDetached     diag.Code = "disk-detached"
	DiskSwapped      diag.Code = "disk-swapped"
	VMDestroyed      diag.Code = "vm-destroyed"
	VMStopped        diag.Code = "vm-stopped"
	GroupDestroyed   diag.Code = "group-destroyed"
	GroupShrunk      diag.Code = "group-shrunk"
	StateDropped     diag.Code = "state-dropped"
	NetworkDestroyed diag.Code = "network-destroyed"
	BackupDestroyed  diag.Code = "backup-destroyed"
	AttachmentFlap   diag.Code = "attachment-flap"
	AddressLost      diag.Code = "address-lost"
	BackendCutOff    diag.Code = "backend-cut-off"
	LiveTwin         diag.Code = "live-twin"
	Vanished         diag.Code = "vanished"
	Abandoned        diag.Code = "abandoned"
)

// Finding is one harm that the plan would do.
type Finding struct {
	Address string `json:"address" mask:"-"`
	// Deposed is the key of an object that an earlier replacement left over.
	Deposed string    `json:"deposed,omitempty" mask:"-"`
	Object  string    `json:"object,omitempty"`
	Level   Level     `json:"level"`
	Rule    diag.Code `json:"rule"`
	// Code is the rule again, under the name that every command has for it.
	Code diag.Code `json:"code"`
	// Plan is create, update, replace, delete or forget.
	Plan       string             `json:"plan" mask:"-"`
	Summary    string             `json:"summary"`
	Cause      string             `json:"cause"`
	Attributes []Attribute        `json:"attributes,omitempty"`
	AtRisk     []string           `json:"at_risk,omitempty"`
	Evidence   []string           `json:"evidence,omitempty"`
	WayOut     []reconcile.Advice `json:"way_out,omitempty"`
	// AllowedBy is the flag, or the reason in the settings file.
	AllowedBy string `json:"allowed_by,omitempty"`

	about *change
}

// Attribute is a change that causes a finding.
type Attribute struct {
	Path   string          `json:"path"`
	Before json.RawMessage `json:"before"`
	After  json.RawMessage `json:"after"`
	// Drifted means that Before was set outside Terraform since the last apply.
	Drifted bool `json:"drifted"`
}

// Check says whether a group of checks ran.
type Check struct {
	// Name is "plan" or "live".
	Name   string `json:"name" mask:"-"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
}

// Status is what became of a Check.
type Status string

// Only Failed affects the verdict.
const (
	Ran       Status = "ran"
	NotNeeded Status = "not-needed"
	Skipped   Status = "skipped"
	Failed    Status = "failed"
)

func (r *Report) note(code diag.Code, text string) {
	r.Notes, r.NoteCodes = append(r.Notes, text), append(r.NoteCodes, code)
}

// Count is the number of findings of a level.
func (r *Report) Count(level Level) int {
	count := 0
	for _, finding := range r.Findings {
		if finding.Level == level {
			count++
		}
	}
	return count
}
