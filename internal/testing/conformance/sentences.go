package conformance

import (
	"regexp"
	"slices"
	"strings"

	"gcedrift/reconcile"
)

// The judge goes by the fields of a report. This file holds the few questions
// that no field answers, and that it must put to gcedrift's sentences.

const removal = "it is taken out of the configuration"

// removesBlock cannot go by the finding's kind: an attachment that is reported as deleted may be re-pointed.
func removesBlock(fix reconcile.Fix) bool { return slices.Contains(fix.Steps, removal) }

func leavesDiskToAttach(fix reconcile.Fix) bool {
	return strings.HasPrefix(fix.Remains, "one apply remains")
}

func announcesImportUpdate(fix reconcile.Fix) bool {
	return strings.Contains(fix.Remains, "after an import")
}

var outOfReach = regexp.MustCompile(`is downloaded from|is set by TF_VAR_|only a change in the cloud`)

// isOutOfReach holds when the fix lies in a downloaded module, the environment or the cloud.
func isOutOfReach(refusal reconcile.Refusal) bool { return outOfReach.MatchString(refusal.Reason) }
