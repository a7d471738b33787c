package drift

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"sync"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
	"gcedrift/internal/terraform/eval"
)

// fromPlan is what a resource has in place of a table's predictions.
type fromPlan struct {
	*Planned
	// fields compare as the plans have shown the provider to. Most resources never need them.
	fields func() []schema.Field
	// isTabled means that a table still tells where the object is, and what it means.
	isTabled bool
}

// IsPlanned reports whether the resource's live values and action are those of a real plan.
func (s *Resource) IsPlanned() bool { return s.planned != nil }

// HasNoTable holds for a planned resource that Compute's index knows nothing of.
func (s *Resource) HasNoTable() bool { return s.planned != nil && !s.planned.isTabled }

// Refresh is the state that the provider would record for the resource, at a live object.
func (s *Resource) Refresh(prior value.Value, object cloud.Object) value.Value {
	if s.planned != nil && !s.planned.Before.IsNull() && object.ID == s.ID {
		return shaped(s.Type.Fields, s.planned.Before)
	}
	return s.Type.Refresh(s.inherited(prior), object, s.cloud)
}

// plannedType is the type of an instance that has no table, or nil. The types that
// live only in the state keep their forecasts, which also hold for an edit.
func (p *planner) plannedType(address addr.Instance) *schema.Type {
	if _, change := p.input.Plan.planned(address); change != nil && !address.Data && stateOnly[address.Type] == nil {
		return change.Type
	}
	return nil
}

// basis is the analysis of the configuration that the plan was made from, unless that is this one.
func (p *planner) basis() (a *Analysis) {
	for assuming := p.input.Assuming; assuming != nil && assuming.Earlier != nil; assuming = a.input.Assuming {
		a = assuming.Earlier
	}
	return a
}

// isAsPlanned reports whether an instance has the arguments that the real plan saw.
func (p *planner) isAsPlanned(instance *eval.Instance) bool {
	basis := p.basis()
	if basis == nil || instance == nil {
		return true
	}
	planned := basis.Evaluation.Instance(instance.Addr)
	return planned != nil && plansAlike(planned, instance)
}

// compare examines a resource by its table, or else by the real plan.
func (p *planner) compare(s *Resource) *Comparison {
	address, change := p.input.Plan.planned(s.Addr)
	if change == nil {
		return s.examine()
	}
	// The plan knows nothing of an object that an adoption binds.
	_, isBound := p.input.binding(s.Addr)
	if _, isOverruled := p.input.Plan.overruled[address]; s.Type != change.Type && (!isOverruled || isBound) {
		return s.examine()
	}
	return p.examinePlanned(s, change, p.input.Plan.trials[address])
}

func (p *planner) examinePlanned(s *Resource, change *Planned, trials []Trial) *Comparison {
	s.planned = &fromPlan{Planned: change, isTabled: s.Type != change.Type}
	t := *s.Type
	if s.planned.isTabled {
		t.Fields = withTable(change.Type.Fields, t.Fields)
	} else if s.Entry == nil && !change.Before.IsNull() {
		s.binding.ID = plannedID(s.Addr, change.Before)
	}
	s.Type = &t
	if basis := p.basis(); basis != nil && basis.byAddress[s.Addr] != nil && basis.byAddress[s.Addr].planned != nil {
		s.planned = basis.byAddress[s.Addr].planned
	} else {
		first, fields := *s, t.Fields
		s.planned.fields = sync.OnceValue(func() []schema.Field {
			return learn(fields, &first, append([]Trial{{Planned: change}}, trials...))
		})
	}
	isAsPlanned := p.isAsPlanned(s.Instance)
	isQuiet := isAsPlanned && change.Action == schema.None && !s.planned.isTabled
	if state := s.State(); isQuiet && value.Equal(state, shaped(t.Fields, change.Before)) {
		s.locate(value.Null, state)
		s.Action = schema.None
		return nil
	}
	t.Fields = s.planned.fields()
	c := s.examine()
	if c != nil && isAsPlanned {
		if c.Unevaluated = nil; change.Action == schema.None {
			c.Differences = nil
		}
		if s.Comparison = c; p.basis() == nil || change.Action == schema.None {
			s.Action = s.plannedAction()
		}
	}
	return c
}

