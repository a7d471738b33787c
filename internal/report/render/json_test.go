package render

import (
	"encoding/json"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"gcedrift/internal/model/diag"
	"gcedrift/reconcile"
)

const schemaFile = "../../../docs/report.schema.json"

func TestJSONMatchesThePublishedSchema(t *testing.T) {
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile(schemaFile)
	if err != nil {
		t.Fatal(err)
	}
	validate := func(output string) error {
		document, err := jsonschema.UnmarshalJSON(strings.NewReader(output))
		if err != nil {
			return err
		}
		return schema.Validate(document)
	}
	bare := sampleReport(t)
	bare.Findings[0].Attributes = nil
	for _, output := range []string{
		reportAs(t, "json", bare, Options{Notes: []diag.Diagnostic{diag.New(diag.ExpiredRule, "A rule expired.")}}),
		reportAs(t, "json", &reconcile.Report{FormatVersion: "1"}, Options{}),
		adoptionAs(t, "json", sampleAdoption(t), Options{}),
		adoptionAs(t, "json", &reconcile.Adoption{FormatVersion: "1"}, Options{}),
	} {
		if err := validate(output); err != nil {
			t.Errorf("%v\n%s", err, output)
		}
	}
	bare.Findings[0].Severity = "dire"
	if validate(reportAs(t, "json", bare, Options{})) == nil {
		t.Error("the schema takes an unknown severity")
	}
}

func TestSchemaHasEveryField(t *testing.T) {
	var schema struct {
		Definitions map[string]struct {
			Required   []string
			Properties map[string]json.RawMessage
		} `json:"$defs"`
	}
	data, err := os.ReadFile(schemaFile)
	if err == nil {
		err = json.Unmarshal(data, &schema)
	}
	if err != nil {
		t.Fatal(err)
	}
	var check func(reflect.Type)
	check = func(goType reflect.Type) {
		for goType.Kind() == reflect.Slice || goType.Kind() == reflect.Pointer {
			goType = goType.Elem()
		}
		if goType.Kind() != reflect.Struct || goType.PkgPath() == "time" {
			return
		}
		var want, got struct{ All, Required []string }
		for _, field := range reflect.VisibleFields(goType) {
			name, option, _ := strings.Cut(field.Tag.Get("json"), ",")
			if !field.IsExported() || field.Anonymous || name == "-" {
				continue
			}
			if want.All = append(want.All, name); option == "" {
				want.Required = append(want.Required, name)
			}
			check(field.Type)
		}
		slices.Sort(want.All)
		slices.Sort(want.Required)
		for name, definition := range schema.Definitions {
			if strings.EqualFold(strings.ReplaceAll(name, "_", ""), strings.TrimSuffix(goType.Name(), "Document")) {
				got.All, got.Required = slices.Sorted(maps.Keys(definition.Properties)), slices.Sorted(slices.Values(definition.Required))
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s in %s (-Go +schema):\n%s", goType, schemaFile, diff)
		}
	}
	check(reflect.TypeFor[reportDocument]())
	check(reflect.TypeFor[reconcile.Adoption]())
}

func TestJSONLosesNothing(t *testing.T) {
	report := sampleReport(t)
	report.Findings[0].Summary = strings.ToValidUTF8(hostile, "")
	var back reconcile.Report
	if err := json.Unmarshal([]byte(reportAs(t, "json", report, Options{})), &back); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(report.Findings, back.Findings); diff != "" {
		t.Error(diff)
	}
}
