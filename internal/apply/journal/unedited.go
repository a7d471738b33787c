package journal

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gcedrift/internal/terraform/config"
)

// proof is how a script knows that a file has its edit. It holds only digests,
// since the text may be secret.
type proof struct {
	// Has and Lacks are the statements of the file's outline that the edit adds and removes.
	Has   []string `json:"has,omitempty"`
	Lacks []string `json:"lacks,omitempty"`
	// Is stands in for those where they are too many: the whole outline after the edit.
	Is string `json:"is,omitempty"`
	// unedited is all that older scripts give: the file's bytes before the edit.
	unedited string
}

func (p *proof) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &p.unedited) == nil {
		return nil
	}
	type members proof
	return json.Unmarshal(data, (*members)(p))
}

func (p *proof) size() int { return len(p.Has) + len(p.Lacks) }

// mostDigests keeps the proofs well below the 128 KiB that Linux allows one variable.
const mostDigests = 4000

// proofsOf is a JSON object with the proof of each edit, by the file's path from the root.
func proofsOf(dir string, files []File) string {
	proofs := map[string]*proof{}
	for _, file := range files {
		path := file.Path
		if relative, err := filepath.Rel(dir, path); err == nil {
			path = filepath.ToSlash(relative)
		}
		before, after := outlineOf(path, file.Before).digests(), outlineOf(path, file.After).digests()
		proofs[path] = &proof{Has: onlyIn(after, before), Lacks: onlyIn(before, after), Is: digestOfAll(after)}
	}
	paths, total := slices.Sorted(maps.Keys(proofs)), 0
	slices.SortStableFunc(paths, func(a, b string) int { return cmp.Compare(proofs[a].size(), proofs[b].size()) })
	for _, path := range paths {
		if total += proofs[path].size(); total > mostDigests {
			proofs[path].Has, proofs[path].Lacks = nil, nil
		} else {
			proofs[path].Is = ""
		}
	}
	text, _ := json.Marshal(proofs) // Strings always encode.
	return string(text)
}

func shortDigest(content []byte) string {
	sum := sha256.Sum256(content)
	return fmt.Sprintf("%x", sum[:6])
}

func (o outline) digests() map[string]bool {
	digests := make(map[string]bool, len(o))
	for statement := range o {
		digests[shortDigest([]byte(statement))] = true
	}
	return digests
}

func onlyIn(these, others map[string]bool) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(these)), func(digest string) bool { return others[digest] })
}

func digestOfAll(digests map[string]bool) string {
	return shortDigest([]byte(strings.Join(onlyIn(digests, nil), "")))
}

// checkEdited refuses to change the state ahead of the files, as the next plan
// would then replace the very object that was adopted.
func (r Root) checkEdited() error {
	if r.Edits == "" {
		return nil
	}
	var proofs map[string]proof
	if err := json.Unmarshal([]byte(r.Edits), &proofs); err != nil {
		return fmt.Errorf("--unedited: %w", err)
	}
	for _, path := range slices.Sorted(maps.Keys(proofs)) {
		holds, err := proofs[path].holdsFor(r.inDir(filepath.FromSlash(path)))
		if err != nil {
			return err
		}
		if !holds {
			return fmt.Errorf("%s lacks the edit that this script goes with, so the state was left alone; "+
				"run `gcedrift adopt --write` with --script, and then the script that it writes", path)
		}
	}
	return nil
}

func (p proof) holdsFor(path string) (bool, error) {
	content, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return false, err
	}
	if p.unedited != "" {
		return shortDigest(content) != p.unedited, nil
	}
	said := outlineOf(path, content).digests()
	if p.Is != "" {
		return digestOfAll(said) == p.Is, nil
	}
	isSaid := func(digest string) bool { return said[digest] }
	if slices.ContainsFunc(p.Lacks, isSaid) {
		return false, nil
	}
	missing := slices.DeleteFunc(slices.Clone(p.Has), isSaid)
	if (len(missing) > 0 || len(p.Has) == 0) && filepath.Ext(path) == ".tf" {
		// A block may have gone to another file of its module, with the edit or without.
		if said, err = saidInModule(path); err != nil {
			return false, err
		}
		return !slices.ContainsFunc(p.Lacks, isSaid) && len(slices.DeleteFunc(missing, isSaid)) == 0, nil
	}
	return len(missing) == 0, nil
}

// saidInModule reads the files to which a block of this one could go. An override may repeat what it overrides.
func saidInModule(path string) (map[string]bool, error) {
	said, dir := map[string]bool{}, filepath.Dir(path)
	entries, _ := os.ReadDir(dir) // A module that is not there says nothing.
	for _, entry := range entries {
		name := entry.Name()
		if filepath.Ext(name) == ".tf" && !strings.HasPrefix(name, ".") && !entry.IsDir() && config.IsOverride(name) == config.IsOverride(path) {
			content, err := os.ReadFile(filepath.Join(dir, name))
			if err != nil {
				return nil, err
			}
			maps.Copy(said, outlineOf(name, content).digests())
		}
	}
	return said, nil
}
