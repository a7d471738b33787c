package render

import (
	"bytes"
	"fmt"
	"strings"

	"gcedrift/internal/ops/gcloud"
	"gcedrift/internal/report/render/markup"
)

// manual is a document of steps, written for a terminal or as Markdown.
type manual interface {
	heading(text string)
	paragraph(text string)
	items(texts ...string)
	steps(steps []gcloud.Step)
	obstacles(word string, obstacles []gcloud.Obstacle)
	commands(commands ...string)
	verdict(text string)
}

func newManual(out *bytes.Buffer, format, title string, options Options) manual {
	if format == "text" {
		return textManual{newTerminal(out, options)}
	}
	out.WriteString("# " + markup.Markdown(title) + "\n\n")
	return markdownManual{out}
}

type textManual struct{ terminal }

func (t textManual) heading(text string) { t.line(t.Paint(markup.Line(text)+":", markup.Bold)) }

func (t textManual) paragraph(text string) {
	t.line(markup.Lines("  ", text))
	t.line()
}

func (t textManual) items(texts ...string) {
	for _, text := range texts {
		t.line("  * ", markup.Line(text))
	}
	t.line()
}

func (t textManual) steps(steps []gcloud.Step) {
	for i, step := range steps {
		t.line(t.Paint(fmt.Sprintf("  %d. %s", i+1, markup.Line(step.Title)), markup.Bold))
		for _, note := range step.Notes {
			t.line("     ", markup.Line(note))
		}
		t.terminal.commands(5, step.Commands()...)
		t.line()
	}
}

func (t textManual) obstacles(word string, obstacles []gcloud.Obstacle) {
	for _, obstacle := range obstacles {
		t.line(t.Paint(word+":", markup.Bold, markup.Red), " ", t.Paint(markup.Line(obstacle.Address), markup.Bold))
		t.field("attribute", obstacle.Attribute)
		t.field("why", obstacle.Reason)
		for _, advice := range obstacle.Advice {
			t.field("way out", advice.Text)
			t.terminal.commands(4+labelWidth, advice.Commands...)
		}
		t.line()
	}
}

func (t textManual) commands(commands ...string) { t.terminal.commands(2, commands...) }

func (t textManual) verdict(text string) { t.line(t.Paint(markup.Line(text), markup.Bold)) }

type markdownManual struct{ out *bytes.Buffer }

func (m markdownManual) heading(text string) {
	m.out.WriteString("## " + markup.Markdown(text) + "\n\n")
}

func (m markdownManual) paragraph(text string) { m.out.WriteString(markup.Markdown(text) + "\n\n") }

func (m markdownManual) items(texts ...string) {
	for _, text := range texts {
		m.out.WriteString("- " + markup.Markdown(text) + "\n")
	}
	m.out.WriteString("\n")
}

func (m markdownManual) steps(steps []gcloud.Step) {
	for i, step := range steps {
		fmt.Fprintf(m.out, "### %d. %s\n\n", i+1, markup.Markdown(step.Title))
		for _, note := range step.Notes {
			m.paragraph(note)
		}
		m.commands(step.Commands()...)
	}
}

func (m markdownManual) obstacles(word string, obstacles []gcloud.Obstacle) {
	for _, obstacle := range obstacles {
		m.out.WriteString("## " + strings.ToUpper(word[:1]) + word[1:] + ": " + joinPresent(", ", markup.Code(obstacle.Address), markup.Code(obstacle.Attribute)) + "\n\n")
		m.out.WriteString(bullet("Why", markup.Markdown, obstacle.Reason))
		var commands []string
		for _, advice := range obstacle.Advice {
			m.out.WriteString(bullet("Way out", markup.Markdown, advice.Text))
			commands = append(commands, advice.Commands...)
		}
		m.out.WriteString("\n")
		m.commands(commands...)
	}
}

func (m markdownManual) commands(commands ...string) {
	if len(commands) > 0 {
		m.out.WriteString(markup.ShellFence(commands...) + "\n")
	}
}

func (m markdownManual) verdict(text string) {
	m.out.WriteString("**" + markup.Markdown(text) + "**\n\n")
}
