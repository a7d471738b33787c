package reconcile

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/sergi/go-diff/diffmatchpatch"

	"gcedrift/internal/drift"
	"gcedrift/internal/fix/repair"
	"gcedrift/internal/fix/rewrite"
	"gcedrift/internal/load/survey"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/terraform/config"
)

// diffs gives the patch of one root, and the folder that its paths start from.
func (p *presenter) diffs(plan *repair.Plan) (string, []FileDiff) {
	base, files := p.startPatch(p.survey.Roots[0].Config, plan), []FileDiff{}
	for _, file := range plan.Files {
		files = append(files, p.fileDiff(base, file))
	}
	up, _ := filepath.Rel(p.workingDir, base) // base is at or above it.
	return filepath.ToSlash(up), files
}

// startPatch prepares fileDiff, and returns the folder that the paths start from: the
// working directory, or the nearest above it that holds every file, since git applies
// no path with "..". Nor does it follow links, so a patch names real files.
func (p *presenter) startPatch(cfg *config.Config, plan *repair.Plan) string {
	if len(plan.Files) > 0 {
		p.patch, p.messages = sidesOf(cfg, plan), nil
	}
	base := p.workingDir
	for _, file := range plan.Files {
		for !isWithin(base, config.RealPath(file.Path)) && filepath.Dir(base) != base {
			base = filepath.Dir(base)
		}
	}
	return base
}

func isWithin(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

func (p *presenter) fileDiff(base string, file rewrite.File) FileDiff {
	name, _ := filepath.Rel(base, config.RealPath(file.Path)) // The base holds every file.
	diff := unifiedDiff(filepath.ToSlash(name), file)
	// The search is for copies, and for what only the state or the cloud says is secret.
	masked := p.masker().Mask(p.patch.mask(file, diff))
	return FileDiff{Path: p.path(file.Path), Diff: masked, Masked: masked != diff}
}

func unifiedDiff(name string, file rewrite.File) string {
	from, to := "a/"+name, "b/"+name
	if file.Before == nil {
		from = "/dev/null"
	} else if file.After == nil {
		to = "/dev/null"
	}
	// The edits are in order and in range, so they cannot fail to apply.
	diff, _ := udiff.ToUnified(from, to, string(file.Before), lineEdits(string(file.Before), string(file.After)), udiff.DefaultContextLines)
	return diff
}

// lineEdits finds the fewest changed lines. udiff's own search gives up after
// a hundred, and shows the rest of the file as rewritten.
func lineEdits(before, after string) []udiff.Edit {
	// The other library gives each distinct line a code point, and panics without one.
	if strings.Count(before, "\n")+strings.Count(after, "\n") > 1_000_000 {
		return udiff.Lines(before, after)
	}
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0
	a, b, lines := differ.DiffLinesToRunes(before, after)
	var edits []udiff.Edit
	at := 0
	for _, part := range differ.DiffCharsToLines(diffBetweenAnchors(differ, a, b), lines) {
		if part.Type == diffmatchpatch.DiffInsert {
			edits = append(edits, udiff.Edit{Start: at, End: at, New: part.Text})
			continue
		}
		if part.Type == diffmatchpatch.DiffDelete {
			edits = append(edits, udiff.Edit{Start: at, End: at + len(part.Text)})
		}
		at += len(part.Text)
	}
	return edits
}

// longFile is how many lines make the search, which takes the square of the changes, worth dividing.
const longFile = 5000

// diffBetweenAnchors compares the stretches of a long file between the lines that
// each side has once. It does so only if those lines are in one order.
func diffBetweenAnchors(differ *diffmatchpatch.DiffMatchPatch, a, b []rune) (parts []diffmatchpatch.Diff) {
	inA, inB := anchorsOf(a, b), anchorsOf(b, a)
	if len(a) < longFile || !slices.EqualFunc(inA, inB, func(i, j int) bool { return a[i] == b[j] }) {
		return differ.DiffMainRunes(a, b, false)
	}
	inA, inB = append(inA, len(a)), append(inB, len(b))
	i, j := 0, 0
	for n := range inA {
		// The library appends to what it is given.
		parts = append(parts, differ.DiffMainRunes(slices.Clone(a[i:inA[n]]), slices.Clone(b[j:inB[n]]), false)...)
		i, j = inA[n], inB[n]
	}
	return parts
}

// anchorsOf lists where one side has the lines that both have once.
func anchorsOf(side, other []rune) (anchors []int) {
	counts := map[rune][2]int{}
	for n, lines := range [][]rune{side, other} {
		for _, line := range lines {
			count := counts[line]
			count[n]++
			counts[line] = count
		}
	}
	for i, line := range side {
		if counts[line] == [2]int{1, 1} {
			anchors = append(anchors, i)
		}
	}
	return anchors
}

// diffsByFinding adopts the root once, and gives each finding the hunks at the
// ends of its traces. An adoption for each finding would take quadratic time.
func (p *presenter) diffsByFinding(ctx context.Context, root *survey.Root, inputs Inputs) func(*drift.Finding) string {
	plan := makePlan(ctx, p.survey, root, inputs, repair.Options{Others: p.survey.Others(root, false)})
	base, hunks := p.startPatch(root.Config, plan), map[string][]hunk{}
	for _, file := range plan.Files {
		hunks[root.Config.Rel(file.Path)] = hunksOf(p.fileDiff(base, file).Diff)
	}
	edited := map[addr.Instance][]diag.Range{}
	for _, fix := range plan.Fixes {
		for _, trace := range fix.Traces {
			edited[fix.Addr] = append(edited[fix.Addr], trace.Ranges()...)
		}
	}
	return func(f *drift.Finding) string {
		var diff strings.Builder
		written := map[string]bool{}
		for _, at := range edited[f.Addr] {
			for _, h := range hunks[at.File] {
				for _, part := range []string{h.header, h.text} {
					if (at.Line == 0 || h.first <= at.Line && at.Line <= h.last) && !written[part] {
						written[part] = true
						diff.WriteString(part)
					}
				}
			}
		}
		return diff.String()
	}
}
