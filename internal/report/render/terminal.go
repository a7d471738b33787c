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

var severityStyle = map[reconcile.Severity]markup.Style{
	reconcile.SeverityDataLoss: markup.Red,
	reconcile.SeverityOutage:   markup.Magenta,
	reconcile.SeverityChange:   markup.Yellow,
	reconcile.SeverityInfo:     markup.Cyan,
}

// workflowCommand is a line that GitHub's runner obeys, whatever its indent.
var workflowCommand = regexp.MustCompile(`(?m)^([\t\pZ]*)::`)

// terminal writes the text format. Untrusted text never stands in the first
// column, so that it cannot pass for a diff's header.
type terminal struct {
	markup.Color
	out     *bytes.Buffer
	options Options
}

func newTerminal(out *bytes.Buffer, options Options) terminal {
	return terminal{Color: markup.Color(options.Color), out: out, options: options}
}

func (t terminal) line(parts ...string) {
	text := strings.TrimRight(strings.Join(parts, ""), " ")
	t.out.WriteString(workflowCommand.ReplaceAllString(text, `$1\::`) + "\n")
}

// title starts the block about one finding.
func (t terminal) title(word string, style markup.Style, finding reconcile.Finding) {
	t.line(t.Paint(markup.Line(word)+":", markup.Bold, style), " ",
		t.Paint(markup.Line(subject(finding)), markup.Bold), " (", markup.Line(string(finding.Kind)), ")")
	if place := origin(finding); place != "" {
		t.line("  ", t.Paint("-->", markup.Cyan), " ", markup.Line(place))
	}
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

func (t terminal) advice(advice []reconcile.Advice) {
	for _, item := range advice {
		t.field("advice", item.Text)
		t.commands(4+labelWidth, item.Commands...)
	}
}

// attributes writes a table of the values that fit in one, and stacks the rest.
func (t terminal) attributes(attributes []reconcile.Attribute) {
	const cellWidth = 26
	rows := [][4]string{{"", valueNames[0], valueNames[1], valueNames[2]}}
	var stacked [][4]string
	for _, attribute := range attributes {
		values := threeValues(attribute, valueWidth)
		row := [4]string{markup.Line(attribute.Path), values[0], values[1], values[2]}
		if max(width(row[0])/2, width(row[1]), width(row[2]), width(row[3])) <= cellWidth {
			rows = append(rows, row)
		} else {
			stacked = append(stacked, row)
		}
	}
	if len(rows) > 1 {
		t.table(rows)
	}
	for _, row := range stacked {
		t.line("  | ", row[0])
		for i, name := range valueNames {
			t.line("  |   ", t.Paint(pad(name, len(valueNames[0])+2), markup.Dim), row[i+1])
		}
	}
}

func (t terminal) table(rows [][4]string) {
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

// groups lists many names in few lines.
func (t terminal) groups(title string, groups []group) {
	if len(groups) == 0 {
		return
	}
	t.line(t.Paint(title, markup.Bold))
	for _, group := range groups {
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

// notice writes a warning or an error that is not about one finding.
func (t terminal) notice(word string, style markup.Style, text string) {
	t.line(t.Paint(word+":", markup.Bold, style), " ", strings.TrimPrefix(markup.Lines("  ", text), "  "))
}

func (t terminal) problems(problems []reconcile.Problem) {
	for _, problem := range problems {
		t.notice("error", markup.Red, problemText(problem))
	}
	if len(problems) > 0 {
		t.line()
	}
}

func width(text string) int { return utf8.RuneCountInString(text) }

func pad(text string, width int) string { return fmt.Sprintf("%-*s", width, text) }
