package repair

import (
	"fmt"

	"gcedrift/internal/fix/rewrite"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
)

// splitting gives an instance of a downloaded module a call of its own, whose inputs then reach nothing else.
var splitting = refactoring{
	blockFor: func(refusal Refusal) *config.Block {
		if refusal.edit == nil || !refusal.edit.SharesCall {
			return nil
		}
		return downloadOf(refusal.Finding.Instance).Call
	},
	edit:   rewrite.Split,
	failed: "a call of its own is no clean way",
	note: func(instance *eval.Instance) string {
		return fmt.Sprintf("it is split from %s into a call of its own, with a moved block", downloadOf(instance).Call.Address())
	},
	warning: func(instance *eval.Instance) string {
		return fmt.Sprintf("%s now has a copy for %s; keep the two in step, and run terraform init in every other checkout",
			downloadOf(instance).Call.Address(), instance.Addr)
	},
	installs: true,
}
