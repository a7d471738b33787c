package render

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"gcedrift/internal/ops/guard"
)

// guardOutput judges a plan that shrinks some disks, each with this text in its key and name.
func guardOutput(t *testing.T, format, text string, disks int) string {
	t.Helper()
	name, _ := json.Marshal(text)
	var changes []string
	for i := range disks {
		address, _ := json.Marshal(fmt.Sprintf("google_compute_disk.d%d[%s]", i, name))
		changes = append(changes, fmt.Sprintf(`{"address":%s,"type":"google_compute_disk","change":{"actions":["delete","create"],
			"before":{"name":%s,"project":"p","zone":"z","size":60},"after":{"size":6},"replace_paths":[["size"],["name"]]}}`, address, name))
	}
	plan := `{"format_version":"1.2","resource_changes":[` + strings.Join(changes, ",") + `]}`
	report, err := guard.Run(t.Context(), guard.Inputs{Plan: "-", Stdin: strings.NewReader(plan), Live: guard.LiveOff, Allow: []string{"google_compute_disk.d1"}})
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := Guard(&out, format, report, Options{}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestGuardJSONMatchesItsSchema(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile("../../../docs/guard.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	validate := func(output string) error {
		document, err := jsonschema.UnmarshalJSON(strings.NewReader(output))
		if err != nil {
			t.Fatal(err)
		}
		return schema.Validate(document)
	}
	for _, disks := range []int{0, 2} {
		if err := validate(guardOutput(t, "json", "data", disks)); err != nil {
			t.Error(err)
		}
	}
	if validate(strings.ReplaceAll(guardOutput(t, "json", "data", 1), `"block"`, `"veto"`)) == nil {
		t.Error("the schema takes an unknown level")
	}
}

func TestGuardKeepsTextInert(t *testing.T) {
	for _, format := range Formats() {
		output := guardOutput(t, format, "a\x1b[2J\n::error::b\n# c", 2)
		if live := regexp.MustCompile(`(?m)\x1b|^\s*::error|^# c`).FindString(output); live != "" {
			t.Errorf("%s holds %q:\n%s", format, live, output)
		}
	}
}

func TestGuardMarkdownFitsAComment(t *testing.T) {
	output := guardOutput(t, "markdown", "data", 1000)
	if len(output) > commentLimit || !strings.Contains(output, "more left out") || !strings.Contains(output, "### Checks") {
		t.Errorf("%d bytes, ending in:\n%s", len(output), output[len(output)-500:])
	}
}
