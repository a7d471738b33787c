// Package runbook plans the replacement of VMs and disks by copies, in another zone or
// of another type: the gcloud commands that make them, and the adoption that leaves
// Terraform with an empty plan. It also tells a script what is still to do. It does no I/O.
package runbook

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gcedrift/internal/drift"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/masking"
	"gcedrift/internal/model/secret"
	"gcedrift/internal/model/stateop"
	"gcedrift/internal/ops/gcloud"
	"gcedrift/internal/terraform/byhand"
	"gcedrift/internal/terraform/repo"
)

// Request is the root as it was surveyed, and the choices that every runbook takes.
type Request struct {
	// DiscardLocalSSD accepts the loss of what the VMs' local SSDs hold.
	DiscardLocalSSD bool
	// KeepImage is passed on to adopt.
	KeepImage bool

	Analysis *drift.Analysis
	Secrets  []string
	Problems []diag.Diagnostic
	Tools    Tools
	// Others are the other readers of the root's files.
	Others *repo.Others
}

// Tools say how to run gcedrift and Terraform on the root with the same inputs.
type Tools struct {
	// Root is the folder as the user gave it; commands run in it.
	Root      string
	Lineage   string
	Terraform byhand.Terraform
	// Variables are the -var and -var-file arguments that the user gave. Terraform also takes those of the Environment.
	Variables, Environment []string
	// StateFlags are gcedrift's flags that reach the state, such as --environment, and Flags its others.
	StateFlags, Flags []string
}

// Runbook holds no secret, and its JSON form is what --format json prints.
type Runbook struct {
	FormatVersion string `json:"format_version" mask:"-"`
	// Command is "move" or "disk".
	Command   string `json:"command" mask:"-"`
	Title     string `json:"title"`
	Root      string `json:"root" mask:"-"`
	Workspace string `json:"workspace" mask:"-"`
	// Address, From and To are those of the only Turn, and empty where there are several.
	Address string `json:"address" mask:"-"`
	From    string `json:"from"`
	To      string `json:"to"`
	// ID changes with the VMs and disks, their settings and the state's lineage.
	ID     string  `json:"id,omitempty" mask:"-"`
	Order  []Turn  `json:"order"`
	Groups []Group `json:"groups"`
	Quotas []Quota `json:"quotas"`
	// Refusals, if there are any, are why there are no steps.
	Refusals []gcloud.Obstacle `json:"refusals"`
	Downtime string            `json:"downtime,omitempty"`
	// CannotMove is what will differ afterwards.
	CannotMove      []string      `json:"cannot_move"`
	CannotMoveCodes []diag.Code   `json:"cannot_move_codes"`
	Steps           []gcloud.Step `json:"steps"`
	// Afterwards and Rollback are for a person, and in no script.
	Afterwards []gcloud.Step `json:"afterwards"`
	Rollback   []gcloud.Step `json:"rollback"`

	noun, dataDir string
	// progress is the command that tells a script what is due, and manifest its input.
	progress string
	manifest Manifest
}

// Noun is what messages call the change.
func (r *Runbook) Noun() string { return r.noun }

// Turn is one VM or disk that is replaced by its copy.
type Turn struct {
	Address string `json:"address" mask:"-"`
	From    string `json:"from"`
	To      string `json:"to"`
	// DiskGB is the size of the disks that are copied.
	DiskGB int64 `json:"disk_gb"`
	// DowntimeMinutes is a rough estimate. It is 0 where no VM runs.
	DowntimeMinutes int64 `json:"downtime_minutes"`
}

// planner gathers what all parts of a runbook share.
type planner struct {
	Request
	// noun is what messages call the whole change.
	noun   string
	cloud  *cloud.Index
	censor gcloud.Censor
	// moved maps the id of each object that is copied to its copy's.
	moved map[string]string
	// followers are the addresses to adopt, with the ids that they get. involved is the set of those addresses.
	followers []follower
	involved  map[addr.Instance]bool
	// retyped holds the new address of each follower that gets another type, as a disk that becomes regional does.
	retyped map[addr.Instance]addr.Instance
	// tracks are the labels that the state must be told to follow once such a follower is imported.
	tracks []stateop.Step
	// isEdited means that the configuration asks for the change already, so that the plan is not empty before it.
	isEdited bool
	id       string

	needs      []Quota
	refusals   []gcloud.Obstacle
	cannotMove []diag.Diagnostic
}

// follower is a resource that the runbook changes. It may keep its id, as a backend service does.
type follower struct {
	*drift.Resource
	to string
}

// isMatched holds if adopt is told which object the follower became. A part of a disk changes its type only along with that.
func (f follower) isMatched() bool {
	return f.to != f.ID && (f.Type.Part == nil || f.Type.Collection != "disks")
}

