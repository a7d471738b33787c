package survey

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"gcedrift/internal/drift"
	"gcedrift/internal/load/backend"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/environ"
	"gcedrift/internal/model/packed"
	"gcedrift/internal/model/parallel"
	"gcedrift/internal/resource/gce"
	"gcedrift/internal/resource/schema"
	"gcedrift/internal/terraform/byhand"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
	"gcedrift/internal/terraform/legacy"
	"gcedrift/internal/terraform/repo"
	"gcedrift/internal/terraform/terragrunt"
	"gcedrift/internal/terraform/tfcli"
	"gcedrift/statefile"
)

// Root is one workspace of one root module.
type Root struct {
	// Dir is as the user gave it.
	Dir    string
	Config *config.Config
	// State's objects have no Attributes. The entries of the analysis do.
	State    *statefile.State
	Analysis *drift.Analysis
	// StateOrigin says where the state was read.
	StateOrigin string
	// VarArgs give Terraform, run in the root, the same variables. UnitVarArgs are those that Terragrunt puts before them.
	VarArgs, UnitVarArgs []string
	// Environ is the environment, with what a unit adds to it.
	Environ []string
	// Workspaces are those of the backend, or nil if they were not listed.
	Workspaces []string
	// IsLegacy means that the root is compared as Terraform 0.11 and its provider would.
	IsLegacy bool

	rawState  packed.Document
	input     drift.Input
	providers []*eval.Provider
	// catalog also has the types that a snapshot is too old for.
	catalog  gce.Catalog
	holdings []holding
	location string
	others   *repo.Others
	// isStateLegacy means that Terraform 0.11 wrote the state, or some of it.
	isStateLegacy bool
	// workspaces are the root's other states by their locations, where those are cheap to read.
	workspaces map[string]workspace
	// unreadWorkspace is why the state of one of those could not be read.
	unreadWorkspace error
}

type workspace struct {
	name     string
	holdings []holding
}

func configOptions(at site, inputs Inputs) config.Options {
	options := config.Options{
		Dir: at.dir, Workspace: at.workspace, Environ: inputs.Environ, BackendConfig: inputs.BackendConfig,
		OpenTofu: strings.HasPrefix(filepath.Base(inputs.TerraformBin), "tofu"),
	}
	for _, variable := range inputs.Variables {
		options.Vars = append(options.Vars, variable)
	}
	if at.environment != nil {
		return at.environment.Options(options)
	}
	return options
}

// optionsOf is configOptions, and for a unit what Terragrunt makes of those.
func (s *Survey) optionsOf(ctx context.Context, at site, inputs Inputs) (config.Options, error) {
	options := configOptions(at, inputs)
	if !tfcli.IsUnit(at.dir) {
		return options, nil
	}
	if options.BackendConfig != nil {
		return options, fmt.Errorf("%s is a Terragrunt unit, which configures its own backend; leave out --backend-config", at.dir)
	}
	s.resolving <- struct{}{}
	defer func() { <-s.resolving }()
	return terragrunt.Resolve(ctx, options, inputs.TerraformBin)
}

func isNoRoot(err error) bool { return errors.Is(err, terragrunt.ErrNoRoot) }

// loadConfig has Terragrunt install the modules that a unit lacks, as nobody runs terraform init there by hand.
func (s *Survey) loadConfig(ctx context.Context, options config.Options) (*config.Config, error) {
	cfg, err := config.Load(options)
	if err != nil || cfg.Unit == nil || !lacksModule(cfg.Tree) {
		return cfg, err
	}
	if err := terragrunt.Init(ctx, cfg.Unit, s.inputs.TerraformBin, s.inputs.Environ); err != nil {
		return nil, err
	}
	return config.Load(options)
}

func lacksModule(node *config.Node) bool {
	return node.Module == nil || slices.ContainsFunc(slices.Collect(maps.Values(node.Children)), lacksModule)
}

func stateSource(root *config.Root, inputs Inputs) backend.Source {
	source := backend.Source{
		Dir: root.Dir, DataDir: root.DataDir, Workspace: root.Workspace,
		Type: root.Backend.Type, Settings: root.Backend.Settings, Config: root.Backend.Config,
		Override: inputs.State, Stdin: inputs.Stdin,
		TerraformBin: inputs.TerraformBin, OpenTofu: root.OpenTofu, Environ: inputs.Environ,
	}
	if root.Unit != nil {
		source.Unit = root.Unit.Dir
	}
	return source
}

