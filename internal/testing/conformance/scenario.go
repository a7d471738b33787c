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

// The situations in which an adoption is made. The scenarios of a root share theirs.
const (
	asApplied     = "as applied"
	defaultLabels = "default_labels"
	unappliedEdit = "an unapplied edit"
	inEnvironment = "one of two environments"
	refreshed     = "after a refresh"
	withUnmanaged = "a hand-built object"
)

var situations = []string{asApplied, defaultLabels, unappliedEdit, inEnvironment, refreshed, withUnmanaged}

// The dimensions of the draw. Each scenario is in one stratum of each.
const (
	byChange    = "Change"
	byLayout    = "Layout"
	bySource    = "Values"
	bySituation = "Situation"
	byExtent    = "Extent"
	byProvider  = "Provider"
)

var dimensions = []string{byChange, byLayout, bySource, bySituation, byExtent, byProvider}

// stage is what the scenarios of one root have in common.
type stage struct{ provider, situation string }

func (s stage) major() int {
	major, _ := strconv.Atoi(s.provider[:1])
	return major
}

func (s stage) String() string { return s.provider + ", " + s.situation }

// scenario is a part of a root. Its id is in the name of each of its files,
// addresses and objects, which keeps it apart from the others.
type scenario struct {
	id string
	stage
	// edits are written over files after the first apply.
	files, edits map[string]string
	env          map[string]string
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
	// strata has the scenario's stratum in each dimension. One that writes no value in the root has none in bySource.
	strata map[string]string
	truth
}

var idInText = regexp.MustCompile(`(?:^|[^a-z0-9])([sf]\d{3,})`)

// scenarioOf finds the id in an address, an object's id or a file's name.
func scenarioOf(text string) string {
	if match := idInText.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

func (s *scenario) String() string {
	return fmt.Sprintf("%s on %s: %s; then %s", s.id, s.stage, strings.Join(s.shape, ", "), strings.Join(s.changes, ", "))
}

// deal gives the nth card of a deck that is shuffled anew whenever it runs out,
// so that every card comes up equally often.
func deal[T any](seed uint64, dimension string, n int, deck []T) T {
	stream := uint64(slices.Index(dimensions, dimension)+1)<<32 | uint64(n/len(deck))
	return deck[rand.New(rand.NewPCG(seed, stream)).Perm(len(deck))[n%len(deck)]]
}

// generate makes a seed's nth scenario, which depends on no other.
func generate(seed uint64, n int) (*scenario, error) {
	d := dice{rand.New(rand.NewPCG(seed, uint64(n)))}
	s := &scenario{
		id:    fmt.Sprintf("s%03d", n),
		stage: stage{deal(seed, byProvider, n, providers), deal(seed, bySituation, n, situations)},
		files: map[string]string{}, edits: map[string]string{}, env: map[string]string{}, packages: map[string]map[string]string{},
		truth: truth{formerNames: map[string]string{}},
	}
	if s.situation == defaultLabels && s.major() < 5 {
		s.provider = oneOf(d, providers[2:]...)
	}
	f, l := deal(seed, byChange, n, families), deal(seed, byLayout, n, layouts)
	s.strata = map[string]string{byChange: f.name, byLayout: l.name, bySituation: s.situation, byProvider: s.provider}

	c, k := f.pick(d, s.major())
	a := &author{scenario: s, dice: d, number: n, kind: k, source: deal(seed, bySource, n, sources)}
	a.choices, a.uses = map[string]any{}, map[string]int{}
	a.require(c.needs)
	if err := a.write(l); err != nil {
		return nil, fmt.Errorf("%s: %w", s.id, err)
	}
	s.changeOutside = func(o *operator) { o.changeOutside(a, c, deal(seed, byExtent, n, extents)) }
	return s, nil
}

type dice struct{ *rand.Rand }

func (d dice) chance(percent int) bool { return d.IntN(100) < percent }

func oneOf[T any](d dice, options ...T) T { return options[d.IntN(len(options))] }

func keyOf[V any](d dice, m map[string]V) string { return oneOf(d, slices.Sorted(maps.Keys(m))...) }

// kind is a resource to change, with those that belong to it.
type kind struct {
	// name is that of its template in testdata/kinds.
	name string
	// since is the first major version of the provider that can declare it.
	since int
	// collection is where its objects are, below the project.
	collection string
	// slot is the field, if any, that can take a secret or an unapplied edit.
	slot string
}

var kinds = []kind{
	{"instance", 3, "zones/*/instances", "metadata"},
	{"instance_from_template", 3, "zones/*/instances", "metadata"},
	{"disk", 3, "zones/*/disks", "labels"},
	{"region_disk", 3, inRegion + "disks", "labels"},
	{"resource_policy", 3, inRegion + "resourcePolicies", ""},
	{"firewall", 3, "global/firewalls", "description"},
	{"network", 3, "global/networks", ""},
	{"subnetwork", 3, inRegion + "subnetworks", ""},
	{"route", 3, "global/routes", ""},
	{"router", 3, inRegion + "routers", "description"},
	{"address", 3, inRegion + "addresses", ""},
	{"global_address", 3, "global/addresses", ""},
	{"snapshot", 3, "global/snapshots", "labels"},
	{"image", 3, "global/images", "labels"},
	{"instance_group", 3, "zones/*/instanceGroups", ""},
	{"instance_group_membership", 5, "zones/*/instanceGroups", ""},
	{"instance_template", 3, "global/instanceTemplates", ""},
	{"instance_group_manager", 3, "zones/*/instanceGroupManagers", ""},
	{"region_instance_group_manager", 3, inRegion + "instanceGroupManagers", ""},
	{"project_metadata", 3, "", "metadata"},
	{"project_metadata_item", 3, "", ""},
	{"health_check", 3, "global/healthChecks", "description"},
	{"backend_service", 3, "global/backendServices", "description"},
	{"url_map", 3, "global/urlMaps", "description"},
	{"forwarding_rule", 3, inRegion + "forwardingRules", ""},
	{"ssl_policy", 3, "global/sslPolicies", ""},
	{"security_policy", 3, "global/securityPolicies", "description"},
	{"router_nat", 3, inRegion + "routers", "description"},
	{"network_peering", 3, "global/networks", ""},
	{"network_firewall_policy", 4, "global/firewallPolicies", "description"},
	{"disk_iam_binding", 3, "zones/*/disks", "labels"},
}
