package drift

import (
	"fmt"
	"slices"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/shell"
	"gcedrift/internal/resource/gce"
	"gcedrift/internal/resource/schema"
)

// An object in a zone that is down may be sound, so no evidence shows that it has been
// replaced. Its likely replacements are shown, and only the operator's word binds one.

const outageEffect = "cannot run, because the provider fails on reading it"

func (s *Resource) isInDownZone() bool {
	return s.Presence == Unread && s.Entry != nil && s.cloud.IsZoneDown(s.Type.Owner(s.ID))
}

// judgeOutage is nil if nothing looks like a replacement.
func (f *Finding) judgeOutage(became *searchResult) *Finding {
	if became == nil {
		return nil
	}
	likely := slices.DeleteFunc(slices.Clone(became.nearMisses), func(c *candidate) bool {
		return f.Type.Part == nil && c.weight < schema.Hint
	})
	if len(likely) == 0 {
		return nil
	}
	f.Kind, f.Severity, f.Effect = Conflict, Change, outageEffect
	if f.Type.Stateful {
		f.Severity = Outage
	}
	f.Summary = fmt.Sprintf("%s is in %s, which is down, and may have been replaced", f.title(), cloud.ParseID(f.Type.Owner(f.ID)).Place)
	advice := diag.Advice{Text: "if this is its replacement, say so by adding it to scan and adopt"}
	if len(likely) > 1 {
		advice.Text = "if one of these is its replacement, say so by adding it to scan and adopt"
	}
	for _, c := range likely[:min(len(likely), maxNearMisses)] {
		f.Evidence = append(f.Evidence, c.describe())
		advice.Commands = append(advice.Commands, matchFlag(f.Addr, c.id))
	}
	f.Advice = []diag.Advice{advice}
	return f
}

// cautionOfReturn tells what becomes of the original of a match, once its zone is back.
func (f *Finding) cautionOfReturn() {
	if f.Effect = outageEffect; f.Type.Part != nil {
		return
	}
	caution := diag.Newf(diag.ZoneDown, "%s could not be read, and may come back with its zone; Terraform will no longer manage it", f.ID)
	if f.Type.Role == schema.VM {
		caution.Advice = []diag.Advice{{
			Text:     "it may then run beside its replacement, so stop it as soon as the zone answers:",
			Commands: []shell.Command{gce.StopCommand(f.ID, f.State().Attr("scratch_disk").Len() > 0)},
		}}
	}
	f.Cautions = append(f.Cautions, caution)
}
