package eval

import (
	"encoding/json"
	"fmt"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/rogpeppe/go-internal/txtar"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/config"
	"gcedrift/internal/testbed"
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
		expectPlanned(t, change.Address, cty.ObjectVal(instance.Args), change.Change.After)
	}
}

// expectPlanned checks what is written; the provider may fill in the rest.
func expectPlanned(t *testing.T, path string, value cty.Value, planned any) {
	value, _ = value.Unmark()
	object, _ := planned.(map[string]any)
	list, _ := planned.([]any)
	switch text, primitive := textOf(value); {
	case !value.IsKnown():
		t.Errorf("%s is unknown; the plan has %v", path, planned)
	case value.IsNull():
	case primitive:
		if text != fmt.Sprint(planned) {
			t.Errorf("%s is %s; the plan has %v", path, text, planned)
		}
	case isMapping(value.Type()):
		for name, field := range value.AsValueMap() {
			expectPlanned(t, path+"."+name, field, object[name])
		}
	case value.LengthInt() != len(list):
		t.Errorf("%s has %d elements; the plan has %v", path, value.LengthInt(), planned)
	default:
		for i, element := range value.AsValueSlice() {
			expectPlanned(t, fmt.Sprintf("%s[%d]", path, i), element, list[i])
		}
	}
}
