package harm

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"gcedrift/internal/testing/testbed"
)

// reachesOther is the fault that repositories are drawn to find.
const reachesOther Kind = "changes another reader's plan or state"

const (
	otherPlans  figure = "Plans of other readers"
	sharedEdits figure = "Adoptions that edit a file which another reader reads"
)

// checkout is a repository being played: one of its readers drifts and is adopted, and then all are planned.
type checkout struct {
	*repository
	// run is used for its story and its judges. Its scenario has only an id.
	*run
	own *reader
}

// HuntRepositories plays scenarios of several readers, and returns their results in order.
func HuntRepositories(t *testing.T, options Options) (results []Result) {
	var all []*checkout
	for n := range options.Scenarios {
		if r := generateRepository(options.Seed, n); len(options.Only) == 0 || slices.Contains(options.Only, r.id) {
			all = append(all, &checkout{repository: r, run: &run{scenario: &scenario{id: r.id}, Result: Result{ID: r.id, counts: map[figure]int{}}}})
			all[len(all)-1].Provider = providers[n/batchSize%len(providers)]
		}
	}
	inBatches(t, all, func(c *checkout) *Result { return &c.Result }, func(t *testing.T, batch []*checkout) {
		playRepositories(t, options, batch)
	})
	for _, c := range all {
		results = append(results, c.Result)
	}
	return results
}

func playRepositories(t testing.TB, options Options, checkouts []*checkout) {
	bed := testbed.New(t, testbed.Options{Provider: checkouts[0].Provider})
	if options.Binary != "" {
		bed.Setenv("TESTBED_GCEDRIFT", options.Binary)
	}
	j := joint{bed.In("joint"), t, keeper(options.Keep)}
	for _, c := range checkouts {
		// Outside git, gcedrift looks at a root's siblings, which must not be other scenarios.
		c.t, c.keep, c.bed, c.turn = t, j.keep, bed.In(c.id+"/checkout"), new(turn)
		c.write()
	}
	for id, built := range j.onReaders(checkouts, "apply", "-auto-approve") {
		if problem := built.firstError(); problem != "" {
			t.Fatalf("%s could not be built: %s", id, problem)
		}
	}
	j.scatterReaders(checkouts)
	checkouts = slices.DeleteFunc(slices.Clone(checkouts), func(c *checkout) bool { return !c.adopt() })
	planned := j.onReaders(checkouts, "plan")
	for _, c := range checkouts {
		c.judgeReaders(cmp.Or(planned[c.id], new(outcome)))
	}
}

func (c *checkout) write() {
	c.bed.Write(c.files)
	for name, target := range c.links {
		must(c.t, os.Symlink(target, c.bed.Path(name)))
	}
	if c.isGit {
		c.bed.Write(map[string]string{".git/HEAD": "ref: refs/heads/main\n"})
	}
}

func initArguments(one *reader) []string {
	if one.backendPath == "" {
		return []string{"init"}
	}
	return []string{"init", "-backend-config=path=" + one.backendPath}
}

// adopt changes one reader's objects and adopts that. It reports whether any file changed.
func (c *checkout) adopt() bool {
	c.own = oneOf(c.dice, c.readers...)
	c.operator = &operator{dice: c.dice, sim: c.bed.Sim, project: c.project()}
	c.operator.track(parseState(c.bed.Read(c.own.statePath())))
	c.tell("%s in %s, of %d readers: %s", c.own.name, c.own.dir, len(c.readers), c.operator.disturb(oneOf(c.dice, 1, 1, 2, 3), nil))
	flags := slices.Clone(c.own.flags)
	for _, flag := range []option[[]string]{
		{weight: 20, value: []string{"--remove-deleted"}}, {weight: 15, value: []string{"--partial"}},
		{weight: 5, value: []string{"--import-blocks"}}, {weight: 12, value: []string{"--unmanaged"}},
	} {
		if c.chance(flag.weight) {
			flags = append(flags, flag.value...)
		}
	}
	if slices.Contains(flags, "--unmanaged") {
		c.operator.create("zones/"+zones[0]+"/disks", "scratch", fields{"sizeGb": 10})
	}
	root, script := c.bed.In(c.own.dir), c.bed.Path("../adopt.sh")
	// The checkout is initialised for any of the root's states.
	last := oneOf(c.dice, slices.DeleteFunc(slices.Clone(c.readers), func(one *reader) bool { return one.dir != c.own.dir })...)
	root.Terraform(initArguments(last)...)

	before := c.bed.Files()
	c.save("before", before)
	done, whole := &c.turn.adoption, c.bed
	c.bed = root
	done.exit = c.gcedrift("adopt", append([]string{"--format", "json", "--write", "--script", script}, flags...), done)
	c.bed, c.turn.adoptFlags = whole, flags
	if done.exit == 0 {
		if result := root.Run(root.Command("sh", script)); result.Exit != 0 {
			done.scriptError = fmt.Sprintf("exit %d: %s", result.Exit, result.Stderr)
		}
	}
	after := c.bed.Files()
	c.save("after", after)
	done.changedFiles = !maps.Equal(before, after)
	done.before, done.after = parseState(before[c.own.statePath()]).bindings(), parseState(after[c.own.statePath()]).bindings()
	c.judgeAdoption()
	c.judgeStates(before, after)
	return done.changedFiles
}

