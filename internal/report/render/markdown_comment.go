package render

import (
	"fmt"
	"slices"
	"strings"

	"gcedrift/internal/report/render/markup"
)

// The limits are in bytes, of which a character has at least one.
const (
	// commentLimit is GitHub's 65,536, less room for a caller's own lines.
	commentLimit = 64_000
	// sectionReserve is what each section can count on, whatever comes before it.
	sectionReserve = 3_000
	// sectionFrame covers a section's title and its line about what was left out.
	sectionFrame = 300
)

// section is a part of the page that gives up its last items when room runs out.
type section struct {
	title string
	// folded sections open on a click.
	folded bool
	items  []string
}

func (r review) markdown(m markdownPage) {
	heading("gcedrift " + r.command).markdown(m)
	r.conclusion.markdown(m)
	section{title: couldNotBeRead, items: each(r.problems, listItem)}.write(m, 2*sectionReserve)

	if r.lastWord != "" {
		r.notes = append(slices.Clip(r.notes), r.lastWord)
	}
	sections := []section{{title: r.overflow}, r.checksOrNext(), {title: "Notes", items: each(r.notes, noteItem)}}
	sections = append(sections, each(r.listings, listing.section)...)
	end := commentLimit - reserve(sections)
	half := (m.Len() + end) / 2
	if r.halfForCards {
		end, half = commentLimit/2, commentLimit/2
	}
	for _, c := range m.cards(r.cards, half, end) {
		sections[0].items = append(sections[0].items, c.item())
	}
	for i, part := range sections {
		part.write(m, commentLimit-m.Len()-reserve(sections[i+1:]))
	}
}

func (r review) checksOrNext() section {
	if len(r.checks) > 0 {
		return section{title: "Checks", items: each(r.checks, func(check field) string {
			return bullet(check.label, markup.Markdown, strings.ReplaceAll(check.texts[0], "\n", "; "))
		})}
	}
	return section{title: "Next, preview the fix", items: each(r.next, func(command string) string {
		return codeItem(markup.Command(command))
	})}
}

// cards writes them all if the page then ends by the byte end, or else those
// that fit by half. It returns the others.
func (m markdownPage) cards(cards []card, half, end int) []card {
	cutAt, rest := m.Len(), cards
	for i, c := range cards {
		c.markdown(m)
		if m.Len() > end {
			m.Truncate(cutAt)
			return rest
		}
		if m.Len() <= half {
			cutAt, rest = m.Len(), cards[i+1:]
		}
	}
	return nil
}

func reserve(sections []section) int {
	total := 0
	for _, part := range sections {
		size := sectionFrame
		for _, item := range part.items {
			size += len(item)
		}
		total += min(size, sectionReserve)
	}
	return total
}

func (s section) write(m markdownPage, room int) {
	if len(s.items) == 0 {
		return
	}
	if s.folded {
		fmt.Fprintf(m, "<details><summary>%s (%d)</summary>\n\n", s.title, len(s.items))
	} else {
		fmt.Fprintf(m, "### %s\n\n", s.title)
	}
	room -= sectionFrame
	for i, item := range s.items {
		if room -= len(item); room < 0 {
			fmt.Fprintf(m, "\n_%d more left out to fit a comment; the text, JSON and HTML reports have them all._\n", len(s.items)-i)
			break
		}
		m.WriteString(item)
	}
	if s.folded {
		m.WriteString("\n</details>\n")
	}
	m.WriteString("\n")
}

func (l listing) section() section {
	if len(l.names) > 0 {
		return section{title: l.title, folded: true, items: each(l.names, codeItem)}
	}
	items := each(l.headlines, headline.item)
	for _, group := range l.groups {
		for _, name := range group.Names {
			items = append(items, "- "+markup.Code(name)+": "+markup.Markdown(group.Heading)+"\n")
		}
	}
	return section{title: l.title, folded: !l.unfolded, items: items}
}

func (h headline) item() string {
	where := joinPresent(" at ", markup.Code(h.resource), markup.Code(h.place))
	return fmt.Sprintf("- **%s** %s: %s\n", markup.Markdown(h.word), where, clipped(h.summary))
}

func listItem(text string) string { return "- " + clipped(text) + "\n" }

// noteItem sets what follows an empty line as code.
func noteItem(text string) string {
	if sentence, code, hasCode := strings.Cut(text, "\n\n"); hasCode {
		return listItem(sentence) + "\n" + markup.Fence("hcl", code+"\n") + "\n"
	}
	return listItem(text)
}

func codeItem(text string) string { return "- " + markup.Code(text) + "\n" }

func clipped(text string) string { return markup.Markdown(excerpt([]rune(text), 0, 600)) }
