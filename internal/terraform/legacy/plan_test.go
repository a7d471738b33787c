package legacy

import (
	"fmt"
	"strings"
	"testing"
)

func TestReadPlan(t *testing.T) {
	resources, err := ReadPlan(`<= data.template_file.boot
      rendered: <computed>

  + google_compute_instance.new[1]
      name:     "new"

-/+ module.db.google_compute_disk.data (new resource required)
      id:       "d" => <computed> (forces new resource)
      name:     "d" => "d"
      size:     "60" => "10" (forces new resource)

  ~ google_compute_instance.old
      metadata.a b: "x" => "y"

  - google_compute_instance.old (deposed)
`)
	var got []string
	for _, r := range resources {
		got = append(got, fmt.Sprint(r.Mode, " ", r.Address, r.Change.Actions, r.Change.ChangedAttributes(), r.Deposed != ""))
	}
	want := `data data.template_file.boot[read] [rendered] false
managed google_compute_instance.new[1][create] [name] false
managed module.db.google_compute_disk.data[delete create] [id size] false
managed google_compute_instance.old[update] [metadata] false
managed google_compute_instance.old[delete] [] true`
	if err != nil || strings.Join(got, "\n") != want {
		t.Errorf("got %v\n%s", err, strings.Join(got, "\n"))
	}
	if _, err := ReadPlan("Terraform will perform the following actions:\n"); err == nil {
		t.Error("unknown text passes for an empty plan")
	}
}
