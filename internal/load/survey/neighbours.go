package survey

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"gcedrift/internal/drift"
	"gcedrift/internal/load/backend"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/repo"
	"gcedrift/internal/terraform/tfcli"
)

// neighbours is what the repository's other states hold. They are read only
// once an object is about to be taken for one that no state has.
type neighbours struct {
	sync.Mutex
	// isRead is set by the first reading, and isThorough by one that also ran Terraform and Terragrunt.
	isRead, isThorough bool
	// seen holds the locations of the states.
	seen     map[string]bool
	holdings []holding
	// unread are the roots whose states could not be read; skipped, those that would take a program to.
	unread, skipped []string
}

const (
	statesAtOnce   = 32
	cheapStateWait = 30 * time.Second
)

// index is that of the repository around a root.
func (s *Survey) index(root *Root) *repo.Index {
	home := root.Config.Home()
	key := repo.Top(home)
	if key == "" {
		key = filepath.Dir(home)
	}
	if s.indexes[key] == nil {
		s.indexes[key] = repo.Read(home)
	}
	return s.indexes[key]
}

// Others are the other readers of a root's files. assumesWorkspaces takes a backend that was not listed to have some.
func (s *Survey) Others(root *Root, assumesWorkspaces bool) *repo.Others {
	if root.others == nil {
		root.others = s.index(root).OthersThan(repo.Run{
			Config: root.Config, Workspaces: root.Workspaces,
			MayHaveWorkspaces: len(root.Workspaces) > 1 || (assumesWorkspaces && root.Workspaces == nil && root.Config.Backend.Type != ""),
			Resolve: func(dir string) (config.Options, error) {
				return s.optionsOf(s.source.ctx, site{dir: dir}, s.plainInputs())
			},
		})
	}
	return root.others
}

// plainInputs are those for a root other than the one that the flags are meant for.
func (s *Survey) plainInputs() Inputs {
	return Inputs{TerraformBin: s.inputs.TerraformBin, Environ: s.inputs.Environ}
}

// mayBind reports whether some address may be bound to an object that its state does not have.
func (s *Survey) mayBind() bool {
	return slices.ContainsFunc(s.Roots, func(root *Root) bool {
		return slices.ContainsFunc(root.Analysis.Findings, func(f *drift.Finding) bool {
			return f.MayHaveMoved || (f.Kind == drift.Conflict && f.Comparison == nil) ||
				(f.Match != nil && (f.Entry == nil || f.Match.ID != f.Match.FormerID))
		})
	})
}

// readNeighbours reports whether it has learnt anything that bears on an analysis.
func (s *Survey) readNeighbours(isThorough bool) bool {
	n := &s.neighbours
	if n.isThorough || (n.isRead && !isThorough) {
		return false
	}
	if !n.isRead {
		n.seen = map[string]bool{}
		for _, root := range s.Roots {
			n.seen[root.location] = true
			for location := range root.workspaces {
				n.seen[location] = true
			}
		}
	}
	n.isRead, n.isThorough, n.skipped = true, isThorough, nil
	known, isListed := len(n.holdings)+len(n.unread), map[string]bool{}
	var reading errgroup.Group
	reading.SetLimit(statesAtOnce)
	for _, root := range s.Roots {
		// A scanned unit has one state, and --state does not say which of a root's it is.
		isListed[root.Config.Home()] = root.Config.Unit != nil || s.inputs.State != ""
	}
	for _, index := range s.allIndexes() {
		for _, dir := range index.Neighbours() {
			if !isListed[dir] {
				isListed[dir] = true
				reading.Go(func() error {
					s.readStatesIn(index, dir)
					return nil
				})
			}
		}
	}
	_ = reading.Wait() // Each failure is noted.
	slices.Sort(n.unread)
	slices.Sort(n.skipped)
	return len(n.holdings)+len(n.unread) > known
}

func (s *Survey) allIndexes() (indexes []*repo.Index) {
	for _, root := range s.Roots {
		indexes = including(indexes, s.index(root))
	}
	return indexes
}

