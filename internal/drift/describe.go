package drift

import (
	"fmt"
	"slices"
	"strings"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/shell"
	"gcedrift/internal/resource/schema"
)

// The plain words of a finding. Values stay out of them: those go in a
// finding's attributes, where secrets are masked.

const maxNearMisses = 3

func (f *Finding) conflictAdvice() diag.Advice {
	const keep = "decide which value should win: write the live value into the configuration to keep it"
	return diag.Advice{Text: keep + f.OrApply("to overwrite it")}
}

// OrApply ends a piece of advice by offering an apply, unless that would destroy something.
func (f *Finding) OrApply(purpose string) string {
	if f.Action.Destroys() {
		return "; an apply would destroy the " + f.Type.Noun
	}
	return "; " + purpose + ", " + ApplyLast
}

// title names the object, as in "VM web-1".
func (s *Resource) title() string {
	if s.HasNoTable() {
		return s.plannedTitle()
	}
	if s.ID == "" {
		return "this " + s.Type.Noun
	}
	return s.Type.Noun + " " + cloud.Name(s.ID)
}

func (c *candidate) describe() string { return c.id + ": " + strings.Join(c.evidence, "; ") }

func matchFlag(address addr.Instance, id string) shell.Command {
	return shell.Command{"--match", address.String() + "=" + id}
}

// names lists the attributes of the differences that keep accepts.
func names(differences []Difference, keep func(*Difference) bool) string {
	var listed []string
	for _, d := range differences {
		if keep(&d) {
			listed = append(listed, plainName(d.Path))
		}
	}
	return diag.List(listed)
}

func plainName(path addr.Path) string { return strings.ReplaceAll(path.String(), "[0]", "") }

func from(origin Origin) func(*Difference) bool {
	return func(d *Difference) bool { return d.Origin == origin || (origin == Outside && d.HidesDrift) }
}

// effect says what the next apply would do.
func (f *Finding) effect() string {
	causes := names(f.Differences(), func(d *Difference) bool { return d.Action == f.Action })
	switch f.Action {
	case schema.None:
		return "changes nothing"
	case schema.Create:
		return "creates a new " + f.Type.Noun
	case schema.Delete:
		return "deletes the " + f.Type.Noun + f.obstacle()
	case schema.Replace:
		if causes != "" {
			causes = ", because of " + causes
		}
		return "destroys the " + f.Type.Noun + " and creates a new one" + causes + f.obstacle()
	case schema.Undecided:
		return "cannot be foreseen, because the configured value of " + causes + " cannot be worked out"
	case schema.Stop:
		if f.mayStop() {
			return "sets " + causes + " as configured, which needs the VM stopped"
		}
		return "fails: it must stop the VM to set " + causes + ", and allow_stopping_for_update is not set"
	default:
		if !anyOf(f.Differences(), func(d *Difference) bool { return !d.StateOnly }) {
			return "records " + causes + " in the state, and changes nothing live"
		}
		if !anyOf(f.Differences(), func(d *Difference) bool { return !d.Config.IsNull() }) {
			return "removes the live " + causes
		}
		return "sets " + causes + " as configured"
	}
}

// obstacle tells of a safeguard that would make a destroy fail.
func (f *Finding) obstacle() string {
	state := f.State()
	if f.Comparison != nil {
		state = f.Comparison.Live
	}
	switch {
	case f.Instance != nil && f.Instance.PreventDestroy:
		return " (prevent_destroy makes the plan fail instead)"
	case state.Attr("deletion_protection").True():
		return " (deletion protection makes the apply fail instead)"
	case state.Attr("deletion_policy").Text() == "PREVENT":
		return " (deletion_policy makes the apply fail instead)"
	default:
		return ""
	}
}

