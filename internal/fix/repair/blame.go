package repair

import (
	"fmt"
	"slices"
	"sync"

	"gcedrift/internal/drift"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/shell"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
	"gcedrift/internal/terraform/eval"
)

// blame walks back from a change to the cases that it follows from. It walks
// past each resource once, so each case is named for the first change that reaches it.
type blame struct {
	*attempt
	// guilty tells, of what has been walked, whether a case lies behind it.
	guilty map[*drift.Forecast]bool
	groups map[eval.Group]bool
	blocks map[eval.Declaration]bool
	named  map[addr.Instance]bool
	found  []suspect
	// claimsAll is asked before the walk's own refusals count.
	claimsAll func() bool
}

// suspect is a case, and the resource next to it on the way to the change.
type suspect struct {
	Addr   addr.Instance
	reader addr.Instance
	// argument is nil unless the reader has the case's value in one.
	argument addr.Path
}

func (a *attempt) newBlame() *blame {
	return &blame{
		attempt: a, claimsAll: sync.OnceValue(a.claimsAll), guilty: map[*drift.Forecast]bool{}, groups: map[eval.Group]bool{},
		blocks: map[eval.Declaration]bool{}, named: map[addr.Instance]bool{},
	}
}

// suspects are the cases that a harm follows from, but for those named before.
// Harm that only the adoption brings always has some.
func (b *blame) suspects(h harm) []suspect {
	b.found = nil
	isExplained := b.behind(h.Forecast, h.changes)
	if owner := b.ownerOf(h.names); !isExplained && !owner.IsZero() {
		isExplained = true
		b.name(suspect{owner, h.Addr, h.changes[0]})
	}
	for _, address := range h.by {
		if b.active[address] {
			isExplained = true
			b.name(suspect{Addr: address, reader: h.Addr})
		}
	}
	if !isExplained && (h.isNew || b.claimsAll()) && !b.upstreamOf(h.Addr) && h.isNew {
		for _, c := range b.cases {
			b.name(suspect{Addr: c.Addr, reader: h.Addr})
		}
	}
	return b.found
}

// claimsAll reports whether the adoption would say that nothing is left, so that no refusal accounts for a harm.
func (a *attempt) claimsAll() bool {
	for _, refusal := range a.refused {
		if refusal.Finding != nil && refusal.Finding.NeedsAttention() {
			return false
		}
	}
	return len(a.scan.Input().Targets) == 0
}

// ownerOf is the case that has, or had, the object with this id.
func (b *blame) ownerOf(id string) addr.Instance {
	if owner := b.final.Owner(id); owner != nil && b.bindings[owner.Addr].ID != "" {
		return owner.Addr
	}
	return b.formerIDs()[id]
}

func (b *blame) name(s suspect) {
	if !b.named[s.Addr] {
		b.named[s.Addr], b.found = true, append(b.found, s)
	}
}

// behind reports whether a case lies behind these changes of a resource.
func (b *blame) behind(f *drift.Forecast, changes []addr.Path) (isGuilty bool) {
	causes, groups := b.final.Causes(f, changes)
	for _, cause := range causes {
		isGuilty = b.through(f, cause) || isGuilty
	}
	if isGuilty {
		return true
	}
	for _, group := range groups {
		if _, seen := b.groups[group]; !seen {
			b.groups[group] = false
			instances, _ := group.Instances()
			for _, instance := range instances {
				cause := drift.Cause{Forecast: b.final.Forecast(instance.Addr), Argument: changes[0]}
				b.groups[group] = b.through(f, cause) || b.groups[group]
			}
		}
		isGuilty = isGuilty || b.groups[group]
	}
	return isGuilty
}

func (b *blame) through(reader *drift.Forecast, cause drift.Cause) bool {
	if _, seen := b.guilty[cause.Forecast]; !seen {
		b.guilty[cause.Forecast] = false
		b.guilty[cause.Forecast] = b.behind(cause.Forecast, cause.Changes)
	}
	if b.active[cause.Addr] && b.adoptionChanges(cause) {
		b.name(suspect{cause.Addr, reader.Addr, cause.Argument})
		return true
	}
	return b.guilty[cause.Forecast]
}

// adoptionChanges reports whether it is the adoption that gives a reader the value it sees.
func (b *blame) adoptionChanges(cause drift.Cause) bool {
	before := b.scan.Forecast(cause.Addr)
	switch {
	case before == nil:
		return true
	case cause.Argument == nil:
		// What is left of a case's plan is the user's edit, or else the update after an import.
		return len(cause.Differences) == 0 && cause.Trigger == nil
	case cause.Attribute == "":
		return true
	}
	now := b.final.Planned(cause.Forecast, cause.Attribute)
	earlier := b.scan.Planned(before, cause.Attribute)
	if _, unknown := earlier.FirstUnknown(); unknown && before.Resource.Entry != nil {
		earlier = before.Resource.State().Attr(cause.Attribute)
	}
	return !value.Equal(earlier, now)
}

// upstreamOf names every case that Terraform plans before an address, and reports whether there is one.
func (b *blame) upstreamOf(address addr.Instance) bool {
	d, declared := b.declarations()[address.Block()]
	return declared && b.upstream(d, address)
}

func (b *blame) upstream(d eval.Declaration, reader addr.Instance) bool {
	if isGuilty, seen := b.blocks[d]; seen {
		return isGuilty
	}
	b.blocks[d] = false
	for _, need := range d.Needs() {
		cases := b.casesByBlock()[need.Addr()]
		for _, address := range cases {
			b.name(suspect{Addr: address, reader: reader})
		}
		b.blocks[d] = b.upstream(need, reader) || len(cases) > 0 || b.blocks[d]
	}
	return b.blocks[d]
}

// addresses are those of the cases that the last walk has named.
func (b *blame) addresses() []addr.Instance {
	addresses := make([]addr.Instance, len(b.found))
	for i, s := range b.found {
		addresses[i] = s.Addr
	}
	return slices.Clip(addresses)
}

func (s suspect) route(h harm) string {
	if s.reader == h.Addr {
		return ""
	}
	return ", through " + s.reader.String()
}

func (s suspect) advice(h harm) []diag.Advice {
	var advice []diag.Advice
	switch {
	case h.names != "":
		return []diag.Advice{{Text: fmt.Sprintf("first change %s so that it does without that link, then adopt again", h.Addr)}}
	case s.argument == nil || s.reader.Data:
		advice = []diag.Advice{{Text: fmt.Sprintf("first make %s independent of what changed, or adopt both by hand", s.reader)}}
	default:
		advice = []diag.Advice{{Text: fmt.Sprintf("to keep %s as it is, put %s in its ignore_changes, then adopt again", s.reader,
			s.argument)}}
	}
	if h.Resource == nil && h.Action == schema.Replace {
		advice = append(advice, TaintAdvice(h.Addr))
	}
	return advice
}

// TaintAdvice tells how to ask for a replacement, so that it no longer stands in an adoption's way.
func TaintAdvice(address addr.Instance) diag.Advice {
	return diag.Advice{
		Text:     fmt.Sprintf("if %s may be replaced, ask for that, then adopt again", address),
		Commands: []shell.Command{{"terraform", "taint", address.String()}},
	}
}
