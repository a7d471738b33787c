package conformance

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var providers = []string{"3.90.0", "4.84.0", "5.42.0", "6.49.2", "7.33.0"}

// setting is what the scenarios of one root have in common.
type setting struct {
	provider      string
	defaultLabels bool
	// refreshed means that a refresh-only apply runs after the outside changes.
	refreshed bool
}

func (s setting) major() int {
	major, _ := strconv.Atoi(s.provider[:1])
	return major
}

func (s setting) String() string {
	name := s.provider
	if s.defaultLabels {
		name += "-labels"
	}
	if s.refreshed {
		name += "-refreshed"
	}
	return name
}

// scenario is a part of a root. Its id is in the name of each of its files,
// addresses and objects, which keeps it apart from the others.
type scenario struct {
	id string
	setting
	files map[string]string
	env   map[string]string
	// packages are the modules to download, by name.
	packages map[string]map[string]string
	// families are the image families that must exist before the first apply.
	families []string
	// changeOutside makes the outside changes.
	changeOutside func(*operator)

	// fixed marks a scenario that is not generated, and must end in an empty plan.
	fixed   bool
	shape   []string
	changes []string
}

var scenarioID = regexp.MustCompile(`\b[sf]\d{3,}`)

func (s *scenario) String() string {
	return fmt.Sprintf("%s on %s: %s; then %s", s.id, s.setting, strings.Join(s.shape, ", "), strings.Join(s.changes, ", "))
}

// generate makes a seed's nth scenario, which depends on no other.
func generate(seed uint64, n int) (*scenario, error) {
	d := dice{rand.New(rand.NewPCG(seed, uint64(n)))}
	s := &scenario{
		id:    fmt.Sprintf("s%03d", n),
		files: map[string]string{}, env: map[string]string{}, packages: map[string]map[string]string{},
	}
	s.provider = providers[n%len(providers)]
	s.defaultLabels, s.refreshed = d.chance(35) && s.major() >= 5, d.chance(10)

	k := draw(d, slices.DeleteFunc(slices.Clone(kinds), func(k kind) bool { return k.since > s.major() }))
	a := newAuthor(s, d, n)
	if err := a.write(k); err != nil {
		return nil, fmt.Errorf("%s: %w", s.id, err)
	}
	s.changeOutside = func(o *operator) { s.changes = o.changeOutside(k, a) }
	return s, nil
}

type dice struct{ *rand.Rand }

func (d dice) chance(percent int) bool { return d.IntN(100) < percent }

func oneOf[T any](d dice, options ...T) T { return options[d.IntN(len(options))] }

func keyOf[V any](d dice, m map[string]V) string { return oneOf(d, slices.Sorted(maps.Keys(m))...) }

// weighted is a row of a table to draw from.
type weighted interface{ odds() int }

func draw[T weighted](d dice, table []T) T {
	total := 0
	for _, row := range table {
		total += row.odds()
	}
	left := d.IntN(total)
	return table[slices.IndexFunc(table, func(row T) bool {
		left -= row.odds()
		return left < 0
	})]
}

// kind is a resource to change, with those that belong to it.
type kind struct {
	// name is that of its template in testdata/kinds.
	name   string
	weight int
	// since is the first major version of the provider that can declare it.
	since int
	// collection is where its objects are, below the project.
	collection string
	changes    []change
}

func (k kind) odds() int { return k.weight }

var kinds = []kind{
	{"instance", 260, 3, "zones/*/instances", vmChanges},
	{"instance_from_template", 24, 3, "zones/*/instances", vmChanges},
	{"disk", 16, 3, "zones/*/disks", diskChanges},
	{"region_disk", 8, 3, inRegion + "disks", diskChanges},
	{"resource_policy", 6, 3, inRegion + "resourcePolicies", policyChanges},
	{"firewall", 16, 3, "global/firewalls", firewallChanges},
	{"network", 4, 3, "global/networks", networkChanges},
	{"subnetwork", 8, 3, inRegion + "subnetworks", subnetworkChanges},
	{"route", 4, 3, "global/routes", routeChanges},
	{"router", 4, 3, inRegion + "routers", routerChanges},
	{"address", 4, 3, inRegion + "addresses", addressChanges},
	{"global_address", 2, 3, "global/addresses", addressChanges},
	{"snapshot", 3, 3, "global/snapshots", snapshotChanges},
	{"image", 3, 3, "global/images", imageChanges},
	{"instance_group", 6, 3, "zones/*/instanceGroups", groupChanges},
	{"instance_group_membership", 3, 5, "zones/*/instanceGroups", groupChanges},
	{"instance_template", 3, 3, "global/instanceTemplates", templateChanges},
	{"instance_group_manager", 8, 3, "zones/*/instanceGroupManagers", managerChanges},
	{"region_instance_group_manager", 6, 3, inRegion + "instanceGroupManagers", managerChanges},
	{"project_metadata", 4, 3, "", projectChanges},
	{"project_metadata_item", 3, 3, "", projectChanges},
}
