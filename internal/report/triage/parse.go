package triage

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

const (
	maxSettingsBytes = 1 << 20
	maxSettingsDepth = 8
)

var fileSchema = &hcl.BodySchema{
	Attributes: []hcl.AttributeSchema{{Name: "version"}},
	Blocks:     []hcl.BlockHeaderSchema{{Type: "ignore"}, {Type: "allow"}},
}

var ruleSchemas = map[string]*hcl.BodySchema{
	"ignore": {Attributes: []hcl.AttributeSchema{
		{Name: "reason", Required: true}, {Name: "expires"}, {Name: "root"}, {Name: "workspace"},
		{Name: "address"}, {Name: "object"}, {Name: "type"}, {Name: "attribute"}, {Name: "labels"},
	}},
	"allow": {Attributes: []hcl.AttributeSchema{
		{Name: "reason", Required: true}, {Name: "expires"}, {Name: "root"},
		{Name: "address", Required: true}, {Name: "pipeline"},
	}},
}

func readSettings(file string) (*Settings, error) {
	body, err := parseFile(file)
	if err != nil {
		return nil, err
	}
	content, diags := body.Content(fileSchema)
	// A later version's unknown keys would only confuse.
	if attribute := content.Attributes["version"]; attribute != nil {
		var version int
		if gohcl.DecodeExpression(attribute.Expr, nil, &version).HasErrors() || version != 1 {
			return nil, errorAt(attribute.Range, "this gcedrift reads only version = 1")
		}
	}
	problems := []error{errorOf(diags)}
	var settings Settings
	for _, block := range content.Blocks {
		r, err := readRule(block)
		problems = append(problems, err)
		if block.Type == "ignore" {
			settings.ignores = append(settings.ignores, r)
		} else {
			settings.allows = append(settings.allows, r)
		}
	}
	return &settings, errors.Join(problems...)
}

func parseFile(file string) (hcl.Body, error) {
	handle, err := os.Open(file)
	if err != nil {
		return nil, fmt.Errorf("reading the settings: %w", err)
	}
	defer handle.Close()
	source, err := io.ReadAll(io.LimitReader(handle, maxSettingsBytes+1))
	if err != nil {
		return nil, fmt.Errorf("reading the settings: %w", err)
	}
	if len(source) > maxSettingsBytes {
		return nil, fmt.Errorf("%s: a settings file may hold at most 1 MiB", file)
	}
	if err := checkPlain(source, file); err != nil {
		return nil, err
	}
	parsed, diags := hclsyntax.ParseConfig(source, file, hcl.InitialPos)
	return parsed.Body, errorOf(diags)
}

// checkPlain refuses expressions, on which the parser recurses without a limit.
func checkPlain(source []byte, file string) error {
	tokens, diags := hclsyntax.LexConfig(source, file, hcl.InitialPos)
	if diags.HasErrors() {
		return errorOf(diags[:1])
	}
	depth := 0
	for _, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenOBrace:
			if depth++; depth > maxSettingsDepth {
				return errorAt(token.Range, "braces are nested too deeply")
			}
		case hclsyntax.TokenCBrace:
			depth = max(0, depth-1)
		case hclsyntax.TokenIdent, hclsyntax.TokenEqual, hclsyntax.TokenColon, hclsyntax.TokenComma,
			hclsyntax.TokenOQuote, hclsyntax.TokenQuotedLit, hclsyntax.TokenCQuote, hclsyntax.TokenNumberLit,
			hclsyntax.TokenOHeredoc, hclsyntax.TokenStringLit, hclsyntax.TokenCHeredoc,
			hclsyntax.TokenNewline, hclsyntax.TokenComment, hclsyntax.TokenEOF:
		default:
			return errorAt(token.Range,
				fmt.Sprintf(`unexpected %q: a value is one string in double quotes, with \" for a quote inside it`, token.Bytes))
		}
	}
	return nil
}

func readRule(block *hcl.Block) (rule, error) {
	content, diags := block.Body.Content(ruleSchemas[block.Type])
	problems := []error{errorOf(diags)}
	r := rule{source: position(block.DefRange)}
	selectors := 0
	for _, name := range slices.Sorted(maps.Keys(content.Attributes)) {
		problems = append(problems, r.set(content.Attributes[name]))
		if name != "reason" && name != "expires" {
			selectors++
		}
	}
	if selectors == 0 && !diags.HasErrors() {
		problems = append(problems,
			errorAt(block.DefRange, "this rule would ignore everything: give it an address, object, type, attribute or labels"))
	}
	return r, errors.Join(problems...)
}

func (r *rule) set(attribute *hcl.Attribute) error {
	if attribute.Name == "labels" {
		return r.setLabels(attribute)
	}
	var text string
	if gohcl.DecodeExpression(attribute.Expr, nil, &text).HasErrors() || strings.TrimSpace(text) == "" {
		return errorAt(attribute.Range, attribute.Name+" must be a string in double quotes, and not empty")
	}
	if err := r.setText(attribute.Name, strings.TrimSpace(text)); err != nil {
		return errorAt(attribute.Range, err.Error())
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
	case "address":
		r.address, err = addressPattern(text)
	case "object":
		r.object = glob(text, "/")
	case "type":
		r.resourceType = glob(text, "")
	case "attribute":
		r.attribute = attributePattern(text)
	case "pipeline":
		r.pipeline = text
	}
	return err
}

func (r *rule) setLabels(attribute *hcl.Attribute) error {
	var labels map[string]string
	if gohcl.DecodeExpression(attribute.Expr, nil, &labels).HasErrors() || len(labels) == 0 {
		return errorAt(attribute.Range, `labels must name at least one label, as in { env = "dev" }`)
	}
	r.labels = map[string]pattern{}
	for key, value := range labels {
		r.labels[key] = glob(value, "")
	}
	return nil
}

func position(at hcl.Range) string { return fmt.Sprintf("%s:%d", at.Filename, at.Start.Line) }

func errorAt(at hcl.Range, message string) error { return fmt.Errorf("%s: %s", position(at), message) }

func errorOf(diags hcl.Diagnostics) error {
	var problems []error
	for _, diag := range diags {
		if diag.Subject == nil {
			problems = append(problems, diag)
		} else {
			problems = append(problems, errorAt(*diag.Subject, diag.Summary+": "+diag.Detail))
		}
	}
	return errors.Join(problems...)
}
