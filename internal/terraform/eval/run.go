package eval

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/budget"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/funcs"
	"gcedrift/internal/terraform/redact"
)

// run is the state of one evaluation.
type run struct {
	config    *config.Config
	resolver  Resolver
	result    *Result
	root      *module
	functions *hcl.EvalContext
	uses      map[hclsyntax.Expression][]*use
	types     map[*config.Block]constraint
	reported  map[hcl.Range]bool
	sensitive []cty.Value
	budget    *budget.Budget
	// earlier is set only while Evaluate runs, so that no result holds another.
	earlier *Result
	// refusal is set once the budget is spent.
	refusal *hcl.Diagnostic
	// waiting counts the expressions that wait for the value of a name.
	waiting int
	// skipResources leaves every reference to a resource unknown.
	skipResources bool
	// unseen is true if no one will read the problems.
	unseen bool

	// These are filled when first needed.
	attributeNames []string
	refactoring    *refactoring
	messages       *redact.Messages
	traces         traceCache
}

func newRun(cfg *config.Config, resolver Resolver) *run {
	r := &run{
		config:   cfg,
		resolver: resolver,
		budget:   newBudget(cfg, resolver),
		uses:     map[hclsyntax.Expression][]*use{},
		types:    map[*config.Block]constraint{},
		reported: map[hcl.Range]bool{},
	}
	r.functions = &hcl.EvalContext{Functions: funcs.TableWith(cfg.Dir, cfg.Read, r.budget), Variables: map[string]cty.Value{}}
	bindApplyTime(r.functions.Functions)
	r.result = &Result{run: r, byAddr: map[addr.Instance]*Instance{}}
	r.root = r.newModule(cfg.Tree, nil, nil)
	if refusal := cfg.Refusal(); refusal != nil {
		r.refuse(refusal)
	}
	return r
}

// collect evaluates all of a module instance and of those below it.
func (r *run) collect(m *module) {
	for _, block := range m.node.Module.Blocks {
		if r.refusal != nil {
			return
		}
		switch block.Type {
		case "variable":
			if m == r.root || block.Flag("sensitive") {
				m.variable(block.Labels[0])
			}
		case "provider":
			m.declaredProviders(block)
		case "resource", "data":
			for _, instance := range m.resource(block).instances {
				r.result.Instances = append(r.result.Instances, instance)
				r.result.byAddr[instance.Addr] = instance
			}
		case "module":
			for _, child := range m.call(block).instances {
				r.collect(child)
			}
		}
	}
}

// problem records an error once for each place, however many instances meet it.
func (r *run) problem(where hcl.Range, summary, format string, args ...any) {
	r.report(hcl.Diagnostics{{Severity: hcl.DiagError, Summary: summary, Detail: fmt.Sprintf(format, args...), Subject: &where}})
}

func (r *run) report(diags hcl.Diagnostics) {
	for _, diag := range diags {
		if r.refusal == nil && diag.Severity == hcl.DiagError && diag.Subject != nil && !r.reported[*diag.Subject] {
			r.reported[*diag.Subject] = true
			r.result.Problems = append(r.result.Problems, diag)
		}
	}
}

// bind makes sure that a called function exists. Left undefined, it would be
// an error, which try() would hide behind its fallback.
func (r *run) bind(name string) {
	if _, ok := r.functions.Functions[name]; !ok {
		r.functions.Functions[name] = funcs.Unknown
	}
}

// allAttributeNames lists every name that the configuration could ask of an object.
func (r *run) allAttributeNames() []string {
	if r.attributeNames != nil {
		return r.attributeNames
	}
	names := map[string]bool{"id": true}
	seen := map[*config.Module]bool{}
	r.config.Tree.Visit(func(node *config.Node) {
		if seen[node.Module] {
			return
		}
		seen[node.Module] = true
		for _, block := range node.Module.Blocks {
			eachExpr(block, func(expr hclsyntax.Expression) { gatherAttributeNames(expr, names) })
		}
	})
	r.attributeNames = slices.Sorted(maps.Keys(names))
	return r.attributeNames
}

func eachExpr(block *config.Block, visit func(hclsyntax.Expression)) {
	for _, attribute := range block.Attributes {
		visit(attribute.Expr)
	}
	for _, child := range block.Blocks {
		eachExpr(child, visit)
	}
}
