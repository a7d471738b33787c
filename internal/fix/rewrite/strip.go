package rewrite

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"gcedrift/hclgen"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
	"gcedrift/internal/terraform/repo"
)

// stripping takes exceptions out, whatever that does to the values.
type stripping struct {
	*draft
	others     *repo.Others
	evaluation func() *eval.Result
	// stores holds a reducer's stores by module; fields and layers, what one argument adds to them.
	stores map[string]map[string]string
	fields map[*hclsyntax.Attribute]map[string]string
	layers map[*hclsyntax.Attribute][]string
	// gone are the arguments that are removed.
	gone map[*hclsyntax.Attribute]bool
}

var errInUse = errors.New("another reader of the files may need it")

// strip returns the files without some exceptions. With keepsStores, their locals and variables stay,
// and only lose what this run gives them.
func strip(request Request, chosen []exception, keepsStores bool) (map[string][]byte, *config.Config, error) {
	if keepsStores {
		chosen = slices.DeleteFunc(slices.Clone(chosen), func(e exception) bool { return e.store == "" })
	}
	files := withoutNotes(request.Config, chosen)
	cfg, err := request.Config.With(files)
	for ; err == nil && len(chosen) > 0; chosen, keepsStores = unusedStores(cfg, request.Config), false {
		s := &stripping{
			draft: newDraft(newRootFiles(cfg, request.Others)), others: request.Others,
			evaluation: sync.OnceValue(func() *eval.Result { return eval.Evaluate(cfg, freeze(request.Resolver, request.Before)) }),
			stores:     map[string]map[string]string{}, fields: map[*hclsyntax.Attribute]map[string]string{},
			layers: map[*hclsyntax.Attribute][]string{}, gone: map[*hclsyntax.Attribute]bool{},
		}
		var edited map[string][]byte
		if edited, err = s.takeOut(chosen, keepsStores); err != nil || len(edited) == 0 {
			break
		}
		files = overlaid(files, edited)
		cfg, err = cfg.With(edited)
	}
	return files, cfg, err
}

// unusedStores are those that something read in an earlier configuration, and nothing does now.
func unusedStores(cfg, earlier *config.Config) []exception {
	now, then := ownModules(cfg), ownModules(earlier)
	return slices.DeleteFunc(exceptionsIn(cfg), func(e exception) bool {
		return e.store == "" || len(now[e.dir].Module.Mentions()[e.store]) > 0 || len(then[e.dir].Module.Mentions()[e.store]) == 0
	})
}

// withoutNotes leaves every line where it is.
func withoutNotes(cfg *config.Config, chosen []exception) map[string][]byte {
	edits, files := map[string][]hclgen.Edit{}, map[string][]byte{}
	for _, e := range chosen {
		if e.store == "" {
			edits[e.file] = append(edits[e.file], hclgen.Edit{Start: e.note.start, End: e.note.end})
		}
	}
	for path := range edits {
		files[path] = spliced(cfg.File(path).Bytes, cfg.File(path).Bytes, edits[path])
	}
	return files
}

func (s *stripping) takeOut(chosen []exception, keepsStores bool) (map[string][]byte, error) {
	s.task = &task{op: Drop, goal: &goal{}}
	nodes := ownModules(s.config)
	for _, e := range chosen {
		if s.stores[e.dir] == nil {
			s.stores[e.dir] = map[string]string{}
		}
		var err error
		switch name, isVariable := strings.CutPrefix(e.store, "var."); {
		case s.policy.forbids(s.task, nodes[e.dir], e.file) != nil:
			err = errInUse
		case isVariable:
			err = s.takeOutVariable(nodes[e.dir], name, keepsStores)
		case e.store != "":
			err = s.takeOutLocal(nodes[e.dir].Module, e, keepsStores)
		default:
			err = s.takeOutNoted(e)
		}
		if err != nil {
			return nil, err
		}
	}
	for dir := range s.stores {
		for _, file := range nodes[dir].Module.Files {
			if !file.JSON {
				s.reduceIn(nodes[dir], file.Body)
			}
		}
	}
	if len(s.rejected) > 0 {
		return nil, errors.New(s.rejected[s.task].String())
	}
	files, err := s.finish()
	for path, content := range files {
		if len(bytes.TrimSpace(content)) == 0 && path != s.policy.VarFile && !slices.Contains(s.config.NamedVarFiles, s.config.File(path)) {
			files[path] = nil
		}
	}
	return files, err
}

