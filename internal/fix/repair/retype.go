package repair

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/drift"
	"gcedrift/internal/fix/rewrite"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/stateop"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
)

// A disk that has become regional, or zonal, keeps its address through every check, and is
// compared as its new type. Its arguments are fitted to that type first, and its address changes last.

// retyped lists the cases that change their type, one list a block.
func (a *attempt) retyped() (blocks [][]Case) {
	at := map[*config.Block]int{}
	for _, c := range a.cases {
		if a.bindings[c.Addr].Type == "" {
			continue
		}
		block := c.Finding.Instance.Body().Block
		if _, isNoted := at[block]; !isNoted {
			at[block], blocks = len(blocks), append(blocks, nil)
		}
		blocks[at[block]] = append(blocks[at[block]], c)
	}
	return blocks
}

func (a *attempt) refuseRetyping(cases []Case, why error) {
	for _, c := range cases {
		binding := a.bindings[c.Addr]
		a.refuse(refuse(c, diag.NoEdit, fmt.Sprintf("its block would have to become a %s, but %v", binding.Type, why), diag.Advice{
			Text: fmt.Sprintf("do not apply: give it a %s block of its own and have its readers name that; "+
				"then take this address out with terraform state rm, and adopt again, which imports %s", binding.Type, binding.ID),
		}))
	}
}

// rescope returns the configuration with those arguments fitted.
func (a *attempt) rescope(cfg *config.Config) *config.Config {
	blocks := a.retyped()
	if len(blocks) == 0 {
		return cfg
	}
	// New blocks may have shifted the text.
	evaluation := a.scan.Evaluation
	if cfg != a.scan.Input().Config {
		evaluation = eval.Evaluate(cfg, a.scan.Resolver())
	}
	var rescopings []rewrite.Rescoping
	for _, cases := range blocks {
		if err := a.whyNotRetyped(cases); err != nil {
			a.refuseRetyping(cases, err)
		}
		rescopings = append(rescopings, a.rescoping(cases, evaluation.Instance(cases[0].Addr)))
	}
	files, faults := rewrite.Rescope(cfg, a.options.Others, rescopings)
	edited, err := cfg.With(contentsOf(files))
	for i, fault := range faults {
		if fault != nil {
			a.refuseRetyping(blocks[i], fault)
		} else if err != nil {
			a.refuseRetyping(blocks[i], err)
		}
	}
	a.declared = layered(a.declared, files)
	return edited
}

func (a *attempt) whyNotRetyped(cases []Case) error {
	first, newType := cases[0].Finding, a.bindings[cases[0].Addr].Type
	if first.Instance.Body().Scope.Node().Module.Named("resource", newType, first.Addr.Name) != nil {
		return fmt.Errorf("%s.%s is declared already", newType, first.Addr.Name)
	}
	for _, s := range a.scan.Resources {
		switch {
		case s.Addr.Block() == first.Addr.Block() && (a.bindings[s.Addr].Type == "" || s.IsDeposed()):
			return fmt.Errorf("%s shares that block, and stays as it is", s.Addr)
		case s.Addr.Type == newType && s.Addr.Name == first.Addr.Name && s.Addr.Module == first.Addr.Module:
			return fmt.Errorf("the state has %s already", s.Addr)
		}
	}
	return nil
}

func (a *attempt) rescoping(cases []Case, instance *eval.Instance) rewrite.Rescoping {
	t := cases[0].Finding.Counterpart()
	r := rewrite.Rescoping{
		Instance: instance, Place: map[string]cty.Value{},
		Has:     func(path string) bool { return hasArgument(t.Fields, path) },
		Renamed: map[string]string{"kms_key_self_link": "kms_key_name", "kms_key_name": "kms_key_self_link"},
	}
	// What differs among the instances is left to the search for edits, as drift.
	shared := func(of func(*drift.Finding) value.Value) value.Value {
		first := of(cases[0].Finding)
		if slices.ContainsFunc(cases, func(c Case) bool { return !value.Equal(first, of(c.Finding)) }) {
			return value.Null
		}
		return first
	}
	r.Zone = shared(func(f *drift.Finding) value.Value {
		return value.String(cloud.ParseID(f.Type.Owner(f.ID)).Place)
	}).Text()
	zones := shared(func(f *drift.Finding) value.Value {
		return a.scan.Input().Cloud.Get(a.bindings[f.Addr].ID).Attr("replicaZones").MapStrings(cloud.Name)
	})
	if zones.Len() > 0 && t.Part == nil {
		r.Place["replica_zones"] = value.ToCty(zones, eval.AfterApply)
	}
	place := cloud.ParseID(t.Owner(a.bindings[cases[0].Addr].ID)).Place
	if t.Scope == "zones" || place != cases[0].Finding.Defaults().Region {
		r.Place[t.ScopeAttribute()] = cty.StringVal(place)
	}
	return r
}

