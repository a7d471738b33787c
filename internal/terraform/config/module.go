package config

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Module is the files of one directory, with override files merged in.
type Module struct {
	Dir   string
	Files []*File
	// Blocks holds every top-level block in the order written.
	Blocks []*Block
	Locals map[string]*hclsyntax.Attribute

	named map[blockName]*Block
}

type blockName struct{ blockType, first, second string }

// Variable returns a variable block, or nil.
func (m *Module) Variable(name string) *Block { return m.Named("variable", name, "") }

// Named returns the block with these labels, or nil. For a provider, second
// is the alias; for other blocks with one label it is empty.
func (m *Module) Named(blockType, first, second string) *Block {
	return m.named[blockName{blockType, first, second}]
}

// All returns the top-level blocks of one type.
func (m *Module) All(blockType string) []*Block {
	var blocks []*Block
	for _, block := range m.Blocks {
		if block.Type == blockType {
			blocks = append(blocks, block)
		}
	}
	return blocks
}

// ProviderType returns the provider behind a local name: the last part of its
// source address.
func (m *Module) ProviderType(local string) string {
	for _, settings := range m.All("terraform") {
		requirement, _ := settings.Child("required_providers").Expr(local).(*hclsyntax.ObjectConsExpr)
		if requirement == nil {
			continue
		}
		for _, item := range requirement.Items {
			if key, _ := constantText(item.KeyExpr); key == "source" {
				source, _ := constantText(item.ValueExpr)
				return source[strings.LastIndex(source, "/")+1:]
			}
		}
	}
	return local
}

// moduleFiles picks a directory's configuration files, override files last.
func moduleFiles(names []string, openTofu bool) []string {
	var primary, overrides []string
	for _, name := range names {
		plain := strings.TrimSuffix(name, ".json")
		switch extension := filepath.Ext(plain); {
		case strings.HasPrefix(name, "."):
			continue
		case extension == ".tofu" && openTofu:
		case extension != ".tf":
			continue
		case openTofu && slices.Contains(names, strings.TrimSuffix(plain, ".tf")+".tofu"+name[len(plain):]):
			continue
		}
		if IsOverride(name) {
			overrides = append(overrides, name)
		} else {
			primary = append(primary, name)
		}
	}
	return append(primary, overrides...)
}

// IsOverride reports whether a configuration file is merged over the others.
func IsOverride(path string) bool {
	name := strings.TrimSuffix(filepath.Base(path), ".json")
	name = strings.TrimSuffix(name, filepath.Ext(name))
	return name == "override" || strings.HasSuffix(name, "_override")
}

func loadModule(dir string, openTofu bool, src *source) (*Module, error) {
	names, err := src.list(dir)
	if err != nil {
		return nil, err
	}
	module := &Module{Dir: dir, Locals: map[string]*hclsyntax.Attribute{}, named: map[blockName]*Block{}}
	for _, name := range moduleFiles(names, openTofu) {
		file, err := src.parse(filepath.Join(dir, name), moduleFile)
		if err != nil {
			return nil, err
		}
		module.Files = append(module.Files, file)
		for _, block := range file.Body.Blocks {
			if err := module.add(block, IsOverride(name)); err != nil {
				return nil, err
			}
		}
	}
	return module, nil
}

func (m *Module) add(block *Block, override bool) error {
	labels, known := labelCounts[block.Type]
	switch {
	case !known:
		return nil
	case len(block.Labels) != labels:
		return errorAt(block.Header, "a %s block takes %d labels, not %d", block.Type, labels, len(block.Labels))
	case labels == 0:
		m.Blocks = append(m.Blocks, block)
		return m.addLocals(block, override)
	}
	name := blockName{blockType: block.Type, first: block.Labels[0]}
	if labels == 2 {
		name.second = block.Labels[1]
	} else if block.Type == "provider" {
		name.second, _ = block.Text("alias")
	}
	base := m.named[name]
	switch {
	case base == nil:
		// Parsed files are shared between Configs, and an override changes this copy.
		own := *block
		m.named[name], m.Blocks = &own, append(m.Blocks, &own)
	case override:
		*base = *merged(base, block)
	default:
		return errorAt(block.Header, "%s %q is already declared at %s:%d",
			block.Type, strings.Join(block.Labels, "."), base.Header.Filename, base.Header.Start.Line)
	}
	return nil
}

func (m *Module) addLocals(block *Block, override bool) error {
	if block.Type != "locals" {
		return nil
	}
	for _, local := range block.Attributes {
		if first := m.Locals[local.Name]; first != nil && !override {
			return errorAt(local.NameRange, "local.%s is already declared at %s:%d",
				local.Name, first.NameRange.Filename, first.NameRange.Start.Line)
		}
		m.Locals[local.Name] = local
	}
	return nil
}

// merged applies an override: each argument replaces its namesake, and nested
// blocks replace all of their type, except that lifecycle is merged too.
func merged(base, override *Block) *Block {
	result := *base
	result.Attributes = append(slices.DeleteFunc(slices.Clone(base.Attributes), func(attribute *hclsyntax.Attribute) bool {
		return override.Attribute(attribute.Name) != nil
	}), override.Attributes...)
	result.Blocks = slices.DeleteFunc(slices.Clone(base.Blocks), func(block *Block) bool {
		return slices.ContainsFunc(override.Blocks, func(other *Block) bool { return other.Generates() == block.Generates() })
	})
	for _, block := range override.Blocks {
		if lifecycle := base.Child("lifecycle"); block.Type == "lifecycle" && lifecycle != nil {
			block = merged(lifecycle, block)
		}
		result.Blocks = append(result.Blocks, block)
	}
	return &result
}
