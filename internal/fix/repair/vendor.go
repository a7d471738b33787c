package repair

import (
	"fmt"

	"gcedrift/internal/fix/rewrite"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
)

// vendoring copies a downloaded module into the root, where it can be edited.
var vendoring = refactoring{
	blockFor: func(refusal Refusal) *config.Block {
		if refusal.edit == nil || !refusal.Finding.Instance.Body().Scope.Node().Downloaded {
			return nil
		}
		return downloadOf(refusal.Finding.Instance).Call
	},
	edit: func(request rewrite.Request, instances []*eval.Instance) ([]rewrite.File, map[addr.Instance]addr.Instance, []error) {
		var calls []*config.Node
		for _, instance := range instances {
			calls = append(calls, downloadOf(instance))
		}
		files, refusals := rewrite.Vendor(request.Config, request.Others, calls)
		return files, nil, refusals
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
