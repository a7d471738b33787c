package reconcile

import (
	"regexp"
	"slices"
	"strings"

	"gcedrift/internal/apply/journal"
	"gcedrift/internal/load/survey"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/stateop"
	"gcedrift/internal/terraform/legacy"
)

// checkLegacy refuses the options that Terraform 0.11 has no means for.
func (o AdoptOptions) checkLegacy(root *survey.Root) error {
	const leaveOut = "leave it out"
	switch {
	case o.Declarative:
		return root.NotOnLegacy("--declarative", leaveOut)
	case o.ImportBlocks:
		return root.NotOnLegacy("--import-blocks", leaveOut)
	case o.Reimport:
		return root.NotOnLegacy("--reimport", "leave it out, so that the state entries are re-pointed")
	case o.KeepImage:
		return root.NotOnLegacy("--keep-image", "leave it out, since an ignored image leaves a lasting update there")
	case o.VendorModules:
		return root.NotOnLegacy("--vendor-modules", "copy the module into this root by hand, and run `terraform get`")
	case o.Unmanaged:
		return root.NotOnLegacy("--unmanaged", "write the blocks by hand, and run `terraform import`")
	case o.RemoveDeleted:
		return root.NotOnLegacy("--remove-deleted", "take the blocks out by hand")
	}
	return nil
}

// laterMeans is a clause of advice that offers what checkLegacy refuses, or what Terraform 0.11 lacks.
var laterMeans = regexp.MustCompile(`(; | or |\. Or )[^;]*(--remove-deleted|--vendor-modules|--keep-image|a moved block)[^;]*`)

// withoutLaterMeans leaves in a piece of advice only what works in the root.
func withoutLaterMeans(root *survey.Root, advice string) string {
	if !root.IsLegacy {
		return advice
	}
	return strings.ReplaceAll(laterMeans.ReplaceAllString(advice, ""), "terraform apply -refresh-only", "terraform refresh")
}

// respellForLegacy gives imports the ids that provider 2 takes, and also names
// each first instance as a plan of Terraform 0.11 does where the count is 1.
func respellForLegacy(change *journal.Change) {
	change.Steps = slices.Clone(change.Steps)
	for i, step := range change.Steps {
		if address, err := addr.Parse(step.Address); err == nil && step.Kind == stateop.Import {
			change.Steps[i].To = legacy.ImportID(address.Type, step.To)
		}
	}
	for _, addresses := range []*[]string{&change.Adopted, &change.StateOnly, &change.PendingApply, &change.Reached} {
		for _, address := range *addresses {
			if block, isFirst := strings.CutSuffix(address, "[0]"); isFirst {
				*addresses = append(*addresses, block)
			}
		}
	}
}
