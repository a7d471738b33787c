package drift

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/addr"
	"gcedrift/internal/cloud"
	"gcedrift/internal/eval"
	"gcedrift/internal/gce"
	"gcedrift/internal/schema"
	"gcedrift/internal/value"
)

// movingImages names the images that data sources find by family.
type movingImages map[string]bool

// planner answers references as the next plan would, and examines each subject once.
type planner struct {
	input *Input
	// entries are the state's current objects, after moved blocks.
	entries map[addr.Instance]*Entry
	// imports are the ids that import blocks give.
	imports map[addr.Instance]string
	images  movingImages

	mu        sync.Mutex
	providers map[*eval.Provider]*providerDefaults
	examined  map[addr.Instance]*examination
}

// examination is a subject, and what references to it see once that is asked.
type examination struct {
	subject *Subject
	// object has just these attributes, or all if there are none: a fleet's
	// whole objects would fill the memory.
	object     cty.Value
	attributes []string
	complete   bool
}

// holds reports whether the object has been worked out with these attributes.
func (e *examination) holds(attributes []string) bool {
	lacks := func(name string) bool { return !slices.Contains(e.attributes, name) }
	return e.object != cty.NilVal && (e.attributes == nil || (attributes != nil && !slices.ContainsFunc(attributes, lacks)))
}

func newPlanner(in *Input, entries map[addr.Instance]*Entry, imports map[addr.Instance]string) *planner {
	return &planner{
		input: in, entries: entries, imports: imports, images: movingImages{},
		providers: map[*eval.Provider]*providerDefaults{}, examined: map[addr.Instance]*examination{},
	}
}

func (p *planner) defaults(provider *eval.Provider) *providerDefaults {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.providers[provider] == nil {
		p.providers[provider] = p.input.defaultsOf(provider)
	}
	return p.providers[provider]
}

func (p *planner) typeOf(instance *eval.Instance) *schema.Type {
	if instance.Addr.Data || !strings.HasPrefix(instance.Addr.Type, "google_") {
		return nil
	}
	return p.defaults(instance.Provider).Catalog.Type(instance.Addr.Type)
}

