// Package render writes a report or an adoption for people and for programs.
// In every format, text from the cloud or the configuration stays text.
package render

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/shell"
	"gcedrift/internal/report/render/markup"
	"gcedrift/internal/terraform/byhand"
	"gcedrift/reconcile"
)

// ReportFormats lists the formats that Report takes.
func ReportFormats() []string {
	return []string{"text", "json", "markdown", "html", "sarif", "prometheus", "chat"}
}

// Formats lists the formats that Adoption, Guard and Revert take.
func Formats() []string { return []string{"text", "json", "markdown"} }

// Outcome is what became of an adoption's edits.
type Outcome int

const (
	// Preview means that no write was asked for.
	Preview Outcome = iota
	// Written means that the files are edited and the commands are still to run.
	Written
	// Refused means that nothing was written, because something is left over.
	Refused
	// Rehearsing means that --verify or --apply goes on, and says what is next.
	Rehearsing
)

// Options are what the output needs beyond the data. The zero value works.
type Options struct {
	// Planned means that a real plan was asked for.
	Planned bool
	Color   bool
	// AdoptCommand gives the shell line that previews a root's adoption with
	// this run's inputs, such as "gcedrift adopt infra --var-file prod.tfvars".
	// Flags such as --write are appended to it.
	AdoptCommand func(Site) string
	// Terraform is how an adoption's next steps run it.
	Terraform byhand.Terraform
	// Declarative means that an adoption is finished by a plan and an apply.
	Declarative bool
	// Targeted means that an adoption has looked at some resources only.
	Targeted bool
	// PlanArguments follow "plan" there, such as -var-file=prod.tfvars.
	PlanArguments []string
	Outcome       Outcome
	// Script is the file that the adoption's commands were written to, if any.
	Script string
	// Notes are remarks on a scan that do not change its exit code, such as an expired rule.
	Notes   []diag.Diagnostic
	Version string
	Now     time.Time
	// RepositoryTop is the folder that SARIF's paths start from; by default,
	// the working directory.
	RepositoryTop string
}

// Report writes the result of a scan.
func Report(w io.Writer, format string, report *reconcile.Report, options Options) error {
	var out bytes.Buffer
	switch format {
	case "json":
		notes, codes := diag.Split(options.Notes)
		return JSON(w, reportDocument{reportWithLists(*report), notes, codes})
	case "html":
		if err := htmlReport(&out, report, options); err != nil {
			return err
		}
	case "sarif":
		return JSON(w, sarifReport(report, options))
	case "chat":
		return JSON(w, chatReport(report, options))
	case "prometheus":
		prometheusReport(&out, report, options)
	default:
		return writeAs(w, format, ReportFormats(), report, scanDocument, options)
	}
	_, err := out.WriteTo(w)
	return err
}

// Adoption writes an adoption. Its text form is also a patch for git apply.
func Adoption(w io.Writer, format string, adoption *reconcile.Adoption, options Options) error {
	build := adoptionSummary
	if format == "markdown" {
		build = adoptionRunbook
	}
	return writeAs(w, format, Formats(), new(adoptionWithLists(*adoption)), build, options)
}

// writeAs writes a result as JSON, or its document as text or Markdown.
func writeAs[T any](w io.Writer, format string, known []string, result T, build func(T, Options) document, options Options) error {
	var out bytes.Buffer
	switch format {
	case "json":
		return JSON(w, result)
	case "text":
		for _, b := range build(result, options) {
			b.text(terminal{markup.Color(options.Color), &out})
		}
	case "markdown":
		for _, b := range build(result, options) {
			b.markdown(markdownPage{&out})
		}
	default:
		return fmt.Errorf("unknown format %q: use one of %s", format, strings.Join(known, ", "))
	}
	_, err := out.WriteTo(w)
	return err
}

func (o Options) adoptCommand(at Site) string {
	if o.AdoptCommand != nil {
		return o.AdoptCommand(at)
	}
	command := gcedriftCommand("adopt", at.Dir)
	if at.Environment != "" {
		command = append(command, "--environment", at.Environment)
	} else if !isDefault(at.Workspace) {
		command = append(command, "--workspace", at.Workspace)
	}
	return command.String()
}

func gcedriftCommand(verb, dir string) shell.Command {
	if isHere(dir) {
		return shell.Command{"gcedrift", verb}
	}
	return shell.Command{"gcedrift", verb, operand(dir)}
}

// terraformCommand runs Terraform on the adoption's root and state.
func (o Options) terraformCommand(adoption *reconcile.Adoption, arguments ...string) string {
	hand := o.Terraform
	if hand.Program, hand.Dir = cmp.Or(hand.Program, "terraform"), adoption.Root; !isDefault(adoption.Workspace) {
		hand.Workspace = adoption.Workspace
	}
	return hand.Line(arguments...)
}

func (o Options) planCommand(adoption *reconcile.Adoption) string {
	return o.terraformCommand(adoption, append([]string{"plan"}, o.PlanArguments...)...)
}

func (o Options) scriptCommand() string { return shell.Command{"sh", operand(o.Script)}.String() }

// operand keeps a path from being read as an option.
func operand(path string) string {
	if strings.HasPrefix(path, "-") {
		return "./" + path
	}
	return path
}

func isHere(dir string) bool { return dir == "" || dir == "." }

func isDefault(workspace string) bool { return workspace == "" || workspace == "default" }
