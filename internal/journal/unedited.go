package journal

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// uneditedOf is a JSON object of each file's path from the root, and the digest
// of its text before the edit. It cannot name the text after: an edit may be
// made by hand, or be followed by others.
func uneditedOf(dir string, files []File) string {
	digests := map[string]string{}
	for _, file := range files {
		path := file.Path
		if relative, err := filepath.Rel(dir, path); err == nil {
			path = filepath.ToSlash(relative)
		}
		digests[path] = shortDigest(file.Before)
	}
	text, _ := json.Marshal(digests) // Strings always encode.
	return string(text)
}

func shortDigest(content []byte) string {
	sum := sha256.Sum256(content)
	return fmt.Sprintf("%x", sum[:6])
}

// checkEdited refuses to change the state ahead of the files, as the next plan
// would then replace the very object that was adopted.
func (r Root) checkEdited() error {
	if r.Unedited == "" {
		return nil
	}
	var digests map[string]string
	if err := json.Unmarshal([]byte(r.Unedited), &digests); err != nil {
		return fmt.Errorf("--unedited: %w", err)
	}
	for _, path := range slices.Sorted(maps.Keys(digests)) {
		content, err := os.ReadFile(r.inDir(filepath.FromSlash(path)))
		if err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
		if shortDigest(content) == digests[path] {
			return fmt.Errorf("%s lacks the edit that this script goes with, so the state was left alone; run `gcedrift adopt --write` first", path)
		}
	}
	return nil
}
