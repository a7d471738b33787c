package drift

import (
	"maps"
	"slices"
	"strings"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/gce"
	"gcedrift/internal/resource/schema"
	"gcedrift/internal/terraform/eval"
)

// foreseeLookup works out what the next plan gets from a data source.
func (p *planner) foreseeLookup(f *Forecast) {
	entry, config := p.entries[f.Addr], argumentsOf(f.Instance)
	if entry != nil {
		f.before = entry.Attributes()
	}
	for _, name := range editedArguments(config, f.before) {
		f.Changes = append(f.Changes, addr.Path{}.Attr(name))
	}
	f.after, f.isPartial = config, true
	unknown, hasUnknown := config.FirstUnknown()
	if f.Awaits = p.awaited(f.Instance); f.Awaits != nil || unknown.IsAfterApply() {
		f.Deferred = true
		return
	}
	isAsRecorded := entry != nil && len(f.Changes) == 0
	var answer gce.Answer
	if !hasUnknown && (!isAsRecorded || !p.input.isWithoutDrift()) {
		provider := p.defaults(f.Instance.Provider)
		answer = gce.ReadData(gce.Query{
			Type: f.Addr.Type, Config: config, State: f.before, Defaults: provider.place, Version: provider.Version, Cloud: p.input.Cloud,
		})
	}
	switch {
	case answer.Failure != "":
		f.Failure, f.Doubt = answer.Failure, "it cannot be read"
	case !answer.Attributes.IsNull():
		f.takeAnswer(config, answer.Attributes)
	case p.readByPlan(f):
	case isAsRecorded:
		f.after, f.isPartial, f.Doubt = f.before, false, "this data source is taken as last read"
	default:
		f.Doubt = "this data source has not been read with these arguments"
	}
}

// takeAnswer keeps the rest of the last reading if that was of the same object.
func (f *Forecast) takeAnswer(config, fresh value.Value) {
	differs := func(name string) bool {
		recorded := f.before.Attr(name)
		return !lacks(fresh, name) && !lacks(f.before, name) && !sameButForAPI(recorded, overlaidBlocks(recorded, fresh.Attr(name)))
	}
	identity := []string{"self_link", "name", "creation_timestamp", "image_id", "instance_id", "disk_id", "snapshot_id", "numeric_id"}
	if !f.before.IsNull() && len(f.Changes) == 0 && !slices.ContainsFunc(identity, differs) {
		// What is still as recorded keeps its spelling, which a hash would tell.
		changed := maps.Clone(fresh.Attrs())
		maps.DeleteFunc(changed, func(name string, _ value.Value) bool { return !differs(name) })
		f.after, f.isPartial = overlaid(f.before, value.Object(changed)), false
	} else {
		f.after = overlaid(config, fresh)
	}
	f.fresh, f.movedOn = fresh, map[string]bool{}
	for name, attr := range fresh.Attrs() {
		isGiven := !config.Attr(name).IsEmpty() ||
			(!config.Attr("name").IsEmpty() && slices.Contains([]string{"id", "self_link", "project", "region", "zone"}, name))
		// Some releases read an object that is gone as one with no attributes.
		if (!isGiven || attr.IsNull()) && len(f.Changes) == 0 {
			f.movedOn[name] = differs(name)
		}
	}
}

// overlaid keeps the attributes that a fresh reading lacks, also in nested blocks.
func overlaid(recorded, fresh value.Value) value.Value {
	attrs := map[string]value.Value{}
	maps.Copy(attrs, recorded.Attrs())
	for name, attr := range fresh.Attrs() {
		attrs[name] = overlaidBlocks(recorded.Attr(name), attr)
	}
	return value.Object(attrs)
}

func overlaidBlocks(recorded, fresh value.Value) value.Value {
	if !fresh.Index(0).IsObject() || recorded.Len() != fresh.Len() {
		return fresh
	}
	blocks := make([]value.Value, fresh.Len())
	for i := range blocks {
		blocks[i] = overlaid(recorded.Index(i), fresh.Index(i))
	}
	return value.List(blocks...)
}