func (s *Survey) readStatesIn(index *repo.Index, dir string) {
	n, name := &s.neighbours, s.Roots[0].Config.Rel(dir)
	note := func(names *[]string) {
		n.Lock()
		defer n.Unlock()
		if index.NamesGoogle(dir) {
			*names = including(*names, name)
		}
	}
	if tfcli.IsUnit(dir) && !n.isThorough {
		note(&n.skipped)
		return
	}
	sources, err := s.statesOf(index, dir)
	for _, source := range sources {
		if !source.IsCheap() && !n.isThorough {
			note(&n.skipped)
		} else {
			err = errors.Join(err, s.readWorkspacesOf(source))
		}
	}
	if err != nil {
		note(&n.unread)
	}
}

// statesOf lists where a root may keep states: as its environments say, or else as it is initialised and as its backend files suggest.
func (s *Survey) statesOf(index *repo.Index, dir string) (sources []backend.Source, err error) {
	inputs := s.plainInputs()
	if !tfcli.IsUnit(dir) && !index.HasBackend(dir) {
		return []backend.Source{{Dir: dir}}, nil
	}
	declared, err := repo.Environments(dir)
	sites := []site{{dir: dir}}
	if len(declared) > 0 {
		sites = nil
	}
	for _, file := range repo.BackendFiles(dir) {
		declared = append(declared, repo.Environment{BackendConfig: []string{file}})
	}
	for i := range declared {
		sites = append(sites, site{dir: dir, environment: &declared[i]})
	}
	for _, at := range sites {
		options, failure := s.optionsOf(s.source.ctx, at, inputs)
		var root *config.Root
		if failure == nil {
			root, failure = config.Inspect(options)
		}
		switch {
		case isNoRoot(failure):
		case failure != nil:
			err = errors.Join(err, failure)
		case len(sites) == 1 || at.environment != nil || stateSource(root, inputs).IsCheap():
			inputs.Environ = options.Environ
			sources = append(sources, stateSource(root, inputs))
		}
	}
	// A local backend that is given its path by -backend-config leaves its states in the root.
	loose, _ := filepath.Glob(filepath.Join(dir, "*.tfstate"))
	for _, file := range loose {
		sources = append(sources, backend.Source{Dir: dir, Settings: map[string]string{"path": file}})
	}
	return sources, err
}

func (s *Survey) readWorkspacesOf(source backend.Source) (err error) {
	ctx, n := s.source.ctx, &s.neighbours
	if source.IsCheap() {
		var cancel func()
		ctx, cancel = context.WithTimeout(ctx, cheapStateWait)
		defer cancel()
	}
	workspaces, err := backend.Workspaces(ctx, source)
	for _, source.Workspace = range workspaces {
		n.Lock()
		isSeen := n.seen[source.Location()]
		n.seen[source.Location()] = true
		n.Unlock()
		if !isSeen {
			err = errors.Join(err, s.readNeighbour(ctx, source))
		}
	}
	return err
}

func (s *Survey) readNeighbour(ctx context.Context, source backend.Source) error {
	data, origin, err := backend.Read(ctx, source)
	isNamed := func(project string) bool { return bytes.Contains(data, []byte(project)) }
	if errors.Is(err, backend.ErrNoState) || (err == nil && !slices.ContainsFunc(projectsOf(s.source.demands), isNamed)) {
		return nil
	}
	neighbour := Root{input: drift.Input{Google: s.Roots[0].input.Google}}
	if err == nil {
		err = neighbour.parseState(data, origin)
	}
	if err != nil {
		return err
	}
	s.neighbours.Lock()
	defer s.neighbours.Unlock()
	for _, root := range s.Roots {
		if neighbour.State.Lineage == root.State.Lineage {
			// A backup, or a copy of the checkout, is no rival at the addresses that it shares.
			neighbour.holdings = slices.DeleteFunc(neighbour.holdings, func(held holding) bool { return root.Analysis.Forecast(held.entry) != nil })
		}
	}
	s.neighbours.holdings = append(s.neighbours.holdings, neighbour.holdings...)
	return nil
}

// unreadState completes "the state of ...", for the states that may hold any object. It is "" if there are none.
func (n *neighbours) unreadState() string { return diag.List(n.unread) }

// caveat says which states may hold what is listed as unmanaged, or is "".
func (n *neighbours) caveat() string {
	if names := slices.Concat(n.unread, n.skipped); len(names) > 0 {
		return fmt.Sprintf("the state of %s was not read, and may hold objects that seem to be unmanaged", diag.List(names))
	}
	return ""
}
