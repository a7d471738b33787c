package drift

import (
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/resource/gce"
	"gcedrift/internal/resource/schema"
)

// IsUntouched holds for most resources that are as recorded and have not been outgrown, and for no other. It decodes nothing.
func (s *Resource) IsUntouched() bool { return s.untouched }

// IsAsRecorded reports whether a resource's object is live, and just as its state entry has it.
func (s *Resource) IsAsRecorded() bool {
	if s.untouched {
		return true
	}
	state, object := s.State(), s.Object()
	if s.Presence != Present || !gce.IsRecorded(s.Type, state, object) {
		return false
	}
	literal := s.differ(object)
	literal.literal = true
	return len(literal.diff(s.Type, schema.Values{Config: state, State: state, Live: s.Type.Refresh(state, object, s.cloud)})) == 0
}

// AsRecorded spells an id with its project's number where the resource does: in
// its state entry, or else in its block. State commands must keep that spelling,
// since the provider takes the other one for a change of project.
func (s *Resource) AsRecorded(id string) string {
	if !s.cloud.HasNumbers() {
		return id
	}
	number := s.State().Or(s.Config()).Attr("project").Text()
	if !cloud.IsNumber(number) || s.cloud.ProjectID(number) != cloud.ProjectOf(id) {
		return id
	}
	return cloud.WithProject(id, number)
}
