package triage

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/repo"
)

const forbidBlock = "forbid_unmanaged"

var ruleSchemas = map[string]*hcl.BodySchema{
	"ignore": {Attributes: []hcl.AttributeSchema{
		{Name: "reason", Required: true}, {Name: "expires"}, {Name: "root"}, {Name: "workspace"}, {Name: "environment"},
		{Name: "address"}, {Name: "object"}, {Name: "type"}, {Name: "attribute"}, {Name: "labels"},
	}},
	"allow": {Attributes: []hcl.AttributeSchema{
		{Name: "reason", Required: true}, {Name: "expires"}, {Name: "root"},
		{Name: "address", Required: true}, {Name: "pipeline"},
	}},
	forbidBlock: {Attributes: []hcl.AttributeSchema{
		{Name: "reason", Required: true}, {Name: "expires"}, {Name: "object"}, {Name: "type"}, {Name: "labels"}, {Name: "only_exposed"},
	}},
}

func readSettings(file string) (*Settings, error) {
	blocks, err := repo.ReadSettings(file)
	problems := []error{err}
	var settings Settings
	for _, block := range blocks {
		if ruleSchemas[block.Type] == nil {
			continue
		}
		r, err := readRule(block)
		problems = append(problems, err)
		switch block.Type {
		case "ignore":
			settings.ignores = append(settings.ignores, r)
		case forbidBlock:
			settings.forbids = append(settings.forbids, r)
		default:
			settings.allows = append(settings.allows, r)
		}
	}
	return &settings, errors.Join(problems...)
}

func readRule(block *hcl.Block) (rule, error) {
	content, diags := block.Body.Content(ruleSchemas[block.Type])
	problems := []error{repo.ErrorOf(diags)}
	r := rule{source: position(block.DefRange)}
	selectors := 0
	for _, name := range slices.Sorted(maps.Keys(content.Attributes)) {
		problems = append(problems, r.set(content.Attributes[name]))
		if name != "reason" && name != "expires" {
			selectors++
		}
	}
	if selectors == 0 && block.Type != forbidBlock && !diags.HasErrors() {
		problems = append(problems,
			repo.ErrorAt(block.DefRange, "this rule would ignore everything: give it an address, object, type, attribute or labels"))
	}
	if attribute := content.Attributes["type"]; attribute != nil && block.Type == forbidBlock {
		problems = append(problems, checkForbiddenType(attribute))
	}
	return r, errors.Join(problems...)
}

func (r *rule) set(attribute *hcl.Attribute) error {
	switch attribute.Name {
	case "labels":
		return r.setLabels(attribute)
	case "only_exposed":
		if gohcl.DecodeExpression(attribute.Expr, nil, &r.onlyExposed).HasErrors() {
			return repo.ErrorAt(attribute.Range, "only_exposed must be true or false")
		}
		return nil
	}
	var text string
	if gohcl.DecodeExpression(attribute.Expr, nil, &text).HasErrors() || strings.TrimSpace(text) == "" {
		return repo.ErrorAt(attribute.Range, attribute.Name+" must be a string in double quotes, and not empty")
	}
	if err := r.setText(attribute.Name, strings.TrimSpace(text)); err != nil {
		return repo.ErrorAt(attribute.Range, err.Error())
	}
	return nil
}

func (r *rule) setText(name, text string) (err error) {
	switch name {
	case "reason":
		r.reason = strings.Join(strings.Fields(text), " ")
	case "expires":
		if r.lastDay, err = time.Parse(time.DateOnly, text); err != nil {
			return fmt.Errorf("expires must be a date such as 2030-01-31, not %q", text)
		}
	case "root":
		r.root = glob(path.Clean(text), "/")
	case "workspace":
		r.workspace = glob(text, "")
	case "environment":
		r.environment = glob(text, "")
	case "address":
		r.address, err = addressPattern(text)
	case "object":
		r.object = glob(text, "/")
	case "type":
		r.resourceType = glob(text, "")
	case "attribute":
		r.attribute = addr.NewPathPattern(text)
	case "pipeline":
		r.pipeline = text
	}
	return err
}

func (r *rule) setLabels(attribute *hcl.Attribute) error {
	var labels map[string]string
	if gohcl.DecodeExpression(attribute.Expr, nil, &labels).HasErrors() || len(labels) == 0 {
		return repo.ErrorAt(attribute.Range, `labels must name at least one label, as in { env = "dev" }`)
	}
	r.labels = map[string]pattern{}
	for key, value := range labels {
		r.labels[key] = glob(value, "")
	}
	return nil
}

func position(at hcl.Range) string { return fmt.Sprintf("%s:%d", at.Filename, at.Start.Line) }
