package triage

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gcedrift/internal/terraform/repo"
)

func TestTheSampleOpensHoweverItIsSaved(t *testing.T) {
	sample, err := os.ReadFile("../../../testdata/formats/settings-v1.hcl")
	if err != nil {
		t.Fatal(err)
	}
	for _, source := range []string{string(sample), "\ufeff" + strings.TrimSpace(strings.ReplaceAll(string(sample), "\n", "\r\n"))} {
		file := write(t, filepath.Join(t.TempDir(), "rules.hcl"), source)
		report := reportOf(drifted(`labels["patched-at"]=update`))
		if _, err := ApplyRules(report, file, today); err != nil || len(report.Ignored) != 1 {
			t.Fatalf("%v, %+v", err, report)
		}
		settings, err := Load(".", file)
		if err != nil {
			t.Fatal(err)
		}
		if reason, ok := settings.Allowed("google_compute_disk.cache[2]", "rebuild-cache", today); !ok || reason != "The cache is rebuilt every week." {
			t.Errorf("not allowed: %q", reason)
		}
		later := today.AddDate(10, 0, 0)
		_, otherPipeline := settings.Allowed("google_compute_disk.cache", "", today)
		_, otherDisk := settings.Allowed("google_compute_disk.cache2", "rebuild-cache", today)
		_, expired := settings.Allowed("google_compute_disk.cache", "rebuild-cache", later)
		if otherPipeline || otherDisk || expired {
			t.Errorf("allowed: other pipeline %v, other disk %v, expired %v", otherPipeline, otherDisk, expired)
		}
		if len(settings.ExpiredAllows(today)) != 0 || len(settings.ExpiredAllows(later)) != 1 {
			t.Errorf("expired: %q", settings.ExpiredAllows(later))
		}
	}
}

func TestBadSettingsNameTheLine(t *testing.T) {
	t.Chdir(t.TempDir())
	for source, want := range map[string]string{
		ignoring(`typ = "a.b"`):                         `:2: Unsupported argument: An argument named "typ" is not expected here. Did you mean "type"?`,
		"\nignored {}":                                  ":2: Unsupported block type",
		`ignore { type = "a" }`:                         `:1: Missing required argument: The argument "reason"`,
		`allow { reason = "a" }`:                        `:1: Missing required argument: The argument "address"`,
		ignoring(`expires = "2030-01-01"`):              ":1: this rule would ignore everything",
		ignoring(`type = "a"; expires = "2030-02-30"`):  ":3: expires must be a date",
		ignoring(`type = ""`):                           ":2: type must be a string",
		ignoring(`type = null`):                         ":2: type must be a string",
		ignoring(`type = bare`):                         ":2: type must be a string",
		ignoring(`labels = {}`):                         ":2: labels must name",
		ignoring(`labels = { a = null }`):               ":2: labels must name",
		ignoring(`address = "google_compute_disk"`):     `:2: "google_compute_disk" is not the address`,
		ignoring(`address = module.db`):                 `:2: unexpected "."`,
		"version = 2\nfuture {}":                        ":1: this gcedrift reads only version = 1",
		"ignore {":                                      ":1: Unclosed configuration block",
		"a = " + strings.Repeat("{a=", 100_000):         ":1: braces are nested too deeply",
		"a = " + strings.Repeat("!", 100_000):           `:1: unexpected "!"`,
		strings.Repeat("# a comment\n", 100_000) + "\n": ": a settings file may hold at most 1 MiB",
	} {
		write(t, repo.SettingsName, source)
		report := reportOf(drifted())
		if _, err := ApplyRules(report, "", today); !strings.Contains(fmt.Sprint(err), repo.SettingsName+want) || len(report.Findings) != 1 {
			t.Errorf("%.60q: got %v, want %s", source, err, want)
		}
	}
	if _, err := Load(".", "absent.hcl"); !strings.Contains(fmt.Sprint(err), "absent.hcl") {
		t.Errorf("a missing named file: %v", err)
	}
}
