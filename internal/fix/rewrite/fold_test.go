package rewrite

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
	"pgregory.net/rapid"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
)

// checkout is a root on disk, and the adoptions that it has had.
type checkout struct {
	t       *rapid.T
	options config.Options
	earlier [][]File
}

func newCheckout(t *rapid.T, base string, files map[string]string) *checkout {
	dir, _ := os.MkdirTemp(base, "")
	c := &checkout{t: t, options: config.Options{Dir: filepath.Join(dir, "root")}}
	for name, text := range files {
		writeFile(t, filepath.Join(c.options.Dir, name), text)
	}
	return c
}

func (c *checkout) adopt(goals []Goal) *Result {
	cfg, before := evaluate(c.t, c.options)
	result := Plan(Request{
		Config: cfg, Others: othersThan(cfg), Before: before, Resolver: applied{}, Goals: goals,
		Earlier: func() [][]File { return c.earlier },
	})
	for _, g := range goals {
		if refusal := result.Outcomes[g.Addr].Refusal; refusal != nil {
			c.t.Fatalf("%s %v: %+v", g.Addr, g.Changes, refusal)
		}
	}
	saveFiles(c.t, result.Files)
	c.earlier = slices.Insert(c.earlier, 0, result.Files)
	return result
}

func saveFiles(t failer, files []File) {
	for _, file := range files {
		if writeFile(t, file.Path, string(file.After)); file.After == nil && os.Remove(file.Path) != nil {
			t.Fatalf("%s stays", file.Path)
		}
	}
}

func tidy(t failer, options config.Options) *Tidied {
	cfg, before := evaluate(t, options)
	state := State{}
	for _, instance := range before.Instances {
		state[instance.Addr] = "google"
	}
	return Tidy(TidyRequest{
		Config: cfg, Before: before, Resolver: applied{}, Others: othersThan(cfg),
		State: state, OtherStates: func() ([]State, error) { return nil, nil },
	})
}

func (c *checkout) text() (text string) {
	cfg, _ := evaluate(c.t, c.options)
	for _, path := range cfg.Files() {
		text += fmt.Sprintf("-- %s --\n%s", cfg.Rel(path), cfg.File(path).Bytes)
	}
	return text
}

func (c *checkout) expect(want, why string) {
	if got := c.text(); got != want {
		c.t.Fatalf("%s:\n%s", why, udiff.Unified("want", "got", want, got))
	}
}

// drawGoals changes some instances, most of them alike, as one operator's day would.
func drawGoals(t *rapid.T, before *eval.Result) (goals []Goal) {
	at := func(name string) addr.Path { return addr.Path{}.Attr(name) }
	changes := []Change{
		{Set, at("hostname"), cty.StringVal("new-x")}, {Set, at("hostname"), cty.StringVal("other")},
		{Set, at("labels").Entry("k1"), cty.StringVal("new")}, {Set, at("labels").Entry("owner"), cty.StringVal("ops")},
		{AddElement, at("tags"), cty.StringVal("new")}, {RemoveElement, at("tags"), cty.StringVal("t1")},
		{Op: Unset, Path: at("labels").Entry("k1")},
	}
	usual := rapid.SampledFrom(changes).Draw(t, "usual")
	for _, instance := range before.Instances {
		change := usual
		switch roll := rapid.IntRange(0, 5).Draw(t, "roll"); {
		case instance.Addr.Type == "terraform_data" || roll == 5:
			continue
		case roll == 4:
			change = rapid.SampledFrom(changes).Draw(t, "change")
		}
		_, hasTag := facts(instance)["tag t1"]
		_, hasLabel := facts(instance)["label k1"]
		if (change.Op != RemoveElement || hasTag) && (change.Op != Unset || hasLabel) {
			goals = append(goals, Goal{Addr: instance.Addr, Changes: []Change{change}})
		}
	}
	slices.SortFunc(goals, func(a, b Goal) int { return addr.Compare(a.Addr, b.Addr) })
	return goals
}