// loadRoot returns no root, and no error, for one that a search should pass over.
func (s *Survey) loadRoot(ctx context.Context, at site) (*Root, error) {
	inputs, needs := s.inputs, s.needs
	options, err := s.optionsOf(ctx, at, inputs)
	if isNoRoot(err) && inputs.Recursive {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	inspected, err := config.Inspect(options)
	if err != nil {
		return nil, err
	}
	inputs.Environ = options.Environ
	root := &Root{Dir: at.dir, Environ: inputs.Environ}
	for i := range options.Vars {
		options.Vars[i].File = strings.ReplaceAll(options.Vars[i].File, "{workspace}", inspected.Workspace)
		root.VarArgs = append(root.VarArgs, varArg(inspected, options.Vars[i]))
	}
	if own := len(root.VarArgs) - len(inputs.Variables); options.Unit != nil {
		root.UnitVarArgs, root.VarArgs = root.VarArgs[:own], root.VarArgs[own:]
	}
	root.input.Environment = EnvironmentPlace(environ.List(inputs.Environ).Get)
	if err := root.setReleases(inspected, s.source); err != nil {
		return nil, err
	}
	source := stateSource(inspected, inputs)
	var group errgroup.Group
	var configErr error
	group.Go(func() error {
		configErr = s.configure(ctx, root, options)
		return nil
	})
	group.Go(func() error { return root.loadState(ctx, source) })
	if !inputs.Recursive && inputs.State == "" {
		group.Go(func() error {
			root.loadWorkspaces(ctx, source, needs)
			return nil
		})
	}
	err = group.Wait()
	switch {
	case errors.Is(err, backend.ErrNoState) && inputs.Recursive && at.environment == nil:
		return nil, nil
	case errors.Is(err, backend.ErrNoState) && needs.NoState:
		root.State, err = &statefile.State{}, nil
	case err == nil && inputs.Recursive && !needs.AnyProvider &&
		len(root.holdings) == 0 && !slices.ContainsFunc(root.State.Objects, isCompute):
		return nil, nil
	}
	if err == nil {
		configErr = s.fitToState(ctx, root, options, configErr)
	}
	if err = cmp.Or(configErr, err); err == nil && needs.Written != nil {
		root.input.Written = needs.Written(root.Config.Home(), root.State.Lineage)
	}
	return root, err
}

func (s *Survey) configure(ctx context.Context, r *Root, options config.Options) (err error) {
	if r.Config, err = s.loadConfig(ctx, options); err == nil {
		r.input.Config, r.providers = r.Config, eval.Providers(r.Config)
	}
	return err
}

func (r *Root) setReleases(inspected *config.Root, from *source) error {
	google, err := releaseOf(inspected, "google")
	if err != nil {
		return err
	}
	beta, err := releaseOf(inspected, "google-beta")
	r.catalog = google.Catalog
	google.Catalog, beta.Catalog = from.readable(google.Catalog), from.readable(beta.Catalog)
	r.input.Google, r.input.GoogleBeta = google, beta
	return err
}

// varArg spells a variable for Terraform, which looks for a file in the root only.
func varArg(root *config.Root, variable config.Var) string {
	if variable.File == "" {
		return "-var=" + variable.Assignment
	}
	if _, err := os.Stat(root.Abs(variable.File)); err == nil && !filepath.IsAbs(variable.File) {
		return "-var-file=" + variable.File
	}
	absolute, _ := filepath.Abs(variable.File) // A missing file fails when it is loaded.
	if top := repo.Top(root.Dir); top != "" && root.Unit == nil && config.IsWithin(absolute, top) {
		// A script then finds it in another checkout.
		return "-var-file=" + root.Rel(absolute)
	}
	return "-var-file=" + absolute
}

func isCompute(object statefile.Object) bool {
	return strings.HasPrefix(object.Type, "google_compute_")
}

func (r *Root) loadState(ctx context.Context, source backend.Source) error {
	data, origin, err := backend.Read(ctx, source)
	if r.StateOrigin, r.location = origin, source.Location(); err != nil {
		return err
	}
	return r.parseState(data, origin)
}

// parseState uses up data.
func (r *Root) parseState(data []byte, origin string) (err error) {
	if r.State, err = statefile.Parse(data); err == nil {
		r.rawState, r.isStateLegacy = packed.Long(data), legacy.IsState(data)
		r.input.State, err = entriesOf(r.State)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", origin, err)
	}
	r.holdings = holdingsOf(r.input.State, r.input.Google.Catalog)
	return nil
}

// RawState is the state as it was read, without its indentation. It is nil for a root that was never applied.
func (r *Root) RawState() []byte {
	if r.rawState == nil {
		return nil
	}
	return unindented(r.rawState.Bytes())
}

// unindented overwrites valid JSON, in which no string spans lines. jsontext's Compact would allocate thrice its size.
func unindented(data []byte) []byte {
	kept := data[:0]
	for line := range bytes.Lines(data) {
		kept = append(kept, bytes.TrimSpace(line)...)
	}
	return kept
}

// loadWorkspaces keeps another workspace's objects from passing for untracked.
// One that cannot be read matters only where an object is taken to be untracked.
func (r *Root) loadWorkspaces(ctx context.Context, source backend.Source, needs Needs) {
	own, isCheap := source.Workspace, slices.Contains([]string{"", "local", "gcs"}, source.Type)
	if isCheap || needs.Workspaces {
		r.Workspaces, _ = backend.Workspaces(ctx, source)
	}
	if !isCheap {
		return
	}
	r.workspaces = map[string]workspace{}
	for _, source.Workspace = range r.Workspaces {
		neighbour := Root{input: drift.Input{Google: r.input.Google}}
		if source.Workspace == own {
			continue
		}
		if err := neighbour.loadState(ctx, source); err == nil {
			r.workspaces[source.Location()] = workspace{source.Workspace, neighbour.holdings}
		} else if !errors.Is(err, backend.ErrNoState) {
			r.unreadWorkspace = fmt.Errorf("the workspace %q may hold objects that seem to be in no state: %s; "+
				"to leave other workspaces out, name this one's state with --state",
				source.Workspace, strings.TrimPrefix(err.Error(), source.Dir+string(filepath.Separator)))
		}
	}
}

// entriesOf takes the attributes from the state, which frees the text that was parsed.
func entriesOf(state *statefile.State) ([]*drift.Entry, error) {
	entries, paths := make([]*drift.Entry, len(state.Objects)), map[string]addr.Path{}
	var addresses addressReader
	attributes := packed.Alike(parallel.Map(state.Objects, func(object statefile.Object) []byte { return unindented(object.Attributes) }))
	for i, object := range state.Objects {
		state.Objects[i].Attributes = nil
		address, err := addresses.parse(object.Address)
		if err != nil {
			return nil, err
		}
		entries[i] = &drift.Entry{
			Addr: address, Provider: object.Provider, Tainted: object.Tainted, Deposed: object.Deposed != "", JSON: attributes[i],
		}
		for _, text := range object.SensitivePaths {
			if paths[text] == nil {
				if paths[text], err = addr.ParsePath(text); err != nil {
					// Hiding the whole attribute is the safe reading of an odd path.
					paths[text] = addr.Path{}.Attr(text[:strings.IndexAny(text+".", ".[")])
				}
			}
			entries[i].Sensitive = append(entries[i].Sensitive, paths[text])
		}
	}
	return entries, nil
}

// releases holds the catalog of each provider version, which roots share.
var releases sync.Map

func releaseOf(root *config.Root, provider string) (drift.Release, error) {
	locked := cmp.Or(root.ProviderVersion(provider), root.ProviderVersion("google"), root.ProviderVersion("google-beta"))
	if release, ok := releases.Load(locked); ok {
		return release.(drift.Release), nil
	}
	var release drift.Release
	if locked != "" {
		var err error
		if release.Version, err = schema.ParseVersion(locked); err != nil {
			return release, fmt.Errorf("%s: %w", filepath.Join(root.Dir, ".terraform.lock.hcl"), err)
		}
	}
	release.Catalog = gce.ForRelease(release.Version).KeepingProjectNumbers()
	releases.Store(locked, release)
	return release, nil
}

// EnvironmentPlace reads the provider's variables, in the provider's order.
func EnvironmentPlace(env func(string) string) schema.Place {
	return schema.Place{
		Project: cmp.Or(env("GOOGLE_PROJECT"), env("GOOGLE_CLOUD_PROJECT"), env("GCLOUD_PROJECT"), env("CLOUDSDK_CORE_PROJECT")),
		Region:  cmp.Or(env("GOOGLE_REGION"), env("GCLOUD_REGION"), env("CLOUDSDK_COMPUTE_REGION")),
		Zone:    cmp.Or(env("GOOGLE_ZONE"), env("GCLOUD_ZONE"), env("CLOUDSDK_COMPUTE_ZONE")),
	}
}

// ProviderVersion is the locked version of the Google provider, or "".
func (r *Root) ProviderVersion() string {
	return cmp.Or(r.Config.ProviderVersion("google"), r.Config.ProviderVersion("google-beta"))
}

// Problems say what of this root could not be evaluated or judged.
func (r *Root) Problems() []diag.Diagnostic {
	faults := r.Analysis.Evaluation.Problems
	// The check of an edit evaluates more than the analysis did.
	if refusal := r.Config.Refusal(); refusal != nil {
		faults = append(slices.Clip(faults), refusal)
	}
	var problems []diag.Diagnostic
	seen := map[string]bool{}
	for _, fault := range faults {
		problem := diag.New(diag.ConfigError, strings.TrimSuffix(fault.Summary+": "+fault.Detail, ": "))
		if at := fault.Subject; at != nil {
			path, line := r.Config.Line(*at)
			problem.Range = diag.Range{File: filepath.Join(r.Dir, r.Config.Rel(path)), Line: line}
		}
		if text := problem.String(); !seen[text] {
			seen[text], problems = true, append(problems, problem)
		}
	}
	if unread := r.Analysis.Unread; len(unread) > 0 {
		problems = append(problems, diag.New(diag.CloudUnread, describeUnread(unread)))
	}
	return append(problems, r.Analysis.Problems...)
}

func describeUnread(unread []addr.Instance) string {
	const most = 10
	var names []string
	for _, address := range unread[:min(len(unread), most)] {
		names = append(names, address.String())
	}
	if len(unread) > most {
		names = append(names, fmt.Sprintf("%d more", len(unread)-most))
	}
	return "not compared, since what could not be read may hold them: " + strings.Join(names, ", ")
}

func (r *Root) isSeeking() bool { return r.Analysis.Seeking }

func (r *Root) has(target addr.Target) bool {
	return slices.ContainsFunc(r.Analysis.Evaluation.Instances, func(i *eval.Instance) bool { return target.Contains(i.Addr) }) ||
		slices.ContainsFunc(r.input.State, func(entry *drift.Entry) bool { return target.Contains(entry.Addr) })
}

// Name tells a root from the others, as in "infra/prod" or "infra (staging)".
func (r *Root) Name() string {
	return rootName(r.Dir, cmp.Or(r.Config.Environment, r.Config.Workspace))
}

func (r *Root) failure(code diag.Code, err error) Failure {
	return Failure{Code: code, Dir: r.Dir, Workspace: r.Config.Workspace, Environment: r.Config.Environment, Err: err}
}

// ByHand says how a person runs Terraform on the root's state, from where gcedrift was run. program may be "".
func (r *Root) ByHand(program string) byhand.Terraform {
	cfg := r.Config
	hand := byhand.Terraform{Program: cmp.Or(program, "terraform"), Dir: r.Dir, IsUnit: cfg.Unit != nil, BackendConfig: cfg.Backend.Config}
	if hand.IsLegacy = r.IsLegacy; cfg.OpenTofu && program == "" {
		hand.Program = "tofu"
	}
	if cfg.Workspace != "default" || len(r.Workspaces) > 1 {
		hand.Workspace = cfg.Workspace
	}
	return hand
}

// Selection are the flags that give another gcedrift command the root's backend configuration. given is --backend-config.
func (r *Root) Selection(given []string) (flags []string) {
	if r.Config.Environment != "" && r.Config.Backend.Config != nil {
		flags = []string{"--environment", r.Config.Environment}
	}
	for _, setting := range given {
		flags = append(flags, "--backend-config", setting)
	}
	return flags
}

func rootName(dir, workspace string) string {
	if workspace == "default" {
		return filepath.ToSlash(dir)
	}
	return fmt.Sprintf("%s (%s)", filepath.ToSlash(dir), workspace)
}
