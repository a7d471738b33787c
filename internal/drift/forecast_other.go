package drift

import (
	"encoding/hex"
	"maps"
	"slices"
	"strings"

	ctyjson "github.com/zclconf/go-cty/cty/json"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

// stateOnly lists the types that have no object outside the state, so that
// their plan follows from configuration and state alone. Each has its optional
// arguments, with their defaults. A change to any argument replaces it, but for
// the input of terraform_data.
var stateOnly = map[string]map[string]value.Value{
	"terraform_data":  {"triggers_replace": value.Null, "input": value.Null},
	"null_resource":   {"triggers": value.Null},
	"random_bytes":    {"keepers": value.Null},
	"random_id":       {"keepers": value.Null, "prefix": value.Null},
	"random_integer":  {"keepers": value.Null, "seed": value.Null},
	"random_password": randomText,
	"random_pet":      {"keepers": value.Null, "prefix": value.Null, "length": value.Int(2), "separator": value.String("-")},
	"random_shuffle":  {"keepers": value.Null, "seed": value.Null, "result_count": value.Null},
	"random_string":   randomText,
	"random_uuid":     {"keepers": value.Null},
	"random_uuid4":    {"keepers": value.Null},
	"random_uuid7":    {"keepers": value.Null},
}

var randomText = map[string]value.Value{
	"keepers": value.Null, "override_special": value.Null,
	"lower": value.Bool(true), "upper": value.Bool(true), "special": value.Bool(true), "numeric": value.Bool(true),
	"min_lower": value.Int(0), "min_upper": value.Int(0), "min_special": value.Int(0), "min_numeric": value.Int(0),
}

// IsForeseen reports whether gcedrift knows how the provider plans the resource.
func (f *Forecast) IsForeseen() bool {
	return f.Resource != nil || f.movedOn != nil || (!f.Addr.Data && stateOnly[f.Addr.Type] != nil)
}

// foreseeOther handles a resource of a type that is not compared.
func (p *planner) foreseeOther(f *Forecast) {
	entry, config := p.entries[f.Addr], argumentsOf(f.Instance)
	f.after, f.isPartial = config, true
	if _, imported := p.imports[f.Addr]; entry == nil && imported {
		f.Action, f.Doubt = schema.Undecided, "it is not imported yet"
		return
	} else if entry == nil {
		f.Action = schema.Create
		return
	}
	f.before, f.Tainted = entry.Attributes(), entry.Tainted
	if f.IsForeseen() {
		f.foreseeStateOnly(config)
	} else {
		f.foreseeUnknownType(config)
	}
	if f.Tainted {
		f.Action = schema.Replace
	}
	if p.pullTriggers(f); f.Action == schema.Replace {
		f.after, f.isPartial = config, true
	}
}

func (f *Forecast) foreseeStateOnly(config value.Value) {
	isData := f.Addr.Type == "terraform_data"
	differs := func(a, b value.Value) bool {
		return !isAlike(a, b) || (!a.IsObject() && !b.IsObject() && a.IsNull() != b.IsNull())
	}
	retyped := map[string]bool{}
	if isData {
		// gcedrift may spell an empty value of another resource its own way.
		differs = func(a, b value.Value) bool { return !isAlike(a, b) }
		for _, name := range []string{"input", "output", "triggers_replace"} {
			// The state keeps a value of any type beside that type.
			retyped[name] = f.isRetyped(name)
			f.before = withAttr(f.before, name, f.before.Attr(name).Attr("value"))
		}
		if !lacks(f.before, "triggers") {
			// A moved block has made it of a null_resource.
			f.before, retyped = withAttr(f.before, "triggers_replace", f.before.Attr("triggers")), nil
		}
	}
	config = ignoring(f.Instance, config.With("numeric", config.Attr("numeric").Or(config.Attr("number"))), f.before)
	defaults := stateOnly[f.Addr.Type]
	f.after, f.isPartial = f.before, false
	for _, name := range keysOf(config, value.Object(defaults)) {
		given, recorded, path := config.Attr(name).Or(defaults[name]), f.before.Attr(name), addr.Path{}.Attr(name)
		if lacks(f.before, name) {
			continue
		}
		paths := changedIn(path, given, recorded, differs)
		if len(paths) == 0 && retyped[name] {
			paths = []addr.Path{path}
		}
		switch {
		case len(paths) == 0 && (given.IsObject() != recorded.IsObject() || given.Len() != recorded.Len() ||
			(isData && string(given.JSON()) != string(recorded.JSON()))):
			f.Doubt = "its " + name + " is spelled otherwise than recorded, which may change it"
		case len(paths) == 0:
		case !slices.ContainsFunc(paths, func(path addr.Path) bool { return !isUnevaluated(given.At(path[1:])) }):
			f.note(schema.Undecided, paths)
			f.Doubt = "its " + name + " cannot be worked out"
		case isData && name == "input":
			f.note(schema.Update, paths)
			f.after = withAttr(withAttr(f.after, name, given), "output", value.AfterApply)
		default:
			f.note(schema.Replace, paths)
		}
	}
}

// isRetyped reports whether an argument of terraform_data differs in no more than
// its type, or in how it is empty. Values from other resources do not keep their types.
func (f *Forecast) isRetyped(name string) bool {
	path := addr.Path{}.Attr(name)
	isIgnored := f.Instance.IgnoreAll ||
		slices.ContainsFunc(f.Instance.IgnoreChanges, func(ignored addr.Path) bool { return ignored.HasPrefix(path) })
	if name == "output" || isIgnored || len(f.Instance.Declaration().Reads(around(path))) > 0 {
		return false
	}
	given, recorded := argumentsOf(f.Instance).Attr(name), f.before.Attr(name)
	if given.IsNull() || recorded.IsNull() {
		return given.IsNull() != recorded.Attr("value").IsNull()
	}
	was, err := ctyjson.UnmarshalType(recorded.Attr("type").JSON())
	now := f.Instance.Args[name].Type()
	return string(given.JSON()) != string(recorded.Attr("value").JSON()) || (err == nil && !now.HasDynamicTypes() && !now.Equals(was))
}

// withAttr keeps a null attribute, which With would take out.
func withAttr(object value.Value, name string, attr value.Value) value.Value {
	attrs := map[string]value.Value{}
	maps.Copy(attrs, object.Attrs())
	attrs[name] = attr
	return value.Object(attrs)
}

// note keeps the changes that lead to the worst action.
func (f *Forecast) note(action schema.Action, paths []addr.Path) {
	if action > f.Action {
		f.Action, f.Changes = action, nil
	}
	if action == f.Action {
		f.Changes = append(f.Changes, paths...)
	}
}

// changedIn lists the keys of a map that differ, or else the whole value.
func changedIn(path addr.Path, given, recorded value.Value, differs func(a, b value.Value) bool) []addr.Path {
	var paths []addr.Path
	for _, key := range keysOf(given, recorded) {
		isNewKey := lacks(given, key) != lacks(recorded, key) && !given.Attr(key).Or(recorded.Attr(key)).IsNull()
		if !given.IsUnknown() && (isNewKey || differs(given.Attr(key), recorded.Attr(key))) {
			paths = append(paths, path.Entry(key))
		}
	}
	if len(paths) == 0 && differs(given, recorded) {
		return []addr.Path{path}
	}
	return paths
}

// isAlike holds for two known values that are equal as a state holds them.
func isAlike(a, b value.Value) bool {
	_, unknown := value.List(a, b).FirstUnknown()
	return !unknown && value.Equal(a, b)
}

// foreseeUnknownType knows only that a changed argument changes the resource.
// Readers see what is recorded, since an update is the likelier outcome.
func (f *Forecast) foreseeUnknownType(config value.Value) {
	f.after, f.isPartial, f.Doubt = f.before, false, "its type is not compared"
	config = ignoring(f.Instance, config, f.before)
	for _, name := range editedArguments(config, f.before) {
		f.note(schema.Update, []addr.Path{addr.Path{}.Attr(name)})
		if given := config.Attr(name); !given.Index(0).IsObject() {
			f.after = f.after.With(name, given)
		}
	}
}

// editedArguments names those that are clearly no longer as recorded.
func editedArguments(config, state value.Value) []string {
	return slices.DeleteFunc(config.Keys(), func(name string) bool { return !isEdited(config.Attr(name), state.Attr(name)) })
}

// isEdited overlooks the ways in which providers respell what they record.
func isEdited(given, recorded value.Value) bool {
	switch {
	case given.IsAfterApply():
		return true
	case given.IsUnknown() || given.IsNull() || recorded.IsNull():
		unknown, _ := given.FirstUnknown()
		return unknown.IsAfterApply()
	case given.IsObject() && recorded.IsObject():
		return len(editedArguments(given, recorded)) > 0
	case given.IsList() && recorded.IsList():
		if given.Len() != recorded.Len() {
			return given.Len() > 0
		}
		for i, item := range given.Items() {
			isMatch := func(other value.Value) bool { return !isEdited(item, other) }
			if !isMatch(recorded.Index(i)) && !slices.ContainsFunc(recorded.Items(), isMatch) {
				return true
			}
		}
		return false
	default:
		return given.Text() != "" && recorded.Text() != "" && !mayBeRespelled(given.Text(), recorded.Text())
	}
}

func mayBeRespelled(given, recorded string) bool {
	if document, err := value.FromJSON([]byte(given)); err == nil && (document.IsObject() || document.IsList()) {
		other, _ := value.FromJSON([]byte(recorded))
		return !isEdited(document, other)
	}
	isDigest := func(text string) bool {
		_, err := hex.DecodeString(text)
		return err == nil && len(text) >= 32
	}
	plain := func(text string) string {
		if text = strings.Trim(text, " \r\n./"); strings.Contains(text, "projects/") {
			return cloud.Name(text)
		}
		return text
	}
	return strings.EqualFold(plain(given), plain(recorded)) || (isDigest(recorded) && !isDigest(given))
}