// plannedAction keeps what only a table knows: that an update stops the VM.
func (s *Resource) plannedAction() schema.Action {
	if s.planned.Action == schema.Update && s.Comparison != nil && worst(s.Comparison.Differences) == schema.Stop {
		return schema.Stop
	}
	return s.planned.Action
}

// holdToPlan ends a forecast of the configuration that the real plan was made from.
func (p *planner) holdToPlan(f *Forecast) {
	if s := f.Resource; s.planned != nil && p.basis() == nil {
		s.Action = s.plannedAction()
		if f.Action = s.Action; f.Action != schema.Replace {
			f.Trigger = nil
		}
	}
}

// locateByPlan corrects where a table has placed the object, if one has.
func (s *Resource) locateByPlan(config, state value.Value) cloud.Object {
	if s.planned.isTabled {
		s.locateByTable(config, state)
	} else if s.ID = s.binding.ID; s.Entry != nil {
		s.ID, s.secrets = plannedID(s.Addr, state), s.Entry.secretsOf(state)
	}
	switch {
	case !s.planned.Before.IsNull():
		s.Presence = Present
	case s.IsTracked() || s.HasNoTable():
		s.Presence = Missing
	}
	return s.Object()
}

// plannedID is the address for a type that has no id.
func plannedID(address addr.Instance, attrs value.Value) string {
	return cmp.Or(attrs.Attr("id").Text(), address.String())
}

// Whereabouts are the project and the place of an object that has no table, as far as its attributes tell.
func (s *Resource) Whereabouts() (project, place string, ok bool) {
	if !s.HasNoTable() {
		return "", "", false
	}
	attrs := s.planned.Before.Or(s.State()).Or(s.planned.After)
	place = cmp.Or(attrs.Attr("zone").Text(), attrs.Attr("location").Text(), attrs.Attr("region").Text(), "global")
	return attrs.Attr("project").Text(), cloud.Name(place), true
}

func (s *Resource) plannedTitle() string {
	attrs := s.planned.Before.Or(s.State()).Or(s.planned.After)
	if name := cmp.Or(cloud.Name(attrs.Attr("name").Text()), attrs.Attr("role").Text()); name != "" {
		return s.Type.Noun + " " + name
	}
	return "this " + s.Type.Noun
}

// seenByReaders is a planned resource as references see it.
func (p *planner) seenByReaders(f *Forecast) value.Value {
	switch s := f.Resource; {
	case p.basis() == nil || (f.Action == schema.Create && p.isAsPlanned(s.Instance)):
		return s.planned.After
	case s.Presence == Present && s.Comparison == nil && !f.isUnborn():
		return s.planned.Before
	default:
		return unshaped(p.predicted(f, nil), s.planned.Before)
	}
}

// readByPlan gives a data source the answer that the real plan got.
func (p *planner) readByPlan(f *Forecast) bool {
	_, change := p.input.Plan.planned(f.Addr)
	if change == nil || change.Before.IsNull() || !p.isAsPlanned(f.Instance) || (p.input.isWithoutDrift() && !f.before.IsNull()) {
		return false
	}
	f.after, f.isPartial = change.Before, false
	return true
}

// isPlanSecret reports whether a difference has a value that the real plan hides.
func (s *Resource) isPlanSecret(d *Difference) bool {
	if s.planned == nil || d.Extent == Block {
		return false
	}
	isSecret := func(text string) bool {
		return slices.Contains(s.planned.Secrets, text) || slices.Contains(s.planned.LikelySecrets, text)
	}
	whole := d.Values
	if d.Extent == SetElement {
		whole = d.WholeValues()
	}
	return slices.ContainsFunc(stringsIn(nil, value.List(whole.Config, whole.State, whole.Live)), isSecret)
}

// withTable describes each field as the table does, if it has it.
func withTable(fields, table []schema.Field) []schema.Field {
	merged := slices.Clone(table)
	for _, field := range fields {
		switch own := schema.Find(merged, field.Name); {
		case own == nil:
			merged = append(merged, field)
		case own.Kind.IsBlock() != field.Kind.IsBlock():
			*own = field
		case own.Kind.IsBlock():
			own.Fields = withTable(field.Fields, own.Fields)
		}
	}
	return merged
}

