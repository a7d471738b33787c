package repair

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"gcedrift/internal/addr"
	"gcedrift/internal/cloud"
	"gcedrift/internal/drift"
	"gcedrift/internal/eval"
	"gcedrift/internal/gce"
	"gcedrift/internal/journal"
	"gcedrift/internal/schema"
	"gcedrift/internal/value"
)

// verify compares the edited configuration with the rebound state, and writes
// down the fixes if every adopted address is settled and no other got worse.
func (a *attempt) verify() {
	a.final = a.supposed.Again(a.rewritten.After)
	before, after, awaiting := findingsByAddress(a.supposed), findingsByAddress(a.final), a.awaitingApply()
	for _, c := range a.cases {
		outcome := a.rewritten.Outcomes[c.Addr]
		fix := Fix{Case: c, Chains: outcome.Chains}
		if outcome.Unverified != "" {
			a.plan.Warnings = append(a.plan.Warnings, schema.Advice{Text: fmt.Sprintf("the fix of %s is unverified: %s; adopt --verify tries it with a real plan", c.Addr, outcome.Unverified)})
		}
		a.rebind(&fix)
		switch {
		case a.dropped[c.Addr]:
			a.forget(&fix)
		case awaiting[c.Addr]:
			fix.Remains = "one apply remains, which attaches it again"
		default:
			a.settle(&fix, before[c.Addr], after[c.Addr])
		}
		if f := before[c.Addr]; f != nil && f.Contest != nil && slices.ContainsFunc(f.Contest.Rivals, func(rival *drift.Subject) bool { return awaiting[rival.Addr] }) {
			fix.Remains = "one apply remains, which attaches what is now detached"
		}
		a.plan.Fixes = append(a.plan.Fixes, fix)
	}
	if len(a.dropped) > 0 {
		a.plan.Warnings = append(a.plan.Warnings, schema.Advice{
			Text: "if these files also serve a state that gcedrift cannot see, as through -backend-config, its next apply destroys what is taken out",
		})
	}
	a.checkBystanders()
	a.plan.Files = a.files()
}

// settle accounts for every difference that is left at an adopted address.
func (a *attempt) settle(fix *Fix, before, after *drift.Finding) {
	if after == nil {
		return
	}
	imported := after.Entry == nil || (a.options.Reimport && a.bindings[fix.Addr].ID != "")
	for _, d := range after.Differences() {
		isKept := func(earlier drift.Difference) bool { return !a.options.adopts(&earlier) && earlier.Field == d.Field }
		switch {
		case d.Origin == drift.Upstream && a.unsettledUpstream(after) != nil:
			a.refuse(refuse(fix.Case, fmt.Sprintf("%s refers to %s, which is not adopted", d.Path, a.unsettledUpstream(after).Addr), schema.Advice{Text: "adopt the two together"}))
			return
		case imported && d.StateOnly:
		case imported && d.Inherited && d.Live.IsNull() && fix.Stray != nil:
			fix.Remains, fix.StateOnly = "the next apply adds the provider's default labels", true
		case isMistracked(&d) && a.options.IncludePending:
			a.retrack(fix, &d)
		case before != nil && slices.ContainsFunc(before.Differences(), isKept) && d.Origin != drift.Both && (d.Origin != drift.Outside || !d.StateOnly):
			fix.Remains = "your own unapplied edit of " + d.Path.String() + " stays"
		case isMistracked(&d), isOverruled(after, &d):
			a.retrack(fix, &d)
		default:
			a.refuse(refuse(fix.Case, fmt.Sprintf("no edit was found after which the plan leaves %s alone", d.Path), schema.Advice{Text: "make it match the live value by hand"}))
			return
		}
	}
	if after.Contest != nil || after.Action == schema.Create || (after.Action.Destroys() && after.NeedsAttention()) {
		a.refuse(refuse(fix.Case, "even after the edits, the next apply "+after.Effect, after.Advice...))
	}
}

// unsettledUpstream finds a resource that f refers to and that the plan would
// rebuild against the user's will, unlike one that is simply new.
func (a *attempt) unsettledUpstream(f *drift.Finding) *drift.Finding {
	references := f.Instance.References()
	for _, other := range a.final.Findings {
		if other.NeedsAttention() && other.Action >= schema.Create && slices.Contains(references, other.Addr.Resource()) {
			return other
		}
	}
	return nil
}

func isMistracked(d *drift.Difference) bool { return d.StateOnly && d.Field.Kind == schema.Labels }

// isOverruled holds for a label whose live value is configured, but ignored in
// favour of the provider's own. Once tracked, it is ignored at its live value.
func isOverruled(f *drift.Finding, d *drift.Difference) bool {
	return d.Inherited && !d.Live.IsNull() && value.Equal(f.Config().At(d.Path), d.Live)
}

