package gce

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

// How data sources find their objects.

func (q Query) project() string { return cmp.Or(q.Config.Attr("project").Text(), q.Defaults.Project) }

// byName finds the object that self_link or name gives.
func byName(q Query, t *schema.Type) (cloud.Object, Answer) {
	name := q.Config.Attr("self_link")
	if name.IsEmpty() {
		name = q.Config.Attr("name")
	}
	// The provider puts a name into its request as it is, so a link there finds nothing.
	id := q.Defaults.ID(q.Config, t.Scope, t.Collection, name)
	if id == "" || strings.Contains(q.Config.Attr("name").Text(), "/") {
		return cloud.Object{}, Answer{}
	}
	object, wasRead := q.Cloud.Find(id)
	if !object.IsNull() || !wasRead {
		return cloud.Object{ID: id, API: object}, Answer{}
	}
	missing := fmt.Sprintf("%s %s does not exist", t.Noun, id)
	if failsIfMissing(q) {
		return cloud.Object{}, Answer{Failure: missing}
	}
	return cloud.Object{}, Answer{Missing: missing}
}

// failsIfMissing is false where the provider goes on with an empty reading.
func failsIfMissing(q Query) bool {
	switch strings.TrimPrefix(q.Type, "google_compute_") {
	case "image", "instance_group_manager":
		return true
	case "snapshot", "instance_template", "region_instance_template":
		return false
	default:
		return q.Version.Since("5.0")
	}
}

// search is how a data source reads the list that its filter gives.
type search struct {
	onePage bool
	// newer compares creation times.
	newer func(a, b string) int
}

var (
	// These two compare the times as text, offsets and all.
	everyPage = search{newer: strings.Compare}
	firstPage = search{onePage: true, newer: strings.Compare}
	byInstant = search{onePage: true, newer: func(a, b string) int {
		timeA, _ := time.Parse(time.RFC3339, a)
		timeB, _ := time.Parse(time.RFC3339, b)
		return timeA.Compare(timeB)
	}}
)

func byNameOrFilter(how search) func(Query, *schema.Type) (cloud.Object, Answer) {
	return func(q Query, t *schema.Type) (cloud.Object, Answer) {
		filter := q.Config.Attr("filter").Text()
		if !q.Config.Attr("name").IsEmpty() || filter == "" {
			return byName(q, t)
		}
		id := q.Defaults.ID(q.Config, t.Scope, t.Collection, value.String("-"))
		if id == "" {
			return cloud.Object{}, Answer{}
		}
		list := strings.TrimSuffix(id, "/-")
		object, otherwise := how.choose(q.Cloud.Ask(list, filter), q.Config.Attr("most_recent").True(), t.Noun)
		return cloud.Object{ID: list + "/" + object.Attr("name").Text(), API: object}, otherwise
	}
}

func (s search) choose(answer value.Value, mostRecent bool, noun string) (value.Value, Answer) {
	found := answer.Attr("items").Items()
	if s.onePage {
		found = found[:max(0, len(found)-max(0, int(answer.Attr("later").Int())))]
	}
	switch {
	case answer.IsNull():
		return value.Null, Answer{}
	case answer.Attr("invalid").True():
		return value.Null, Answer{Failure: "Compute does not accept its filter"}
	case len(found) == 0:
		return value.Null, Answer{Failure: fmt.Sprintf("no %s matches its filter", noun)}
	case len(found) > 1 && !mostRecent:
		return value.Null, Answer{Failure: fmt.Sprintf("%d %ss match its filter, and it takes only one", len(found), noun)}
	}
	newer := func(a, b value.Value) int {
		return s.newer(a.Attr("creationTimestamp").Text(), b.Attr("creationTimestamp").Text())
	}
	newest := slices.MaxFunc(found, newer)
	// Of equals the provider keeps the first, unless there are so many that its sort is unstable.
	const stableSort = 12
	ties := where(value.List(found...), func(other value.Value) bool { return newer(other, newest) == 0 })
	if ties.Len() > 1 && len(found) > stableSort {
		return value.Null, Answer{}
	}
	return newest, Answer{}
}

func findImage(q Query, t *schema.Type) (cloud.Object, Answer) {
	family := q.Config.Attr("family").Text()
	if family == "" {
		return byNameOrFilter(byInstant)(q, t)
	}
	if q.project() == "" {
		return cloud.Object{}, Answer{}
	}
	images := "projects/" + q.project() + "/global/images/"
	image, wasRead := q.Cloud.Newest(images + "family/" + family)
	if image.IsNull() && wasRead {
		return cloud.Object{}, Answer{Failure: fmt.Sprintf("project %s has no image in family %s", q.project(), family)}
	}
	return cloud.Object{ID: images + image.Attr("name").Text(), API: image}, Answer{}
}

func findTemplate(q Query, t *schema.Type) (cloud.Object, Answer) {
	link, number, isPinned := strings.Cut(q.Config.Attr("self_link_unique").Text(), uniqueID)
	if link == "" {
		return byNameOrFilter(firstPage)(q, t)
	}
	// The provider asks the data source's project for the number, whatever project the link names.
	q.Config = q.Config.With("name", value.String(cloud.Name(link)))
	template, otherwise := byName(q, t)
	if isPinned && !template.API.IsNull() && template.API.Attr("id").Text() != number {
		return cloud.Object{}, Answer{Missing: fmt.Sprintf("%s %s has been made anew", t.Noun, template.ID)}
	}
	return template, otherwise
}

func findRegionTemplate(q Query, t *schema.Type) (cloud.Object, Answer) {
	regional := *t
	regional.Scope = "regions"
	return byNameOrFilter(firstPage)(q, &regional)
}
