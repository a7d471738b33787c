package triage

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/terraform/repo"
)

// Settings are the rules that bear on one root.
type Settings struct {
	ignores, allows, forbids []rule
}

// rule is an ignore, allow or forbid_unmanaged block. Every selector that it has must match.
type rule struct {
	// source is the block's file and line.
	source, reason string
	// lastDay is the last UTC day on which the rule applies, or zero.
	lastDay time.Time

	root, workspace, environment, address, object, resourceType pattern
	attribute                                                   *addr.PathPattern
	labels                                                      map[string]pattern
	pipeline                                                    string
	onlyExposed                                                 bool
}

func (r rule) expired(now time.Time) bool {
	return !r.lastDay.IsZero() && !now.Before(r.lastDay.AddDate(0, 0, 1))
}

func (r rule) expiryNote(block string) diag.Diagnostic {
	return diag.Newf(diag.ExpiredRule, "%s: this %s rule expired on %s and no longer applies: %s",
		r.source, block, r.lastDay.Format(time.DateOnly), r.reason)
}

// Load reads the settings of the root in dir: the named file or, if file is
// empty, every .gcedrift.hcl from dir up to the top of the repository.
func Load(dir, file string) (*Settings, error) {
	return loader{}.load(dir, file)
}

// Allowed returns the reason of an allow block that lets the address be
// destroyed in this pipeline, and whether there is one.
func (s *Settings) Allowed(address, pipeline string, now time.Time) (reason string, ok bool) {
	for _, r := range s.allows {
		if !r.expired(now) && r.address.matches(address) && (r.pipeline == "" || r.pipeline == pipeline) {
			return r.reason, true
		}
	}
	return "", false
}

// ExpiredAllows has a note for each allow block that no longer applies.
func (s *Settings) ExpiredAllows(now time.Time) []diag.Diagnostic {
	var notes []diag.Diagnostic
	for _, r := range s.allows {
		if r.expired(now) {
			notes = append(notes, r.expiryNote("allow"))
		}
	}
	return notes
}

// loader parses each file once, however many roots share it.
type loader map[string]*Settings

func (l loader) load(dir, named string) (*Settings, error) {
	files := []string{named}
	if named == "" {
		files = candidates(dir)
	}
	var merged Settings
	for _, file := range files {
		settings, err := l.read(file)
		if named == "" && errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		root := filepath.ToSlash(relative(filepath.Dir(absolute(file)), absolute(dir)))
		elsewhere := func(r rule) bool { return !r.root.matches(root) }
		merged.ignores = append(merged.ignores, slices.DeleteFunc(slices.Clone(settings.ignores), elsewhere)...)
		merged.allows = append(merged.allows, slices.DeleteFunc(slices.Clone(settings.allows), elsewhere)...)
		merged.forbids = append(merged.forbids, settings.forbids...)
	}
	return &merged, nil
}

func (l loader) read(file string) (*Settings, error) {
	if settings, ok := l[file]; ok {
		return settings, nil
	}
	settings, err := readSettings(file)
	if err == nil {
		l[file] = settings
	}
	return settings, err
}

// candidates lists the possible settings files, nearest first. Outside a
// repository the search ends at the working directory.
func candidates(dir string) []string {
	top, here := repo.Top(dir), absolute(".")
	if top == "" {
		top = here
	}
	var files []string
	for dir = absolute(dir); ; dir = filepath.Dir(dir) {
		files = append(files, relative(here, filepath.Join(dir, repo.SettingsName)))
		if dir == top || !within(top, dir) {
			return files
		}
	}
}

func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return path
}

func relative(base, path string) string {
	if short, err := filepath.Rel(base, path); err == nil {
		return short
	}
	return path
}

func within(parent, path string) bool { return filepath.IsLocal(relative(parent, path)) }
