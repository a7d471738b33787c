package conformance

import (
	_ "embed"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
)

//go:embed testdata/fixed.txtar
var fixedArchive []byte

// fixedScenarios reads the scenarios that run whatever the seed.
func fixedScenarios(provider string) []*scenario {
	const zones = inProject + "zones/"
	var scenarios []*scenario
	for _, file := range txtar.Parse(fixedArchive).Files {
		id, title, _ := strings.Cut(file.Name, " ")
		text := strings.NewReplacer("ID", id, "$A", zones+"us-central1-a", "$B", zones+"us-central1-b").Replace(string(file.Data))
		config, calls, _ := strings.Cut(text, "\n---\n")
		scenarios = append(scenarios, &scenario{
			id: id, stage: stage{provider, asApplied}, fixed: true, shape: []string{"fixed"}, changes: []string{title},
			files: map[string]string{id + ".tf": config}, families: []string{id + "-base"},
			changeOutside: func(o *operator) { o.replay(calls) },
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
