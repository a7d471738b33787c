package secret

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/shell"
)

// Shortest is the length below which text turns up by chance. A shorter secret is masked only
// where it is a whole quoted string, and a shorter line of one not at all.
const Shortest, shortestLine = 6, 12

// Masker hides known secrets wherever they occur in text.
type Masker struct{ replacer *strings.Replacer }

const mapKeyPrefix = "gcedrift-key:"

// MapKey stands in a list of secrets for a key of a sensitive map, such as labels. Keys are often
// common words, so one is masked only in a path that leads into that map.
func MapKey(name, key string) string { return mapKeyPrefix + KeyPath(name, key) }

// KeyPath is how a path names a key of a map.
func KeyPath(name, key string) string { return addr.Path{}.Attr(name).Entry(key).String() }

// NewMasker knows each secret as it is, as HCL, JSON and a shell quote it, and line by line.
func NewMasker(secrets []string) *Masker {
	var forms, pairs []string
	for _, text := range secrets {
		if path, isKey := strings.CutPrefix(text, mapKeyPrefix); isKey {
			name, _, _ := strings.Cut(path, "[")
			pairs = append(pairs, path, KeyPath(name, Mask))
			continue
		}
		asJSON, _ := json.Marshal(text) // A string always encodes.
		quoted := []string{string(asJSON), string(hclwrite.TokensForValue(cty.StringVal(text)).Bytes())}
		if len(text) < Shortest {
			forms = append(forms, quoted...)
			continue
		}
		forms = append(forms, text, quoted[0][1:len(quoted[0])-1], quoted[1][1:len(quoted[1])-1])
		if word := shell.Quote(text); strings.Contains(text, "'") && strings.HasPrefix(word, `"`) {
			forms = append(forms, word[1:len(word)-1])
		}
		for line := range strings.Lines(text) {
			if line = strings.TrimSpace(line); len(line) >= shortestLine {
				forms = append(forms, line)
			}
		}
	}
	// The replacer prefers earlier pairs, and one secret may start with another.
	slices.SortFunc(forms, func(a, b string) int { return len(b) - len(a) })
	for _, form := range forms {
		switch {
		case form == `""`:
		case strings.HasPrefix(form, `"`) && strings.HasSuffix(form, `"`):
			pairs = append(pairs, form, `"`+Mask+`"`)
		default:
			pairs = append(pairs, form, Mask)
		}
	}
	return &Masker{strings.NewReplacer(pairs...)}
}

// Mask replaces every secret in text.
func (m *Masker) Mask(text string) string { return m.replacer.Replace(text) }
