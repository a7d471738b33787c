package reconcile

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Edits that lie close together make one hunk, which each of their findings
// would repeat. So a hunk is cut at the first unchanged line past usualHunk
// lines, and one that still has more than longestHunk is left out.
const usualHunk, longestHunk = 24, 200

var hunkHeader = regexp.MustCompile(`^@@ -(\d+)(?:,\d+)? \+(\d+)`)

// hunk is a part of a diff, with the lines of the old file that it covers.
type hunk struct {
	first, last  int
	header, text string
}

// cutter gathers a diff's lines into hunks.
type cutter struct {
	hunks  []hunk
	header string
	lines  []string
	// The gathered lines start here in the old and the new file.
	from, to int
}

func hunksOf(diff string) []hunk {
	var c cutter
	for line := range strings.Lines(diff) {
		switch start := hunkHeader.FindStringSubmatch(line); {
		case start != nil:
			c.cut()
			c.from, _ = strconv.Atoi(start[1])
			c.to, _ = strconv.Atoi(start[2])
		case c.from == 0 && c.to == 0:
			c.header += line
		case line[0] == ' ' && len(c.lines) >= usualHunk:
			c.cut()
			fallthrough
		default:
			c.lines = append(c.lines, line)
		}
	}
	c.cut()
	return c.hunks
}

func (c *cutter) cut() {
	marks := map[byte]int{}
	for _, line := range c.lines {
		marks[line[0]]++
	}
	before, after := marks[' ']+marks['-'], marks[' ']+marks['+']
	text := fmt.Sprintf("@@ -%d,%d +%d,%d @@", c.from, before, c.to, after)
	if len(c.lines) > longestHunk {
		text += " too long to repeat here; gcedrift adopt shows it\n"
	} else {
		text += "\n" + strings.Join(c.lines, "")
	}
	if marks['-']+marks['+'] > 0 {
		c.hunks = append(c.hunks, hunk{first: c.from, last: c.from + before, header: c.header, text: text})
	}
	c.from, c.to, c.lines = c.from+before, c.to+after, nil
}
