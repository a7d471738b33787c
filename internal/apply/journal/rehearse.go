package journal

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"gcedrift/internal/apply/scratch"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/stateop"
	"gcedrift/internal/terraform/tfcli"
	"gcedrift/internal/terraform/tfplan"
)

// Rehearse makes the change on a scratch copy and plans it there. It changes
// nothing. A plan that does too much is no error, but a Rehearsal that has not Passed.
func Rehearse(ctx context.Context, change Change) (*Rehearsal, error) {
	state, err := change.stateToRehearse(ctx)
	if err != nil {
		return nil, err
	}
	result, err := rehearse(ctx, change, state)
	return result.Rehearsal, err
}

func (c Change) scanned() []byte {
	if c.State == nil {
		return nil
	}
	return c.State()
}

func (c Change) stateToRehearse(ctx context.Context) (*pulled, error) {
	if state := c.scanned(); state != nil {
		return decode(state)
	}
	tool, err := c.root().reach(ctx)
	if err != nil {
		return nil, err
	}
	return c.pullUnmoved(ctx, tool)
}

// rehearsed is a rehearsal, and what it takes to make the change for real.
type rehearsed struct {
	*Rehearsal
	entries entrySet
	// baseline is the plan from before the change, as judged, if it was needed.
	baseline plan
}

// stage is a scratch copy and the Terraform that runs in it.
type stage struct {
	*scratch.Copy
	change Change
	tool   tfcli.Tool
	vars   []string
}

func rehearse(ctx context.Context, change Change, state *pulled) (rehearsed, error) {
	s, err := newStage(ctx, change)
	if err != nil {
		return rehearsed{}, err
	}
	defer s.Remove()
	result, err := s.run(ctx, state)
	if ctx.Err() != nil {
		return rehearsed{}, context.Cause(ctx)
	}
	if err != nil {
		return rehearsed{}, fmt.Errorf("the rehearsal on a scratch copy could not be run: %s", s.Original(err.Error()))
	}
	return result, nil
}

// withProviders has the providers installed where no terraform init by hand would have: for a
// unit, and for an environment in a checkout that is not initialised.
func (c Change) withProviders(ctx context.Context) (Change, error) {
	if _, err := os.Stat(filepath.Join(c.DataDir, "providers")); err == nil || (c.Unit == nil && c.BackendConfig == nil) {
		return c, nil
	}
	tool, err := c.root().reach(ctx)
	if err == nil && c.Unit != nil {
		return c, tool.Init(ctx)
	}
	c.DataDir = tool.DataDir
	return c, err
}

func newStage(ctx context.Context, change Change) (*stage, error) {
	change, err := change.withProviders(ctx)
	if err != nil {
		return nil, err
	}
	change = change.staged()
	root := change.root()
	bin, err := tfcli.Find(root.TerraformBin, root.isOpenTofu())
	if err != nil {
		return nil, err
	}
	tool := tfcli.Tool{Bin: bin, Workspace: root.Workspace, Environ: root.Environ}
	var files []string
	for _, input := range change.Inputs {
		files = append(files, root.inDir(input))
	}
	for _, file := range change.Files {
		files = append(files, file.Path)
	}
	mapVarFiles(change.VarArgs, func(path string) string {
		files = append(files, root.inDir(path))
		return path
	})
	copied, err := scratch.New(scratch.Root{Dir: root.Dir, DataDir: root.DataDir, Workspace: root.Workspace, Files: files})
	if err != nil {
		return nil, err
	}
	tool.Dir, tool.DataDir = copied.Path(root.Dir), copied.Path(root.DataDir)
	if tool.Environ == nil {
		tool.Environ = os.Environ()
	}
	// The copy's state is plain, and is the only one that it may use.
	tool.Environ = slices.DeleteFunc(slices.Clone(tool.Environ), func(entry string) bool {
		return strings.HasPrefix(entry, "TF_ENCRYPTION=") || (strings.HasPrefix(entry, "TF_CLI_ARGS") && strings.Contains(entry, "-state"))
	})
	vars := mapVarFiles(change.VarArgs, func(path string) string { return copied.Path(root.inDir(path)) })
	return &stage{copied, change, tool, vars}, nil
}

func mapVarFiles(args []string, convert func(path string) string) []string {
	mapped := slices.Clone(args)
	for i, arg := range args {
		if path, ok := strings.CutPrefix(arg, "-var-file="); ok {
			mapped[i] = "-var-file=" + convert(path)
		} else if i > 0 && args[i-1] == "-var-file" {
			mapped[i] = convert(arg)
		}
	}
	return mapped
}

