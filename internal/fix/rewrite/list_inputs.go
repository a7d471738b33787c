package rewrite

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"gcedrift/internal/terraform/eval"
)

// maxInputsTried bounds the trials that one argument of a downloaded module may cost.
const maxInputsTried = 8

// tryInputs is for a downloaded module, where no exception can go. It lists each input that
// an argument reads, whatever guards lie between, and leaves it to the check to tell which one does it.
func (l *lister) tryInputs(s slot, list func(eval.Trail)) {
	if !s.scope.Node().Downloaded {
		return
	}
	var inputs, locals []string
	var visit func(hclsyntax.Expression)
	visit = func(expr hclsyntax.Expression) {
		for _, read := range expr.Variables() {
			step, isName := read[min(1, len(read)-1)].(hcl.TraverseAttr)
			input := referenceText(read)
			switch local := s.scope.Node().Module.Locals[step.Name]; {
			case isName && read.RootName() == "local" && local != nil && !slices.Contains(locals, step.Name):
				locals = append(locals, step.Name)
				visit(local.Expr)
			case isName && read.RootName() == "var" && !slices.Contains(inputs, input) && len(inputs) < maxInputsTried:
				inputs = append(inputs, input)
				// Only an input that is left out: to overwrite one would be a guess at its meaning.
				reference := &hclsyntax.ScopeTraversalExpr{Traversal: read, SrcRange: read.SourceRange()}
				if trail := s.scope.Trace(reference, l.task.below); trail.End.Vacant {
					trail.Arguments = nil
					list(trail)
				}
			}
		}
	}
	visit(s.expr)
}

func referenceText(read hcl.Traversal) string {
	return string(hclwrite.TokensForTraversal(read).Bytes())
}

// tryOtherBranch is for a downloaded module too. Where a flag chooses between two ways
// to a value, it offers to turn the flag and to set what the other way reads.
func (l *lister) tryOtherBranch(s slot) {
	choice, idle := branchesOf(s)
	if choice == nil || !s.scope.Node().Downloaded || len(l.task.below) > 0 {
		return
	}
	from := eval.Place{Scope: s.scope}
	l.offerAll(func() { l.setAlong(from.Follow(idle, nil), l.task.value()) }, func() { l.flip(from, choice.Condition, null) })
}
