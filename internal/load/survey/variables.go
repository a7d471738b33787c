package survey

import (
	"fmt"
	"slices"

	"gcedrift/internal/drift"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/terraform/eval"
)

// refuseForeignVariables takes out the roots whose variables plainly belong to another
// state. Adopting would write one environment's names over the other's.
func (s *Survey) refuseForeignVariables() error {
	s.Roots = slices.DeleteFunc(s.Roots, func(root *Root) bool {
		why := root.foreignVariables()
		if why != "" {
			s.Failures = append(s.Failures, root.failure(diag.WrongVariables, fmt.Errorf(
				"the variables seem to be those of another state than %s: %s. "+
					"Give the --var-file that this state was applied with, or choose the state with --backend-config, --workspace or --environment",
				root.StateOrigin, why)))
		}
		return why != ""
	})
	if len(s.Roots) == 0 {
		return joined(s.Failures)
	}
	return nil
}

// identity is what tells an object from its counterpart in another environment. A zone does not, since objects move.
type identity struct{ project, collection, name string }

func identityOf(id string) identity {
	parsed := cloud.ParseID(id)
	return identity{parsed.Project, parsed.Collection, parsed.Name}
}

// foreignVariables says how most of the configured objects are not those of the state, or is "".
func (r *Root) foreignVariables() string {
	var strangers []*drift.Resource
	recorded, configured, live := map[identity]bool{}, 0, 0
	for _, resource := range r.Analysis.Resources {
		if resource.Entry != nil && resource.Type.Part == nil && resource.Presence == drift.Present {
			recorded[identityOf(resource.ID)] = true
		}
	}
	for _, resource := range r.Analysis.Resources {
		if resource.Instance == nil || resource.Type.Part != nil {
			continue
		}
		// The plan leaves one that is as recorded alone, and working out its id takes time.
		if configured++; !resource.Action.Destroys() && resource.Entry != nil {
			continue
		}
		if id := resource.ConfiguredID(); id != "" && !recorded[identityOf(id)] && isByVariable(resource, id) {
			if strangers = append(strangers, resource); r.Analysis.Input().Cloud.Has(id) {
				live++
			}
		}
	}
	kept := configured - len(strangers)
	isMost := 2*len(strangers) > configured && 2*kept < len(recorded)
	// One or two may be a rename that is not applied yet, unless objects of the new names exist.
	if !isMost || (min(len(strangers), len(recorded)) < 3 && live < len(strangers)) {
		return ""
	}
	return fmt.Sprintf("%d of the %d configured objects, such as %s, have a name or project that it lacks",
		len(strangers), configured, strangers[0].Addr)
}

// isByVariable reports whether a root variable may give a resource its name, its key or another project.
func isByVariable(resource *drift.Resource, id string) (isFed bool) {
	body, seen := resource.Instance.Body(), map[*eval.Sources]bool{}
	visit := func(place eval.Place) { isFed = isFed || place.Variable != "" || place.Kind == eval.Assignment }
	body.Sources(addr.Path{}.Attr("name")).Visit(seen, visit)
	if resource.Entry != nil && cloud.ProjectOf(id) != cloud.ProjectOf(resource.ID) {
		body.Sources(addr.Path{}.Attr("project")).Visit(seen, visit)
		if provider := resource.Instance.Provider.Body(); provider.Block != nil {
			provider.Sources(addr.Path{}.Attr("project")).Visit(seen, visit)
		}
	}
	return isFed
}
