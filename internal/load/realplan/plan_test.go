package realplan_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gcedrift/internal/drift"
	"gcedrift/internal/fix/repair"
	"gcedrift/internal/load/realplan"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/packed"
	"gcedrift/internal/model/value"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/tfplan"
	"gcedrift/internal/testing/given"
)

// thing is one resource of the made-up type in testdata/schema.json, and a plan of it.
type thing struct {
	name string
	// block is the body after its name. The three objects give what they have beside name and id.
	block, state, before string
	// after is the state, unless it is given.
	after, actions, more string
	// want is kind, action, severity and the paths of the differences.
	want string
	// edit is the text that the adoption changes, and what it becomes; refusal, a part of its reason.
	edit    [2]string
	refusal string
}

var things = []thing{
	{
		name: "a spelling that the provider accepts, beside a change", block: "network = \"lan\"\n  size    = 1",
		state: `"network": "id-77", "size": 1`, before: `"network": "id-77", "size": 2`,
		want: "changed update change size", edit: [2]string{"size    = 1", "size    = 2"},
	},
	{
		name: "a default that was changed", state: `"size": 5`, before: `"size": 0`,
		want: "changed update change size", edit: [2]string{`name = "a"`, "name = \"a\"\n  size = 0"},
	},
	{
		name: "a computed value and block", state: `"tier": "GOLD", "etag": "1", "backup": [{"hour": 1}]`,
		before: `"tier": "IRON", "etag": "2", "backup": [{"hour": 2}]`, actions: `"no-op"`, want: "changed none info",
	},
	{name: "only an output", state: `"etag": "1"`, before: `"etag": "2"`, actions: `"no-op"`},
	{
		name: "an unapplied edit", block: "size = 3", state: `"size": 1`, before: `"size": 1`, after: `"size": 3`,
		want: "pending update info size",
	},
	{
		name: "a conflict", block: "size = 3", state: `"size": 1`, before: `"size": 2`, after: `"size": 3`,
		want: "conflict update change size", refusal: "both outside Terraform and in the configuration",
	},
	{
		name: "a conflict over what looks like a hash", block: `network = "v2"`,
		state: `"network": "0123456789abcdef0123456789abcdef"`, before: `"network": "v3"`, after: `"network": "v2"`,
		want: "conflict update change network", refusal: "both outside Terraform and in the configuration",
	},
	{
		name: "a short name whose link was changed", block: `network = "lan"`,
		state: `"network": "nets/lan"`, before: `"network": "nets/dmz"`, after: `"network": "lan"`,
		want: "changed update change network", edit: [2]string{`"lan"`, `"dmz"`},
	},
	{
		name: "a replacement, which hides no spelling", block: "network = \"lan\"\n  region  = \"east\"",
		state:  `"network": "nets/lan", "region": "east", "backup": [{"hour": 1}]`,
		before: `"network": "nets/lan", "region": "west", "backup": [{"hour": 1}]`, after: `"network": "lan", "region": "east"`,
		actions: `"delete", "create"`, more: `"replace_paths": [["region"]], "after_unknown": {"etag": true, "tier": true}`,
		want: "changed replace outage region", edit: [2]string{`"east"`, `"west"`},
	},
	{
		name: "a replacement by an edit", block: `region = "west"`, state: `"region": "east"`, before: `"region": "east"`,
		after: `"region": "west"`, actions: `"delete", "create"`, more: `"replace_paths": [["region"]]`,
		want: "hazard replace outage region", refusal: "it may be an edit that you want",
	},
	{
		name: "a set of blocks with computed members", block: "\n  access {\n    role = \"own\"\n  }\n\n  access {\n    role = \"read\"\n  }",
		state: `"access": [{"role": "read", "grant_id": "g2", "since": "t"}, {"role": "own", "grant_id": "g1", "since": "t"}]`,
		before: `"access": [{"role": "edit", "user": "bo", "grant_id": "g3", "since": "u"},
			{"role": "read", "user": "", "grant_id": "g2", "since": "t"}, {"role": "own", "user": "", "grant_id": "g1", "since": "t"}]`,
		want: "changed update change access",
		edit: [2]string{"\"read\"\n  }", "\"read\"\n  }\n\n  access {\n    role = \"edit\"\n    user = \"bo\"\n  }"},
	},
	{
		name: "a single block", block: "\n  retry {\n    times = 1\n  }", state: `"retry": {"times": 1}`, before: `"retry": {"times": 4}`,
		want: "changed update change retry[0].times", edit: [2]string{"times = 1", "times = 4"},
	},
	{
		name: "nested attributes", block: "limits = {\n    cpu = { max = 1 } # cores\n  }",
		state:  `"limits": {"cpu": {"max": 1, "note": null, "used": 1}}`,
		before: `"limits": {"cpu": {"max": 2, "note": null, "used": 2}, "ram": {"max": 8, "note": null, "used": 0}}`,
		want:   "changed update change limits", edit: [2]string{"max = 1 } # cores", "max = 2 } # cores\n    ram = { max = 8 }"},
	},
	{
		name: "a list of objects", block: `routes = [{ to = "x", weight = 1 }, { to = "y", weight = 2 }]`,
		state: `"routes": [{"to": "x", "weight": 1}, {"to": "y", "weight": 2}]`, before: `"routes": [{"to": "y", "weight": 3}]`,
		want: "changed update change routes[0] routes[1].weight",
		edit: [2]string{`{ to = "x", weight = 1 }, { to = "y", weight = 2 }`, `{ to = "y", weight = 3 }`},
	},
	{
		name: "members", block: `members = ["user:Ann", "user:bo"]`,
		state: `"members": ["user:ann", "user:bo"]`, before: `"members": ["user:ann", "user:cy"]`,
		want: "changed update change members members", edit: [2]string{"user:bo", "user:cy"},
	},
	{
		name:   "jsonencode, and keys that the service adds",
		block:  "policy = jsonencode({\n    days = 1 # soon\n    old  = true\n    who  = [\"a\"]\n  })",
		state:  `"policy": "{\"days\":1,\"etag\":\"1\",\"old\":true,\"who\":[\"a\"]}"`,
		before: `"policy": "{\"days\": \"7\", \"etag\": \"2\", \"who\": [\"a\", \"b\"]}"`,
		after:  `"policy": "{\"days\":1,\"old\":true,\"who\":[\"a\"]}"`,
		want:   "changed update change policy",
		edit:   [2]string{"1 # soon\n    old  = true\n    who  = [\"a\"]", "\"7\" # soon\n    who  = [\"a\", \"b\"]"},
	},
	{
		name: "JSON in a heredoc", block: "policy = <<-EOT\n    {\n      \"z\": 1,\n      \"a\": 2\n    }\n  EOT",
		state: `"policy": "{\"a\":2,\"z\":1}"`, before: `"policy": "{\"a\":3,\"z\":1}"`,
		want: "changed update change policy", edit: [2]string{`"a": 2`, `"a": 3`},
	},
	{
		name: "a secret by the schema", block: `key = "old-hidden"`, state: `"key": "old-hidden"`, before: `"key": "new-hidden"`,
		want: "changed update change key", refusal: "secret",
	},
	{
		name: "a secret by its name", block: `admin_password = "old-hidden"`,
		state: `"admin_password": "old-hidden"`, before: `"admin_password": "new-hidden"`,
		want: "changed update change admin_password", refusal: "secret",
	},
	{
		name: "a secret by the plan", block: `env = { a = "old-hidden" }`,
		state: `"env": {"a": "old-hidden"}`, before: `"env": {"a": "new-hidden"}`,
		more: `"after_sensitive": {"env": {"a": true}}`, want: `changed update change env["a"]`, refusal: "secret",
	},
	{
		name: "a secret in a document", block: `policy = jsonencode({ a = 1 })`,
		state: `"policy": "{\"a\":1}"`, before: `"policy": "{\"a\":1,\"apiKey\":\"new-hidden\"}"`,
		want: "changed update change policy", refusal: "secret",
	},
	{
		name: "a key beside a secret", block: `env = { a = "old-hidden", b = "1" }`,
		state: `"env": {"a": "old-hidden", "b": "1"}`, before: `"env": {"a": "old-hidden", "b": "2"}`,
		more: `"after_sensitive": {"env": {"a": true}}`, want: `changed update change env["b"]`, edit: [2]string{`b = "1"`, `b = "2"`},
	},
	{
		name: "a change that no argument shows", state: `"etag": "1"`, before: `"etag": "2"`,
		want: "changed update change",
	},
	{name: "a deleted object", before: "gone", actions: `"create"`, want: "deleted create change", refusal: "never removed unasked"},
}

