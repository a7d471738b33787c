package e2e

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"gcedrift/internal/testing/testbed"
	"gcedrift/reconcile"
)

func (r *shapeRoot) expectExplained(golden, text string) {
	r.t.Helper()
	r.bed.Golden("testdata/shapes/"+golden+".txt", strings.ReplaceAll(text, r.top.Dir, "$TOP"))
}

func (r *shapeRoot) expectFormatted() {
	r.t.Helper()
	r.top.Terraform("fmt", "-check", "-diff", "-recursive")
}

// publish makes the folder registry into a git repository that modules are downloaded from.
func (r *shapeRoot) publish() {
	r.top.In("registry").Sh("git init -q; git add .; git -c user.name=test -c user.email=test@example.com commit -qm release; git tag v2.1.0").Expect(0)
}

func TestShapesInOneRoot(t *testing.T) {
	r := newShapeRoot(t, testbed.Options{}, "plain", ".")
	r.expectFormatted()
	r.apply()

	first := r.adopt("first")
	r.expectExplained("plain/first", explanations(first))
	findings := scanned(t, r.bed, 0)
	for address, path := range map[string]string{"google_compute_instance.guarded": "tags", "google_compute_instance.literal": "labels"} {
		if !slices.ContainsFunc(findings[address].Attributes, func(a reconcile.Attribute) bool { return strings.HasPrefix(a.Path, path) }) {
			t.Errorf("scan is silent on the %s of %s, which the plan ignores: %+v", path, address, findings[address])
		}
	}
	r.expectIdleApply()
	r.adopt("second")
	r.expectSettled()
	r.expectFormatted()
}

func TestShapesThatAMaintainerMerges(t *testing.T) {
	r := newShapeRoot(t, testbed.Options{Provider: "6.49.2"}, "merged", ".")
	r.publish()
	r.bed.API("POST", homeZone+"disks", `{"name": "found", "sizeGb": 10}`)
	r.bed.Write(map[string]string{"adopted.tf": `import {
  to = google_compute_disk.found
  id = "projects/demo-project/zones/us-central1-a/disks/found"
}
`, "found.tf": "resource \"google_compute_disk\" \"found\" {\n  name = \"found\"\n}\n"})
	r.apply()

	before := r.bed.Files()
	preview := r.bed.Gcedrift("tidy").Expect(0).Stdout
	r.expectExplained("merged/tidy", preview)
	r.bed.Gcedrift("tidy", "--write").Expect(0)
	r.bed.Gcedrift("undo", "--auto-approve").Expect(0)
	if !maps.Equal(before, r.bed.Files()) {
		t.Error("undo has not taken the tidying back")
	}
	r.bed.Gcedrift("tidy", "--write").Expect(0)

	r.expectExplained("merged/first", explanations(r.adopt("first", "--keep-image")))
	r.expectExplained("merged/second", explanations(r.adopt("second", "--keep-image")))
	r.expectSettled()
	r.expectFormatted()
	expectMentions(t, r.bed.Gcedrift("tidy").Expect(0).Stdout, "Nothing to tidy")
}

func TestShapesThatImport(t *testing.T) {
	r := newShapeRoot(t, testbed.Options{Provider: "4.84.0"}, "imports", ".")
	r.publish()
	r.apply()
	r.expectExplained("imports/first", explanations(r.adopt("first", "--unmanaged", "--name=new-*")))
	r.expectSettled()
}

func TestShapesInFilesAsSaved(t *testing.T) {
	r := newShapeRoot(t, testbed.Options{OpenTofu: true, Provider: "6.49.2"}, "opentofu", ".")
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	for name, save := range map[string]func(string) string{
		"windows.tf":          func(text string) string { return "\ufeff" + crlf(text) },
		"windows.auto.tfvars": func(text string) string { return "\ufeff" + strings.TrimSpace(crlf(text)) },
		"windows.yaml":        crlf,
		"windows.csv":         crlf,
		"tabs.tf":             func(text string) string { return strings.TrimSpace(strings.ReplaceAll(text, "    ", "\t")) },
	} {
		r.top.Write(map[string]string{name: save(r.top.Read(name))})
	}
	r.apply()
	r.adopt("first")
	r.expectSettled()
	for _, name := range []string{"windows.tf", "windows.auto.tfvars", "windows.yaml", "windows.csv"} {
		if text := r.top.Read(name); strings.Count(text, "\n") != strings.Count(text, "\r\n") {
			t.Errorf("%s has mixed line ends: %q", name, text)
		}
	}
}