// retrack corrects which labels the provider tracks. That alone differs, and
// would otherwise cost an update that changes nothing live.
func (a *attempt) retrack(fix *Fix, d *drift.Difference) {
	step, note := journal.Step{Kind: journal.Track, Address: a.stateAddress(fix.Addr), Path: d.Path.String()}, "the state starts tracking "
	if d.Config.IsNull() {
		step.Kind, note = journal.Untrack, "the state stops tracking "
	}
	a.plan.Steps, fix.Notes = append(a.plan.Steps, step), append(fix.Notes, note+step.Path)
}

// stateAddress is where the state has an entry, before any moved block.
func (a *attempt) stateAddress(address addr.Instance) string {
	if entry := a.final.Subject(address).Entry; entry != nil {
		return entry.Addr.String()
	}
	return address.String()
}

// rebind adds the commands that bind an address to its live object.
func (a *attempt) rebind(fix *Fix) {
	binding, bound := a.bindings[fix.Addr]
	if !bound {
		return
	}
	subject, address := a.final.Subject(fix.Addr), a.stateAddress(fix.Addr)
	if subject.Entry != nil && a.scan.Subject(fix.Addr).Presence == drift.Present && subject.Type.Part == nil {
		a.plan.Warnings = append(a.plan.Warnings, schema.Advice{Text: binding.FormerID + " still exists, and Terraform will no longer manage it"})
	}
	if subject.Entry != nil && binding.ID == binding.FormerID && subject.Type.Pin != "" {
		a.plan.Steps = append(a.plan.Steps, journal.Step{Kind: journal.Untrack, Address: address, Path: subject.Type.Pin})
		fix.Notes = append(fix.Notes, "its state entry forgets the numeric id of the deleted "+subject.Type.Noun)
		return
	}
	if subject.Entry != nil && !a.options.Reimport {
		a.plan.Steps = append(a.plan.Steps, journal.Step{Kind: journal.Repoint, Address: address, From: binding.FormerID, To: binding.ID})
		fix.Notes = append(fix.Notes, "its state entry is re-pointed to "+binding.ID)
		return
	}
	if subject.Entry != nil {
		a.removeEntry(fix, subject.Entry, binding.FormerID)
	}
	if subject.Type.NoImport {
		a.insert(fix, subject)
		return
	}
	id := subject.Type.ImportID(binding.ID, subject.Defaults())
	if fix.ImportBlock = a.importsByBlock(fix.Case); !fix.ImportBlock {
		a.plan.Steps = append(a.plan.Steps, journal.Step{Kind: journal.Import, Address: fix.Addr.String(), From: fromIfTracked(subject, binding), To: id})
	}
	fix.Notes = append(fix.Notes, "it is imported from "+id)
	a.checkImport(fix, subject)
}

// removeEntry refuses where terraform state rm would take a deposed object along.
func (a *attempt) removeEntry(fix *Fix, entry *drift.Entry, id string) {
	if a.deposed()[entry.Addr.Resource()] {
		a.refuse(refuse(fix.Case, "its block has a deposed object, which removing the state entry could lose", schema.Advice{Text: "settle that object first"}))
	}
	a.plan.Steps = append(a.plan.Steps, journal.Step{Kind: journal.Remove, Address: entry.Addr.String(), From: id})
}

func (a *attempt) deposedResources() map[addr.Instance]bool {
	deposed := map[addr.Instance]bool{}
	for _, entry := range a.scan.Input().State {
		deposed[entry.Addr.Resource()] = deposed[entry.Addr.Resource()] || entry.Deposed
	}
	return deposed
}

func fromIfTracked(subject *drift.Subject, binding drift.Binding) string {
	if subject.Entry == nil {
		return ""
	}
	return binding.FormerID
}

// checkImport plans against what an import reads, which is less than a refresh does.
func (a *attempt) checkImport(fix *Fix, subject *drift.Subject) {
	imported := subject.Type.Refresh(value.Null, subject.Object(), a.scan.Input().Cloud)
	if tracked, attribute := gce.TrackStartupScript(subject.Config(), imported); attribute != "" && !fix.ImportBlock && subject.Entry == nil {
		imported = tracked
		a.plan.Steps = append(a.plan.Steps, journal.Step{Kind: journal.Track, Address: fix.Addr.String(), Path: attribute})
		fix.Notes = append(fix.Notes, "the state starts tracking "+attribute)
	}
	a.checkRead(fix, subject, imported)
}

