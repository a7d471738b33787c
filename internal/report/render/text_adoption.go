package render

import (
	"fmt"
	"slices"
	"strings"

	"gcedrift/internal/model/shell"
	"gcedrift/internal/report/render/markup"
	"gcedrift/reconcile"
)

func (t terminal) adoption(adoption *reconcile.Adoption) {
	for _, fix := range adoption.Fixes {
		t.title("adopt", markup.Green, fix.Finding)
		t.line(markup.Lines("  ", fix.Finding.Summary))
		t.field("fix", fix.Steps...)
		t.field("remains", fix.Remains)
		t.line()
	}
	t.diffs(adoption)
	if len(adoption.Commands) > 0 {
		t.line(t.Paint(commandsTitle(adoption), markup.Bold))
		t.commands(2, adoption.Commands...)
		t.line()
	}
	for _, refusal := range adoption.Refusals {
		t.title("left for you", markup.Red, refusal.Finding)
		t.line(markup.Lines("  ", refusal.Finding.Summary))
		t.attributes(refusal.Finding.Attributes)
		t.field("next apply", refusal.Finding.Effect)
		t.field("because", refusal.Finding.Causes...)
		t.field("at risk", refusal.Finding.AtRisk...)
		t.field("why", refusal.Reason)
		t.field("evidence", refusal.Finding.Evidence...)
		t.advice(refusalAdvice(refusal))
		t.line()
	}
	for _, warning := range adoption.Warnings {
		t.notice("warning", markup.Yellow, warning.Text)
		t.commands(2, warning.Commands...)
		t.line()
	}
	t.problems(adoption.Errors)
	t.line(t.Paint(adoptionVerdict(adoption, t.options.Outcome), markup.Bold))
	for _, step := range nextSteps(adoption, t.options) {
		t.line(step.Text)
		t.commands(2, step.Commands...)
	}
}

func (t terminal) diffs(adoption *reconcile.Adoption) {
	if len(adoption.Files) == 0 {
		return
	}
	if !isHere(adoption.DiffBase) {
		t.line("Paths in the diff start from ", markup.Line(adoption.DiffBase), "; run git apply there.")
	}
	for _, file := range adoption.Files {
		diff, caveat := showDiff(file)
		if caveat != "" {
			t.notice("note", markup.Yellow, caveat)
		}
		for line := range strings.Lines(diff) {
			t.out.WriteString(t.diffLine(strings.TrimSuffix(line, "\n")) + "\n")
		}
	}
	t.line()
}

func (t terminal) diffLine(line string) string {
	switch {
	case strings.HasPrefix(line, "--- "), strings.HasPrefix(line, "+++ "):
		return t.Paint(line, markup.Bold)
	case strings.HasPrefix(line, "@@"):
		return t.Paint(line, markup.Cyan)
	case strings.HasPrefix(line, "-"):
		return t.Paint(line, markup.Red)
	case strings.HasPrefix(line, "+"):
		return t.Paint(line, markup.Green)
	default:
		return line
	}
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

func commandsTitle(adoption *reconcile.Adoption) string {
	if len(adoption.Files) > 0 {
		return "Commands to run once the files are edited:"
	}
	return "Commands to run:"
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

// nextSteps hold no untrusted text outside their commands.
func nextSteps(adoption *reconcile.Adoption, options Options) []reconcile.Advice {
	adopt := options.adoptCommand(adoption.Root, adoption.Workspace)
	switch {
	case !hasWork(adoption) || options.Outcome == Rehearsing:
		return nil
	case options.Outcome == Written:
		return []reconcile.Advice{afterWriting(adoption, options)}
	case !adoption.Complete:
		return []reconcile.Advice{{Text: "Next, settle the errors and run this again, or choose resources with --target ADDRESS. To adopt only what was read:", Commands: []string{writeCommand(adoption, options)}}}
	case len(adoption.Refusals) > 0:
		return []reconcile.Advice{{Text: "Next, settle what is left, or choose resources with --target ADDRESS. To adopt the rest now:", Commands: []string{writeCommand(adoption, options)}}}
	default:
		return []reconcile.Advice{
			{Text: "Next, rehearse it with a real plan, and apply it after a question:", Commands: []string{adopt + " --apply"}},
			{Text: "Or make the change without the rehearsal:", Commands: []string{writeCommand(adoption, options)}},
		}
	}
}

// writeCommand edits the files, and runs the commands if there are any.
func writeCommand(adoption *reconcile.Adoption, options Options) string {
	line := options.adoptCommand(adoption.Root, adoption.Workspace) + " --write"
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

func afterWriting(adoption *reconcile.Adoption, options Options) reconcile.Advice {
	plan := options.planCommand(adoption)
	switch {
	case len(adoption.Commands) == 0:
		return reconcile.Advice{Text: "Next, check the plan, and apply it to record the new values:", Commands: []string{plan}}
	case options.Script == "":
		return reconcile.Advice{Text: "Next, before any apply, run the commands above. Then check the plan, and apply it to record the new values:", Commands: []string{plan}}
	default:
		return reconcile.Advice{
			Text:     "Next, before any apply, run the script. Then check the plan, and apply it to record the new values:",
			Commands: []string{shell.Command{"sh", operand(options.Script)}.String(), plan},
		}
	}
}

func anythingRemains(adoption *reconcile.Adoption) bool {
	return slices.ContainsFunc(adoption.Fixes, func(fix reconcile.Fix) bool { return fix.Remains != "" })
}
