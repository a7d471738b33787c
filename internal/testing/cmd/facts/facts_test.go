package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gcedrift/internal/resource/facts"
	"gcedrift/internal/testing/testbed"
)

// scratchJob works on a copy of the committed files.
func scratchJob(t *testing.T) (j job, committed string) {
	t.Helper()
	committed = filepath.Join(testbed.Repo(), "internal", "resource", "facts")
	j = job{dir: t.TempDir(), cache: t.TempDir(), providers: filepath.Join(testbed.Repo(), ".tools")}
	testbed.Check(t, os.CopyFS(j.dir, os.DirFS(committed)))
	return j, committed
}

func expectSameFiles(t *testing.T, gotDir, wantDir string) {
	t.Helper()
	files, err := os.ReadDir(filepath.Join(gotDir, "types"))
	testbed.Check(t, err)
	for _, file := range files {
		got, _ := os.ReadFile(filepath.Join(gotDir, "types", file.Name()))
		want, _ := os.ReadFile(filepath.Join(wantDir, "types", file.Name()))
		if diff := cmp.Diff(string(want), string(got)); diff != "" {
			t.Errorf("%s is out of date; run make facts:\n%s", file.Name(), diff)
		}
	}
}

func TestTheFilesAgreeWithTheNotes(t *testing.T) {
	j, committed := scratchJob(t)
	testbed.Check(t, j.run())
	expectSameFiles(t, j.dir, committed)
}

func TestTheRealProviderGivesTheRecordedFacts(t *testing.T) {
	if testing.Short() {
		t.Skip("runs the real provider")
	}
	j, committed := scratchJob(t)
	files, err := filepath.Glob(filepath.Join(j.dir, "types", "*"))
	testbed.Check(t, err)
	for _, file := range files {
		// Between them these have every kind of fact.
		if name := filepath.Base(file); name != "firewall.txt" && name != "instance_from_template.txt" && name != "resource_policy.txt" {
			testbed.Check(t, os.Remove(file))
		}
	}
	j.release = "4.84.0"
	testbed.Check(t, j.run())
	expectSameFiles(t, j.dir, committed)
}

func releaseOf(t *testing.T, text string) facts.Release {
	t.Helper()
	r, err := facts.ParseRelease(text)
	testbed.Check(t, err)
	return r
}

func TestNotesFillTheGaps(t *testing.T) {
	block, text, fixed := facts.Facts{Kind: facts.Blocks}, facts.Facts{Kind: facts.String}, facts.Facts{Kind: facts.String, Replaces: true}
	asked := func() timeline {
		return timeline{
			releaseOf(t, "4.0"): {"": block, "a": fixed},
			releaseOf(t, "4.9"): {"": block, "a": text, "b": block, "b.c": text, "b.d": text},
		}
	}
	for notesText, want := range map[string]string{
		"":                                       "t blocks; a string replaces | 4.9: string; b 4.9: blocks; c string; d string",
		"4.5 t a\n4.3 other,t b\n4.3 t b.d gone": "t blocks; a string replaces | 4.5: string; b 4.3: blocks; c string; d 4.9: string",
		"5.1 t b.c number":                       "t blocks; a string replaces | 4.9: string; b 4.9: blocks; c string | 5.1: number; d string",
		"4.9 t a":                                "4.9 t: a note needs a release that is not asked, and facts if no later one is",
		"4.5 t typo":                             "4.5 t typo: the note changes nothing",
	} {
		notes, err := parseNotes(notesText)
		testbed.Check(t, err)
		line, got := asked(), ""
		if err := line.annotate("t", notes); err != nil {
			got = err.Error()
		} else {
			lines := strings.ReplaceAll(strings.TrimSpace(line.history("t", "", line.releases(), nil).Format()), "\n", "; ")
			got = strings.Join(strings.Fields(lines), " ")
		}
		if got != want {
			t.Errorf("%q:\n got %s\nwant %s", notesText, got, want)
		}
	}
}
