package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"gcedrift/internal/testing/story"
	"gcedrift/internal/testing/testbed"
)

// TestGcloudStories compares what revert and runbook print with golden files.
// An archive in testdata/gcloud holds a root and a story; see story.Story.Act.
// The lines "gcedrift ARGS" and "cat FILE" add to the transcript.
func TestGcloudStories(t *testing.T) {
	paths, _ := filepath.Glob("testdata/gcloud/*.txtar")
	if len(paths) == 0 {
		t.Fatal("no stories")
	}
	for _, path := range paths {
		path, _ = filepath.Abs(path)
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			testbed.Golden(t, strings.TrimSuffix(path, "txtar")+"golden", transcriptOf(t, archive))
		})
	}
}

var (
	numericID = regexp.MustCompile(`\b\d{15,}\b`)
	moveID    = regexp.MustCompile(`(-move-|-first-|-swap-|moves/|--check |"id": ")[0-9a-f]{8}`)
)

func transcriptOf(t *testing.T, archive *txtar.Archive) string {
	s := story.New(t)
	for _, file := range archive.Files {
		s.Write(file.Name, string(file.Data))
	}
	var out strings.Builder
	for line := range strings.Lines(string(archive.Comment)) {
		line = strings.TrimSpace(line)
		switch verb, rest, _ := strings.Cut(line, " "); verb {
		case "gcedrift":
			fmt.Fprintln(&out, "$", line)
			fmt.Fprintf(&out, "[exit %d]\n\n", run(t.Context(), strings.Fields(line), nil, &out, &out))
		case "cat":
			text, err := os.ReadFile(rest)
			if err != nil {
				t.Fatal(err)
			}
			fmt.Fprintf(&out, "$ %s\n%s\n", line, text)
		default:
			s.Act(line)
		}
	}
	return moveID.ReplaceAllString(numericID.ReplaceAllString(strings.ReplaceAll(out.String(), s.Dir, "DIR"), "VMID"), "${1}ID")
}