func object(members string) string {
	if members == "gone" {
		return "null"
	}
	return "{" + strings.TrimSuffix(`"id": "things/a", "name": "a", `+members, ", ") + "}"
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func (c thing) text() string {
	body := strings.TrimSpace("name = \"a\"\n\n  " + strings.TrimSpace(c.block))
	return "resource \"acme_big_thing\" \"a\" {\n  " + body + "\n}\n"
}

func (c thing) analyse(t *testing.T) *drift.Analysis {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "main.tf"), []byte(c.text()), 0o600); err != nil {
		t.Fatal(err)
	}
	plan := must(tfplan.Read(fmt.Appendf(nil, `{"resource_changes": [{"address": "acme_big_thing.a", "type": "acme_big_thing",
		"provider_name": "registry.opentofu.org/acme/acme", "change": {"actions": [%s], "before": %s, "after": %s, %s}}]}`,
		cmp.Or(c.actions, `"update"`), object(c.before), object(cmp.Or(c.after, c.state)), cmp.Or(c.more, `"importing": null`))))
	schemas := must(realplan.ReadSchemas(must(os.ReadFile("testdata/schema.json"))))
	return drift.Analyse(drift.Input{
		Config: must(config.Load(config.Options{Dir: dir})), Cloud: &cloud.Index{},
		State: []*drift.Entry{{Addr: must(addr.Parse("acme_big_thing.a")), JSON: packed.Plain([]byte(object(c.state)))}},
	}).AnalyseWith(must(schemas.Convert(plan)))
}

