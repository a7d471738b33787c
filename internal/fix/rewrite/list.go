package rewrite

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
)

// listing is what the lister finds for one task.
type listing struct {
	candidates []*candidate
	// trace leads to where the value is now written.
	trace Trace
	// obstacle is what ruled out the most direct edit.
	obstacle *Refusal
	// shared holds those of the candidates that give one place a value.
	shared map[motionKey]*candidate
	// inputs names the argument that feeds the value, at each module call on its way.
	inputs map[*config.Block]string
	// copiesDefault is true if filling a gap would write out the entries of a default.
	copiesDefault bool
}

// lister finds the candidates of one task at a time. It edits nothing, and tries nothing.
type lister struct {
	config *config.Config
	files  *rootFiles
	policy *policy
	goals  *goalSet
	before *eval.Result
	// values and secretVariables hold the answers of valueOf and copiesSecret.
	values          map[slotValue]cty.Value
	secretVariables map[string]bool
	// mentions are those of the root module.
	mentions func() map[string][]config.Mention

	task  *task
	found listing
	// stopped is true once nothing further may be offered for the task.
	stopped bool
}

func newLister(files *rootFiles, goals *goalSet, before *eval.Result) *lister {
	return &lister{
		config: files.config, files: files, policy: files.policy, goals: goals, before: before,
		values: map[slotValue]cty.Value{}, secretVariables: map[string]bool{},
		mentions: sync.OnceValue(files.config.Tree.Module.Mentions),
	}
}

func (l *lister) list(t *task) listing {
	l.task, l.found, l.stopped = t, listing{inputs: map[*config.Block]string{}}, false
	if t.op == Drop {
		l.drop()
		return l.found
	}
	l.found.trace = l.traceToLine(t.path.String(), t.goal.instance.RangeOf(t.path))
	if t.isDone() {
		l.offer(candidate{strategy: awaitOthers})
		return l.found
	}
	if l.config.Legacy {
		l.listLegacy()
		return l.found
	}
	switch t.op {
	case Set:
		l.set()
	case Unset:
		l.unset()
	case AddElement:
		l.addElements()
	case RemoveElement:
		l.removeElement()
	case AddBlock:
		l.addBlocks()
	case RemoveBlock:
		l.removeBlock()
	case Ignore:
		l.ignore()
	case Disinherit:
		l.disinherit()
	}
	return l.found
}

// offer adds a candidate and, if the values could be references, the same with those.
func (l *lister) offer(c candidate) {
	if l.stopped {
		return
	}
	if c.trace.argument == "" {
		c.trace = l.found.trace
	}
	if earlier := l.found.candidates; len(earlier) > 0 {
		c.cost.distance = earlier[len(earlier)-1].cost.distance + 1
	}
	l.found.candidates = append(l.found.candidates, &c)
	if len(c.edits) > 0 && l.task.isReferable() {
		with := c
		with.references, c.cost.spelledOut = true, 1
		l.found.candidates = append(l.found.candidates, &with)
	}
}

// isReferable reports whether any of the task's values names something that may be referred to.
func (t *task) isReferable() bool {
	referable := false
	eachString(cty.TupleVal(t.values), func(text string) {
		_, ok := t.goal.references[text]
		referable = referable || ok
	})
	return referable
}

// offerInBlock offers an edit to the resource's own block, for all its instances.
func (l *lister) offerInBlock(e edit) { l.offer(candidate{strategy: editBlock, edits: []edit{e}}) }

// offerAtPlace offers edits at a place, or the same change to a value from outside.
func (l *lister) offerAtPlace(place eval.Place, alter valueChange, edits ...edit) {
	c := candidate{strategy: editSource, trace: l.traceTo(place)}
	if place.Vacant {
		c.strategy = fillGap
	}
	switch {
	case l.files.outsideInput(place) == nil:
		if l.mayChange(place) {
			c.edits, c.sites = edits, []site{siteOf(place)}
			l.offer(c)
		}
	case place.Kind != eval.Assignment:
		c.strategy, c.outside = setOutside, &outsideChange{place, alter}
		l.offer(c)
	}
}

func (l *lister) obstruct(refusal *Refusal) { l.found.obstacle = cmp.Or(l.found.obstacle, refusal) }

// traceTo explains how the task's argument comes from a place.
func (l *lister) traceTo(place eval.Place) Trace {
	return Trace{argument: l.task.path.String(), hops: slices.Clone(place.Hops), end: l.files.position(place)}
}

func (l *lister) traceToLine(argument string, where hcl.Range) Trace {
	return Trace{argument: argument, end: l.files.line(where)}
}

// follow traces the task's argument, and stops the listing where the value is
// one that may be neither changed nor hidden behind an exception.
func (l *lister) follow(expr hclsyntax.Expression, path addr.Path) eval.Trail {
	trail := l.task.body.Scope.Trace(expr, path)
	end := trail.End
	l.found.trace = l.traceTo(end)
	if end.Vacant || l.task.op != Set && l.task.op != Unset {
		return trail
	}
	sensitive := end.Sensitive
	if end.Kind == eval.Computed && len(end.Path) == 0 {
		value, _ := end.Scope.Try(end.Expr)
		sensitive = sensitive || value.HasMarkDeep(eval.Sensitive)
	}
	hasGap := slices.ContainsFunc(trail.Gaps, func(gap eval.Place) bool { return gap.Vacant })
	if sensitive {
		l.stop(l.sensitive())
	} else if !hasGap && !end.Scope.Node().Downloaded && l.files.outsideInput(end) == nil {
		l.stop(l.policy.forbids(l.task, end.Scope.Node(), l.files.fileOf(end)))
	}
	return trail
}

