package drift_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"gcedrift/internal/drift"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/resource/schema"
	"gcedrift/internal/testing/given"
)

var (
	origins = map[drift.Origin]string{drift.Outside: "outside", drift.Edit: "edit", drift.Both: "both", drift.Upstream: "upstream"}
	actions = map[schema.Action]string{
		schema.None: "none", schema.Update: "update", schema.Replace: "replace", schema.Create: "create", schema.Delete: "delete",
	}
)

// verdicts gives each finding's kind, severity and plan, and where each difference comes from.
func verdicts(a *drift.Analysis) string {
	var lines []string
	for _, f := range a.Findings {
		words := []string{string(f.Kind), string(f.Severity), actions[f.Action]}
		for _, d := range f.Differences() {
			words = append(words, d.Path.String()+":"+origins[d.Origin])
		}
		lines = append(lines, strings.Join(words, " "))
	}
	return strings.Join(lines, "; ")
}

func TestTheThreeValuesOfADisk(t *testing.T) {
	size := func(gb int) [3]string {
		return [3]string{fmt.Sprint("size = ", gb), fmt.Sprint(`"size": `, gb), fmt.Sprintf(`"sizeGb": "%d"`, gb)}
	}
	label := func(text string) [3]string {
		json := fmt.Sprintf(`"labels": {"env": %q}`, text)
		return [3]string{fmt.Sprintf("labels = { env = %q }", text), json, json}
	}
	ignoring := label("a")
	ignoring[0] += "\nlifecycle { ignore_changes = [labels] }"
	for name, test := range map[string]struct {
		config, state, live [3]string
		want                string
	}{
		"all agree":                   {label("a"), label("a"), label("a"), ""},
		"changed outside":             {label("a"), label("a"), label("b"), `changed change update labels["env"]:outside`},
		"an edit that is not applied": {label("b"), label("a"), label("a"), `pending info update labels["env"]:edit`},
		"changed on both sides":       {label("b"), label("a"), label("c"), `conflict change update labels["env"]:both`},
		"adopted by hand already":     {label("b"), label("a"), label("b"), ""},
		"ignored":                     {ignoring, label("a"), label("b"), "changed info none"},
		"grown outside":               {size(10), size(10), size(20), "changed data-loss replace size:outside"},
		"grown by an edit":            {size(20), size(10), size(10), "pending info update size:edit"},
		"grown, and then refreshed":   {size(10), size(20), size(20), "hazard data-loss replace size:edit"},
		"grown where no size is set":  {[3]string{}, size(10), size(20), "changed info none"},
	} {
		root := given.Root{
			Config: "resource \"google_compute_disk\" \"data\" {\nname = \"data\"\n" + test.config[0] + "\n}",
			State:  texts{"disk.data": `"type": "pd-standard", ` + test.state[1]},
			Live:   texts{"A/disks/data": `"type": "pd-standard", ` + test.live[2]},
		}
		if got := verdicts(drift.Analyse(root.Input(t))); got != test.want {
			t.Errorf("%s: %q, want %q", name, got, test.want)
		}
	}
}

func TestAnAddressThatLacksOneOfTheThree(t *testing.T) {
	state, live := diskAmong(nil).State, texts{"A/disks/data": blank}
	for want, root := range map[string]given.Root{
		"pending info create":     {Config: dataDisk},
		"unmanaged change create": {Config: dataDisk, Live: live},
		"deleted outage create":   {Config: dataDisk, State: state},
		"hazard data-loss delete": {State: state, Live: live},
		"":                        {State: state},
	} {
		if got := verdicts(drift.Analyse(root.Input(t))); got != want {
			t.Errorf("%q, want %q", got, want)
		}
	}
}

func TestQuestionsAreThoseThatTheAnalysisWouldMiss(t *testing.T) {
	in := given.Root{Config: `
		data "google_compute_image" "base" { family = "base" }
		resource "google_compute_disk" "data" {
		  name  = "data"
		  image = data.google_compute_image.base.self_link
		}`}.Input(t)
	in.Cloud = in.Cloud.Watched()
	want := []cloud.Question{{Collection: cloud.ImageFamilies, ID: "projects/p/global/images/family/base"}}
	if got := drift.Questions(in); !slices.Equal(got, want) || len(in.Cloud.Missing()) > 0 {
		t.Errorf("foreseen: %v; left behind: %v", got, in.Cloud.Missing())
	}
	if drift.Analyse(in); !slices.Equal(in.Cloud.Missing(), want) {
		t.Errorf("missed: %v", in.Cloud.Missing())
	}
}
