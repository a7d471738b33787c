package rewrite

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
	"gcedrift/internal/terraform/piecewise"
)

// folding makes a configuration plainer and changes no value. It takes exceptions out,
// and searches for the edits that bring the values back, as an adoption of them all at once would.
type folding struct {
	// request has the configuration so far, and no goals.
	request Request
	files   map[string][]byte
	// wanted picks the exceptions to work on.
	wanted func(exception) bool
	// isTidy rules out a new value for an output, and allows a change of no more than order or form.
	isTidy bool
	// attempts is how many are left. Each evaluates the root a few times.
	attempts int
	// traces, if set, is told of the search behind an attempt that is taken.
	traces func(stripped *config.Config, found *solution)
}

// verdict is what came of an attempt.
type verdict int

const (
	failed verdict = iota
	// unchanged means that the same exceptions are needed again.
	unchanged
	taken
)

func (f *folding) exceptions() []exception {
	return slices.DeleteFunc(exceptionsIn(f.request.Config), func(e exception) bool { return !f.wanted(e) })
}

// run tries all exceptions together, and each alone only if some stand in the way.
func (f *folding) run() {
	all := f.exceptions()
	if len(all) == 0 || f.attempt(all, false) != failed {
		return
	}
	f.attempt(all, true)
	for i := 0; len(all) > 1 && i < len(all) && f.attempts > 0; i++ {
		if all = f.exceptions(); i >= len(all) {
			break
		}
		result := f.attempt(all[i:i+1], false)
		if result == failed && all[i].store != "" {
			result = f.attempt(all[i:i+1], true)
		}
		if result == taken && len(f.exceptions()) < len(all) {
			i--
		}
	}
}

func (f *folding) attempt(chosen []exception, keepsStores bool) verdict {
	f.attempts--
	now := f.request
	files, stripped, err := strip(now, chosen, keepsStores)
	if err != nil {
		return failed
	}
	again := Request{Config: stripped, Resolver: freeze(now.Resolver, now.Before), Others: now.Others}
	again.Before = eval.Evaluate(stripped, again.Resolver)
	var ok bool
	if again.Goals, ok = goalsToward(again.Before, now.Before); !ok || len(newProblems(now.Before.Problems, again.Before.Problems)) > 0 {
		return failed
	}
	found := &solution{}
	if len(again.Goals) > 0 {
		again.References = referencesFor(again.Goals, now.Before, now.References)
		found = solve(again, budgetFor(len(again.Before.Instances)))
	}
	found.files = overlaid(files, found.files)
	maps.DeleteFunc(found.files, func(path string, content []byte) bool {
		before, _ := now.Config.Read(path) // A new file is empty.
		return bytes.Equal(before, content)
	})
	if len(found.files) == 0 {
		return unchanged
	}
	if !f.accepts(found, again.Goals) || !f.isBetter(found, chosen, keepsStores) {
		return failed
	}
	if f.traces != nil {
		f.traces(stripped, found)
	}
	f.request.Config, f.request.Before, f.files = found.config, found.after, overlaid(f.files, found.files)
	return taken
}

func (f *folding) accepts(found *solution, goals []Goal) bool {
	before := f.request.Before
	for _, outcome := range found.outcomes {
		if outcome.Refusal != nil || outcome.Unverified != "" {
			return false
		}
	}
	if !found.passes(f.request) || !plansAlike(before, found.after) || (f.isTidy && len(changedOutputs(before, found.after)) > 0) {
		return false
	}
	// A value that is the same today must also follow the same resources, and one that is unknown can only be judged by that.
	w, isWired := wiring{}, true
	for _, g := range slices.Concat(goals, unknownArguments(before)) {
		w.cut(before.Instance(g.Addr), found.after.Instance(g.Addr), g.Changes, func(_ addr.Path, lost []wire) {
			isWired = isWired && !slices.ContainsFunc(lost, wire.isResource)
		})
	}
	return isWired
}

func unknownArguments(evaluation *eval.Result) (goals []Goal) {
	for _, instance := range evaluation.Instances {
		for name, value := range instance.Args {
			if !value.IsWhollyKnown() {
				goals = append(goals, Goal{Addr: instance.Addr, Changes: []Change{{Op: Set, Path: addr.Path{}.Attr(name)}}})
			}
		}
	}
	return goals
}

