package render

import (
	"bytes"
	"fmt"
	"strings"

	"gcedrift/internal/report/render/markup"
	"gcedrift/reconcile"
)

// markdownPage writes the Markdown format. Every block ends with an empty line.
type markdownPage struct{ *bytes.Buffer }

func (m markdownPage) paragraph(markdown string) { m.WriteString(markdown + "\n\n") }

func (t title) markdown(m markdownPage)      { m.paragraph("# " + markup.Markdown(string(t))) }
func (h heading) markdown(m markdownPage)    { m.paragraph("## " + markup.Markdown(string(h))) }
func (p paragraph) markdown(m markdownPage)  { m.paragraph(markup.Markdown(string(p))) }
func (p prose) markdown(m markdownPage)      { m.paragraph(string(p)) }
func (c conclusion) markdown(m markdownPage) { m.paragraph("**" + markup.Markdown(c.sentence) + "**") }
func (w warnings) markdown(m markdownPage)   { m.advice(w...) }

func (b bullets) markdown(m markdownPage) {
	for _, text := range b {
		m.WriteString("- " + markup.Markdown(text) + "\n")
	}
	m.WriteString("\n")
}

func (c commands) markdown(m markdownPage) {
	if len(c) > 0 {
		m.WriteString(markup.ShellFence(c...) + "\n")
	}
}

func (s steps) markdown(m markdownPage) {
	for i, step := range s {
		m.paragraph(fmt.Sprintf("### %d. %s", i+1, markup.Markdown(step.Title)))
		for _, note := range step.Notes {
			paragraph(note).markdown(m)
		}
		commands(step.Commands()).markdown(m)
	}
}

func (p problems) markdown(m markdownPage) {
	if len(p) > 0 {
		heading(couldNotBeRead).markdown(m)
		bullets(p).markdown(m)
	}
}

func (o obstacle) markdown(m markdownPage) {
	m.paragraph("## " + capitalized(o.word) + ": " + joinPresent(", ", markup.Code(o.Address), markup.Code(o.Attribute)))
	m.WriteString(bullet("Why", markup.Markdown, o.Summary))
	var all commands
	for _, advice := range o.Advice {
		m.WriteString(bullet("Way out", markup.Markdown, advice.Text))
		all = append(all, advice.Lines()...)
	}
	m.WriteString("\n")
	all.markdown(m)
}

func (d diffs) markdown(m markdownPage) {
	if len(d.files) > 0 && !isHere(d.base) {
		m.paragraph("Paths start from " + markup.Code(d.base) + ".")
	}
	for _, file := range d.files {
		diff, caveat := showDiff(file)
		if caveat != "" {
			paragraph(caveat).markdown(m)
		}
		m.WriteString(markup.Fence("diff", diff) + "\n")
	}
}

func (c card) markdown(m markdownPage) {
	m.paragraph(fmt.Sprintf("### %s: %s (%s)", markup.Markdown(c.word), markup.Code(c.resource), markup.Markdown(c.kind)))
	paragraph(c.summary).markdown(m)
	if len(c.rows) > 0 {
		fmt.Fprintf(m, "| Attribute | %s |\n", strings.Join(each(c.columns, capitalized), " | "))
		m.WriteString(strings.Repeat("|---", 1+len(c.columns)) + "|\n")
		for _, row := range c.rows {
			fmt.Fprintf(m, "| %s |\n", strings.Join(each(append([]string{row.path}, row.values...), markup.CellCode), " | "))
		}
		m.WriteString("\n")
	}
	for _, f := range c.fields {
		escape := markup.Markdown
		if f.isCode {
			escape = markup.Code
		}
		m.WriteString(bullet(capitalized(f.label), escape, f.texts...))
	}
	m.WriteString("\n")
	m.advice(c.advice...)
	for _, advice := range c.wayOut {
		m.WriteString("**Way out:** ")
		m.advice(advice)
	}
}

func (m markdownPage) advice(advice ...reconcile.Advice) {
	for _, item := range advice {
		paragraph(item.Text).markdown(m)
		commands(item.Commands).markdown(m)
	}
}

// bullet is a labelled list item, with a list of its own for several texts.
func bullet(label string, escape func(string) string, texts ...string) string {
	switch {
	case len(texts) == 0 || (len(texts) == 1 && texts[0] == ""):
		return ""
	case len(texts) == 1:
		return "- **" + label + ":** " + escape(texts[0]) + "\n"
	}
	var out strings.Builder
	out.WriteString("- **" + label + ":**\n")
	for _, text := range texts {
		out.WriteString("  - " + escape(text) + "\n")
	}
	return out.String()
}

// capitalized is for gcedrift's own labels, which are ASCII.
func capitalized(label string) string { return strings.ToUpper(label[:1]) + label[1:] }
