package journal

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gcedrift/internal/terraform/tfplan"
)

// Preview is a scratch copy of a root as it is. Terraform runs there without the backend, and so without its lock.
type Preview struct{ stage *stage }

// NewPreview copies the root and the State of a change that has no edits. Remove deletes the copy.
func NewPreview(ctx context.Context, change Change) (*Preview, error) {
	state, err := decode(change.scanned())
	if err != nil {
		return nil, err
	}
	s, err := newStage(ctx, change)
	if err != nil {
		return nil, err
	}
	if err := s.set(state, func(file File) []byte { return file.Before }); err != nil {
		s.Remove()
		return nil, err
	}
	return &Preview{s}, nil
}

// Remove deletes the copy.
func (p *Preview) Remove() { p.stage.Remove() }

// Schemas is the output of `terraform providers schema -json`.
func (p *Preview) Schemas(ctx context.Context) ([]byte, error) {
	data, err := p.stage.tool.ProviderSchemas(ctx)
	return data, p.original(err)
}

// Plan returns what a failed plan got as far as, if anything, beside its error.
// It tells refreshed of each resource that it reads.
func (p *Preview) Plan(ctx context.Context, refreshed func(), args ...string) (*tfplan.Plan, error) {
	dir, err := os.MkdirTemp("", "gcedrift-plan-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	file, tool := filepath.Join(dir, "plan"), p.stage.tool
	tool.Output = refreshCounter(refreshed)
	planErr := p.original(tool.Plan(ctx, file, slices.Concat(p.stage.vars, args)))
	if _, err := os.Stat(file); planErr != nil && err != nil {
		return nil, planErr
	}
	data, err := p.stage.tool.ShowJSON(ctx, file)
	if err != nil {
		return nil, errors.Join(planErr, p.original(err))
	}
	plan, err := tfplan.Read(data)
	if err != nil {
		return nil, errors.Join(planErr, fmt.Errorf("cannot read the plan: %w", err))
	}
	p.stage.takeCopyOut(plan.Changes)
	return plan, planErr
}

// takeCopyOut undoes the changes that come only from the place of the copy, as through abspath.
func (s *stage) takeCopyOut(changes []tfplan.Resource) {
	for i := range changes {
		setAfter(&changes[i].Change, json.RawMessage(s.Original(string(changes[i].Change.After))))
	}
}

func setAfter(change *tfplan.Change, after json.RawMessage) {
	if bytes.Equal(after, change.After) {
		return
	}
	change.After = after
	before, planned := tfplan.Value(change.Before), tfplan.Value(after)
	isChanged := func(name string) bool { return !bytes.Equal(before.Attr(name).JSON(), planned.Attr(name).JSON()) }
	if forcing := len(change.ReplacePaths); forcing > 0 {
		change.ReplacePaths = slices.DeleteFunc(change.ReplacePaths, func(path []json.RawMessage) bool {
			return len(path) > 0 && !isChanged(tfplan.Value(path[0]).Text())
		})
		if len(change.ReplacePaths) == 0 {
			change.Actions = []string{"update"}
		}
	}
	if strings.Join(change.Actions, " ") == "update" && !slices.ContainsFunc(planned.Keys(), isChanged) {
		change.Actions = []string{"no-op"}
	}
}

func (p *Preview) original(err error) error {
	if err == nil {
		return nil
	}
	return errors.New(p.stage.Original(err.Error()))
}

// refreshCounter reads Terraform's output, of which each line is one write.
type refreshCounter func()

func (c refreshCounter) Write(text []byte) (int, error) {
	for range bytes.Count(text, []byte(": Refreshing state...")) {
		c()
	}
	return len(text), nil
}
