package repair

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"gcedrift/hclgen"
	"gcedrift/internal/drift"
	"gcedrift/internal/fix/rewrite"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/repo"
)

// gate keeps new blocks to this run, in a root that others use too. Its zero value keeps out nobody.
type gate struct {
	condition string
	// variable, if set, is the condition's, and varFile the file that turns it on.
	variable, varFile string
}

func gateFor(scan *drift.Analysis, options Options) gate {
	cfg := scan.Input().Config
	if len(options.Declare) == 0 && !options.ImportBlocks && !options.Declarative {
		return gate{}
	}
	around := options.Others.Around(cfg)
	sharesWorkspace := func(other *repo.Reader) bool { return other.Config == nil || other.Config.Workspace == cfg.Workspace }
	switch {
	case len(around.Siblings) == 0 && (!around.Workspaces || cfg.Workspace == "default"):
		return gate{}
	case around.Workspaces && !slices.ContainsFunc(around.Siblings, sharesWorkspace):
		return gate{condition: "terraform.workspace == " + hclgen.Quote(cfg.Workspace)}
	case around.VarFile == "" || strings.HasSuffix(around.VarFile, ".json"):
		return gate{}
	}
	stem, _, _ := strings.Cut(filepath.Base(around.VarFile), ".")
	name := "is_" + identifier(cmp.Or(cfg.Environment, stem))
	return gate{condition: "var." + name, variable: name, varFile: around.VarFile}
}

func (g gate) importBlock(to addr.Instance, id string) hclgen.Block {
	attributes := []hclgen.Attribute{{Name: "to", Expr: to.String()}, {Name: "id", Expr: hclgen.Quote(id)}}
	if g.condition != "" {
		attributes = slices.Insert(attributes, 0, hclgen.Attribute{Name: "for_each", Expr: g.condition + " ? [1] : []"})
	}
	return hclgen.Block{Type: "import", Attributes: attributes}
}

// addBlocks adds to the file of new blocks, and has the gate's variable declared and set. files are the edits so far.
func (a *attempt) addBlocks(cfg *config.Config, files []rewrite.File, blocks []hclgen.Block) (*config.Config, []rewrite.File, error) {
	g := a.options.gate
	if g.variable != "" && cfg.Tree.Module.Variable(g.variable) == nil {
		blocks = slices.Insert(blocks, 0, hclgen.Block{Type: "variable", Labels: []string{g.variable}, Attributes: []hclgen.Attribute{
			{Name: "description", Expr: hclgen.Quote(rewrite.GateDescription)},
			{Name: "type", Expr: "bool"}, {Name: "default", Expr: "false"},
		}})
	}
	edits := map[string]func(*hclgen.Editor){cfg.Abs(declarationsFile): func(e *hclgen.Editor) { e.AddBlock(nil, blocks...) }}
	if g.variable != "" && cfg.Inputs[g.variable] == nil {
		edits[g.varFile] = func(e *hclgen.Editor) { e.AddAttribute(nil, g.variable, "true") }
	}
	var added []rewrite.File
	for path, edit := range edits {
		file := rewrite.File{Path: path}
		if existing := cfg.File(path); existing != nil {
			file.Before = existing.Bytes
		}
		editor := hclgen.NewEditor(file.Before)
		edit(editor)
		var err error
		if file.After, err = editor.Bytes(); err != nil {
			return cfg, files, err
		}
		added = append(added, file)
	}
	edited, err := cfg.With(contentsOf(added))
	return cmp.Or(edited, cfg), layered(files, added), err
}

func contentsOf(files []rewrite.File) map[string][]byte {
	contents := map[string][]byte{}
	for _, file := range files {
		contents[file.Path] = file.After
	}
	return contents
}

// refuseOverOthers holds an edited configuration against the other readers of its files, and refuses the suspects if one sees a change.
func (a *attempt) refuseOverOthers(edited *config.Config, isSuspect func(Case) bool) []diag.Diagnostic {
	harm, warnings := rewrite.CheckOthers(a.options.Others, edited)
	for _, c := range a.cases {
		if harm != "" && isSuspect(c) {
			a.refuse(refuse(c, diag.SharedConfig, harm, diag.Advice{
				Text: "give this environment a variable file of its own, declare it in .gcedrift.hcl, and adopt with --environment",
			}))
		}
	}
	return warnings
}

// checkOthers is the last word on the files as a whole.
func (a *attempt) checkOthers() {
	if len(a.plan.Files) > 0 {
		warnings := a.refuseOverOthers(cmp.Or(a.edited, a.rewritten.Config), func(Case) bool { return true })
		a.plan.Warnings = append(a.plan.Warnings, warnings...)
	}
}
