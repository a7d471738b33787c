package rewrite

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/hclgen"
	"gcedrift/internal/terraform/config"
)

// declared is a variable or local that a draft adds to a module.
type declared struct {
	module     *config.Module
	kind, name string
}

var reservedNames = []string{"source", "version", "providers", "count", "for_each", "lifecycle", "depends_on", "locals"}

// uniqueName takes the first free choice, or else numbers the last.
func (d *draft) uniqueName(module *config.Module, kind string, choices ...string) string {
	for i := 0; ; i++ {
		name := choices[min(i, len(choices)-1)]
		if i >= len(choices) {
			name += fmt.Sprint("_", i-len(choices)+2)
		}
		taken := module.Locals[name] != nil
		if kind == "variable" {
			taken = module.Variable(name) != nil || slices.Contains(reservedNames, name) ||
				module == d.config.Tree.Module && d.config.Inputs[name] != nil
		}
		if key := (declared{module, kind, name}); !taken && !d.names[key] {
			d.names[key] = true
			return name
		}
	}
}

// newLocals is the locals block that goes above a resource or module block.
type newLocals struct{ stores []*store }

func (d *draft) newLocal(s slot, key storeKey, name string) *store {
	if d.stores[key] != nil {
		return d.stores[key]
	}
	kind := strings.TrimPrefix(s.owner.Labels[0], "google_compute_")
	name = d.uniqueName(s.scope.Node().Module, "local", s.ownerName()+"_"+name, s.ownerName()+"_"+kind+"_"+name)
	local := &store{values: &tree{}, name: name}
	d.stores[key] = local
	if d.locals[s.owner] == nil {
		locals := &newLocals{}
		d.locals[s.owner] = locals
		d.later(func() {
			block := hclgen.Block{Type: "locals"}
			for _, each := range locals.stores {
				block.Attributes = append(block.Attributes, hclgen.Attribute{Name: each.name, Expr: each.text(s.scope)})
			}
			slices.SortFunc(block.Attributes, func(a, b hclgen.Attribute) int { return strings.Compare(a.Name, b.Name) })
			d.addLocals(s, block)
		})
	}
	d.locals[s.owner].stores = append(d.locals[s.owner].stores, local)
	return local
}

// addLocals extends the block that an earlier adoption put above the owner,
// or else adds one.
func (d *draft) addLocals(s slot, locals hclgen.Block) {
	file := s.owner.Header.Filename
	blocks := d.config.File(file).Body.Blocks
	at := slices.IndexFunc(blocks, func(block *config.Block) bool { return block.Header == s.owner.Header })
	isOthers := func(local *hclsyntax.Attribute) bool { return !strings.HasPrefix(local.Name, s.ownerName()+"_") }
	if at < 1 || blocks[at-1].Type != "locals" || s.owner.Syntax == nil || slices.ContainsFunc(blocks[at-1].Attributes, isOthers) ||
		d.policy.forbids(d.task, s.scope.Node(), file) != nil {
		d.addAbove(s, locals)
		return
	}
	for _, local := range locals.Attributes {
		d.addArgument(blocks[at-1], local.Name, local.Expr)
	}
}

// exceptionsFile takes what cannot go beside its block.
const exceptionsFile = "exceptions.tf"

// addAbove adds a top-level block above a slot's owner or, if that is in
// JSON, to a native file beside it.
func (d *draft) addAbove(s slot, block hclgen.Block) {
	file := s.owner.Header.Filename
	if s.owner.Syntax == nil || d.policy.forbids(d.task, s.scope.Node(), file) != nil {
		d.editor(filepath.Join(filepath.Dir(file), exceptionsFile)).AddBlock(nil, block)
	} else {
		d.editor(file).AddBlockBefore(s.owner.Syntax, block)
	}
}

func (d *draft) newVariable(s slot, key storeKey, name, valueType string, fallback cty.Value) string {
	if d.stores[key] != nil {
		return d.stores[key].name
	}
	module := s.scope.Node().Module
	choices := []string{name, s.ownerName() + "_" + name}
	isTwin := func(other *config.Block) bool {
		return other.Labels[0] == s.owner.Labels[0] && other.Labels[1] != s.ownerName()
	}
	if s.scope.Caller() == nil || slices.ContainsFunc(module.All("resource"), isTwin) {
		choices = choices[1:]
	}
	name = d.uniqueName(module, "variable", choices...)
	d.stores[key] = &store{name: name}
	by := ""
	if key.by != "" {
		by = ", by " + strings.NewReplacer(`"`, "", "${", "", "}", "").Replace(key.by)
	}
	block := hclgen.Block{Type: "variable", Labels: []string{name}, Attributes: []hclgen.Attribute{
		{Name: "description", Expr: hclgen.Quote(fmt.Sprintf("Adjusts %s of %s%s.", s.stem, s.owner.Address(), by))},
		{Name: "type", Expr: valueType},
		{Name: "default", Expr: leaf(fallback).text(nil)},
	}}
	if last := d.lastVariable(s); last != nil {
		d.editor(last.Header.Filename).AddBlockAfter(last.Syntax, block)
	} else {
		d.addAbove(s, block)
	}
	return name
}

// lastVariable returns the variable that a new one should follow. A linked
// file must declare its own, for the other roots that read it.
func (d *draft) lastVariable(s slot) *config.Block {
	var last *config.Block
	for _, variable := range s.scope.Node().Module.All("variable") {
		file := variable.Header.Filename
		usable := variable.Syntax != nil && !config.IsOverride(file) && d.policy.generator(file) == "" &&
			(file == s.file() || !d.policy.isLink(file) && !d.policy.isLink(s.file()) && !d.policy.IsShared(s.file()))
		if usable && (last == nil || filepath.Base(last.Header.Filename) != "variables.tf" || file == last.Header.Filename) {
			last = variable
		}
	}
	return last
}
