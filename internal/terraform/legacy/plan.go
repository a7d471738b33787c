package legacy

import (
	"bytes"
	"encoding/json"
	"errors"
	"regexp"
	"strings"

	"gcedrift/internal/terraform/tfplan"
)

// IsSavedPlan tells by its first bytes whether Terraform 0.11 saved a plan. Such a plan has no JSON form.
func IsSavedPlan(saved []byte) bool { return bytes.HasPrefix(saved, []byte("tfplan")) }

var (
	planHeader    = regexp.MustCompile(`^ {0,2}(-/\+|\+|-|~|<=) (\S+)(.*)`)
	planAttribute = regexp.MustCompile(`^ {4,}([^\s.:]+)(.*?): +(.*)`)
	planActions   = map[string][]string{"+": {"create"}, "-": {"delete"}, "~": {"update"}, "-/+": {"delete", "create"}, "<=": {"read"}}
)

// ReadPlan reads a plan as `terraform show -no-color` prints it. Of the
// attributes it tells only which change, as values that the apply will tell.
func ReadPlan(text string) ([]tfplan.Resource, error) {
	var resources []tfplan.Resource
	var changed []map[string]bool
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		header, attribute := planHeader.FindStringSubmatch(line), planAttribute.FindStringSubmatch(line)
		switch {
		case header != nil:
			resource := tfplan.Resource{Address: header[2], Mode: "managed", Change: tfplan.Change{Actions: planActions[header[1]]}}
			if header[1] == "<=" {
				resource.Mode = "data"
			}
			if strings.Contains(header[3], "(deposed") {
				resource.Deposed = "object"
			}
			resources, changed = append(resources, resource), append(changed, map[string]bool{})
		case attribute != nil && len(resources) > 0:
			// A replacement lists what stays too.
			if before, after, _ := strings.Cut(attribute[3], " => "); before != after || before == "<sensitive>" {
				changed[len(changed)-1][attribute[1]] = true
			}
		case strings.TrimSpace(line) != "" && strings.TrimSpace(line) != "This plan does nothing.":
			return nil, errors.New("it has a line that is neither a resource nor an attribute")
		}
	}
	for i := range resources {
		resources[i].Change.AfterUnknown, _ = json.Marshal(changed[i]) // A map of bools encodes.
	}
	return resources, nil
}
