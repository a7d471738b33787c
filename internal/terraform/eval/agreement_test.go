package eval

import (
	"encoding/json"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/rogpeppe/go-internal/txtar"

	"gcedrift/internal/terraform/config"
	"gcedrift/internal/testing/testbed"
)

func TestArgumentsAgreeWithARealPlan(t *testing.T) {
	bed := testbed.New(t, testbed.Options{})
	archive, err := txtar.ParseFile("testdata/agreement.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range archive.Files {
		bed.Write(map[string]string{file.Name: string(file.Data)})
	}
	bed.Init()
	bed.Terraform("plan", "-out=saved")
	var plan tfjson.Plan
	if err := json.Unmarshal([]byte(bed.Terraform("show", "-json", "saved").Stdout), &plan); err != nil {
		t.Fatal(err)
	}
	cfg, err := config.Load(config.Options{Dir: bed.Dir})
	if err != nil {
		t.Fatal(err)
	}
	result := Evaluate(cfg, toBeCreated)
	if result.Problems.HasErrors() || len(result.Instances) != len(plan.ResourceChanges) {
		t.Fatalf("%d instances, against %d in the plan; %v", len(result.Instances), len(plan.ResourceChanges), result.Problems)
	}
	for _, change := range plan.ResourceChanges {
		instance := result.Instance(mustAddr(t, change.Address))
		if instance == nil {
			t.Fatalf("%s is missing", change.Address)
		}
		testbed.ExpectPlanned(t, change.Address, instance.Args, change.Change.After)
	}
}
