package repair

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"gcedrift/hclgen"
	"gcedrift/internal/drift"
	"gcedrift/internal/fix/rewrite"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
)

const declarationsFile = rewrite.DeclarationsFile

// referenceMark starts a string that stands for an expression. Live text is
// decoded from JSON, so it never holds this byte, which is not UTF-8.
const referenceMark = "\xff"

// maxListWidth is the longest list that stays on one line.
const maxListWidth = 80

// nameUnmanaged gives each untracked object a free address in the root module.
func nameUnmanaged(scan *drift.Analysis, options Options) []Case {
	found := options.Declare
	taken := map[addr.Instance]bool{}
	for _, block := range scan.Input().Config.Tree.Module.All("resource") {
		taken[addr.Instance{Type: block.Labels[0], Name: block.Labels[1]}] = true
	}
	for _, entry := range scan.Input().State {
		taken[entry.Addr.Resource()] = true
	}
	cases := make([]Case, len(found))
	for i := range found {
		unmanaged := &found[i]
		base := nameOf(unmanaged)
		address := addr.Instance{Type: unmanaged.Type.Name, Name: base}
		for n := 2; taken[address]; n++ {
			address.Name = base + "_" + strconv.Itoa(n)
		}
		if taken[address] = true; options.gate.condition != "" {
			address = first(address)
		}
		cases[i] = Case{Addr: address, Unmanaged: unmanaged}
	}
	return cases
}

func nameOf(unmanaged *drift.UnmanagedObject) string {
	name := cloud.Name(unmanaged.Object.ID)
	if owner := cloud.ParseID(unmanaged.Type.Owner(unmanaged.Object.ID)); unmanaged.Type.Part != nil && owner.Name != "" {
		name = owner.Name + "_" + name
	}
	return identifier(name)
}

func identifier(name string) string {
	name = strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII || (!unicode.IsLetter(r) && !unicode.IsDigit(r)) {
			return '_'
		}
		return r
	}, name)
	if !hclsyntax.ValidIdentifier(name) {
		return "_" + name
	}
	return name
}

func (a *attempt) importsByBlock(c Case) bool {
	binding, bound := a.bindings[c.Addr]
	isImported := c.Unmanaged != nil || (!c.Finding.Type.NoImport && (c.Finding.Entry == nil || a.options.Reimport))
	// Parts that are bound only after the blocks are written use commands.
	return a.options.ImportBlocks && bound && binding.Type == "" && isImported && (c.Unmanaged != nil || a.scan.Resource(c.Addr) == c.Finding.Resource)
}

// declare returns the configuration with blocks for the unmanaged objects and imports.
func (a *attempt) declare() *config.Config {
	cfg, printer := a.scan.Input().Config, a.newPrinter()
	var blocks []hclgen.Block
	for _, c := range a.cases {
		if c.Unmanaged != nil {
			block, err := printer.resource(c)
			if err != nil {
				code := diag.CannotImport
				if errors.Is(err, errSecret) {
					code = diag.Secret
				}
				a.refuse(refuse(c, code, err.Error(), diag.Advice{Text: "write its block by hand, and import it"}))
			}
			if condition := a.options.gate.condition; condition != "" {
				block.Attributes = slices.Insert(block.Attributes, 0, hclgen.Attribute{Name: "count", Expr: condition + " ? 1 : 0"})
			}
			blocks = append(blocks, block)
		}
		if a.importsByBlock(c) {
			blocks = append(blocks, a.importBlock(c))
		}
	}
	if len(blocks) == 0 || a.failed {
		return cfg
	}
	isDeclared := func(c Case) bool { return c.Unmanaged != nil || a.importsByBlock(c) }
	var err error
	if cfg, a.declared, err = a.addBlocks(cfg, nil, blocks); err == nil {
		a.refuseOverOthers(cfg, isDeclared)
	}
	for _, c := range a.cases {
		if err != nil && isDeclared(c) {
			a.refuse(refuse(c, diag.NoEdit, fmt.Sprintf("%s cannot take the new blocks: %v", declarationsFile, err)))
		}
	}
	return cfg
}

