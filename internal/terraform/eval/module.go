package eval

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/config"
)

// module is one instance of a module.
type module struct {
	run   *run
	node  *config.Node
	addr  addr.Module
	path  []addr.Call
	scope *Scope
	// caller is where the call's arguments are evaluated; nil at the root.
	caller *Scope

	contexts map[hclsyntax.Expression]*hcl.EvalContext
	shared   map[nestedBlocks]cty.Value
	// values is keyed by the block or attribute that defines each value, and
	// holds nil while that is being evaluated.
	values    map[any]*cty.Value
	resources map[*config.Block]*resource
	calls     map[*config.Block]*call
	providers map[providerName]*Provider
}

func (r *run) newModule(node *config.Node, caller *Scope, path []addr.Call) *module {
	m := &module{
		run: r, node: node, caller: caller, path: path, addr: addr.Target{Calls: path}.Module(),
		contexts:  map[hclsyntax.Expression]*hcl.EvalContext{},
		shared:    map[nestedBlocks]cty.Value{},
		values:    map[any]*cty.Value{},
		resources: map[*config.Block]*resource{},
		calls:     map[*config.Block]*call{},
		providers: map[providerName]*Provider{},
	}
	m.scope = &Scope{module: m}
	return m
}

// once computes a named value the first time it is asked for.
func (m *module) once(definition any, where hcl.Range, compute func() cty.Value) cty.Value {
	if value, started := m.values[definition]; value != nil {
		return *value
	} else if started {
		return m.run.cycle(where)
	}
	m.values[definition] = nil
	value := compute()
	m.values[definition] = &value
	return value
}

// cycleSummary is the summary of the problem that a cycle causes.
const cycleSummary = "Cycle"

func (r *run) cycle(where hcl.Range) cty.Value {
	r.problem(where, cycleSummary, "This depends on itself.")
	return cty.DynamicVal
}

func (m *module) local(definition *hclsyntax.Attribute) cty.Value {
	return m.once(definition, definition.NameRange, func() cty.Value { return m.scope.value(definition.Expr) })
}

func (m *module) output(block *config.Block) cty.Value {
	return m.once(block, block.Header, func() cty.Value {
		expr := block.Expr("value")
		if expr == nil {
			return cty.DynamicVal
		}
		value := m.scope.value(expr)
		if block.Flag("sensitive") {
			value = m.run.paid(value, expr.Range()).Mark(Sensitive)
			m.run.sensitive = append(m.run.sensitive, value)
		}
		return value
	})
}

// call is a module block in one instance of the calling module.
type call struct {
	expansion
	instances []*module
	views     map[string]cty.Value
}

func (m *module) call(block *config.Block) *call {
	if c := m.calls[block]; c != nil {
		if c.pending {
			m.run.cycle(block.Header)
		}
		return c
	}
	c := &call{expansion: expansion{pending: true}, views: map[string]cty.Value{}}
	m.calls[block] = c
	name := block.Labels[0]
	node := m.node.Children[name]
	if node.Module == nil {
		c.expansion = expansion{unknown: "the module is not installed; run terraform init"}
	} else {
		c.expansion = m.scope.expand(block)
		if err := m.run.reserve(moduleWeight*int64(len(c.repetitions)), block.Header); err != nil {
			c.expansion = expansion{unknown: "its expansion " + err.Error()}
		}
	}
	if c.unknown != "" {
		m.unexpanded(addr.Target{Calls: append(slices.Clip(m.path), addr.Call{Name: name})}, c.unknown, block)
	}
	for _, each := range c.repetitions {
		path := append(slices.Clip(m.path), addr.Call{Name: name, Key: each.key})
		c.instances = append(c.instances, m.run.newModule(node, each.scope, path))
	}
	return c
}

func (m *module) unexpanded(target addr.Target, reason string, block *config.Block) {
	m.run.result.Unexpanded = append(m.run.result.Unexpanded, Unexpanded{
		Target: target, Reason: reason, Range: block.Header, body: Body{Block: block, Scope: m.scope},
	})
}

// value evaluates only the outputs that are read: two modules may feed each
// other, as long as no single value depends on itself.
func (c *call) value(u *use) cty.Value {
	names, whole := u.attributes(c.repeated())
	view := viewKey(names, whole)
	if value, ok := c.views[view]; ok {
		return value
	}
	value := c.assemble(func(i int) cty.Value {
		child, outputs := c.instances[i], map[string]cty.Value{}
		for _, block := range child.outputBlocks(names, whole) {
			outputs[block.Labels[0]] = child.output(block)
		}
		return cty.ObjectVal(outputs)
	})
	if !c.pending {
		c.views[view] = value
	}
	return value
}

func (m *module) outputBlocks(names []string, all bool) []*config.Block {
	if all {
		return m.node.Module.All("output")
	}
	var blocks []*config.Block
	for _, name := range names {
		if block := m.node.Module.Named("output", name, ""); block != nil {
			blocks = append(blocks, block)
		}
	}
	return blocks
}

func viewKey(names []string, whole bool) string {
	if whole {
		return "*" + strings.Join(names, " ")
	}
	return strings.Join(names, " ")
}
