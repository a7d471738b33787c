package scratch

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gcedrift/internal/terraform/config"
)

func TestTheCopyHasTheConfigurationAndNoWayToTheState(t *testing.T) {
	repo := config.RealPath(t.TempDir())
	at := func(name string) string { return filepath.Join(repo, name) }
	originals := map[string]string{
		".git/HEAD":                                "",
		"scripts/boot.sh":                          "boot",
		"shared.tf":                                "old",
		"modules/vm/main.tf":                       "module",
		"prod/main.tf":                             "\ufeffterraform {\r\n  backend \"gcs\" {\r\n  }\r\n  required_version = \"1\"\r\n}\r\n",
		"prod/cloud.tf.json":                       `{"terraform":[{"cloud":{},"required_version":"1"}],"locals":{"n":1.50}}`,
		"prod/terraform.tfstate":                   "state",
		"prod/terraform.tfstate.d/w/x":             "state",
		"prod/.terraform/terraform.tfstate":        "backend",
		"prod/.terraform/providers/p":              "provider",
		"prod/.terraform/modules/registry/main.tf": "installed",
		"prod/.terraform/modules/modules.json":     fmt.Sprintf(`{"Modules":[{"Dir":%q},{"Dir":".terraform/modules/registry"}]}`, at("modules/vm")),
	}
	for name, text := range originals {
		must(t, errors.Join(os.MkdirAll(filepath.Dir(at(name)), 0o755), os.WriteFile(at(name), []byte(text), 0o644)))
	}
	must(t, errors.Join(os.Symlink("../shared.tf", at("prod/link.tf")), os.Symlink("../../shared.tf", at("modules/vm/link.tf"))))

	c, err := New(Root{Dir: at("prod"), DataDir: at("prod/.terraform"), Workspace: "w", Files: []string{at("prod/link.tf"), at("prod/new.tf")}})
	must(t, err)
	must(t, errors.Join(c.SetFile(at("prod/link.tf"), []byte("new")), c.SetFile(at("prod/new.tf"), []byte("added")), c.SetState([]byte("trial"))))
	const absent = "(absent)"
	for name, want := range map[string]string{
		"scripts/boot.sh": "boot", "modules/vm/main.tf": "module", "modules/vm/link.tf": "new", "prod/link.tf": "new", "prod/new.tf": "added",
		"prod/main.tf":       "\ufeffterraform { required_version = \"1\" }",
		"prod/cloud.tf.json": `{"locals":{"n":1.50},"terraform":[{"required_version":"1"}]}`,

		"prod/terraform.tfstate": absent, "prod/terraform.tfstate.d/w/x": absent, "prod/.terraform/terraform.tfstate": absent,
		"prod/terraform.tfstate.d/w/terraform.tfstate": "trial",
		"prod/.terraform/providers/p":                  "provider",
		"prod/.terraform/modules/registry/main.tf":     "installed",
		"prod/.terraform/modules/modules.json":         fmt.Sprintf(`{"Modules":[{"Dir":%q},{"Dir":".terraform/modules/registry"}]}`, c.Path(at("modules/vm"))),
	} {
		data, err := os.ReadFile(c.Path(at(name)))
		if err != nil {
			data = []byte(absent)
		}
		if got := strings.Join(strings.Fields(string(data)), " "); got != want {
			t.Errorf("the copy's %s = %q, want %q", name, got, want)
		}
	}
	c.Remove()
	for name, want := range originals {
		if got, err := os.ReadFile(at(name)); err != nil || string(got) != want {
			t.Errorf("the original %s = %q (%v)", name, got, err)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
