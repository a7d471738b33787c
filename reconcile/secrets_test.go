package reconcile

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gcedrift/internal/fix/repair"
	"gcedrift/internal/fix/rewrite"
	"gcedrift/internal/model/secret"
	"gcedrift/internal/terraform/config"
)

// hidden starts each secret, in every spelling. Keys and numbers are made of it too.
const hidden, hiddenNumber = "zq", "977"

// secretRoot is a root that is built from a secret's sink back to its text.
type secretRoot struct {
	*rand.Rand
	files map[string]string
	names int
}

func (r *secretRoot) pick(choices ...string) string { return choices[r.IntN(len(choices))] }

func (r *secretRoot) name() string {
	r.names++
	return fmt.Sprint("n", r.names)
}

// literal spells a secret in HCL. A marked one may have any type.
func (r *secretRoot) literal(marked bool) string {
	spellings := []string{
		`"zq"`, `"zq\u0026\"$${x}%%{y}"`, "<<EOT\nzq\n\n zq é\nEOT\n", "<<-EOT\n    zq\n  zq\n  EOT\n",
		hiddenNumber, `["zq", "zq"]`, `{ a = "zq" }`,
	}
	if marked {
		spellings = append(spellings, "{\n  zq = 1 # zq\n  \"zq2\" = { a = 977 }\n}")
	}
	return r.pick(spellings...)
}

// source writes a secret somewhere in the root module, and returns an expression for it.
func (r *secretRoot) source(marked bool) string {
	name := r.name()
	switch r.IntN(7) {
	case 0:
		r.files["main.tf"] += fmt.Sprintf("variable %q {\n  default = %s\n}\n", name, r.literal(marked))
		r.files["terraform.tfvars"] += fmt.Sprintf("%s = %s\n", name, r.literal(marked))
		r.files["z.auto.tfvars.json"] = fmt.Sprintf("{\n%q: %s,\n\"size\": 10\n}\n", name, r.pick(`"zq\u0026"`, hiddenNumber, `{"a": ["zq"]}`))
		return "var." + name
	case 1:
		r.files["data.yaml"] = "base: &b\n  it: " + r.pick("zq", "'zq''s'", "|\n    zq\n    zq", "[zq, 977]") + "\n  size: 10\nvm:\n  <<: *b\n"
		return `yamldecode(file("${path.module}/data.yaml")).vm.it`
	case 2:
		r.files["data.json"] = "{\"vms\": [\n{\"it\": \"zq\\n\", \"size\": 10},\n{\"it\": 977}\n]}\n"
		return `[for vm in jsondecode(file("data.json"))["vms"] : vm.it]`
	case 3:
		r.files["data.csv"] = "it,size\nzq,10\n\"zq,\nzq\",10\n"
		return `csvdecode(file("data.csv"))[*].it`
	case 4:
		r.files["more.tf.json"] = fmt.Sprintf("{\"locals\": {\n%q: \"\\u0026\\u0026\\u0026${\\\"zq\\\"}zq\",\n\"size\": 10\n}}\n", name)
		return "local." + name
	case 5:
		r.files["main.tf"] += fmt.Sprintf("variable %q {\n  type = object({ a = optional(any, \"zq\"), size = optional(number, 10) })\n}\n", name)
		return "var." + name + ".a"
	}
	return "(" + r.literal(marked) + ")"
}

// pass hands a value on in one of the ways that the language has.
func (r *secretRoot) pass(expr string) string {
	name := r.name()
	switch r.IntN(4) {
	case 0:
		r.files["main.tf"] += fmt.Sprintf("locals {\n  %s = { it = %s, size = 10 }\n}\n", name, expr)
		return fmt.Sprintf(r.pick(`%s.it`, `%s["it"]`, `lookup(%s, "it", null)`, `merge({}, %s).it`, `one(flatten([[%s]])).it`), "local."+name)
	case 1:
		r.files["main.tf"] += fmt.Sprintf("module %q {\n  source = \"./%[1]s\"\n  for_each = { k = { it = %s, size = 10 } }\n  in = each.value\n}\n",
			name, expr)
		r.files[name+"/main.tf"] = "variable \"in\" {}\noutput \"out\" { value = var.in }\n"
		return "module." + name + `["k"].out.it`
	}
	return fmt.Sprintf(r.pick(`try(%s, null)`, `(true ? %s : null)`, `jsonencode(%s)`, `"${jsonencode(%s)}${path.root}"`,
		`[for x in [%s] : x][0]`, `values({ k = %s })[0]`, `element([%s], 0)`), expr)
}

