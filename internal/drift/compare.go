package drift

import (
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

// compare classifies the differences between a resource and a live object.
// formerID is set when the object is not where the resource was.
func (s *Resource) compare(config, state value.Value, object cloud.Object, formerID string) *Comparison {
	prior := state
	if s.Entry == nil {
		prior = trackingAll(s.Type, config)
	}
	c := &Comparison{Object: object, Values: schema.Values{
		Config: s.placed(config, formerID, object.ID),
		State:  state,
		Live:   s.Refresh(prior, object),
	}}
	base := s.differ(object)
	against := func(config, current value.Value) []Difference {
		return base.diff(s.Type, schema.Values{Config: config, State: state, Live: current})
	}
	outside := s.changesOutside(c)
	planned := base.plan(s.Type, s.Instance, c.Values)
	if len(planned) == 0 && len(outside) == 0 {
		return c
	}
	var edits []Difference
	if s.Entry != nil {
		edits = against(c.Config, state)
	}
	for _, d := range planned {
		if isUnevaluated(d.Config) && d.overlapping(outside) == nil {
			c.Unevaluated = append(c.Unevaluated, d.Path)
			continue
		}
		s.classify(&d, edits)
		d.IsOfMove = formerID != "" && (d.Action.Destroys() || d.Detaches())
		d.HidesDrift = d.Origin == Upstream && formerID == "" && anyOf(outside, func(change *Difference) bool {
			isPassing := change.Field.Ephemeral != nil && change.Field.Ephemeral(change.Change)
			return d.Overlaps(change) && !change.Live.IsEmpty() && !isPassing
		})
		c.Differences = append(c.Differences, d)
	}
	c.Quiet = s.quietOf(c, outside, edits, against(c.Config, c.Live))
	return c
}

// changesOutside compares the state entry with the object, and notes in the comparison what that shows.
func (s *Resource) changesOutside(c *Comparison) []Difference {
	if s.Entry == nil {
		return nil
	}
	literal := s.differ(c.Object)
	literal.literal = true
	outside := literal.diff(s.Type, schema.Values{Config: c.State, State: c.State, Live: c.Live})
	c.asRecorded = len(outside) == 0
	recorded := c.State.Attr(s.Type.NumericID).Text()
	c.Recreated = recorded != "" && recorded != c.Object.API.Attr("id").Text()
	return outside
}

// quietOf picks the outside changes that no plan acts on, and that the configuration
// has not followed. written is how the configuration differs from the object without ignore_changes.
func (s *Resource) quietOf(c *Comparison, outside, edits, written []Difference) (quiet []Difference) {
	for _, change := range outside {
		settled := change.overlapping(edits) != nil && change.overlapping(written) == nil
		if !settled && !isRestated(&change, c.Differences) {
			change.State, change.Config, change.Action = change.Config, value.Null, schema.None
			if change.Extent == Whole || change.Extent == MapKey {
				change.Config = c.Config.At(change.Path)
			}
			change.Secret = s.isSecret(&change)
			quiet = append(quiet, change)
		}
	}
	return quiet
}

// isRestated reports whether a planned difference already tells of a change.
// The two count keyed blocks differently, so within those any difference does.
func isRestated(change *Difference, planned []Difference) bool {
	isAmong := func(blocks, other *Difference) bool {
		return blocks.Extent == Block && other.Path.HasPrefix(blocks.Parent().Attr(blocks.Field.Name))
	}
	return anyOf(planned, func(d *Difference) bool { return d.Overlaps(change) || isAmong(d, change) || isAmong(change, d) })
}

func (s *Resource) classify(d *Difference, edits []Difference) {
	d.Secret = s.isSecret(d)
	if unknown, found := d.Config.FirstUnknown(); found && !unknown.IsAfterApply() {
		d.Action = schema.Undecided
		return
	} else if found && (d.Extent != Block || s.Entry == nil) {
		d.Origin = Upstream
		return
	}
	d.Unwanted = d.Field.Unwanted != nil && d.Field.Unwanted(d.Change)
	if d.Field.Endless != nil {
		d.Endless = d.Field.Endless(d.Change)
	}
	switch edit := d.overlapping(edits); {
	case d.Endless != "" && edit != nil:
		d.Origin, d.Unwanted = Edit, true
	case edit == nil || s.cameAlong(edit) || s.written.has(d):
		d.Origin = Outside
	case d.StateOnly || (edit.place == d.place && (d.Extent == Block || sameButForAPI(edit.Live, d.Live))):
		d.Origin = Edit
		d.Unwanted = d.Unwanted && (s.Type.Stateful || d.Action.Destroys())
	case d.Unwanted && edit.Field == d.Field && d.Field.Unwanted(edit.Change):
		// The configuration was already behind the state, so it holds no edit to lose.
		d.Origin = Outside
	default:
		d.Origin, d.Unwanted = Both, false
	}
}

// cameAlong holds for a link that differs from the recorded one only because
// it refers to an object that moved with this one.
func (s *Resource) cameAlong(edit *Difference) bool {
	configured, recorded := cloud.ParseID(edit.Config.Text()), cloud.ParseID(edit.Live.Text())
	from, to := cloud.ParseID(s.binding.FormerID), cloud.ParseID(s.binding.ID)
	return configured.Name != "" && recorded.Name != "" &&
		from.Place != to.Place && recorded.Place == from.Place && configured.Place == to.Place
}

// sameButForAPI overlooks that provider 3.x records links of the beta API.
func sameButForAPI(recorded, live value.Value) bool {
	return value.Equal(recorded.MapStrings(cloud.Relative), live.MapStrings(cloud.Relative))
}

// placed writes out the project, zone or region that the configuration of a
// moved object inherits. The provider would accept their absence, but would
// rebuild the object in its old place at the next replacement.
func (s *Resource) placed(config value.Value, formerID, id string) value.Value {
	if formerID == "" || s.Type.Part != nil || s.IsRetyped() || config.IsUnknown() {
		return config
	}
	former, current := cloud.ParseID(formerID), cloud.ParseID(id)
	inherited := cloud.ParseID(s.provider.place.ID(value.Null, s.Type.Scope, s.Type.Collection, value.String(current.Name)))
	if config.Attr("project").IsEmpty() && former.Project != current.Project && inherited.Project != current.Project {
		config = config.With("project", value.String(former.Project))
	}
	if scope := s.Type.ScopeAttribute(); config.Attr(scope).IsEmpty() && former.Place != current.Place && inherited.Place != current.Place {
		config = config.With(scope, value.String(former.Place))
	}
	return config
}

// trackingAll stands in for the state of an object that has none, so that a
// refresh reads everything that is configured. Keyed blocks are left out: an
// import lists them in the API's order.
func trackingAll(t *schema.Type, config value.Value) value.Value {
	for _, field := range t.Fields {
		if field.Key != "" {
			config = config.With(field.Name, value.Null)
		}
	}
	return config
}
