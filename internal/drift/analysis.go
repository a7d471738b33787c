package drift

import (
	"maps"
	"slices"
	"sync"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/parallel"
	"gcedrift/internal/resource/schema"
	"gcedrift/internal/terraform/eval"
)

// Analysis is the comparison of one root with the cloud.
type Analysis struct {
	// wentTo leads from a renamed VM's address to the one whose name it took, and cameFrom leads back.
	wentTo, cameFrom map[*Resource]*Resource

	Evaluation *eval.Result
	// Resources are every address of a compared type, in order.
	Resources []*Resource
	// Findings are those of the targeted addresses, in the same order.
	Findings []*Finding
	// Unread are the targeted addresses whose objects may be where nothing was read.
	Unread []addr.Instance
	// Problems are faults in the targets and matches.
	Problems []diag.Diagnostic
	// Seeking means that a targeted object was looked for beyond its own place.
	Seeking bool

	input     *Input
	planner   *planner
	byAddress map[addr.Instance]*Resource
	// owners maps each live object that is tracked to its resource.
	owners map[string]*Resource
	// untracked maps configured ids to the addresses that lack a state entry.
	untracked map[string]addr.Instance
	// matched holds the live objects that some resource became.
	matched map[string]*candidate
	// swaps are by the VM or attachment that names the slot.
	swaps map[*Resource][]swap
	// partsOf holds the attachments and memberships in the state, by their owner's id.
	partsOf func() map[string][]*Resource
	named   func() map[string]naming
}

// Analyse evaluates the configuration and compares it with state and cloud.
func Analyse(in Input) *Analysis {
	if in.Assuming != nil && in.Assuming.Earlier != nil {
		earlier := in.Assuming.Earlier.planner
		p := newPlanner(&in, earlier.entries, earlier.imports)
		return p.analyse(eval.Evaluate(in.Config, p))
	}
	p := newPlanner(&in, entriesByAddress(in.State, func(address addr.Instance) addr.Instance { return address }), nil)
	evaluation := eval.Evaluate(in.Config, p)
	// Only an evaluation tells what moved and import blocks say, and references
	// depend on that.
	if entries := entriesByAddress(in.State, evaluation.MovedTo); len(evaluation.Imports) > 0 || !maps.Equal(entries, p.entries) {
		p = newPlanner(&in, entries, evaluation.Imports)
		evaluation = eval.Evaluate(in.Config, p)
	}
	return p.analyse(evaluation)
}

// Resolver answers references as this analysis did.
func (a *Analysis) Resolver() eval.Resolver { return a.planner }

// Input is what was analysed.
func (a *Analysis) Input() Input { return *a.input }

// Again analyses an evaluation of an edited configuration, made with Resolver.
func (a *Analysis) Again(evaluation *eval.Result) *Analysis {
	in := *a.input
	assuming := *in.Assuming
	assuming.Earlier, in.Assuming = a, &assuming
	return newPlanner(&in, a.planner.entries, a.planner.imports).analyse(evaluation)
}

// IsTargeted reports whether findings are wanted for an address.
func (a *Analysis) IsTargeted(address addr.Instance) bool { return a.input.isTargeted(address) }

// Resource is the resource at an address, or nil.
func (a *Analysis) Resource(address addr.Instance) *Resource { return a.byAddress[address] }

// Owner is the resource that tracks the live object with this id, or nil.
func (a *Analysis) Owner(id string) *Resource { return a.owners[id] }

func entriesByAddress(state []*Entry, movedTo func(addr.Instance) addr.Instance) map[addr.Instance]*Entry {
	entries := make(map[addr.Instance]*Entry, len(state))
	for _, entry := range state {
		if !entry.Deposed {
			entries[entry.Addr] = entry
		}
	}
	for _, entry := range state {
		// Terraform leaves an entry where it is if its destination is taken.
		if to := movedTo(entry.Addr); !entry.Deposed && entries[to] == nil {
			delete(entries, entry.Addr)
			entries[to] = entry
		}
	}
	return entries
}

