package render

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"gcedrift/internal/report/render/markup"
	"gcedrift/reconcile"
)

const (
	lineWidth = 100
	// valueWidth leaves room for a value's name and length on a wide terminal.
	valueWidth = 90
	labelWidth = len("next apply: ")
)

// workflowCommand is a line that GitHub's runner obeys, whatever its indent.
var workflowCommand = regexp.MustCompile(`(?m)^([\t\pZ]*)::`)

// terminal writes the text format. Untrusted text never stands in the first
// column, so that it cannot pass for a diff's header.
type terminal struct {
	markup.Color
	out *bytes.Buffer
}

func (t terminal) line(parts ...string) {
	text := strings.TrimRight(strings.Join(parts, ""), " ")
	t.out.WriteString(workflowCommand.ReplaceAllString(text, `$1\::`) + "\n")
}

func (t terminal) bold(text string) string { return t.Paint(markup.Line(text), markup.Bold) }

// lead is the word that starts a finding or a notice.
func (t terminal) lead(word string, color markup.Style) string {
	return t.Paint(markup.Line(word)+":", markup.Bold, color) + " "
}

func (t terminal) notice(word string, color markup.Style, text string) {
	t.line(t.lead(word, color), strings.TrimPrefix(markup.Lines("  ", text), "  "))
}

// field writes texts in a column beside their label.
func (t terminal) field(label string, texts ...string) {
	indent := strings.Repeat(" ", 2+labelWidth)
	lead := "  " + t.Paint(pad(label+":", labelWidth), markup.Dim)
	for _, text := range texts {
		if text != "" {
			t.line(lead, strings.TrimPrefix(markup.Lines(indent, text), indent))
			lead = indent
		}
	}
}

func (t terminal) commands(indent int, commands ...string) {
	for _, command := range commands {
		t.line(strings.Repeat(" ", indent), t.Paint(markup.Command(command), markup.Cyan))
	}
}

func (title) text(terminal)          {}
func (h heading) text(t terminal)    { t.line(t.bold(string(h) + ":")) }
func (p prose) text(t terminal)      { t.line(string(p)) }
func (c commands) text(t terminal)   { t.commands(2, c...) }
func (c conclusion) text(t terminal) { t.line(t.Paint(markup.Line(c.sentence), markup.Bold, c.color)) }

func (p paragraph) text(t terminal) {
	t.line(markup.Lines("  ", string(p)))
	t.line()
}

func (b bullets) text(t terminal) {
	for _, text := range b {
		t.line("  * ", markup.Line(text))
	}
	t.line()
}

func (s steps) text(t terminal) {
	for i, step := range s {
		t.line(t.bold(fmt.Sprintf("  %d. %s", i+1, step.Title)))
		for _, note := range step.Notes {
			t.line("     ", markup.Line(note))
		}
		t.commands(5, step.Commands()...)
		t.line()
	}
}

func (p problems) text(t terminal) {
	for _, problem := range p {
		t.notice("error", markup.Red, problem)
	}
	if len(p) > 0 {
		t.line()
	}
}

func (w warnings) text(t terminal) {
	for _, warning := range w {
		t.notice("warning", markup.Yellow, warning.Text)
		t.commands(2, warning.Commands...)
		t.line()
	}
}

func (o obstacle) text(t terminal) {
	t.line(t.lead(o.word, markup.Red), t.bold(o.Address))
	t.field("attribute", o.Attribute)
	t.field("why", o.Summary)
	for _, advice := range o.Advice {
		t.advice("way out", reconcile.Advice{Text: advice.Text, Commands: advice.Lines()})
	}
	t.line()
}

func (t terminal) advice(label string, advice reconcile.Advice) {
	t.field(label, advice.Text)
	t.commands(4+labelWidth, advice.Commands...)
}

func (d diffs) text(t terminal) {
	if len(d.files) == 0 {
		return
	}
	if !isHere(d.base) {
		t.line("Paths in the diff start from ", markup.Line(d.base), "; run git apply there.")
	}
	for _, file := range d.files {
		diff, caveat := showDiff(file)
		if caveat != "" {
			t.notice("note", markup.Yellow, caveat)
		}
		for line := range strings.Lines(diff) {
			t.out.WriteString(t.Paint(strings.TrimSuffix(line, "\n"), diffStyleOf(line).color) + "\n")
		}
	}
	t.line()
}

