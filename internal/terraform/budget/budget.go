// Package budget evaluates HCL expressions within a limit of work and memory.
//
// Both are counted in steps, so the outcome does not depend on the machine. A
// step is one operation, one value that is made or visited, or 16 bytes of text.
package budget

import (
	"errors"
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// share is what one part of the job adds to the budget.
type share struct {
	steps int64
	// routine steps pay only for the first routineSteps of an expression, so
	// a large fleet does not buy time for one runaway expression.
	routine int64
	// size bounds one value, and what the loops of one expression make.
	size      int64
	instances int64
}

var (
	base        = share{steps: 10_000_000, size: 2_500_000, instances: 500_000}
	perEntry    = share{steps: 20_000, size: 300, instances: 10}
	perInstance = share{steps: 40, routine: 2000, size: 50}
	perByte     = share{steps: 4, size: 1}
	forConstant = share{steps: 100_000, size: 100_000}
)

const (
	routineSteps = 2000
	bytesPerStep = 16
)

// ErrLimit marks a refusal that Terraform would not make, which try and can must therefore not hide.
var ErrLimit = errors.New("over the limit")

// Budget is what one evaluation may still spend. It is not safe for concurrent use.
type Budget struct {
	given, spent share
	refusal      error
	// depth counts the expressions under way; made, what the loops of the outermost have made.
	depth int
	made  int64

	metered map[hclsyntax.Expression]hclsyntax.Expression
	sizes   map[Identity]measured
}

// New returns the budget of a root whose state has this many entries.
func New(entries int) *Budget {
	b := &Budget{given: base}
	b.earn(perEntry, int64(entries))
	return b
}

func (b *Budget) earn(each share, times int64) {
	b.given.steps += each.steps * times
	b.given.routine += each.routine * times
	b.given.size += each.size * times
	b.given.instances += each.instances * times
}

// Read allows for a file of this size.
func (b *Budget) Read(bytes int) { b.earn(perByte, int64(bytes)) }

// Expand allows for instances of a resource, module or dynamic block, or refuses them.
func (b *Budget) Expand(instances int64) error {
	if b.refusal == nil && instances > b.given.instances-b.spent.instances {
		b.refusal = fmt.Errorf("%w of %d instances", ErrLimit, b.given.instances)
	}
	if b.refusal == nil {
		b.spent.instances += instances
		b.earn(perInstance, instances)
	}
	return b.refusal
}

// Refusal says which limit was passed, if any. From then on nothing is evaluated.
func (b *Budget) Refusal() error { return b.refusal }

// stop is the panic that ends an expression, since HCL's loops go on after an error.
type stop struct{}

// Refuse ends the evaluation. Like Spend and Walk, it unwinds to the enclosing Value or Within.
func (b *Budget) Refuse(reason error) {
	if b.refusal == nil {
		b.refusal = reason
	}
	panic(stop{})
}

// Spend pays for work that is about to be done.
func (b *Budget) Spend(steps int64) {
	if b.refusal != nil || steps > b.given.steps-b.spent.steps {
		b.Refuse(fmt.Errorf("%w of %d steps of work", ErrLimit, b.given.steps))
	}
	b.spent.steps += steps
}

// SpendOnText pays for going through this many bytes.
func (b *Budget) SpendOnText(bytes int) { b.Spend(int64(bytes / bytesPerStep)) }

// fit refuses a value of this size if it is too large.
func (b *Budget) fit(size int64) {
	if size > b.given.size {
		b.Refuse(fmt.Errorf("%w of %d values in one result", ErrLimit, b.given.size))
	}
}

// Within does work that spends, and reports whether the budget still holds.
func (b *Budget) Within(work func()) (held bool) {
	if b.refusal != nil {
		return false
	}
	before := b.spent.steps
	b.depth++
	defer func() {
		if b.depth--; b.depth == 0 {
			covered := min(b.spent.steps-before, routineSteps, b.given.routine-b.spent.routine)
			b.spent.steps, b.spent.routine, b.made = b.spent.steps-covered, b.spent.routine+covered, 0
		}
		// cty turns a panic inside a function into an error, so only the refusal tells.
		if held = b.refusal == nil; !held {
			_ = recover()
		}
	}()
	work()
	return true
}

// Value evaluates an expression. The result is unknown once there is a Refusal.
func (b *Budget) Value(expr hclsyntax.Expression, ctx *hcl.EvalContext) (value cty.Value, diags hcl.Diagnostics) {
	held := b.Within(func() {
		b.Spend(stepsPerRound)
		value, diags = b.meter(expr).Value(ctx)
		if _, isAlias := expr.(*hclsyntax.ScopeTraversalExpr); !isAlias {
			b.measure(value)
		}
	})
	if !held {
		return cty.DynamicVal, nil
	}
	return value, diags
}

// Constant evaluates a setting that may read no name and call no function. It is unknown if it is no small constant.
func Constant(expr hclsyntax.Expression) cty.Value {
	b := Budget{given: forConstant}
	if value, diags := b.Value(expr, nil); !diags.HasErrors() {
		return value
	}
	return cty.DynamicVal
}
