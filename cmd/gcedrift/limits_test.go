package main

import (
	"os"
	"strings"
	"testing"
)

func writeInSample(t *testing.T, files map[string]string) {
	t.Helper()
	inSample(t)
	for name, text := range files {
		if err := os.WriteFile("infra/"+name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestARunPastTheBudgetExitsOneAndWritesNothing(t *testing.T) {
	const runaway = `try(setproduct(range(1000), range(1000), range(1000)), [])`
	writeInSample(t, map[string]string{"big.tf": "resource \"terraform_data\" \"big\" {\n  input = " + runaway + "\n}\n"})
	original := read(t, "infra/main.tf")
	for _, args := range [][]string{{"scan"}, {"adopt", "--write", "--partial"}, {"revert"}} {
		got := gcedrift(t, "", append(args, "infra", inventory)...).expect(t, 1, "big.tf:2: Too large to evaluate")
		if strings.Contains(got.stdout, "destroys") {
			t.Errorf("%s judges by half an evaluation:\n%s", args[0], got.stdout)
		}
	}
	// Only the check of an edit evaluates what nothing reads.
	if err := os.WriteFile("infra/big.tf", []byte("locals {\n  big = "+runaway+"\n}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	gcedrift(t, "", "scan", "infra", inventory).expect(t, 2, "5 findings")
	gcedrift(t, "", "adopt", "infra", inventory, "--write", "--partial").expect(t, 1, "big.tf:2: Too large to evaluate")
	if read(t, "infra/main.tf") != original {
		t.Error("a file was edited")
	}
}

func TestAPasswordOfAnyResourceIsMaskedWhereItIsCopied(t *testing.T) {
	writeInSample(t, map[string]string{
		"user.tf":     "locals { word = \"zq-1234\" }\nresource \"google_sql_user\" \"app\" { password = local.word }\n",
		"override.tf": "resource \"google_compute_instance\" \"build\" { metadata = { start = \"connect ${local.word}\" } }\n",
	})
	got := gcedrift(t, "", "scan", "infra", inventory, "--format=json").expect(t, 2, "connect (sensitive)")
	if strings.Contains(got.stdout, "zq") {
		t.Errorf("a secret is shown:\n%s", got.stdout)
	}
}

func TestErrorsQuoteNoSecret(t *testing.T) {
	const variables = `
variable "word" {
  sensitive = true
  default   = "zq"
}
variable "words" {
  sensitive = true
  type      = set(map(number))
  default   = []
}
variable "db_password" { default = "zq-unmarked" }
`
	reads := func(expr string) map[string]string {
		return map[string]string{"use.tf": "resource \"terraform_data\" \"use\" {\n  input = " + expr + "\n}\n"}
	}
	yaml := func(text string) map[string]string {
		return map[string]string{"use.tf": reads(`yamldecode(file("a.yaml"))`)["use.tf"], "a.yaml": text}
	}
	for name, test := range map[string]struct {
		files  map[string]string
		flag   string
		phrase string
	}{
		"function":      {reads(`cidrhost(upper(lower(var.word)), 1)`), "", "The call of cidrhost failed"},
		"changed":       {reads(`file("${var.word}.pem")`), "", "use.tf:2"},
		"in a loop":     {reads(`[for w in sensitive(["zq"]) : parseint(w, 2)]`), "", "parseint"},
		"twice a key":   {reads(`{ for w in split(",", "${var.word},${var.word}") : w => 1 }`), "", "Duplicate object key"},
		"by its name":   {reads(`timeadd(var.db_password, "1h")`), "", "timeadd"},
		"no quotes":     {map[string]string{"a.auto.tfvars": "word = zq.zq\n"}, "", "put it in quotes"},
		"in a resource": {reads(`{ password = zqzqzq.zqzqzq }`), "", "undeclared"},
		"broken tfvars": {map[string]string{"a.auto.tfvars": "word = \"zq\\q\"\n"}, "", "a.auto.tfvars:1"},
		"broken JSON":   {map[string]string{"a.tf.json": `{"locals": {"password": zq}}`}, "", "a.tf.json:1"},
		"wrong type":    {map[string]string{"a.auto.tfvars": "words = [{ zq = \"zq\" }]\n"}, "", "var.words does not fit its type"},
		"flag":          {nil, "--var=words=[zq]", "put it in quotes"},
		"broken flag":   {nil, `--var=words=["zq`, "--var words"},
		"YAML":          {yaml("password: *zq\n"), "", "a.yaml"},
		"YAML tag":      {yaml("password: !zq\n"), "", "a.yaml"},
	} {
		t.Run(name, func(t *testing.T) {
			files := map[string]string{"secrets.tf": variables}
			for name, text := range test.files {
				files[name] = text
			}
			writeInSample(t, files)
			got := gcedrift(t, "", strings.Fields("scan infra "+inventory+" "+test.flag)...).expect(t, 1, test.phrase)
			if said := got.stdout + got.stderr; strings.Contains(strings.ToLower(said), "zq") {
				t.Errorf("a secret is shown:\n%s", said)
			}
		})
	}
}