func newSecretRoot(seed uint64) *secretRoot {
	r := &secretRoot{Rand: rand.New(rand.NewPCG(seed, 0)), files: map[string]string{"terraform.tfvars": "size = 10\n"}}
	marked := r.IntN(2) == 0
	expr := r.source(marked)
	for range r.IntN(4) {
		expr = r.pass(expr)
	}
	sink := r.pick(
		"resource \"x_user\" \"u\" {\n  root_password = %s\n}", "provider \"x\" {\n  access_token = %s\n}",
		"locals {\n  m = { dbPassword = %s }\n}",
		"resource \"x\" \"y\" {\n  connection {\n    private_key = %s\n  }\n}",
		"resource \"x\" \"y\" {\n  env {\n    name = \"API_KEY\"\n    value = %s\n  }\n}",
		"resource \"x\" \"y\" {\n  dynamic \"user\" {\n    for_each = [{ it = %s }]\n    content { password = user.value.it }\n  }\n}")
	if marked {
		r.files["m/main.tf"] = "variable \"in\" { sensitive = true }\n"
		sink = r.pick("module \"m\" {\n  source = \"./m\"\n  in = %s\n}", "output \"o\" {\n  sensitive = true\n  value = %s\n}",
			"locals {\n  l = sensitive(%s)\n}")
	}
	r.files["main.tf"] += fmt.Sprintf(sink, expr) + "\nlocals {\n  plain = 10\n}\n"
	return r
}

// diffsOf shows each file whole, as if every line were edited or beside an edit.
func diffsOf(t *testing.T, files map[string]string, edit func(string) string) map[string]FileDiff {
	t.Helper()
	dir := config.RealPath(t.TempDir())
	var edits []rewrite.File
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		edits = append(edits, rewrite.File{Path: path, Before: []byte(text), After: []byte(edit(text))})
	}
	cfg, err := config.Load(config.Options{Dir: dir})
	if err != nil {
		t.Fatalf("%v\n%v", err, files)
	}
	p := &presenter{workingDir: dir, masker: func() *secret.Masker { return secret.NewMasker(nil) }}
	base, diffs := p.startPatch(cfg, &repair.Plan{Files: edits}), map[string]FileDiff{}
	for _, file := range edits {
		diff := p.fileDiff(base, file)
		diffs[diff.Path] = diff
	}
	return diffs
}

func TestNoDiffShowsASecretHoweverItIsWrittenAndPassedOn(t *testing.T) {
	grow := func(text string) string { return strings.ReplaceAll(text, "10", "6000") }
	edits := []func(string) string{grow, func(text string) string { return strings.ReplaceAll(grow(text), "\n", "\r\n") }}
	for seed := range uint64(400) {
		r := newSecretRoot(seed)
		for name, diff := range diffsOf(t, r.files, edits[seed%2]) {
			text := r.files[name]
			if strings.Contains(diff.Diff, hidden) || strings.Contains(diff.Diff, hiddenNumber) {
				t.Fatalf("seed %d shows a secret:\n%s\nin %v", seed, diff.Diff, r.files)
			}
			if shown, want := strings.Count(diff.Diff, "6000"), strings.Count(text, "10"); shown != want {
				t.Fatalf("seed %d shows %d of %d edits:\n%s\nin %v", seed, shown, want, diff.Diff, r.files)
			}
			if diff.Masked && !strings.Contains(text, hidden) && !strings.Contains(text, hiddenNumber) {
				t.Fatalf("seed %d masks a file with no secret:\n%s\nin %v", seed, diff.Diff, r.files)
			}
		}
	}
}

func TestWhatOnlySoundsSecretIsShown(t *testing.T) {
	files := map[string]string{
		"main.tf": `
variable "users" { type = map(object({ password = string, token = optional(string) })) }
variable "vms" {}
provider "google" { credentials = "~/keys/shop.json" }
data "google_secret_manager_secret_version" "db" { secret = "backend" }
resource "x" "y" {
  for_each         = var.vms
  secret_id        = "db"
  password_length  = 16
  private_key_path = "id_rsa"
  enable_secret    = true
  token            = ""
  password         = var.users[each.value.owner].password
  credentials      = file("key.json")
  encryption_key   = "projects/${each.value.owner}/locations/us/keyRings/r/cryptoKeys/k"
  private_key      = file(each.value.key_file)
  zone             = yamldecode(file("zones.yaml")).secrets_project
}
`,
		"terraform.tfvars": "vms = {\n  vault-token = { owner = \"ops\", type = \"e2-small\" }\n}\n",
		"zones.yaml":       "secrets_project: shop\ntoken_ttl: 60\n",
	}
	for name, diff := range diffsOf(t, files, func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }) {
		if diff.Masked || diff.Diff == "" {
			t.Errorf("%s:\n%s", name, diff.Diff)
		}
	}
}
