package drift

import (
	"cmp"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
	"gcedrift/internal/terraform/eval"
)

// Resolve implements eval.Resolver.
func (p *planner) Resolve(instance *eval.Instance, attributes []string) (cty.Value, bool) {
	if p.typeOf(instance) == nil {
		f := p.forecast(instance)
		return p.objectOf(f, f.after, nil), !f.isPartial
	}
	done, comparison := p.examine(instance)
	f := p.foresee(done)
	if !done.holds(attributes) {
		if attributes != nil {
			attributes = slices.Concat(done.attributes, attributes)
		}
		done.object, done.attributes = p.objectOf(f, p.planned(f, comparison), attributes), attributes
	}
	return done.object, !f.isUnborn() && done.resource.Entry != nil
}

// attributes are a resource's as the plan finds it, and as the plan would leave it.
func (p *planner) attributes(f *Forecast) (before, after value.Value) {
	s := f.Resource
	switch {
	case s == nil:
		return f.before, f.after
	case s.planned != nil && !p.input.isWithoutDrift():
		return s.planned.Before, p.planned(f, nil)
	case s.Presence == Present && !p.input.isWithoutDrift():
		return inOrder(s.Type.Fields, s.Type.Refresh(s.State(), s.Object(), s.cloud)), p.planned(f, nil)
	default:
		return s.State(), p.planned(f, nil)
	}
}

// planned is a compared object as the plan would leave it. The comparison saves
// making one, if it is at hand.
func (p *planner) planned(f *Forecast, c *Comparison) value.Value {
	if f.Resource.planned != nil {
		return p.seenByReaders(f)
	}
	return p.predicted(f, c)
}

func (p *planner) predicted(f *Forecast, c *Comparison) value.Value {
	s := f.Resource
	switch {
	case f.isUnborn():
		return s.toBeCreated()
	case p.input.isWithoutDrift() && s.Entry == nil:
		return s.Config()
	case p.input.isWithoutDrift():
		return inOrder(s.Type.Fields, withConfigured(s.State(), s.Plan(s.State())))
	case s.Presence != Present:
		return s.State()
	}
	if c = cmp.Or(s.Comparison, c); c == nil {
		c = s.compare(s.Config(), s.State(), s.Object(), s.binding.FormerID)
	}
	// A label that only the state lacks is one that references see.
	mistracked := slices.DeleteFunc(slices.Clone(c.Differences), func(d Difference) bool {
		return !d.IsMistracked() || d.Origin == Outside
	})
	return inOrder(s.Type.Fields, withConfigured(withConfigured(c.Live, mistracked), f.Differences))
}

func withConfigured(object value.Value, differences []Difference) value.Value {
	// Blocks come and go first, since the other paths count them as the configuration does.
	for _, d := range differences {
		if path := d.Parent().Attr(d.Field.Name); d.Extent == Block {
			object = object.WithAt(path, withBlock(object.At(path).Items(), &d))
		}
	}
	for _, d := range differences {
		switch d.Extent {
		case Whole, MapKey:
			object = object.WithAt(d.Path, d.Config)
		case SetElement:
			object = object.WithAt(d.Path, d.WholeValues().Config)
		}
		if d.Field.Kind == schema.Labels && d.Extent == MapKey {
			for _, all := range []string{schema.TrackedLabels, schema.LiveLabels} {
				object = object.WithAt(d.Parent().Attr(all).Entry(d.Key), d.Config)
			}
		}
	}
	return object
}

// withBlock adds the block that only the configuration has, or takes out the one that it lacks.
func withBlock(blocks []value.Value, d *Difference) value.Value {
	blocks = slices.Clone(blocks)
	if index, isConfigured := d.Path[len(d.Path)-1].Key.Index(); isConfigured {
		return value.List(slices.Insert(blocks, min(index, len(blocks)), unborn(d.Field.Fields, d.Config))...)
	}
	if i := slices.IndexFunc(blocks, func(block value.Value) bool { return value.Equal(block, d.Live) }); i >= 0 {
		blocks = slices.Delete(blocks, i, i+1)
	}
	return value.List(blocks...)
}

// inOrder sorts an object's sets of strings, as Terraform hands them to a reference.
func inOrder(fields []schema.Field, object value.Value) value.Value {
	for i := range fields {
		if field := &fields[i]; field.Kind == schema.Set && object.Attr(field.Name).Len() > 1 {
			byText := func(a, b value.Value) int { return cmp.Compare(a.Text(), b.Text()) }
			object = object.With(field.Name, value.List(slices.SortedFunc(slices.Values(object.Attr(field.Name).Items()), byText)...))
		}
	}
	return object
}

func (s *Resource) toBeCreated() value.Value {
	config := s.Config()
	id := cloud.ParseID(s.Type.ID(config, s.provider.place))
	if id.Project != "" && s.Type.Part == nil && s.provider.Version.Since("5.0") {
		config = config.With("project", value.String(id.Project))
	}
	return unborn(s.Type.Fields, config)
}

// unborn fills in what a block omits: defaults, and what only the apply tells.
func unborn(fields []schema.Field, block value.Value) value.Value {
	if block.IsUnknown() {
		return block
	}
	attrs := map[string]value.Value{}
	for i := range fields {
		field := &fields[i]
		given := block.Attr(field.Name).Or(field.Default)
		switch {
		case field.Output || (field.Computed && isOmitted(field, given)):
			given = value.AfterApply
		case field.Kind.IsBlock() && !given.IsUnknown():
			var blocks []value.Value
			for _, inner := range given.Items() {
				blocks = append(blocks, unborn(field.Fields, inner))
			}
			given = value.List(blocks...)
		}
		attrs[field.Name] = given
	}
	return value.Object(attrs)
}

// objectOf converts the wanted attributes, or all if wanted is nil, and marks them.
func (p *planner) objectOf(f *Forecast, attrs value.Value, wanted []string) cty.Value {
	if !attrs.IsObject() {
		return cty.EmptyObjectVal
	}
	kept := map[string]value.Value{}
	for name, attr := range attrs.All() {
		if wanted == nil || slices.Contains(wanted, name) {
			kept[name] = attr
		}
	}
	object, entry := value.ToCty(value.Object(kept), eval.AfterApply), p.entries[f.Addr]
	if entry != nil && len(entry.secretsOf(attrs)) > 0 {
		object = withSensitive(object, func(name string) bool {
			return slices.ContainsFunc(entry.Sensitive, func(path addr.Path) bool { return path[0].Name == name })
		})
	}
	if f.Resource == nil || f.Action != schema.None {
		object = withSensitive(object, func(name string) bool {
			given, isGiven := f.Instance.Args[name]
			return isGiven && given.HasMarkDeep(eval.Sensitive)
		})
	}
	if f.isUnborn() || f.Deferred {
		return object.Mark(eval.AfterApply)
	}
	return object
}

func withSensitive(object cty.Value, isSensitive func(attribute string) bool) cty.Value {
	attrs := object.AsValueMap()
	for name, attr := range attrs {
		if isSensitive(name) {
			attrs[name] = attr.Mark(eval.Sensitive)
		}
	}
	return cty.ObjectVal(attrs)
}
