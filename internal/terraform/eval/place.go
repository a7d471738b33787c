package eval

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/config"
)

// Trail is what a walk back from a value to its text finds.
type Trail struct {
	// End is where the value is written, or where the walk could go no further.
	End Place
	// Gaps are places that hold nothing now, but whose value would be taken
	// in preference to End's. The one that would win comes first.
	Gaps []Place
	// Arguments are those of the module calls passed, outermost first.
	Arguments []Place
}

// PlaceKind says what is found at a Place.
type PlaceKind int

const (
	// Computed is an expression that the walk cannot see into, or a collection
	// or template with other expressions inside it.
	Computed PlaceKind = iota
	// Literal is a constant string, number, bool or null. Path is empty
	// unless it is null.
	Literal
	// MissingKey is an object, written out, that lacks the first key of Path.
	MissingKey
	// Argument is the argument Name of the module block Call; Expr is nil if
	// the call leaves it out.
	Argument
	// Assignment is a line that a variable file could have for the root
	// variable Name. Expr is the variable's present value or default.
	Assignment
	// Data is a position in the file File, which the function Name reads.
	Data
	// Attribute is the attribute Name of the instance Resource.
	Attribute
)

// Place is one point in the text. The value that was traced lies at Path
// below it.
type Place struct {
	Kind     PlaceKind
	Scope    *Scope
	Expr     hclsyntax.Expression
	Path     addr.Path
	Name     string
	Call     *config.Block
	File     string
	Resource addr.Instance
	// Vacant is true if nothing, or null, is written for the value.
	Vacant bool
	// Fallback is the constant, if any, that stands in for a vacant value.
	// The last FallbackDepth steps of Path lie inside it.
	Fallback      *cty.Value
	FallbackDepth int
	// Optional is the optional() default that applies inside Fallback, at the first OptionalAt steps of Path.
	Optional   *cty.Value
	OptionalAt int
	// Shadows is true for a gap in a merge that would hide a key written in
	// that same call.
	Shadows bool
	Route
}

// UsesFallback reports whether all of Fallback is in effect. It is not if the
// collection that it stands in for is written, and only lacks a key.
func (p Place) UsesFallback() bool {
	return p.Fallback != nil && (len(p.Path) > p.FallbackDepth || p.Kind != MissingKey && len(p.Path) == p.FallbackDepth)
}

// Route is how the walk came to a Place.
type Route struct {
	// Hops names the references passed, such as each.value.type.
	Hops []string
	// Guards are the conditions and keys that chose the way.
	Guards []Guard
	// Holder is the object or tuple, written out, whose item at Index gives
	// the whole of the traced value.
	Holder *Place
	Index  int
	// Variable is the root variable whose value or default holds the place,
	// and VariablePath leads from there to the traced value.
	Variable     string
	VariablePath addr.Path
	// Undeclared are the object types that would drop the last key of Path.
	Undeclared []TypeExpr
	// Sensitive is true inside the value of a sensitive variable or output.
	Sensitive bool
	// Default is true for a constant that lookup, try or coalesce falls back on.
	Default bool

	// key is shown after the next reference in Hops.
	key string
}

// Guard is a condition or key.
type Guard struct {
	Scope *Scope
	Expr  hclsyntax.Expression
	// Exact is true if only one value of the guard's inputs leads this way,
	// as with a key, or an equality that holds, and no other way is in sight.
	Exact bool

	// below is the number of steps that lie inside what the guard chose.
	below int
}

// TypeExpr is the argument of an object type in a variable block.
type TypeExpr struct {
	Node       *config.Node
	Attributes *hclsyntax.ObjectConsExpr
	// Missing is the attribute that it lacks, and Below the number of steps
	// that follow that one.
	Missing string
	Below   int
}

// Trace walks back from the value at path inside an expression.
func (s *Scope) Trace(expr hclsyntax.Expression, path addr.Path) Trail {
	return Place{Scope: s}.Follow(expr, path)
}

// Follow goes on from a place into an expression within it.
func (p Place) Follow(expr hclsyntax.Expression, path addr.Path) Trail {
	return p.follow(expr, pathSteps(path))
}

func pathSteps(path addr.Path) []step {
	steps := make([]step, len(path))
	for i, each := range path {
		if steps[i].key = each.Key; each.Name != "" {
			steps[i].key = addr.StringKey(each.Name)
		}
	}
	return steps
}

// FollowElement is Follow for an element of a list or set, found by its value.
func (p Place) FollowElement(expr hclsyntax.Expression, element cty.Value) Trail {
	return p.follow(expr, []step{{member: &element}})
}

func (p Place) follow(expr hclsyntax.Expression, path []step) Trail {
	t := tracer{run: p.Scope.module.run}
	p.Holder = nil
	t.trail.End = t.follow(p.Scope, expr, path, p.Route)
	return t.trail
}

// item notes that the walk enters an item of an object or tuple.
func (r Route) item(s *Scope, container hclsyntax.Expression, index int, rest []step) Route {
	if r.Holder == nil && len(rest) == 0 {
		r.Holder, r.Index = &Place{Scope: s, Expr: container, Route: r}, index
	}
	return r
}

func (r Route) through(reference string) Route {
	r.Hops, r.key = append(slices.Clip(r.Hops), reference+r.key), ""
	return r
}

func (r Route) guarded(scope *Scope, expr hclsyntax.Expression, exact bool, inside []step) Route {
	r.Guards = append(slices.Clip(r.Guards), Guard{scope, expr, exact, len(inside)})
	return r
}

// leaving notes that the walk goes on to text that other rows and branches
// may lead to as well, from within those that it has entered.
func (r Route) leaving(path []step) Route {
	r.Guards = slices.Clone(r.Guards)
	for i, guard := range r.Guards {
		r.Guards[i].Exact = guard.Exact && len(path) > guard.below
	}
	return r
}
