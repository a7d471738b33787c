package statefile

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

const sample = `{"version":4,"terraform_version":"1.9.0","serial":18446744073709551000,"lineage":"L","resources":[
{"module":"module.db[\"a b\"].module.vm[0]","mode":"managed","type":"google_compute_instance","name":"vm","provider":"provider[\"g\"].eu","instances":[
 {"index_key":"${x}\"","status":"tainted","attributes":{"n":9007199254740993},"sensitive_attributes":[
  [{"type":"get_attr","value":"metadata"},{"type":"index","value":{"value":"pw","type":"string"}}],
  [{"type":"get_attr","value":"boot_disk"},{"type":"index","value":{"value":0,"type":"number"}},{"type":"get_attr","value":"raw"}],
  [{"type":"get_attr","value":"set"},{"type":"index","value":{"value":{"a":1},"type":["object",{"a":"number"}]}},{"type":"get_attr","value":"a"}]]},
 {"index_key":2,"deposed":"abcd1234","attributes":{}}]},
{"mode":"data","type":"google_compute_image","name":"i","instances":[{"attributes":{}}]}]}`

func TestParseReadsEveryKindOfEntry(t *testing.T) {
	const module = `module.db["a b"].module.vm[0]`
	vm := Object{Module: module, Mode: "managed", Type: "google_compute_instance", Name: "vm", Provider: `provider["g"].eu`}
	tainted, deposed := vm, vm
	tainted.Address, tainted.Tainted = module+`.google_compute_instance.vm["$${x}\""]`, true
	tainted.Attributes = []byte(`{"n":9007199254740993}`)
	tainted.SensitivePaths = []string{`metadata["pw"]`, "boot_disk[0].raw", "set"}
	deposed.Address, deposed.Deposed, deposed.Attributes = module+".google_compute_instance.vm[2]", "abcd1234", []byte("{}")
	want := &State{Serial: 18446744073709551000, Lineage: "L", TerraformVersion: "1.9.0", Objects: []Object{
		tainted, deposed,
		{Address: "data.google_compute_image.i", Mode: "data", Type: "google_compute_image", Name: "i", Attributes: []byte("{}")},
	}}
	for _, text := range []string{sample, "\ufeff" + strings.ReplaceAll(sample, "\n", "\r\n") + "\r\n"} {
		got, err := Parse([]byte(text))
		if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); err != nil || diff != "" {
			t.Errorf("%v\n%s", err, diff)
		}
	}
}

func TestEmptyInputIsAnEmptyState(t *testing.T) {
	if state, err := Parse([]byte("\ufeff \n")); err != nil || len(state.Objects) != 0 {
		t.Errorf("got %v, %v", state, err)
	}
}

func TestParseSaysWhatToDo(t *testing.T) {
	for text, want := range map[string]string{
		`{"version":2,"modules":[]}`:                                 "Terraform 0.6",
		`{"version":5}`:                                              "upgrade gcedrift",
		`{"version":3,"backend":{"type":"gcs"}}`:                     "backend's settings",
		`{"serial":1,"encrypted_data":"x","encryption_version":"0"}`: "tofu state pull",
		`{"format_version":"1.0","values":{}}`:                       "show -json",
		`{}`:                                                         "no version",
		`{"version":4,"resources":{}}`:                               "/resources has the wrong type",
		`{"version":4,,}`:                                            "not valid JSON at byte 13",
		"PK\x03\x04":                                                 "not a state",
		`{"a":` + strings.Repeat("[", 1e6):                           "depth",
		`{"version":4,"resources":[{"module":"x","type":"t","name":"n"}]}`: "not a module address",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%.60s) = %v, want %q", text, err, want)
		}
	}
}

func TestEveryTruncationIsReported(t *testing.T) {
	for n := 1; n < len(sample); n++ {
		if _, err := Parse([]byte(sample[:n])); err == nil || !strings.Contains(err.Error(), "cut off") {
			t.Fatalf("after %d bytes: %v", n, err)
		}
	}
}

func BenchmarkParse60MB(b *testing.B) {
	attributes := strings.Repeat(`            "some_attribute": "https://www.googleapis.com/compute/v1/x",`+"\n", 41)
	instances := make([]string, 20000)
	for i := range instances {
		instances[i] = fmt.Sprintf(`{"index_key":"vm-%d","attributes":{%s"id":"x"}}`, i, attributes)
	}
	data := []byte(`{"version":4,"resources":[{"type":"t","name":"n","instances":[` + strings.Join(instances, ",") + `]}]}`)
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		if _, err := Parse(data); err != nil {
			b.Fatal(err)
		}
	}
}
