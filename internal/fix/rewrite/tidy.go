package rewrite

import (
	"bytes"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
	"gcedrift/internal/terraform/repo"
)

// DeclarationsFile takes the blocks of adopted objects, and import, moved and removed blocks.
const DeclarationsFile = "adopted.tf"

// These are the formats of the comment above a removed block.
const (
	RenamedComment = "The block is now named %s, since Terraform imports only to a new address."
	RetypedComment = "The block is now a %s."
)

// TidyRequest is the input to Tidy.
type TidyRequest struct {
	Config *config.Config
	// Before is Config, evaluated with Resolver.
	Before   *eval.Result
	Resolver eval.Resolver
	Others   *repo.Others
	// State is the run's own. OtherStates gives the root's others, and fails if one cannot be read.
	State       State
	OtherStates func() ([]State, error)
}

// State gives the provider of each address, as the state spells it.
type State map[addr.Instance]string

// Tidied is a set of edits that change no value.
type Tidied struct {
	Files []File
	// Steps say what the edits do, and Warnings what stays and why.
	Steps    []string
	Warnings []diag.Diagnostic
}

// Tidy takes out what adoptions have added and nothing needs any more.
func Tidy(request TidyRequest) *Tidied {
	f := &folding{
		request: Request{Config: request.Config, Before: request.Before, Resolver: request.Resolver, Others: request.Others},
		wanted:  func(exception) bool { return true }, isTidy: true, attempts: budgetFor(len(request.Before.Instances)).limit,
	}
	tidied := &Tidied{}
	tidied.dropBlocks(f, request)
	f.run()
	if f.attempts <= 0 {
		tidied.Warnings = append(tidied.Warnings, diag.New(diag.SearchLimit, "not every exception was tried alone; run tidy again after --write"))
	}
	tidied.Steps = append(tidied.Steps, describeFolds(request.Config, f.request.Config, len(tidied.Steps) == 0 && len(f.files) > 0)...)
	result := (&solution{files: f.files, config: f.request.Config, after: f.request.Before}).result(Request{
		Config: request.Config, Before: request.Before, Others: request.Others,
	})
	tidied.Files, tidied.Warnings = result.Files, append(tidied.Warnings, result.Warnings...)
	if len(tidied.Files) > 0 {
		_, warnings := CheckOthers(request.Others, f.request.Config)
		tidied.Warnings = append(tidied.Warnings, warnings...)
	}
	return tidied
}

func describeFolds(before, after *config.Config, hasEdits bool) (steps []string) {
	left := map[string]int{}
	key := func(e exception) string { return e.dir + " " + e.String() }
	for _, e := range exceptionsIn(after) {
		left[key(e)]++
	}
	for _, e := range exceptionsIn(before) {
		if left[key(e)]--; left[key(e)] < 0 {
			steps = append(steps, fmt.Sprintf("%s: %s goes", before.Rel(e.file), e))
		}
	}
	if len(steps) == 0 && hasEdits {
		return []string{"the exceptions that stay keep only the values that differ, in one order"}
	}
	return steps
}

var copiedProvider = regexp.MustCompile(`(^|_)without_`)

// dropBlocks removes the import, moved and removed blocks that every state has applied, and the provider copies that nothing uses.
func (t *Tidied) dropBlocks(f *folding, request TidyRequest) {
	cfg := request.Config
	d := newDraft(newRootFiles(cfg, request.Others))
	var steps []string
	nodes := ownModules(cfg)
	for _, dir := range slices.Sorted(maps.Keys(nodes)) {
		for _, block := range nodes[dir].Module.Blocks {
			isNeeded := neededBy(d, request, nodes[dir], block)
			if isNeeded == nil || block.Syntax == nil {
				continue
			}
			where := fmt.Sprintf("%s: the %s block", d.files.line(block.Header), block.Type)
			if why := d.againstDropping(request, nodes[dir], block, isNeeded); why != "" {
				t.Warnings = append(t.Warnings, diag.New(diag.InUse, where+" stays, since "+why))
				continue
			}
			d.editor(block.Header.Filename).RemoveBlock(block.Syntax)
			steps = append(steps, where+" goes, as no state needs it")
		}
	}
	files, err := d.finish()
	for path, content := range files {
		if files[path] = withoutStrayComments(content); len(bytes.TrimSpace(files[path])) == 0 {
			files[path] = nil
		}
	}
	if found := (&solution{files: files}); err == nil && len(files) > 0 && found.passes(f.request) {
		f.request.Config, f.request.Before, f.files, t.Steps = found.config, found.after, files, steps
	}
}

