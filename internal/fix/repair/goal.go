package repair

import (
	"errors"
	"fmt"
	"slices"

	"gcedrift/internal/drift"
	"gcedrift/internal/fix/rewrite"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/secret"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
	"gcedrift/internal/terraform/eval"
)

// goalWriter turns differences into the arguments that a configuration should have.
type goalWriter struct {
	speller
	options    Options
	isLegacy   bool
	references map[string]rewrite.Reference
	bindings   map[addr.Instance]drift.Binding
	warnings   []diag.Diagnostic
	written    drift.Marks
}

func newGoalWriter(analysis *drift.Analysis, options Options) *goalWriter {
	w := &goalWriter{options: options, references: map[string]rewrite.Reference{}, written: drift.Marks{}}
	w.isLegacy = analysis.Input().Config.Legacy
	w.speller = newSpeller(analysis, analysis.Owner, func(owner *drift.Resource, attribute, text string) string {
		// A bare name could be any string in the goal, such as a label's value.
		if attribute != "name" {
			w.references[text] = rewrite.Reference{Addr: owner.Addr, Attribute: attribute}
		}
		return text
	})
	return w
}

// goalDraft is the goal of one address while it is being written.
type goalDraft struct {
	*goalWriter
	rewrite.Goal
	resource *drift.Resource
	// replaced are the paths that an earlier change has dealt with as a whole.
	replaced []addr.Path
	// obstacle is why the goal cannot be written, if it cannot.
	obstacle diag.Diagnostic
}

func (w *goalWriter) goal(c Case, f *drift.Finding) (rewrite.Goal, *Refusal) {
	draft := &goalDraft{goalWriter: w, resource: f.Resource, Goal: rewrite.Goal{Addr: c.Addr}}
	w.inPart = f.Type.Role == schema.DiskAttachment
	if zone := schema.Find(f.Type.Fields, "zone"); zone != nil {
		draft.NamesZone = !zone.Computed
	}
	if f.AttachmentConflict != nil {
		draft.ignore(addr.Path{}.Attr(f.AttachmentConflict.Field.Name))
	}
	adopted := slices.DeleteFunc(slices.Clone(f.Differences()), func(d drift.Difference) bool { return !w.options.adopts(&d) || d.StateOnly })
	for i := range adopted {
		draft.substitute(&adopted[i])
	}
	for i := range adopted {
		draft.adopt(&adopted[i])
	}
	for i := range adopted {
		draft.keepOneOf(&adopted[i])
	}
	if f.Comparison != nil {
		draft.complete(adopted, f.Comparison.Quiet)
		draft.fillEmptied(adopted)
	}
	if w.options.Declarative && w.bindings[c.Addr].ID != "" {
		draft.ignoreUnreadScript()
	}
	if obstacle := draft.obstacle; obstacle.Code != "" {
		return draft.Goal, refuse(c, obstacle.Code, obstacle.Summary,
			diag.Advice{Text: "set it by hand where it comes from" + f.OrApply("to put the configured value back")})
	}
	return draft.Goal, nil
}

func (g *goalDraft) add(op rewrite.Op, path addr.Path, v value.Value) {
	if g.holdsSecret(v.String()) {
		g.obstacle = diag.New(diag.Secret, secretError(path).Error())
	}
	g.Changes = append(g.Changes, rewrite.Change{Op: op, Path: path, Value: value.ToCty(v, eval.AfterApply)})
}

var errSecret = errors.New("a secret is never copied into a file")

func secretError(path addr.Path) error {
	return fmt.Errorf("the live value of %s is secret, and %w", path, errSecret)
}

func (g *goalDraft) isReplaced(path addr.Path) bool {
	return slices.ContainsFunc(g.replaced, path.HasPrefix)
}

func (g *goalDraft) ignore(path addr.Path) {
	if !g.isReplaced(path) {
		g.add(rewrite.Ignore, path, value.Null)
		g.replaced = append(g.replaced, path)
	}
}

func (g *goalDraft) warn(field *schema.Field, change schema.Change) {
	if field.Warn == nil {
		return
	}
	if advice := field.Warn(change); advice != nil {
		warning := diag.New(diag.RiskyValue, g.Addr.String()+": "+advice.Text, diag.Advice{Commands: advice.Commands})
		if !slices.ContainsFunc(g.warnings, func(earlier diag.Diagnostic) bool { return earlier.Summary == warning.Summary }) {
			g.warnings = append(g.warnings, warning)
		}
	}
}