// hasSecretSetting finds the sensitive values that are too short to recognise in text.
func (f follower) hasSecretSetting() bool {
	return f.Entry != nil && slices.ContainsFunc(f.Entry.Sensitive, func(path addr.Path) bool {
		return len(path) > 0 && !strings.HasPrefix(path[0].Name, "metadata") && !f.State().At(path).IsEmpty()
	})
}

var zoneName = regexp.MustCompile(`^[a-z]+(-[a-z]+)+\d+-[a-z][a-z0-9]*$`)

func checkZone(flag, zone string) error {
	if !zoneName.MatchString(zone) {
		return fmt.Errorf("%s %s: not the name of a zone, such as us-central1-b", flag, zone)
	}
	return nil
}

func newPlanner(request Request, noun string) (*planner, error) {
	masker := secret.NewMasker(request.Secrets)
	if len(request.Problems) > 0 {
		return nil, fmt.Errorf("no %s is planned from an incomplete reading: %s", noun, masker.Mask(request.Problems[0].String()))
	}
	return &planner{
		Request: request, noun: noun, cloud: request.Analysis.Input().Cloud, censor: gcloud.Censor{Masker: masker},
		moved: map[string]string{}, involved: map[addr.Instance]bool{},
	}, nil
}

// conclude adds to a runbook what the planner has gathered.
func (p *planner) conclude(r *Runbook) *Runbook {
	config := p.Analysis.Input().Config
	r.FormatVersion, r.Root, r.Workspace, r.dataDir = "1", p.Tools.Root, config.Workspace, config.DataDir
	if relative, err := filepath.Rel(config.Dir, config.DataDir); err == nil && filepath.IsLocal(relative) {
		r.dataDir = filepath.ToSlash(relative)
	}
	if r.noun = p.noun; len(r.Order) == 1 {
		r.Address, r.From, r.To = r.Order[0].Address, r.Order[0].From, r.Order[0].To
	}
	if len(p.refusals) == 0 {
		r.ID, r.progress = p.id, p.gcedrift("runbook", "progress")
		r.manifest.Version, r.manifest.Retyped = manifestVersion, map[string]string{}
		for from, to := range p.retyped {
			r.manifest.Retyped[from.String()] = to.String()
		}
	}
	r.Refusals, r.Quotas, r.Groups = listed(p.refusals), listed(p.needs), listed(r.Groups)
	r.Steps, r.Afterwards, r.Rollback = filled(r.Steps), filled(r.Afterwards), filled(r.Rollback)
	r.CannotMove, r.CannotMoveCodes = diag.Split(p.cannotMove)
	return masking.Apply(r, p.censor.Mask)
}

// listed is never nil, which JSON would give as null.
func listed[T any](items []T) []T { return append([]T{}, items...) }

// filled leaves out the steps that have nothing to do.
func filled(steps []gcloud.Step) []gcloud.Step {
	return slices.DeleteFunc(listed(steps), func(step gcloud.Step) bool { return len(step.Lines) == 0 })
}

func (p *planner) refuseAt(address addr.Instance, code diag.Code, reason string, advice ...diag.Advice) {
	p.refusals = append(p.refusals, gcloud.Obstacle{Address: address.String(), Diagnostic: diag.New(code, reason, advice...)})
}

func (p *planner) warn(code diag.Code, format string, args ...any) {
	p.cannotMove = append(p.cannotMove, diag.Newf(code, format, args...))
}

// subject is the planner at work on one address.
type subject struct {
	*planner
	Address addr.Instance
	// lead starts its warnings where a runbook has several subjects.
	lead string
}

func (s subject) refuse(code diag.Code, reason, wayOut string) {
	s.refuseAt(s.Address, code, reason, diag.Advice{Text: wayOut})
}

func (s subject) warn(code diag.Code, format string, args ...any) {
	s.planner.warn(code, "%s%s", s.lead, fmt.Sprintf(format, args...))
}

// checkPrintable refuses commands with these words if they would show a secret.
func (s subject) checkPrintable(words []string) {
	if s.censor.Objects(words...) {
		s.refuseSecret(s.Address)
	}
}

func (p *planner) refuseSecret(address addr.Instance) {
	isTold := func(o gcloud.Obstacle) bool { return o.Code == diag.Secret && o.Address == address.String() }
	if !slices.ContainsFunc(p.refusals, isTold) {
		p.refuseAt(address, diag.Secret, "a setting other than metadata holds a secret, which is never printed",
			diag.Advice{Text: "take the secret out of its name, description and labels"})
	}
}

func digest(format string, args ...any) string {
	sum := sha256.Sum256(fmt.Appendf(nil, format, args...))
	return hex.EncodeToString(sum[:4])
}

// notesOf is the folder, below the root, of the files that one command hands to the next.
func notesOf(id string) string { return ".gcedrift/moves/" + id }

func (p *planner) note(name string) string { return notesOf(p.id) + "/" + name }
