package cloud

import "strings"

// ID is the parts of an id such as projects/P/zones/Z/disks/N.
type ID struct {
	Project string
	// Scope is "zones", "regions" or "global"; Place is the zone or region.
	Scope      string
	Place      string
	Collection string
	Name       string
}

// ParseID reads an id or a link. What follows the name is dropped, and the
// parts that the text lacks are empty.
func ParseID(link string) ID {
	rest, ok := strings.CutPrefix(Relative(link), "projects/")
	if !ok {
		return ID{}
	}
	next := func() string {
		var part string
		part, rest, _ = strings.Cut(rest, "/")
		return part
	}
	id := ID{Project: next(), Scope: next()}
	if id.Scope != "global" {
		id.Place = next()
	}
	id.Collection, id.Name = next(), next()
	return id
}

func (id ID) String() string {
	return "projects/" + id.Project + "/" + id.Location() + "/" + id.Collection + "/" + id.Name
}

// Location is "zones/Z", "regions/R" or "global".
func (id ID) Location() string {
	if id.Place == "" {
		return id.Scope
	}
	return id.Scope + "/" + id.Place
}

// Region is the region that the object lies in, or "" for a global one.
func (id ID) Region() string {
	if id.Scope == "zones" {
		return RegionOf(id.Place)
	}
	return id.Place
}

// RegionOf is a zone's region.
func RegionOf(zone string) string { return zone[:max(strings.LastIndexByte(zone, '-'), 0)] }

// Relative cuts a link down to "projects/…"; other text is returned as it is.
func Relative(link string) string {
	if start := strings.Index(link, "projects/"); start > 0 && link[start-1] == '/' {
		return link[start:]
	}
	return link
}

// Link is the full link of an id, as the API and state spell it.
func Link(id string) string { return "https://www.googleapis.com/compute/v1/" + Relative(id) }

// Name is the last segment of a link.
func Name(link string) string { return link[strings.LastIndexByte(link, '/')+1:] }
