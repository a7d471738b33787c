package addr

import (
	"fmt"
	"math/big"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Call is one step of a module address.
type Call struct {
	Name string
	Key  Key
}

// Target is what --target and moved blocks name: a module, or a resource in
// one. Without a last key it stands for every instance.
type Target struct {
	Calls []Call
	// Resource has no Module; it is zero when the target is a module.
	Resource Instance
}

// Parse reads the address of a resource or of one of its instances.
func Parse(text string) (Instance, error) {
	target, err := ParseTarget(text)
	if err != nil {
		return Instance{}, err
	}
	if target.Resource.IsZero() {
		return Instance{}, fmt.Errorf("%q names a module, not a resource", text)
	}
	return target.Instance(), nil
}

// ParseTarget reads the address of a module, a resource or an instance.
func ParseTarget(text string) (Target, error) {
	traversal, diags := hclsyntax.ParseTraversalAbs([]byte(text), "", hcl.InitialPos)
	if !diags.HasErrors() {
		if target, ok := TargetOf(traversal); ok {
			return target, nil
		}
	}
	return Target{}, fmt.Errorf(`%q is not an address like module.db.google_compute_disk.data["a"]; `+
		`a shell needs single quotes around it`, text)
}

// TargetOf reads a target from a traversal, and reports whether it is one.
func TargetOf(traversal hcl.Traversal) (Target, bool) {
	parts, ok := keyedNames(traversal)
	if !ok {
		return Target{}, false
	}
	var target Target
	for len(parts) >= 2 && parts[0] == (Call{Name: "module"}) {
		target.Calls = append(target.Calls, parts[1])
		parts = parts[2:]
	}
	if len(parts) == 0 {
		return target, len(target.Calls) > 0
	}
	if parts[0] == (Call{Name: "data"}) {
		target.Resource.Data = true
		parts = parts[1:]
	}
	if len(parts) != 2 || !parts[0].Key.IsZero() {
		return Target{}, false
	}
	target.Resource.Type, target.Resource.Name, target.Resource.Key = parts[0].Name, parts[1].Name, parts[1].Key
	return target, true
}

func keyedNames(traversal hcl.Traversal) ([]Call, bool) {
	var parts []Call
	for _, step := range traversal {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			parts = append(parts, Call{Name: step.Name})
		case hcl.TraverseAttr:
			parts = append(parts, Call{Name: step.Name})
		case hcl.TraverseIndex:
			key, ok := keyOf(step.Key)
			if !ok || len(parts) == 0 || !parts[len(parts)-1].Key.IsZero() {
				return nil, false
			}
			parts[len(parts)-1].Key = key
		default:
			return nil, false
		}
	}
	return parts, true
}

func keyOf(value cty.Value) (Key, bool) {
	switch value.Type() {
	case cty.String:
		return StringKey(value.AsString()), true
	case cty.Number:
		index, accuracy := value.AsBigFloat().Int64()
		return IntKey(int(index)), accuracy == big.Exact && index >= 0
	default:
		return Key{}, false
	}
}

// Module is the module instance that the target is, or lies in.
func (t Target) Module() Module {
	var module Module
	for _, call := range t.Calls {
		module = module.Child(call.Name, call.Key)
	}
	return module
}

// Instance is the full address of the target's resource.
func (t Target) Instance() Instance {
	instance := t.Resource
	instance.Module = t.Module()
	return instance
}

// Contains reports whether the target selects the instance, as -target does.
func (t Target) Contains(instance Instance) bool {
	if !t.Resource.IsZero() {
		wanted := t.Instance()
		return instance == wanted || instance.Resource() == wanted
	}
	rest, ok := strings.CutPrefix(string(instance.Module), string(t.Module()))
	return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

func (t Target) String() string {
	if t.Resource.IsZero() {
		return string(t.Module())
	}
	return t.Instance().String()
}