// checkRead plans against the first reading of a new state entry.
func (a *attempt) checkRead(fix *Fix, subject *drift.Subject, read value.Value) {
	var forced []string
	for _, d := range subject.Plan(read) {
		switch {
		case d.Action == schema.Undecided || d.Origin == drift.Upstream:
		case d.Action.Destroys():
			a.refuse(refuse(fix.Case, fmt.Sprintf("an import cannot read %s back, so the next plan would replace the %s", d.Path, subject.Type.Noun), importAdvice(subject, fix)))
			return
		case d.Field.Disrupts && !d.Live.IsEmpty() && subject.Entry != nil:
			a.refuse(refuse(fix.Case, fmt.Sprintf("an import lists %s in another order, so the next apply would detach and attach it", d.Path), importAdvice(subject, fix)))
			return
		case !slices.Contains(forced, d.Path[0].Name):
			forced = append(forced, d.Path[0].Name)
		}
	}
	// Terraform records which values are sensitive only in an apply.
	for _, name := range slices.Sorted(maps.Keys(subject.Instance.Args)) {
		if subject.Instance.Args[name].HasMarkDeep(eval.Sensitive) && !slices.Contains(forced, name) {
			forced = append(forced, name)
		}
	}
	if len(forced) > 0 {
		fix.StateOnly = true
		fix.Remains = "the provider forces one update after an import, which only records " + strings.Join(forced, ", ") + " in the state"
	}
}

func importAdvice(subject *drift.Subject, fix *Fix) schema.Advice {
	switch {
	case subject.Entry != nil:
		return schema.Advice{Text: "leave out --reimport: re-pointing the state entry keeps what an import loses"}
	case fix.ImportBlock:
		return schema.Advice{Text: "leave out --import-blocks, or take that attribute out of the configuration"}
	default:
		return schema.Advice{Text: "restore its entry from a backup of the state and adopt again, or take that attribute out of the configuration"}
	}
}

// checkBystanders refuses the fixes that would make the plan do more elsewhere.
func (a *attempt) checkBystanders() {
	for _, after := range a.final.Subjects {
		before := a.scan.Subject(after.Addr)
		if a.active[after.Addr] || before == nil || after.Instance == nil {
			continue
		}
		if a.retracksBystander(before, after) {
			continue
		}
		if after.Action <= before.Action {
			a.warnOfKnockOn(before, after)
			continue
		}
		reason := fmt.Sprintf("adopting it would make the plan %s %s", after.Action, after.Addr)
		for _, c := range a.suspects(after) {
			a.refuse(refuse(c, reason, schema.Advice{Text: fmt.Sprintf("first make %s independent of what changed, or adopt both by hand", after.Addr)}))
		}
	}
}

// retracksBystander has the state track a label that a resource used to inherit
// and now has as its own. It reports whether that leaves the plan as it was.
func (a *attempt) retracksBystander(before, after *drift.Subject) bool {
	if after.Comparison == nil || after.Entry == nil || before.Instance == nil || before.Instance.Provider.Alias == after.Instance.Provider.Alias {
		return false
	}
	rest := schema.None
	for _, d := range after.Comparison.Differences {
		if isMistracked(&d) && !d.Config.IsNull() {
			a.retrack(&Fix{Case: Case{Addr: after.Addr}}, &d)
		} else {
			rest = max(rest, d.Action)
		}
	}
	return rest <= before.Action
}

// warnOfKnockOn tells of a resource that has yet to learn an adopted object's
// new value, such as its address.
func (a *attempt) warnOfKnockOn(before, after *drift.Subject) {
	has := func(s *drift.Subject, origin drift.Origin) bool {
		return s.Comparison != nil && slices.ContainsFunc(s.Comparison.Differences, func(d drift.Difference) bool { return d.Origin == origin })
	}
	if has(before, drift.Upstream) && !has(before, drift.Edit) && has(after, drift.Edit) {
		a.plan.Warnings = append(a.plan.Warnings, schema.Advice{
			Text: fmt.Sprintf("the next apply will still %s %s, which refers to a value that has changed", after.Action, after.Addr),
		})
	}
}

// suspects are the cases that a subject's differences may come from: those it
// names, else those it refers to, else all.
func (a *attempt) suspects(harmed *drift.Subject) []Case {
	references := harmed.Instance.References()
	referred := slices.DeleteFunc(slices.Clone(a.cases), func(c Case) bool { return !slices.Contains(references, c.Addr.Resource()) })
	named := slices.DeleteFunc(slices.Clone(referred), func(c Case) bool {
		return !strings.Contains(harmed.Config().String(), cloud.Name(a.supposed.Subject(c.Addr).ID)+`"`)
	})
	for _, suspects := range [][]Case{named, referred} {
		if len(suspects) > 0 {
			return suspects
		}
	}
	return a.cases
}
