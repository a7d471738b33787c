package e2e

import (
	"regexp"
	"strings"
	"testing"

	"gcedrift/internal/testing/testbed"
)

// advisedCommand is an indented line of a report that a shell can run.
var advisedCommand = regexp.MustCompile(`(?m)^ +((?:gcedrift|terraform|sh|TF_WORKSPACE=\S+) .*)$`)

// followAdvice runs each command that a report advises, and those that it advises
// in turn. Each starts from the same files, since a report offers them as choices.
func followAdvice(t *testing.T, bed *testbed.Bed, report string, tried map[string]bool) {
	t.Helper()
	before := bed.Files()
	// The state commands of a preview wait for its edits; its script runs them.
	if edits, rest, hasCommands := strings.Cut(report, "\nCommands to run"); hasCommands {
		_, rest, _ = strings.Cut(rest, "\n\n")
		report = edits + "\n" + rest
	}
	for _, match := range advisedCommand.FindAllStringSubmatch(report, -1) {
		line := strings.Replace(match[1], "--apply", "--apply --auto-approve", 1)
		if tried[line] {
			continue
		}
		tried[line] = true
		result := bed.Sh(line)
		isPreview := strings.HasPrefix(line, "gcedrift adopt") && !strings.Contains(line, "--apply") && !strings.Contains(line, "--write")
		if (result.Exit != 0 && (result.Exit != 2 || !isPreview)) || strings.Contains(result.Stdout, "Nothing to adopt") {
			t.Fatalf("%s exited %d:\n%s%s", line, result.Exit, result.Stdout, result.Stderr)
		}
		followAdvice(t, bed, result.Stdout, tried)
		bed.Write(before)
	}
}

func TestEveryAdvisedCommandWorks(t *testing.T) {
	const disk, disks = "resource \"google_compute_disk\" \"data\" {\n  name = \"data\"\n  size = 10\n  %s\n}\n", "zones/us-central1-a/disks/"
	withDisk := func(inside, beside string) string { return strings.Replace(disk, "%s", inside, 1) + beside }
	grow := func(bed *testbed.Bed) { bed.API("POST", disks+"data/resize", `{"sizeGb": 60}`) }
	const image = "data \"google_compute_image\" \"os\" {\n  project = \"debian-cloud\"\n  family = \"debian-12\"\n  depends_on = [terraform_data.gate]\n}\n" +
		"resource \"terraform_data\" \"gate\" {\n  input = 1\n}\n"
	openGate := func(bed *testbed.Bed) { editMain(t, bed, "input = 1", "input = 2") }
	for name, situation := range map[string]struct {
		config  string
		change  func(*testbed.Bed)
		advised int
	}{
		"moved with a backup": {
			config: withDisk(`zone = "us-central1-a"`, "resource \"google_compute_snapshot\" \"backup\" {\n  name = \"backup\"\n  source_disk = google_compute_disk.data.id\n}\n"),
			change: func(bed *testbed.Bed) {
				moveDisk(bed, "data")
				bed.API("DELETE", disks+"data", "")
			},
			advised: 5,
		},
		"lookup moved on": {
			config: withDisk("image = data.google_compute_image.os.id", image), advised: 4,
			change: func(bed *testbed.Bed) { bed.Sim.PublishImage("debian-cloud", "debian-12") },
		},
		"lookup deferred": {config: withDisk("image = data.google_compute_image.os.id", image), change: openGate, advised: 4},
		"triggered":       {config: withDisk("lifecycle {\n    replace_triggered_by = [terraform_data.gate]\n  }", image), change: openGate},
		"provisioner": {
			config: withDisk("", "resource \"null_resource\" \"grow\" {\n  triggers = { size = google_compute_disk.data.size }\n}\n"),
			change: grow, advised: 2,
		},
		"tainted": {config: withDisk("", ""), change: func(bed *testbed.Bed) { bed.Terraform("taint", "google_compute_disk.data") }, advised: 1},
		"removed": {config: withDisk("", ""), change: func(bed *testbed.Bed) { bed.Write(map[string]string{"main.tf": ""}) }, advised: 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// The advice must name the root, since gcedrift runs above it.
			top := testbed.New(t, testbed.Options{Provider: "4.84.0"})
			root := top.In("infra")
			root.Write(map[string]string{"main.tf": situation.config})
			root.Apply()
			situation.change(root)

			tried := map[string]bool{}
			followAdvice(t, top, top.Gcedrift("scan", "infra").Expect(2).Stdout, tried)
			if len(tried) < situation.advised {
				t.Errorf("only %v was advised", tried)
			}
			root.Terraform("plan", "-out=plan")
			followAdvice(t, root, root.Gcedrift("guard", "plan").Stdout, map[string]bool{})
		})
	}
}
