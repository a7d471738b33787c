package eval

import (
	"fmt"

	"gcedrift/internal/config"
)

// FailedChecks names the variable validations and resource preconditions that
// do not hold, each of which would stop a plan.
func (r *Result) FailedChecks() []string {
	failed := r.run.root.failedValidations()
	for _, instance := range r.Instances {
		if lifecycle := instance.resource.block.Child("lifecycle"); lifecycle != nil {
			failed = append(failed, instance.scope.failed(lifecycle, "precondition", instance.Addr.String())...)
		}
	}
	return failed
}

func (m *module) failedValidations() []string {
	var failed []string
	for _, block := range m.node.Module.Blocks {
		switch block.Type {
		case "variable":
			name := "var." + block.Labels[0]
			if m.addr != "" {
				name += " in " + string(m.addr)
			}
			failed = append(failed, m.scope.failed(block, "validation", name)...)
		case "module":
			for _, child := range m.call(block).instances {
				failed = append(failed, child.failedValidations()...)
			}
		}
	}
	return failed
}

func (s *Scope) failed(parent *config.Block, blockType, owner string) []string {
	var failed []string
	for i, check := range parent.Blocks {
		if condition := check.Expr("condition"); check.Type == blockType && condition != nil {
			value, ok := s.Try(condition)
			if holds, _ := textOf(value); !ok || holds == "false" {
				failed = append(failed, fmt.Sprintf("%s %d of %s", blockType, i+1, owner))
			}
		}
	}
	return failed
}
