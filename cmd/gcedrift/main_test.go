package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"

	"gcedrift/internal/demo"
	"gcedrift/reconcile"
)

type outcome struct {
	exit           int
	stdout, stderr string
}

func gcedrift(t *testing.T, stdin string, args ...string) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	exit := run(t.Context(), append([]string{"gcedrift"}, args...), strings.NewReader(stdin), &stdout, &stderr)
	return outcome{exit, stdout.String(), stderr.String()}
}

func (o outcome) expect(t *testing.T, exit int, phrase string) outcome {
	t.Helper()
	if o.exit != exit || !strings.Contains(o.stdout+o.stderr, phrase) {
		t.Fatalf("got exit %d, want %d and %q:\n%s%s", o.exit, exit, phrase, o.stdout, o.stderr)
	}
	return o
}

// inSample works in a folder whose subfolder infra is the demo's root.
func inSample(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := demo.Unpack("infra"); err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

const inventory = "--inventory=infra/" + demo.Inventory

func TestFlagsMayFollowTheFolderAndHoldCommas(t *testing.T) {
	inSample(t)
	printed := gcedrift(t, "", "scan", "infra", "--format", "json", inventory, "--target", "google_compute_instance.web",
		"--var", `web_zones=["us-central1-a","us-central1-b","us-central1-f"]`).expect(t, 2, "")
	var report reconcile.Report
	if err := json.Unmarshal([]byte(printed.stdout), &report); err != nil {
		t.Fatal(err)
	}
	if f := report.Findings; len(f) != 1 || f[0].Kind != reconcile.KindConflict || f[0].Root != "infra" || f[0].Location.File != "infra/main.tf" {
		t.Errorf("want one conflict in infra/main.tf, from the third zone:\n%s", printed.stdout)
	}
}

func TestLaterVariableWins(t *testing.T) {
	inSample(t)
	const corrected = `web_zones=["us-central1-a","us-central1-b","us-central1-f"]`
	web := []string{"scan", "infra", inventory, "--target=google_compute_instance.web"}
	gcedrift(t, "", append(web, "--var", corrected, "--var-file", "terraform.tfvars")...).expect(t, 2, "(moved)")
	gcedrift(t, "", append(web, "--var-file", "terraform.tfvars", "--var", corrected)...).expect(t, 2, "(conflict)")
}

func TestStateFromStandardInput(t *testing.T) {
	inSample(t)
	state := read(t, "infra/terraform.tfstate")
	if err := os.Remove("infra/terraform.tfstate"); err != nil {
		t.Fatal(err)
	}
	gcedrift(t, "", "scan", "infra", inventory).expect(t, 1, "no state")
	gcedrift(t, state, "scan", "infra", inventory, "--state", "-").expect(t, 2, "5 findings")
	gcedrift(t, state[:len(state)/2], "scan", "infra", inventory, "--state", "-").expect(t, 1, "standard input")
}

func TestWriteChangesNothingUnlessAllIsSettled(t *testing.T) {
	inSample(t)
	original := read(t, "infra/main.tf")
	gcedrift(t, "", "adopt", "infra", inventory, "--write", "--script", "adopt.sh").expect(t, 2, "--partial")
	if read(t, "infra/main.tf") != original || strings.Contains(read(t, "adopt.sh"), "repoint") {
		t.Fatal("a refused write edited a file, or left commands to run")
	}
	gcedrift(t, "", "adopt", "infra", inventory, "--write", "--script", "adopt.sh", "--partial").expect(t, 0, "sh adopt.sh")
	if !strings.Contains(read(t, "infra/main.tf"), "size = 60 # GB") || !strings.Contains(read(t, "adopt.sh"), "repoint") {
		t.Fatal("--partial did not adopt the rest")
	}
}

func TestThresholdBaselineAndExtraReports(t *testing.T) {
	inSample(t)
	gcedrift(t, "", "scan", "infra", inventory, "--target=google_compute_instance.build", "--fail-on", "outage").expect(t, 0, "(changed)")
	gcedrift(t, "", "scan", "infra", inventory, "--report", "json=last.json", "--report", "html=drift.html", "--output", "drift.txt").expect(t, 2, "")
	if !strings.Contains(read(t, "drift.html"), "size = 60 # GB") || !strings.Contains(read(t, "drift.txt"), "5 findings") {
		t.Error("the page lacks a finding's diff, or the text did not go to its file")
	}
	gcedrift(t, "", "scan", "infra", inventory, "--baseline", "last.json").expect(t, 0, "lasting")
}

func TestMistakesExitOneWithTheCause(t *testing.T) {
	inSample(t)
	for phrase, args := range map[string][]string{
		`no command "scna"`:       {"scna"},
		"not defined: -frmat":     {"scan", "--frmat", "json"},
		"needs an argument":       {"scan", "infra", "--format"},
		"choose one of text":      {"scan", "infra", "--format", "yaml"},
		"FORMAT=FILE":             {"scan", "infra", "--report", "html"},
		"ADDRESS=ID":              {"scan", "infra", "--match", "a.b"},
		"is not an address":       {"scan", "infra", inventory, "--target", "a.b[c]"},
		"names nothing":           {"scan", "infra", inventory, "--target", "google_compute_disk.typo"},
		"nowhere":                 {"scan", "nowhere", inventory},
		"infra/main.tf":           {"scan", "infra", "--inventory", "infra/main.tf"},
		"at most one DIR":         {"adopt", "infra", "other"},
		"narrow --unmanaged":      {"adopt", "infra", "--name", "web-*"},
		"not a compared resource": {"adopt", "infra", inventory, "--unmanaged", "--type", "disk"},
		"is not empty":            {"demo", "infra"},
	} {
		t.Run(phrase, func(t *testing.T) { gcedrift(t, "", args...).expect(t, 1, phrase) })
	}
}

func TestDemoShowsEverySituation(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("TF_WORKSPACE", "elsewhere")
	t.Setenv("PATH", "")
	shown := gcedrift(t, "", "demo", "sample")
	for _, phrase := range []string{"was moved", "has no boot disk", "+  size = 60", "ignore_changes = [attached_disk]", "office_hours.self_link", "Try next"} {
		shown.expect(t, 0, phrase)
	}
}

func TestEveryCommandHasHelpWithAnExample(t *testing.T) {
	var walk func(path []string, commands []*cli.Command)
	walk = func(path []string, commands []*cli.Command) {
		for _, command := range commands {
			named := strings.Fields(strings.Join(path, " ") + " " + command.Name)
			gcedrift(t, "", append(named, "--help")...).expect(t, 0, "Example")
			walk(named, command.Subcommands)
		}
	}
	walk(nil, newApp().Commands)
}

func TestBashCompletesCommandsAndFlags(t *testing.T) {
	script := filepath.Join(t.TempDir(), "gcedrift.bash")
	if err := os.WriteFile(script, []byte(gcedrift(t, "", "completion", "bash").expect(t, 0, "").stdout), 0o600); err != nil {
		t.Fatal(err)
	}
	for typed, want := range map[string]string{"ad": "adopt", "state rep": "repoint", "scan infra --base": "--baseline", "scan inf": ""} {
		complete := `. "$0"; COMP_WORDS=(gcedrift "$@"); COMP_CWORD=$#; _gcedrift; echo "${COMPREPLY[*]}"`
		out, err := exec.CommandContext(t.Context(), "bash", append([]string{"-c", complete, script}, strings.Fields(typed)...)...).CombinedOutput()
		if got := strings.TrimSpace(string(out)); err != nil || got != want {
			t.Errorf("%q completes to %q (%v), want %q", typed, got, err, want)
		}
	}
}

func TestWhatTheDemoSuggestsNeedsNoTools(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("PATH", "")
	_, next, _ := strings.Cut(gcedrift(t, "", "demo", "sample").stdout, "Try next")
	next, _, _ = strings.Cut(next, "Then,")
	tried := 0
	for line := range strings.Lines(next) {
		if args, ok := strings.CutPrefix(line, "  gcedrift "); ok {
			tried++
			if got := gcedrift(t, "", strings.Fields(args)...); got.exit == exitError {
				t.Errorf("%s%s", line, got.stderr)
			}
		}
	}
	if tried == 0 {
		t.Errorf("it suggests no command:\n%s", next)
	}
}
