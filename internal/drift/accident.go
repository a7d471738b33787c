package drift

import (
	"fmt"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/resource/schema"
)

// A VM or disk that is made again loses its memberships, its access and its schedules. Nobody
// chose that, so it is not written into the configuration: the next apply puts them back.

// Loss is a part that was not made again along with what it joins.
type Loss struct {
	// Binding is where it belongs now. Nothing is there yet.
	Binding
	With *Resource
}

func (s *Resource) isRemade() bool {
	return s != nil && s.Instance != nil && s.Presence == Present && s.Comparison != nil && s.Comparison.Recreated
}

// markDropouts finds the configured members that a group lacks because they were made again.
func (a *Analysis) markDropouts(f *Finding) {
	if f.Type.Role != schema.Backend {
		return
	}
	for i := range f.Differences() {
		d := &f.Differences()[i]
		vm := a.owners[cloud.Relative(d.Config.Text())]
		if d.Extent != SetElement || !d.Live.IsNull() || vm == nil {
			continue
		}
		switch isApart := cloud.ParseID(vm.ID).Location() != cloud.ParseID(f.ID).Location(); {
		case isApart && cloud.ParseID(vm.binding.FormerID).Location() == cloud.ParseID(f.ID).Location() && d.WholeValues().Live.Len() > 0:
			// Its move is adopted, and no apply could bring it back. A group that is left empty should move too.
			d.Origin = Outside
			f.Cautions = append(f.Cautions, diag.Newf(diag.RiskyValue,
				"%s has left the zone of %s, so it is no longer a member, and gets no traffic through that group", vm.title(), f.title()))
		case !isApart && d.Origin == Outside && vm.isRemade():
			d.Accident = fmt.Sprintf("%s fell out of %s when it was made again, which is likely an accident", vm.title(), f.title())
			f.Advice = append(f.Advice, diag.Advice{Text: d.Accident + "; to put it right, " + ApplyLast})
		}
	}
}

// noteLoss records a part that its owner, or its member, has lost by moving or by being made again.
func (s *search) noteLoss(resource *Resource) {
	part := resource.Type.Part
	if part == nil || part.Follow == nil || part.BreaksRefresh || resource.Entry == nil || resource.Type.Role == schema.DiskAttachment ||
		resource.Type.Role == schema.InstanceConfig {
		return
	}
	loss := &Loss{Binding: Binding{FormerID: resource.ID}}
	id, t, leader := s.followed(resource)
	if loss.ID = id; leader != nil {
		loss.With, loss.Follows = leader.resource, leader.resource.Addr
	} else if resource.Action != schema.None && resource.Object().API.Len() == 0 {
		part.Follow(resource.ID, resource.State(), func(id string) string {
			if s.owners[id].isRemade() {
				loss.With = s.owners[id]
			}
			return id
		})
	}
	// A member that has left its group's zone cannot come back.
	isApart := leader != nil && t != nil && resource.Type.Owner(id) == resource.Type.Owner(resource.ID) &&
		cloud.ParseID(leader.id).Location() != cloud.ParseID(leader.resource.ID).Location()
	if loss.With == nil || t == nil || isApart || !t.WasRead(id, s.input.Cloud) || !s.input.Cloud.Has(t.Owner(id)) || t.Find(id, s.input.Cloud).API.Len() > 0 {
		return
	}
	// A policy stays in its region, so no apply could attach it to a disk that has left.
	if t.Part.Entry != nil {
		if joined := t.Part.Entry(id, resource.State()).Text(); cloud.CollectionOf(joined) != "" && !s.input.Cloud.Has(joined) {
			return
		}
	}
	if t != resource.Type {
		loss.Type = t.Name
	}
	s.found[resource] = &searchResult{loss: loss, follows: loss.Follows}
}

func (f *Finding) judgeLoss(loss *Loss) {
	f.Kind, f.Severity, f.Loss, f.Effect = Deleted, Change, loss, f.effect()
	f.Summary = fmt.Sprintf("%s was lost when %s was made again, which is likely an accident", f.title(), loss.With.title())
	f.Advice = []diag.Advice{{Text: "to put it right, " + ApplyLast}}
	if loss.Follows.IsZero() {
		return
	}
	f.Summary = fmt.Sprintf("%s did not go along with %s, which is likely an accident", f.title(), loss.With.title())
	f.Advice[0].Text = "adopt has its block follow; to put it right, then " + ApplyLast
	if f.Awaits = append(f.Awaits, loss.Follows); f.Presence != Missing {
		f.Kind = Changed
	}
}
