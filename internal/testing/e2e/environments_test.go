package e2e

import (
	"fmt"
	"strings"
	"testing"

	"gcedrift/internal/testing/testbed"
	"gcedrift/internal/testing/testbed/remote"
)

const twoEnvironments = `
-- .git/HEAD --
-- shop/main.tf --
variable "stage" {}

variable "size" {
  default = 10
}

resource "google_compute_disk" "data" {
  for_each = toset(["db", "logs", "mail"])
  name     = "${var.stage}-${each.key}"
  zone     = "us-central1-a"
  size     = var.size
}
-- shop/prod.tfvars --
stage = "prod"
-- shop/dev.tfvars --
stage = "dev"
-- shop/prod.backend --
prefix = "shop/prod"
-- shop/dev.backend --
prefix = "shop/dev"
`

func TestEnvironmentsOfOneRoot(t *testing.T) {
	t.Parallel()
	top, bucket := testbed.New(t, testbed.Options{Provider: "4.84.0"}), remote.NewGCS(t)
	top.WriteTxtar(twoEnvironments)
	bed := top.In("shop")
	bed.Write(map[string]string{"backend.tf": bucket.Block("unset")})
	for _, stage := range []string{"prod", "dev"} {
		bed.Init("-reconfigure", "-backend-config="+stage+".backend")
		bed.Apply("-var-file=" + stage + ".tfvars")
	}
	for _, disk := range []string{"db", "logs", "mail"} {
		bed.API("POST", homeZone+"disks/prod-"+disk+"/resize", `{"sizeGb": 50}`)
	}

	// The checkout is initialised for dev.
	undeclared := reportOf(t, bed.Gcedrift("scan", "--var-file=dev.tfvars", "--format=json").Expect(0))
	if len(undeclared.Findings) > 0 || len(undeclared.NotChecked) != 1 || undeclared.NotChecked[0].Code != "other-environments" {
		t.Fatalf("got %+v", undeclared)
	}
	bed.Golden("testdata/environments/undeclared.txt", bed.Gcedrift("scan", "--var-file=dev.tfvars").Stdout)
	expectMentions(t, bed.Gcedrift("adopt", "--var-file=prod.tfvars").Expect(1).Stderr, "variables seem to be those of another state")
	bed.Gcedrift("scan", "--var-file=prod.tfvars", "--backend-config=prod.backend").Expect(2)

	bed.Write(map[string]string{".gcedrift.hcl": undeclared.NotChecked[0].Settings})
	expectMentions(t, bed.Gcedrift("adopt").Expect(1).Stderr, "--environment: dev, prod")
	top.Sh("mkdir ../clone && cp -r .git shop ../clone && rm -r ../clone/shop/.terraform").Expect(0)
	clone := top.In("../clone")
	report := reportOf(t, clone.Gcedrift("scan", "--recursive", "--format=json").Expect(2))
	var read []string
	for _, root := range report.Roots {
		read = append(read, fmt.Sprint(root.Environment, " ", root.State, " ", *root.VarFiles))
	}
	state := "gs://" + remote.Bucket + "/shop/%s/default.tfstate"
	if got, want := strings.Join(read, "; "), fmt.Sprintf("dev "+state+" [shop/dev.tfvars]; prod "+state+" [shop/prod.tfvars]", "dev", "prod"); got != want {
		t.Errorf("read %s, want %s", got, want)
	}
	for format, mark := range map[string]string{
		"text": "adopt shop --environment prod", "json": `"environment": "prod"`, "markdown": "(environment prod)",
		"html": "shop (environment prod)", "sarif": "in shop (environment prod)", "prometheus": `environment="prod",severity="data-loss"} 3`,
	} {
		expectMentions(t, clone.Gcedrift("scan", "shop", "--format", format).Expect(2).Stdout, mark)
	}

	// The script is made here, and run in a checkout that was never initialised.
	moveDisks(bed, "prod-db")
	initialised, devState := bed.Read(".terraform/terraform.tfstate"), func() string {
		text, _ := bucket.Get("shop/dev/default.tfstate")
		return text
	}
	dev := devState()
	bed.Golden("testdata/environments/adopt.txt", bed.Gcedrift("adopt", "--environment=prod", "--write", "--script=../adopt.sh").Expect(0).Stdout)
	top.Sh("cp adopt.sh ../clone && cp shop/*.tf shop/*.tfvars ../clone/shop").Expect(0)
	clone.Sh("sh adopt.sh").Expect(0)
	bed.Gcedrift("scan").Expect(0)

	moveDisks(bed, "prod-logs")
	bed.Gcedrift("adopt", "--environment=prod", "--reimport", "--apply", "--auto-approve").Expect(0)
	bed.Gcedrift("undo", "--auto-approve").Expect(0)
	bed.Gcedrift("scan", "--environment=prod").Expect(2)
	bed.Sh("gcedrift adopt --environment=prod --reimport --write --script=../adopt.sh && sh ../adopt.sh").Expect(0)
	if bed.Read(".terraform/terraform.tfstate") != initialised || devState() != dev {
		t.Error("the adoption in prod has disturbed dev")
	}
	bed.Plan("-var-file=dev.tfvars").ExpectEmpty()
	bed.Init("-reconfigure", "-backend-config=prod.backend")
	bed.Plan("-var-file=prod.tfvars").ExpectEmpty()
}