func (s *stripping) takeOutNoted(e exception) error {
	value := e.note.valueIn(s.config.File(e.file))
	switch {
	case value.expr == nil:
		return errInUse
	case e.note.text == pinNote:
		s.editorAt(value.expr).Replace(value.expr, e.note.old)
	case e.note.text == rowNote:
		s.editorAt(value.holder).RemoveItem(value.holder, value.index)
	case e.note.text == entryNote:
		return s.takeOutField(value.attribute, e.note.old)
	default:
		s.layers[value.attribute] = append(s.layers[value.attribute], e.note.text)
	}
	return nil
}

func (s *stripping) takeOutLocal(module *config.Module, e exception, keeps bool) error {
	local := module.Locals[strings.TrimPrefix(e.store, "local.")]
	table, _ := local.Expr.(*hclsyntax.ObjectConsExpr)
	var own []int
	for i := 0; table != nil && i < len(table.Items); i++ {
		key, _ := table.Items[i].KeyExpr.Value(nil) // A computed key is nobody's.
		if text, _ := eval.TextOf(key); !s.isByWorkspace(module, e.store) || strings.HasPrefix(text+"/", s.config.Workspace+"/") {
			own = append(own, i)
		}
	}
	switch {
	case keeps:
		for _, i := range own {
			s.editorAt(table).RemoveItem(table, i)
		}
	case table != nil && len(own) < len(table.Items):
		return errInUse
	case e.note.old == "" && table == nil && strings.Contains(e.store, "_keep_"):
		s.stores[e.dir][e.store], s.gone[local] = "true", true
	default:
		s.stores[e.dir][e.store], s.gone[local] = e.note.old, true
	}
	return nil
}

// isByWorkspace reports whether a table has rows for each workspace.
func (s *stripping) isByWorkspace(module *config.Module, table string) bool {
	key := site{keys: module.Dir + table}
	if s.isFirst(key) {
		s.trees[key].isList = slices.ContainsFunc(module.Files, func(file *config.File) bool {
			return bytes.Contains(file.Bytes, []byte(table+", terraform.workspace")) || bytes.Contains(file.Bytes, []byte(table+`, "${terraform.workspace}`))
		})
	}
	return s.trees[key].isList
}

func (s *stripping) takeOutVariable(node *config.Node, name string, keeps bool) error {
	variable := node.Module.Variable(name)
	isCount := func(mention config.Mention) bool { return mention.Argument == "count" || mention.By.Type == "import" }
	if slices.ContainsFunc(node.Module.Mentions()["var."+name], isCount) || (node.Parent == nil && s.config.Unit != nil) {
		return errInUse
	}
	for _, given := range suppliers(s.config, node.Module.Dir, name) {
		if file := s.config.File(given.SrcRange.Filename); file == nil || file.JSON {
			return errInUse
		}
		s.gone[given] = true
		if node.Parent == nil {
			s.editorAt(given).RemoveAttribute(given)
		} else if dir := moduleDirOf(s.config, given); s.stores[dir] == nil {
			s.stores[dir] = map[string]string{}
		}
	}
	if keeps {
		return nil
	}
	for _, reader := range s.others.Readers([]string{s.config.Origin(variable.Header.Filename)}) {
		isOwn := func(given *hclsyntax.Attribute) bool {
			return slices.ContainsFunc(slices.Collect(maps.Keys(s.gone)), func(mine *hclsyntax.Attribute) bool { return mine.SrcRange == given.SrcRange })
		}
		if reader.Config == nil || slices.ContainsFunc(slices.DeleteFunc(suppliers(reader.Config, node.Module.Dir, name), isOwn), isSet) {
			return errInUse
		}
	}
	s.editor(variable.Header.Filename).RemoveBlock(variable.Syntax)
	s.stores[node.Module.Dir]["var."+name] = ""
	if fallback := variable.Expr("default"); fallback != nil {
		s.stores[node.Module.Dir]["var."+name] = s.files.source(fallback)
	}
	return nil
}

