package rewrite

import (
	"regexp"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/datafile"
	"gcedrift/internal/terraform/eval"
)

// put returns the node for the traced value at a place. What the node holds
// in the end is written there.
func (d *draft) put(place eval.Place) *tree {
	at, scope := siteOf(place), scopeOf(place)
	switch place.Kind {
	case eval.MissingKey:
		key := keyText(place.Path[0])
		at.keys = key
		return d.pending(at, func(added *tree) {
			d.addKey(place.Expr.(*hclsyntax.ObjectConsExpr), key, added.field(key), scope)
		}).vacancy(place.Path, place)
	case eval.Assignment:
		return d.assignment(place.Name).vacancy(place.Path, place)
	case eval.Data:
		return d.putData(place)
	default:
		return d.pending(at.span, func(node *tree) { d.setValue(place.Expr, node, scope) }).vacancy(place.Path, place)
	}
}

// scopeOf returns nil for a place that can hold no references.
func scopeOf(place eval.Place) *eval.Scope {
	if place.Variable != "" {
		return nil
	}
	return place.Scope
}

// assignment returns the value of a new line in this run's variable file.
func (d *draft) assignment(variable string) *tree {
	return d.pending(site{keys: variable}, func(node *tree) {
		path, _ := d.policy.varFile()
		body := &config.Block{Header: hcl.Range{Filename: path}}
		if file := d.config.File(path); file != nil {
			body = file.Body
		}
		d.addValue(body, variable, node, nil)
	})
}

// newArgument returns the value of an argument that is added outright.
func (d *draft) newArgument(s slot) *tree {
	return d.pending(site{spanOf(s.block.Header), s.name}, func(node *tree) { d.addValue(s.block, s.name, node, s.scope) })
}

func (d *draft) putData(place eval.Place) *tree {
	format, decoded := dataFormats[place.Name]
	if !decoded {
		return d.pending(span{file: place.File}, func(node *tree) {
			text, _ := eval.TextOf(node.value(nil))
			d.texts[place.File] = []byte(text)
		})
	}
	file, err := d.files.dataFile(place.File, format)
	if d.check(err); err != nil {
		return &tree{}
	}
	// Everything below the first missing key is written as one value.
	path := place.Path[:min(file.Locate(place.Path).Depth+1, len(place.Path))]
	return d.pending(site{span{file: place.File}, joinKeys(path)}, func(node *tree) {
		d.editData(place.File, format, func(e *datafile.Editor) error { return e.Set(path, node.value(nil)) })
	}).vacancy(place.Path[len(path):], place)
}

func (d *draft) editDataAt(place eval.Place, edit func(*datafile.Editor, addr.Path) error) {
	d.editData(place.File, dataFormats[place.Name], func(e *datafile.Editor) error { return edit(e, place.Path) })
}

// declare adds a new key to the object types that would drop it. Its default
// is the constant that stood in for it, since it will be null, not absent.
func (d *draft) declare(place eval.Place, valueType string) {
	for _, object := range place.Undeclared {
		text := "optional(" + valueType + ")"
		if place.Fallback != nil && !place.Fallback.IsNull() && place.FallbackDepth == object.Below {
			text = "optional(" + valueType + ", " + describe(*place.Fallback) + ")"
		}
		where := object.Attributes.Range()
		pinned := isPinnedBelow(d.config.Tree.Module, pinnedBelowOptional) || isPinnedBelow(object.Node.Module, pinnedBelowOptional)
		if d.checkFile(object.Node, where.Filename) && pinned {
			d.rejected[d.task] = reason{kind: noOptionalAttributes}
		}
		d.pending(site{spanOf(where), "type " + object.Missing}, func(*tree) {
			d.editor(where.Filename).AddKey(object.Attributes, object.Missing, text)
		})
	}
}

// isPinnedBelow reports whether a module's required_version has a bound that matches.
func isPinnedBelow(module *config.Module, bound *regexp.Regexp) bool {
	for _, settings := range module.All("terraform") {
		text, _ := settings.Text("required_version")
		if bound.MatchString(text) {
			return true
		}
	}
	return false
}

// A bound counts only if it caps the version: "~> 1.2" allows 1.3, "~> 1.2.0" does not.
var pinnedBelowOptional = regexp.MustCompile(`(^|,)\s*((=|<=?)?\s*v?(0\.|1\.[0-2]\b)|~>\s*v?(0\.|1\.[0-2]\.)|<\s*v?1\.3(\.0)?\s*($|,))`)
