package eval

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/terraform/config"
)

// FailedChecks names what would stop a plan, besides Problems: the validations
// and conditions that do not hold, and the errors in what no instance reads.
func (r *Result) FailedChecks() []string {
	if r.checked {
		return r.failed
	}
	problems, sensitive := r.Problems, r.run.sensitive
	for _, instance := range r.Instances {
		r.failed = append(r.failed, instance.FailedConditions()...)
	}
	r.run.root.eachInstance(func(m *module) {
		for _, block := range m.node.Module.All("variable") {
			r.failed = append(r.failed, m.scope.failed(block, "validation", m.name("var", block.Labels[0]))...)
		}
	})
	// Outputs often read whole fleets, whose live values no edit changes.
	r.run.skipResources = true
	r.run.root.eachInstance(func(m *module) { r.failed = append(r.failed, m.failedLeftovers()...) })
	r.run.skipResources, r.checked = false, true
	r.Problems, r.run.sensitive = problems, sensitive // asking must not change other answers
	if refusal := r.run.refusal; refusal != nil && !slices.Contains(problems, refusal) {
		r.Problems = append(r.Problems, refusal)
	}
	return r.failed
}

// FailedValues names the variables, locals, outputs and check blocks that end in an error.
// Unlike FailedChecks it lets them read resources, which costs more.
func FailedValues(cfg *config.Config, resolver Resolver) (failed []string) {
	newRun(cfg, resolver).root.eachInstance(func(m *module) { failed = slices.Concat(failed, m.failedLeftovers(), m.failedCheckBlocks()) })
	return failed
}

// HasOutputConditions reports whether an output of any module has a precondition.
func (r *Result) HasOutputConditions() (has bool) {
	r.run.config.Tree.Visit(func(node *config.Node) {
		has = has || slices.ContainsFunc(node.Module.All("output"), func(output *config.Block) bool { return len(output.Blocks) > 0 })
	})
	return has
}

func (m *module) failedCheckBlocks() (failed []string) {
	for _, file := range m.node.Module.Files {
		for _, block := range file.Body.Blocks {
			if block.Type != "check" || len(block.Labels) != 1 {
				continue
			}
			eachExpr(block, func(expr hclsyntax.Expression) {
				if _, ok := m.scope.Try(expr); !ok {
					failed = append(failed, "the evaluation of "+m.name("check", block.Labels[0]))
				}
			})
		}
	}
	return failed
}

// Outputs returns the root's outputs. What they read from resources may be unknown.
func (r *Result) Outputs() map[string]cty.Value {
	r.FailedChecks() // evaluates them
	outputs := map[string]cty.Value{}
	for _, block := range r.run.root.node.Module.All("output") {
		outputs[block.Labels[0]] = r.run.root.output(block)
	}
	return outputs
}

// FailedConditions names the instance's own conditions that do not hold.
func (i *Instance) FailedConditions() []string {
	lifecycle := i.resource.block.Child("lifecycle")
	if lifecycle == nil || len(lifecycle.Blocks) == 0 {
		return nil
	}
	self := cty.ObjectVal(i.Args)
	if i.resource.module.run.resolver != nil && lifecycle.Child("postcondition") != nil {
		self = i.view(nil, true)
	}
	withSelf := i.scope.child(binding{}, map[string]cty.Value{"self": self})
	return append(i.scope.failed(lifecycle, "precondition", i.Addr.String()),
		withSelf.failed(lifecycle, "postcondition", i.Addr.String())...)
}

func (m *module) eachInstance(visit func(*module)) {
	visit(m)
	for _, block := range m.node.Module.All("module") {
		for _, child := range m.call(block).instances {
			child.eachInstance(visit)
		}
	}
}

func (m *module) name(kind, name string) string {
	if m.addr == "" {
		return kind + "." + name
	}
	return kind + "." + name + " in " + string(m.addr)
}

// failedLeftovers evaluates all that is named, as Terraform does whether or
// not anything reads it.
func (m *module) failedLeftovers() []string {
	var failed []string
	attempt := func(kind, name string, evaluate func() cty.Value) {
		before := len(m.run.result.Problems)
		if evaluate(); len(m.run.result.Problems) > before {
			failed = append(failed, "the evaluation of "+m.name(kind, name))
		}
	}
	definitions := m.node.Module
	for _, block := range definitions.All("variable") {
		attempt("var", block.Labels[0], func() cty.Value { return m.variable(block.Labels[0]) })
	}
	for _, name := range slices.Sorted(maps.Keys(definitions.Locals)) {
		attempt("local", name, func() cty.Value { return m.lookUp(&use{root: "local", name: name}) })
	}
	for _, block := range definitions.All("output") {
		attempt("output", block.Labels[0], func() cty.Value { return m.output(block) })
		failed = append(failed, m.scope.failed(block, "precondition", m.name("output", block.Labels[0]))...)
	}
	return failed
}

func (s *Scope) failed(parent *config.Block, blockType, owner string) []string {
	var failed []string
	for i, check := range parent.Blocks {
		if condition := check.Expr("condition"); check.Type == blockType && condition != nil {
			value, ok := s.Try(condition)
			if holds, _ := TextOf(value); !ok || holds == "false" {
				failed = append(failed, fmt.Sprintf("%s %d of %s", blockType, i+1, owner))
			}
		}
	}
	return failed
}
