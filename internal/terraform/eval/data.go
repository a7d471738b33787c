package eval

import (
	"slices"

	"gcedrift/internal/terraform/config"
)

// DataSources evaluates only the data sources of the wanted types, and what they refer to.
func DataSources(cfg *config.Config, resolver Resolver, isWanted func(dataType string) bool) []*Instance {
	r := newRun(cfg, resolver)
	instances := r.root.dataSources(func(block *config.Block) bool { return block.Type == "data" && isWanted(block.Labels[0]) })
	if r.refusal != nil {
		return nil
	}
	return instances
}

func (m *module) dataSources(isWanted func(*config.Block) bool) (instances []*Instance) {
	for _, block := range m.node.Module.Blocks {
		switch {
		case isWanted(block):
			instances = append(instances, m.resource(block).instances...)
		case block.Type == "module" && declares(m.node.Children[block.Labels[0]], isWanted):
			for _, child := range m.call(block).instances {
				instances = append(instances, child.dataSources(isWanted)...)
			}
		}
	}
	return instances
}

// declares reports whether a module, or one below it, has such a block.
func declares(top *config.Node, isWanted func(*config.Block) bool) (found bool) {
	top.Visit(func(node *config.Node) { found = found || slices.ContainsFunc(node.Module.Blocks, isWanted) })
	return found
}
