package rewrite

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/eval"
)

// frozen answers references as they were in one evaluation. An edit on the way to
// that evaluation then changes only what reads the edited text itself.
type frozen struct {
	eval.Resolver
	at *eval.Result
}

func freeze(resolver eval.Resolver, at *eval.Result) eval.Resolver {
	if _, isFrozen := resolver.(frozen); isFrozen || resolver == nil {
		return resolver
	}
	return frozen{resolver, at}
}

// Earlier implements eval.Successor.
func (f frozen) Earlier() *eval.Result { return f.at }

func (f frozen) Resolve(instance *eval.Instance, attributes []string) (cty.Value, bool) {
	if then := f.at.Instance(instance.Addr); then != nil {
		instance = then
	}
	return f.Resolver.Resolve(instance, attributes)
}

// StateEntries passes on what sizes an evaluation's budget.
func (f frozen) StateEntries() int { return len(f.at.Instances) }

// goalsToward lists what would give the instances of one evaluation their values in another.
// It reports false if the two have other instances.
func goalsToward(from, to *eval.Result) (goals []Goal, ok bool) {
	for _, instance := range from.Instances {
		wanted := to.Instance(instance.Addr)
		if wanted == nil {
			return nil, false
		}
		if changes := changesToward(instance.Body(), wanted.Body(), instance.Args, wanted.Args, nil); changes != nil {
			goals = append(goals, Goal{Addr: instance.Addr, Changes: changes})
		}
	}
	slices.SortStableFunc(goals, func(a, b Goal) int { return addr.Compare(a.Addr, b.Addr) })
	return goals, len(from.Instances) == len(to.Instances)
}

func changesToward(from, to eval.Body, have, want map[string]cty.Value, parent addr.Path) (changes []Change) {
	for _, name := range namesOf(have, want) {
		got, wanted, path := orNull(have[name]), orNull(want[name]), parent.Attr(name)
		switch {
		case got.RawEquals(wanted) || equal(wanted, got):
		case lastOf(from.Block, name) != nil || lastOf(to.Block, name) != nil:
			changes = append(changes, blocksToward(from, to, elements(got), elements(wanted), path)...)
		default:
			changes = append(changes, valueToward(got, wanted, path)...)
		}
	}
	return changes
}

func namesOf(a, b map[string]cty.Value) []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(names)
	return slices.Compact(names)
}

func blocksToward(from, to eval.Body, have, want []cty.Value, path addr.Path) (changes []Change) {
	name := path[len(path)-1].Name
	fromBodies, _ := from.Nested(name)
	toBodies, _ := to.Nested(name)
	if len(have) == len(want) && len(fromBodies) == len(have) && len(toBodies) == len(want) {
		for i := range have {
			changes = append(changes, changesToward(fromBodies[i], toBodies[i], entries(have[i]), entries(want[i]), path.Index(i))...)
		}
		return changes
	}
	for i, block := range have {
		if !holds(want, block) {
			changes = append(changes, Change{Op: RemoveBlock, Path: path.Index(i)})
		}
	}
	for _, block := range want {
		if !holds(have, block) {
			changes = append(changes, Change{Op: AddBlock, Path: path, Value: block})
		}
	}
	return changes
}

func holds(list []cty.Value, item cty.Value) bool {
	return slices.ContainsFunc(list, func(other cty.Value) bool { return equal(item, other) })
}

func valueToward(got, wanted cty.Value, path addr.Path) (changes []Change) {
	switch {
	case (entries(got) != nil || entries(wanted) != nil) && got.IsKnown() && wanted.IsKnown():
		have, want := entries(got), entries(wanted)
		for _, key := range namesOf(have, want) {
			if now := orNull(want[key]); now.IsNull() && !orNull(have[key]).IsNull() {
				changes = append(changes, Change{Op: Unset, Path: path.Entry(key)})
			} else if !equal(now, orNull(have[key])) {
				changes = append(changes, Change{Op: Set, Path: path.Entry(key), Value: now})
			}
		}
	case hasElements(got) && wanted.IsKnown():
		for _, item := range elements(got) {
			if !holds(elements(wanted), item) {
				changes = append(changes, Change{Op: RemoveElement, Path: path, Value: item})
			}
		}
		for _, item := range elements(wanted) {
			if !holds(elements(got), item) {
				changes = append(changes, Change{Op: AddElement, Path: path, Value: item})
			}
		}
	case wanted.IsNull():
		changes = []Change{{Op: Unset, Path: path}}
	default:
		changes = []Change{{Op: Set, Path: path, Value: wanted}}
	}
	return changes
}

// referencesFor adds the references by which an evaluation gives the values of some goals, so that they stay references.
func referencesFor(goals []Goal, in *eval.Result, known map[string]Reference) map[string]Reference {
	references := map[string]Reference{}
	maps.Copy(references, known)
	seen := map[*eval.Sources]bool{}
	for _, g := range goals {
		for _, change := range g.Changes {
			for _, sources := range sourcesAt(in.Instance(g.Addr).Body(), change.Path) {
				sources.Visit(seen, func(place eval.Place) {
					if place.Kind != eval.Attribute || len(place.Path) > 0 || place.Resource.Data {
						return
					}
					value, _ := place.Scope.Try(place.Expr)
					if text, ok := eval.TextOf(value); ok && place.Name != "name" && place.Name != "zone" {
						references[text] = Reference{Addr: place.Resource, Attribute: place.Name}
					}
				})
			}
		}
	}
	return references
}