// substitute swaps a block that can no longer describe the object for the
// field that takes its place.
func (g *goalDraft) substitute(d *drift.Difference) {
	block, substitute := d.Substitute()
	if substitute != nil && g.options.KeepImage && substitute.Name == "source" {
		if d.Action.Destroys() && g.resource.Type.Links.IsOrigin(d.Path) {
			g.ignore(d.Path)
		}
		return
	}
	if substitute == nil || g.isReplaced(block.Parent.Attr(block.Field.Name)) {
		return
	}
	path, change := block.Parent.Attr(block.Field.Name), block.Change
	change.Values = schema.Values{Config: block.Block.Config.Attr(substitute.Name), Live: block.Block.Live.Attr(substitute.Name)}
	g.add(rewrite.Set, block.Parent.Attr(substitute.Name), g.spell(substitute, change))
	g.add(rewrite.RemoveBlock, path.Index(0), value.Null)
	g.replaced = append(g.replaced, path, block.Parent.Attr(substitute.Name))
	g.warn(substitute, change)
}

func (g *goalDraft) adopt(d *drift.Difference) {
	if g.isReplaced(d.Path) {
		return
	}
	if g.options.Choice.Ignores(d) {
		g.ignore(ignorablePath(d))
		return
	}
	if paths := pathsToIgnore(d); len(paths) > 0 && !g.setsOrigin(d) && !g.emptiesImage(d) {
		for _, path := range paths {
			g.ignore(path)
		}
		return
	}
	g.warn(d.Field, d.Change)
	switch {
	case d.Secret && !d.Live.IsEmpty():
		g.obstacle = diag.New(diag.Secret, secretError(d.Path).Error())
	case d.Field.Kind == schema.Labels && d.Extent == drift.MapKey && d.Live.IsNull():
		g.removeLabel(d)
	case d.Extent == drift.Block && g.resource.WritesAsList(d.Field):
		g.adoptListed(d)
	case d.Extent == drift.Block && d.Live.IsNull():
		g.add(rewrite.RemoveBlock, d.Path, value.Null)
		g.setInstead(d)
	case d.Extent == drift.Block:
		block := g.newBlock(d.Field.Fields, d.Live, d.Change)
		if g.add(rewrite.AddBlock, d.Path, block.Value); block.lacksSecret {
			g.obstacle = diag.New(diag.Secret, secretError(slices.Concat(d.Path, block.secrets[0])).Error())
		}
	case d.Extent == drift.SetElement:
		g.adoptElement(d)
	case isAbsent(d):
		g.add(rewrite.Unset, d.Path, value.Null)
		g.setInstead(d)
	default:
		g.add(rewrite.Set, d.Path, g.spell(d.Field, g.asWritten(d)))
	}
	if !d.Secret {
		g.written.Note(d)
	}
}

// ignorablePath is the narrowest path around a difference that ignore_changes takes. A set has no indexes.
func ignorablePath(d *drift.Difference) addr.Path {
	path := d.Path
	if d.Extent == drift.Block || d.Extent == drift.SetElement {
		path = d.Parent().Attr(d.Field.Name)
	}
	for _, block := range d.Enclosures() {
		if block.Field.Kind == schema.BlockSet {
			path = block.Parent.Attr(block.Field.Name)
		}
	}
	return path
}

// setsOrigin holds where a downloaded module, which cannot take ignore_changes, passes on an input that names the origin.
func (g *goalDraft) setsOrigin(d *drift.Difference) bool {
	body := g.resource.Instance.Body()
	return body.Scope.Node().Downloaded && !d.Moving && !d.Live.IsEmpty() && len(d.Path) == 1 &&
		g.resource.Type.Links.IsOrigin(d.Path) && body.Block.Expr(d.Field.Name) != nil
}

// emptiesImage holds for a VM that boots from a copy under Terraform 0.11, where an ignored image leaves a lasting update.
func (g *goalDraft) emptiesImage(d *drift.Difference) bool {
	return g.isLegacy && g.resource.Type.Role == schema.VM && g.resource.Type.Links.IsOrigin(d.Path) && d.Live.IsEmpty()
}

