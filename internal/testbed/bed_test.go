package testbed_test

import (
	"maps"
	"strings"
	"testing"

	"gcedrift/internal/testbed"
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
	launcher := testbed.Repo() + "/internal/testbed/bin/gcedrift"
	if got := bed.Run(bed.Command(launcher, "GOOGLE_OAUTH_ACCESS_TOKEN")).Expect(0).Stdout; got != testbed.GcedriftToken+"\n" {
		t.Errorf("the token is %q", got)
	}
}