// strayComment matches one of those comments, and the start of its block if that is still there.
var strayComment = regexp.MustCompile(`(?m)^# (` +
	strings.ReplaceAll(regexp.QuoteMeta(RenamedComment)+"|"+regexp.QuoteMeta(RetypedComment), "%s", `\S+`) + `)(\r?\n)*(removed )?`)

func withoutStrayComments(content []byte) []byte {
	tidied := strayComment.ReplaceAllFunc(content, func(match []byte) []byte {
		if bytes.HasSuffix(match, []byte("removed ")) {
			return match
		}
		return nil
	})
	if len(tidied) < len(content) {
		return finalBlanks.ReplaceAll(tidied, []byte("$1"))
	}
	return content
}

var finalBlanks = regexp.MustCompile(`(\r?\n)(\r?\n)+\z`)

// neededBy is nil for a block that is not adopt's. Otherwise it tells whether a state, this run's or another, still needs the block.
func neededBy(d *draft, request TidyRequest, node *config.Node, block *config.Block) func(state State, isOwn bool) bool {
	isDeclared := node.Parent == nil && block.Header.Filename == d.config.Abs(DeclarationsFile)
	alias, _ := block.Text("alias")
	switch {
	case block.Type == "provider" && copiedProvider.MatchString(alias) && len(node.Module.Mentions()[block.Labels[0]+"."+alias]) == 0:
		return func(state State, _ bool) bool {
			return slices.ContainsFunc(slices.Collect(maps.Values(state)), func(provider string) bool { return strings.HasSuffix(provider, "]."+alias) })
		}
	case block.Type == "import" && isDeclared && block.Expr("to") != nil:
		to, err := addr.Parse(d.files.source(block.Expr("to")))
		imports := func(evaluation *eval.Result) bool { _, does := evaluation.Imports[to]; return does }
		inOthers := block.Expr("for_each") == nil || !imports(request.Before) ||
			slices.ContainsFunc(d.policy.Siblings, func(other *repo.Reader) bool { return other.Config == nil || imports(other.Before()) })
		return func(state State, isOwn bool) bool {
			_, has := state[to]
			return err != nil || (!has && ((isOwn && imports(request.Before)) || (!isOwn && inOthers)))
		}
	case (block.Type == "moved" || block.Type == "removed") && block.Expr("from") != nil && (isDeclared || isCountMove(d, node, block)):
		from, err := addr.Parse(d.files.source(block.Expr("from")))
		return func(state State, _ bool) bool {
			return err != nil || slices.ContainsFunc(slices.Collect(maps.Keys(state)), func(held addr.Instance) bool {
				if !isDeclared {
					return held.Type == from.Type && held.Name == from.Name && held.Key.IsZero()
				}
				return held == from || (block.Type == "removed" && held.Block() == from.Block())
			})
		}
	}
	return nil
}

// isCountMove holds for the moved block that goes with a count from MakeOptional.
func isCountMove(d *draft, node *config.Node, block *config.Block) bool {
	from := d.files.source(block.Expr("from"))
	kind, name, _ := strings.Cut(from, ".")
	count := node.Module.Named("resource", kind, name).Expr("count")
	if block.Expr("to") == nil || d.files.source(block.Expr("to")) != from+"[0]" || count == nil || len(count.Variables()) != 1 {
		return false
	}
	description, _ := node.Module.Variable(strings.TrimPrefix(referenceText(count.Variables()[0]), "var.")).Text("description")
	return addedVariable.MatchString(description)
}

func (d *draft) againstDropping(request TidyRequest, node *config.Node, block *config.Block, isNeeded func(State, bool) bool) string {
	if isNeeded(request.State, true) {
		return "this state has not applied it"
	}
	if d.policy.IsShared(block.Header.Filename) || len(request.Others.Readers([]string{block.Header.Filename})) > len(d.policy.Siblings) ||
		d.policy.generator(block.Header.Filename) != "" || (node.Parent != nil && !config.IsWithin(node.Module.Dir, d.config.Dir)) {
		return "other roots may read its file, and their states were not read"
	}
	others, err := request.OtherStates()
	if err != nil {
		return "another state of this root could not be read: " + err.Error()
	}
	if slices.ContainsFunc(others, func(state State) bool { return isNeeded(state, false) }) {
		return "another state of this root has not applied it"
	}
	return d.unreadSibling(len(others))
}

// unreadSibling speaks of a variable file whose state has not been found.
func (d *draft) unreadSibling(states int) string {
	if len(d.policy.Siblings) > states && slices.ContainsFunc(d.policy.Siblings, func(other *repo.Reader) bool { return other.IsGuess }) {
		return "the state of " + d.policy.Siblings[0].Name + " was not found; declare the environments in .gcedrift.hcl"
	}
	return ""
}