func TestATypeThatOnlyItsSchemaDescribes(t *testing.T) {
	for _, c := range things {
		t.Run(c.name, func(t *testing.T) {
			analysis := c.analyse(t)
			var got []string
			for _, f := range analysis.Findings {
				got = append(got, string(f.Kind), f.Action.String(), string(f.Severity))
				for _, d := range f.Differences() {
					got = append(got, d.Path.String())
					if shown := value.List(d.Shown(d.Config), d.Shown(d.State), d.Shown(d.Live)).String(); strings.Contains(shown, "hidden") {
						t.Errorf("a secret shows in %s", shown)
					}
				}
			}
			if got := strings.Join(got, " "); got != c.want {
				t.Errorf("the finding is %q, want %q", got, c.want)
			}
			plan, text, reasons := repair.Make(analysis, repair.Options{Others: given.Others(analysis)}), c.text(), ""
			for _, file := range plan.Files {
				text = string(file.After)
			}
			for _, refusal := range plan.Refusals {
				reasons += refusal.Summary
			}
			if want := strings.Replace(c.text(), c.edit[0], c.edit[1], 1); text != want {
				t.Errorf("the adoption leaves\n%s\nwant\n%s", text, want)
			}
			if !strings.Contains(reasons, c.refusal) || (c.refusal == "" && reasons != "") {
				t.Errorf("it is refused with %q, want %q", reasons, c.refusal)
			}
		})
	}
}