// isBetter holds for fewer exceptions or less text. No comment of the user's may go.
func (f *folding) isBetter(found *solution, chosen []exception, keepsStores bool) bool {
	before := f.request.Config
	var was, now weight
	for path, content := range found.files {
		earlier, _ := before.Read(path) // A new file is empty.
		was.add(path, earlier)
		now.add(path, content)
	}
	earlier := exceptionsIn(before)
	switch {
	case now.comments < was.comments:
		return false
	case len(exceptionsIn(found.config)) < len(earlier):
		return true
	case !keepsStores && (!f.isTidy || slices.ContainsFunc(chosen, func(e exception) bool { return e.isGuess })):
		// An adoption moves no table that stays, which would only lengthen its diff.
		return false
	}
	// What one adoption of them all would write is the form to have, unless only the first release's spelling differs.
	isUnnoted := func(e exception) bool { return strings.HasPrefix(e.store, "local.") && e.note.text == "" }
	return now.size < was.size || (f.isTidy && !keepsStores && len(chosen) == len(earlier) && !slices.ContainsFunc(chosen, isUnnoted))
}

// weight is how much there is to read in some files.
type weight struct {
	// size leaves out space and comments; comments, the notes.
	size, comments int
}

func (w *weight) add(path string, content []byte) {
	if !strings.HasSuffix(path, ".tf") && !strings.HasSuffix(path, ".tofu") && !strings.HasSuffix(path, ".tfvars") {
		w.size += len(bytes.Join(bytes.Fields(content), nil))
		return
	}
	for _, token := range piecewise.Lex(content) {
		if token.Type != hclsyntax.TokenComment {
			w.size += len(bytes.TrimSpace(token.In(content)))
		} else if len(bytes.TrimSpace(notePattern.ReplaceAll(token.In(content), nil))) > 0 {
			w.comments++
		}
	}
}

// attemptsInAdoption keeps folding a small part of an adoption's work.
const attemptsInAdoption = 24

// foldTouched folds the exceptions of the arguments that an adoption edits, if earlier ones have left any
// or it has made a better place for its own.
func (s *solution) foldTouched(request Request) {
	names := map[string]bool{}
	for _, g := range request.Goals {
		for _, trace := range s.outcomes[g.Addr].Traces {
			for _, text := range append(slices.Clip(trace.hops), trace.argument) {
				names[lastName(text)] = s.outcomes[g.Addr].Refusal == nil || names[lastName(text)]
			}
		}
	}
	f := &folding{request: request, files: s.files, attempts: attemptsInAdoption}
	f.request.Config, f.request.Before, f.request.Goals, f.request.Settled = s.config, s.after, nil, nil
	f.traces = func(stripped *config.Config, found *solution) {
		s.pins = append(s.pins, found.pins...)
		for address, outcome := range found.outcomes {
			for _, trace := range outcome.Traces {
				s.retrace(address, trace.movedTo(stripped, request.Config))
			}
		}
	}
	earlier := exceptionsIn(request.Config)
	if s.copiesDefault {
		earlier = exceptionsIn(s.config)
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		f.wanted = func(e exception) bool {
			return strings.Contains("_"+strings.ReplaceAll(e.subject, " ", "_")+"_", "_"+name+"_")
		}
		if names[name] && len(s.files) > 0 && f.attempts > 0 && slices.ContainsFunc(earlier, f.wanted) {
			f.run()
		}
	}
	s.files, s.config, s.after = f.files, f.request.Config, f.request.Before
}

// lastName is the argument in a path or a reference, as in boot_disk[0].source or labels["env"].
func lastName(path string) string {
	if at := strings.Index(path, `["`); at >= 0 {
		path = path[:at]
	}
	name, _, _ := strings.Cut(path[strings.LastIndex(path, ".")+1:], "[")
	return name
}

// movedTo gives a trace through one form of the files the lines of another.
func (t Trace) movedTo(from, to *config.Config) Trace {
	for _, at := range []*location{&t.end, &t.exception} {
		before, _ := from.Read(from.Abs(at.file)) // What is no file has no lines.
		after, _ := to.Read(to.Abs(at.file))
		line := at.line
		for _, edit := range udiff.Lines(string(before), string(after)) {
			if bytes.Count(before[:edit.End], []byte("\n")) < line {
				at.line += strings.Count(edit.New, "\n") - bytes.Count(before[edit.Start:edit.End], []byte("\n"))
			}
		}
	}
	return t
}
