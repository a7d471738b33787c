package scratch

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"gcedrift/internal/terraform/legacy"
)

// storageBlocks are the blocks in terraform {} that say how state is kept.
var storageBlocks = []string{"backend", "cloud", "state_store", "encryption"}

// withoutBackend leaves a file that it cannot parse as it is. That is safe:
// Terraform refuses to use a backend that was never initialised.
func withoutBackend(name string, content []byte) []byte {
	switch {
	case strings.HasSuffix(name, ".tf"), strings.HasSuffix(name, ".tofu"):
		return blankBlocks(content)
	case strings.HasSuffix(name, ".tf.json"), strings.HasSuffix(name, ".tofu.json"):
		return dropMembers(content)
	}
	return content
}

// blankBlocks keeps line numbers, so that Terraform's errors point at the user's lines.
func blankBlocks(content []byte) []byte {
	file, diags := hclsyntax.ParseConfig(content, "", hcl.InitialPos)
	body, _ := file.Body.(*hclsyntax.Body)
	if diags.HasErrors() {
		var err error
		if body, err = legacy.ParseModule("", content, nil); err != nil {
			return content
		}
	}
	content = bytes.Clone(content)
	for _, settings := range body.Blocks {
		for _, block := range settings.Body.Blocks {
			if settings.Type != "terraform" || !slices.Contains(storageBlocks, block.Type) {
				continue
			}
			for i := block.Range().Start.Byte; i < block.Range().End.Byte; i++ {
				if content[i] != '\n' {
					content[i] = ' '
				}
			}
		}
	}
	return content
}

func dropMembers(content []byte) []byte {
	var file map[string]json.RawMessage
	var settings any
	if json.Unmarshal(content, &file) != nil || json.Unmarshal(file["terraform"], &settings) != nil {
		return content
	}
	blocks, isList := settings.([]any)
	if !isList {
		blocks = []any{settings}
	}
	for _, block := range blocks {
		members, _ := block.(map[string]any)
		for _, name := range storageBlocks {
			delete(members, name)
		}
	}
	// What was just decoded encodes.
	file["terraform"], _ = json.Marshal(settings)
	content, _ = json.Marshal(file)
	return content
}
