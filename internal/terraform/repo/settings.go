package repo

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// SettingsName is the file that holds gcedrift's rules, and beside a root its environments.
const SettingsName = ".gcedrift.hcl"

const (
	maxSettingsBytes = 1 << 20
	maxSettingsDepth = 8
)

var settingsSchema = &hcl.BodySchema{
	Attributes: []hcl.AttributeSchema{{Name: "version"}},
	Blocks: []hcl.BlockHeaderSchema{
		{Type: "ignore"}, {Type: "allow"}, {Type: "forbid_unmanaged"}, {Type: "environment", LabelNames: []string{"name"}},
	},
}

// ReadSettings returns the blocks of a settings file, also those that it got as far as beside an error.
func ReadSettings(file string) (hcl.Blocks, error) {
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
	if diags.HasErrors() {
		return nil, ErrorOf(diags)
	}
	content, diags := parsed.Body.Content(settingsSchema)
	// A later version's unknown keys would only confuse.
	if attribute := content.Attributes["version"]; attribute != nil {
		var version int
		if gohcl.DecodeExpression(attribute.Expr, nil, &version).HasErrors() || version != 1 {
			return nil, ErrorAt(attribute.Range, "this gcedrift reads only version = 1")
		}
	}
	return content.Blocks, ErrorOf(diags)
}

// checkPlain refuses expressions, on which the parser recurses without a limit.
func checkPlain(source []byte, file string) error {
	tokens, diags := hclsyntax.LexConfig(source, file, hcl.InitialPos)
	if diags.HasErrors() {
		return ErrorOf(diags[:1])
	}
	depth := 0
	for i, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack:
			if token.Type == hclsyntax.TokenOBrack && (i == 0 || tokens[i-1].Type != hclsyntax.TokenEqual) {
				return unexpected(token)
			}
			if depth++; depth > maxSettingsDepth {
				return ErrorAt(token.Range, "braces are nested too deeply")
			}
		case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack:
			depth = max(0, depth-1)
		case hclsyntax.TokenIdent, hclsyntax.TokenEqual, hclsyntax.TokenColon, hclsyntax.TokenComma,
			hclsyntax.TokenOQuote, hclsyntax.TokenQuotedLit, hclsyntax.TokenCQuote, hclsyntax.TokenNumberLit,
			hclsyntax.TokenOHeredoc, hclsyntax.TokenStringLit, hclsyntax.TokenCHeredoc,
			hclsyntax.TokenNewline, hclsyntax.TokenComment, hclsyntax.TokenEOF:
		default:
			return unexpected(token)
		}
	}
	return nil
}

func unexpected(token hclsyntax.Token) error {
	return ErrorAt(token.Range, fmt.Sprintf(`unexpected %q: a value is one string in double quotes, with \" for a quote inside it`, token.Bytes))
}

// ErrorAt is an error at a line of a settings file.
func ErrorAt(at hcl.Range, message string) error {
	return fmt.Errorf("%s:%d: %s", at.Filename, at.Start.Line, message)
}

// ErrorOf tells of each fault in a settings file.
func ErrorOf(diags hcl.Diagnostics) error {
	var problems []error
	for _, diag := range diags {
		if diag.Subject == nil {
			problems = append(problems, diag)
		} else {
			problems = append(problems, ErrorAt(*diag.Subject, diag.Summary+": "+diag.Detail))
		}
	}
	return errors.Join(problems...)
}

// Environment is one use of a root, with its own variables and state. Paths start from the root.
type Environment struct {
	Name     string
	VarFiles []string `hcl:"var_files,optional"`
	// BackendConfig is nil if the root's environments all use the backend that it is initialised for.
	BackendConfig []string `hcl:"backend_config,optional"`
	Workspace     string   `hcl:"workspace,optional"`
}

var environmentName = regexp.MustCompile(`^\w[\w./-]*$`)

// Environments are those that a root declares, in their order.
func Environments(dir string) ([]Environment, error) {
	blocks, err := ReadSettings(filepath.Join(dir, SettingsName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var all []Environment
	isConfigured := false
	for _, block := range blocks.OfType("environment") {
		e := Environment{Name: block.Labels[0]}
		if diags := gohcl.DecodeBody(block.Body, nil, &e); diags.HasErrors() {
			return nil, ErrorOf(diags)
		}
		e.Workspace = cmp.Or(e.Workspace, "default")
		if !environmentName.MatchString(e.Name) {
			return nil, ErrorAt(block.DefRange, "an environment's name takes letters, digits and . / - _")
		}
		for _, other := range all {
			if other.Name == e.Name {
				return nil, ErrorAt(block.DefRange, "the environment "+e.Name+" is declared twice")
			}
			if other.Workspace == e.Workspace && slices.Equal(other.BackendConfig, e.BackendConfig) {
				return nil, ErrorAt(block.DefRange, fmt.Sprintf(
					"the environments %s and %s would share one state; give each its own backend_config or workspace", other.Name, e.Name))
			}
		}
		all, isConfigured = append(all, e), isConfigured || len(e.BackendConfig) > 0
	}
	for i := range all {
		// The checkout may be initialised for any of the others.
		if isConfigured {
			all[i].BackendConfig = append([]string{}, all[i].BackendConfig...)
		} else {
			all[i].BackendConfig = nil
		}
	}
	return all, nil
}