func hasArgument(fields []schema.Field, path string) bool {
	name, rest, isNested := strings.Cut(path, ".")
	field := schema.Find(fields, name)
	return field != nil && (!isNested || hasArgument(field.Fields, rest))
}

// retype gives the blocks their new type, and has their objects imported there. writeSteps does so with blocks.
func (a *attempt) retype() {
	blocks := a.retyped()
	if len(blocks) == 0 {
		return
	}
	var renamings []rewrite.Renaming
	renamed := map[addr.Instance]addr.Instance{}
	for _, cases := range blocks {
		first := cases[0].Addr
		r := rewrite.Renaming{Instance: a.final.Resource(first).Instance, Name: first.Name, Type: a.bindings[first].Type}
		for _, c := range cases {
			to := c.Addr
			to.Type = r.Type
			r.Rebound, renamed[c.Addr] = append(r.Rebound, c.Addr), to
		}
		renamings = append(renamings, r)
		a.warnOfDropped(cases[0].Finding)
	}
	if a.scan.Input().Config.Environment == "" {
		a.warn(diag.SharedConfig, "if these files also serve a state that gcedrift cannot see, as through -backend-config, "+
			"its next apply replaces the disks whose type changes")
	}
	for i, fix := range a.plan.Fixes {
		if to, isRetyped := renamed[fix.Addr]; isRetyped {
			a.plan.Fixes[i].Refactorings = append(a.plan.Fixes[i].Refactorings, fmt.Sprintf("its block becomes %s, and what reads it follows", to.Block()))
		}
	}
	if a.options.Declarative {
		return
	}
	files, faults := rewrite.Rename(a.rewritten.Config, a.options.Others, renamings)
	edited, err := a.rewritten.Config.With(contentsOf(files))
	for i, fault := range faults {
		if fault != nil {
			a.refuseRetyping(blocks[i], fault)
		} else if err != nil {
			a.refuseRetyping(blocks[i], err)
		}
	}
	for i, step := range a.plan.Steps {
		address, _ := addr.Parse(step.Address) // It was printed from one.
		if to, isRetyped := renamed[address]; isRetyped && step.Kind != stateop.Remove {
			a.plan.Steps[i].Address, a.plan.Steps[i].From = to.String(), ""
		}
	}
	a.edited, a.plan.Files, a.plan.Renamed = edited, layered(a.plan.Files, files), renamed
}

// warnOfDropped names the arguments, other than its place, that a block loses with its type.
func (a *attempt) warnOfDropped(f *drift.Finding) {
	var dropped []string
	for _, name := range f.Config().Keys() {
		isPlace := name == f.Type.ScopeAttribute() || name == "replica_zones"
		if !isPlace && !f.Config().Attr(name).IsEmpty() && hasArgument(f.Type.Fields, name) && !hasArgument(f.Counterpart().Fields, name) {
			dropped = append(dropped, name)
		}
	}
	if len(dropped) > 0 {
		a.warn(diag.Unwired, "%s loses %s, which a %s does not take, so a new disk would be made without that",
			f.Addr.Block(), diag.List(dropped), f.Counterpart().Name)
	}
}

// blocksImports holds for a retyped disk that a count or for_each may read. Terraform imports
// nothing while that is unknown, which it is as long as the state lacks the disk.
func (a *attempt) blocksImports(resource *drift.Resource) bool {
	return resource.IsRetyped() && resource.Type.Part == nil && !a.options.Declarative && a.expandsOverRetyped()
}

// findExpansionOverRetyped goes by the text, and takes whatever passes a disk on for a count or for_each.
func (a *attempt) findExpansionOverRetyped() bool {
	return slices.ContainsFunc(a.retyped(), func(cases []Case) bool {
		body := cases[0].Finding.Instance.Body()
		return slices.ContainsFunc(body.Scope.Node().Module.Mentions()[body.Block.Address()], func(m config.Mention) bool {
			isPassedOn := m.By.Type == "locals" || m.By.Type == "module" || (m.By.Type == "output" && body.Scope.Node().Parent != nil)
			return isPassedOn || m.Argument == "count" || m.Argument == "for_each"
		})
	})
}

// trackLabels has an imported entry track the labels that the one before it did, which spares an update.
func (a *attempt) trackLabels(fix *Fix, resource *drift.Resource, imported value.Value) value.Value {
	for _, d := range resource.Plan(imported) {
		live := imported.Attr(schema.LiveLabels).Attr(d.Key)
		if !d.IsMistracked() || live.IsNull() {
			continue
		}
		path, tracked := d.Path, addr.Path{}.Attr(schema.TrackedLabels).Entry(d.Key)
		if d.Inherited {
			path = tracked
		}
		a.plan.Steps = append(a.plan.Steps, stateop.Step{Kind: stateop.Track, Address: fix.Addr.String(), Path: path.String()})
		imported = imported.WithAt(path, live).WithAt(tracked, live)
	}
	return imported
}
