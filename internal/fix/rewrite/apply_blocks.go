package rewrite

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/hclgen"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/datafile"
	"gcedrift/internal/terraform/eval"
	"gcedrift/internal/terraform/funcs"
)

// newBlocks are nested blocks to add, after the last of their type if there is one.
type newBlocks struct {
	blockType string
	values    []cty.Value
	after     *config.Block
}

// addStaticBlocks writes new blocks out.
type addStaticBlocks struct {
	slot slot
	newBlocks
}

func (e addStaticBlocks) apply(d *draft) {
	d.pending(site{spanOf(e.slot.block.Header), "add " + e.blockType}, func(*tree) { d.addStatic(e.slot, e.newBlocks) })
}

// generateBlocks adds a dynamic block over the override.
type generateBlocks struct{ newBlocks }

func (u generateBlocks) use(d *draft, s slot, at overrideSite) {
	at.node.add(u.values, d.references())
	d.pending(site{spanOf(s.block.Header), "generate " + at.read}, func(all *tree) {
		d.addNested(s.block, u.after, dynamicBlock(u.blockType, at.read, all.value(nil).AsValueSlice()))
	}).add(u.values, nil)
}

func (d *draft) addNested(parent, last *config.Block, blocks ...hclgen.Block) {
	if last != nil {
		d.editor(last.Header.Filename).AddBlockAfter(last.Syntax, blocks...)
	} else {
		d.editor(parent.Header.Filename).AddBlock(parent.Syntax, blocks...)
	}
}

func (d *draft) addStatic(s slot, b newBlocks) {
	name, values, last := b.blockType, b.values, b.after
	if last == nil && s.block.Syntax != nil || last != nil && last.Syntax != nil {
		var blocks []hclgen.Block
		for _, value := range values {
			blocks = append(blocks, d.staticBlock(name, value, s.scope))
		}
		d.addNested(s.block, last, blocks...)
		return
	}
	added := jsonValue(d.leaf(cty.TupleVal(values)), s.scope)
	if last == nil || last.IsDynamic() {
		d.setJSONKey(s.block.Header, name, added)
		return
	}
	d.editJSON(last.Header, func(e *datafile.Editor, path addr.Path) error {
		if _, inList := path[len(path)-1].Key.Index(); inList {
			return e.Append(parent(path), added.AsValueSlice()...)
		}
		// One block is an object; several are a list.
		first, err := funcs.DecodeJSON(string(last.Header.SliceBytes(d.config.File(last.Header.Filename).Bytes)))
		if err != nil {
			return err
		}
		return e.Set(path, cty.TupleVal(append([]cty.Value{first}, added.AsValueSlice()...)))
	})
}

func (d *draft) staticBlock(blockType string, value cty.Value, scope *eval.Scope) hclgen.Block {
	block := hclgen.Block{Type: blockType}
	for key, field := range value.Elements() {
		if name := key.AsString(); isBlocks(field) {
			for _, nested := range field.AsValueSlice() {
				block.Blocks = append(block.Blocks, d.staticBlock(name, nested, scope))
			}
		} else if !field.IsNull() {
			block.Attributes = append(block.Attributes, hclgen.Attribute{Name: name, Expr: d.leaf(field).text(scope)})
		}
	}
	return block
}

// dynamicBlock generates blocks like the samples from objects like them.
func dynamicBlock(blockType, forEach string, samples []cty.Value) hclgen.Block {
	found := map[string][]cty.Value{}
	for _, sample := range samples {
		for name, field := range entries(sample) {
			found[name] = append(found[name], field)
		}
	}
	content := hclgen.Block{Type: "content"}
	for _, name := range slices.Sorted(maps.Keys(found)) {
		read := blockType + ".value." + name
		if slices.ContainsFunc(found[name], isBlocks) {
			var nested []cty.Value
			for _, field := range found[name] {
				nested = append(nested, elements(field)...)
			}
			content.Blocks = append(content.Blocks, dynamicBlock(name, "try("+read+", [])", nested))
			continue
		}
		// Rows that later adoptions add may lack any field.
		content.Attributes = append(content.Attributes, hclgen.Attribute{Name: name, Expr: "try(" + read + ", null)"})
	}
	return hclgen.Block{
		Type: "dynamic", Labels: []string{blockType},
		Attributes: []hclgen.Attribute{{Name: "for_each", Expr: forEach}}, Blocks: []hclgen.Block{content},
	}
}

