package rewrite

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
)

// exception is something that an adoption has added: a local, a variable, or a value with a note.
type exception struct {
	// dir is the folder of its module.
	dir, file string
	// store is the local or variable, as expressions name it, or "".
	store string
	note  note
	// subject holds the name of the argument that it adjusts.
	subject string
	// isGuess means that note.old, which the first release did not record, is what like arguments read.
	isGuess bool
}

func (e exception) String() string {
	if e.store != "" {
		return e.store
	}
	return "the exception for " + e.subject
}

// GateDescription is that of a variable which keeps adopted blocks to one environment.
const GateDescription = "Turns on what was adopted in that environment alone."

var (
	addedVariable = regexp.MustCompile(`^Adjusts [\w ]+ of [\w-]+\.[\w.-]+(, by [\w./ ]+)?\.$`)
	addedTable    = regexp.MustCompile(`_overrides?(_\d+)?$|_(extra|removed|keep)_`)
)

// ownModules lists the modules that the user has written, by their folders.
func ownModules(cfg *config.Config) map[string]*config.Node {
	nodes := map[string]*config.Node{}
	cfg.Tree.Visit(func(node *config.Node) {
		if !node.Downloaded && nodes[node.Module.Dir] == nil {
			nodes[node.Module.Dir] = node
		}
	})
	return nodes
}

// exceptionsIn knows an exception by its note, its description, or the name and place that adopt gives a local.
func exceptionsIn(cfg *config.Config) (found []exception) {
	nodes := ownModules(cfg)
	for _, dir := range slices.Sorted(maps.Keys(nodes)) {
		files := nodes[dir].Module.Files
		if nodes[dir] == cfg.Tree {
			files = slices.Concat(files, cfg.VarFiles)
		}
		for _, file := range files {
			if !file.JSON {
				found = append(found, exceptionsOf(nodes[dir].Module, file)...)
			}
		}
	}
	return found
}

func exceptionsOf(module *config.Module, file *config.File) (found []exception) {
	notes := notesIn(file.Bytes)
	for i, block := range file.Body.Blocks {
		if text, _ := block.Text("description"); block.Type == "variable" && (addedVariable.MatchString(text) || text == GateDescription) {
			found = append(found, exception{store: "var." + block.Labels[0], subject: block.Labels[0]})
		}
		for _, local := range block.Attributes {
			if block.Type != "locals" {
				break
			}
			e := exception{store: "local." + local.Name, subject: local.Name}
			isOwn := func(n note) bool {
				return (n.text == tableNote && n.line == local.NameRange.Start.Line) ||
					(n.text == pinNote && n.name == "" && n.line == local.SrcRange.End.Line && isPinLocal(module, local.Name, block, file.Body.Blocks[i+1:]))
			}
			if at := slices.IndexFunc(notes, isOwn); at >= 0 {
				e.note = notes[at]
				notes = slices.Delete(notes, at, at+1)
			} else if !e.recognise(module, block, file.Body.Blocks[i+1:]) {
				continue
			}
			found = append(found, e)
		}
	}
	for _, n := range notes {
		if value := n.valueIn(file); value.expr != nil && n.text != plainNote && n.text != tableNote {
			found = append(found, exception{note: n, subject: value.argument + " " + value.name})
		}
	}
	for i := range found {
		found[i].dir, found[i].file = module.Dir, file.Path
	}
	return found
}

// isPinLocal holds for a local that is named after a block, as adopt names one.
func isPinLocal(module *config.Module, name string, locals *config.Block, below []*config.Block) bool {
	if filepath.Base(locals.Header.Filename) == exceptionsFile {
		below = module.Blocks
	} else {
		below = below[:min(1, len(below))]
	}
	return slices.ContainsFunc(below, func(owner *config.Block) bool {
		isOthers := func(local *hclsyntax.Attribute) bool {
			return !strings.HasPrefix(local.Name, owner.Labels[len(owner.Labels)-1]+"_")
		}
		return (owner.Type == "resource" || owner.Type == "module" || owner.Type == "data") &&
			!isOthers(&hclsyntax.Attribute{Name: name}) && (len(below) > 1 || !slices.ContainsFunc(locals.Attributes, isOthers))
	})
}

