package gce_test

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"gcedrift/internal/resource/gce"
	"gcedrift/internal/resource/schema"
	"gcedrift/internal/testing/testbed"
)

func TestTheTableOfTypesIsCurrent(t *testing.T) {
	const page, start, end = "../../../docs/types.md", "<!-- generated -->\n", "<!-- end -->\n"
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	before, rest, hasStart := strings.Cut(string(text), start)
	_, after, hasEnd := strings.Cut(rest, end)
	if !hasStart || !hasEnd {
		t.Fatalf("%s has lost the comments around its table", page)
	}
	testbed.Golden(t, page, before+start+tableOfTypes(gce.ForRelease(schema.Version{}))+end+after)
}

func tableOfTypes(catalog gce.Catalog) string {
	yesNo := map[bool]string{true: "yes", false: "no"}
	var table strings.Builder
	table.WriteString("| Type | Since | Arguments | Reads | Follows moves | Listed if unmanaged | Not compared |\n|---|---|--:|---|---|---|---|\n")
	for _, resource := range catalog {
		skipped := ""
		for _, path := range slices.Sorted(maps.Keys(resource.NotCompared)) {
			skipped += "`" + path + "` "
		}
		moves := yesNo[resource.Identity != nil]
		if resource.Part != nil && resource.Scope != "global" {
			moves = "with what it joins"
		}
		fmt.Fprintf(&table, "| `%s` | %s | %d | %s | %s | %s | %s|\n", resource.Name, cmp.Or(resource.Since, "3.51"), countArguments(resource.Fields),
			strings.Join(gce.Catalog{resource}.Collections(), ", "), moves, yesNo[!resource.Unlisted], skipped)
	}
	return table.String()
}

func countArguments(fields []schema.Field) int {
	count := 0
	for _, field := range fields {
		if field.Kind.IsBlock() {
			count += countArguments(field.Fields)
		} else if !field.Output {
			count++
		}
	}
	return count
}
