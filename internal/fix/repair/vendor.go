package repair

import (
	"fmt"

	"gcedrift/internal/fix/rewrite"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
	"gcedrift/internal/terraform/repo"
)

// vendoring copies a downloaded module into the root, where it can be edited.
var vendoring = refactoring{
	blockFor: func(refusal Refusal) *config.Block {
		if refusal.edit == nil || !refusal.Finding.Instance.Body().Scope.Node().Downloaded {
			return nil
		}
		return downloadOf(refusal.Finding.Instance).Call
	},
	edit: func(cfg *config.Config, others *repo.Others, instances []*eval.Instance) ([]rewrite.File, []error) {
		var calls []*config.Node
		for _, instance := range instances {
			calls = append(calls, downloadOf(instance))
		}
		return rewrite.Vendor(cfg, others, calls)
	},
	failed: "a copy of the module does not help",
	note: func(instance *eval.Instance) string {
		return downloadOf(instance).Call.Address() + " now calls a copy of its module"
	},
	warning: func(instance *eval.Instance) string {
		return fmt.Sprintf("%s gets no more releases of its module, and every other checkout of this root needs terraform init",
			downloadOf(instance).Call.Address())
	},
	installs: true,
}

func downloadOf(instance *eval.Instance) *config.Node { return instance.Body().Scope.Node().Download() }
