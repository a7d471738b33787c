package rewrite

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/datafile"
	"gcedrift/internal/terraform/eval"
)

// finder lists the options of one task, best first.
type finder struct {
	*planner
	task *task
	// stopped is true once nothing further down the list may be tried.
	stopped bool
}

// change alters the node that stands for a traced value.
type change func(d *draft, node *tree)

func setTo(value cty.Value) change {
	return func(d *draft, node *tree) { node.set(value, d.references()) }
}

func adding(values ...cty.Value) change {
	return func(d *draft, node *tree) { node.add(values, d.references()) }
}

func removing(value cty.Value) change {
	return func(_ *draft, node *tree) { node.remove(value) }
}

func (p *planner) findOptions(t *task) {
	f := &finder{planner: p, task: t}
	if t.op == Drop {
		f.drop()
		return
	}
	t.chain = p.chainHere(t)
	if t.isDone() {
		f.offer(option{})
		return
	}
	switch t.op {
	case Set:
		f.set()
	case Unset:
		f.unset()
	case AddElement:
		f.addElements()
	case RemoveElement:
		f.removeElement()
	case AddBlock:
		f.addBlocks()
	case RemoveBlock:
		f.removeBlock()
	case Ignore:
		f.ignore()
	case Disinherit:
		f.disinherit()
	}
}

// isDone reports whether the arguments already are as the task would leave them.
func (t *task) isDone() bool {
	if t.op == Ignore {
		return ignores(t.goal.instance, t.path)
	}
	now := valueIn(cty.ObjectVal(t.goal.instance.Args), t.path)
	changed := leaf(now)
	t.applyAt(changed)
	return t.op != RemoveBlock && t.op != Disinherit && now.IsWhollyKnown() && equal(changed.value(nil), now)
}

// offer adds an option; if the values could be references, first with those.
func (f *finder) offer(o option) {
	if f.stopped {
		return
	}
	o.chain = cmp.Or(o.chain, f.task.chain)
	referable := false
	eachString(cty.TupleVal(f.task.values), func(text string) {
		_, ok := f.task.goal.references[text]
		referable = referable || ok
	})
	if referable && o.apply != nil {
		with := o
		with.references = true
		f.task.options = append(f.task.options, &with)
	}
	f.task.options = append(f.task.options, &o)
}

func (f *finder) obstruct(refusal *Refusal) { f.task.obstacle = cmp.Or(f.task.obstacle, refusal) }

// trace follows the task's argument, and stops the search where the value is
// one that may be neither changed nor hidden behind an exception.
func (f *finder) trace(expr hclsyntax.Expression, path addr.Path) eval.Trail {
	trail := f.task.body.Scope.Trace(expr, path)
	end := trail.End
	f.task.chain = f.chainTo(f.task, end)
	if end.Vacant || f.task.op != Set && f.task.op != Unset {
		return trail
	}
	sensitive := end.Sensitive
	if end.Kind == eval.Computed && len(end.Path) == 0 {
		value, _ := end.Scope.Try(end.Expr)
		sensitive = sensitive || value.HasMarkDeep(eval.Sensitive)
	}
	hasGap := slices.ContainsFunc(trail.Gaps, func(gap eval.Place) bool { return gap.Vacant })
	if sensitive {
		f.stop(f.sensitive())
	} else if !hasGap && !end.Scope.Node().Downloaded && f.outsideInput(end) == nil {
		f.stop(f.policy.forbids(f.task, end.Scope.Node(), f.fileOf(end)))
	}
	return trail
}

func (f *finder) stop(refusal *Refusal) {
	if refusal != nil {
		f.obstruct(refusal)
		f.stopped = true
	}
}

func (f *finder) sensitive() *Refusal {
	return &Refusal{
		Reason:    fmt.Sprintf("%s comes from a sensitive value, which gcedrift never writes", f.task.path),
		ManualFix: "copy the live value to its source by hand: " + f.task.chain,
	}
}

// mayChange reports whether the value at a place may be edited.
func (f *finder) mayChange(place eval.Place) bool {
	node, file := place.Scope.Node(), f.fileOf(place)
	if place.Kind == eval.Data && isWithin(file, f.Config.Dir) && !isWithin(file, f.Config.DataDir) && !isWithin(file, node.Module.Dir) {
		node = f.Config.Tree // a module reads it, but it is the root's file
	}
	if place.Sensitive {
		f.obstruct(f.sensitive())
		return false
	}
	if place.Default || file == "" || slices.Contains(place.Path, addr.Step{}) {
		return false
	}
	return f.mayEdit(node, file) && f.policy.owns(place, node, file) && (f.policy.private(node, file) || !f.isAnchored(place))
}