func (p *planner) analyse(evaluation *eval.Result) *Analysis {
	p.evaluation = evaluation
	a := &Analysis{Evaluation: evaluation, input: p.input, planner: p, byAddress: map[addr.Instance]*Resource{}, owners: map[string]*Resource{}}
	a.Resources = append(p.configuredResources(evaluation), p.leftoverResources(evaluation)...)
	slices.SortStableFunc(a.Resources, func(x, y *Resource) int { return addr.Compare(x.Addr, y.Addr) })
	for _, s := range a.Resources {
		if !s.IsDeposed() {
			a.byAddress[s.Addr] = s
		}
		if s.IsTracked() && s.Presence != Missing && !s.HasNoTable() && a.owners[s.ID] == nil {
			a.owners[s.ID] = s
		}
	}
	a.partsOf, a.named = sync.OnceValue(a.partsByOwner), sync.OnceValue(a.namings)
	results, conflicts := a.findMatches(), a.findAttachmentConflicts()
	// What went along with a targeted object is wanted with it.
	awaited := map[*Resource]bool{}
	for holder, swaps := range a.swaps {
		for _, swap := range swaps {
			awaited[swap.resource] = awaited[swap.resource] || (swap.isSure && p.input.isTargeted(holder.Addr))
		}
	}
	var isWanted func(s *Resource) bool
	isWanted = func(s *Resource) bool {
		became := results[s]
		return p.input.isTargeted(s.Addr) || awaited[s] || (became != nil && !became.follows.IsZero() && isWanted(a.byAddress[became.follows]))
	}
	for _, s := range a.Resources {
		if !isWanted(s) {
			continue
		}
		if finding := a.judge(s, results[s], conflicts[s]); finding != nil {
			a.Findings = append(a.Findings, finding)
		}
	}
	a.noteUntraced()
	a.noteAwaited()
	if p.input.Assuming == nil {
		a.judgeKnockOns()
		a.followPlan()
	}
	return a
}

func (p *planner) configuredResources(evaluation *eval.Result) []*Resource {
	instances := slices.DeleteFunc(slices.Clone(evaluation.Instances), func(instance *eval.Instance) bool { return p.typeOf(instance) == nil })
	examined := parallel.Map(instances, func(instance *eval.Instance) *examination {
		done, _ := p.examine(instance)
		return done
	})
	resources := make([]*Resource, len(examined))
	for i, done := range examined {
		resources[i] = p.foresee(done).Resource
	}
	return resources
}

// leftoverResources are the entries of the state that no instance stands for.
func (p *planner) leftoverResources(evaluation *eval.Result) []*Resource {
	var resources []*Resource
	add := func(address addr.Instance, entry *Entry) {
		release := p.input.releaseOf(entry.Provider)
		t := release.Catalog.Type(address.Type)
		if t == nil || address.Data {
			return
		}
		s := &Resource{Addr: address, Type: t, Entry: entry, provider: &providerDefaults{Release: release}, cloud: p.input.Cloud}
		resources = append(resources, s)
		if !entry.Deposed && isUnexpanded(evaluation, address) {
			s.examine()
			return
		}
		state := s.State()
		s.locate(state, state)
		s.likelySecrets = secretsIn(nil, t.Fields, state)
		s.forgotten = evaluation.Forgotten(address)
		if s.Action = schema.Delete; s.Presence == Missing || s.forgotten {
			s.Action = schema.None
		}
	}
	for address, entry := range p.entries {
		if evaluation.Instance(address) == nil {
			add(address, entry)
		}
	}
	for _, entry := range p.input.State {
		if entry.Deposed {
			add(entry.Addr, entry)
		}
	}
	return resources
}

// isUnexpanded reports whether an address may be one of a block's instances,
// though those could not be worked out.
func isUnexpanded(evaluation *eval.Result, address addr.Instance) bool {
	return slices.ContainsFunc(evaluation.Unexpanded, func(u eval.Unexpanded) bool { return u.Target.Contains(address) })
}
