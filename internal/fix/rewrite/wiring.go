package rewrite

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/terraform/eval"
)

// wire is a variable, local, module, file or resource that reaches a value.
type wire struct {
	name string
	// isEnd marks a root variable or a resource, as against a name on the way there.
	isEnd bool
}

func (w wire) isResource() bool { return w.isEnd && !strings.HasPrefix(w.name, "var.") }

// wiring holds what reaches each source, since a fleet's values share theirs.
type wiring map[*eval.Sources]map[wire]bool

var namedHop = regexp.MustCompile(`^(var|local|module)\.[\w-]+`)

func (w wiring) of(sources *eval.Sources) map[wire]bool {
	if wires, known := w[sources]; known {
		return wires
	}
	wires := map[wire]bool{}
	if w[sources] = wires; len(sources.Places) > 0 {
		end := sources.Places[len(sources.Places)-1]
		for _, hop := range end.Hops {
			if name := namedHop.FindString(hop); name != "" {
				wires[wire{name: name}] = true
			}
		}
		switch {
		case end.Variable != "":
			wires[wire{"var." + end.Variable, true}] = true
		case end.Kind == eval.Attribute:
			wires[wire{end.Resource.Block().String(), true}] = true
		case end.Kind == eval.Data:
			wires[wire{name: filepath.Base(end.File)}] = true
		}
	}
	for _, input := range sources.Inputs {
		maps.Copy(wires, w.of(input))
	}
	return wires
}

func (w wiring) at(body eval.Body, path addr.Path) map[wire]bool {
	wires := map[wire]bool{}
	for _, sources := range sourcesAt(body, path) {
		maps.Copy(wires, w.of(sources))
	}
	return wires
}

// sourcesAt is Body.Sources, but for a path that ends at nested blocks it has all that is in them.
func sourcesAt(body eval.Body, path addr.Path) (all []*eval.Sources) {
	if len(path) == 0 || body.Block.Expr(path[0].Name) != nil {
		return []*eval.Sources{body.Sources(path)}
	}
	nested, _ := body.Nested(path[0].Name)
	for i, inner := range nested {
		if len(path) == 1 {
			all = append(all, inner.Sources(nil))
		} else if index, _ := path[1].Key.Index(); index == i {
			all = sourcesAt(inner, path[2:])
		}
	}
	return all
}

// cut lists what reached the changed values of an instance before, and no longer does.
func (w wiring) cut(before, after *eval.Instance, changes []Change, visit func(addr.Path, []wire)) {
	for _, change := range changes {
		if change.Op == Drop || change.Op == Disinherit || after == nil || valueIn(argsOf(before), change.Path).IsNull() {
			continue
		}
		lost, path := w.at(before.Body(), change.Path), change.Path
		if len(lost) == 0 {
			continue
		}
		// A block that goes shifts those behind it, so their whole type is asked.
		for _, other := range changes {
			if blocks := parent(other.Path); other.Op == RemoveBlock && path.HasPrefix(blocks) {
				path = blocks
			}
		}
		kept := w.at(after.Body(), path)
		maps.DeleteFunc(lost, func(each wire, _ bool) bool {
			if change.Op == Ignore {
				return !strings.HasPrefix(each.name, "var.")
			}
			return kept[each]
		})
		if len(lost) > 0 {
			visit(path, slices.Collect(maps.Keys(lost)))
		}
	}
}

// unwiredWarnings name every variable and reference that some goals' edits have cut off.
func unwiredWarnings(before, after *eval.Result, goals []Goal, isException func(name string) bool) (warnings []diag.Diagnostic) {
	type loss struct{ names, path string }
	var losses []loss
	w, instances := wiring{}, map[loss][]string{}
	for _, g := range goals {
		w.cut(before.Instance(g.Addr), after.Instance(g.Addr), g.Changes, func(path addr.Path, lost []wire) {
			var names []string
			for _, each := range lost {
				if !isException(each.name) {
					names = append(names, each.name)
				}
			}
			slices.Sort(names)
			l := loss{anyOf(slices.Compact(names)), path.String()}
			if instances[l] == nil && l.names != "" {
				losses = append(losses, l)
			}
			instances[l] = slices.Compact(append(instances[l], g.Addr.String()))
		})
	}
	for _, l := range losses {
		warnings = append(warnings, diag.Newf(diag.Unwired, "a later change of %s no longer reaches %s of %s", l.names, l.path, diag.List(instances[l])))
	}
	return warnings
}

// anyOf leaves out no name, unlike diag.List.
func anyOf(names []string) string {
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " or " + names[last]
	}
	return strings.Join(names, "")
}