func TestAChangeTakenBackRestoresTheBytes(t *testing.T) {
	base := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		c := newCheckout(t, base, drawFiles(t))
		original := c.text()
		_, before := evaluate(t, c.options)
		var goals []Goal
		for _, instance := range before.Instances {
			if instance.Addr.Type != "terraform_data" && rapid.Bool().Draw(t, "drifts") {
				// A disk that is attached again comes last, which is a change of its own.
				isFirstOfSeveral := func(c Change) bool { return c.Op == RemoveBlock && strings.Contains(facts(instance)["disks"], "\x00") }
				goals = append(goals, Goal{Addr: instance.Addr, Changes: slices.DeleteFunc(drawDrift(t, facts(instance)), isFirstOfSeveral)})
			}
		}
		back, _ := goalsToward(c.adopt(goals).After, before)
		c.adopt(back)
		c.expect(original, "the change is taken back, and the files are not")
	})
}

func TestBatchesAndTidyGiveWhatOneAdoptionDoes(t *testing.T) {
	base := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		files := drawFiles(t)
		// In other files, a new line is aligned with the one that happens to be above it.
		for name, text := range files {
			files[name] = string(hclwrite.Format([]byte(text)))
		}
		once, batches := newCheckout(t, base, files), newCheckout(t, base, files)
		_, before := evaluate(t, once.options)
		goals := drawGoals(t, before)
		once.adopt(goals)
		var first, second []Goal
		for _, g := range goals {
			if rapid.Bool().Draw(t, "first") {
				first = append(first, g)
			} else {
				second = append(second, g)
			}
		}
		batches.adopt(first)
		batches.adopt(second)
		saveFiles(t, tidy(t, batches.options).Files)
		batches.expect(once.text(), "batches and tidy differ from one adoption")
		if again := tidy(t, batches.options); len(again.Files) > 0 {
			t.Fatalf("a second tidy edits again:\n%s", again.Files[0].After)
		}
	})
}

// Whether a variable reaches a value is found here by changing it, not by tracing.
func TestEveryVariableStillReachesOrIsNamed(t *testing.T) {
	base, written := t.TempDir(), regexp.MustCompile(`(default\s*=\s*)".*"( +# keep 1)`)
	reached := func(c *checkout) map[string]bool {
		cfg, now := evaluate(c.t, c.options)
		edits, found := map[string][]byte{}, map[string]bool{}
		for _, path := range cfg.Files() {
			// A module's default may give way to an argument of its call; the variable still reaches the value.
			if edits[path] = cfg.File(path).Bytes; filepath.Dir(path) == cfg.Dir {
				edits[path] = written.ReplaceAll(edits[path], []byte(`${1}"probe"$2`))
			}
			edits[path] = regexp.MustCompile(`(?m)^(  text += )".*"$`).ReplaceAll(edits[path], []byte(`${1}"probe"`))
		}
		probed, _ := cfg.With(edits)
		for _, instance := range eval.Evaluate(probed, applied{}).Instances {
			was := facts(now.Instance(instance.Addr))
			for fact, value := range facts(instance) {
				found[instance.Addr.String()+" "+fact] = value != was[fact]
			}
		}
		maps.DeleteFunc(found, func(_ string, differs bool) bool { return !differs })
		return found
	}
	rapid.Check(t, func(t *rapid.T) {
		c := newCheckout(t, base, drawFiles(t))
		_, before := evaluate(t, c.options)
		was, warned := reached(c), ""
		for _, warning := range c.adopt(drawGoals(t, before)).Warnings {
			warned += warning.Summary + "\n"
		}
		now := reached(c)
		for fact := range was {
			address, argument, _ := strings.Cut(fact, " ")
			named := regexp.MustCompile(`\.text\b.* no longer reaches ` + strings.Fields(argument)[0] + `.*(` + regexp.QuoteMeta(address) + `| more)`)
			if !now[fact] && !named.MatchString(warned) {
				t.Fatalf("%s is cut off, and the warnings are:\n%s%s", fact, warned, c.text())
			}
		}
	})
}
