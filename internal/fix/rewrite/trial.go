package rewrite

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
)

// alsoChanges starts the reason for a fault in what was not to change.
const alsoChanges = "the edit would also change"

// trial is the configuration with the current option of some tasks applied.
type trial struct {
	files    map[string][]byte
	config   *config.Config
	after    *eval.Result
	warnings []string
	// rejected holds tasks whose edits could not even be made.
	rejected map[*task]string
	faults   []fault
}

// fault is something that a trial changed and should not have, or the reverse.
type fault struct {
	reason string
	// body and path say which value is wrong, if it is a value. instance and
	// now, before and after the edits, are nil for a provider's.
	instance, now *eval.Instance
	// unignored is true if path is missing from ignore_changes.
	unignored bool
	// vanished is true if an instance is gone, and path is its count or for_each.
	vanished bool
	// isError is true if the configuration no longer evaluates.
	isError bool
	body    eval.Body
	path    addr.Path
}

func (p *planner) try(tasks []*task) *trial {
	d := newDraft(p)
	for _, t := range tasks {
		if d.task = t; t.current().apply != nil {
			t.current().apply(d)
		}
	}
	result := &trial{config: p.Config, after: p.Before, rejected: d.rejected}
	if len(d.rejected) > 0 {
		return result
	}
	var err error
	result.files, err = d.finish()
	if result.warnings = d.warnings; len(d.rejected) > 0 {
		return result
	}
	if err == nil && len(result.files) > 0 {
		if result.config, err = p.Config.With(result.files); err == nil {
			result.after = eval.Evaluate(result.config, p.Resolver)
		}
	}
	if err != nil {
		result.faults = []fault{{reason: "the edit cannot be made: " + err.Error()}}
	} else if result.rejected = p.circular(tasks, result.after); len(result.rejected) == 0 {
		result.faults = append(p.brokenReaders(result.config), p.faults(result.after, func(g *goal) bool { return g.refusal == nil })...)
	}
	return result
}

// faults compares an evaluation with Before and the goals that count.
func (p *planner) faults(after *eval.Result, counts func(*goal) bool) []fault {
	faults := append(newProblems(p.Before.Problems, after.Problems), p.providerFaults(after)...)
	for _, check := range after.FailedChecks() {
		if !p.failing[check] {
			faults = append(faults, fault{reason: "the edit would fail " + check})
		}
	}
	for _, instance := range after.Instances {
		if p.Before.Instance(instance.Addr) == nil {
			faults = append(faults, fault{reason: "the edit would also create " + instance.Addr.String()})
		}
	}
	for _, before := range p.Before.Instances {
		now, g := after.Instance(before.Addr), p.byAddr[before.Addr]
		switch {
		case now == nil && p.isDropped(before, counts):
		case now == nil:
			path := addr.Path{}.Attr(repeatedBy(before.Body().Block))
			faults = append(faults, fault{reason: "the edit would remove " + before.Addr.String(), vanished: true, body: before.Body(), path: path})
		case g != nil && counts(g) && isDrop(g.Goal):
			faults = append(faults, fault{instance: before, now: now, body: g.tasks[0].body, path: g.tasks[0].path})
		case g != nil && counts(g):
			faults = append(faults, p.valueFaults(before, g.want, now, g)...)
			faults = append(faults, g.unignored(now)...)
		case !maps.EqualFunc(before.Args, now.Args, cty.Value.RawEquals):
			faults = append(faults, p.valueFaults(before, cty.ObjectVal(before.Args), now, nil)...)
		}
	}
	return faults
}

func (p *planner) valueFaults(before *eval.Instance, want cty.Value, now *eval.Instance, g *goal) []fault {
	var faults []fault
	c := comparison{differ: func(path addr.Path, got cty.Value) {
		if !takesOver(before, now, path, got) && (p.Settled == nil || !got.IsWhollyKnown() || !p.Settled(before.Addr, path, got)) {
			reason := fmt.Sprintf(alsoChanges+" %s of %s", path, before.Addr)
			faults = append(faults, fault{reason: reason, instance: before, now: now, body: before.Body(), path: path})
		}
	}}
	if g != nil {
		c.standsFor = func(want string, got cty.Value) bool {
			reference, ok := g.references[want]
			if text, known := textOf(got); !ok || known {
				return ok && p.References[text].Addr == reference.Addr
			}
			return !got.IsKnown() && slices.Contains(now.References(), reference.Addr.Resource())
		}
	}
	c.compare(want, cty.ObjectVal(now.Args), nil)
	return faults
}