func isSet(attribute *hclsyntax.Attribute) bool { return attribute != nil }

// suppliers are the arguments and assignments that set a variable of the module in a folder.
func suppliers(cfg *config.Config, dir, name string) (found []*hclsyntax.Attribute) {
	cfg.Tree.Visit(func(node *config.Node) {
		switch {
		case config.RealPath(node.Module.Dir) != config.RealPath(dir) && cfg.Origin(node.Module.Dir) != dir:
		case node.Parent != nil:
			found = append(found, node.Call.Attribute(name))
		default:
			for _, file := range cfg.VarFiles {
				found = append(found, file.Body.Attribute(name))
			}
			if input := cfg.Inputs[name]; input != nil && input.Outside != config.FromFile {
				found = append(found, &hclsyntax.Attribute{})
			}
		}
	})
	return slices.DeleteFunc(found, func(given *hclsyntax.Attribute) bool { return !isSet(given) })
}

func moduleDirOf(cfg *config.Config, argument *hclsyntax.Attribute) (dir string) {
	cfg.Tree.Visit(func(node *config.Node) {
		if slices.Contains(node.Module.Files, cfg.File(argument.SrcRange.Filename)) {
			dir = node.Module.Dir
		}
	})
	return dir
}

// takeOutField removes a field that an argument prefers from every entry, and from their type.
func (s *stripping) takeOutField(argument *hclsyntax.Attribute, field string) error {
	traversal, diags := hclsyntax.ParseTraversalAbs([]byte(field), "", hcl.InitialPos)
	if diags.HasErrors() || len(traversal) != 3 || s.policy.Workspaces || len(s.policy.Siblings) > 0 || s.policy.IsShared(argument.SrcRange.Filename) {
		return errInUse
	}
	if s.fields[argument] == nil {
		s.fields[argument] = map[string]string{}
	}
	s.fields[argument][field] = "null"
	name := field[strings.LastIndex(field, ".")+1:]
	absent := append(slices.Clone(traversal[:2]), hcl.TraverseAttr{Name: "\x00"})
	for _, scope := range scopesOf(s.evaluation(), argument) {
		switch end := scope.Trace(&hclsyntax.ScopeTraversalExpr{Traversal: traversal}, nil).End; {
		case end.Holder != nil && s.files.outsideInput(end) == nil && s.isFirst(site{spanOf(itemOf(end.Holder.Expr, end.Index).Range()), "field"}):
			removeItem{end.Holder.Expr, end.Index}.apply(s.draft)
		case end.Kind == eval.Data && !end.Vacant && s.isFirst(siteOf(end)):
			removeData{end}.apply(s.draft)
		}
		for _, object := range scope.Trace(&hclsyntax.ScopeTraversalExpr{Traversal: absent}, nil).End.Undeclared {
			i := slices.IndexFunc(object.Attributes.Items, func(item hclsyntax.ObjectConsItem) bool { return hcl.ExprAsKeyword(item.KeyExpr) == name })
			if i < 0 {
				continue
			}
			if optional := callOf(object.Attributes.Items[i].ValueExpr, "optional", 2); optional != nil {
				s.fields[argument][field] = s.files.source(optional.Args[1])
			}
			s.editorAt(object.Attributes).RemoveItem(object.Attributes, i)
		}
	}
	return nil
}

