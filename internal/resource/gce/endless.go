package gce

import (
	"slices"
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

// Differences that no apply ends. Each reason completes "disk data never
// settles on size, because ".

const (
	otherSpelling = "Compute spells the same value another way, and the provider takes that for a change"
	noUpdate      = "the provider plans an update for it, but never makes one"
	notReported   = "Compute reports no value for it, and the provider takes that for a change"
)

// endless is a schema.Field's Endless.
type endless = func(schema.Change) string

func because(reason string, holds func(schema.Change) bool) endless {
	return func(c schema.Change) string {
		if holds(c) {
			return reason
		}
		return ""
	}
}

// either gives the first reason that holds. A rule may be nil.
func either(rules ...endless) endless {
	return func(c schema.Change) string {
		for _, rule := range rules {
			if rule == nil {
				continue
			}
			if reason := rule(c); reason != "" {
				return reason
			}
		}
		return ""
	}
}

// neverUpdated is for an argument that takes effect only when a VM is made.
var neverUpdated = because(noUpdate, isKeptVM)

// isKeptVM fails for a template, whose edit can land at no cost with apply -replace.
func isKeptVM(c schema.Change) bool {
	return !c.Rebuilt && cloud.ParseID(c.ID).Collection == "instances"
}

func neverUpdatedBefore(v schema.Version, release string) endless {
	if v.Since(release) {
		return nil
	}
	return neverUpdated
}

// droppedIfBlank marks a block that does not come back from the API while all in it is off or 0.
func droppedIfBlank(block schema.Field) schema.Field {
	block.Endless = because("a block that sets nothing is not recorded", func(c schema.Change) bool {
		return c.Live.IsNull() && !slices.ContainsFunc(c.Config.Keys(), func(name string) bool { return !c.Config.Attr(name).IsEmpty() })
	})
	return block
}

// addCommonRules adds what holds for every link, and for every choice that has a default.
func addCommonRules(fields []schema.Field, inSet bool) {
	for i := range fields {
		field := &fields[i]
		switch {
		case field.Output || field.WriteOnly || field.Kind.IsMap():
		case field.Kind.IsBlock():
			addCommonRules(field.Fields, inSet || field.Kind == schema.BlockSet)
		case field.Same != nil || field.Link != schema.NoLink || field.Convert != nil:
			field.Endless = either(field.Endless, respelled(field, namesSameObject))
		}
		// ignore_changes cannot reach into a set.
		if isChoice(field) && !inSet && field.Ignore == nil {
			mayBeMissing(field)
		}
	}
}

// isChoice holds for a string with a default for which "" cannot be written.
func isChoice(field *schema.Field) bool {
	return field.Kind == schema.String && !field.WriteOnly && !field.Default.IsEmpty() && !strings.HasPrefix(field.Name, "filter") &&
		(field.Same == nil || !field.Same(field.Default.Text(), ""))
}

// mayBeMissing covers an object that is older than one of its settings.
func mayBeMissing(field *schema.Field) {
	name, usual := field.Name, field.Default
	field.Endless = either(field.Endless, because(notReported, func(c schema.Change) bool {
		return c.Live.IsEmpty() && value.Equal(c.Config, usual)
	}))
	field.Ignore = func(c schema.Change) []string {
		if !c.Live.IsEmpty() {
			return nil
		}
		return []string{name}
	}
}

// respelled is the rule for a value that Compute stores in another spelling.
func respelled(field *schema.Field, means func(c schema.Change, config, live string) bool) endless {
	name, kind, same := field.Name, field.Kind, field.Same
	return because(otherSpelling, func(c schema.Change) bool {
		isRespelled := func(config, live value.Value) bool {
			return config.Text() != "" && live.Text() != "" && config.Text() != live.Text() && means(c, config.Text(), live.Text())
		}
		switch {
		case kind == schema.List:
			return slices.EqualFunc(c.Config.Items(), c.Live.Items(), func(config, live value.Value) bool {
				return value.Equal(config, live) || isRespelled(config, live) || (same != nil && same(config.Text(), live.Text()))
			})
		case kind != schema.Set:
			return isRespelled(c.Config, c.Live)
		// Each spelling of an element is a difference of its own.
		case c.Live.IsNull():
			return slices.ContainsFunc(c.Block.Live.Attr(name).Items(), func(live value.Value) bool { return isRespelled(c.Config, live) })
		default:
			return slices.ContainsFunc(c.Block.Config.Attr(name).Items(), func(config value.Value) bool { return isRespelled(config, c.Live) })
		}
	})
}

// spelledAs gives a field the rule for one kind of respelling.
func spelledAs(means func(config, live string) bool, field schema.Field) schema.Field {
	field.Amend = func(f *schema.Field) {
		f.Endless = either(f.Endless, respelled(f, func(_ schema.Change, config, live string) bool { return means(config, live) }))
	}
	return field
}

// namesSameObject reports whether a name, a partial path or a path with a
// project's number leads to the object that the state names.
func namesSameObject(c schema.Change, config, live string) bool {
	if cloud.Name(config) != cloud.Name(live) {
		return false
	}
	target, holder := cloud.ParseID(live), cloud.ParseID(c.ID)
	switch given := cloud.ParseID(config); {
	case !strings.Contains(live, "/") || (target.Scope == "zones" && target.Collection == ""):
		// The state keeps only the name, or the name is a zone's and says all.
		return true
	case target.Name == "" || target.Collection == "images":
		return false
	case given.Collection == target.Collection:
		return given.Location() == target.Location() && isProject(c.Cloud, given.Project, target.Project)
	}
	if project := c.Block.Config.Attr("subnetwork_project").Text(); project != "" && target.Collection == "subnetworks" {
		holder.Project = project
	}
	if !isProject(c.Cloud, holder.Project, target.Project) {
		return false
	}
	if path := strings.TrimPrefix(config, "/"); strings.Contains("/"+path, "/"+target.Collection+"/") {
		return strings.HasSuffix(live, "/"+path)
	}
	// Of anything else the provider takes the last segment, and looks beside the holder.
	return target.Scope == "global" || target.Location() == holder.Location() || (target.Scope == "regions" && target.Place == holder.Region())
}

// isProject reports whether a project's id or number is that of the project with this id.
func isProject(live *cloud.Index, given, id string) bool {
	return given == id || (cloud.IsNumber(given) && live.Ask("projects/"+given, "").Get("items.0.name").Text() == id)
}

// sameIPv6Range holds for two spellings of one IPv6 address or range.
func sameIPv6Range(config, live string) bool {
	return strings.Contains(config, ":") && rangeHolds(config, live) && rangeHolds(live, config)
}

// sameHosts also lets an address stand for the range that holds only it.
func sameHosts(config, live string) bool { return rangeHolds(config, live) && rangeHolds(live, config) }

// overruledBy is the rule for a project, region or zone that a link beside it
// gives too. The link wins.
func overruledBy(name string, link func(block value.Value) value.Value, part func(cloud.ID) string) endless {
	return because("the link in "+name+" says otherwise, and the link decides", func(c schema.Change) bool {
		return !c.Live.IsEmpty() && part(cloud.ParseID(link(c.Block.Config).Text())) == c.Live.Text()
	})
}

func at(path string) func(value.Value) value.Value {
	return func(block value.Value) value.Value { return block.Get(path) }
}

func projectIn(id cloud.ID) string { return id.Project }
func placeIn(id cloud.ID) string   { return id.Place }
