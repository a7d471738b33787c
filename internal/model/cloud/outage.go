package cloud

// IsZoneDown reports whether the zone of an id is missing from a list that the rest of its project answered.
func (x *Index) IsZoneDown(link string) bool {
	id := ParseID(x.Canonical(link))
	return id.Scope == "zones" && x.gaps[Scope{Project: id.Project, Collection: id.Collection, Location: id.Location()}]
}
