package legacy

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/resource/gce"
	"gcedrift/internal/resource/schema"
)

// StateFormat is the version of the states that Terraform 0.7 to 0.11 write.
const StateFormat = 3

// FormatOf reads the version of a state from its start, where Terraform writes it. It is 0 if there is none.
func FormatOf(state []byte) int {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(bytes.TrimPrefix(state, []byte("\ufeff"))))
	if start, err := decoder.ReadToken(); err != nil || start.Kind() != '{' {
		return 0
	}
	for decoder.PeekKind() == '"' {
		name, _ := decoder.ReadToken() // PeekKind has read it.
		isVersion := name.String() == "version"
		value, _ := decoder.ReadValue() // A failure ends the loop.
		if isVersion {
			format, _ := strconv.Atoi(string(value))
			return format
		}
	}
	return 0
}

// IsState reports whether a state is from Terraform 0.11, even if a later release has converted it on reading.
func IsState(state []byte) bool {
	return FormatOf(state) == StateFormat || bytes.Contains(state, []byte(`"attributes_flat":`))
}

// Module is the address of the module with a path such as root, db.
func Module(path []string) addr.Module {
	var calls []string
	for _, name := range path[min(1, len(path)):] {
		calls = append(calls, "module."+name)
	}
	return addr.Module(strings.Join(calls, "."))
}

// Address is that of an entry, from its module's path and its key, such as data.template_file.boot.2.
func Address(path []string, key string) (addr.Instance, error) {
	address := addr.Instance{Module: Module(path)}
	rest, isData := strings.CutPrefix(key, "data.")
	words := strings.Split(rest, ".")
	if len(words) == 3 && isIndex(words[2]) {
		index, err := strconv.Atoi(words[2])
		if err != nil {
			return address, err
		}
		address.Key, words = addr.IntKey(index), words[:2]
	}
	if len(words) != 2 {
		return address, fmt.Errorf("%q is not the key of a resource", key)
	}
	address.Data, address.Type, address.Name = isData, words[0], words[1]
	return address, nil
}

// Key is the reverse of Address.
func Key(address addr.Instance) (path []string, key string) {
	path = []string{"root"}
	for i, word := range strings.Split(string(address.Module), ".") {
		if i%2 == 1 {
			path = append(path, word)
		}
	}
	if key = address.Type + "." + address.Name; address.Data {
		key = "data." + key
	}
	if index, ok := address.Key.Index(); ok {
		key += "." + strconv.Itoa(index)
	}
	return path, key
}

// ImportID spells an id as the importers of provider 2 take it.
func ImportID(resourceType, id string) string {
	switch parts := strings.Split(id, "/"); {
	case gce.RoleOf(resourceType) == schema.VM && len(parts) == 6:
		return parts[1] + "/" + parts[3] + "/" + parts[5]
	case gce.RoleOf(resourceType) == schema.DiskAttachment && len(parts) == 7:
		return strings.Join(parts[:6], "/") + ":" + parts[6]
	}
	return id
}

// Nest turns flat attributes, such as boot_disk.0.source, into a JSON object.
// All are strings there, so numbers and bools take their types from the tables.
func Nest(resourceType string, flat map[string]string) []byte {
	var fields []schema.Field
	if t := gce.Named(resourceType); t != nil {
		fields = t.Fields
	}
	nested, _ := json.Marshal(nestBlock(flat, fields, 0)) // It holds only strings, numbers, lists and maps.
	return nested
}

// maxDepth is far beyond any provider's nesting. What lies deeper stays flat.
const maxDepth = 32

// byFirstStep groups attributes by the name or index that they start with. A value without a further step has the key "".
func byFirstStep(flat map[string]string) map[string]map[string]string {
	groups := map[string]map[string]string{}
	for key, text := range flat {
		first, rest, _ := strings.Cut(key, ".")
		if groups[first] == nil {
			groups[first] = map[string]string{}
		}
		groups[first][rest] = text
	}
	return groups
}

func nestBlock(flat map[string]string, fields []schema.Field, depth int) map[string]any {
	block := map[string]any{}
	for name, group := range byFirstStep(flat) {
		block[name] = nestValue(group, cmp.Or(schema.Find(fields, name), &schema.Field{}), depth+1)
	}
	return block
}

func nestValue(flat map[string]string, field *schema.Field, depth int) any {
	text, isScalar := flat[""]
	_, isList := flat["#"]
	_, isMap := flat["%"]
	switch {
	case isScalar:
		return typed(text, field.Kind)
	case isMap || field.Kind.IsMap() || depth > maxDepth:
		// A key may have dots, and old providers counted a map with #.
		delete(flat, "%")
		delete(flat, "#")
		return flat
	case !isList:
		return nestBlock(flat, field.Fields, depth)
	}
	groups := byFirstStep(flat)
	delete(groups, "#")
	// The elements of a set are numbered by their hashes.
	byNumber := func(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b)) }
	list := []any{}
	for _, index := range slices.SortedFunc(maps.Keys(groups), byNumber) {
		list = append(list, nestValue(groups[index], &schema.Field{Fields: field.Fields}, depth+1))
	}
	return list
}

func typed(text string, kind schema.Kind) any {
	if flag, err := strconv.ParseBool(text); kind == schema.Bool && err == nil {
		return flag
	}
	if kind == schema.Number && jsontext.Value(text).Kind() == '0' && jsontext.Value(text).IsValid() {
		return json.Number(text)
	}
	if text == "" && kind != schema.String {
		return nil
	}
	return text
}
