package value

import (
	"encoding/json"
	"math/big"
	"slices"
	"strings"

	"gcedrift/internal/model/addr"
)

// Document decodes a string that holds a JSON object or list.
func Document(text string) (document Value, ok bool) {
	if text = strings.TrimSpace(text); text == "" || (text[0] != '{' && text[0] != '[') || !json.Valid([]byte(text)) {
		return Null, false
	}
	document, err := FromJSON([]byte(text))
	return document, err == nil
}

// Identical compares as JSON does: null, false and "" all differ, as do 1 and "1".
func Identical(a, b Value) bool {
	switch data := a.data.(type) {
	case []Value:
		return b.IsList() && slices.EqualFunc(data, b.Items(), Identical)
	case map[string]Value, *record:
		for name, attr := range a.All() {
			if other, has := b.lookUp(name); !has || !Identical(attr, other) {
				return false
			}
		}
		return b.IsObject() && b.Len() == a.Len()
	case json.Number:
		other, isNumber := b.data.(json.Number)
		return isNumber && (data == other || sameNumber(data, other))
	default:
		return !b.IsList() && !b.IsObject() && a.data == b.data
	}
}

func sameNumber(a, b json.Number) bool {
	const precision = 512
	x, isX := new(big.Float).SetPrec(precision).SetString(string(a))
	y, isY := new(big.Float).SetPrec(precision).SetString(string(b))
	return isX && isY && x.Cmp(y) == 0
}

// EditKind is what an Edit does at its path.
type EditKind int

// Put also makes a key that is missing. The path of an Append is that of the list.
const (
	Put EditKind = iota
	Remove
	Append
)

// Edit is one step from a value to another. Indexes are those before any edit.
type Edit struct {
	Kind  EditKind
	Path  addr.Path
	Value Value
}

// Edits lists the narrowest steps that make one value Identical to another.
func Edits(from, to Value) []Edit { return appendEdits(nil, nil, from, to) }

func appendEdits(edits []Edit, path addr.Path, from, to Value) []Edit {
	switch {
	case Identical(from, to):
	case from.IsObject() && to.IsObject():
		for _, key := range from.Keys() {
			if wanted, stays := to.lookUp(key); stays {
				edits = appendEdits(edits, path.Entry(key), from.Attr(key), wanted)
			} else {
				edits = append(edits, Edit{Kind: Remove, Path: path.Entry(key)})
			}
		}
		for _, key := range to.Keys() {
			if !from.Has(key) {
				edits = append(edits, Edit{Put, path.Entry(key), to.Attr(key)})
			}
		}
	case from.IsList() && to.IsList():
		kept := 0
		for i, partner := range Align(from.Len(), to.Len(), func(i, j int) int { return Distance(from.Index(i), to.Index(j)) }) {
			if partner == Unpaired {
				edits = append(edits, Edit{Kind: Remove, Path: path.Index(i)})
			} else {
				edits, kept = appendEdits(edits, path.Index(i), from.Index(i), to.Index(partner)), kept+1
			}
		}
		for _, item := range to.Items()[kept:] {
			edits = append(edits, Edit{Append, path, item})
		}
	default:
		edits = append(edits, Edit{Put, path, to})
	}
	return edits
}

// Distance counts the values that a sets and b does not have in the same place.
func Distance(a, b Value) (distance int) {
	switch {
	case a.IsNull() || a.IsUnknown() || b.IsUnknown():
	case a.IsObject():
		for name, attr := range a.All() {
			distance += Distance(attr, b.Attr(name))
		}
	case a.IsList():
		for i, item := range a.Items() {
			if !item.IsString() || !slices.ContainsFunc(b.Items(), func(other Value) bool { return other.Text() == item.Text() }) {
				distance += Distance(item, b.Index(i))
			}
		}
		if b.Len() > a.Len() {
			distance++
		}
	case !Equal(a, b):
		distance = 1
	}
	return distance
}

// Unpaired is the partner of an item that the other list lacks.
const Unpaired = -1

// Align gives each of n items its partner among m, so that changing, removing and
// appending items turns the first list into the second at the least cost.
func Align(n, m int, distance func(i, j int) int) []int {
	// Changing one value is narrower than removing an item, and changing two is not.
	const change, removeOrAppend, mostCells = 2, 3, 1 << 20
	partners, start := slices.Repeat([]int{Unpaired}, n), 0
	for ; start < min(n, m) && ((n-start)*(m-start) > mostCells || distance(start, start) == 0); start++ {
		partners[start] = start
	}
	n, m = n-start, m-start
	// least[i][j] is the cost of all that follows, once i items have given j partners.
	least, isPaired := make([][]int, n+1), make([][]bool, n+1)
	for i := n; i >= 0; i-- {
		least[i], isPaired[i] = make([]int, min(i, m)+1), make([]bool, min(i, m)+1)
		for j := range least[i] {
			if i == n {
				least[i][j] = (m - j) * removeOrAppend
				continue
			}
			if least[i][j] = removeOrAppend + least[i+1][j]; j < m {
				if paired := change*distance(start+i, start+j) + least[i+1][j+1]; paired <= least[i][j] {
					least[i][j], isPaired[i][j] = paired, true
				}
			}
		}
	}
	for i, j := 0, 0; i < n; i++ {
		if isPaired[i][j] {
			partners[start+i], j = start+j, j+1
		}
	}
	return partners
}

// WithoutAdded takes from a live document the keys that its service added to the
// configured one: those that the record has as well.
func WithoutAdded(live, config, recorded Value) Value {
	switch {
	case live.IsObject() && config.IsObject():
		attrs := make(map[string]Value, live.Len())
		for key, attr := range live.All() {
			if config.Has(key) || !recorded.Has(key) || (recorded.Attr(key).IsNull() && !attr.IsNull()) {
				attrs[key] = WithoutAdded(attr, config.Attr(key), recorded.Attr(key))
			}
		}
		return Object(attrs)
	case live.IsList() && config.IsList():
		items := slices.Clone(live.Items())
		for i, j := range Align(config.Len(), live.Len(), func(i, j int) int { return Distance(config.Index(i), live.Index(j)) }) {
			if j != Unpaired {
				items[j] = WithoutAdded(items[j], config.Index(i), recorded.Index(i))
			}
		}
		return List(items...)
	default:
		return live
	}
}
