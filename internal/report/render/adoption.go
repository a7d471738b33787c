package render

import (
	"fmt"
	"strings"

	"gcedrift/internal/model/shell"
	"gcedrift/internal/report/render/markup"
	"gcedrift/reconcile"
)

// adoptionSummary is an adoption on a terminal. Markdown has adoptionRunbook.
func adoptionSummary(adoption *reconcile.Adoption, options Options) document {
	var d document
	for _, fix := range adoption.Fixes {
		c := card{headline: headlineOf(fix.Finding), fields: []field{labelled("fix", fix.Steps...), labelled("remains", fix.Remains)}}
		c.word, c.color = "adopt", markup.Green
		d.add(c)
	}
	d.add(diffs{adoption.DiffBase, adoption.Files})
	if len(adoption.Commands) > 0 {
		title := heading("Commands to run")
		if len(adoption.Files) > 0 {
			title += " once the files are edited"
		}
		d.add(title, commands(adoption.Commands), prose(""))
	}
	for _, refusal := range adoption.Refusals {
		c := cardOf(refusal.Finding)
		c.word, c.color, c.advice = "left for you", markup.Red, refusalAdvice(refusal)
		c.fields = append(consequences(refusal.Finding), labelled("why", refusal.Reason), labelled("evidence", refusal.Finding.Evidence...))
		d.add(c)
	}
	d.add(warnings(adoption.Warnings), problems(each(adoption.Errors, problemText)))
	d.add(conclusion{sentence: adoptionVerdict(adoption, options.Outcome)})
	return append(d, nextSteps(adoption, options)...)
}

// showDiff also says why the diff is no valid patch, if it is not.
func showDiff(file reconcile.FileDiff) (diff, caveat string) {
	diff, exact := markup.Diff(file.Diff)
	const tail = ", so it will not apply as a patch; --write makes the real edit."
	switch {
	case file.Masked:
		caveat = "Secrets are masked in the diff of " + file.Path + tail
	case !exact:
		caveat = "Control characters are spelled out in the diff of " + file.Path + tail
	}
	return diff, caveat
}

// diffStyle is how a line of a diff looks on a terminal and in HTML.
type diffStyle struct {
	color markup.Style
	class string
}

var diffStyles = map[byte]diffStyle{'+': {markup.Green, "added"}, '-': {markup.Red, "removed"}, '@': {markup.Cyan, "hunk"}}

func diffStyleOf(line string) diffStyle {
	if strings.HasPrefix(line, "--- ") || strings.HasPrefix(line, "+++ ") {
		return diffStyle{markup.Bold, "hunk"}
	}
	return diffStyles[line[0]]
}

// refusalAdvice falls back on what the scan advised.
func refusalAdvice(refusal reconcile.Refusal) []reconcile.Advice {
	if len(refusal.Advice) > 0 {
		return refusal.Advice
	}
	return refusal.Finding.Advice
}

func hasWork(adoption *reconcile.Adoption) bool {
	return len(adoption.Files)+len(adoption.Commands) > 0
}

func adoptionVerdict(adoption *reconcile.Adoption, outcome Outcome) string {
	var parts []string
	if !adoption.Complete {
		parts = append(parts, "Incomplete: "+count(len(adoption.Errors), "error")+".")
	}
	if hasWork(adoption) {
		parts = append(parts, fmt.Sprintf("%s to adopt, with edits to %s and %s.",
			count(len(adoption.Fixes), "finding"), count(len(adoption.Files), "file"), count(len(adoption.Commands), "command")))
	} else if len(adoption.Refusals) == 0 {
		parts = append(parts, "Nothing to adopt.")
	}
	if len(adoption.Refusals) > 0 {
		parts = append(parts, count(len(adoption.Refusals), "finding")+" left for you.")
	}
	switch {
	case outcome == Refused && !hasWork(adoption):
		parts = append(parts, "Nothing was written.")
	case outcome == Refused:
		parts = append(parts, "Nothing was written, because that would fix only a part.")
	case outcome == Written && len(adoption.Files) > 0:
		parts = append(parts, "The files are edited.")
	case outcome == Preview && hasWork(adoption):
		parts = append(parts, "Nothing was changed.")
	}
	return strings.Join(parts, " ")
}

func nextSteps(adoption *reconcile.Adoption, options Options) document {
	write := commands{writeCommand(adoption, options)}
	const orTarget = ", or choose resources with --target ADDRESS. "
	switch {
	case !hasWork(adoption) || options.Outcome == Rehearsing:
		return nil
	case options.Outcome == Written && options.Declarative:
		return document{prose("Next, commit the edits and open a pull request. Its plan imports and forgets, and creates and destroys nothing:"),
			commands{options.planCommand(adoption)}}
	case options.Outcome == Written:
		return afterWriting(adoption, options)
	case !adoption.Complete:
		return document{prose("Next, settle the errors and run this again" + orTarget + "To adopt only what was read:"), write}
	case len(adoption.Refusals) > 0:
		return document{prose("Next, settle what is left" + orTarget + "To adopt the rest now:"), write}
	case options.Declarative:
		return document{prose("Next, make the edits:"), write}
	default:
		return document{
			prose("Next, rehearse it with a real plan, and apply it after a question:"),
			commands{options.adoptCommand(adoptionSite(adoption)) + " --apply"},
			prose("Or make the change without the rehearsal:"), write,
		}
	}
}

// writeCommand edits the files, and runs the commands if there are any.
func writeCommand(adoption *reconcile.Adoption, options Options) string {
	line := options.adoptCommand(adoptionSite(adoption)) + " --write"
	if len(adoption.Refusals) > 0 || !adoption.Complete {
		line += " --partial"
	}
	if len(adoption.Commands) == 0 {
		return line
	}
	script := "adopt.sh"
	if options.Script != "" {
		script = shell.Quote(operand(options.Script))
	}
	return line + " --script " + script + " && sh " + script
}

func afterWriting(adoption *reconcile.Adoption, options Options) document {
	checkPlan := "check the plan, and apply it to record the new values:"
	if !adoption.Settled() {
		checkPlan = "check the plan, but do not apply it until what is left is settled:"
	} else if options.Targeted {
		checkPlan = "check the plan, but do not apply it until a full scan needs no attention:"
	}
	plan := options.planCommand(adoption)
	switch {
	case len(adoption.Commands) == 0:
		return document{prose("Next, " + checkPlan), commands{plan}}
	case options.Script == "":
		return document{prose("Next, before any apply, run the commands above. Then " + checkPlan), commands{plan}}
	default:
		return document{prose("Next, before any apply, run the script. Then " + checkPlan), commands{options.scriptCommand(), plan}}
	}
}