// recognise reports whether a local without a note is one that adopt has written.
func (e *exception) recognise(module *config.Module, locals *config.Block, below []*config.Block) bool {
	if !isPinLocal(module, e.subject, locals, below) {
		return false
	}
	if addedTable.MatchString(e.subject) {
		return true
	}
	var bare, guarded []*hclsyntax.Attribute
	others := map[string][]string{}
	for _, block := range module.Blocks {
		eachAttribute(block, func(_ *config.Block, attribute *hclsyntax.Attribute) {
			call, isCall := attribute.Expr.(*hclsyntax.FunctionCallExpr)
			choice, isChoice := attribute.Expr.(*hclsyntax.ConditionalExpr)
			switch name := nameOf(attribute.Expr); {
			case name == e.store:
				bare = append(bare, attribute)
			case isCall && call.Name == "coalesce" && len(call.Args) == 2 && nameOf(call.Args[0]) == e.store,
				isChoice && nameOf(choice.TrueResult) == e.store:
				guarded = append(guarded, attribute)
			case block.Type == "resource" && strings.HasPrefix(name, "var."), block.Type == "resource" && strings.HasPrefix(name, "local."):
				others[attribute.Name] = append(others[attribute.Name], name)
			}
		})
	}
	reads := slices.Concat(bare, guarded)
	if len(reads) == 0 || !strings.HasSuffix(e.subject, "_"+reads[0].Name) || len(reads) != len(module.Mentions()[e.store]) && len(guarded) == 0 {
		return false
	}
	if len(bare) > 0 {
		e.note.old, e.isGuess = sharedName(module, reads[0].Name, others[reads[0].Name]), true
	}
	return len(bare) == 0 || e.note.old != ""
}

// sharedName is the variable or local that is named as an argument is, or else the one that all its namesakes read.
func sharedName(module *config.Module, argument string, read []string) string {
	switch read = slices.Compact(slices.Sorted(slices.Values(read))); {
	case module.Locals[argument] != nil:
		return "local." + argument
	case module.Variable(argument) != nil:
		return "var." + argument
	case len(read) == 1:
		return read[0]
	}
	return ""
}

// nameOf is the text of a plain reference, or "".
func nameOf(expr hclsyntax.Expression) string {
	if reference, ok := expr.(*hclsyntax.ScopeTraversalExpr); ok {
		return referenceText(reference.Traversal)
	}
	return ""
}

func eachAttribute(block *config.Block, visit func(*config.Block, *hclsyntax.Attribute)) {
	for _, attribute := range block.Attributes {
		visit(block, attribute)
	}
	for _, inner := range block.Blocks {
		eachAttribute(inner, visit)
	}
}

// storeNames are the locals and variables among a configuration's exceptions.
func storeNames(cfg *config.Config) map[string]bool {
	names := map[string]bool{}
	for _, e := range exceptionsIn(cfg) {
		names[e.store] = true
	}
	return names
}

// notedValue is an argument, or a key inside one.
type notedValue struct {
	attribute      *hclsyntax.Attribute
	argument, name string
	expr           hclsyntax.Expression
	// holder is nil for the argument itself.
	holder *hclsyntax.ObjectConsExpr
	index  int
}

// valueIn finds what a note is about: the outermost value that ends on its line, and has its name.
func (n note) valueIn(file *config.File) (found notedValue) {
	consider := func(v notedValue) {
		where := v.expr.Range()
		isKey := n.text == rowNote || n.text == pinNote
		switch {
		case where.End.Line != n.line || (n.name != "" && notInName.ReplaceAllString(n.name, "_") != notInName.ReplaceAllString(v.name, "_")):
		case n.text == rowNote && v.holder == nil:
		case found.expr == nil, isKey && found.expr.Range().Start.Line < n.line && where.Start.Line == n.line:
			found = v
		}
	}
	eachAttribute(file.Body, func(_ *config.Block, attribute *hclsyntax.Attribute) {
		if where := attribute.SrcRange; where.Start.Line > n.line || where.End.Line < n.line {
			return
		}
		consider(notedValue{attribute: attribute, argument: attribute.Name, name: attribute.Name, expr: attribute.Expr})
		_ = hclsyntax.VisitAll(attribute.Expr, func(node hclsyntax.Node) hcl.Diagnostics {
			object, isObject := node.(*hclsyntax.ObjectConsExpr)
			for i := 0; isObject && i < len(object.Items); i++ {
				if item := object.Items[i]; item.ValueExpr.Range().End.Line == n.line {
					key, _ := item.KeyExpr.Value(nil) // A computed key has no note.
					name, _ := eval.TextOf(key)
					consider(notedValue{attribute, attribute.Name, name, item.ValueExpr, object, i})
				}
			}
			return nil
		})
	})
	return found
}