func TestShapesInModules(t *testing.T) {
	r := newShapeRoot(t, testbed.Options{Provider: "5.42.0"}, "modules", "envs/prod")
	r.publish()
	r.top.Sh(`ln -s ../../common/linked.tf envs/prod/linked.tf; ln -s ../../common/linked.tf envs/staging/linked.tf
		chmod 600 envs/prod/local.auto.tfvars; chmod 755 modules/vm/main.tf`).Expect(0)
	staging := r.top.In("envs/staging")
	staging.Apply()
	r.apply()
	cache := r.bed.In(".terraform/modules").Files()

	first := r.adopt("first")
	r.expectExplained("modules/first", explanations(first))
	r.expectIdleApply()
	r.adopt("second")
	r.expectSettled()
	staging.Plan().ExpectEmpty()
	r.expectFormatted()

	if !maps.Equal(cache, r.bed.In(".terraform/modules").Files()) {
		t.Error("a downloaded module was edited")
	}
	for name, want := range map[string]os.FileMode{
		"envs/prod/local.auto.tfvars": 0o600, "modules/vm/main.tf": 0o755, "envs/prod/linked.tf": os.ModeSymlink | 0o777,
	} {
		if info, err := os.Lstat(r.top.Path(name)); err != nil || info.Mode() != want {
			t.Errorf("%s: %v, %v; want the mode %v", name, info, err, want)
		}
	}
}

func TestShapesInEnvironments(t *testing.T) {
	const prod, staging = "-var-file=prod.tfvars", "-var-file=staging.tfvars"
	r := newShapeRoot(t, testbed.Options{Provider: "4.84.0"}, "environments", ".")
	r.bed.Apply(staging)
	r.bed.Terraform("workspace", "new", "prod")
	r.apply(prod)

	r.expectExplained("environments/first", explanations(r.adopt("first", prod)))
	r.expectSettled(prod)
	r.bed.Terraform("workspace", "select", "default")
	r.expectSettled(staging)
	r.expectFormatted()
}

func TestShapesInWorkspaces(t *testing.T) {
	r := newShapeRoot(t, testbed.Options{Provider: "3.90.0"}, "workspaces", ".")
	r.bed.Apply()
	r.bed.Terraform("workspace", "new", "prod")
	r.apply()

	r.adopt("first")
	r.expectSettled()
	r.bed.Terraform("workspace", "select", "default")
	r.expectSettled()
}

func TestShapesThatAreRefused(t *testing.T) {
	r := newShapeRoot(t, testbed.Options{Provider: "4.84.0"}, "refused", ".")
	r.publish()
	r.bed.Setenv("TF_VAR_from_environment", "e2-small")
	r.apply("-var=from_flag=e2-small")
	r.drift("first")

	refused := previewed(t, r.bed, 2, "-var=from_flag=e2-small")
	r.expectExplained("refused/first", explanations(refused))
	before := r.top.Files()
	r.bed.Gcedrift("adopt", "--write", "--partial", "-var=from_flag=e2-small").Expect(0)
	if len(refused.Files) > 0 || !maps.Equal(before, r.top.Files()) {
		t.Errorf("a refusal came with edits: %v", refused.Files)
	}

	// The values that adopt printed are the ones that settle the plan.
	expectMentions(t, explanations(refused), "TF_VAR_from_environment=e2-medium", "--var 'from_flag=e2-micro'")
	r.bed.Setenv("TF_VAR_from_environment", "e2-medium")
	r.bed.Plan("-var=from_flag=e2-micro", "-target=google_compute_instance.flag", "-target=google_compute_instance.environment").ExpectEmpty()
}

// Terragrunt runs Terraform in a copy of the module, with its inputs as TF_VAR_ settings.
func TestShapeOfTerragruntsCache(t *testing.T) {
	r := newShapeRoot(t, testbed.Options{Provider: "4.84.0"}, "terragrunt", "db/.terragrunt-cache/abc/def")
	r.bed.Setenv("TF_VAR_machine_type", "e2-small")
	r.apply()
	r.drift("first")
	refused := previewed(t, r.bed, 2)
	r.expectExplained("terragrunt/first", explanations(refused))
	if len(refused.Files) > 0 {
		t.Errorf("the cache is edited: %v", refused.Files)
	}
}

func TestUnappliedEditSurvives(t *testing.T) {
	r := newShapeRoot(t, testbed.Options{Provider: "4.84.0"}, "pending", "infra")
	r.apply()
	editMain(t, r.bed, `stage = "blue"`, `stage = "green"`)
	editMain(t, r.bed, `c = "e2-small"`, `c = "e2-micro"`)

	r.expectExplained("pending/first", explanations(r.adopt("first", "--partial")))
	r.bed.Plan().Expect(actions{
		`google_compute_instance.vm["a"]`: testbed.Update,
		`google_compute_instance.vm["b"]`: testbed.Update,
		`google_compute_instance.vm["c"]`: testbed.Update,
	})
	// Without the user's edits, and with their conflict settled, nothing is left.
	editMain(t, r.bed, `stage = "green"`, `stage = "blue"`)
	editMain(t, r.bed, `c = "e2-micro"`, `c = "e2-standard-2"`)
	r.expectSettled()
}
