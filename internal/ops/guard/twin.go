package guard

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gcedrift/internal/drift"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/resource/schema"
	"gcedrift/internal/terraform/tfplan"
)

const mostCandidates = 3

// mayHaveTwin holds for a new VM or disk.
func mayHaveTwin(c *change) bool {
	return c.action == tfplan.Create && c.t.Stateful && c.t.Identity != nil
}

// twins looks for what each new VM and disk may already be. VMs come first,
// so that they can vouch for their disks.
func (j *judge) twins() {
	search := drift.NewLookout(j.live, func(id string) bool { return j.held[id] == nil })
	for _, c := range j.changes {
		if mayHaveTwin(c) {
			search.Expect(c.t, j.soughtID(c), c.recorded.Or(c.after))
		}
	}
	for _, isKind := range []func(*schema.Type) bool{isVM, isDisk} {
		for _, c := range j.changes {
			if mayHaveTwin(c) && isKind(c.t) {
				j.twin(c, search)
			}
		}
	}
}

// soughtID falls back on the name alone, which still finds candidates where the place is unknown.
func (j *judge) soughtID(c *change) string {
	return cmp.Or(c.t.ID(c.recorded, schema.Place{}), j.plannedID(c), c.after.Attr("name").Text())
}

func (j *judge) twin(c *change, search *drift.Lookout) {
	formerID, plannedID := c.t.ID(c.recorded, schema.Place{}), j.plannedID(c)
	hasVanished := !c.recorded.IsNull()
	found := search.Find(c.t, j.soughtID(c), c.recorded.Or(c.after))
	if j.held[plannedID] == nil && j.live.Has(plannedID) {
		found = slices.DeleteFunc(found, func(other drift.Candidate) bool { return other.ID == plannedID })
		found = slices.Insert(found, 0, drift.Candidate{
			ID: plannedID, Weight: schema.Proof, Evidence: []string{"it has the planned name and place"},
		})
	}
	// A block is cheap to lift, so less is asked than before adopting an object.
	isTwin := func(other drift.Candidate) bool {
		return other.Weight >= schema.Convincing || (hasVanished && other.Weight > 0 && cloud.Name(other.ID) == cloud.Name(formerID))
	}
	var finding *Finding
	switch best := slices.IndexFunc(found, isTwin); {
	case best >= 0:
		search.Accept(c.t, c.recorded, found[best].ID)
		finding = j.liveTwin(c, found[best].ID, plannedID)
	case hasVanished:
		finding = j.vanished(c, formerID)
	case len(found) > 0 && cloud.Name(found[0].ID) == c.after.Attr("name").Text():
		finding = j.report(c, Warning, LiveTwin,
			fmt.Sprintf("the plan creates %s, and one of that name is live in %s", c.title(), cloud.ParseID(found[0].ID).Place))
		finding.Cause = "that one is not in this state, and too little else says that they are the same"
	default:
		return
	}
	for _, other := range found[:min(len(found), mostCandidates)] {
		finding.Evidence = append(finding.Evidence, other.ID+": "+strings.Join(other.Evidence, "; "))
	}
}

func (j *judge) liveTwin(c *change, twinID, plannedID string) *Finding {
	twin := cloud.ParseID(twinID)
	finding := j.report(c, Block, LiveTwin, fmt.Sprintf("the plan creates %s, but its twin is already live in %s", c.title(), twin.Place))
	if twin.Name != c.after.Attr("name").Text() {
		finding.Summary += ", as " + twin.Name
	}
	finding.Object = twinID
	finding.Cause = "the live one is not in the state: a refresh dropped it after a move, or it was made by hand"
	if former := cloud.ParseID(c.t.ID(c.recorded, schema.Place{})); former.Name != "" {
		finding.Cause = fmt.Sprintf("the state looks for %s %s in %s, and a refresh cannot follow a move or a rename",
			c.t.Noun, former.Name, former.Place)
	}
	finding.AtRisk = []string{fmt.Sprintf("the data stays with the twin, outside Terraform, "+
		"while all that refers to this address gets a new %s without it", c.t.Noun)}
	if twinID == plannedID {
		finding.AtRisk = []string{"the apply, which fails part-way because the name is taken"}
	}
	finding.advise("bind the address to the live "+c.t.Noun+":", j.adoptCommand())
	return finding
}

func (j *judge) vanished(c *change, formerID string) *Finding {
	former := cloud.ParseID(formerID)
	finding := j.report(c, Warning, Vanished, fmt.Sprintf("the plan creates %s anew, without the data of the old one", c.title()))
	finding.Object = formerID
	finding.Cause = "the old one is gone from " + former.Place
	if j.live.CoversAll(former.Project, c.t.Collection) {
		finding.Cause += ", and no live " + c.t.Noun + " is clearly its twin"
		return finding
	}
	finding.Cause += "; only the live checks can tell whether it was deleted, moved or renamed"
	finding.advise("run guard with credentials or --inventory; if it was moved or renamed:", j.adoptCommand())
	return finding
}
