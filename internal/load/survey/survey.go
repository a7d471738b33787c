// Package survey reads roots, their states and the cloud, and compares them.
// It is all the input of a command. What follows it is pure, and runs under Settle.
package survey

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"gcedrift/internal/drift"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/terraform/repo"
	"gcedrift/internal/terraform/tfcli"
)

// Inputs say what to read. They are reconcile.Inputs, which documents them.
type Inputs struct {
	Dirs          []string
	Recursive     bool
	Variables     []struct{ Assignment, File string }
	Workspace     string
	Environment   string
	BackendConfig []string
	State         string
	Stdin         io.Reader
	Inventory     string
	Targets       []string
	Matches       map[string]string
	Projects      []string
	TerraformBin  string
	Environ       []string
	Progress      func(activity string)
}

// Needs are what a command wants beyond the comparison.
type Needs struct {
	// Unmanaged lists untracked objects. With targets, there are none.
	Unmanaged bool
	// History reads Compute's operations.
	History bool
	// Everything reads the whole inventory even when there are targets.
	Everything bool
	// Inventory keeps the objects as they were listed, for Survey.Inventory.
	Inventory bool
	// Workspaces lists a root's workspaces even where that takes Terraform.
	Workspaces bool
	// NoState takes a root that was never applied as having an empty state.
	NoState bool
	// One refuses a root that has several environments, unless the inputs choose one.
	One bool
	// AnyProvider keeps the roots of a search that have no Compute resource.
	AnyProvider bool
	// Written, if set, tells what earlier adoptions in a folder have written for a state.
	Written func(dir, lineage string) map[string]string
	// Loaded, if set, is given the roots before the cloud is read.
	Loaded func([]*Root)
}

// Survey is everything that was read and compared.
type Survey struct {
	// Roots are those that could be loaded; Failures, the others.
	Roots    []*Root
	Failures []Failure
	// Gaps say what could not be read of the cloud.
	Gaps []string
	// Unchecked is what else could not be read. It makes no result incomplete.
	Unchecked []Unchecked
	Unmanaged []drift.UnmanagedObject
	// Disputes are the objects that two entries both hold.
	Disputes []Dispute

	inputs     Inputs
	needs      Needs
	selection  selection
	source     *source
	claims     *claims
	neighbours neighbours
	ahead      ahead
	// indexes are by the top of a repository, or else by the folder above a root.
	indexes map[string]*repo.Index
	// resolving limits how many units Terragrunt works on at once.
	resolving chan struct{}
	// searched means that Unmanaged was looked for.
	searched bool
}

// Failure is a root that could not be loaded.
type Failure struct {
	Code                        diag.Code
	Dir, Workspace, Environment string
	Err                         error
}

// Run surveys every root. It fails only on bad inputs, or if no root loads.
func Run(ctx context.Context, inputs Inputs, needs Needs) (*Survey, error) {
	s, err := load(ctx, inputs, needs)
	if err != nil {
		return nil, err
	}
	defer s.ahead.release()
	s.readAndCompare()
	if err := ctx.Err(); errors.Is(err, context.Canceled) {
		return nil, errors.New("interrupted")
	}
	if err := s.refuseNewerStates(); err != nil {
		return nil, err
	}
	if err := s.refuseForeignVariables(); err != nil {
		return nil, err
	}
	s.conclude()
	// The search for unmanaged objects may have asked something too.
	return Settle(s, func() *Survey { return s }), nil
}

// load reads the roots and their states.
func load(ctx context.Context, inputs Inputs, needs Needs) (*Survey, error) {
	if inputs.Environ == nil {
		inputs.Environ = os.Environ()
	}
	if inputs.Progress == nil {
		inputs.Progress = func(string) {}
	}
	selection, err := parseSelection(inputs)
	if err != nil {
		return nil, err
	}
	s := &Survey{inputs: inputs, needs: needs, selection: selection, indexes: map[string]*repo.Index{}}
	s.resolving = make(chan struct{}, 2*runtime.GOMAXPROCS(0))
	if s.source, err = newSource(ctx, inputs); err != nil {
		return nil, err
	}
	s.source.keepsLists = needs.Inventory
	return s, s.loadRoots(ctx)
}

