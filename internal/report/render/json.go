package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"

	"gcedrift/internal/model/diag"
	"gcedrift/internal/report/render/markup"
	"gcedrift/reconcile"
)

// reportDocument is what scan prints as JSON.
type reportDocument struct {
	reconcile.Report
	Notes     []string    `json:"notes,omitempty"`
	NoteCodes []diag.Code `json:"note_codes,omitempty"`
}

// JSON writes a document as indented JSON that is also safe on a terminal.
func JSON[Document any](w io.Writer, document Document) error {
	var encoded, out bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(document); err != nil {
		return err
	}
	// The encoder leaves DEL, C1 controls and bidi overrides bare in strings.
	for _, r := range encoded.String() {
		if r != '\n' && markup.Unsafe(r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	_, err := out.WriteTo(w)
	return err
}

// list makes a copy that encodes as [], never as null.
func list[T any](items []T) []T { return append([]T{}, items...) }

func findingsWithLists(findings []reconcile.Finding) []reconcile.Finding {
	findings = list(findings)
	for i := range findings {
		findings[i].Attributes = list(findings[i].Attributes)
	}
	return findings
}

func reportWithLists(report reconcile.Report) reconcile.Report {
	report.Roots, report.NotChecked, report.Errors = list(report.Roots), list(report.NotChecked), list(report.Errors)
	report.Findings = findingsWithLists(report.Findings)
	report.Ignored = findingsWithLists(report.Ignored)
	report.Resolved = findingsWithLists(report.Resolved)
	return report
}

func adoptionWithLists(adoption reconcile.Adoption) reconcile.Adoption {
	adoption.Fixes, adoption.Refusals, adoption.Files = list(adoption.Fixes), list(adoption.Refusals), list(adoption.Files)
	adoption.Commands, adoption.Warnings, adoption.Errors = list(adoption.Commands), list(adoption.Warnings), list(adoption.Errors)
	for i := range adoption.Fixes {
		fix := &adoption.Fixes[i]
		fix.Steps, fix.Finding.Attributes = list(fix.Steps), list(fix.Finding.Attributes)
	}
	for i := range adoption.Refusals {
		refusal := &adoption.Refusals[i]
		refusal.Advice, refusal.Finding.Attributes = list(refusal.Advice), list(refusal.Finding.Attributes)
	}
	return adoption
}
