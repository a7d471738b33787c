package rewrite

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
	"gcedrift/internal/terraform/legacy"
)

func (d *draft) legacyEditor(path string) *legacy.Editor {
	if d.legacy[path] == nil {
		content, _ := d.config.Read(path) // empty for a new file
		d.legacy[path] = legacy.NewEditor(content)
	}
	return d.legacy[path]
}

// legacyText spells a plain value. It is in quotes if it is a string, or takes the place of one.
func legacyText(value cty.Value, written string, interpolated bool) string {
	text, _ := eval.TextOf(value)
	isNumber := wholeNumber.MatchString(text) && wholeNumber.MatchString(written)
	if isNumber || value.Type() != cty.String && !strings.HasPrefix(written, `"`) {
		return text
	}
	return legacy.Quote(text, interpolated)
}

// legacyTable spells a plain value, or a map of them.
func legacyTable(node *tree, interpolated bool) string {
	if node.fields == nil {
		return legacyText(node.value(nil), "", interpolated)
	}
	text := "{"
	for _, key := range node.keys {
		text += "\n  " + legacy.Name(key) + " = " + legacyText(node.fields[key].value(nil), "", interpolated)
	}
	return text + "\n}"
}

func bracesOf(block *config.Block) hcl.Range {
	return hcl.RangeBetween(block.Syntax.OpenBraceRange, block.Syntax.CloseBraceRange)
}

// addLegacyArgument puts a plain argument after the last of those that open the block, and a map last.
func (d *draft) addLegacyArgument(block *config.Block, name, text string) {
	var after hcl.Range
	for _, attribute := range block.Attributes {
		where := attribute.SrcRange
		if _, isMap := attribute.Expr.(*hclsyntax.ObjectConsExpr); isMap || where.Filename != block.Header.Filename || where.Start.Line != where.End.Line ||
			strings.Contains(text, "\n") || len(block.Blocks) > 0 && where.Start.Byte > block.Blocks[0].Header.Start.Byte {
			break
		}
		after = where
	}
	d.legacyEditor(block.Header.Filename).Add(bracesOf(block), after, name+" = "+text)
}

// legacyArgument gives a slot a constant.
type legacyArgument struct {
	slot  slot
	value cty.Value
}

func (e legacyArgument) apply(d *draft) {
	at := site{spanOf(e.slot.where()), e.slot.name}
	d.claim(at, e.value)
	switch text := legacyText(e.value, "", true); {
	case !d.isFirst(at):
	case e.slot.expr == nil:
		d.addLegacyArgument(e.slot.block, e.slot.name, text)
	default:
		d.legacyEditor(e.slot.file()).Replace(e.slot.expr.Range(), text)
	}
}

// legacyPut writes a value at a place. file is set for an assignment.
type legacyPut struct {
	place eval.Place
	value cty.Value
	file  string
}

func (e legacyPut) apply(d *draft) {
	place := e.place
	d.claim(siteOf(place), e.value)
	switch {
	case place.Kind == eval.Argument:
		d.passLegacy(place.Call, place.Name).at(place.Path).set(e.value, nil)
	case place.Kind == eval.Assignment:
		d.assignLegacy(e.file, place.Name).at(place.Path).set(e.value, nil)
	case !d.isFirst(siteOf(place)):
	case place.Kind == eval.MissingKey:
		where, interpolated := place.Expr.Range(), d.interpolates(place)
		d.legacyEditor(where.Filename).Add(where, hcl.Range{}, legacy.Name(keyText(place.Path[0]))+" = "+legacyText(e.value, "", interpolated))
	default:
		where := place.Expr.Range()
		written := string(where.SliceBytes(d.config.File(where.Filename).Bytes))
		d.legacyEditor(where.Filename).Replace(where, legacyText(e.value, written, d.interpolates(place)))
	}
}

// interpolates is false within a default or a variable file.
func (d *draft) interpolates(place eval.Place) bool {
	holds := func(variable *config.Block) bool {
		return variable.Expr("default") != nil && variable.Expr("default").Range().Overlaps(place.Expr.Range())
	}
	return place.Variable == "" && !slices.ContainsFunc(place.Scope.Node().Module.All("variable"), holds)
}

// passLegacy is the value of a new argument of a module call.
func (d *draft) passLegacy(call *config.Block, name string) *tree {
	return d.pending(site{spanOf(call.Header), "pass " + name}, func(node *tree) { d.addLegacyArgument(call, name, legacyTable(node, true)) })
}

// assignLegacy is the value of a new line in a variable file.
func (d *draft) assignLegacy(file, name string) *tree {
	return d.pending(site{span{file: file}, "assign " + name}, func(node *tree) {
		if known := d.config.File(file); known != nil && known.Body.Attribute(name) != nil {
			d.check(fmt.Errorf("%s already sets %s", d.config.Rel(file), name))
		}
		d.legacyEditor(file).AddTop(name + " = " + legacyTable(node, false))
	})
}

