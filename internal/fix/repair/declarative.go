package repair

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/hashicorp/go-version"

	"gcedrift/hclgen"
	"gcedrift/internal/drift"
	"gcedrift/internal/fix/rewrite"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/stateop"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/gce"
	"gcedrift/internal/terraform/config"
)

var withoutDeclarative = diag.Advice{Text: "leave out --declarative, and run the script where the state may be written"}

// ignoreUnreadScript keeps a VM from being replaced over the startup script, which an import reads into
// its metadata. Only ignoring both does: the argument for the replacement, the key so that no apply removes it.
func (g *goalDraft) ignoreUnreadScript() {
	s := g.resource
	imported := s.Type.Refresh(value.Null, s.Object(), g.live)
	_, attribute := gce.TrackStartupScript(s.Config(), imported)
	if attribute == "" || !slices.ContainsFunc(s.Plan(imported), func(d drift.Difference) bool {
		return d.Path[0].Name == attribute && d.Action.Destroys()
	}) {
		return
	}
	g.ignore(addr.Path{}.Attr(attribute))
	g.ignore(addr.Path{}.Attr("metadata").Entry("startup-script"))
	g.warnings = append(g.warnings, diag.Newf(diag.RiskyValue,
		"%s: this provider would replace an imported VM over %s, so its block now ignores that; a later edit of the script reaches only new VMs",
		s.Addr, attribute))
}

// writeSteps puts blocks in the place of the state steps. Terraform imports only to an address
// that the state lacks, so a block with an entry to replace gets a new name.
func (a *attempt) writeSteps() {
	if !a.options.Declarative {
		return
	}
	imports, removed := map[addr.Instance]string{}, map[addr.Instance]bool{}
	for _, step := range a.plan.Steps {
		address, _ := addr.Parse(step.Address) // It was printed from one.
		if address = a.final.Evaluation.MovedTo(address); step.Kind == stateop.Import {
			imports[address] = step.To
		} else if step.Kind == stateop.Remove {
			removed[address] = true
		}
	}
	a.plan.Steps = nil
	renamings := a.renamings(imports, removed)
	cfg := a.rewritten.Config
	files, faults := rewrite.Rename(cfg, a.options.Others, renamings)
	for i, fault := range faults {
		for _, address := range renamings[i].Rebound {
			if fault != nil {
				summary := fmt.Sprintf("blocks alone can bind it anew only if %s is renamed, but %v", address.Block(), fault)
				a.refuse(refuse(a.caseAt(address), diag.NotDeclarative, summary, withoutDeclarative))
			}
		}
	}
	blocks := a.rebindingBlocks(renamings, imports)
	if a.failed || len(blocks) == 0 {
		return
	}
	cfg, err := cfg.With(contentsOf(files))
	if err == nil {
		cfg, files, err = a.addBlocks(cfg, files, blocks)
	}
	for address := range imports {
		if err != nil {
			a.refuse(refuse(a.caseAt(address), diag.NoEdit, fmt.Sprintf("%s cannot take the new blocks: %v", declarationsFile, err)))
		}
	}
	a.edited, a.plan.Files = cfg, layered(a.plan.Files, files)
}

func (a *attempt) renamings(imports map[addr.Instance]string, removed map[addr.Instance]bool) (renamings []rewrite.Renaming) {
	at := map[addr.Instance]int{}
	for _, c := range a.cases {
		needed := "1.5"
		if _, isImported := imports[c.Addr]; !isImported {
			continue
		} else if removed[c.Addr] || a.options.gate.condition != "" {
			needed = "1.7"
		}
		if why := a.olderThan(needed); why != "" {
			summary := fmt.Sprintf("the blocks that bind it need Terraform %s or later, and %s", needed, why)
			a.refuse(refuse(c, diag.NotDeclarative, summary, withoutDeclarative))
		}
		if !removed[c.Addr] && a.bindings[c.Addr].Type == "" {
			continue
		}
		if _, isNoted := at[c.Addr.Block()]; !isNoted {
			instance := a.final.Resource(c.Addr).Instance
			at[c.Addr.Block()] = len(renamings)
			renaming := rewrite.Renaming{Instance: instance, Name: c.Addr.Name, Type: a.bindings[c.Addr].Type}
			if renaming.Type == "" {
				renaming.Name = a.nextName(c.Addr, instance.Body().Scope.Node().Module)
			}
			renamings = append(renamings, renaming)
		}
		renaming := &renamings[at[c.Addr.Block()]]
		renaming.Rebound = append(renaming.Rebound, c.Addr)
	}
	return renamings
}

