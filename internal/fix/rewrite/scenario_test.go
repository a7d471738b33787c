package rewrite

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/rogpeppe/go-internal/txtar"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
	"gcedrift/internal/terraform/repo"
	"gcedrift/internal/testing/testbed"
)

// TestScenarios runs each archive in testdata. Its comment says why, and its
// files are a root, except for:
//
//	options  lines of: dir D, var N=V, var-file F, env N=V, workspace W,
//	         link NAME TARGET, ref TEXT ADDRESS ATTRIBUTE
//	goals    lines of: ADDRESS OP PATH [VALUE], or ADDRESS drop; "then" starts a later adoption,
//	         or "then" and "tidy" a tidying
//	want     the outcomes and the diff of each adoption
func TestScenarios(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	if len(paths) == 0 {
		t.Fatal("no scenarios")
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			got := unpack(t, archive, func(text string) string { return text }).run(t)
			want := &archive.Files[len(archive.Files)-1]
			if testbed.Updating() {
				want.Data = []byte(got)
				writeFile(t, path, string(txtar.Format(archive)))
			} else if got != string(want.Data) {
				t.Errorf("output differs:\n%s", udiff.Unified("want", "got", string(want.Data), got))
			}
		})
	}
}

// A file as people really save it gets the same edits, in its own style.
func TestScenariosInOtherStyles(t *testing.T) {
	if testing.Short() {
		t.Skip("runs every scenario six times")
	}
	styles := map[string]func(string) string{
		"crlf":             func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
		"bom":              func(text string) string { return "\ufeff" + text },
		"tabs":             func(text string) string { return strings.ReplaceAll(text, "\n  ", "\n\t") },
		"no final newline": func(text string) string { return strings.TrimSuffix(text, "\n") },
		"non-ASCII":        func(text string) string { return "# żółć 日本語 👩‍👩‍👧\n" + text },
	}
	paths, _ := filepath.Glob("testdata/*.txtar")
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			archive, _ := txtar.ParseFile(path)
			plain := unpack(t, archive, func(text string) string { return text })
			plain.run(t)
			for name, style := range styles {
				styled := unpack(t, archive, style)
				styled.run(t)
				for file, want := range plain.edited {
					got := styled.edited[file]
					if essence(got) != essence(want) {
						t.Errorf("%s with %s: %s is\n%s\nwant\n%s", path, name, file, got, want)
					}
					if styled.styled[file] && name == "crlf" && strings.Count(got, "\n") != strings.Count(got, "\r\n") {
						t.Errorf("%s: %s has mixed line ends", path, file)
					}
					if styled.styled[file] && name == "bom" && !strings.HasPrefix(got, "\ufeff") {
						t.Errorf("%s: %s lost its byte-order mark", path, file)
					}
				}
			}
		})
	}
}

func essence(text string) string {
	text = strings.TrimPrefix(strings.TrimPrefix(text, "\ufeff"), "# żółć 日本語 👩‍👩‍👧\n")
	return strings.Join(strings.Fields(text), " ")
}

type scenario struct {
	base       string
	options    config.Options
	references map[string]Reference
	goals      string
	styled     map[string]bool
	edited     map[string]string
	// onEdit, if set, is called after each adoption that changed a file.
	onEdit func()
}

func unpack(t *testing.T, archive *txtar.Archive, style func(string) string) *scenario {
	s := &scenario{base: t.TempDir(), references: map[string]Reference{}, styled: map[string]bool{}, edited: map[string]string{}}
	s.options.Dir = filepath.Join(s.base, "root")
	for _, file := range archive.Files {
		switch text := string(file.Data); file.Name {
		case "want":
		case "goals":
			s.goals = text
		case "options":
			for line := range strings.Lines(text) {
				s.option(t, strings.Fields(line))
			}
		default:
			// A heredoc's line ends and indentation are part of its value.
			if ext := filepath.Ext(file.Name); (ext == ".tf" || ext == ".tfvars") && !strings.Contains(text+s.goals, "<<") {
				text, s.styled[file.Name] = style(text), true
			}
			writeFile(t, filepath.Join(s.base, "root", file.Name), text)
		}
	}
	return s
}

func (s *scenario) option(t *testing.T, words []string) {
	switch words[0] {
	case "dir":
		s.options.Dir = filepath.Join(s.base, "root", words[1])
	case "var":
		s.options.Vars = append(s.options.Vars, config.Var{Assignment: words[1]})
	case "var-file":
		s.options.Vars = append(s.options.Vars, config.Var{File: words[1]})
	case "env":
		s.options.Environ = append(s.options.Environ, words[1])
	case "workspace":
		s.options.Workspace = words[1]
	case "ref":
		s.references[words[1]] = Reference{Addr: mustAddr(t, words[2]), Attribute: words[3]}
	case "link":
		link := filepath.Join(s.base, "root", words[1])
		if err := errors.Join(os.MkdirAll(filepath.Dir(link), 0o755), os.Symlink(words[2], link)); err != nil {
			t.Fatal(err)
		}
	default:
		t.Fatalf("unknown option %q", words[0])
	}
}