func (s *Survey) readAndCompare() {
	demands := s.demands()
	if s.needs.History {
		s.startHistory(demands)
	}
	first := wholeSoon
	if len(s.selection.targets) > 0 && !s.needs.Everything && s.inputs.Inventory == "" {
		first = narrow
	}
	s.ahead.prepareRoots(s.Roots)
	s.source.read(demands, first)
	s.ahead.work.Wait()
	s.ahead.prepareObjects(s.source.index)
	s.foresee()
	s.compare()
	// What is missing from its place, or configured in a further project, is known only now.
	numbers := len(s.source.projectIDs)
	s.source.demands = s.demands()
	isWider := len(s.source.demands) > len(demands) || len(s.source.projectIDs) > numbers
	if isWider || (first == narrow && slices.ContainsFunc(s.Roots, (*Root).isSeeking)) {
		s.source.read(s.source.demands, whole)
		s.foresee()
		s.compare()
	}
	if !s.needs.Inventory {
		s.askHistory()
	}
	hasNeighbours := s.mayBind() && s.readNeighbours(true)
	if s.readOperationsOfReplaced() || hasNeighbours {
		s.compare()
	}
}

// compare analyses every root, and again as long as that asks something new that can be read.
func (s *Survey) compare() {
	s.analyse()
	for s.source.fetch(s.source.index.Missing()) {
		s.analyse()
	}
}

// conclude works out what takes the analyses of all roots.
func (s *Survey) conclude() {
	// A state that could not be read may hold any object.
	allStatesRead := s.checkWorkspaces() && len(s.Failures) == 0
	s.Disputes = s.claims.disputes(s.Roots)
	if s.searched = s.needs.Unmanaged && len(s.selection.targets) == 0 && allStatesRead; s.searched {
		s.Unmanaged = drift.ListUnmanaged(s.analyses(), projectsOf(s.source.demands))
		// Only a command that would import them waits for Terraform or Terragrunt.
		if len(s.Unmanaged) > 0 && s.readNeighbours(s.needs.NoState) {
			s.compare()
			s.Unmanaged = drift.ListUnmanaged(s.analyses(), projectsOf(s.source.demands))
		}
	}
	s.noteGaps()
}

func (s *Survey) noteGaps() {
	s.Gaps, s.Unchecked = s.source.gaps(), s.source.failedLookups()
	if s.searched {
		s.Unchecked = append(s.Unchecked, s.source.unsearched(s.Roots[0].catalog)...)
	}
	if caveat := s.neighbours.caveat(); caveat != "" && len(s.Unmanaged) > 0 {
		s.Unchecked = append(s.Unchecked, Unchecked{Reason: caveat})
	}
}

// ErrOneRoot is for a command that was given several.
var ErrOneRoot = errors.New("this works on one root at a time")

// One surveys a single root, for the commands that change or describe one.
func One(ctx context.Context, inputs Inputs, needs Needs) (*Survey, *Root, error) {
	if len(inputs.Dirs) > 1 || inputs.Recursive {
		return nil, nil, ErrOneRoot
	}
	needs.One = true
	s, err := Run(ctx, inputs, needs)
	if err != nil {
		return nil, nil, err
	}
	return s, s.Roots[0], nil
}

func (s *Survey) loadRoots(ctx context.Context) error {
	inputs := s.inputs
	inputs.Progress("reading configuration and state")
	sites, failures := findSites(ctx, inputs)
	switch {
	case len(sites) > 1 && inputs.State != "":
		return errors.New("--state names one state, so it goes with one root")
	case len(sites) > 1 && s.needs.One:
		return fmt.Errorf("%s has several environments; choose one with --environment: %s", sites[0].dir, environmentsOf(sites))
	}
	roots, errs := s.loadAll(ctx, sites)
	for i, at := range sites {
		if errs[i] != nil {
			failures = append(failures, at.failure(errs[i]))
		} else if roots[i] != nil {
			s.Roots = append(s.Roots, roots[i])
		}
	}
	s.Failures = failures
	switch {
	case len(s.Roots) > 0:
		if s.needs.Loaded != nil {
			s.needs.Loaded(s.Roots)
		}
		return nil
	case len(failures) == 0:
		return fmt.Errorf("found no root with Compute Engine resources and a state below %s", strings.Join(dirsOf(inputs), ", "))
	default:
		return joined(failures)
	}
}

