package drift

import (
	"fmt"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

// Obstacle is a link that Compute would refuse when the plan is applied.
type Obstacle struct {
	Path addr.Path
	// To is the id of the linked object.
	To string
	// Why completes a sentence that starts with the path.
	Why string
}

// Obstacles lists the links of a compared resource that lie in another zone or
// region than it does, or at an id that isGone accepts.
func (f *Forecast) Obstacles(isGone func(id string) bool) []Obstacle {
	s := f.Resource
	if s == nil || !f.IsPending() {
		return nil
	}
	config, id := s.Config(), s.ID
	if f.isUnborn() {
		id = s.ConfiguredID()
	}
	holder := cloud.ParseID(s.Type.Owner(id))
	if id == "" {
		// Its place is known even where its name is not.
		holder = cloud.ParseID(s.provider.place.ID(config, s.Type.Scope, s.Type.Collection, value.String("unnamed")))
	}
	var found []Obstacle
	eachLink(s.Type.Fields, config, nil, func(path addr.Path, link string) {
		to := cloud.ParseID(link)
		if collection := s.Type.Links.Local[schema.Dotted(path)]; to.Name == "" && collection != "" && holder.Scope == "zones" {
			to = cloud.ID{Project: holder.Project, Scope: holder.Scope, Place: holder.Place, Collection: collection, Name: cloud.Name(link)}
		}
		isActedOn := f.isUnborn() || anyOf(f.Differences, func(d *Difference) bool { return path.HasPrefix(d.Path) && !d.Config.IsNull() })
		isFree := s.Type.Links.MayLeadAnywhere(path) || holder.Place == ""
		switch {
		case to.Name == "" || !isActedOn:
		case isGone(to.String()):
			found = append(found, Obstacle{path, to.String(), fmt.Sprintf("still names %s, which is gone", to)})
		case !isFree && to.Place != "" && (to.Region() != holder.Region() || (to.Scope == holder.Scope && to.Place != holder.Place)):
			why := fmt.Sprintf("would name %s in %s, while it stays in %s", to.Name, to.Place, holder.Place)
			found = append(found, Obstacle{path, to.String(), why})
		}
	})
	return found
}

func eachLink(fields []schema.Field, block value.Value, parent addr.Path, visit func(path addr.Path, link string)) {
	for i := range fields {
		field := &fields[i]
		given, path := block.Attr(field.Name), parent.Attr(field.Name)
		switch {
		case field.Kind.IsBlock():
			for n, inner := range given.Items() {
				eachLink(field.Fields, inner, path.Index(n), visit)
			}
		case field.Link != schema.NoLink:
			for _, link := range append(given.Texts(), given.Text()) {
				if link != "" {
					visit(path, link)
				}
			}
		}
	}
}