func (s *scenario) run(t *testing.T) string {
	var out strings.Builder
	for i, round := range strings.Split(s.goals, "then\n") {
		if i > 0 {
			out.WriteString("then\n")
		}
		var goals []Goal
		var result *Result
		if round == "tidy\n" {
			cfg, _ := evaluate(t, s.options)
			tidied := tidy(t, s.options)
			result = &Result{Config: cfg, Files: tidied.Files, Warnings: tidied.Warnings}
			for _, step := range tidied.Steps {
				fmt.Fprintln(&out, step)
			}
		} else {
			goals = parseGoals(t, round)
			result = plan(t, s.options, goals, s.references)
		}
		for _, g := range goals {
			printOutcome(&out, g.Addr, result.Outcomes[g.Addr])
		}
		for _, warning := range result.Warnings {
			fmt.Fprintf(&out, "warning: %s\n", warning)
		}
		for _, file := range result.Files {
			name := result.Config.Rel(file.Path)
			native := strings.HasSuffix(name, ".tf") || strings.HasSuffix(name, ".tfvars")
			if native && isFormatted(file.Before) && !isFormatted(file.After) {
				t.Errorf("%s is no longer formatted:\n%q", name, file.After)
			}
			diff, _ := udiff.ToUnified(name, name, string(file.Before), udiff.Lines(string(file.Before), string(file.After)), 1)
			_, diff, _ = strings.Cut(diff, "\n")
			out.WriteString(diff)
			s.edited[name] = string(file.After)
		}
		saveFiles(t, result.Files)
		if s.onEdit != nil && len(result.Files) > 0 {
			s.onEdit()
		}
	}
	return out.String()
}

func printOutcome(out *strings.Builder, address addr.Instance, outcome Outcome) {
	for _, text := range outcome.Traces {
		fmt.Fprintf(out, "%s: %s\n", address, text)
	}
	if outcome.Refusal != nil {
		fmt.Fprintf(out, "  refused: %s\n  by hand: %s\n", outcome.Refusal.Summary, outcome.Refusal.Advice[0].Text)
	}
	for _, setting := range outcome.Outside {
		fmt.Fprintf(out, "  outside: %s\n", setting)
	}
	if outcome.Unverified != "" {
		fmt.Fprintf(out, "  unverified: %s\n", outcome.Unverified)
	}
}

// applied stands for a state in which everything is as configured.
type applied struct{}

func (applied) Resolve(instance *eval.Instance, _ []string) (cty.Value, bool) {
	attributes := maps.Clone(instance.Args)
	attributes["id"] = cty.StringVal("id/" + instance.Addr.Name + strings.Trim(instance.Addr.Key.String(), `[]"`))
	if slices.Contains([]string{"google_compute_instance", "google_compute_disk"}, instance.Addr.Type) && orNull(attributes["zone"]).IsNull() {
		attributes["zone"] = orNull(instance.Provider.Args["zone"])
	}
	if instance.Addr.Data {
		attributes["names"] = cty.TupleVal([]cty.Value{cty.StringVal("z-a"), cty.StringVal("z-b")})
	}
	return cty.ObjectVal(attributes), true
}

// failer is what testing.T and rapid.T have in common.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func evaluate(t failer, options config.Options) (*config.Config, *eval.Result) {
	t.Helper()
	cfg, err := config.Load(options)
	if err != nil {
		t.Fatalf("%v", err)
	}
	result := eval.Evaluate(cfg, applied{})
	if result.Problems.HasErrors() {
		t.Fatalf("%v", result.Problems)
	}
	return cfg, result
}

func plan(t failer, options config.Options, goals []Goal, references map[string]Reference) *Result {
	t.Helper()
	cfg, before := evaluate(t, options)
	return Plan(Request{Config: cfg, Others: othersThan(cfg), Before: before, Resolver: applied{}, Goals: goals, References: references})
}

func othersThan(cfg *config.Config) *repo.Others {
	return repo.Read(cfg.Dir).OthersThan(repo.Run{Config: cfg})
}

func writeFile(t failer, path, content string) {
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
		t.Fatalf("%v", err)
	}
}

func mustAddr(t failer, text string) addr.Instance {
	address, err := addr.Parse(text)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return address
}

var opNames = map[string]Op{
	"set": Set, "unset": Unset, "add": AddElement, "remove": RemoveElement,
	"add-block": AddBlock, "remove-block": RemoveBlock, "ignore": Ignore, "disinherit": Disinherit,
}

func parseGoals(t failer, text string) []Goal {
	var goals []Goal
	for line := range strings.Lines(text) {
		words := append(strings.SplitN(strings.TrimSpace(line), " ", 4), "null")
		if words[1] == "drop" {
			goals = append(goals, Goal{Addr: mustAddr(t, words[0]), Changes: []Change{{Op: Drop}}})
			continue
		}
		traversal, diags := hclsyntax.ParseTraversalAbs([]byte(words[2]), "goals", hcl.InitialPos)
		expr, more := hclsyntax.ParseExpression([]byte(words[3]), "goals", hcl.InitialPos)
		op, known := opNames[words[1]]
		if diags.HasErrors() || more.HasErrors() || !known {
			t.Fatalf("bad goal: %s", line)
		}
		change := Change{Op: op, Path: addr.Path{}.Attr(traversal.RootName())}
		change.Value, _ = expr.Value(nil)
		for _, step := range traversal[1:] {
			if attribute, ok := step.(hcl.TraverseAttr); ok {
				change.Path = change.Path.Attr(attribute.Name)
			} else if key := step.(hcl.TraverseIndex).Key; key.Type() == cty.String {
				change.Path = change.Path.Entry(key.AsString())
			} else {
				index, _ := key.AsBigFloat().Int64()
				change.Path = change.Path.Index(int(index))
			}
		}
		if address := mustAddr(t, words[0]); len(goals) == 0 || goals[len(goals)-1].Addr != address {
			goals = append(goals, Goal{Addr: address})
		}
		goals[len(goals)-1].Changes = append(goals[len(goals)-1].Changes, change)
	}
	return goals
}
