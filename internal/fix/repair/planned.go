package repair

import (
	"errors"
	"slices"
	"strings"

	"gcedrift/internal/drift"
	"gcedrift/internal/fix/rewrite"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
	"gcedrift/internal/terraform/datafile"
	"gcedrift/internal/terraform/eval"
)

// Edited is an adopted resource as the fix leaves it, for a real plan to be held against.
type Edited struct {
	Config value.Value
	// Adopted are the attributes that the plan must leave alone, even beside an edit of the user's.
	Adopted []string
}

// asWritten narrows a live document or structure to what was changed in it. A
// document keeps the layout of the configured one.
func (g *goalDraft) asWritten(d *drift.Difference) schema.Change {
	change := d.Change
	config, live, ok := drift.Written(d.Field, d.Values)
	switch {
	case !ok || !g.resource.IsPlanned():
	case g.dataSourceOf(d.Path) != nil:
		// An exception would hide the whole of it, and every later edit there.
		g.obstacle = diag.Newf(diag.NoEdit, "%s is made by %s, whose arguments gcedrift cannot work back to", d.Path, g.dataSourceOf(d.Path).Addr)
	case d.Field.Kind == schema.Structure:
		change.Live = live
	default:
		if text, err := editDocument(d.Config.Text(), value.Edits(config, live)); err == nil && g.resource.IsLive(d.Path, value.String(text)) {
			change.Live = value.String(text)
		}
	}
	return change
}

// dataSourceOf finds the data source that gives the whole of an argument, or nil.
func (g *goalDraft) dataSourceOf(path addr.Path) *eval.Instance {
	if _, isDocument := value.Document(g.resource.Config().At(path).Text()); !isDocument {
		return nil
	}
	for _, feeder := range g.resource.Instance.Feeders(path) {
		given := g.analysis.Planned(g.analysis.Forecast(feeder.Instance.Addr), feeder.Attribute)
		if feeder.Instance.Addr.Data && given.Text() == g.resource.Config().At(path).Text() {
			return feeder.Instance
		}
	}
	return nil
}

func editDocument(text string, edits []value.Edit) (string, error) {
	file, err := datafile.Parse(datafile.JSON, []byte(text))
	if err != nil {
		return "", err
	}
	editor := file.Edit()
	for _, e := range edits {
		switch wanted := value.ToCty(e.Value, eval.AfterApply); e.Kind {
		case value.Put:
			err = errors.Join(err, editor.Set(e.Path, wanted))
		case value.Append:
			err = errors.Join(err, editor.Append(e.Path, wanted))
		case value.Remove:
			err = errors.Join(err, editor.Remove(e.Path))
		}
	}
	edited, bytesErr := editor.Bytes()
	return string(edited), errors.Join(err, bytesErr)
}

// fillEmptied gives a block that would lose its last argument the live values that the
// provider had computed. An empty block says nothing, and many a provider rejects one.
func (g *goalDraft) fillEmptied(adopted []drift.Difference) {
	for _, d := range adopted {
		parent, enclosures := d.Parent(), d.Enclosures()
		if !g.resource.IsPlanned() || len(enclosures) == 0 || !isAbsent(&d) || d.Extent != drift.Whole {
			continue
		}
		left := d.Block.Config
		for _, change := range g.Changes {
			if len(change.Path) > len(parent) && change.Path.HasPrefix(parent) {
				isUnset := change.Op == rewrite.Unset && len(change.Path) == len(parent)+1
				if left = left.With(change.Path[len(parent)].Name, value.Bool(true)); isUnset {
					left = left.With(change.Path[len(parent)].Name, value.Null)
				}
			}
		}
		if slices.ContainsFunc(left.Keys(), func(name string) bool { return !left.Attr(name).IsNull() }) {
			continue
		}
		for _, field := range enclosures[0].Field.Fields {
			live := d.Block.Live.Attr(field.Name)
			if field.Computed && !field.Output && !field.Secret && !live.IsEmpty() && live.Len() == 0 {
				g.add(rewrite.Set, parent.Attr(field.Name), live)
			}
		}
	}
}

// notePlanned has a real plan vouch for every fix, since one was asked for.
func (r *reach) notePlanned() {
	if r.scan.Input().Plan == nil {
		return
	}
	r.plan.Edited = map[addr.Instance]Edited{}
	findings := findingsByAddress(r.assumed)
	for _, fix := range r.plan.Fixes {
		r.blame.name(suspect{Addr: fix.Addr})
		r.plan.Unforeseen = append(r.plan.Unforeseen, Unforeseen{Address: fix.Addr.String(), Why: "is adopted from a real plan", IsAsked: true})
		s, f := r.final.Resource(fix.Addr), findings[fix.Addr]
		if s == nil || s.Instance == nil || !s.IsPlanned() || f == nil {
			continue
		}
		edited := Edited{Config: s.Config()}
		for _, d := range f.Differences() {
			isKept := func(other drift.Difference) bool { return other.Path[0] == d.Path[0] && !r.options.adopts(&other) }
			if !slices.ContainsFunc(f.Differences(), isKept) {
				edited.Adopted = append(edited.Adopted, d.Path[0].Name)
			}
		}
		r.plan.Edited[fix.Addr] = edited
	}
}

// shortened keeps to a configured name where the state had it as the end of a link like the live one.
func shortened(text string, change schema.Change) string {
	configured := change.Config.Text()
	if prefix, isEnd := strings.CutSuffix(change.State.Text(), "/"+configured); isEnd && configured != "" && text != change.State.Text() {
		if rest, isAlike := strings.CutPrefix(text, prefix+"/"); isAlike && strings.Count(rest, "/") == strings.Count(configured, "/") {
			return rest
		}
	}
	return text
}
