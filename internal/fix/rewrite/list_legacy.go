package rewrite

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/diag"
	"gcedrift/internal/resource/gce"
	"gcedrift/internal/resource/schema"
	"gcedrift/internal/terraform/eval"
	"gcedrift/internal/terraform/legacy"
)

// forLegacy turns the removal of an argument into an empty string, since Terraform 0.11 has no null.
func forLegacy(request Request) Request {
	request.Goals, request.References = slices.Clone(request.Goals), nil
	for i := range request.Goals {
		g := &request.Goals[i]
		g.Changes = slices.Clone(g.Changes)
		for j, change := range g.Changes {
			if instance := request.Before.Instance(g.Addr); change.Op == Unset && instance != nil && change.Path[len(change.Path)-1].Name != "" &&
				valueIn(cty.ObjectVal(instance.Args), change.Path).Type() == cty.String {
				g.Changes[j].Op, g.Changes[j].Value = Set, cty.StringVal("")
			}
		}
	}
	return request
}

// listLegacy finds the candidates in a root of Terraform 0.11: new plain values, and ignore_changes.
func (l *lister) listLegacy() {
	t := l.task
	_, isPlain := eval.TextOf(t.value())
	switch {
	case t.op == Ignore && canIgnore(t) && t.body.Block.Syntax != nil:
		l.ignoreLegacy()
	case t.op == Set && isPlain && len(t.below) <= 1 && (t.ownSlot().expr != nil || len(t.below) == 0):
		l.setLegacy()
	}
	byHand := fmt.Sprintf("%s for %s alone, at %s", t.instruction(), t.goal.Addr, l.files.line(t.goal.instance.RangeOf(t.path)))
	if t.op == Ignore && !canIgnore(t) {
		byHand = fmt.Sprintf("write the live value of %s at %s; in ignore_changes it would leave a lasting update",
			t.path, l.files.line(t.goal.instance.RangeOf(t.path)))
	}
	l.obstruct(refuse(diag.LegacySyntax, fmt.Sprintf("gcedrift has no edit of %s in the syntax of Terraform 0.11", t.path), byHand))
}

// canIgnore is false for what would replace a VM: 0.11 keeps the rest of that replacement's diff as an update.
func canIgnore(t *task) bool {
	return gce.RoleOf(t.goal.Addr.Type) != schema.VM || slices.Contains([]string{"attached_disk", "metadata", "labels", "tags"}, t.path[0].Name)
}

func (l *lister) ignoreLegacy() {
	t := l.task
	resource := t.body.Block
	where := resource.Header
	if lifecycle := resource.Child("lifecycle"); lifecycle != nil {
		where = lifecycle.Header
	}
	if l.mayEdit(t.body.Scope.Node(), where.Filename) {
		ignore := legacyIgnore{resource: resource, path: t.path, instances: l.goals.population[resource], asking: l.goals.alike[t.sameChange()]}
		l.offer(candidate{strategy: editBlock, edits: []edit{ignore}, trace: l.traceToLine("lifecycle.ignore_changes", where)})
	}
}

func (l *lister) setLegacy() {
	t, own := l.task, l.task.ownSlot()
	isEmptied := t.value().RawEquals(cty.StringVal(""))
	var trail eval.Trail
	if own.expr != nil {
		if trail = l.follow(own.expr, t.below); trail.End.Kind == eval.Attribute {
			l.offer(candidate{strategy: awaitOthers})
		}
	}
	isOverride := func(hop string) bool { return strings.HasPrefix(hop, "var."+overridesName(own)) }
	for _, place := range append(slices.Clip(trail.Gaps), trail.End) {
		// Any other input that is emptied would leave later instances without a value too.
		if own.expr != nil && (!isEmptied || slices.ContainsFunc(place.Hops, isOverride)) {
			l.fillLegacy(place)
		}
	}
	if len(t.below) == 1 {
		key, found := own.item(keyText(t.below[0]))
		if own = key; !found {
			return
		}
	}
	if !isEmptied {
		l.setAtCalls(trail)
	}
	if own.block.Syntax == nil {
		return
	}
	if l.alone(own.file()) {
		l.offerInBlock(legacyArgument{own, t.value()})
	}
	l.exceptLegacy(own)
}