func (c *checkout) judgeStates(before, after map[string]string) {
	isShared := false
	for _, one := range c.readers {
		if one == c.own {
			continue
		}
		if before[one.statePath()] != after[one.statePath()] {
			c.blame(reachesOther, "the state of "+one.name+" has changed")
		}
		for _, held := range parseState(after[one.statePath()]).bindings() {
			isTaken := func(b binding) bool { return b.id == held.id }
			isImported := func(text string) bool { return importBlock.MatchString(text) && strings.Contains(text, held.id+`"`) }
			if slices.ContainsFunc(c.turn.adoption.after, isTaken) || slices.ContainsFunc(slices.Collect(maps.Values(after)), isImported) {
				c.blame(wrongObject, held.id+" belongs to "+one.name)
			}
		}
		for name, text := range after {
			isRead := strings.HasPrefix(name, one.dir+"/") || (strings.HasPrefix(name, sharedModule) && strings.Contains(c.texts()[one.dir+"/main.tf"], sharedModule))
			isShared = isShared || (before[name] != text && strings.HasSuffix(name, ".tf") && isRead)
		}
	}
	if isShared {
		c.count(sharedEdits)
	}
}

// judgeReaders wants every other reader's plan to be as empty as it was, and a whole adoption to destroy nothing.
func (c *checkout) judgeReaders(together *outcome) {
	if problem := together.firstError(); problem != "" {
		c.blame(planFails, problem)
		return
	}
	files := c.texts()
	for _, one := range c.readers {
		plan := &outcome{actions: map[string]testbed.Action{}}
		for address, action := range together.actions {
			if within, isOwn := strings.CutPrefix(address, "module."+c.callOf(one)+"."); isOwn {
				plan.actions[within] = action
			}
		}
		if hasImportBlock(files, one) {
			plan = c.planAlone(one)
		}
		c.tell("  plan of %s: %s", one.name, plan)
		if one != c.own {
			if c.count(otherPlans); len(plan.actions) > 0 || plan.firstError() != "" {
				c.blame(reachesOther, one.name+": "+plan.String())
			}
		} else if c.turn.adoption.whole(c.turn.adoptFlags) {
			c.turn.asked, c.turn.planned = new(outcome), new(outcome)
			c.judgePlan(plan, new(outcome))
		}
	}
}

// planAlone plans a reader in its own root. An import counts as a change of any but the adopted one.
func (c *checkout) planAlone(one *reader) *outcome {
	root := c.bed.In(one.dir)
	root.Setenv("TF_DATA_DIR", c.bed.Path("../"+one.name))
	root.Setenv("TF_WORKSPACE", one.workspace)
	root.Terraform(initArguments(one)...)
	args := []string{"plan", "-json"}
	for _, file := range one.varFiles {
		args = append(args, "-var-file="+file)
	}
	output, plan := root.TryTerraform(args...).Stdout, &outcome{actions: map[string]testbed.Action{}, planErrors: map[string]string{}}
	byID, _ := readEvents(output, false)
	for _, part := range byID {
		maps.Copy(plan.actions, part.actions)
		maps.Copy(plan.planErrors, part.planErrors)
	}
	if one != c.own && strings.Contains(output, `"importing"`) {
		plan.actions["an import"] = testbed.Create
	}
	return plan
}
