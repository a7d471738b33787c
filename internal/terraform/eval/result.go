// Package eval evaluates a configuration without Terraform or its providers,
// and traces a value back to the text that sets it.
//
// Names are resolved on demand and cached for each module instance. What
// cannot be known is unknown, never guessed, and an error makes one value
// unknown without stopping the rest. A Result is not safe for concurrent use.
package eval

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/secret"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/funcs"
)

type mark string

// Evaluation carries these cty marks from a value to all that is made from it.
const (
	// Sensitive marks what Terraform would hide.
	Sensitive = funcs.Sensitive
	// AfterApply marks an unknown that a plan shows as "(known after apply)".
	AfterApply mark = "after apply"
)

// Resolver says what a reference to a resource or data source sees.
type Resolver interface {
	// Resolve is called only if something refers to the instance, and needs to
	// give only the attributes named; nil names them all. Attributes that an
	// incomplete object lacks are unknown, with the marks of the object itself.
	Resolve(instance *Instance, attributes []string) (object cty.Value, complete bool)
}

// Result is an evaluated configuration.
type Result struct {
	// Instances holds managed and data instances, in the order written.
	Instances  []*Instance
	Unexpanded []Unexpanded
	// Problems are errors and unset variables. Each left a value unknown.
	Problems hcl.Diagnostics
	// Imports maps the target of each import block to its id, if known.
	Imports   map[addr.Instance]string
	Providers []*Provider

	run    *run
	byAddr map[addr.Instance]*Instance
	// failed is the answer of FailedChecks, once checked.
	failed  []string
	checked bool
}

// Unexpanded is a resource or module call whose instances are not known.
type Unexpanded struct {
	Target addr.Target
	Reason string
	Range  hcl.Range

	body Body
}

// Evaluate expands and evaluates every resource and data source.
func Evaluate(cfg *config.Config, resolver Resolver) *Result {
	r := newRun(cfg, resolver)
	if successor, ok := resolver.(Successor); ok {
		r.earlier = successor.Earlier()
	}
	r.collect(r.root)
	r.earlier = nil
	r.result.Imports = r.root.imports()
	if r.refusal != nil {
		r.abandon()
	}
	return r.result
}

// Instance returns the instance at an address, or nil.
func (r *Result) Instance(address addr.Instance) *Instance { return r.byAddr[address] }

// Secrets returns the known strings inside sensitive variables and values.
func (r *Result) Secrets() []string {
	secrets := map[string]bool{}
	for _, value := range r.run.sensitive {
		gatherSecrets(value, false, secrets)
	}
	for _, instance := range r.Instances {
		for _, value := range instance.Args {
			gatherSecrets(value, false, secrets)
		}
	}
	return slices.Sorted(maps.Keys(secrets))
}

func gatherSecrets(value cty.Value, sensitive bool, secrets map[string]bool) {
	sensitive = sensitive || value.HasMark(Sensitive)
	value, _ = value.Unmark()
	switch {
	case !value.IsKnown() || value.IsNull():
	case value.CanIterateElements():
		for _, element := range value.Elements() {
			gatherSecrets(element, sensitive, secrets)
		}
	case sensitive && value.Type() == cty.String && value.AsString() != "":
		secrets[value.AsString()] = true
	case sensitive && value.Type() == cty.Number:
		// A short number would be taken for every size or port that equals it.
		if text := value.AsBigFloat().Text('f', -1); len(text) >= secret.Shortest {
			secrets[text] = true
		}
	}
}
