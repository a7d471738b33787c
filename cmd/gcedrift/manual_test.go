package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"
)

const readme = "../../README.md"

func pagesIn(folders ...string) (pages []string) {
	for _, folder := range folders {
		found, _ := filepath.Glob(filepath.Join("../..", folder, "*.md"))
		pages = append(pages, found...)
	}
	return pages
}

var (
	codeOnPage    = regexp.MustCompile("(?ms)^ *```.*?^ *```$|`[^`\n]*`")
	linkOnPage    = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	headingOnPage = regexp.MustCompile(`(?m)^#+ (.+)$`)
	notInAnchor   = regexp.MustCompile(`[^\w -]`)
)

func TestEveryLinkLeadsSomewhereAndEveryPageHasOne(t *testing.T) {
	pages, linked := pagesIn(".", "docs", "docs/*"), []string{readme}
	for _, page := range pages {
		for _, link := range linkOnPage.FindAllStringSubmatch(codeOnPage.ReplaceAllString(read(t, page), ""), -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
				linked = append(linked, target)
			}
			isAnchor := func(heading []string) bool {
				return strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-") == link[2]
			}
			if _, err := os.Stat(target); err != nil ||
				(link[2] != "" && !slices.ContainsFunc(headingOnPage.FindAllStringSubmatch(read(t, target), -1), isAnchor)) {
				t.Errorf("%s: %s leads nowhere", page, link[0][1:])
			}
		}
	}
	for _, page := range pages {
		if !slices.Contains(linked, page) {
			t.Errorf("nothing links to %s", page)
		}
	}
}

var (
	commandOnPage = regexp.MustCompile("(?m)(?:^|`|\\$ |&& )gcedrift ([a-z][^`|&#\n]*)")
	testOnPage    = regexp.MustCompile(`\b(go test|make (test|harm|conformance|bench|facts|lint))\b`)
)

func TestUserPagesHoldRealCommandsAndNoTests(t *testing.T) {
	for _, page := range pagesIn(".", "docs", "docs/guides") {
		text := read(t, page)
		if found := testOnPage.FindString(text); found != "" && page != readme {
			t.Errorf("%s: %q belongs in docs/contributing", page, found)
		}
		for _, line := range commandOnPage.FindAllStringSubmatch(strings.Join(codeOnPage.FindAllString(text, -1), "\n"), -1) {
			command, words := &cli.Command{Subcommands: newApp().Commands}, strings.Fields(line[1])
			for ; command != nil && len(command.Subcommands) > 0 && len(words) > 0; words = words[1:] {
				command = command.Command(words[0])
			}
			if command == nil {
				t.Errorf("%s: there is no command gcedrift %s", page, line[1])
				continue
			}
			for _, word := range words {
				name, _, _ := strings.Cut(strings.TrimPrefix(word, "--"), "=")
				isNamed := func(flag cli.Flag) bool { return slices.Contains(flag.Names(), name) }
				if strings.HasPrefix(word, "--") && !slices.ContainsFunc(command.Flags, isNamed) {
					t.Errorf("%s: gcedrift %s: there is no flag --%s", page, line[1], name)
				}
			}
		}
	}
}