// shaped gives an object the form in which it is compared: a single block lies in a
// list like any other, and a value of any type stands without the type that a state adds.
func shaped(fields []schema.Field, object value.Value) value.Value {
	if !object.IsObject() {
		return object
	}
	attrs := maps.Clone(object.Attrs())
	for i := range fields {
		field, given := &fields[i], attrs[fields[i].Name]
		switch {
		case field.Kind == schema.Structure && slices.Equal(given.Keys(), []string{"type", "value"}) && field.Fields == nil:
			attrs[field.Name] = given.Attr("value")
		case field.Kind.IsBlock() && given.IsObject():
			attrs[field.Name] = value.List(shaped(field.Fields, given))
		case field.Kind.IsBlock() && given.Len() > 0:
			blocks := make([]value.Value, given.Len())
			for n, block := range given.Items() {
				blocks[n] = shaped(field.Fields, block)
			}
			attrs[field.Name] = value.List(blocks...)
		}
	}
	return value.Object(attrs)
}

// unshaped takes the single blocks out of their lists again, wherever a model has one.
func unshaped(v, model value.Value) value.Value {
	switch {
	case model.IsObject() && v.IsList():
		return unshaped(v.Index(0), model)
	case model.IsObject() && v.IsObject():
		attrs := maps.Clone(v.Attrs())
		for name, attr := range attrs {
			attrs[name] = unshaped(attr, model.Attr(name))
		}
		return value.Object(attrs)
	case model.Index(0).IsObject() && v.IsList():
		items := make([]value.Value, v.Len())
		for i, item := range v.Items() {
			items[i] = unshaped(item, model.Index(min(i, model.Len()-1)))
		}
		return value.List(items...)
	default:
		return v
	}
}

// Written is the live value of a document or a structure, without what its service or the provider adds.
// It reports false for any other value.
func Written(field *schema.Field, values schema.Values) (config, live value.Value, ok bool) {
	if field.Kind == schema.Structure {
		return values.Config, configurable(field.Fields, value.WithoutAdded(values.Live, values.Config, values.State), values.Config), true
	}
	config, isConfigured := value.Document(values.Config.Text())
	live, isLive := value.Document(values.Live.Text())
	recorded, _ := value.Document(values.State.Text())
	return config, value.WithoutAdded(live, config, recorded), isConfigured && isLive
}

// configurable drops from nested attributes what is computed or null, unless it is configured.
func configurable(fields []schema.Field, v, config value.Value) value.Value {
	if fields == nil || v.Len() == 0 {
		return v
	}
	if v.IsList() {
		items := make([]value.Value, v.Len())
		for i, item := range v.Items() {
			items[i] = configurable(fields, item, config.Index(i))
		}
		return value.List(items...)
	}
	isMap := slices.ContainsFunc(v.Keys(), func(name string) bool { return schema.Find(fields, name) == nil })
	attrs := map[string]value.Value{}
	for name, attr := range v.Attrs() {
		switch field := schema.Find(fields, name); {
		case isMap:
			attrs[name] = configurable(fields, attr, config.Attr(name))
		case !lacks(config, name) || (!field.Output && !attr.IsNull()):
			attrs[name] = configurable(field.Fields, attr, config.Attr(name))
		}
	}
	return value.Object(attrs)
}

// Named finds the managed resource that a link or an e-mail address stands for, and the attribute that gives it.
func (a *Analysis) Named(text string) (owner *Resource, attribute string) {
	found := a.named()[text]
	return found.Resource, found.attribute
}

type naming struct {
	*Resource
	attribute string
}

// namings leaves out a text that several resources have, as a policy has its object's id.
func (a *Analysis) namings() map[string]naming {
	names := map[string]naming{}
	for _, s := range a.Resources {
		_, change := a.input.Plan.planned(s.Addr)
		if change == nil || s.Instance == nil || s.Action.Destroys() || !change.Before.Attr("role").IsNull() {
			continue
		}
		for _, attribute := range []string{"id", "self_link", "email", "member"} {
			text := change.Before.Attr(attribute).Text()
			if earlier, isTaken := names[text]; isTaken && earlier.Resource != s {
				names[text] = naming{}
			} else if !isTaken && isLinkOrMail.MatchString(text) {
				names[text] = naming{s, attribute}
			}
		}
	}
	return names
}

var isLinkOrMail = regexp.MustCompile(`^[^\s/]*(/[^\s/]*){2,}$|^\S+@\S+$`)
