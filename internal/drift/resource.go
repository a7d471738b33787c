package drift

import (
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/gce"
	"gcedrift/internal/resource/schema"
	"gcedrift/internal/terraform/eval"
)

// Presence is whether an object exists.
type Presence int

// An object that is Unread may or may not exist.
const (
	Unread Presence = iota
	Missing
	Present
)

// Resource is one address of a compared type.
type Resource struct {
	Addr addr.Instance
	Type *schema.Type
	// Instance is nil if the address is not configured, Entry if it is not in state.
	Instance *eval.Instance
	Entry    *Entry
	// ID is where Terraform looks for the object, or would create it. It is ""
	// when that cannot be evaluated.
	ID       string
	Presence Presence
	// Action is what the next apply would do.
	Action schema.Action
	// Comparison is nil when the three values agree or there is no live object.
	Comparison *Comparison

	provider *providerDefaults
	cloud    *cloud.Index
	written  Marks
	// planned is set where a real plan stands in for a table.
	planned *fromPlan
	// binding is set when an import block or an assumption names the object.
	binding boundTo
	// forgotten marks an entry that a removed block takes out of the state.
	forgotten bool
	// untouched is set once a comparison has shown it.
	untouched bool
	// secrets are marked sensitive in the state; likelySecrets, by a field or key.
	secrets, likelySecrets []string
}

// boundTo is what a resource keeps of a Binding, since a fleet has many resources and few bindings.
type boundTo struct {
	ID, FormerID, Type string
	Reimports          bool
}

// Comparison is how a resource's three values differ for one live object.
type Comparison struct {
	// Values hold the configuration as written, without ignore_changes.
	schema.Values
	Object cloud.Object
	// Differences are what a plan would act on.
	Differences []Difference
	// Quiet are the outside changes that no plan acts on.
	Quiet []Difference
	// Unevaluated are arguments whose live value is still the recorded one.
	Unevaluated []addr.Path
	// Recreated means that the object is a new one under the recorded name.
	Recreated bool
	// asRecorded means that no value differs between the state entry and the object.
	asRecorded bool
}

// Config is the resource's arguments; they are unknown if it has no instance.
func (s *Resource) Config() value.Value {
	if s.Instance == nil && s.planned != nil {
		return shaped(s.Type.Fields, s.planned.After)
	}
	if s.Instance == nil {
		return value.Unknown
	}
	return typed(s.Type.Fields, argumentsOf(s.Instance), s.Instance.Body().Block)
}

// WritesAsList reports whether the configuration gives these blocks as an attribute.
func (s *Resource) WritesAsList(field *schema.Field) bool {
	return field.AsAttribute && s.Instance != nil && assigns(s.Instance.Body().Block, field.Name)
}

// State is the resource's recorded attributes, or null.
func (s *Resource) State() value.Value {
	if s.Entry == nil {
		return value.Null
	}
	if s.planned != nil {
		return shaped(s.Type.Fields, s.Entry.Attributes())
	}
	return s.Entry.Attributes()
}

// Object is the resource's live object.
func (s *Resource) Object() cloud.Object {
	if s.HasNoTable() {
		return cloud.Object{ID: s.ID, API: s.planned.Before}
	}
	return s.Type.Find(s.ID, s.cloud)
}

// Defaults are the project, region and zone of the resource's provider.
func (s *Resource) Defaults() schema.Place { return s.provider.place }

// InheritedLabels are those that the provider adds to the live object's own.
func (s *Resource) InheritedLabels() value.Value {
	if labels := schema.Find(s.Type.Fields, "labels"); labels != nil && labels.NoAttribution {
		return s.provider.defaultLabels
	}
	return s.provider.labels(s.Object().API.Attr("labels"))
}

// ConfiguredID is the id that the configuration gives, or "".
func (s *Resource) ConfiguredID() string {
	if s.HasNoTable() {
		return ""
	}
	return s.cloud.Canonical(s.Type.ID(s.Config(), s.provider.place))
}

// IsDeposed reports whether the resource is an old object that awaits
// destruction. It shares its address with the current one.
func (s *Resource) IsDeposed() bool { return s.Entry != nil && s.Entry.Deposed }

// IsTracked reports whether Terraform has, or is about to import, the object.
func (s *Resource) IsTracked() bool { return s.Entry != nil || s.binding.ID != "" }

// isImported reports whether the next plan starts from what an import reads.
func (s *Resource) isImported() bool {
	return s.binding.ID != "" && (s.Entry == nil || s.binding.Reimports)
}

