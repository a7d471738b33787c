package rewrite

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
)

// slot is an argument, present or not, that can be given an exception: an
// expression that differs for one instance of a resource or module call.
type slot struct {
	scope *eval.Scope
	// owner is the resource or module block; block, the one inside it that
	// has the argument.
	owner, block *config.Block
	name         string
	expr         hclsyntax.Expression
	// fallback is the constant that applies while expr is nil.
	fallback cty.Value
	// stem names what is added for the slot.
	stem string
	// noEntry keeps the exception out of the for_each collection.
	noEntry bool
	// via is the place of a module call's argument.
	via *eval.Place
}

func (s slot) where() hcl.Range {
	if s.expr != nil {
		return s.expr.Range()
	}
	return s.block.Header
}

func (s slot) file() string { return s.where().Filename }

// key is the name in front of the slot's equals sign.
func (s slot) key() string {
	_, key, isItem := strings.Cut(s.name, ".")
	if !isItem {
		return s.name
	}
	return key
}

func (s slot) ownerName() string { return s.owner.Labels[len(s.owner.Labels)-1] }

// constant returns the slot's value if it refers to nothing, and is neither
// a heredoc nor a secret.
func (s slot) constant() (cty.Value, bool) {
	if s.expr == nil {
		return s.fallback, true
	}
	value, diags := s.expr.Value(nil)
	text, _ := eval.TextOf(value)
	return value, !diags.HasErrors() && !strings.Contains(text, "\n") && !holdsSecret(value)
}

var notInName = regexp.MustCompile(`\W+`)

// item is the slot of one key, if the slot's value is an object that has it.
func (s slot) item(key string) (slot, bool) {
	object, ok := s.expr.(*hclsyntax.ObjectConsExpr)
	if !ok || isJSON(s.file()) {
		return s, false
	}
	for _, item := range object.Items {
		if name, _ := s.scope.Try(item.KeyExpr); equal(cty.StringVal(key), name) {
			s.expr, s.name, s.stem = item.ValueExpr, s.name+"."+key, s.stem+"_"+notInName.ReplaceAllString(key, "_")
			return s, true
		}
	}
	return s, false
}

const defaultLabels = "default_labels"

func labelsSlot(provider eval.Body) slot {
	return slot{scope: provider.Scope, expr: provider.Block.Expr(defaultLabels)}
}

// mayBeNull reports whether the slot, or a variable or local that it reads, provides
// for a null.
func mayBeNull(s slot) bool {
	if providesForNull(s.expr) {
		return true
	}
	return slices.ContainsFunc(s.scope.Trace(s.expr, nil).End.Hops, func(hop string) bool {
		if local := s.scope.Node().Module.Locals[strings.TrimPrefix(hop, "local.")]; local != nil && strings.HasPrefix(hop, "local.") {
			return providesForNull(local.Expr)
		}
		name, isVariable := strings.CutPrefix(hop, "var.")
		name, _, _ = strings.Cut(strings.ReplaceAll(name, "[", "."), ".")
		variable := s.scope.Node().Module.Variable(name)
		return isVariable && (providesForNull(variable.Expr("default")) || providesForNull(variable.Expr("type")))
	})
}

// providesForNull finds a null, or an optional attribute without a default.
func providesForNull(expr hclsyntax.Expression) bool {
	found := false
	if expr == nil {
		return false
	}
	_ = hclsyntax.VisitAll(eval.Unwrap(expr), func(node hclsyntax.Node) hcl.Diagnostics {
		switch node := node.(type) {
		case *hclsyntax.LiteralValueExpr:
			found = found || node.Val.IsNull()
		case *hclsyntax.FunctionCallExpr:
			found = found || node.Name == "optional" && len(node.Args) == 1
		}
		return nil
	})
	return found
}
