package render

import (
	"strings"

	"gcedrift/internal/report/render/markup"
	"gcedrift/reconcile"
)

// adoptionRunbook is an adoption as a Markdown page that another person can follow.
func adoptionRunbook(adoption *reconcile.Adoption, options Options) document {
	r := &runbookDraft{adoption: adoption, options: options, written: options.Outcome == Written}
	r.say(joinPresent(" in ", "# Runbook: adopt drift", markup.Code(adoptionSite(adoption).name())))
	r.add(conclusion{sentence: adoptionVerdict(adoption, options.Outcome)})
	if hasWork(adoption) && !options.Declarative {
		r.say("These steps change configuration files and Terraform's state. They change nothing in the cloud.")
	}
	r.add(problems(each(adoption.Errors, problemText)))
	r.findings()
	if hasWork(adoption) && options.Declarative {
		r.pullRequest()
	} else if hasWork(adoption) {
		r.checks()
		r.backup()
		r.diffs()
		r.commands()
		r.verification()
		r.rollback()
	}
	return r.document
}

type runbookDraft struct {
	document
	adoption *reconcile.Adoption
	options  Options
	written  bool
}

func (r *runbookDraft) say(markdown string, run ...string) { r.add(prose(markdown), commands(run)) }

func (r *runbookDraft) findings() {
	if len(r.adoption.Fixes) > 0 {
		r.say("## What changed")
	}
	for _, fix := range r.adoption.Fixes {
		r.add(cardOf(fix.Finding))
		if len(fix.Steps) > 0 {
			r.add(prose("The fix:"), bullets(fix.Steps))
		}
	}
	if len(r.adoption.Refusals) > 0 {
		r.say("## Left for you")
	}
	for _, refusal := range r.adoption.Refusals {
		r.add(cardOf(refusal.Finding), prose("**Not adopted:** "+markup.Markdown(refusal.Reason)))
		for _, advice := range refusalAdvice(refusal) {
			r.add(paragraph(advice.Text), commands(advice.Commands))
		}
	}
	shown := append(each(r.adoption.Fixes, func(fix reconcile.Fix) reconcile.Finding { return fix.Finding }),
		each(r.adoption.Refusals, func(refusal reconcile.Refusal) reconcile.Finding { return refusal.Finding })...)
	for _, note := range historyNotes(shown) {
		r.add(paragraph(note))
	}
	if len(r.adoption.Warnings) > 0 {
		r.add(heading("Warnings"), warnings(r.adoption.Warnings))
	}
}

// pullRequest takes the place of all the steps where files alone make the adoption.
func (r *runbookDraft) pullRequest() {
	r.add(heading("Diff"), diffs{r.adoption.DiffBase, r.adoption.Files}, heading("Next"))
	if !r.written {
		r.say("Make the edits:", writeCommand(r.adoption, r.options))
	}
	r.say("Merge the edits, then plan and apply as usual. There is no state command to run. "+
		"The plan must create and destroy none of the adopted resources.", r.options.planCommand(r.adoption))
	if len(r.adoption.Refusals) > 0 {
		r.say("**Settle what is left for you before any apply.**")
	}
}

func (r *runbookDraft) checks() {
	r.say("## 1. Checks before")
	r.say("- [ ] The changes above are meant to stay. If not, `gcedrift revert` prints the commands that take them back.\n" +
		"- [ ] No person or pipeline applies this root until step 5 has passed.\n" +
		"- [ ] You are in the folder where this page was made, with the same credentials and variables, and the root is initialised.")
	if !r.written {
		r.say("Rehearse with a real plan on a copy. This changes nothing:",
			r.options.adoptCommand(adoptionSite(r.adoption))+" --verify")
	}
}

func (r *runbookDraft) backup() {
	r.say("## 2. Backup")
	pull := r.options.terraformCommand(r.adoption, "state", "pull")
	r.say("gcedrift saves the files, and its script saves the state, in `.gcedrift/` before either is changed. "+
		"For a copy of your own, which holds the state's secrets:",
		"(umask 077 && "+pull+` > "$HOME/before-adoption-$(date +%Y%m%dT%H%M%S).tfstate")`)
}

func (r *runbookDraft) diffs() {
	r.say("## 3. Diff")
	switch {
	case len(r.adoption.Files) == 0:
		r.say("No file changes.")
	case r.written:
		r.say("These edits are already made.")
	default:
		r.say("Review these edits. The next step makes them.")
	}
	r.add(diffs{r.adoption.DiffBase, r.adoption.Files})
}

func (r *runbookDraft) commands() {
	r.say("## 4. Commands")
	commands := r.adoption.Commands
	switch {
	case !r.written && len(commands) == 0:
		r.say("Make the edits. The state needs no change.", writeCommand(r.adoption, r.options))
	case !r.written:
		r.say("Make the edits and change the state. The script stops at the first error, and is safe to run twice.",
			writeCommand(r.adoption, r.options))
		r.say("For review, the script does this:", commands...)
	case len(commands) == 0:
		r.say("The state needs no change.")
	case r.options.Script == "":
		r.say("With the edits in place, change the state:", commands...)
	default:
		r.say("With the edits in place, run the script. It stops at the first error, and is safe to run twice.", r.options.scriptCommand())
		r.say("For review, the script does this:", commands...)
	}
}

func (r *runbookDraft) verification() {
	r.say("## 5. Verification")
	var remains []string
	for _, fix := range r.adoption.Fixes {
		if fix.Remains != "" {
			remains = append(remains, "- "+markup.Code(resourceName(fix.Finding))+": "+markup.Markdown(fix.Remains))
		}
	}
	for _, refusal := range r.adoption.Refusals {
		name, effect := markup.Code(resourceName(refusal.Finding)), markup.Markdown(refusal.Finding.Effect)
		remains = append(remains, "- "+name+" is not adopted. **Settle it before any apply.** "+effect)
	}
	plan := r.options.planCommand(r.adoption)
	if len(remains) == 0 {
		r.say("The plan must not touch the adopted resources. Without unapplied edits of your own, it says `No changes`.", plan)
	} else {
		r.say("The plan must not touch the adopted resources, except as listed below.", plan)
		r.say(strings.Join(remains, "\n"))
	}
	if len(r.adoption.Files) > 0 {
		r.say("Then commit the edits. An apply from a checkout without them would undo the adoption.")
	}
}

func (r *runbookDraft) rollback() {
	r.say("## 6. Rollback")
	r.say("In the checkout where the edits were made, this restores both the files and the state, or neither. "+
		"It refuses to overwrite later work. The drift is then back, so do not apply.", gcedriftCommand("undo", r.adoption.Root).String())
}