func (s *Survey) loadAll(ctx context.Context, sites []site) ([]*Root, []error) {
	roots, errs := make([]*Root, len(sites)), make([]error, len(sites))
	var group errgroup.Group
	var loaded atomic.Int32
	// Reading a state mostly waits for its backend.
	group.SetLimit(4 * runtime.GOMAXPROCS(0))
	for i, at := range sites {
		group.Go(func() error {
			if roots[i], errs[i] = s.loadRoot(ctx, at); len(sites) > 1 {
				s.inputs.Progress(fmt.Sprintf("reading configuration and state: %d of %d", loaded.Add(1), len(sites)))
			}
			return nil
		})
	}
	_ = group.Wait() // Errors are kept root by root.
	for i, at := range sites {
		// Terragrunt may have been at work in its cache for a unit that depends on it.
		if errs[i] != nil && len(sites) > 1 && tfcli.IsUnit(at.dir) {
			roots[i], errs[i] = s.loadRoot(ctx, at)
		}
	}
	return roots, errs
}

// joined tells once of an error that several workspaces share.
func joined(failures []Failure) error {
	var all []error
	for _, failure := range failures {
		if !slices.ContainsFunc(all, func(err error) bool { return err.Error() == failure.Err.Error() }) {
			all = append(all, failure.Err)
		}
	}
	return errors.Join(all...)
}

func (s *Survey) analyse() {
	claims, matches := newClaims(s.Roots, s.neighbours.holdings, s.source.index), map[addr.Instance]string{}
	for address, id := range s.selection.matches {
		matches[address] = s.source.index.Canonical(id)
	}
	s.claims = claims
	for i, root := range s.Roots {
		s.inputs.Progress(fmt.Sprintf("comparing root %d of %d", i+1, len(s.Roots)))
		in := root.input
		in.Cloud, in.Targets, in.Matches = s.source.index, s.selection.targets, matches
		in.OwnedElsewhere = func(id string) bool { return claims.isHeldOutside(root, id) }
		in.UnreadState = s.neighbours.unreadState()
		// Two analyses of a large root would not fit the memory.
		root.Analysis = nil
		root.Analysis = drift.Analyse(in)
	}
	for _, target := range s.selection.targets {
		if !slices.ContainsFunc(s.Roots, func(root *Root) bool { return root.has(target) }) {
			problem := diag.Newf(diag.BadSelection, "--target %s names nothing in the configuration or the state", target)
			s.Roots[0].Analysis.Problems = append(s.Roots[0].Analysis.Problems, problem)
		}
	}
}

func (s *Survey) analyses() []*drift.Analysis {
	analyses := make([]*drift.Analysis, len(s.Roots))
	for i, root := range s.Roots {
		analyses[i] = root.Analysis
	}
	return analyses
}

// Secrets lists the secrets of every root.
func (s *Survey) Secrets() []string {
	var secrets []string
	for _, root := range s.Roots {
		secrets = append(append(secrets, root.Analysis.Secrets()...), root.credentials()...)
	}
	return secrets
}

// Problems say what could not be read or judged, for a survey of one root.
func (s *Survey) Problems() (problems []diag.Diagnostic) {
	for _, gap := range s.Gaps {
		problems = append(problems, diag.New(diag.CloudUnread, gap))
	}
	return append(problems, s.Roots[0].Problems()...)
}

// selection is the parsed --target and --match flags.
type selection struct {
	targets []addr.Target
	matches map[addr.Instance]string
}

func parseSelection(inputs Inputs) (selection, error) {
	parsed := selection{matches: map[addr.Instance]string{}}
	for _, text := range inputs.Targets {
		target, err := addr.ParseTarget(text)
		if err != nil {
			return parsed, fmt.Errorf("--target: %w", err)
		}
		parsed.targets = append(parsed.targets, target)
	}
	for text, id := range inputs.Matches {
		address, err := addr.Parse(text)
		if err != nil {
			return parsed, fmt.Errorf("--match: %w", err)
		}
		parsed.matches[address] = id
	}
	return parsed, nil
}
