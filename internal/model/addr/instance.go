// Package addr names things as Terraform does: modules, resource instances,
// targets and paths into a resource's attributes.
package addr

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// Key is the count index or for_each key of an instance. The zero Key is none.
type Key struct {
	kind  keyKind
	index int
	name  string
}

type keyKind uint8

const (
	noKey keyKind = iota
	intKey
	stringKey
)

// IntKey is a count index.
func IntKey(index int) Key { return Key{kind: intKey, index: index} }

// StringKey is a for_each key.
func StringKey(name string) Key { return Key{kind: stringKey, name: name} }

// IsZero reports whether the instance is the only one of its block.
func (k Key) IsZero() bool { return k.kind == noKey }

// Index returns the count index, if the key is one.
func (k Key) Index() (int, bool) { return k.index, k.kind == intKey }

// Name returns the for_each key, if the key is one.
func (k Key) Name() (string, bool) { return k.name, k.kind == stringKey }

// String is the key in brackets, or nothing.
func (k Key) String() string {
	switch k.kind {
	case intKey:
		return "[" + strconv.Itoa(k.index) + "]"
	case stringKey:
		return "[" + quote(k.name) + "]"
	default:
		return ""
	}
}

// quote writes an HCL string, which Terraform's command line reads back.
func quote(text string) string {
	needsEscape := func(r rune) bool { return r < ' ' || r > '~' || strings.ContainsRune(`"\$%`, r) }
	if !strings.ContainsFunc(text, needsEscape) {
		return `"` + text + `"`
	}
	return string(hclwrite.TokensForValue(cty.StringVal(text)).Bytes())
}

// Module is a module instance in canonical form, such as
// module.a["x"].module.b. The root module is "".
type Module string

// Child is the instance of a call made from m.
func (m Module) Child(call string, key Key) Module {
	return Module(m.prefix() + "module." + call + key.String())
}

func (m Module) prefix() string {
	if m == "" {
		return ""
	}
	return string(m) + "."
}

// Instance is one instance of a resource or data source. It can key a map.
type Instance struct {
	Module Module
	Data   bool
	Type   string
	Name   string
	Key    Key
}

// Resource is the address without its instance key.
func (i Instance) Resource() Instance {
	i.Key = Key{}
	return i
}

// Block is the address without any key, as the configuration declares it.
func (i Instance) Block() Instance {
	if strings.Contains(string(i.Module), "[") {
		target, _ := ParseTarget(string(i.Module)) // It is in canonical form.
		i.Module = ""
		for _, call := range target.Calls {
			i.Module = i.Module.Child(call.Name, Key{})
		}
	}
	return i.Resource()
}

// IsZero reports whether the address names nothing.
func (i Instance) IsZero() bool { return i.Type == "" }

func (i Instance) String() string {
	mode := ""
	if i.Data {
		mode = "data."
	}
	return i.Module.prefix() + mode + i.Type + "." + i.Name + i.Key.String()
}

// Compare orders addresses for output, with count indexes in numeric order.
func Compare(a, b Instance) int {
	if a.Resource() != b.Resource() {
		return strings.Compare(a.Resource().String(), b.Resource().String())
	}
	return cmp.Or(
		cmp.Compare(a.Key.kind, b.Key.kind),
		cmp.Compare(a.Key.index, b.Key.index),
		strings.Compare(a.Key.name, b.Key.name),
	)
}