// awaited finds a pending change that keeps a data source from being read.
func (p *planner) awaited(instance *eval.Instance) *Forecast {
	b := p.blockOf(instance.Declaration())
	for _, other := range b.awaits().Resources {
		if pending := p.outlookOf(instance.GroupOf(other)).pending; pending != nil {
			return pending
		}
	}
	return b.awaitedRemoval()
}

// removalIn finds an entry in an awaited module whose block is gone.
func (p *planner) removalIn(awaited eval.Awaited) *Forecast {
	if len(awaited.Modules) == 0 {
		return nil
	}
	declared := map[addr.Instance]bool{}
	for _, d := range awaited.Resources {
		declared[d.Addr()] = true
	}
	for _, address := range sortedAddresses(p.entries) {
		block := address.Block()
		isIn := func(module addr.Module) bool { return isWithin(string(block.Module), string(module)) }
		if !address.Data && !declared[block] && slices.ContainsFunc(awaited.Modules, isIn) {
			return &Forecast{Addr: address, Action: schema.Delete}
		}
	}
	return nil
}

// markMovedOn finds the replacements that come only from where an object once
// came from: a lookup that now finds something else, or a source that was moved.
func (p *planner) markMovedOn(s *Resource, c *Comparison) {
	if c == nil || s.Action < schema.Create || len(p.blockOf(s.Instance.Declaration()).reads()) == 0 {
		return
	}
	for i := range c.Differences {
		d := &c.Differences[i]
		if d.Action != schema.Replace || d.Extent == Block || d.Extent == SetElement {
			continue
		}
		isOrigin := s.Type.Links.IsOrigin(d.Path)
		if d.Origin == Outside && !isOrigin {
			continue
		}
		for _, feeder := range s.Instance.Feeders(d.Path) {
			if source := p.forecast(feeder.Instance); source.explains(d, feeder.Attribute, isOrigin) {
				d.Moving, d.Unwanted, d.Source = true, true, source.Addr
				if d.Origin == Both {
					d.Origin = Outside
				}
				break
			} else if source.leavesBehind(d) {
				d.StaysBehind, d.Unwanted, d.Source = true, true, source.Addr
			}
		}
	}
}

// leavesBehind reports whether a value differs only in having this source's new name or place for its former one.
func (f *Forecast) leavesBehind(d *Difference) bool {
	if f.Resource == nil || f.Resource.Type.Part != nil || d.Origin != Edit || d.Field.Link != schema.NoLink {
		return false
	}
	former, now := cloud.ParseID(f.Resource.binding.FormerID), cloud.ParseID(f.Resource.binding.ID)
	renamed := strings.NewReplacer(former.Name, now.Name, former.Place, now.Place, former.Region(), now.Region())
	return former.Name != "" && former.Place != "" && renamed.Replace(d.Live.Text()) == d.Config.Text()
}

// explains reports whether an attribute of this source accounts for a difference in what reads it.
func (f *Forecast) explains(d *Difference, attribute string, isOrigin bool) bool {
	if f.Resource != nil {
		binding, former := f.Resource.binding, cloud.ParseID(f.Resource.binding.FormerID)
		return isOrigin && d.Origin == Edit && binding.FormerID != "" && binding.FormerID != binding.ID &&
			slices.Contains([]string{former.Name, former.Place}, cloud.Name(d.Live.Text()))
	}
	if f.Deferred {
		return isOrigin && f.Awaits != nil && len(f.Changes) == 0 && !f.before.IsNull()
	}
	hasMoved, canMove := f.movedOn[attribute]
	if !canMove || (f.before.IsNull() && !isOrigin) {
		return false
	}
	// After a refresh, only the value tells.
	isNew := func(text string) bool {
		name := cloud.Name(text)
		return name != "" && strings.Contains(d.Config.Text(), name) && !strings.Contains(d.Live.Text(), name)
	}
	fresh := f.after.Attr(attribute)
	return hasMoved || isNew(fresh.Text()) || slices.ContainsFunc(stringsIn(nil, fresh), isNew)
}
