package main

import (
	"encoding/json"
	"errors"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gcedrift/internal/demo"
	"gcedrift/reconcile"
)

func succeeds(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func save(path, text string) error { return os.WriteFile(path, []byte(text), 0o644) }

func findingIDs(t *testing.T, args ...string) []string {
	t.Helper()
	var report reconcile.Report
	printed := gcedrift(t, "", append([]string{"scan", "--format=json"}, args...)...).expect(t, 2, "")
	succeeds(t, json.Unmarshal([]byte(printed.stdout), &report))
	var ids []string
	for _, finding := range report.Findings {
		ids = append(ids, finding.ID)
	}
	return ids
}

func TestIDsAreTheSameFromAnyFolderAndNeverShared(t *testing.T) {
	inSample(t)
	outside := findingIDs(t, "infra", inventory)
	succeeds(t, demo.Unpack("copy"))
	both := findingIDs(t, "infra", "copy", inventory)
	if distinct := slices.Compact(slices.Sorted(slices.Values(both))); len(distinct) != len(both) {
		t.Errorf("two roots share ids: %v", both)
	}
	t.Chdir("infra")
	if inside := findingIDs(t, "--inventory", demo.Inventory); !slices.Equal(inside, outside) {
		t.Errorf("%v from the root, %v from above it", inside, outside)
	}
}

func TestALinkedRootIsReadFromItsRealFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	succeeds(t, demo.Unpack("real/infra"), os.Symlink("real/infra", "infra"),
		os.Rename("infra/terraform.tfstate", "real/shared.tfstate"), os.Rename("infra/modules", "real/modules"),
		save("infra/backend.tf", "terraform {\n  backend \"local\" { path = \"../shared.tfstate\" }\n}\n"))
	succeeds(t, save("infra/main.tf", strings.ReplaceAll(read(t, "infra/main.tf"), `"./modules`, `"../modules`)))
	gcedrift(t, "", "scan", "infra", inventory).expect(t, 2, "5 findings")
	gcedrift(t, "", "scan", "--recursive", "infra", inventory).expect(t, 2, "5 findings")
	t.Chdir("infra")
	gcedrift(t, "", "adopt", "--inventory", demo.Inventory, "--write", "--partial").expect(t, 0, "ignore_changes = [attached_disk]")
}

func TestAFailedAdoptLeavesNoEditAndNoStaleScript(t *testing.T) {
	inSample(t)
	original := read(t, "infra/main.tf")
	for phrase, flag := range map[string]string{
		"NAME=VALUE": "--var=oops", "--output": "--output=no/such/folder", "names nothing": "--target=google_compute_disk.typo",
	} {
		succeeds(t, save("adopt.sh", "stale"))
		gcedrift(t, "", "adopt", "infra", inventory, "--write", "--partial", "--script=adopt.sh", flag).expect(t, 1, phrase)
		if read(t, "adopt.sh") != refusalScript || read(t, "infra/main.tf") != original {
			t.Errorf("%s: a file was edited, or the script is %q", flag, read(t, "adopt.sh"))
		}
	}
}

func TestWhatWasNotComparedIsNeitherCleanNorDeleted(t *testing.T) {
	inSample(t)
	nameless := regexp.MustCompile(`"name": "uploads",(\s*"params")`).ReplaceAllString(read(t, "infra/terraform.tfstate"), "$1")
	gcedrift(t, nameless, "scan", "infra", inventory, "--state=-").expect(t, 1, "google_compute_disk.uploads is not compared")

	unread := gcedrift(t, "", "adopt", "infra", inventory, "--project=unsaved", "--target=google_compute_instance.web").expect(t, 1, "not every zone")
	if strings.Contains(unread.stdout, "repoint") {
		t.Errorf("a move is adopted while a project is unread:\n%s", unread.stdout)
	}
}

func TestASnapshotIsPrivateAndSurvivesSecretsInsideNames(t *testing.T) {
	inSample(t)
	succeeds(t, save("infra/secrets.tf", "variable \"words\" {\n  sensitive = true\n  default = [\"e2\", \"central1\", \"e2-small\"]\n}\n"),
		save("target.json", ""), os.Symlink("target.json", "live.json"))
	gcedrift(t, "", "snapshot", "infra", inventory, "--output=live.json").expect(t, 0, "")
	if info, err := os.Stat("target.json"); err != nil || info.Mode() != private {
		t.Errorf("the snapshot is %v (%v)", info.Mode(), err)
	}
	if got, want := findingIDs(t, "infra", "--inventory=live.json"), findingIDs(t, "infra", inventory); !slices.Equal(got, want) {
		t.Errorf("%v from the new snapshot, want %v", got, want)
	}
}
