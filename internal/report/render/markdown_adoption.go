package render

import (
	"bytes"
	"fmt"

	"gcedrift/internal/model/shell"
	"gcedrift/internal/report/render/markup"
	"gcedrift/reconcile"
)

// runbook writes an adoption as a page that another person can follow.
type runbook struct {
	out      *bytes.Buffer
	adoption *reconcile.Adoption
	options  Options
}

func (r runbook) write() {
	r.paragraph(joinPresent(" in ", "# Runbook: adopt drift", markup.Code(rootName(r.adoption.Root, r.adoption.Workspace))))
	r.paragraph("**" + adoptionVerdict(r.adoption, r.options.Outcome) + "**")
	if hasWork(r.adoption) {
		r.paragraph("These steps change configuration files and Terraform's state. They change nothing in the cloud.")
	}
	if len(r.adoption.Errors) > 0 {
		r.paragraph("## Could not be read")
		for _, problem := range r.adoption.Errors {
			r.out.WriteString("- " + markup.Markdown(problemText(problem)) + "\n")
		}
		r.out.WriteString("\n")
	}
	r.changes()
	r.refusals()
	if len(r.adoption.Warnings) > 0 {
		r.paragraph("## Warnings")
		r.out.WriteString(markdownAdvice(r.adoption.Warnings...))
	}
	if hasWork(r.adoption) {
		r.checks()
		r.backup()
		r.diffs()
		r.commands()
		r.verification()
		r.rollback()
	}
}

func (r runbook) paragraph(markdown string) { r.out.WriteString(markdown + "\n\n") }

func (r runbook) step(markdown string, commands ...string) {
	r.paragraph(markdown)
	r.out.WriteString(markup.ShellFence(commands...) + "\n")
}

func (r runbook) written() bool { return r.options.Outcome == Written }

func (r runbook) changes() {
	if len(r.adoption.Fixes) > 0 {
		r.paragraph("## What changed")
	}
	for _, fix := range r.adoption.Fixes {
		r.out.WriteString(markdownFinding(fix.Finding))
		if len(fix.Steps) > 0 {
			r.paragraph("The fix:")
			for _, step := range fix.Steps {
				r.out.WriteString("- " + markup.Markdown(step) + "\n")
			}
			r.out.WriteString("\n")
		}
	}
}

func (r runbook) refusals() {
	if len(r.adoption.Refusals) > 0 {
		r.paragraph("## Left for you")
	}
	for _, refusal := range r.adoption.Refusals {
		r.out.WriteString(markdownFinding(refusal.Finding))
		r.paragraph("**Not adopted:** " + markup.Markdown(refusal.Reason))
		r.out.WriteString(markdownAdvice(refusalAdvice(refusal)...))
	}
}

func (r runbook) checks() {
	r.paragraph("## 1. Checks before")
	r.paragraph("- [ ] The changes above are meant to stay. If not, `gcedrift revert` prints the commands that take them back.\n" +
		"- [ ] No person or pipeline applies this root until step 5 has passed.\n" +
		"- [ ] You are in the folder where this page was made, with the same credentials and variables, and the root is initialised.")
	if !r.written() {
		r.step("Rehearse with a real plan on a copy. This changes nothing:", r.options.adoptCommand(r.adoption.Root, r.adoption.Workspace)+" --verify")
	}
}

func (r runbook) backup() {
	r.paragraph("## 2. Backup")
	r.step("gcedrift saves the files, and its script saves the state, in `.gcedrift/` before either is changed. "+
		"For a copy of your own, which holds the state's secrets:",
		"(umask 077 && "+r.options.terraformCommand(r.adoption, "state", "pull")+` > "$HOME/before-adoption-$(date +%Y%m%dT%H%M%S).tfstate")`)
}

func (r runbook) diffs() {
	r.paragraph("## 3. Diff")
	switch {
	case len(r.adoption.Files) == 0:
		r.paragraph("No file changes.")
	case r.written():
		r.paragraph("These edits are already made.")
	default:
		r.paragraph("Review these edits. The next step makes them.")
	}
	if len(r.adoption.Files) > 0 && !isHere(r.adoption.DiffBase) {
		r.paragraph("Paths start from " + markup.Code(r.adoption.DiffBase) + ".")
	}
	for _, file := range r.adoption.Files {
		diff, caveat := showDiff(file)
		if caveat != "" {
			r.paragraph(markup.Markdown(caveat))
		}
		r.out.WriteString(markup.Fence("diff", diff) + "\n")
	}
}

func (r runbook) commands() {
	r.paragraph("## 4. Commands")
	commands := r.adoption.Commands
	switch {
	case !r.written() && len(commands) == 0:
		r.step("Make the edits. The state needs no change.", writeCommand(r.adoption, r.options))
	case !r.written():
		r.step("Make the edits and change the state. The script stops at the first error, and is safe to run twice.", writeCommand(r.adoption, r.options))
		r.step("For review, the script does this:", commands...)
	case len(commands) == 0:
		r.paragraph("The state needs no change.")
	case r.options.Script == "":
		r.step("With the edits in place, change the state:", commands...)
	default:
		r.step("With the edits in place, run the script. It stops at the first error, and is safe to run twice.", shell.Command{"sh", operand(r.options.Script)}.String())
		r.step("For review, the script does this:", commands...)
	}
}

func (r runbook) verification() {
	r.paragraph("## 5. Verification")
	expected := "The plan must not touch the adopted resources. Without unapplied edits of your own, it says `No changes`."
	if anythingRemains(r.adoption) || len(r.adoption.Refusals) > 0 {
		expected = "The plan must not touch the adopted resources, except as listed below."
	}
	r.step(expected, r.options.planCommand(r.adoption))
	var remains bytes.Buffer
	for _, fix := range r.adoption.Fixes {
		if fix.Remains != "" {
			fmt.Fprintf(&remains, "- %s: %s\n", markup.Code(subject(fix.Finding)), markup.Markdown(fix.Remains))
		}
	}
	for _, refusal := range r.adoption.Refusals {
		fmt.Fprintf(&remains, "- %s is not adopted. **Settle it before any apply.** %s\n", markup.Code(subject(refusal.Finding)), markup.Markdown(refusal.Finding.Effect))
	}
	if remains.Len() > 0 {
		r.out.WriteString(remains.String() + "\n")
	}
	if len(r.adoption.Files) > 0 {
		r.paragraph("Then commit the edits. An apply from a checkout without them would undo the adoption.")
	}
}

func (r runbook) rollback() {
	r.paragraph("## 6. Rollback")
	r.step("In the checkout where the edits were made, this restores both the files and the state, or neither. "+
		"It refuses to overwrite later work. The drift is then back, so do not apply.", gcedriftCommand("undo", r.adoption.Root).String())
}