func (f *Finding) describeMatch(former, current cloud.ID) {
	if f.Type.Role == schema.DiskAttachment && f.Match.Follows.IsZero() && former.Name != current.Name {
		f.describeFailover(former, current)
		return
	}
	if f.Type.Part != nil && !f.Match.Follows.IsZero() && (former.Scope != current.Scope || former.Place == current.Place) {
		f.describeEvents([]string{"taken along by " + f.Match.Follows.String()})
		return
	}
	var events []string
	if former.Project != current.Project {
		events = append(events, "moved to project "+current.Project)
	}
	switch {
	case former.Scope != current.Scope && current.Scope == "regions":
		events = append(events, "made regional, in "+current.Place)
	case former.Scope != current.Scope:
		events = append(events, "made zonal, in "+current.Place)
	case former.Place != current.Place:
		events = append(events, fmt.Sprintf("moved from %s to %s", former.Place, current.Place))
	}
	if name := cloud.Name(f.Match.ID); name != cloud.Name(f.ID) && f.Presence == Present && len(events) == 0 {
		events = append(events, "swapped for "+name)
	} else if name != cloud.Name(f.ID) {
		events = append(events, "renamed to "+name)
	} else if former.Name != current.Name {
		events = append(events, "moved to "+current.Name)
	}
	f.describeEvents(events)
}

func (f *Finding) describeEvents(events []string) {
	f.Summary, f.Effect = f.title()+" was "+strings.Join(events, " and "), f.effect()
	switch {
	case len(events) == 0 && f.Entry != nil:
		f.Summary = f.title() + " was deleted and made again under the same name"
		f.Effect = "tries to create it, and fails because it exists"
	case len(events) == 0:
		f.Summary = f.title() + " is configured and live, but the state does not have it"
		f.Effect = "tries to create it, and fails because it exists"
	case f.Entry == nil:
		f.Summary += ", and the state no longer has it"
		fallthrough
	case f.Action == schema.Create:
		f.Effect = fmt.Sprintf("creates a second %s, and leaves the real one unmanaged", f.Type.Noun)
		if f.ConfiguredID() == f.Match.ID {
			f.Effect = "tries to create it, and fails because it exists"
		}
	default:
		original := Finding{Resource: f.Resource, Action: f.Action, Comparison: f.Resource.Comparison}
		f.Effect = fmt.Sprintf("still manages the original, %s: it %s", f.ID, original.effect())
	}
}

func (f *Finding) noteNearMisses(misses []*candidate) {
	if len(misses) == 0 {
		return
	}
	f.MayHaveMoved = true
	advice := diag.Advice{Text: "if it became one of these, say so by adding this to scan and adopt"}
	for _, c := range misses[:min(len(misses), maxNearMisses)] {
		f.Evidence = append(f.Evidence, "not enough to be sure of "+c.describe())
		advice.Commands = append(advice.Commands, matchFlag(f.Addr, c.id))
	}
	f.Advice = append(f.Advice, advice)
}

func (f *Finding) describeLeftover(newAddress addr.Instance) {
	f.Effect = f.effect()
	switch {
	case f.Entry.Deposed:
		f.Summary = f.title() + " is left over from a replacement that did not finish"
	case !newAddress.IsZero():
		f.Summary = fmt.Sprintf("%s is now configured as %s, and no moved block says so", f.title(), newAddress)
		f.Advice = []diag.Advice{{Text: fmt.Sprintf("add a moved block with from = %s and to = %s", f.Addr, newAddress)}}
	default:
		f.Summary = f.title() + " is in the state but no longer in the configuration"
		f.Advice = []diag.Advice{{
			Text:     "to keep it, declare it again, or have Terraform forget it",
			Commands: []shell.Command{{"terraform", "state", "rm", f.Entry.Addr.String()}},
		}}
	}
}

