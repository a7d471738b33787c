package realplan

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"gcedrift/internal/drift"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/value"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
	"gcedrift/internal/terraform/tfplan"
	"gcedrift/statefile"
)

// CheckSaved refuses a saved plan that was made from another state or other files. The file holds both.
func CheckSaved(saved []byte, state *statefile.State, cfg *config.Config) error {
	archive, err := zip.NewReader(bytes.NewReader(saved), int64(len(saved)))
	if err != nil {
		return fmt.Errorf("it is not a whole saved plan: %w", err)
	}
	data, err := fs.ReadFile(archive, "tfstate")
	if err != nil {
		return fmt.Errorf("it is not a saved plan: %w", err)
	}
	switch planned, err := statefile.Parse(data); {
	case err != nil:
		return fmt.Errorf("its state cannot be read: %w", err)
	case planned.Lineage != state.Lineage && planned.Lineage+state.Lineage != "":
		return fmt.Errorf("it was made from another state (lineage %q, not %q)", planned.Lineage, state.Lineage)
	case planned.Serial != state.Serial:
		return fmt.Errorf("it was made from serial %d of the state, which is now at %d", planned.Serial, state.Serial)
	}
	return checkFiles(archive, cfg, cfg.Tree)
}

func checkFiles(archive fs.FS, cfg *config.Config, node *config.Node) error {
	if node.Module == nil {
		return nil
	}
	dir, own := "tfconfig/m-"+node.Key, map[string]bool{}
	for _, file := range node.Module.Files {
		own[filepath.Base(file.Path)] = true
		// Another checkout may have other line ends.
		planned, err := fs.ReadFile(archive, path.Join(dir, filepath.Base(file.Path)))
		if err != nil || !bytes.Equal(withPlainLines(planned), withPlainLines(file.Bytes)) {
			return fmt.Errorf("it was made from another configuration: %s has changed since", cfg.Rel(file.Path))
		}
	}
	entries, _ := fs.ReadDir(archive, dir) // A module without files has no folder.
	for _, entry := range entries {
		if name := entry.Name(); !own[name] && strings.HasSuffix(strings.TrimSuffix(name, ".json"), ".tf") && !cfg.OpenTofu {
			return fmt.Errorf("it was made from another configuration, which had %s", cfg.Rel(filepath.Join(node.Module.Dir, name)))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(node.Children)) {
		if err := checkFiles(archive, cfg, node.Children[name]); err != nil {
			return err
		}
	}
	return nil
}

func withPlainLines(text []byte) []byte {
	return bytes.ReplaceAll(bytes.TrimPrefix(text, []byte("\ufeff")), []byte("\r\n"), []byte("\n"))
}

// Check refuses a plan whose JSON form shows that it is of another state, other variables or
// another configuration. That form has no serial and no text, so it is compared by its values.
func Check(plan *tfplan.Plan, a *drift.Analysis, isSaved bool) error {
	for _, name := range slices.Sorted(maps.Keys(plan.Variables)) {
		planned := tfplan.Value(plan.Variables[name].Value)
		given, converted, isDeclared := a.Evaluation.Variable(name)
		isOwn := func(own value.Value) bool { return sameValues(planned, own) }
		if isDeclared && !planned.IsNull() &&
			!isOwn(value.FromCty(given, eval.AfterApply)) && !isOwn(value.FromCty(converted, eval.AfterApply)) {
			return fmt.Errorf("it was made with another value of var.%s; give gcedrift the same --var and --var-file", name)
		}
	}
	if !isSaved {
		if err := checkState(plan, a.Input().State); err != nil {
			return fmt.Errorf("it was made from another state: %w", err)
		}
	}
	if err := checkInstances(plan, a); err != nil {
		return fmt.Errorf("it was made from another configuration: %w", err)
	}
	return nil
}

// sameValues overlooks what a conversion changes: the kind of a primitive, and the order of a set.
func sameValues(a, b value.Value) bool {
	switch {
	case a.IsList() && b.IsList():
		sorted := func(v value.Value) []value.Value {
			byText := func(x, y value.Value) int { return strings.Compare(x.String(), y.String()) }
			return slices.SortedFunc(slices.Values(v.Items()), byText)
		}
		return slices.EqualFunc(a.Items(), b.Items(), sameValues) || slices.EqualFunc(sorted(a), sorted(b), sameValues)
	case a.IsObject() && b.IsObject():
		return !slices.ContainsFunc(append(a.Keys(), b.Keys()...), func(key string) bool { return !sameValues(a.Attr(key), b.Attr(key)) })
	default:
		return value.Equal(a, b) || value.Identical(a.AsNumber(), b.AsNumber())
	}
}

func checkState(plan *tfplan.Plan, state []*drift.Entry) error {
	// recorded is the state as the plan found it, before its refresh and its moves.
	recorded, movedFrom := map[addr.Instance]json.RawMessage{}, map[string]string{}
	note := func(address string, values json.RawMessage) {
		if from := movedFrom[address]; from != "" {
			address = from
		}
		if parsed, err := addr.Parse(address); err == nil && !parsed.Data {
			recorded[parsed] = values
		}
	}
	isImported := map[string]bool{}
	for _, resource := range slices.Concat(plan.Drift, plan.Changes) {
		if resource.PreviousAddress != "" {
			movedFrom[resource.Address] = resource.PreviousAddress
		}
		isImported[resource.Address] = resource.Change.Importing != nil
	}
	for resource := range plan.PriorState.Values.Root.All {
		if resource.Deposed == "" && !isImported[resource.Address] {
			note(resource.Address, resource.Values)
		}
	}
	for _, resource := range plan.Drift {
		if resource.Deposed == "" {
			note(resource.Address, resource.Change.Before)
		}
	}
	for _, entry := range state {
		if entry.Addr.Data || entry.Deposed {
			continue
		}
		values, found := recorded[entry.Addr]
		if !found {
			return fmt.Errorf("that had no %s", entry.Addr)
		}
		delete(recorded, entry.Addr)
		if name := firstDifference(entry.Attributes(), tfplan.Value(values)); name != "" {
			return fmt.Errorf("the state now has another %s for %s", name, entry.Addr)
		}
	}
	if len(recorded) > 0 {
		return fmt.Errorf("that had %s", slices.MinFunc(slices.Collect(maps.Keys(recorded)), addr.Compare))
	}
	return nil
}

// firstDifference passes over what only one side has, since a provider upgrades a state as it reads it.
func firstDifference(entry, planned value.Value) string {
	for _, name := range entry.Keys() {
		if !isAsRecorded(entry.Attr(name), planned.Attr(name)) {
			return name
		}
	}
	return ""
}

func isAsRecorded(entry, planned value.Value) bool {
	switch {
	case entry.IsNull() || planned.IsNull():
		return true
	case slices.Equal(entry.Keys(), []string{"type", "value"}) && !slices.Equal(entry.Keys(), planned.Keys()):
		return isAsRecorded(entry.Attr("value"), planned)
	case entry.IsObject() && planned.IsObject():
		return firstDifference(entry, planned) == ""
	case entry.IsList() && planned.IsList():
		return slices.EqualFunc(entry.Items(), planned.Items(), isAsRecorded) || sameValues(entry, planned)
	default:
		return sameValues(entry, planned)
	}
}

// checkInstances compares the addresses, and the arguments that the plan holds as constants.
func checkInstances(plan *tfplan.Plan, a *drift.Analysis) error {
	blocks := map[addr.Instance]map[string]json.RawMessage{}
	var walk func(prefix string, module tfplan.ConfigModule)
	walk = func(prefix string, module tfplan.ConfigModule) {
		for _, resource := range module.Resources {
			address, _ := addr.Parse(prefix + resource.Address) // One that does not parse matches no block.
			blocks[address] = resource.Expressions
		}
		for name, call := range module.Calls {
			walk(prefix+"module."+name+".", call.Module)
		}
	}
	walk("", plan.Configuration.Root)
	for _, instance := range a.Evaluation.Instances {
		expressions, found := blocks[instance.Addr.Block()]
		if !found {
			return fmt.Errorf("that had no %s", instance.Addr.Block())
		}
		if name := changedArgument(expressions, instance); name != "" {
			return fmt.Errorf("%s of %s has changed since", name, instance.Addr.Block())
		}
	}
	for _, resource := range plan.Changes {
		address, err := addr.Parse(resource.Address)
		if err != nil || address.Data || resource.Deposed != "" {
			continue
		}
		action, _ := resource.Change.Action()
		isLeaving := action == tfplan.Delete || (action == tfplan.Forget && len(resource.Change.Actions) == 1)
		isUnexpanded := slices.ContainsFunc(a.Evaluation.Unexpanded, func(u eval.Unexpanded) bool { return u.Target.Contains(address) })
		switch isConfigured := a.Evaluation.Instance(address) != nil; {
		case isConfigured && isLeaving:
			return fmt.Errorf("that had no %s, or it is a plan to destroy", address)
		case !isConfigured && !isLeaving && !isUnexpanded:
			return fmt.Errorf("that had %s", address)
		}
	}
	return nil
}

func changedArgument(expressions map[string]json.RawMessage, instance *eval.Instance) string {
	planned, given := map[string]value.Value{}, map[string]value.Value{}
	for name, expression := range expressions {
		planned[name] = tfplan.Value(expression)
	}
	for name, argument := range instance.Args {
		given[name] = value.FromCty(argument, eval.AfterApply)
	}
	if name := changedConstant(value.Object(planned), value.Object(given)); name != "" {
		return name
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if _, had := planned[name]; !had && instance.Body().Block.Expr(name) != nil && !given[name].IsList() && !given[name].IsObject() {
			return name
		}
	}
	return ""
}

// changedConstant looks into blocks only where none is dynamic: a plan leaves those out.
func changedConstant(expressions, block value.Value) string {
	for _, name := range expressions.Keys() {
		expression, given := expressions.Attr(name), block.Attr(name)
		constant, isConstant := expression.Attrs()["constant_value"]
		if _, isUnknown := given.FirstUnknown(); isConstant && !isUnknown && !given.Index(0).IsObject() && !sameValues(constant, given) {
			return name
		}
		for i, inner := range expression.Items() {
			if expression.Len() > given.Len() && !given.IsUnknown() && !given.IsObject() {
				return name
			}
			if changed := changedConstant(inner, given.Index(i)); expression.Len() == given.Len() && given.IsList() && changed != "" {
				return name + "." + changed
			}
		}
	}
	return ""
}
