package drift

import (
	"fmt"
	"slices"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
	"gcedrift/internal/terraform/eval"
)

// Cause is another resource that a forecast follows from.
type Cause struct {
	*Forecast
	// Argument reads the other's Attribute. It is nil for a trigger or an awaited change.
	Argument  addr.Path
	Attribute string
}

// Causes lists what a forecast's changes are made from or set off by. The groups are
// those that it reads as a whole, so that the text does not tell which instance counts.
func (a *Analysis) Causes(f *Forecast, changes []addr.Path) (causes []Cause, groups []eval.Group) {
	for _, other := range []*Forecast{f.Trigger, f.Awaits} {
		if other != nil {
			causes = append(causes, Cause{Forecast: other})
		}
	}
	if f.Instance == nil || len(a.planner.blockOf(f.Instance.Declaration()).reads()) == 0 {
		return causes, nil
	}
	for _, path := range changes {
		feeders := f.Instance.Feeders(path)
		for _, feeder := range feeders {
			causes = append(causes, Cause{a.planner.forecast(feeder.Instance), path, feeder.Attribute})
		}
		for _, read := range f.Instance.Declaration().Reads(around(path)) {
			isTraced := slices.ContainsFunc(feeders, func(feeder eval.Feeder) bool {
				return feeder.Instance.Declaration() == read.Declaration
			})
			if group := f.Instance.GroupOf(read.Declaration); !isTraced && !slices.Contains(groups, group) {
				groups = append(groups, group)
			}
		}
	}
	return causes, groups
}

// around accepts the dotted arguments that hold a path or lie in it.
func around(path addr.Path) func(argument string) bool {
	name := dotted(path)
	return func(argument string) bool { return isWithin(argument, name) || isWithin(name, argument) }
}

// dotted leaves out a path's indexes and keys.
func dotted(path addr.Path) string {
	return slices.DeleteFunc(slices.Clone(path), func(step addr.Step) bool { return step.Name == "" }).String()
}

func isWithin(inner, outer string) bool {
	return inner == outer || (len(inner) > len(outer) && inner[:len(outer)] == outer && inner[len(outer)] == '.')
}

// Planned is an attribute as references see it.
func (a *Analysis) Planned(f *Forecast, attribute string) value.Value {
	_, after := a.planner.attributes(f)
	if (f.isUnborn() || f.Deferred) && lacks(after, attribute) {
		return value.AfterApply
	}
	return after.Attr(attribute)
}

// maxChain is how many causes a finding names.
const maxChain = 8

// chain says in sentences, nearest first, what a forecast follows from.
func (a *Analysis) chain(f *Forecast) []string {
	var sentences []string
	for seen := []*Forecast{f}; len(sentences) < maxChain; seen = append(seen, f) {
		cause := a.mainCause(f)
		if cause.Forecast == nil || slices.Contains(seen, cause.Forecast) {
			break
		}
		var link string
		switch cause.Forecast {
		case f.Trigger:
			link = "replace_triggered_by names "
		case f.Awaits:
			link = "that waits for "
		default:
			link = plainName(cause.Argument) + " comes from "
		}
		if len(sentences) > 0 && cause.Forecast != f.Awaits {
			link = "its " + link
		}
		sentences, f = append(sentences, fmt.Sprintf("%s%s, %s", link, cause.Addr, cause.fate())), cause.Forecast
	}
	return sentences
}

// mainCause prefers what the plan acts on to what only has a new value.
func (a *Analysis) mainCause(f *Forecast) Cause {
	causes, groups := a.Causes(f, f.Changes[:min(len(f.Changes), maxChain)])
	isAtWork := func(c Cause) bool {
		return c.Argument == nil || c.Deferred || c.isUnborn() ||
			(c.IsPending() && a.planner.changesAt(c.Forecast, addr.Path{}.Attr(c.Attribute)))
	}
	hasNewValue := func(c Cause) bool {
		recorded := c.before
		if c.Resource != nil {
			recorded = c.Resource.State()
		}
		if c.Addr.Data {
			isMoving := func(d *Difference) bool { return d.Moving && d.Source == c.Addr && d.Origin != Outside }
			return c.movedOn[c.Attribute] || anyOf(f.Differences, isMoving)
		}
		return !isAlike(recorded.Attr(c.Attribute), a.Planned(c.Forecast, c.Attribute))
	}
	for _, counts := range []func(Cause) bool{isAtWork, hasNewValue} {
		if i := slices.IndexFunc(causes, counts); i >= 0 {
			return causes[i]
		}
	}
	for _, group := range groups {
		if o := a.planner.outlookOf(group); o.unborn != nil {
			return Cause{Forecast: o.unborn, Argument: f.Changes[0]}
		}
	}
	return Cause{}
}

// fate completes a sentence that ends with the cause's address.
func (c Cause) fate() string {
	var changed []string
	for _, path := range c.Changes {
		changed = append(changed, plainName(path))
	}
	because := ""
	if len(changed) > 0 {
		because = " because of " + diag.List(changed)
	}
	switch {
	case c.Deferred:
		return "which is not read until the apply"
	case c.Addr.Data:
		return "which now finds something else"
	case c.isRemarked:
		return "which the plan updates to record what is sensitive"
	case c.Tainted:
		return "which is tainted, and so replaced"
	case c.Action == schema.Create && c.Resource != nil && c.Resource.Entry != nil:
		return "which the plan does not find, and creates again"
	case c.Action == schema.Create, c.Action == schema.Replace, c.Action == schema.Delete:
		return "which the plan " + c.Action.String() + "s" + because
	case c.IsPending() && !c.IsForeseen():
		return "which the plan changes" + because
	case c.IsPending():
		return "which the plan updates" + because
	default:
		return "whose " + c.Attribute + " was changed outside Terraform"
	}
}

// SideEffectOf finds the compared resource whose mere update or creation has another
// replaced, or nil. Once a refresh has recorded a change by hand, the plan has just
// such an update or creation, so that is no proof that the user wants the replacement.
func (a *Analysis) SideEffectOf(f *Forecast) *Forecast {
	if f.Action != schema.Replace || f.Tainted {
		return nil
	}
	reader := f
	for range maxChain {
		cause := a.mainCause(f)
		if f = cause.Forecast; f == nil {
			return nil
		}
		switch s := f.Resource; {
		case s == nil || f.Action == schema.Replace:
		case cause.Argument == nil && f.Action <= schema.Stop && len(f.Differences) > 0:
			return f
		case f.Action == schema.Create && s.Entry == nil && (reader.Resource == nil || reader.names(s.ID)):
			return f
		default:
			return nil
		}
	}
	return nil
}

// names reports whether a compared resource is live with a link to this id, where the plan changes it.
func (f *Forecast) names(id string) bool {
	return anyOf(f.Differences, func(d *Difference) bool { return d.Live.Text() != "" && cloud.Name(d.Live.Text()) == cloud.Name(id) })
}