func (f *Finding) describeComparison(trigger addr.Instance) {
	f.Effect = f.effect()
	f.Summary = f.title() + " " + f.event(trigger)
	switch {
	case f.Fault != nil:
		f.Advice = append(f.Advice, f.Fault.Repair)
		if f.Action == schema.None {
			f.Effect += ". " + f.Fault.Effect
		}
	case f.Kind == Conflict:
		f.Advice = append(f.Advice, f.conflictAdvice())
	case f.AttachmentConflict != nil && f.Action <= schema.Update:
		f.Effect = "attaches what is detached and detaches what is attached, every time"
	case f.Entry != nil && f.Entry.Tainted:
		untaint := shell.Command{"terraform", "untaint", f.Entry.Addr.String()}
		f.Advice = append(f.Advice, diag.Advice{Text: "if it is sound, clear the mark", Commands: []shell.Command{untaint}})
	}
	if f.WasAltered {
		f.Advice = append(f.Advice,
			diag.Advice{Text: "if that is your own edit, " + ApplyLast + "; to keep the live value, run gcedrift adopt --include-pending"})
	}
	if !trigger.IsZero() && f.NeedsAttention() {
		f.Advice = append(f.Advice,
			diag.Advice{Text: fmt.Sprintf("to keep the %s, take %s out of its replace_triggered_by", f.Type.Noun, trigger)})
	}
	for _, d := range f.Differences() {
		if d.Field.Remedy != nil && d.Action.Destroys() && (d.Origin == Edit || d.Origin == Upstream) {
			if remedy := d.Field.Remedy(d.Change); remedy != nil {
				f.Advice = append(f.Advice, *remedy)
			}
		}
	}
}

// event completes a sentence that starts with the object's title.
func (f *Finding) event(trigger addr.Instance) string {
	differences := f.Differences()
	unwanted := names(differences, func(d *Difference) bool { return d.Unwanted })
	moving := slices.IndexFunc(differences, func(d Difference) bool { return d.Moving })
	endless := slices.IndexFunc(differences, func(d Difference) bool { return d.Endless != "" && d.Origin == Edit })
	switch {
	case f.Fault != nil:
		return f.Fault.Summary
	case f.Kind == Conflict:
		return "was changed both outside Terraform and in the configuration: " + names(differences, from(Both))
	case f.AttachmentConflict != nil:
		return fmt.Sprintf("does not ignore %s, so it fights with %s",
			f.AttachmentConflict.Field.Name, f.AttachmentConflict.Attachments[0].Addr)
	case f.Kind == Recreated:
		return "was deleted and made again under the same name"
	case f.Kind == Changed && f.Action == schema.None:
		return "was changed outside Terraform: " + names(f.Comparison.Quiet, from(Outside))
	case f.Kind == Changed:
		return "was changed outside Terraform: " + names(differences, from(Outside))
	case f.Entry != nil && f.Entry.Tainted:
		return "is marked as tainted"
	case !trigger.IsZero():
		return "is to be replaced along with a change to " + trigger.String()
	case moving >= 0 && differences[moving].Origin == Upstream:
		return fmt.Sprintf("takes %s from a lookup that has to wait for the apply", plainName(differences[moving].Path))
	case moving >= 0 && differences[moving].Source.Data:
		return fmt.Sprintf("takes %s from a lookup that has moved on", plainName(differences[moving].Path))
	case moving >= 0:
		return fmt.Sprintf("was made from %s, which has moved since", differences[moving].Source)
	case endless >= 0:
		return fmt.Sprintf("never settles on %s, because %s",
			names(differences[endless:endless+1], from(Edit)), differences[endless].Endless)
	case unwanted != "":
		return "cannot become what is configured without being destroyed: " + unwanted
	case f.WasAltered:
		return "was changed lately, so this may be no edit of yours, but a change by hand that a refresh has recorded: " +
			names(differences, func(d *Difference) bool { return d.Action == f.Action })
	case anyOf(differences, from(Edit)) || f.Entry == nil:
		return "has an edit that is not applied yet: " + names(differences, func(d *Difference) bool { return d.Origin != Upstream })
	default:
		return "takes a value that only the apply can tell: " + names(differences, from(Upstream))
	}
}
