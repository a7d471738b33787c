package e2e

import (
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"gcedrift/internal/gce"
	"gcedrift/internal/schema"
	"gcedrift/internal/testbed"
)

// filesOf reads an archive in testdata.
func filesOf(t *testing.T, name string) map[string]string {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	return files
}

// replayCalls makes API calls, given one a line as METHOD PATH BODY.
func replayCalls(bed *testbed.Bed, calls string) {
	for line := range strings.Lines(calls) {
		method, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		path, body, _ := strings.Cut(rest, " ")
		bed.API(method, path, body)
	}
}

func TestEveryTypeChangedOutside(t *testing.T) {
	t.Parallel()
	for _, version := range []string{"3.51.0", "4.84.0", "7.33.0"} {
		parts := []string{"main"}
		if version == "7.33.0" {
			parts = append(parts, "newest")
		}
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			release, err := schema.ParseVersion(version)
			if err != nil {
				t.Fatal(err)
			}
			bed, files := testbed.New(t, testbed.Options{Provider: version}), filesOf(t, "every-type.txtar")
			for _, part := range parts {
				bed.Write(map[string]string{part + ".tf": files[part+".tf"]})
			}
			bed.Apply()
			for _, part := range parts {
				replayCalls(bed, files[part+".calls"])
			}
			plan := bed.Plan()
			expectSameRefresh(t, bed, gce.ForRelease(release), plan)
		})
	}
}