func (c card) text(t terminal) {
	t.line(t.lead(c.word, c.color), t.bold(c.resource), " (", markup.Line(c.kind), ")")
	if c.place != "" {
		t.line("  ", t.Paint("-->", markup.Cyan), " ", markup.Line(c.place))
	}
	t.line(markup.Lines("  ", c.summary))
	t.attributes(c.columns, c.rows)
	for _, f := range c.fields {
		if !f.inHeadline {
			t.field(f.label, f.texts...)
		}
	}
	for _, advice := range c.advice {
		t.advice("advice", advice)
	}
	for i, advice := range c.wayOut {
		if i == 0 {
			t.field("way out", advice.Text)
		} else {
			t.line(markup.Lines(strings.Repeat(" ", 2+labelWidth), advice.Text))
		}
		t.commands(4+labelWidth, advice.Commands...)
	}
	t.line()
}

// attributes joins two values with an arrow, and puts three in a table. Those that do not fit go one below the other.
func (t terminal) attributes(columns []string, rows []cells) {
	const cellWidth = 26
	fitting := [][]string{append([]string{""}, columns...)}
	var stacked []cells
	for _, row := range rows {
		path, texts := markup.Line(row.path), row.texts
		switch {
		case strings.Contains(strings.Join(texts, ""), "\n"):
			stacked = append(stacked, row)
		case len(columns) == 2:
			t.line("  | ", path, ": ", texts[0], " -> ", texts[1])
		case max(width(path)/2, width(texts[0]), width(texts[1]), width(texts[2])) <= cellWidth:
			fitting = append(fitting, append([]string{path}, texts...))
		default:
			stacked = append(stacked, row)
		}
	}
	if len(fitting) > 1 {
		t.table(fitting)
	}
	for _, row := range stacked {
		t.stack(columns, row)
	}
}

func (t terminal) stack(columns []string, row cells) {
	t.line("  | ", markup.Line(row.path))
	for i, name := range columns {
		text := row.texts[i]
		if i > 0 && text == row.texts[i-1] && strings.Contains(text, "\n") {
			text = "(the same)"
		}
		for line := range strings.SplitSeq(text, "\n") {
			t.line("  |   ", t.Paint(pad(name, len(columns[0])+2), markup.Dim), line)
			name = ""
		}
	}
}

func (t terminal) table(rows [][]string) {
	var widths [3]int
	for _, row := range rows {
		for i := range widths {
			widths[i] = max(widths[i], width(row[i])+2)
		}
	}
	for i, row := range rows {
		text := pad(row[0], widths[0]) + pad(row[1], widths[1]) + pad(row[2], widths[2]) + row[3]
		if i == 0 {
			text = t.Paint(text, markup.Dim)
		}
		t.line("  | ", text)
	}
}

func (r review) text(t terminal) {
	for _, c := range r.cards {
		c.text(t)
	}
	if len(r.checks) > 0 {
		t.line(t.bold("Checks"))
		for _, check := range r.checks {
			t.field(check.label, check.texts...)
		}
		t.line()
	}
	for _, l := range r.listings {
		t.listing(l)
	}
	for _, note := range r.notes {
		t.notice("note", markup.Cyan, note)
		t.line()
	}
	r.problems.text(t)
	r.conclusion.text(t)
	if len(r.next) > 0 {
		t.line("Next, preview the fix (this changes nothing):")
		r.next.text(t)
	}
	if r.lastWord != "" {
		t.line(r.lastWord)
	}
}

func (t terminal) listing(l listing) {
	if len(l.headlines)+len(l.groups) == 0 {
		return
	}
	t.line(t.bold(l.title + l.suffix))
	for _, h := range l.headlines {
		label := h.word
		if h.minor {
			label = h.kind
		}
		t.line("  ", t.Paint(markup.Line(label)+":", h.color), " ", markup.Line(joinPresent(" at ", h.resource, h.place)+": "+h.summary))
	}
	for _, group := range l.groups {
		t.line("  * ", markup.Line(group.Heading))
		line := ""
		for _, name := range group.Names {
			name = markup.Line(name)
			if line != "" && width(line)+width(name) > lineWidth-8 {
				t.line("      ", line, ",")
				line = ""
			}
			line = joinPresent(", ", line, name)
		}
		t.line("      ", line)
	}
	t.line()
}

func width(text string) int { return utf8.RuneCountInString(text) }

func pad(text string, width int) string { return fmt.Sprintf("%-*s", width, text) }
