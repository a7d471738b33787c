package testbed

import (
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/rogpeppe/go-internal/txtar"
)

// Path returns the full path of a file in the Bed's Dir.
func (b *Bed) Path(name string) string { return filepath.Join(b.Dir, filepath.FromSlash(name)) }

var needsInit = regexp.MustCompile(`\b(module|backend)(\s+"|"\s*:)`)

// Write writes files by name, making their directories.
func (b *Bed) Write(files map[string]string) {
	b.t.Helper()
	for name, text := range files {
		b.check(os.MkdirAll(filepath.Dir(b.Path(name)), 0o755))
		b.check(os.WriteFile(b.Path(name), []byte(text), 0o644))
		if needsInit.MatchString(text) {
			b.initialised.Delete(b.Dir)
		}
	}
}

// WriteTxtar writes the files of an archive, each of which starts at a line "-- NAME --".
func (b *Bed) WriteTxtar(archive string) {
	b.t.Helper()
	for _, file := range txtar.Parse([]byte(archive)).Files {
		b.Write(map[string]string{file.Name: string(file.Data)})
	}
}

// Read returns the text of a file.
func (b *Bed) Read(name string) string {
	b.t.Helper()
	data, err := os.ReadFile(b.Path(name))
	b.check(err)
	return string(data)
}

// Files returns the text of the regular files below Dir by slash-separated name,
// local state included. It leaves out .terraform, .terragrunt-cache, .gcedrift and .git.
func (b *Bed) Files() map[string]string {
	b.t.Helper()
	files := map[string]string{}
	b.check(fs.WalkDir(os.DirFS(b.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".terraform", ".terragrunt-cache", ".gcedrift", ".git"}, entry.Name()):
			return fs.SkipDir
		case entry.Type().IsRegular():
			files[name] = b.Read(name)
		}
		return nil
	}))
	return files
}

var update = flag.Bool("update", false, "rewrite golden files")

// Updating reports whether the tests were run with -update.
func Updating() bool { return *update }

// Golden compares text with a file, or rewrites the file under -update.
func Golden(t T, path, got string) {
	t.Helper()
	if *update {
		Check(t, os.MkdirAll(filepath.Dir(path), 0o755))
		Check(t, os.WriteFile(path, []byte(got), 0o644))
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatalf("%v: run the test with -update to write it", err)
	}
	if got != string(want) {
		diff := udiff.Unified("want", "got", string(want), got)
		t.Errorf("the output differs from %s; run the test with -update to accept it\n%s", path, diff)
	}
}

// Golden is the function Golden, with the Bed's directory and the simulator's
// address, which differ from run to run, written as $DIR and $URL.
func (b *Bed) Golden(path, got string) {
	b.t.Helper()
	Golden(b.t, path, strings.NewReplacer(b.Dir, "$DIR", b.URL, "$URL").Replace(got))
}
