package eval

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/funcs"
)

// resource is a resource or data block in one module instance.
type resource struct {
	expansion
	module    *module
	block     *config.Block
	addr      addr.Instance
	instances []*Instance
	views     map[string]cty.Value
	// These are nil until they are asked for.
	references   []addr.Instance
	dependencies map[addr.Instance]bool
}

func (m *module) resourceBlock(u *use) *config.Block {
	if u.root == "data" {
		return m.node.Module.Named("data", u.typeName, u.name)
	}
	return m.node.Module.Named("resource", u.root, u.name)
}

func (m *module) addressOf(block *config.Block) addr.Instance {
	return addr.Instance{Module: m.addr, Data: block.Type == "data", Type: block.Labels[0], Name: block.Labels[1]}
}

func (m *module) resource(block *config.Block) *resource {
	if r := m.resources[block]; r != nil {
		if r.pending {
			m.run.cycle(block.Header)
		}
		return r
	}
	r := &resource{expansion: expansion{pending: true}, module: m, block: block, addr: m.addressOf(block), views: map[string]cty.Value{}}
	m.resources[block] = r
	expanded := m.scope.expand(block)
	if expanded.unknown != "" {
		target := addr.Target{Calls: m.path, Resource: r.addr}
		target.Resource.Module = ""
		m.unexpanded(target, expanded.unknown, block)
	}
	common := Instance{Addr: r.addr, Range: block.Header, resource: r}
	common.readLifecycle(block.Child("lifecycle"))
	for _, each := range expanded.repetitions {
		instance := common
		instance.Addr.Key, instance.scope = each.key, each.scope
		instance.Args = m.run.sharedArguments(instance.Addr, each.scope.arguments(block, resourceMeta))
		instance.Provider = each.scope.providerOf(block)
		instance.ReplaceTriggeredBy, instance.triggerPaths = each.scope.triggers(block.Child("lifecycle"))
		r.instances = append(r.instances, &instance)
	}
	r.expansion = expanded
	return r
}

// value is what a reference sees. It holds only the attributes that are read,
// because HCL walks the whole of every value that it passes to a function.
func (r *resource) value(u *use) cty.Value {
	names, whole := u.attributes(r.repeated())
	view := viewKey(names, whole)
	if value, ok := r.views[view]; ok {
		return value
	}
	value := r.assemble(func(i int) cty.Value { return r.instances[i].view(names, whole) })
	if !r.pending {
		r.views[view] = value
	}
	return value
}

func (i *Instance) view(names []string, whole bool) cty.Value {
	run := i.resource.module.run
	if run.resolver == nil {
		return cty.DynamicVal
	}
	wanted := names
	if whole {
		wanted = nil
	}
	object, complete := run.resolver.Resolve(i, wanted)
	object, marks := object.Unmark()
	if !object.IsKnown() || object.IsNull() || !object.Type().IsObjectType() {
		return cty.DynamicVal.WithMarks(marks)
	}
	missing := cty.DynamicVal.WithMarks(marks)
	delete(marks, AfterApply)
	if whole {
		names = slices.AppendSeq(slices.Clone(names), maps.Keys(object.Type().AttributeTypes()))
		if !complete {
			names = append(append(names, funcs.More), run.allAttributeNames()...)
		}
	}
	lacks := func(name string) bool { return !object.Type().HasAttribute(name) }
	if complete && len(names) == len(object.Type().AttributeTypes()) && !whole && !slices.ContainsFunc(names, lacks) {
		return object.WithMarks(marks)
	}
	attributes := make(map[string]cty.Value, len(names))
	for _, name := range names {
		switch {
		case lacks(name):
			attributes[name] = missing
		case complete:
			attributes[name] = object.GetAttr(name)
		default:
			attributes[name] = run.padBlocks(object.GetAttr(name), missing)
		}
	}
	return cty.ObjectVal(attributes).WithMarks(marks)
}

// padBlocks gives the nested blocks of an incomplete object every attribute
// that could be asked of them, so that a computed one reads as unknown.
func (r *run) padBlocks(marked, missing cty.Value) cty.Value {
	value, marks := marked.Unmark()
	if !value.IsKnown() || value.IsNull() || !isSequence(value.Type()) || value.LengthInt() == 0 {
		return marked
	}
	blocks := value.AsValueSlice()
	for i, block := range blocks {
		block, blockMarks := block.Unmark()
		if !block.IsKnown() || block.IsNull() || !block.Type().IsObjectType() {
			return marked
		}
		attributes := map[string]cty.Value{funcs.More: missing}
		for _, name := range r.allAttributeNames() {
			attributes[name] = missing
		}
		for name, attribute := range block.AsValueMap() {
			attributes[name] = r.padBlocks(attribute, missing)
		}
		blocks[i] = cty.ObjectVal(attributes).WithMarks(blockMarks)
	}
	return cty.TupleVal(blocks).WithMarks(marks)
}