func (g *goal) unignored(now *eval.Instance) []fault {
	var faults []fault
	for _, t := range g.tasks {
		if t.op == Ignore && !ignores(now, t.path) {
			faults = append(faults, fault{unignored: true, instance: g.instance, now: now, body: t.body, path: t.path})
		}
	}
	return faults
}

// newProblems goes by file and kind, since edits move lines.
func newProblems(before, after hcl.Diagnostics) []fault {
	known := map[[2]string]int{}
	for _, problem := range before {
		known[[2]string{problem.Subject.Filename, problem.Summary}]++
	}
	var faults []fault
	for _, problem := range after {
		key := [2]string{problem.Subject.Filename, problem.Summary}
		if known[key]--; known[key] < 0 {
			faults = append(faults, fault{reason: fmt.Sprintf("the edit would cause an error in %s: %s", filepath.Base(key[0]), problem.Summary), isError: true})
		}
	}
	return faults
}

// providerFaults lets a provider's zone or region change only if no instance
// takes its own from there.
func (p *planner) providerFaults(after *eval.Result) []fault {
	var faults []fault
	seen := map[[2]*eval.Provider]bool{}
	for _, before := range p.Before.Instances {
		now := after.Instance(before.Addr)
		if now == nil || seen[[2]*eval.Provider{before.Provider, now.Provider}] {
			continue
		}
		seen[[2]*eval.Provider{before.Provider, now.Provider}] = true
		comparison{differ: func(path addr.Path, _ cty.Value) {
			reason := fmt.Sprintf(alsoChanges+" %s of the %s provider", path, before.Provider.Name)
			if path[0].Name == defaultLabels && len(path) == 2 && (before.Provider.Alias != now.Provider.Alias || p.unwanted[inheritedLabel{before.Provider, keyText(path[1])}]) {
				return
			}
			if name := path[0].Name; name == "zone" || name == "region" {
				heir := slices.IndexFunc(after.Instances, func(i *eval.Instance) bool { return i.Provider == now.Provider && p.inherits(i, name) })
				if heir < 0 {
					return
				}
				reason += ", which " + after.Instances[heir].Addr.String() + " inherits"
			}
			faults = append(faults, fault{reason: reason, body: before.Provider.Body(), path: path})
		}}.compare(cty.ObjectVal(before.Provider.Args), cty.ObjectVal(now.Provider.Args), nil)
	}
	return faults
}

func (p *planner) inherits(instance *eval.Instance, name string) bool {
	if !orNull(instance.Args[name]).IsNull() || !orNull(instance.Args["location"]).IsNull() {
		return false
	}
	// The provider's zone also gives the region, where that is not set.
	impliesRegion := name == "zone" && orNull(instance.Provider.Args["region"]).IsNull()
	if p.Resolver == nil {
		return true
	}
	object, complete := p.Resolver.Resolve(instance, []string{name, "region", "location"})
	attributes := entries(object)
	has := func(name string) bool { return !orNull(attributes[name]).IsNull() }
	if impliesRegion && has("region") && orNull(instance.Args["region"]).IsNull() && !sameRegion(p.Before.Instance(instance.Addr), instance) {
		return true
	}
	return !complete || has(name) || has("location")
}

// sameRegion reports whether two evaluations' provider zones share a region.
func sameRegion(before, now *eval.Instance) bool {
	if before == nil {
		return false
	}
	old, _ := textOf(orNull(before.Provider.Args["zone"]))
	zone, _ := textOf(orNull(now.Provider.Args["zone"]))
	return strings.HasPrefix(zone, old[:strings.LastIndex(old, "-")+1])
}