// scopesOf lists the scopes in which an argument of a resource or a module call is evaluated.
func scopesOf(evaluation *eval.Result, argument *hclsyntax.Attribute) (scopes []*eval.Scope) {
	seen := map[*eval.Scope]bool{}
	var visit func(eval.Body)
	visit = func(body eval.Body) {
		if slices.Contains(body.Block.Attributes, argument) || (body.Dynamic != nil && slices.Contains(body.Dynamic.Attributes, argument)) {
			scopes = append(scopes, body.Scope)
		}
		for _, inner := range body.Block.Blocks {
			if inner.Syntax == nil || !inner.Syntax.Range().Overlaps(argument.SrcRange) {
				continue
			}
			if slices.Contains(inner.Attributes, argument) && inner.IsDynamic() {
				scopes = append(scopes, body.Scope)
				continue
			}
			nested, _ := body.Nested(inner.Generates())
			for _, each := range nested {
				visit(each)
			}
		}
	}
	for _, instance := range evaluation.Instances {
		visit(instance.Body())
		for scope := instance.Body().Scope; scope.Caller() != nil && !seen[scope.Caller()]; scope = scope.Caller() {
			if call := scope.Node().Call; slices.Contains(call.Attributes, argument) {
				seen[scope.Caller()], scopes = true, append(scopes, scope.Caller())
			}
		}
	}
	return scopes
}

// reduceIn rewrites what reads the exceptions that go, in a block or a file.
func (s *stripping) reduceIn(node *config.Node, block *config.Block) {
	for _, attribute := range block.Attributes {
		if s.gone[attribute] {
			s.editorAt(attribute).RemoveAttribute(attribute)
			continue
		}
		s.reducerFor(node, attribute).each(attribute.Expr, func(expr hclsyntax.Expression, text string) {
			if expr == attribute.Expr && block.Type != "locals" && s.isDefault(node, block, attribute.Name, text) {
				s.editorAt(attribute).RemoveAttribute(attribute)
			} else {
				s.editorAt(expr).Replace(expr, text)
			}
		})
	}
	for _, inner := range block.Blocks {
		isKept := func(attribute *hclsyntax.Attribute) bool { return !s.gone[attribute] }
		var repeats string
		if forEach := inner.Attribute("for_each"); inner.IsDynamic() && forEach != nil && inner.Child("content") != nil {
			repeats, _ = s.reducerFor(node, forEach).reduce(forEach.Expr)
		}
		switch {
		case inner.Type == "variable":
		case repeats == "[]", inner.Type == "locals" && len(inner.Attributes) > 0 && !slices.ContainsFunc(inner.Attributes, isKept):
			s.editor(inner.Header.Filename).RemoveBlock(inner.Syntax)
		case repeats == "[1]":
			s.makeStatic(inner)
			s.reduceIn(node, inner.Child("content"))
		default:
			s.reduceIn(node, inner)
		}
	}
}

func (s *stripping) reducerFor(node *config.Node, attribute *hclsyntax.Attribute) *reducer {
	r := &reducer{files: s.files, stores: s.stores[node.Module.Dir], layers: slices.Clone(s.layers[attribute])}
	if fields := s.fields[attribute]; fields != nil {
		r.stores = maps.Clone(r.stores)
		maps.Copy(r.stores, fields)
	}
	return r
}

// isDefault reports whether an argument with this text says nothing.
func (s *stripping) isDefault(node *config.Node, block *config.Block, name, text string) bool {
	if block.Type != "module" {
		return text == "null"
	}
	child := node.Children[block.Labels[0]]
	if child == nil || child.Module == nil || child.Module.Variable(name).Expr("default") == nil {
		return false
	}
	fallback, diags := child.Module.Variable(name).Expr("default").Value(nil)
	return !diags.HasErrors() && describe(fallback) == text
}

// makeStatic is the reverse of Editor.MakeDynamic.
func (s *stripping) makeStatic(dynamic *config.Block) {
	whole, content := dynamic.Syntax.Range(), dynamic.Child("content").Syntax
	editor := s.editor(whole.Filename)
	editor.Replace(&hclsyntax.AnonSymbolExpr{SrcRange: hcl.RangeBetween(dynamic.Syntax.TypeRange, content.TypeRange)}, dynamic.Labels[0])
	editor.Replace(&hclsyntax.AnonSymbolExpr{SrcRange: hcl.RangeBetween(content.CloseBraceRange, dynamic.Syntax.CloseBraceRange)}, "}")
}
