package eval

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/config"
)

// Provider is one configuration of a provider, shared by all that use it.
type Provider struct {
	// Name is the provider's type, such as "google", whatever its local name.
	Name, Alias string
	// Args is empty, not nil, when no block configures the provider.
	Args map[string]cty.Value

	body Body
}

// Body is the provider block. Its Block is nil if there is none.
func (p *Provider) Body() Body { return p.body }

// providerName is a reference such as google.west, with OpenTofu's instance key.
type providerName struct {
	local, alias string
	key          addr.Key
}

// Providers evaluates only the provider blocks. References to resources are
// unknown.
func Providers(cfg *config.Config) []*Provider {
	r := newRun(cfg, nil)
	r.skipResources = true
	r.root.allProviders()
	return r.result.Providers
}

func (m *module) allProviders() {
	for _, block := range m.node.Module.All("provider") {
		m.declaredProviders(block)
	}
	for _, block := range m.node.Module.All("module") {
		configures := false
		m.node.Children[block.Labels[0]].Visit(func(node *config.Node) {
			configures = configures || len(node.Module.All("provider")) > 0
		})
		if configures {
			for _, child := range m.call(block).instances {
				child.allProviders()
			}
		}
	}
}

// declaredProviders evaluates a provider block, once.
func (m *module) declaredProviders(block *config.Block) {
	name := providerName{local: block.Labels[0]}
	name.alias, _ = block.Text("alias")
	if m.caller != nil && isProxy(block) {
		return
	}
	if _, started := m.values[block]; started {
		return
	}
	m.values[block] = nil
	for _, each := range m.scope.expand(block).repetitions {
		name.key = each.key
		provider := m.addProvider(name)
		provider.body = Body{Block: block, Scope: each.scope}
		provider.Args = each.scope.arguments(block, providerMeta)
	}
}

// isProxy reports whether a block only makes room for the caller's provider.
func isProxy(block *config.Block) bool {
	for _, attribute := range block.Attributes {
		if attribute.Name != "alias" && attribute.Name != "version" {
			return false
		}
	}
	return len(block.Blocks) == 0
}

func (m *module) addProvider(name providerName) *Provider {
	provider := &Provider{Name: m.node.Module.ProviderType(name.local), Alias: name.alias, Args: map[string]cty.Value{}}
	m.providers[name] = provider
	m.run.result.Providers = append(m.run.result.Providers, provider)
	return provider
}

func (s *Scope) providerOf(resource *config.Block) *Provider {
	if expr := resource.Expr("provider"); expr != nil {
		return s.module.provider(s.providerName(expr))
	}
	return s.module.provider(providerName{local: impliedProvider(resource)})
}

func impliedProvider(resource *config.Block) string {
	local, _, _ := strings.Cut(resource.Labels[0], "_")
	return local
}

func (s *Scope) providerName(expr hclsyntax.Expression) providerName {
	if key, ok := expr.(*hclsyntax.ObjectConsKeyExpr); ok {
		expr = key.Wrapped
	}
	traversal, _ := s.address(config.Static(expr))
	return providerNameOf(traversal)
}

func providerNameOf(traversal hcl.Traversal) providerName {
	path := append(pathOf(traversal), make(addr.Path, 3)...)
	return providerName{local: path[0].Name, alias: path[1].Name, key: path[2].Key}
}

func (m *module) provider(name providerName) *Provider {
	if block := m.node.Module.Named("provider", name.local, name.alias); block != nil {
		m.declaredProviders(block)
	}
	if provider := m.providers[name]; provider != nil {
		return provider
	}
	if m.caller != nil {
		m.providers[name] = m.caller.module.provider(m.passed(name))
		return m.providers[name]
	}
	provider := m.addProvider(name)
	if name.alias != "" {
		// The block or its instance is missing, so no default may stand in.
		provider.Args = map[string]cty.Value{"project": cty.DynamicVal, "region": cty.DynamicVal, "zone": cty.DynamicVal}
	}
	return provider
}

// passed returns the caller's name for one of this module's providers.
func (m *module) passed(name providerName) providerName {
	if passed, ok := m.node.Call.Expr("providers").(*hclsyntax.ObjectConsExpr); ok {
		for _, item := range passed.Items {
			if m.caller.providerName(item.KeyExpr) == name {
				return m.caller.providerName(item.ValueExpr)
			}
		}
	}
	name.local = m.node.Module.ProviderType(name.local)
	for _, block := range m.node.Parent.Module.All("provider") {
		if m.node.Parent.Module.ProviderType(block.Labels[0]) == name.local {
			name.local = block.Labels[0]
			break
		}
	}
	return name
}
