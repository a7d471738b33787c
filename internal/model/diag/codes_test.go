package diag_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const top = "../../.."

// eachNode visits the product's source. pkg is the name of the node's package.
func eachNode(t *testing.T, visit func(pkg string, node ast.Node, at token.Position)) {
	files := token.NewFileSet()
	for _, dir := range []string{"cmd", "internal", "reconcile"} {
		err := filepath.WalkDir(filepath.Join(top, dir), func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case entry.Name() == "testing" || entry.Name() == "testdata":
				return filepath.SkipDir
			case filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go"):
				return nil
			}
			file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
			if err != nil {
				return err
			}
			for node := range ast.Preorder(file) {
				visit(file.Name.Name, node, files.Position(node.Pos()))
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}

// typeName spells a type as another package would.
func typeName(pkg string, expr ast.Expr) string {
	if name, isLocal := expr.(*ast.Ident); isLocal {
		return pkg + "." + name.Name
	}
	if expr == nil {
		return ""
	}
	return types.ExprString(expr)
}

func TestThePageListsEveryCodeAndNoOther(t *testing.T) {
	var declared, documented []string
	eachNode(t, func(pkg string, node ast.Node, _ token.Position) {
		if spec, ok := node.(*ast.ValueSpec); ok && typeName(pkg, spec.Type) == "diag.Code" {
			for _, value := range spec.Values {
				code, _ := strconv.Unquote(types.ExprString(value))
				declared = append(declared, code)
			}
		}
	})
	page, err := os.ReadFile(filepath.Join(top, "docs/codes.md"))
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range regexp.MustCompile("(?m)^\\| `([a-z]+(?:-[a-z]+)*)` \\| .+ \\| .+ \\|\r?$").FindAllSubmatch(page, -1) {
		documented = append(documented, string(row[1]))
	}
	slices.Sort(declared)
	slices.Sort(documented)
	if diff := cmp.Diff(declared, slices.Compact(documented)); diff != "" || len(declared) == 0 {
		t.Errorf("each code needs one constant and a row in docs/codes.md (-source +page):\n%s", diff)
	}
}

// messages are the types whose literals must set a code. A reconcile.Finding is filled in by stages,
// so the scenarios of that package check it.
var messages = []string{
	"diag.Diagnostic", "drift.Omission", "gcloud.Obstacle", "guard.Finding",
	"reconcile.Disagreement", "reconcile.NotChecked", "reconcile.Problem", "reconcile.Refusal",
	"repair.Refusal", "revert.Problem", "revert.Untouched", "rewrite.Refusal", "survey.Failure",
}

func TestNoMessageIsMadeWithoutADeclaredCode(t *testing.T) {
	isText := func(expr ast.Expr) bool {
		_, is := expr.(*ast.BasicLit)
		return is
	}
	setsCode := func(element ast.Expr) bool {
		field, ok := element.(*ast.KeyValueExpr)
		return ok && slices.Contains([]string{"Code", "Diagnostic"}, types.ExprString(field.Key)) && !isText(field.Value)
	}
	seen := map[string]bool{}
	eachNode(t, func(pkg string, node ast.Node, at token.Position) {
		switch node := node.(type) {
		case *ast.TypeSpec:
			seen[typeName(pkg, node.Name)] = true
		case *ast.CompositeLit:
			name := typeName(pkg, node.Type)
			if slices.Contains(messages, name) && len(node.Elts) > 0 && !slices.ContainsFunc(node.Elts, setsCode) {
				t.Errorf("%s: this %s has no code", at, name)
			}
		case *ast.CallExpr:
			if slices.Contains([]string{"diag.New", "diag.Newf", "diag.Code"}, typeName(pkg, node.Fun)) && isText(node.Args[0]) {
				t.Errorf("%s: a code must be a constant of diag", at)
			}
		}
	})
	for _, name := range messages {
		if !seen[name] {
			t.Errorf("there is no type %s", name)
		}
	}
}
