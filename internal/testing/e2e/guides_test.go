package e2e

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gcedrift/internal/demo"
	"gcedrift/internal/testing/testbed"
)

// TestGuidesAreTrue runs the commands of the README and of each guide, and compares what they print
// with the page. With -update it rewrites the page. docs/contributing/testing.md has the notation.
func TestGuidesAreTrue(t *testing.T) {
	t.Parallel()
	pages, _ := filepath.Glob(filepath.Join(testbed.Repo(), "docs/guides/*.md"))
	for _, page := range append(pages, filepath.Join(testbed.Repo(), "README.md")) {
		name := strings.TrimSuffix(filepath.Base(page), ".md")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(page)
			testbed.Check(t, err)
			// The old release starts fastest. An archive names another where the output depends on it.
			files := filesOf(t, "guides/"+name+".txtar")
			provider := cmp.Or(strings.TrimSpace(files["provider"]), "4.84.0")
			g := &guide{t: t, bed: testbed.New(t, testbed.Options{Provider: provider}), scenes: map[string]string{}}
			for file, content := range files {
				if scene, isScene := strings.CutPrefix(file, "scene "); isScene {
					g.scenes[scene] = content
				} else {
					g.bed.Write(map[string]string{file: content})
				}
			}
			g.play("start")
			followed := guidePart.ReplaceAllStringFunc(string(text), g.follow)
			// A diff that has not changed needs no new proof.
			if testbed.Updating() {
				g.play("proof")
			}
			testbed.Golden(t, page, followed)
		})
	}
}

var (
	guidePart = regexp.MustCompile("(?m)^(?:<!-- scene (.+) -->\n|(<!-- output(.*) -->\n)?```(\\w+)\n((?s:.*?))^```\n)")
	// outputNote is: [of COMMAND] [exit N] [from /FIRST LINE/] [until /LINE AFTER THE LAST/].
	outputNote = regexp.MustCompile(`^(?: of (.+?))?(?: exit (\d))?(?: from /(.+?)/)?(?: until /(.+?)/)?$`)
)

// guide is a page being acted out.
type guide struct {
	t      *testing.T
	bed    *testbed.Bed
	scenes map[string]string
	// last is what the last command printed.
	last     string
	zoneIsUp func()
}

// follow returns a part of the page with the output that it has today.
func (g *guide) follow(part string) string {
	match := guidePart.FindStringSubmatch(part)
	scene, comment, language, body := match[1], match[2], match[4], match[5]
	note := outputNote.FindStringSubmatch(match[3])
	switch {
	case scene != "":
		g.play(scene)
		return part
	case note == nil:
		g.t.Fatalf("cannot read %s", comment)
	case comment == "" && language != "console":
		return part
	}
	var shown strings.Builder
	for line := range strings.Lines(body) {
		if command, ok := strings.CutPrefix(line, "$ "); ok && language == "console" {
			shown.WriteString(line)
			note[1] += command
		}
	}
	if note[1] != "" {
		exit := 0
		if note[2] != "" {
			exit = int(note[2][0] - '0')
		}
		g.last = g.steadied(g.bed.Sh("exec 2>&1\n" + note[1]).Expect(exit).Stdout)
	}
	return comment + "```" + language + "\n" + shown.String() + g.excerpt(note[3], note[4], language == "console") + "```\n"
}

// excerpt marks what it leaves out of a terminal's output.
func (g *guide) excerpt(from, until string, isTerminal bool) string {
	find := func(lines []string, pattern string) int {
		at := slices.IndexFunc(lines, regexp.MustCompile(pattern).MatchString)
		if at < 0 {
			g.t.Fatalf("no line matches /%s/ in:\n%s", pattern, g.last)
		}
		return at
	}
	lines := strings.Split(strings.TrimRight(g.last, "\n"), "\n")
	first := find(lines, from)
	lines, before, after := lines[first:], "", ""
	if until != "" {
		lines = lines[:1+find(lines[1:], until)]
	}
	if isTerminal && first > 0 {
		before = "...\n"
	}
	if isTerminal && until != "" {
		after = "...\n"
	}
	return before + strings.TrimRight(strings.Join(lines, "\n"), "\n") + "\n" + after
}

var momentOfRun = regexp.MustCompile(`\d{4}-\d\d-\d\d \d\d:\d\d UTC`)

// steadied replaces what differs from run to run.
func (g *guide) steadied(output string) string {
	return strings.ReplaceAll(momentOfRun.ReplaceAllString(output, "2026-03-02 03:14 UTC"), g.bed.Dir, "/srv/infra")
}

// play does what happens off the page. A slow scene is played in full only to write the page.
func (g *guide) play(scene string) {
	if full := scene + ", in full"; testbed.Updating() && g.scenes[full] != "" {
		scene = full
	}
	lines, ok := g.scenes[scene]
	if !ok {
		g.t.Fatalf("there is no scene %q", scene)
	}
	for line := range strings.Lines(lines) {
		switch verb, rest, _ := strings.Cut(strings.TrimSpace(line), " "); verb {
		case "", "#":
		case "$":
			g.bed.Sh(rest).Expect(0)
		case "demo":
			testbed.Check(g.t, demo.Unpack(g.bed.Dir))
		case "init":
			g.bed.Init(strings.Fields(rest)...)
		case "apply":
			g.bed.Apply(strings.Fields(rest)...)
		case "empty-plan":
			g.bed.Plan(strings.Fields(rest)...).ExpectEmpty()
		case "zone-down":
			g.zoneIsUp = g.bed.Sim.Unreachable(rest)
		case "zone-up":
			g.zoneIsUp()
		default:
			changeByHand(g.bed, line)
		}
	}
}