// examine finds the live object and works out the plan for a resource that is
// still declared. It returns the comparison even if that shows nothing.
func (s *Resource) examine() *Comparison {
	config, state := s.Config(), s.State()
	s.likelySecrets = secretsIn(secretsIn(nil, s.Type.Fields, config), s.Type.Fields, state)
	object := s.locate(config, state)
	switch {
	case s.IsTracked() && s.Presence == Unread:
		s.Action = schema.Undecided
		return nil
	case !s.IsTracked() || s.Presence == Missing:
		s.Action = schema.Create
		return nil
	}
	comparison := s.compare(config, state, object, s.binding.FormerID)
	s.untouched = comparison.asRecorded && s.planned == nil &&
		gce.IsRecorded(s.Type, state, object) && gce.Outgrown(s.Type, state, object, s.cloud) == ""
	s.likelySecrets = secretsIn(s.likelySecrets, s.Type.Fields, comparison.Live)
	s.Action = worst(comparison.Differences)
	if s.Entry != nil && s.Entry.Tainted {
		s.Action = schema.Replace
	}
	hasRemarks := comparison.Recreated || len(comparison.Quiet)+len(comparison.Unevaluated) > 0
	if s.Action != schema.None || hasRemarks || s.fault(comparison) != nil {
		s.Comparison = comparison
	}
	return comparison
}

// locate sets the resource's ID and Presence.
func (s *Resource) locate(config, state value.Value) cloud.Object {
	if s.planned != nil {
		return s.locateByPlan(config, state)
	}
	return s.locateByTable(config, state)
}

func (s *Resource) locateByTable(config, state value.Value) cloud.Object {
	s.ID = s.binding.ID
	if s.Entry != nil {
		s.secrets = s.Entry.secretsOf(state)
		if s.ID == "" {
			s.ID = s.Type.ID(state, s.provider.place)
		}
	} else if s.ID == "" {
		s.ID = s.Type.ID(config, s.provider.place)
	}
	if s.ID = s.cloud.Canonical(s.ID); s.ID == "" {
		return cloud.Object{}
	}
	object := s.Object()
	switch {
	case !s.Type.WasRead(s.ID, s.cloud):
		s.Presence = Unread
	case object.API.IsNull():
		s.Presence = Missing
	case s.Entry != nil && s.binding.ID == "" && s.Type.Gone != nil &&
		s.Type.Gone(schema.Source{API: object.API, Prior: state, Object: object, State: state, Cloud: s.cloud}):
		s.Presence = Missing
	default:
		s.Presence = Present
	}
	return object
}

func (s *Resource) fault(c *Comparison) *schema.Fault {
	if s.Type.Broken == nil || c == nil || s.Entry == nil {
		return nil
	}
	return s.Type.Broken(schema.Change{Values: c.Values, Block: c.Values, Resource: c.Values, ID: c.Object.ID, Cloud: s.cloud}, c.Object)
}

func (s *Resource) differ(object cloud.Object) differ {
	d := differ{id: object.ID, cloud: s.cloud, provider: s.provider, isPlanned: s.planned != nil}
	if d.isPlanned {
		d.recorded = s.State()
	}
	return d
}

// Plan is what the provider would find different, given this refreshed state.
func (s *Resource) Plan(refreshed value.Value) []Difference {
	return s.differ(cloud.Object{ID: s.ID}).plan(s.Type, s.Instance, schema.Values{Config: s.Config(), Live: refreshed})
}

// IsLive reports whether the provider would take v at a path for the live value.
func (s *Resource) IsLive(path addr.Path, v value.Value) bool {
	if s.Presence != Present || !s.IsTracked() || s.Instance == nil {
		return false
	}
	live := s.Refresh(s.State(), s.Object())
	values := schema.Values{Config: s.Config().WithAt(path, v), Live: live}
	isThere := func(d *Difference) bool { return d.Path.HasPrefix(path) || path.HasPrefix(d.Path) }
	// An omitted value that the provider merely tolerates is not the live one.
	return (!v.IsNull() || hasFixedDefault(s.Type.Fields, path)) && schema.Find(s.Type.Fields, path[0].Name) != nil && !anyOf(s.differ(s.Object()).diff(s.Type, values), isThere)
}

// hasFixedDefault holds for an argument that the provider sets to its default when it is omitted.
func hasFixedDefault(fields []schema.Field, path addr.Path) bool {
	field := schema.Find(fields, path[0].Name)
	if field != nil && len(path) > 2 {
		return hasFixedDefault(field.Fields, path[2:])
	}
	return field != nil && len(path) == 1 && !field.Computed && !field.Required && (field.Kind == schema.Bool || !field.Default.IsNull())
}
