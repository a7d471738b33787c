// Facts asks the real provider about the arguments of resource types, and
// writes the files of internal/resource/facts. See docs/contributing/types.md.
package main

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"gcedrift/internal/resource/facts"
	"gcedrift/internal/testing/testbed"
)

const header = "# Written by `make facts`, which keeps the order of the lines.\n"

// job is one run. With neither a release nor types, it only applies unasked.txt afresh.
type job struct {
	// dir holds releases.txt, unasked.txt and types/.
	dir, cache, providers string
	// release is a new one, to be asked about every type.
	release string
	// types are to be asked about in every release.
	types []string
}

func main() {
	j := job{dir: filepath.Join(testbed.Repo(), "internal", "resource", "facts")}
	tools := filepath.Join(testbed.Repo(), ".tools")
	flag.StringVar(&j.dir, "dir", j.dir, "the directory to write")
	flag.StringVar(&j.cache, "cache", filepath.Join(tools, "facts"), "the directory that keeps the answers")
	flag.StringVar(&j.providers, "providers", tools, "the directory that keeps the providers")
	flag.StringVar(&j.release, "release", "", "a `version` of the provider to take up, such as 7.34.0")
	flag.Parse()
	for _, name := range flag.Args() {
		j.types = append(j.types, facts.Prefix+strings.TrimPrefix(name, facts.Prefix))
	}
	if err := j.run(); err != nil {
		log.Fatal(err)
	}
}

func (j job) run() error {
	releases, err := j.readReleases()
	if err != nil {
		return err
	}
	recorded, err := j.readTypes()
	if err != nil {
		return err
	}
	notes, err := parseFile(filepath.Join(j.dir, "unasked.txt"), parseNotes)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(j.cache, 0o755); err != nil {
		return err
	}
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	s := &survey{releases: releases, found: map[facts.Release]tables{}, cache: j.cache, open: func(version string) *provider {
		return &provider{server: server.URL, program: func() (string, error) { return j.install(version) }}
	}}
	for _, r := range releases {
		s.found[r.Release] = tables{}
		for name, root := range recorded {
			s.found[r.Release][name] = tableOf(root, r.Release)
		}
		if r.version == j.release {
			if err := s.ask(r, slices.Sorted(maps.Keys(recorded)), nil, nil); err != nil {
				return err
			}
		}
	}
	if err := s.run(j.types, testbed.Providers); err != nil {
		return err
	}
	for name := range s.found[releases[0].Release] {
		if err := j.writeType(name, s, notes, recorded[name]); err != nil {
			return err
		}
	}
	return j.writeReleases(releases)
}

func parseFile[T any](path string, parse func(string) (T, error)) (parsed T, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return parsed, err
	}
	if parsed, err = parse(string(text)); err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return parsed, err
}

// readReleases gives one version of each minor release, in order, with the new one among them.
func (j job) readReleases() ([]release, error) {
	return parseFile(filepath.Join(j.dir, "releases.txt"), func(text string) ([]release, error) {
		versions := map[facts.Release]release{}
		for version := range strings.FieldsSeq(text + " " + j.release) {
			r, err := facts.ParseRelease(version)
			if err != nil {
				return nil, err
			}
			versions[r] = release{r, version}
		}
		return slices.SortedFunc(maps.Values(versions), func(a, b release) int { return cmp.Compare(a.Release, b.Release) }), nil
	})
}

func (j job) writeReleases(releases []release) error {
	const perLine = 12
	var text strings.Builder
	for line := range slices.Chunk(releases, perLine) {
		versions := make([]string, len(line))
		for i, r := range line {
			versions[i] = r.version
		}
		fmt.Fprintln(&text, strings.Join(versions, " "))
	}
	return os.WriteFile(filepath.Join(j.dir, "releases.txt"), []byte(text.String()), 0o644)
}

func (j job) readTypes() (map[string]*facts.Argument, error) {
	files, err := os.ReadDir(filepath.Join(j.dir, "types"))
	if err != nil {
		return nil, err
	}
	recorded := map[string]*facts.Argument{}
	for _, file := range files {
		root, err := parseFile(filepath.Join(j.dir, "types", file.Name()), facts.Parse)
		if err != nil {
			return nil, err
		}
		recorded[root.Name] = root
	}
	return recorded, nil
}

func (j job) writeType(name string, s *survey, notes []note, earlier *facts.Argument) error {
	t := timeline{}
	for r, found := range s.found {
		t[r] = found[name]
	}
	if err := t.annotate(name, notes); err != nil {
		return fmt.Errorf("unasked.txt: %w", err)
	}
	root := t.history(name, "", t.releases(), earlier)
	if len(root.History) == 0 {
		return fmt.Errorf("no release has the type %s", name)
	}
	return os.WriteFile(filepath.Join(j.dir, "types", strings.TrimPrefix(name, facts.Prefix)+".txt"), []byte(header+root.Format()), 0o644)
}

// install gives the path of a release's program, which it downloads if it must.
func (j job) install(version string) (string, error) {
	script := exec.Command(filepath.Join(testbed.Repo(), "scripts", "install-tools.sh"), "provider", version, j.providers)
	script.Stderr = os.Stderr
	path, err := script.Output()
	return strings.TrimSpace(string(path)), err
}
