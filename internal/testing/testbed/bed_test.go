package testbed_test

import (
	"maps"
	"strings"
	"testing"

	"gcedrift/internal/testing/testbed"
)

func TestViewsShareFilesButNotEnvironment(t *testing.T) {
	t.Setenv("GOOGLE_CREDENTIALS", "the developer's own")
	bed := testbed.New(t, testbed.Options{})
	prod := bed.In("prod")
	prod.Setenv("TF_WORKSPACE", "blue")
	prod.WriteTxtar("-- main.tf --\n# empty\n-- .terraform/environment --\nblue\n")

	if got, want := bed.Files(), map[string]string{"prod/main.tf": "# empty\n"}; !maps.Equal(got, want) {
		t.Errorf("files: %q, want %q", got, want)
	}
	if env := strings.Join(bed.Env(), "\n"); strings.Contains(env, "GOOGLE_CREDENTIALS") || strings.Contains(env, "TF_WORKSPACE") {
		t.Errorf("the environment leaks:\n%s", env)
	}
}

func TestGcedriftGetsItsOwnToken(t *testing.T) {
	bed := testbed.New(t, testbed.Options{})
	bed.Setenv("TESTBED_GCEDRIFT", "printenv")
	launcher := testbed.Repo() + "/internal/testing/testbed/bin/gcedrift"
	if got := bed.Run(bed.Command(launcher, "GOOGLE_OAUTH_ACCESS_TOKEN")).Expect(0).Stdout; got != testbed.GcedriftToken+"\n" {
		t.Errorf("the token is %q", got)
	}
}

func TestEveryBedHasTheOtherProviders(t *testing.T) {
	bed := testbed.New(t, testbed.Options{Provider: "4.84.0"})
	bed.Write(map[string]string{"main.tf": `
resource "random_pet" "name" {}
resource "null_resource" "hook" { triggers = { name = random_pet.name.id } }
resource "local_file" "note" {
  filename = "note.txt"
  content  = null_resource.hook.triggers.name
}
`})
	bed.Apply()
	if note := bed.Read("note.txt"); !strings.Contains(note, "-") {
		t.Errorf("the file holds %q, want a name of two words", note)
	}
}