func (l *lister) stop(refusal *Refusal) {
	if refusal != nil {
		l.obstruct(refusal)
		l.stopped = true
	}
}

func (l *lister) sensitive() *Refusal {
	return refuse(diag.Secret, fmt.Sprintf("%s comes from a sensitive value, which gcedrift never writes", l.task.path),
		"copy the live value to its source by hand: "+l.found.trace.String())
}

// mayChange reports whether the value at a place may be edited.
func (l *lister) mayChange(place eval.Place) bool {
	node, file := place.Scope.Node(), l.files.fileOf(place)
	if place.Kind == eval.Data && config.IsWithin(file, l.config.Dir) && !config.IsWithin(file, l.config.DataDir) && !config.IsWithin(file, node.Module.Dir) {
		node = l.config.Tree // a module reads it, but it is the root's file
	}
	if place.Sensitive {
		l.obstruct(l.sensitive())
		return false
	}
	if place.Default || file == "" || slices.Contains(place.Path, addr.Step{}) {
		return false
	}
	return l.mayEdit(node, file) && l.policy.owns(place, node, file) && (l.policy.private(node, file) || !l.files.isAnchored(place))
}

// mayEdit reports whether a file may have edits that are neutral for others.
func (l *lister) mayEdit(node *config.Node, file string) bool {
	refusal := l.policy.forbids(l.task, node, file)
	l.obstruct(refusal)
	return refusal == nil
}

// fill offers to write into a gap.
func (l *lister) fill(gap eval.Place, alter valueChange) {
	l.found.copiesDefault = l.found.copiesDefault || (gap.UsesFallback() && gap.FallbackDepth > 0)
	switch {
	case gap.Kind == eval.Assignment && !l.wantsAssignment(gap), l.copiesSecret(gap), nullsOthers(gap):
	case gap.Kind == eval.Argument:
		l.passArgument(gap, alter)
	case gap.Kind == eval.MissingKey && gap.Scope.InFor():
		// It is the pattern of every entry, those to come included.
	case gap.Kind != eval.Computed && gap.Kind != eval.Attribute:
		l.offerAtPlace(gap, alter, declareKey{gap}, putValue{gap, alter})
	}
}

// nullsOthers reports whether filling a gap takes a new optional attribute
// that has no default to stand for its absence. Every other entry, in any root,
// would then have a null where merge, try or lookup had found nothing.
func nullsOthers(gap eval.Place) bool {
	return slices.ContainsFunc(gap.Undeclared, func(object eval.TypeExpr) bool {
		return object.Below == 0 && (gap.Fallback == nil || gap.FallbackDepth != 0)
	})
}

// copiesSecret reports whether filling a gap would copy a secret with the
// fallback. A variable's may be a whole fleet, so it is searched only once.
func (l *lister) copiesSecret(gap eval.Place) bool {
	if !gap.UsesFallback() || !hasElements(*gap.Fallback) {
		return false
	}
	if gap.Kind != eval.Assignment {
		return holdsSecret(*gap.Fallback)
	}
	if _, known := l.secretVariables[gap.Name]; !known {
		l.secretVariables[gap.Name] = holdsSecret(*gap.Fallback)
	}
	return l.secretVariables[gap.Name]
}

func holdsSecret(value cty.Value) bool {
	return value.ContainsMarked() || leaf(value).maskSecrets()
}

// wantsAssignment reports whether a root variable should get a new line in a
// variable file, rather than be changed where it is now written.
func (l *lister) wantsAssignment(gap eval.Place) bool {
	file := gap.Expr.Range().Filename
	if target, _ := l.policy.varFile(); file == target || l.policy.generator(file) != "" && !gap.Vacant {
		return false
	}
	if gap.Vacant && len(l.config.NamedVarFiles) > 0 && len(gap.Path) == 0 {
		return true
	}
	return !l.policy.private(l.config.Tree, file) || l.policy.generator(file) != ""
}

// alone reports whether the resource's own block may be edited outright:
// nothing else uses it, and all its instances need the same change.
func (l *lister) alone(file string) bool {
	t := l.task
	node := t.body.Scope.Node()
	selectors, _ := t.body.Scope.Selectors()
	own, _ := t.goal.instance.Body().Scope.Selectors()
	return l.mayEdit(node, file) && l.policy.private(node, file) && len(selectors) == len(own) && l.goals.isUnanimous(t)
}

type slotValue struct {
	scope *eval.Scope
	expr  hclsyntax.Expression
}

// valueOf evaluates a slot once, since every instance of a for_each may ask.
func (l *lister) valueOf(s slot) cty.Value {
	key := slotValue{s.scope, s.expr}
	if _, known := l.values[key]; !known {
		l.values[key], _ = s.scope.Try(s.expr)
	}
	return l.values[key]
}
