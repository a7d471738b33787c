package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"gcedrift/internal/terraform/config"
	"gcedrift/internal/testing/testbed"
	"gcedrift/reconcile"
)

// shapeRoot is a git repository made of all the archives in a folder of
// testdata/shapes, so that one apply and one plan serve them all. An archive's
// files that end in ".story" say what is done by hand; see storyteller.
type shapeRoot struct {
	t        *testing.T
	top      *testbed.Bed // the repository
	bed      *testbed.Bed // the root module
	archives map[string]*txtar.Archive
}

func newShapeRoot(t *testing.T, options testbed.Options, folder, rootDir string) *shapeRoot {
	t.Helper()
	t.Parallel()
	r := &shapeRoot{t: t, top: testbed.New(t, options), archives: map[string]*txtar.Archive{}}
	paths, _ := filepath.Glob(filepath.Join("testdata", "shapes", folder, "*.txtar"))
	if len(paths) == 0 {
		t.Fatalf("no archives in %s", folder)
	}
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		r.archives[strings.TrimSuffix(path, ".txtar")] = archive
		for _, file := range archive.Files {
			if filepath.Ext(file.Name) != ".story" {
				r.top.Write(map[string]string{file.Name: strings.ReplaceAll(string(file.Data), "$TOP", r.top.Dir)})
			}
		}
	}
	r.top.Sh("git init -q").Expect(0)
	r.bed = r.top.In(rootDir)
	return r
}

// apply makes the objects, which must scan clean.
func (r *shapeRoot) apply(args ...string) {
	r.t.Helper()
	r.bed.Apply(args...)
	r.bed.Gcedrift(append([]string{"scan"}, args...)...).Expect(0)
}

// drift tells every archive's story of that name.
func (r *shapeRoot) drift(story string) {
	r.t.Helper()
	for _, archive := range r.archives {
		for _, file := range archive.Files {
			if file.Name == story+".story" {
				storyteller{r.t, r.bed}.tell(string(file.Data))
			}
		}
	}
}

// adopt drifts, and proves the adoption: its diffs are the golden ones, git
// makes the same files of them as --write does, and the real plan is empty.
func (r *shapeRoot) adopt(story string, args ...string) reconcile.Adoption {
	r.t.Helper()
	r.drift(story)
	preview := previewed(r.t, r.bed, 0, append([]string{"--partial"}, args...)...)
	r.expectDiffs(story, preview)
	if len(preview.Refusals) > 0 && !slices.Contains(args, "--partial") {
		r.t.Fatalf("not everything is adopted:\n%s", explanations(reconcile.Adoption{Refusals: preview.Refusals}))
	}
	patched := r.patchedByGit(preview, r.bed.Gcedrift(append([]string{"adopt"}, args...)...).Stdout)
	r.bed.Gcedrift(append([]string{"adopt", "--write", "--script", r.top.Path("adopt.sh")}, args...)...).Expect(0)
	for name, text := range patched {
		if written := r.top.Read(name); written != text {
			r.t.Errorf("--write made of %s:\n%s\nand git apply:\n%s", name, written, text)
		}
	}
	r.top.Sh("sh adopt.sh").Expect(0)
	return preview
}

// expectIdleApply checks that the plan is empty, and lets it bring the state up
// to date, as a week's routine applies would.
func (r *shapeRoot) expectIdleApply() {
	r.t.Helper()
	if output := r.bed.Apply().Stdout; !strings.Contains(output, "No changes.") {
		r.t.Fatalf("the plan was not empty:\n%s", output)
	}
}

// expectSettled checks that a plan, a scan and a second adopt have nothing to do.
func (r *shapeRoot) expectSettled(args ...string) {
	r.t.Helper()
	r.bed.Plan(args...).ExpectEmpty()
	r.bed.Gcedrift(append([]string{"scan"}, args...)...).Expect(0)
	if again := previewed(r.t, r.bed, 0, args...); len(again.Files)+len(again.Commands)+len(again.Fixes) > 0 {
		r.t.Fatalf("a second adopt proposes more: %+v", again)
	}
}

// expectDiffs compares the diffs of each archive's files with ARCHIVE.STORY.diff.
// An archive's opening comment names the files that adopt makes for it.
func (r *shapeRoot) expectDiffs(story string, preview reconcile.Adoption) {
	r.t.Helper()
	diffs := map[string]string{}
	for _, file := range preview.Files {
		diffs[r.archiveOf(r.nameOf(file))] += file.Diff
	}
	for name, archive := range r.archives {
		if diffs[name] != "" || hasFile(archive, story+".story") {
			r.bed.Golden(fmt.Sprintf("%s.%s.diff", name, story), strings.ReplaceAll(diffs[name], r.top.Dir, "$TOP"))
		}
	}
}

func (r *shapeRoot) nameOf(file reconcile.FileDiff) string {
	name, _ := filepath.Rel(r.top.Dir, config.RealPath(r.bed.Path(file.Path)))
	return filepath.ToSlash(name)
}

func (r *shapeRoot) archiveOf(file string) string {
	for name, archive := range r.archives {
		if hasFile(archive, file) || slices.Contains(strings.Fields(string(archive.Comment)), file) {
			return name
		}
	}
	r.t.Fatalf("adopt edits %s, which is in no archive", file)
	return ""
}

func hasFile(archive *txtar.Archive, name string) bool {
	for _, file := range archive.Files {
		if file.Name == name {
			return true
		}
	}
	return false
}

// patchedByGit gives all that adopt printed to git apply, returns the edited
// files, and takes the edits back.
func (r *shapeRoot) patchedByGit(preview reconcile.Adoption, printed string) map[string]string {
	r.t.Helper()
	apply := func(args ...string) {
		r.t.Helper()
		git := r.bed.In(preview.DiffBase).Command("git", append([]string{"apply", "--whitespace=nowarn"}, args...)...)
		git.Stdin = strings.NewReader(printed)
		r.bed.Run(git).Expect(0)
	}
	patched := map[string]string{}
	for _, file := range preview.Files {
		if info, err := os.Stat(r.bed.Path(file.Path)); err == nil {
			// git keeps only the executable bit.
			defer func() { _ = os.Chmod(r.bed.Path(file.Path), info.Mode()) }()
		}
	}
	apply()
	for _, file := range preview.Files {
		patched[r.nameOf(file)] = r.top.Read(r.nameOf(file))
	}
	apply("--reverse")
	return patched
}

func subjectOf(finding reconcile.Finding) string {
	if finding.Address == nil {
		return finding.Object
	}
	return *finding.Address
}

// explanations gives the steps of every fix, the refusals and the warnings.
func explanations(adoption reconcile.Adoption) string {
	var text strings.Builder
	advise := func(indent string, advice []reconcile.Advice) {
		for _, one := range advice {
			fmt.Fprintf(&text, "%s%s\n", indent, strings.Join(append([]string{one.Text}, one.Commands...), "\n    $ "))
		}
	}
	for _, fix := range adoption.Fixes {
		fmt.Fprintf(&text, "fixes %s\n  %s\n", subjectOf(fix.Finding), strings.Join(fix.Steps, "\n  "))
	}
	for _, refusal := range adoption.Refusals {
		fmt.Fprintf(&text, "leaves %s\n  %s\n", subjectOf(refusal.Finding), refusal.Reason)
		advise("  ", refusal.Advice)
	}
	advise("warns: ", adoption.Warnings)
	return text.String()
}
