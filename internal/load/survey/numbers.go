package survey

import (
	"cmp"
	"slices"

	"gcedrift/gcpclient"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
)

// projectID asks, once, which project has a number. One that cannot be told
// keeps its number, and reading it says why.
func (s *source) projectID(number string, as func() signIn) string {
	if _, asked := s.projectIDs[number]; !asked {
		s.projectIDs[number] = ""
		inventory := s.snapshot
		if inventory == nil {
			client, err := s.client(as())
			if err != nil {
				return number
			}
			inventory = client.List(s.ctx, gcpclient.Request{Project: number, Collections: []string{cloud.Project}})
		}
		if i := slices.IndexFunc(inventory.Objects, func(object gcpclient.Object) bool { return object.ID == "projects/"+number }); i >= 0 {
			project, _ := value.FromJSON(inventory.Objects[i].JSON) // It was valid when it was read.
			s.projectIDs[number], s.numbered = project.Attr("name").Text(), append(s.numbered, inventory.Objects[i])
		}
	}
	return cmp.Or(s.projectIDs[number], number)
}

// isUnnamed holds for a number whose id is unknown. A list of it would be of no
// use, since its objects' links hold the id.
func (s *source) isUnnamed(project string) bool {
	return cloud.IsNumber(project) && s.projectIDs[project] == ""
}