func (a *attempt) importBlock(c Case) hclgen.Block {
	var id string
	if c.Unmanaged != nil {
		id = c.Unmanaged.Type.ImportID(c.Unmanaged.Object.ID, a.scan.DefaultPlace())
	} else {
		id = c.Finding.Type.ImportID(c.Finding.Match.ID, c.Finding.Defaults())
	}
	return a.options.gate.importBlock(c.Addr, id)
}

// printer writes the blocks of unmanaged objects, which may refer to each other.
type printer struct {
	speller
	scan *drift.Analysis
}

func (a *attempt) newPrinter() *printer {
	if !slices.ContainsFunc(a.cases, func(c Case) bool { return c.Unmanaged != nil }) {
		return nil
	}
	bound := map[string]*drift.Resource{}
	for address, binding := range a.bindings {
		bound[binding.ID] = &drift.Resource{Addr: address, ID: binding.ID}
	}
	owner := func(id string) *drift.Resource {
		// The root module cannot refer to a resource inside another.
		for _, resource := range []*drift.Resource{bound[id], a.scan.Owner(id)} {
			if resource != nil && resource.Addr.Module == "" &&
				(resource == bound[id] || a.active[resource.Addr] || !resource.Action.Destroys()) {
				return resource
			}
		}
		return nil
	}
	refer := func(owner *drift.Resource, attribute, _ string) string {
		return referenceMark + owner.Addr.String() + "." + attribute
	}
	return &printer{speller: newSpeller(a.scan, owner, refer), scan: a.scan}
}

func (p *printer) resource(c Case) (hclgen.Block, error) {
	t, object, index := c.Unmanaged.Type, c.Unmanaged.Object, p.scan.Input().Cloud
	if t.ImportID(object.ID, p.scan.DefaultPlace()) == "" {
		return hclgen.Block{}, fmt.Errorf("the provider cannot import this %s", t.Noun)
	}
	live := t.Refresh(value.Null, object, index)
	p.inPart = t.Part != nil
	draft := p.newBlock(t.Fields, live, schema.Change{Resource: schema.Values{Live: live}, ID: t.Owner(object.ID), Cloud: index})
	if len(draft.secrets) > 0 {
		return hclgen.Block{}, secretError(draft.secrets[0])
	}
	if p.holdsSecret(draft.String()) {
		return hclgen.Block{}, fmt.Errorf("the %s holds a secret, and %w", t.Noun, errSecret)
	}
	if project := live.Attr("project"); project.Text() != p.scan.DefaultPlace().Project {
		draft.set("project", project)
	}
	block := printBlock("resource", t.Fields, draft.Value)
	block.Labels = []string{c.Addr.Type, c.Addr.Name}
	var ignored []string
	for _, path := range draft.ignored {
		if !slices.Contains(ignored, path.String()) {
			ignored = append(ignored, path.String())
		}
	}
	if len(ignored) > 0 {
		ignoring := hclgen.Attribute{Name: "ignore_changes", Expr: "[" + strings.Join(ignored, ", ") + "]"}
		block.Blocks = append(block.Blocks, hclgen.Block{Type: "lifecycle", Attributes: []hclgen.Attribute{ignoring}})
	}
	return block, nil
}

func printBlock(blockType string, fields []schema.Field, attrs value.Value) hclgen.Block {
	block := hclgen.Block{Type: blockType}
	for _, field := range fields {
		given := attrs.Attr(field.Name)
		switch {
		case given.IsNull():
		case field.Kind.IsBlock():
			for _, inner := range given.Items() {
				block.Blocks = append(block.Blocks, printBlock(field.Name, field.Fields, inner))
			}
		default:
			block.Attributes = append(block.Attributes, hclgen.Attribute{Name: field.Name, Expr: printValue(given)})
		}
	}
	return block
}

func printValue(v value.Value) string {
	if reference, is := strings.CutPrefix(v.Text(), referenceMark); is {
		return reference
	}
	if v.IsList() {
		items := make([]string, v.Len())
		for i, item := range v.Items() {
			items[i] = printValue(item)
		}
		if line := strings.Join(items, ", "); len(items) < 2 || len(line) <= maxListWidth {
			return "[" + line + "]"
		}
		return "[\n  " + strings.Join(items, ",\n  ") + ",\n]"
	}
	text, _ := hclgen.Value(value.ToCty(v, eval.AfterApply)) // A live value is known and unmarked.
	return text
}
