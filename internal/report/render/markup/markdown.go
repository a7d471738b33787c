package markup

import (
	"regexp"
	"strings"
)

// GitHub finds mentions and issue references after it has undone backslashes,
// so only a zero-width space stops those.
var inlineSyntax = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "~", `\~`, "[", `\[`, "]", `\]`, "|", `\|`, "$", `\$`,
	"<", "&lt;", ">", "&gt;", "&", "&amp;", "://", `\://`, "www.", `www\.`,
	"@", "@&#8203;", "#", `\#&#8203;`,
)

var blockStart = regexp.MustCompile(`^([-+=])|^(\d+)([.)])`)

// Markdown makes text one line of literal Markdown, fit for a paragraph, a
// heading, a list item or a table cell.
func Markdown(text string) string {
	escaped := inlineSyntax.Replace(Line(strings.Join(strings.Fields(text), " ")))
	return blockStart.ReplaceAllString(escaped, `$2\$1$3`)
}

// Code makes text a Markdown code span. In a table, use CellCode.
func Code(text string) string {
	if text == "" {
		return ""
	}
	text = Line(text)
	ticks := strings.Repeat("`", longestTickRun(text)+1)
	if len(ticks) > 1 || text[0] == ' ' {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

// CellCode is Code for a table cell, which a bar would end even inside a span.
func CellCode(text string) string {
	return strings.ReplaceAll(Code(text), "|", `\|`)
}

// Fence makes a Markdown code block, ending in a newline, that its content
// cannot close. Pass the content through Lines, Command or Diff first.
func Fence(language, content string) string {
	fence := strings.Repeat("`", max(3, longestTickRun(content)+1))
	return fence + language + "\n" + strings.TrimSuffix(content, "\n") + "\n" + fence + "\n"
}

// ShellFence makes a Markdown code block of commands.
func ShellFence(commands ...string) string {
	var lines strings.Builder
	for _, command := range commands {
		lines.WriteString(Command(command) + "\n")
	}
	return Fence("sh", lines.String())
}

func longestTickRun(text string) int {
	longest := 0
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '`' }) {
		longest = max(longest, len(run))
	}
	return longest
}