var mentionedVersion = regexp.MustCompile(`\d+(\.\d+)*`)

// olderThan says what shows that the root is run with a release before this one, or is "".
func (a *attempt) olderThan(needed string) string {
	least := version.Must(version.NewVersion(needed))
	if last, err := version.NewVersion(a.options.TerraformVersion); err == nil && last.Core().LessThan(least) {
		return "its state was last written by " + last.String()
	}
	for _, settings := range a.scan.Input().Config.Tree.Module.All("terraform") {
		text, _ := settings.Text("required_version")
		constraint, err := version.NewConstraint(text)
		allows := func(candidate string) bool {
			v, _ := version.NewVersion(candidate) // The pattern admits only versions.
			return !v.LessThan(least) && constraint.Check(v)
		}
		if err == nil && !slices.ContainsFunc(append(mentionedVersion.FindAllString(text, -1), needed, "1.999"), allows) {
			return "required_version is " + strconv.Quote(text)
		}
	}
	return ""
}

var generation = regexp.MustCompile(`_v(\d+)$`)

// nextName counts up, so that no earlier removed block names it.
func (a *attempt) nextName(address addr.Instance, module *config.Module) string {
	stem, number := address.Name, 1
	if match := generation.FindStringSubmatch(stem); match != nil {
		stem = stem[:len(stem)-len(match[0])]
		number, _ = strconv.Atoi(match[1])
	}
	for {
		number++
		address.Name = stem + "_v" + strconv.Itoa(number)
		isRecorded := func(entry *drift.Entry) bool { return entry.Addr.Block() == address.Block() }
		if module.Named("resource", address.Type, address.Name) == nil && !a.final.Evaluation.Forgotten(address) &&
			!slices.ContainsFunc(a.scan.Input().State, isRecorded) {
			return address.Name
		}
	}
}

// rebindingBlocks moves the other instances of each renamed block along, forgets the rest, and imports.
func (a *attempt) rebindingBlocks(renamings []rewrite.Renaming, imports map[addr.Instance]string) (blocks []hclgen.Block) {
	a.plan.Renamed = map[addr.Instance]addr.Instance{}
	for _, r := range renamings {
		old := r.Instance.Addr.Block()
		for _, s := range a.final.Resources {
			if s.Addr.Block() != old || s.IsDeposed() {
				continue
			}
			renamed := s.Addr
			renamed.Type, renamed.Name = cmp.Or(r.Type, renamed.Type), r.Name
			if a.plan.Renamed[s.Addr] = renamed; s.Entry != nil && !slices.Contains(r.Rebound, s.Addr) {
				blocks = append(blocks, hclgen.Block{Type: "moved", Attributes: []hclgen.Attribute{
					{Name: "from", Expr: s.Addr.String()}, {Name: "to", Expr: renamed.String()},
				}})
			}
		}
		comment := fmt.Sprintf(rewrite.RenamedComment, r.Name)
		if r.Type != "" {
			comment = fmt.Sprintf(rewrite.RetypedComment, r.Type)
		}
		blocks = append(blocks, hclgen.Block{
			Comment: comment,
			Type:    "removed", Attributes: []hclgen.Attribute{{Name: "from", Expr: old.String()}},
			Blocks: []hclgen.Block{{Type: "lifecycle", Attributes: []hclgen.Attribute{{Name: "destroy", Expr: "false"}}}},
		})
	}
	for i := range a.plan.Fixes {
		fix := &a.plan.Fixes[i]
		if id, isImported := imports[fix.Addr]; isImported {
			to := cmp.Or(a.plan.Renamed[fix.Addr], fix.Addr)
			if to.Name != fix.Addr.Name {
				fix.Notes = append(fix.Notes, "its block is renamed to "+to.Name)
			}
			blocks, fix.ImportBlock = append(blocks, a.options.gate.importBlock(to, id)), true
		}
	}
	return blocks
}

// noteDeclarative has a real plan vouch for every fix, since nobody will look between the merge and the apply.
func (r *reach) noteDeclarative() {
	for _, fix := range r.plan.Fixes {
		if r.options.Declarative {
			r.blame.name(suspect{Addr: fix.Addr})
			r.plan.Unforeseen = append(r.plan.Unforeseen, Unforeseen{Address: fix.Addr.String(), Why: "is adopted by files alone", IsAsked: true})
		}
	}
}
