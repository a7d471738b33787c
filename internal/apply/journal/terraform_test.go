package journal

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gcedrift/internal/model/stateop"
	"gcedrift/internal/testing/testbed"
	"gcedrift/internal/testing/testbed/remote"
)

const realRoot = `
-- modules/disk/main.tf --
variable "name" {}
resource "google_compute_disk" "it" {
  name = "${var.name}-1"
  size = 10
}
-- prod.tfvars --
name = "data"
-- prod/main.tf --
variable "name" {}
module "data" {
  source = "../modules/disk"
  name   = var.name
}
resource "terraform_data" "note" { input = "applied" }
`

// One root has all that a scratch copy must get right: a workspace, a remote
// backend, a module and a variable file outside it, and an unapplied edit.
func TestOpenTofuRehearsesAppliesAndUndoes(t *testing.T) {
	repo, bucket := testbed.New(t, testbed.Options{Provider: "4.84.0", OpenTofu: true}), remote.NewGCS(t)
	repo.WriteTxtar(realRoot)
	bed := repo.In("prod")
	bed.Write(map[string]string{"backend.tf": bucket.Block("p")})
	bed.Setenv("TF_DATA_DIR", repo.Path("data"))
	bed.Init()
	bed.Terraform("workspace", "new", "live")
	vars := []string{"-var-file=" + repo.Path("prod.tfvars")}
	bed.Apply(vars...)
	const disks = "projects/" + testbed.Project + "/zones/" + testbed.Zone + "/disks"
	bed.API("DELETE", disks+"/data-1", "")
	bed.API("POST", disks, `{"name":"data-2","sizeGb":10}`)
	bed.API("POST", disks, `{"name":"extra","sizeGb":10}`)
	bed.Write(map[string]string{"main.tf": strings.Replace(bed.Read("main.tf"), "applied", "pending", 1)})

	for _, entry := range bed.Env() {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
	stored := func() *pulled {
		text, _ := bucket.Get("p/live.tfstate")
		state, err := decode([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		return state
	}
	const moved, extra = "module.data.google_compute_disk.it", "google_compute_disk.extra"
	files, before, module := repo.Files(), stored(), repo.Read("modules/disk/main.tf")
	f := &fixture{t, Change{
		Dir: bed.Dir, Lineage: before.Lineage, Serial: before.Serial, VarArgs: vars, Adopted: []string{moved, extra},
		Files: []File{
			{repo.Path("modules/disk/main.tf"), []byte(module), []byte(strings.Replace(module, "-1", "-2", 1))},
			{bed.Path("extra.tf"), nil, []byte(`resource "google_compute_disk" "extra" { name = "extra" }`)},
		},
		Steps: []stateop.Step{{Kind: stateop.Import, Address: extra, To: disks + "/extra"}, {Kind: stateop.Repoint, Address: moved, From: disks + "/data-1", To: disks + "/data-2"}},
	}}

	applied, err := Apply(t.Context(), f.Change, func(*Rehearsal) bool {
		return cmp.Equal(files, repo.Files()) && string(stored().data) == string(before.data)
	})
	f.must(err)
	if actions := applied.Plan.Actions; len(actions) != 1 || actions[0].Address != "terraform_data.note" || stored().doc.Get(extra) == nil {
		t.Fatalf("%+v", actions)
	}
	f.must(f.undo())
	if diff := cmp.Diff(files, repo.Files()) + cmp.Diff(before.changesIn(stored(), f.Adopted), entrySet{}); diff != "" {
		t.Error(diff)
	}
}
