package tfplan

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/value"
)

// Resource is one object's entry in a plan.
type Resource struct {
	Address, Mode, Type string
	Provider            string `json:"provider_name"`
	// Deposed is the key of an object that an earlier replacement left over.
	Deposed         string
	PreviousAddress string `json:"previous_address"`
	Reason          string `json:"action_reason"`
	Change          Change
}

// Change is what a plan does with an object.
type Change struct {
	Actions         []string
	Before, After   json.RawMessage
	AfterUnknown    json.RawMessage     `json:"after_unknown"`
	BeforeSensitive json.RawMessage     `json:"before_sensitive"`
	AfterSensitive  json.RawMessage     `json:"after_sensitive"`
	ReplacePaths    [][]json.RawMessage `json:"replace_paths"`
	Importing       *struct{}
}

// Action is what becomes of an object, in one word.
type Action string

// Forget drops the object from the state and leaves it live, whether or not another takes its address.
const (
	Keep    Action = "none"
	Create  Action = "create"
	Update  Action = "update"
	Replace Action = "replace"
	Delete  Action = "delete"
	Forget  Action = "forget"
)

var actions = map[string]Action{
	"no-op": Keep, "read": Keep, "create": Create, "update": Update, "delete": Delete, "forget": Forget,
	"delete create": Replace, "create delete": Replace, "forget create": Forget, "create forget": Forget,
}

// Action sums up the change's actions. A newer Terraform may list some that are not known.
func (c Change) Action() (action Action, known bool) {
	action, known = actions[strings.Join(c.Actions, " ")]
	return action, known
}

// ChangedAttributes are the top-level attributes that differ afterwards, or that only the apply can tell.
func (c Change) ChangedAttributes() []string {
	object := func(raw json.RawMessage) (attributes map[string]any) {
		_ = json.Unmarshal(raw, &attributes) // A side that is no object has no attributes.
		return attributes
	}
	before, after, unknown := object(c.Before), object(c.After), object(c.AfterUnknown)
	changed := map[string]bool{}
	for _, attributes := range []map[string]any{before, after, unknown} {
		for name := range attributes {
			if unknown[name] == true || !reflect.DeepEqual(before[name], after[name]) {
				changed[name] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(changed))
}

// ReplacedFor lists the attributes that force a replacement.
func (c Change) ReplacedFor() []addr.Path {
	var paths []addr.Path
	for _, steps := range c.ReplacePaths {
		var path addr.Path
		for _, step := range steps {
			var index int
			if json.Unmarshal(step, &index) == nil {
				path = path.Index(index)
			} else if name := Value(step).Text(); name != "" {
				path = path.Attr(name)
			}
		}
		if len(path) > 0 {
			paths = append(paths, path)
		}
	}
	return paths
}

// WithUnknowns puts back what a plan's JSON keeps apart as after_unknown.
func WithUnknowns(v, unknown value.Value) value.Value {
	switch {
	case unknown.True():
		return value.AfterApply
	case unknown.IsList() && v.IsList():
		items := slices.Clone(v.Items())
		for i := range items {
			items[i] = WithUnknowns(items[i], unknown.Index(i))
		}
		return value.List(items...)
	case unknown.IsObject() && v.IsObject():
		attrs := make(map[string]value.Value, v.Len())
		for _, name := range append(v.Keys(), unknown.Keys()...) {
			if _, done := attrs[name]; !done {
				attrs[name] = WithUnknowns(v.Attr(name), unknown.Attr(name))
			}
		}
		return value.Object(attrs)
	default:
		return v
	}
}
