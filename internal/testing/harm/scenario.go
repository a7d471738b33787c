package harm

import (
	"fmt"
	"regexp"

	"github.com/hashicorp/hcl/v2/hclwrite"
)

// batchSize is how many scenarios share a simulator and each run of Terraform.
const batchSize = 30

// providers are dealt to the batches in turn. The older ones start faster.
var providers = []string{"4.84.0", "5.42.0", "7.33.0", "4.84.0", "5.42.0", "4.84.0", "6.49.2", "5.42.0", "4.84.0", "7.33.0"}

var zones = []string{"us-central1-a", "us-central1-b", "us-central1-c", "us-central1-f"}

// scenario is a small root in a project of its own. Its id is in the name of
// each file and address, so that many can be planned as one root.
type scenario struct {
	seed     uint64
	number   int
	id       string
	provider string
	files    map[string]string
	// preparations make the objects that exist before the first apply.
	preparations []func(*operator)
	// news are the outside changes to those objects.
	news  []option[func(*operator) bool]
	edits []option[edit]
}

var scenarioID = regexp.MustCompile(`\bh\d{3,}`)

func (s *scenario) project() string { return s.id + "-project" }

// generate makes a seed's nth scenario, which depends on no other.
func generate(seed uint64, n int) *scenario {
	s := &scenario{
		seed: seed, number: n, id: fmt.Sprintf("h%03d", n), provider: providers[n/batchSize%len(providers)], files: map[string]string{},
	}
	a := &author{scenario: s, dice: newDice(seed, n, 0), usedNames: map[string]bool{}}
	a.stem = oneOf(a.dice, "web", "db", "app", "node")
	root := a.newScope(s.id+".tf", nil)
	root.grow(oneOf(a.dice, 1, 2, 2, 2, 3, 3, 4, 5), rootPieces)
	if a.stateful == 0 {
		root.vm()
	}
	if a.chance(25) {
		s.preparations = append(s.preparations, func(o *operator) { o.olderNamesakes(a.stem) })
	}
	for _, scope := range a.scopes {
		s.files[scope.file] = string(hclwrite.Format([]byte(scope.text())))
	}
	return s
}

// round is one turn of edit, change, refresh, scan, adopt and apply.
type round struct {
	edits, changes int
	refresh        bool
	// editsLast keeps the user's edits out of the refresh.
	editsLast           bool
	changesAfterRefresh int
	// denied is a permission, and unreachable a zone, that scan and adopt must do without.
	denied, unreachable string
	adoptFlags          []string
}

const maxRounds = 2

var deniable = []string{
	"compute.snapshots.list", "compute.snapshots.list", "compute.snapshots.get", "compute.disks.list", "compute.instances.list",
	"compute.images.list", "compute.images.getFromFamily", "compute.instanceGroups.list", "compute.addresses.list", "compute.zones.list",
	"compute.subnetworks.list", "compute.globalOperations.list",
}

// drawRound reports false if the scenario ends before that round.
func (s *scenario) drawRound(index int) (round, bool) {
	d := s.diceFor(index, 0)
	r := round{changes: oneOf(d, 1, 1, 1, 2, 2, 3), refresh: d.chance(22), editsLast: d.chance(50)}
	if d.chance(35 + 25*index) {
		r.edits, r.changes = oneOf(d, 1, 1, 2), oneOf(d, 0, 1, 1, 2)
	}
	if r.refresh && d.chance(40) {
		r.changesAfterRefresh = 1
	}
	switch {
	case d.chance(9):
		r.denied = oneOf(d, deniable...)
	case d.chance(3):
		r.unreachable = oneOf(d, zones...)
	}
	for _, flag := range []struct {
		name    string
		percent int
	}{{"--remove-deleted", 12}, {"--partial", 8}, {"--reimport", 3}, {"--import-blocks", 4}} {
		if d.chance(flag.percent) {
			r.adoptFlags = append(r.adoptFlags, flag.name)
		}
	}
	if r.refresh && d.chance(40) || d.chance(3) {
		r.adoptFlags = append(r.adoptFlags, "--include-pending")
	}
	return r, index == 0 || d.chance(60)
}

func (s *scenario) diceFor(round, step int) dice { return newDice(s.seed, s.number, 8*(round+1)+step) }