// removeNested takes a nested block away.
type removeNested struct{ block *config.Block }

func (e removeNested) apply(d *draft) {
	if e.block.Syntax == nil {
		d.editJSON(e.block.Header, (*datafile.Editor).Remove)
	} else {
		d.editor(e.block.Header.Filename).RemoveBlock(e.block.Syntax)
	}
}

// switchBlock makes the override a flag, without which a nested block is left out.
type switchBlock struct{ block *config.Block }

func (u switchBlock) use(d *draft, _ slot, at overrideSite) {
	at.node.set(cty.False, nil)
	d.editor(u.block.Header.Filename).MakeDynamic(u.block.Syntax, at.read+" ? [1] : []")
}

// displaceBlock leaves a nested block out for the instances that have the override.
type displaceBlock struct{ block *config.Block }

func (u displaceBlock) use(d *draft, _ slot, at overrideSite) {
	d.editor(u.block.Header.Filename).MakeDynamic(u.block.Syntax, at.unless)
}

// removeSeries takes a resource or module block away, with its parts in override files.
type removeSeries struct {
	series series
	parts  []*config.Block
}

func (e removeSeries) apply(d *draft) {
	if d.isFirst(e.series) {
		for _, part := range e.parts {
			d.editor(part.Header.Filename).RemoveBlock(part.Syntax)
		}
	}
}

// ignorePath adds to the ignore_changes of a block, which has some instances, of which some are asking for it.
type ignorePath struct {
	resource          *config.Block
	path              addr.Path
	instances, asking int
}

func (e ignorePath) apply(d *draft) {
	d.pending(site{spanOf(e.resource.Header), "ignore"}, func(paths *tree) {
		d.addIgnored(e.resource, paths.value(nil))
	}).add([]cty.Value{cty.StringVal(e.path.String())}, nil)
	e.warn(d)
}

func (e ignorePath) warn(d *draft) {
	if e.instances > e.asking {
		const format = "%s: ignoring %s applies to all %d instances of this block"
		d.warnings = append(d.warnings, diag.Newf(diag.Refactored, format, d.files.line(e.resource.Header), e.path, e.instances))
	}
}

func (d *draft) addIgnored(resource *config.Block, paths cty.Value) {
	var texts []string
	eachString(paths, func(text string) { texts = append(texts, text) })
	list := "[" + strings.Join(texts, ", ") + "]"
	lifecycle := resource.Child("lifecycle")
	existing, _ := lifecycle.Expr("ignore_changes").(*hclsyntax.TupleConsExpr)
	switch {
	case existing != nil && isJSON(existing.Range().Filename):
		d.editJSON(existing.Range(), func(e *datafile.Editor, at addr.Path) error { return e.Append(at, paths.AsValueSlice()...) })
	case existing != nil:
		d.editorAt(existing).Append(existing, texts...)
	case lifecycle != nil && lifecycle.Syntax == nil:
		d.addValue(lifecycle, "ignore_changes", leaf(paths), nil)
	case lifecycle != nil:
		d.addArgument(lifecycle, "ignore_changes", list)
	case resource.Syntax == nil:
		d.addValue(resource, "lifecycle", leaf(cty.ObjectVal(map[string]cty.Value{"ignore_changes": paths})), nil)
	default:
		d.editor(resource.Header.Filename).AddBlock(resource.Syntax, hclgen.Block{
			Type: "lifecycle", Attributes: []hclgen.Attribute{{Name: "ignore_changes", Expr: list}},
		})
	}
}