// removeLabel takes a label away from the block and from the provider, whichever gives it.
func (g *goalDraft) removeLabel(d *drift.Difference) {
	isDefault := !drift.ProviderArgument(g.resource.Instance.Provider, "default_labels").Attr(d.Key).IsNull()
	if !d.Inherited {
		g.add(rewrite.Unset, d.Path, value.Null)
	} else if !isDefault {
		g.obstacle = diag.Newf(diag.NoEdit, "%s was removed, but the provider's PROACTIVE strategy gives it to every resource", d.Path)
	}
	if isDefault {
		g.add(rewrite.Disinherit, d.Path, value.Null)
	}
}

// setInstead writes the argument that takes the place of one that is unset.
func (g *goalDraft) setInstead(d *drift.Difference) {
	if d.Field.Instead == nil {
		return
	}
	if name := d.Field.Instead(d.Change); name != "" {
		g.add(rewrite.Set, d.Parent().Attr(name), d.Block.Live.Attr(name))
	}
}

// pathsToIgnore is where ignore_changes is the truth about a difference.
func pathsToIgnore(d *drift.Difference) []addr.Path {
	if d.Moving || (d.Field.Kind == schema.Metadata && secret.IsLoginKey(d.Key)) {
		return []addr.Path{d.Path}
	}
	var paths []addr.Path
	if d.Field.Ignore != nil {
		for _, name := range d.Field.Ignore(d.Change) {
			paths = append(paths, d.Parent().Attr(name))
		}
	}
	return paths
}

// isAbsent reports whether the live value is best written by writing nothing.
func isAbsent(d *drift.Difference) bool {
	field := d.Field
	switch {
	case d.Extent == drift.MapKey:
		return d.Live.IsNull()
	case field.Ephemeral != nil && field.Ephemeral(d.Change):
		return true
	default:
		isScalar := field.Kind == schema.String || field.Kind == schema.Number
		return isScalar && d.Live.IsEmpty() && !field.Required && field.Default.IsEmpty()
	}
}

// adoptListed adds or removes a block that is written as an element of a list,
// where Terraform wants every attribute named.
func (g *goalDraft) adoptListed(d *drift.Difference) {
	path := d.Parent().Attr(d.Field.Name)
	if d.Live.IsNull() {
		g.add(rewrite.RemoveElement, path, d.Config)
		return
	}
	block, attrs := g.newBlock(d.Field.Fields, d.Live, d.Change), map[string]value.Value{}
	for _, field := range d.Field.Fields {
		attrs[field.Name] = block.Attr(field.Name)
	}
	g.add(rewrite.AddElement, path, value.Object(attrs))
}

func (g *goalDraft) adoptElement(d *drift.Difference) {
	whole := d.Change
	whole.Values = d.WholeValues()
	switch {
	case whole.Config.IsNull():
		g.add(rewrite.Set, d.Path, g.spell(d.Field, whole))
		g.replaced = append(g.replaced, d.Path)
	case d.Live.IsNull():
		g.add(rewrite.RemoveElement, d.Path, d.Config)
	default:
		element := d.Change
		element.Config = whole.Config.Index(0)
		g.add(rewrite.AddElement, d.Path, g.spell(d.Field, element))
	}
}

// complete writes down what changed along with the adopted fields of a nested
// block. No plan asks for it, but a rebuild from half a block would go wrong.
func (g *goalDraft) complete(adopted, quiet []drift.Difference) {
	for _, d := range quiet {
		parent := d.Parent()
		isEdited := slices.ContainsFunc(adopted, func(other drift.Difference) bool {
			return !other.Moving && (other.Extent == drift.Whole || (other.Extent == drift.Block && !other.Live.IsNull())) && slices.Equal(other.Parent(), parent)
		})
		if len(parent) > 0 && isEdited && !g.isReplaced(d.Path) && d.Extent == drift.Whole && d.Config.IsNull() && !d.Live.IsEmpty() &&
			d.Field.Computed && d.Field.Declare != nil && d.Field.Declare(d.Change) {
			g.add(rewrite.Set, d.Path, g.spell(d.Field, d.Change))
		}
	}
}
