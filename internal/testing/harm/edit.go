package harm

import (
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"
)

// edit is something that the user does to the root's files, which adopt may have edited before.
// edition is a small number that differs in each round. It reports false if it no longer applies.
type edit func(files map[string]string, edition int) bool

// detachEdit starts the name of the one edit that asks for a detachment with a mere update.
const detachEdit = "remove attached_disk"

func editBlock(file string, b *block, change func(file *hclwrite.Body, found *hclwrite.Block, edition int) bool) edit {
	return func(files map[string]string, edition int) bool {
		parsed, diagnostics := hclwrite.ParseConfig([]byte(files[file]), file, hcl.InitialPos)
		if diagnostics.HasErrors() {
			return false
		}
		found := parsed.Body().FirstMatchingBlock(b.kind, b.labels)
		if found == nil || !change(parsed.Body(), found, edition) {
			return false
		}
		files[file] = string(parsed.Bytes())
		return true
	}
}

// mayEdit lets the user set an argument. The format takes the edition.
func (s *scope) mayEdit(b *block, weight int, argument, format string) {
	set := editBlock(s.file, b, func(_ *hclwrite.Body, found *hclwrite.Block, edition int) bool {
		found.Body().SetAttributeRaw(argument, hclwrite.TokensForIdentifier(fmt.Sprintf(format, edition)))
		return true
	})
	s.edits = append(s.edits, option[edit]{"set " + argument + " of " + b.address(), weight, set})
}

// mayRemove lets the user delete a block that nothing refers to.
func (s *scope) mayRemove(b *block) {
	remove := editBlock(s.file, b, func(file *hclwrite.Body, found *hclwrite.Block, _ int) bool {
		return file.RemoveBlock(found) && !strings.Contains(string(file.BuildTokens(nil).Bytes()), b.address())
	})
	s.edits = append(s.edits, option[edit]{"remove " + b.address(), 1, remove})
}

func (s *scope) mayShrinkOrGrow(b *block) {
	s.mayRemove(b)
	switch b.key {
	case counted.key:
		s.mayEdit(b, 2, "count", "%d - 1")
	case keyed.key:
		s.mayEdit(b, 2, "for_each", `toset(["a", "c%d"])`)
	}
}

func removeNested(file string, b *block, nested string) edit {
	return editBlock(file, b, func(_ *hclwrite.Body, found *hclwrite.Block, _ int) bool {
		inner := found.Body().FirstMatchingBlock(nested, nil)
		return inner != nil && found.Body().RemoveBlock(inner)
	})
}

// taint does what terraform taint does to the block's first instance.
func taint(b *block) edit {
	return func(files map[string]string, _ int) bool {
		s := parseState(files[stateFile])
		for _, r := range s.Resources {
			if r.Mode == "managed" && r.Name == b.labels[1] && len(r.Instances) > 0 {
				r.Instances[0]["status"] = []byte(`"tainted"`)
				files[stateFile] = toJSON(s)
				return true
			}
		}
		return false
	}
}
