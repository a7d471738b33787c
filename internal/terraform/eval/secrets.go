package eval

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/secret"
	"gcedrift/internal/terraform/budget"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/redact"
)

const withheld = "The cause is left out, since it could quote a sensitive value."

// WrittenSecrets finds where a configuration's secrets are written.
func WrittenSecrets(cfg *config.Config) *redact.Secrets {
	var instances map[*config.Node][]*module
	return redact.Find(cfg, func(node *config.Node, expr hclsyntax.Expression) (texts []string, complete bool) {
		if instances == nil {
			instances = map[*config.Node][]*module{}
			r := newRun(cfg, nil)
			r.skipResources, r.unseen = true, true
			r.root.eachInstance(func(m *module) { instances[m.node] = append(instances[m.node], m) })
		}
		complete = len(instances[node]) > 0
		for _, m := range instances[node] {
			value, _ := m.scope.Try(expr)
			text, ok := TextOf(value)
			if complete = complete && ok; ok {
				texts = append(texts, text)
			}
		}
		slices.Sort(texts)
		return slices.Compact(texts), complete
	})
}

// NamedSecrets are the texts of the root variables, and of the chosen instances' arguments, that are named like a password.
func (r *Result) NamedSecrets(chosen func(*Instance) bool) (found []string) {
	isSecret := redact.NewNameTest()
	var gather func(name string, value cty.Value)
	gather = func(name string, value cty.Value) {
		value, _ = value.Unmark()
		if text, ok := TextOf(value); ok && len(text) >= secret.Shortest && isSecret(name, text) {
			found = append(found, text)
		} else if hasElements(value) && !strings.HasSuffix(name, "labels") {
			for key, element := range value.Elements() {
				inner := name
				if isMapping(value.Type()) {
					inner = key.AsString()
				}
				gather(inner, element)
			}
		}
	}
	for _, block := range r.run.root.node.Module.All("variable") {
		if value := r.run.root.values[block]; value != nil && isSecret(block.Labels[0], "") {
			gather(block.Labels[0], *value)
		}
	}
	for _, instance := range r.Instances {
		if chosen(instance) {
			for name, value := range instance.Args {
				gather(name, value)
			}
		}
	}
	return found
}

// report records the errors of an expression, and rewords those that can quote a secret.
func (s *Scope) report(expr hclsyntax.Expression, diags hcl.Diagnostics) {
	run := s.module.run
	for _, diag := range diags {
		call, isCall := hcl.DiagnosticExtra[hclsyntax.FunctionCallDiagExtra](diag)
		if !isCall && diag.Summary != "Duplicate object key" && diag.Summary != "Inconsistent conditional result types" ||
			diag.Subject == nil || run.reported[*diag.Subject] || run.unseen {
			run.report(hcl.Diagnostics{diag})
			continue
		}
		reworded := *diag
		switch {
		case !s.readsSensitive(expr, diag) || isCall && errors.Is(call.FunctionCallError(), budget.ErrLimit):
			reworded.Detail = run.masked(diag.Detail)
		case isCall:
			reworded.Detail = fmt.Sprintf("The call of %s failed. %s", call.CalledFunctionName(), withheld)
		default:
			reworded.Detail = withheld
		}
		run.report(hcl.Diagnostics{&reworded})
	}
}

// readsSensitive looks at the whole expression, since a loop takes the mark off its collection's elements.
func (s *Scope) readsSensitive(expr hclsyntax.Expression, diag *hcl.Diagnostic) (sensitive bool) {
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
		switch node := node.(type) {
		case *hclsyntax.FunctionCallExpr:
			sensitive = sensitive || strings.TrimPrefix(node.Name, "core::") == "sensitive"
		case *hclsyntax.ScopeTraversalExpr:
			if !sensitive && diag.EvalContext != nil {
				value, _ := node.Value(diag.EvalContext)
				sensitive = s.module.run.paid(value, node.SrcRange).HasMarkDeep(Sensitive)
			}
		}
		return nil
	})
	return sensitive
}

// masked hides the secrets that carry no mark, such as a password in a plain variable.
func (r *run) masked(message string) string {
	if r.unseen {
		return ""
	}
	if r.messages == nil {
		r.messages = redact.NewMessages(WrittenSecrets(r.config))
	}
	return r.messages.Mask(message)
}

// undeclared does not repeat a name that may be a password without its quotes.
func (m *module) undeclared(u *use) {
	cfg := m.run.config
	file := cfg.File(u.where.Filename)
	detail := "A name cannot stand here. If it is text, put it in quotes."
	if u.name != "" && file != nil && !slices.Contains(cfg.VarFiles, file) && !m.run.reported[u.where] {
		detail = m.run.masked(fmt.Sprintf("This module declares no %s named %q.", u.root, u.name))
	}
	m.run.problem(u.where, "Reference to something undeclared", "%s", detail)
}
