package drift

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/resource/schema"
	"gcedrift/internal/terraform/eval"
)

// planner answers references as the next plan would, and examines each resource once.
// It serves one evaluation after another, so all that it keeps says which one it is from.
type planner struct {
	input *Input
	// entries are the state's current objects, after moved blocks.
	entries map[addr.Instance]*Entry
	// imports are the ids that import blocks give.
	imports map[addr.Instance]string
	deposed func() map[addr.Instance]bool
	// evaluation is the one that was analysed, once there is one.
	evaluation *eval.Result

	// Resources are examined side by side.
	mu        sync.Mutex
	providers map[*eval.Provider]*providerDefaults
	examined  map[addr.Instance]*examination

	others   map[addr.Instance]*Forecast
	outlooks map[addr.Instance]*outlook
	blocks   map[addr.Instance]*block
	// recorded holds the entries' addresses by resource, with and without the keys of modules.
	recorded map[addr.Instance][]addr.Instance
}

// examination is a resource, and what references to it see once that is asked.
type examination struct {
	resource *Resource
	forecast *Forecast
	// object has just these attributes, or all if there are none: a fleet's
	// whole objects would fill the memory.
	object     cty.Value
	attributes []string
}

// holds reports whether the object has been worked out with these attributes.
func (e *examination) holds(attributes []string) bool {
	lacks := func(name string) bool { return !slices.Contains(e.attributes, name) }
	return e.object != cty.NilVal && (e.attributes == nil || (attributes != nil && !slices.ContainsFunc(attributes, lacks)))
}

func (e *examination) forgetObject() { e.object, e.attributes = cty.NilVal, nil }

// block is what the text of a resource or data block tells, whatever its instances.
type block struct {
	eval.Declaration
	reads  func() []eval.Read
	awaits func() eval.Awaited
	// awaitedRemoval may be nil.
	awaitedRemoval func() *Forecast
}

func newPlanner(in *Input, entries map[addr.Instance]*Entry, imports map[addr.Instance]string) *planner {
	return &planner{
		input: in, entries: entries, imports: imports, deposed: sync.OnceValue(in.deposedAddresses),
		providers: map[*eval.Provider]*providerDefaults{}, examined: map[addr.Instance]*examination{},
		others: map[addr.Instance]*Forecast{}, outlooks: map[addr.Instance]*outlook{}, blocks: map[addr.Instance]*block{},
	}
}

// Earlier implements eval.Successor.
func (p *planner) Earlier() *eval.Result {
	if assuming := p.input.Assuming; p.evaluation == nil && assuming != nil && assuming.Earlier != nil {
		return assuming.Earlier.Evaluation
	}
	return cmp.Or(p.evaluation, p.input.Variables)
}

func (p *planner) blockOf(d eval.Declaration) *block {
	address := d.Addr()
	if b := p.blocks[address]; b == nil || b.Declaration != d {
		b = &block{Declaration: d, awaits: sync.OnceValue(d.Awaits)}
		b.reads = sync.OnceValue(func() []eval.Read { return d.Reads(anyArgument) })
		b.awaitedRemoval = sync.OnceValue(func() *Forecast { return p.removalIn(b.awaits()) })
		p.blocks[address] = b
	}
	return p.blocks[address]
}

func anyArgument(string) bool { return true }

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
		return p.plannedType(instance.Addr)
	}
	if t := p.defaults(instance.Provider).Catalog.Type(instance.Addr.Type); t != nil {
		return t
	}
	return p.plannedType(instance.Addr)
}

// examine compares an instance of a compared type, unless that was done before.
// The comparison is nil in that case, and when there is no live object.
func (p *planner) examine(instance *eval.Instance) (*examination, *Comparison) {
	p.mu.Lock()
	done := p.examined[instance.Addr]
	p.mu.Unlock()
	if done != nil && done.resource.Instance == instance {
		return done, nil
	}
	resource := &Resource{
		Addr: instance.Addr, Type: p.typeOf(instance), Instance: instance, Entry: p.entries[instance.Addr],
		provider: p.defaults(instance.Provider), cloud: p.input.Cloud, written: p.input.Written,
	}
	if binding, bound := p.input.binding(instance.Addr); bound {
		resource.binding = boundTo{binding.ID, binding.FormerID, binding.Type, binding.Reimports}
		resource.Type = cmp.Or(resource.provider.Catalog.Type(binding.Type), resource.Type)
	} else if id, imported := p.imports[instance.Addr]; imported && resource.Entry == nil {
		resource.binding.ID = importedID(resource, id)
	}
	var comparison *Comparison
	if done = p.reuse(resource, done); done == nil {
		comparison = p.compare(resource)
		p.keepDeviceNames(resource)
		done = &examination{resource: resource}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.examined[instance.Addr] = done
	return done, comparison
}

// importedID reads an import block's id. The short forms that leave out the
// project or zone mean the object that the configuration names.
func importedID(resource *Resource, id string) string {
	if resource.Type.Part != nil || cloud.ParseID(id).Name == "" {
		return resource.ConfiguredID()
	}
	return cloud.Relative(id)
}

// reuse takes over an examination of the same arguments, state and object.
func (p *planner) reuse(resource *Resource, done *examination) *examination {
	if assuming := p.input.Assuming; done == nil && assuming != nil && assuming.Earlier != nil {
		done = assuming.Earlier.planner.examined[resource.Addr]
	}
	if done == nil {
		return nil
	}
	earlier := *done.resource
	if earlier.Action != schema.None || earlier.Entry != resource.Entry || earlier.binding != resource.binding ||
		!plansAlike(earlier.Instance, resource.Instance) {
		return nil
	}
	earlier.Instance = resource.Instance
	reused := &examination{resource: &earlier, object: done.object, attributes: done.attributes}
	if p.input.isWithoutDrift() {
		reused.forgetObject()
	}
	return reused
}
