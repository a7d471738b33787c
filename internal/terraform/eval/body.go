package eval

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/terraform/config"
)

// These names belong to the language, not to the provider.
var (
	resourceMeta = []string{"count", "for_each", "provider", "depends_on", "lifecycle", "provisioner", "connection"}
	providerMeta = []string{"alias", "version", "for_each"}
)

// Body is a block as one instance sees it.
type Body struct {
	// Block holds the arguments: for a generated block, the content.
	Block *config.Block
	Scope *Scope
	// Dynamic is the block that generated this one, or nil.
	Dynamic *config.Block
}

// arguments evaluates a block. Nested blocks become tuples of objects.
func (s *Scope) arguments(block *config.Block, meta []string) map[string]cty.Value {
	args := make(map[string]cty.Value, len(block.Attributes)+len(block.Blocks))
	for _, attribute := range block.Attributes {
		if !slices.Contains(meta, attribute.Name) {
			args[attribute.Name] = s.module.run.paid(s.value(attribute.Expr), attribute.SrcRange)
		}
	}
	for _, child := range block.Blocks {
		name := child.Generates()
		if _, done := args[name]; !done && !slices.Contains(meta, name) {
			args[name] = Body{Block: block, Scope: s}.nestedValue(name)
		}
	}
	return args
}

// nestedBlocks names the blocks of one type within another.
type nestedBlocks struct {
	parent    *config.Block
	blockType string
}

// nestedValue is shared by the repetitions of a block wherever it cannot differ
// among them, since a fleet's arguments would otherwise fill the memory.
func (b Body) nestedValue(blockType string) cty.Value {
	shared, key := b.Scope.module.shared, nestedBlocks{b.Block, blockType}
	if value, ok := shared[key]; ok {
		return value
	}
	value := b.evaluateNested(blockType)
	varies := func(child *config.Block) bool { return child.Generates() == blockType && b.Scope.varies(child) }
	if !slices.ContainsFunc(b.Block.Blocks, varies) {
		shared[key] = value
	}
	return value
}

// varies reports whether a block may depend on the repetition.
func (s *Scope) varies(block *config.Block) bool {
	isBound := func(u *use) bool {
		_, bound := s.names[u.root]
		return bound
	}
	return block.IsDynamic() || slices.ContainsFunc(block.Blocks, s.varies) ||
		slices.ContainsFunc(block.Attributes, func(a *hclsyntax.Attribute) bool {
			return slices.ContainsFunc(s.module.run.usesOf(a.Expr), isBound)
		})
}

func (b Body) evaluateNested(blockType string) cty.Value {
	bodies, unknown := b.nested(blockType)
	if unknown != nil {
		return *unknown
	}
	objects := make([]cty.Value, len(bodies))
	for i, body := range bodies {
		objects[i] = cty.ObjectVal(body.Scope.arguments(body.Block, nil))
	}
	return cty.TupleVal(objects)
}

// Nested returns the blocks of one type, static and generated, and whether
// they are known.
func (b Body) Nested(blockType string) ([]Body, bool) {
	bodies, unknown := b.nested(blockType)
	return bodies, unknown == nil
}

func (b Body) nested(blockType string) (bodies []Body, unknown *cty.Value) {
	for _, child := range b.Block.Blocks {
		switch {
		case child.Generates() != blockType:
		case !child.IsDynamic():
			bodies = append(bodies, Body{Block: child, Scope: b.Scope})
		default:
			scopes, unknown := b.Scope.generate(child)
			if unknown != nil {
				return nil, unknown
			}
			for _, scope := range scopes {
				bodies = append(bodies, Body{Block: child.Child("content"), Scope: scope, Dynamic: child})
			}
		}
	}
	return bodies, nil
}

// Iterator is the name that a dynamic block binds.
func Iterator(dynamic *config.Block) string {
	if expr := dynamic.Expr("iterator"); expr != nil {
		return hcl.ExprAsKeyword(config.Static(expr))
	}
	return dynamic.Generates()
}

func (s *Scope) generate(dynamic *config.Block) (scopes []*Scope, unknown *cty.Value) {
	run, expr := s.module.run, dynamic.Expr("for_each")
	if expr == nil || dynamic.Child("content") == nil {
		run.problem(dynamic.Header, "Invalid dynamic block", "A dynamic block needs for_each and content.")
		return nil, new(cty.DynamicVal)
	}
	collection, marks := s.value(expr).Unmark()
	if !hasKnownKeys(collection) {
		return nil, new(cty.DynamicVal.WithMarks(marks))
	}
	if collection.IsNull() || !collection.CanIterateElements() {
		run.problem(expr.Range(), "Invalid dynamic block", "The for_each must be a collection.")
		return nil, new(cty.DynamicVal)
	}
	scopes, err := s.iterate(Iterator(dynamic), expr, collection, marks)
	if err != nil {
		run.problem(expr.Range(), "Invalid dynamic block", "The for_each %s.", err)
		return nil, new(cty.DynamicVal)
	}
	return scopes, nil
}
