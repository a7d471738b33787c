package conformance

import (
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// fixedScenarios reads the scenarios that run whatever the seed.
func fixedScenarios(t *testing.T, provider string) []*scenario {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/fixed.txtar")
	if err != nil {
		t.Fatal(err)
	}
	var scenarios []*scenario
	for _, file := range archive.Files {
		id, title, _ := strings.Cut(file.Name, " ")
		text := strings.NewReplacer("ID", id, "$A", inProject+"zones/us-central1-a", "$B", inProject+"zones/us-central1-b").Replace(string(file.Data))
		config, calls, _ := strings.Cut(text, "\n---\n")
		scenarios = append(scenarios, &scenario{
			id: id, setting: setting{provider: provider}, fixed: true, shape: []string{"fixed"}, changes: []string{title},
			files: map[string]string{id + ".tf": config}, families: []string{id + "-base"},
			disturb: func(o *operator) { o.replay(calls) },
		})
	}
	return scenarios
}

func (o *operator) replay(calls string) {
	for line := range strings.Lines(calls) {
		method, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		target, body, _ := strings.Cut(rest, " ")
		switch method {
		case "":
		case "PUBLISH":
			o.Sim.PublishImage(imageProject, target)
		case "FORGET":
			o.Sim.ForgetDeletedSnapshots(target == "true")
		default:
			o.API(method, target, body)
		}
	}
}