// examine compares an instance of a compared type, unless that was done before.
// The comparison is nil in that case, and when there is no live object.
func (p *planner) examine(instance *eval.Instance) (*examination, *Comparison) {
	subject := &Subject{
		Addr: instance.Addr, Type: p.typeOf(instance), Instance: instance, Entry: p.entries[instance.Addr],
		provider: p.defaults(instance.Provider), cloud: p.input.Cloud,
	}
	if binding, bound := p.input.binding(instance.Addr); bound {
		subject.binding = binding
	} else if id, imported := p.imports[instance.Addr]; imported && subject.Entry == nil {
		subject.binding.ID = importedID(subject, id)
	}
	var comparison *Comparison
	done := p.reuse(subject)
	if done == nil {
		comparison = subject.examine(p.images)
		done = &examination{subject: subject}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.examined[instance.Addr] = done
	return done, comparison
}

// importedID reads an import block's id. The short forms that leave out the
// project or zone mean the object that the configuration names.
func importedID(subject *Subject, id string) string {
	if subject.Type.Part != nil || cloud.ParseID(id).Name == "" {
		return subject.ConfiguredID()
	}
	return cloud.Relative(id)
}

// reuse finds an examination of the same arguments, state and object.
func (p *planner) reuse(subject *Subject) *examination {
	p.mu.Lock()
	done := p.examined[subject.Addr]
	p.mu.Unlock()
	if done != nil && done.subject.Instance == subject.Instance {
		return done
	}
	if supposing := p.input.Supposing; done == nil && supposing != nil && supposing.Earlier != nil {
		done = supposing.Earlier.planner.examined[subject.Addr]
	}
	if done == nil {
		return nil
	}
	earlier := *done.subject
	if earlier.Action != schema.None || earlier.Entry != subject.Entry || earlier.binding != subject.binding || !plansAlike(earlier.Instance, subject.Instance) {
		return nil
	}
	earlier.Instance = subject.Instance
	return &examination{subject: &earlier, object: done.object, attributes: done.attributes, complete: done.complete}
}

// Resolve implements eval.Resolver.
func (p *planner) Resolve(instance *eval.Instance, attributes []string) (cty.Value, bool) {
	if p.typeOf(instance) == nil {
		return p.resolveOther(instance)
	}
	done, comparison := p.examine(instance)
	if !done.holds(attributes) {
		if attributes != nil {
			attributes = slices.Concat(done.attributes, attributes)
		}
		done.object, done.complete = p.planned(done.subject, comparison, attributes)
		done.attributes = attributes
	}
	return done.object, done.complete
}

// planned is the object as the plan would leave it.
func (p *planner) planned(s *Subject, c *Comparison, attributes []string) (cty.Value, bool) {
	if s.Action == schema.Undecided && s.Presence == Unread {
		return recordedObject(s.Entry, s.State(), attributes), s.Entry != nil
	}
	if s.Action == schema.Create {
		return p.toBeCreated(s), false
	}
	if c == nil {
		c = s.compare(s.Config(), s.State(), s.Object(), s.binding.FormerID, p.images)
	}
	remaining := c.Differences
	if supposing := p.input.Supposing; supposing != nil && supposing.Adopts != nil {
		remaining = slices.DeleteFunc(slices.Clone(remaining), func(d Difference) bool { return supposing.Adopts(s.Addr, &d) })
	}
	if worst(remaining) == schema.Replace || (s.Entry != nil && s.Entry.Tainted) {
		return p.toBeCreated(s), false
	}
	object := c.Live
	for _, d := range remaining {
		if d.Extent == Whole || d.Extent == MapKey {
			object = object.WithAt(d.Path, d.Config)
		} else {
			object = object.WithAt(d.Parent().Attr(d.Field.Name), d.Block.Config.Attr(d.Field.Name))
		}
	}
	return recordedObject(s.Entry, object, attributes), s.Entry != nil
}

func (p *planner) toBeCreated(s *Subject) cty.Value {
	config := s.Config()
	id := cloud.ParseID(s.Type.ID(config, s.provider.place))
	if id.Project != "" && s.Type.Part == nil {
		config = config.With("project", value.String(id.Project))
	}
	object := value.ToCty(unborn(s.Type.Fields, config), eval.AfterApply)
	return withSensitive(object, func(name string) bool { return s.Instance.Args[name].HasMarkDeep(eval.Sensitive) }).Mark(eval.AfterApply)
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

// resolveOther answers for data sources and the types that are not compared.
func (p *planner) resolveOther(instance *eval.Instance) (cty.Value, bool) {
	entry, config := p.entries[instance.Addr], argumentsOf(instance)
	state := value.Null
	if entry != nil {
		state = entry.Attributes()
	}
	if fresh := p.readData(instance, config, state).Attributes; !fresh.IsNull() {
		if config.Attr("family").Text() != "" {
			p.images[fresh.Attr("name").Text()] = true
		}
		for name, attr := range fresh.Attrs() {
			state = state.With(name, attr)
		}
		return recordedObject(entry, state, nil), false
	}
	edited := editedArguments(config, state)
	switch {
	case instance.Addr.Data && (entry == nil || len(edited) > 0):
		// The next plan reads it anew.
		return cty.ObjectVal(instance.Args), false
	case entry == nil:
		return cty.ObjectVal(instance.Args).Mark(eval.AfterApply), false
	}
	for _, name := range edited {
		state = state.With(name, config.Attr(name))
	}
	return recordedObject(entry, state, nil), true
}

func (p *planner) readData(instance *eval.Instance, config, state value.Value) gce.Answer {
	if _, unknown := config.FirstUnknown(); unknown || !instance.Addr.Data {
		return gce.Answer{}
	}
	provider := p.defaults(instance.Provider)
	return gce.ReadData(gce.Query{Type: instance.Addr.Type, Config: config, State: state, Defaults: provider.place, Version: provider.Version, Cloud: p.input.Cloud})
}

// editedArguments names the plain arguments that are no longer as recorded. A
// provider may record a name as a link, so last segments decide.
func editedArguments(config, state value.Value) []string {
	var edited []string
	for name, given := range config.Attrs() {
		if recorded := state.Attr(name).Text(); recorded != "" && given.Text() != "" && cloud.Name(given.Text()) != cloud.Name(recorded) {
			edited = append(edited, name)
		}
	}
	return edited
}

// recordedObject converts the wanted attributes, or all if wanted is nil.
func recordedObject(entry *Entry, attrs value.Value, wanted []string) cty.Value {
	if !attrs.IsObject() {
		return cty.EmptyObjectVal
	}
	kept := attrs.Attrs()
	if wanted != nil {
		kept = maps.Clone(kept)
		maps.DeleteFunc(kept, func(name string, _ value.Value) bool { return !slices.Contains(wanted, name) })
	}
	object := value.ToCty(value.Object(kept), eval.AfterApply)
	if entry == nil || len(entry.secretsOf(attrs)) == 0 {
		return object
	}
	return withSensitive(object, func(name string) bool {
		return slices.ContainsFunc(entry.Sensitive, func(path addr.Path) bool { return path[0].Name == name })
	})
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
