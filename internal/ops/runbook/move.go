// Package runbook plans a VM's move to another zone: the gcloud commands that
// copy it, and the adoption that leaves Terraform with an empty plan. It does no I/O.
package runbook

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gcedrift/internal/drift"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/masking"
	"gcedrift/internal/model/secret"
	"gcedrift/internal/model/value"
	"gcedrift/internal/ops/gcloud"
	"gcedrift/internal/terraform/byhand"
	"gcedrift/internal/terraform/repo"
)

// Request is a move to plan, and the root as it was surveyed.
type Request struct {
	Address addr.Instance
	Zone    string
	// DiscardLocalSSD accepts the loss of what the VM's local SSDs hold.
	DiscardLocalSSD bool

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

// Move is a runbook. It holds no secret, and its JSON form is what --format json prints.
type Move struct {
	FormatVersion string `json:"format_version" mask:"-"`
	Root          string `json:"root" mask:"-"`
	Workspace     string `json:"workspace" mask:"-"`
	Address       string `json:"address" mask:"-"`
	// From and To are the VM's ids.
	From string `json:"from"`
	To   string `json:"to"`
	// ID changes with the VM, its settings and the state's lineage.
	ID string `json:"id,omitempty" mask:"-"`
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

	dataDir string
	// proof is the part of the script that checks the copies.
	proof []string
	// verification is the index of the step that is repeated until the clean-up is done.
	verification int
}

// mover gathers what a move is made of.
type mover struct {
	Request
	cloud  *cloud.Index
	censor gcloud.Censor
	// from and to are the VM's ids, and vm is what the API says of it.
	from, to string
	vm       value.Value
	disks    []disk
	// moved maps the id of each object that is copied to its copy's.
	moved map[string]string
	// followers are the addresses to adopt, with the ids that they get.
	followers []follower
	// deleteFirst, if set, is why the old VM must go before the new one comes.
	deleteFirst string
	id          string

	refusals   []gcloud.Obstacle
	cannotMove []diag.Diagnostic
}

type follower struct {
	*drift.Resource
	to string
}

// hasSecretSetting finds the sensitive values that are too short to recognise in text.
func (f follower) hasSecretSetting() bool {
	return f.Entry != nil && slices.ContainsFunc(f.Entry.Sensitive, func(path addr.Path) bool {
		return len(path) > 0 && !strings.HasPrefix(path[0].Name, "metadata") && !f.State().At(path).IsEmpty()
	})
}

var zoneName = regexp.MustCompile(`^[a-z]+(-[a-z]+)+\d+-[a-z][a-z0-9]*$`)

// Plan works a move out. An error is a bad request; a VM that cannot be moved
// gives a Move with refusals.
func Plan(request Request) (*Move, error) {
	m, err := newMover(request)
	if err != nil {
		return nil, err
	}
	config := request.Analysis.Input().Config
	move := &Move{
		FormatVersion: "1", Root: request.Tools.Root, Workspace: config.Workspace, Address: request.Address.String(),
		From: m.from, To: m.to, dataDir: config.DataDir,
		Steps: []gcloud.Step{}, Afterwards: []gcloud.Step{}, Rollback: []gcloud.Step{},
	}
	if m.checkPresent() {
		m.plan(move)
	}
	move.Refusals = append([]gcloud.Obstacle{}, m.refusals...)
	move.CannotMove, move.CannotMoveCodes = diag.Split(m.cannotMove)
	return masking.Apply(move, m.censor.Mask), nil
}

func newMover(request Request) (*mover, error) {
	resource := request.Analysis.Resource(request.Address)
	switch {
	case len(request.Problems) > 0:
		return nil, fmt.Errorf("no move is planned from an incomplete reading: %s",
			secret.NewMasker(request.Secrets).Mask(request.Problems[0].String()))
	case !zoneName.MatchString(request.Zone):
		return nil, fmt.Errorf("--to-zone %s: not the name of a zone, such as us-central1-b", request.Zone)
	case resource == nil || !isVM(resource):
		return nil, fmt.Errorf("%s is not the address of a VM in this root%s", request.Address, suggestion(request))
	case resource.Entry == nil || resource.Instance == nil:
		return nil, fmt.Errorf("%s must be both configured and applied before it is moved", request.Address)
	case cloud.ParseID(resource.ID).Place == request.Zone:
		return nil, fmt.Errorf("%s is in %s already", request.Address, request.Zone)
	}
	m := &mover{
		Request: request, cloud: request.Analysis.Input().Cloud, censor: gcloud.Censor{Masker: secret.NewMasker(request.Secrets)},
		from: resource.ID, vm: resource.Object().API,
	}
	m.to = m.relocated(m.from)
	m.moved = map[string]string{m.from: m.to}
	return m, nil
}

func isVM(s *drift.Resource) bool { return s.Type.Part == nil && s.Type.Collection == "instances" }

func suggestion(request Request) string {
	for _, s := range request.Analysis.Resources {
		if isVM(s) && s.Addr.Resource() == request.Address.Resource() && s.Addr != request.Address {
			return "; name one instance, such as " + s.Addr.String()
		}
	}
	return ""
}

func (m *mover) plan(move *Move) {
	m.readDisks()
	settings := m.settings()
	m.findFollowers()
	m.checkSurroundings()
	m.checkDrift()
	m.identify(settings)
	m.checkSnapshots()
	if len(m.refusals) == 0 {
		m.rehearse()
	}
	if len(m.refusals) > 0 {
		return
	}
	move.ID, move.Downtime = m.id, m.downtime()
	move.Steps, move.verification = m.steps(settings)
	move.Afterwards, move.Rollback, move.proof = m.afterwards(), m.rollback(settings), m.proof()
}

// identify sums up all that the commands were made from, and checks that it can be printed.
func (m *mover) identify(s settings) {
	words := slices.Concat([]string{m.from, m.to, m.deleteFirst}, s.flags, s.placed, s.policies)
	for _, d := range m.disks {
		words = slices.Concat(words, []string{d.id}, d.flags, d.policies)
	}
	if m.censor.Objects(words...) || slices.ContainsFunc(m.followers, follower.hasSecretSetting) {
		m.refuse(diag.Secret, "a setting other than metadata holds a secret, which is never printed",
			"take the secret out of its name, description and labels")
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %s %s %t", words, m.Tools.Lineage, m.vm.Attr("id").Text(), m.isRunning()))
	m.id = hex.EncodeToString(sum[:4])
}

func (m *mover) refuse(code diag.Code, reason, wayOut string) {
	m.refuseAt(m.Address, code, reason, diag.Advice{Text: wayOut})
}

func (m *mover) refuseAt(address addr.Instance, code diag.Code, reason string, advice ...diag.Advice) {
	m.refusals = append(m.refusals, gcloud.Obstacle{Address: address.String(), Diagnostic: diag.New(code, reason, advice...)})
}

func (m *mover) warn(code diag.Code, format string, args ...any) {
	m.cannotMove = append(m.cannotMove, diag.Newf(code, format, args...))
}

func (m *mover) isRunning() bool { return m.vm.Attr("status").Text() == "RUNNING" }

func (m *mover) changesRegion() bool { return cloud.ParseID(m.from).Region() != cloud.RegionOf(m.Zone) }

// relocated is the id of a zonal or regional object's namesake at the new place.
func (m *mover) relocated(link string) string {
	id := cloud.ParseID(link)
	if id.Place = m.Zone; id.Scope == "regions" {
		id.Place = cloud.RegionOf(m.Zone)
	}
	return id.String()
}

// notes is the folder, below the root, of what the steps keep between them.
func (m *Move) notes() string { return notesOf(m.ID) }

func notesOf(id string) string { return ".gcedrift/moves/" + id }