// legacyException makes a slot differ for one instance.
type legacyException struct {
	slot  slot
	value cty.Value
	// otherwise is the text of the slot's present value.
	otherwise string
	// index is "" for a block without a count, and workspace unless it tells this run from others.
	index, workspace string
	// variable, if set, is a new input that holds the exceptions. It is given by call, or else in varFile.
	variable string
	call     *config.Block
	varFile  string
}

func (e legacyException) apply(d *draft) {
	at := site{spanOf(e.slot.where()), "except " + e.slot.name}
	if e.variable != "" {
		e.throughInput(d, at)
		return
	}
	var conditions []string
	if e.workspace != "" {
		conditions = append(conditions, "terraform.workspace == "+legacy.Quote(e.workspace, true))
	}
	if e.index != "" {
		conditions = append(conditions, "count.index == "+e.index)
	}
	d.pending(at, func(node *tree) {
		// Beside a number, 0.11 would read the other result as one, even where it is "".
		style := `"`
		if wholeNumber.MatchString(e.otherwise) || e.otherwise == "true" || e.otherwise == "false" {
			style = e.otherwise
		}
		var texts []string
		byText := map[string][]string{}
		for _, condition := range node.keys {
			text := legacyText(node.fields[condition].value(nil), style, true)
			if byText[text] = append(byText[text], condition); len(byText[text]) == 1 {
				texts = append(texts, text)
			}
		}
		chain := ""
		for _, text := range texts {
			chain += strings.Join(byText[text], " || ") + " ? " + text + " : "
		}
		e.wrap(d, chain, "")
	}).at(addr.Path{}.Entry(strings.Join(conditions, " && "))).set(e.value, nil)
}

func (e legacyException) wrap(d *draft, before, after string) {
	if s := e.slot; s.expr == nil {
		d.addLegacyArgument(s.block, s.name, `"${`+before+e.otherwise+after+`}"`)
	} else {
		_, isWrapped := s.expr.(*hclsyntax.TemplateWrapExpr)
		d.legacyEditor(s.file()).Wrap(s.expr.Range(), isWrapped, before, after)
	}
}

func (e legacyException) throughInput(d *draft, at site) {
	key, read, about := e.index, "count.index", "by index"
	if e.index == "" {
		key, read, about = e.slot.ownerName(), strconv.Quote(e.slot.ownerName()), "under the key "+e.slot.ownerName()
	}
	if d.isFirst(at) {
		e.wrap(d, fmt.Sprintf("lookup(var.%s, %s, ", e.variable, read), ")")
		file := e.slot.file()
		if declared := e.slot.scope.Node().Module.All("variable"); len(declared) > 0 && declared[len(declared)-1].Syntax != nil {
			file = declared[len(declared)-1].Header.Filename
		}
		if description := fmt.Sprintf("Exceptions to %s of %s, %s.", e.slot.name, e.slot.owner.Address(), about); d.checkFile(e.slot.scope.Node(), file) {
			const format = "variable %q {\n  description = %s\n  type        = \"map\"\n  default     = {}\n}"
			d.legacyEditor(file).AddTop(fmt.Sprintf(format, e.variable, legacy.Quote(description, false)))
		}
	}
	if e.call != nil {
		d.passLegacy(e.call, e.variable).at(addr.Path{}.Entry(key)).set(e.value, nil)
	} else {
		d.assignLegacy(e.varFile, e.variable).at(addr.Path{}.Entry(key)).set(e.value, nil)
	}
}

// legacyIgnore is ignorePath for Terraform 0.11, which takes prefixes of the names in its flat state.
type legacyIgnore ignorePath

func (e legacyIgnore) apply(d *draft) {
	var steps []string
	for _, step := range e.path {
		steps = append(steps, keyText(step))
	}
	prefixes := []cty.Value{cty.StringVal(strings.Join(steps, "."))}
	if _, isKey := e.path[len(e.path)-1].Key.Name(); isKey {
		// The number of keys differs too.
		prefixes = append(prefixes, cty.StringVal(strings.Join(steps[:len(steps)-1], ".")+".%"))
	}
	d.pending(site{spanOf(e.resource.Header), "ignore"}, func(all *tree) { d.addLegacyIgnored(e.resource, all.value(nil)) }).add(prefixes, nil)
	ignorePath(e).warn(d)
}

func (d *draft) addLegacyIgnored(resource *config.Block, prefixes cty.Value) {
	var texts []string
	eachString(prefixes, func(text string) { texts = append(texts, legacy.Quote(text, false)) })
	list, lifecycle := "["+strings.Join(texts, ", ")+"]", resource.Child("lifecycle")
	switch existing, _ := lifecycle.Expr("ignore_changes").(*hclsyntax.TupleConsExpr); {
	case existing != nil:
		d.legacyEditor(existing.SrcRange.Filename).Append(existing.SrcRange, texts)
	case lifecycle != nil && lifecycle.Syntax != nil:
		d.addLegacyArgument(lifecycle, "ignore_changes", list)
	default:
		d.legacyEditor(resource.Header.Filename).Add(bracesOf(resource), hcl.Range{}, "lifecycle {\n  ignore_changes = "+list+"\n}")
	}
}