func (s *stage) run(ctx context.Context, state *pulled) (rehearsed, error) {
	result := rehearsed{Rehearsal: &Rehearsal{}}
	var setErr error
	earlier := func(args ...string) func() plan {
		return sync.OnceValue(func() plan {
			if err := s.set(state, func(file File) []byte { return file.Before }); err != nil {
				setErr = err
				return nil
			}
			// prevent_destroy fails the very plans that an adoption is meant to empty.
			planned, err := runPlan(ctx, s.tool, slices.Concat(s.vars, args))
			if err != nil {
				result.Notes = []diag.Diagnostic{diag.New(diag.InexactRehearsal,
					"The plan from before the adoption ends in an error, so an unapplied edit of yours may be taken for its effect.")}
			}
			return planned
		})
	}
	before, edits := earlier(), earlier("-refresh=false")
	if s.change.Earlier != nil {
		before = sync.OnceValue(func() plan { return planOf(s.change.Earlier) })
	}
	if s.change.Installs {
		// Afterwards, the downloaded modules are gone from the copy.
		for _, action := range before() {
			if action.Plan == "replace" || action.Plan == "delete" {
				edits()
			}
		}
	}
	if err := s.set(state, func(file File) []byte { return file.After }); err != nil {
		return rehearsed{}, err
	}
	if s.change.Installs {
		if err := s.tool.InstallModules(ctx); err != nil {
			return rehearsed{}, err
		}
	}
	changed, err := s.runSteps(ctx, state)
	if err != nil {
		return rehearsed{}, err
	}
	if result.Planned, err = plannedChanges(ctx, s.tool, s.vars); err != nil {
		return rehearsed{}, err
	}
	s.takeCopyOut(result.Planned)
	after := planOf(result.Planned)
	result.entries = state.changesIn(changed, addressesOf(s.change.Steps))
	result.Actions = s.change.judge(after, func() plan {
		if result.baseline == nil {
			result.baseline = s.change.judgeEarlier(before(), after, edits)
		}
		return result.baseline
	})
	return result, setErr
}

func (s *stage) set(state *pulled, content func(File) []byte) error {
	for _, file := range s.change.Files {
		if err := s.SetFile(file.Path, content(file)); err != nil {
			return err
		}
	}
	return s.SetState(state.data)
}

func (s *stage) runSteps(ctx context.Context, state *pulled) (*pulled, error) {
	early, rebindings, late := s.change.phases()
	state, err := s.edit(state, early)
	for _, rebinding := range rebindings {
		if err == nil {
			state, err = s.rebind(ctx, state, rebinding)
		}
	}
	if err != nil {
		return nil, err
	}
	return s.edit(state, late)
}

func (s *stage) edit(state *pulled, steps []stateop.Step) (*pulled, error) {
	if len(steps) == 0 {
		return state, nil
	}
	entries, err := state.edited(steps)
	if err != nil {
		return nil, err
	}
	return s.put(state, entries)
}

func (s *stage) put(state *pulled, entries entrySet) (*pulled, error) {
	data, err := state.with(entries)
	if err == nil {
		err = s.SetState(data)
	}
	if err != nil {
		return nil, err
	}
	return decode(data)
}

func (s *stage) rebind(ctx context.Context, state *pulled, rebinding Rebinding) (*pulled, error) {
	todo, err := state.todo(rebinding)
	if err == nil && todo.Remove {
		state, err = s.put(state, entrySet{rebinding.Address: nil})
	}
	if err != nil || !todo.Import {
		return state, err
	}
	if err := s.tool.Import(ctx, rebinding.Address, rebinding.To, s.vars); err != nil {
		return nil, err
	}
	data, err := os.ReadFile(s.StatePath())
	if err != nil {
		return nil, err
	}
	return decode(data)
}

// runPlan returns what a failed plan got as far as, beside its error.
func runPlan(ctx context.Context, tool tfcli.Tool, args []string) (plan, error) {
	changes, err := plannedChanges(ctx, tool, args)
	return planOf(changes), err
}

func plannedChanges(ctx context.Context, tool tfcli.Tool, args []string) ([]tfplan.Resource, error) {
	dir, err := os.MkdirTemp("", "gcedrift-plan-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	file := filepath.Join(dir, "plan")
	// The first flag beats one in TF_CLI_ARGS_plan, which would hide all drift.
	planErr := tool.Plan(ctx, file, append([]string{"-refresh=true"}, args...))
	if _, err := os.Stat(file); errors.Is(err, os.ErrNotExist) && planErr != nil {
		return nil, planErr
	}
	changes, err := tool.ResourceChanges(ctx, file)
	if planErr != nil {
		err = planErr
	}
	return changes, err
}