// isAnchored reports whether other rows of a YAML file may be aliases of a place.
func (p *planner) isAnchored(place eval.Place) bool {
	if place.Kind != eval.Data || place.Name != "yamldecode" {
		return false
	}
	file, err := p.dataFile(place.File, datafile.YAML)
	if err != nil {
		return false // no edit to it can be made either
	}
	at := file.Locate(place.Path)
	return at.Anchored && !at.Inherited
}

func isWithin(path, dir string) bool { return strings.HasPrefix(path, dir+string(filepath.Separator)) }

// mayEdit reports whether a file may have edits that are neutral for others.
func (f *finder) mayEdit(node *config.Node, file string) bool {
	refusal := f.policy.forbids(f.task, node, file)
	f.obstruct(refusal)
	return refusal == nil
}

// at offers an edit at a place, or the same change to a value from outside.
func (f *finder) at(place eval.Place, alter change, edit func(*draft)) {
	chain := f.chainTo(f.task, place)
	switch {
	case f.outsideInput(place) == nil:
		if f.mayChange(place) {
			f.offer(option{apply: edit, sites: []site{siteOf(place)}, chain: chain})
		}
	case place.Kind != eval.Assignment:
		f.offer(option{outside: &outsideChange{place, alter}, chain: chain})
	}
}

// fill offers to write into a gap.
func (f *finder) fill(gap eval.Place, alter change) {
	switch {
	case gap.Kind == eval.Assignment && !f.wantsAssignment(gap), f.copiesSecret(gap), nullsOthers(gap):
	case gap.Kind == eval.Argument:
		f.passArgument(gap, alter)
	case gap.Kind == eval.MissingKey && gap.Scope.InFor():
		// It is the pattern of every entry, those to come included.
	case gap.Kind != eval.Computed && gap.Kind != eval.Attribute:
		f.at(gap, alter, func(d *draft) {
			d.declare(gap, f.typeAt(gap))
			alter(d, d.put(gap))
		})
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
func (p *planner) copiesSecret(gap eval.Place) bool {
	if !gap.UsesFallback() || !hasElements(*gap.Fallback) {
		return false
	}
	if gap.Kind != eval.Assignment {
		return holdsSecret(*gap.Fallback)
	}
	if _, known := p.secretVariables[gap.Name]; !known {
		p.secretVariables[gap.Name] = holdsSecret(*gap.Fallback)
	}
	return p.secretVariables[gap.Name]
}

func holdsSecret(value cty.Value) bool {
	return value.ContainsMarked() || leaf(value).maskSecrets()
}

// wantsAssignment reports whether a root variable should get a new line in a
// variable file, rather than be changed where it is now written.
func (f *finder) wantsAssignment(gap eval.Place) bool {
	file := gap.Expr.Range().Filename
	if target, _ := f.policy.varFile(); file == target || f.policy.generator(file) != "" && !gap.Vacant {
		return false
	}
	if gap.Vacant && len(f.Config.NamedVarFiles) > 0 && len(gap.Path) == 0 {
		return true
	}
	return !f.policy.private(f.Config.Tree, file) || f.policy.generator(file) != ""
}

// typeAt is the type of a new attribute that an object type must declare.
func (f *finder) typeAt(gap eval.Place) string {
	switch t := f.task; {
	case t.op == AddElement || t.op == RemoveElement:
		return "list(string)"
	case len(gap.Undeclared) > 0 && gap.Undeclared[0].Below > 0 && len(t.below) > 0:
		return "map(string)"
	default:
		return typeOf(t.value())
	}
}

// alone reports whether the resource's own block may be edited outright:
// nothing else uses it, and all its instances need the same change.
func (f *finder) alone(file string) bool {
	t := f.task
	node := t.body.Scope.Node()
	selectors, _ := t.body.Scope.Selectors()
	own, _ := t.goal.instance.Body().Scope.Selectors()
	return f.mayEdit(node, file) && f.policy.private(node, file) && len(selectors) == len(own) &&
		f.alike[t.sameChange()] == f.population[t.goal.instance.Body().Block]
}