// setAtCalls offers a constant in the place of what a module is passed.
func (l *lister) setAtCalls(trail eval.Trail) {
	for _, argument := range trail.Arguments {
		if argument.Expr == nil || len(argument.Path) > 0 || argument.Sensitive {
			continue
		}
		if call := l.callSlot(argument); call.block.Syntax != nil && l.mayEdit(call.scope.Node(), call.file()) && l.policy.isSole(call) {
			trace := l.found.trace
			trace.exception = l.files.line(call.where())
			l.offer(candidate{strategy: exceptAtCall, edits: []edit{legacyArgument{call, l.task.value()}}, trace: trace})
		}
	}
}

// fillLegacy offers to write the value at a place: over a literal, or as a new key, argument or assignment.
func (l *lister) fillLegacy(place eval.Place) {
	value := l.task.value()
	put := legacyPut{place: place, value: value}
	switch _, isObject := place.Expr.(*hclsyntax.ObjectConsExpr); {
	case place.Kind == eval.Literal && !place.Vacant:
	case len(place.Path) > 1 || isJSON(l.files.fileOf(place)) || len(place.Path) == 1 && !place.Vacant:
		return
	case place.Kind == eval.MissingKey && isObject && l.files.outsideInput(place) == nil:
		if written := l.files.source(place.Expr); written == "" || written[0] != '{' {
			return
		}
	case place.Kind == eval.Argument && place.Expr == nil:
	case place.Kind == eval.Assignment && l.wantsAssignment(place):
		put.file = l.files.fileOf(place)
	default:
		return
	}
	l.offerAtPlace(place, claiming(place, value), put)
}

// overridesName is that of the variable that holds a slot's exceptions.
func overridesName(s slot) string { return s.ownerName() + "_" + s.stem + "_overrides" }

// presentValue spells what the other instances keep: the slot's expression, or else what stands for its absence. It is "" if nothing does.
func (l *lister) presentValue(s slot) string {
	if s.expr != nil {
		// No interpolation can hold a heredoc or a collection.
		if written := l.files.source(s.expr); strings.IndexAny(written, "<[{") != 0 {
			return written
		}
		return ""
	}
	field := &schema.Field{}
	if t := gce.Legacy().Type(l.task.goal.Addr.Type); t != nil {
		field.Fields = t.Fields
	}
	for _, step := range l.task.path {
		if field != nil && step.Name != "" {
			field = schema.Find(field.Fields, step.Name)
		}
	}
	switch {
	case field == nil:
		return ""
	case field.Kind == schema.Bool && !field.Computed:
		return strconv.FormatBool(field.Default.True())
	case field.Kind == schema.String:
		return legacy.Quote(field.Default.Text(), true)
	}
	return ""
}

// exceptLegacy offers an exception for one instance: written out where only this run reads the block, and else through a new input.
func (l *lister) exceptLegacy(s slot) {
	t, node := l.task, s.scope.Node()
	e := legacyException{slot: s, value: t.value(), otherwise: l.presentValue(s)}
	if e.otherwise == "" {
		return
	}
	index, isCounted := t.goal.Addr.Key.Index()
	if isCounted {
		e.index = strconv.Itoa(index)
	}
	varFile, hasVarFile := l.policy.varFile()
	switch {
	case !l.mayEdit(node, s.file()):
		return
	case l.policy.private(node, s.file()) && isCounted:
	case node.Parent != nil && node.Call.Syntax != nil && l.policy.private(node.Parent, node.Call.Header.Filename) &&
		l.mayEdit(node.Parent, node.Call.Header.Filename):
		e.variable, e.call = overridesName(s), node.Call
	case node.Parent == nil && !l.policy.private(node, s.file()) && hasVarFile && !isJSON(varFile):
		e.variable, e.varFile = overridesName(s), varFile
	case l.policy.Workspaces && l.policy.IsOwn(node) && !l.policy.IsShared(s.file()):
		e.workspace = l.config.Workspace
	default:
		return
	}
	if e.variable == "" || node.Module.Variable(e.variable) == nil {
		trace := l.found.trace
		trace.exception = l.files.line(s.where())
		l.offer(candidate{strategy: exceptInBlock, edits: []edit{e}, trace: trace})
	}
}
