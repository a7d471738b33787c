package drift

import (
	"fmt"
	"slices"
	"sync"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/resource/gce"
	"gcedrift/internal/resource/schema"
	"gcedrift/internal/terraform/eval"
)

// judgeKnockOns reports what no other finding leads to: a plan or apply that fails,
// and a destruction by an outside change that is harmless where it was made.
func (a *Analysis) judgeKnockOns() {
	k := &knockOns{Analysis: a, findings: map[addr.Instance]*Finding{}, doubted: sync.OnceValue(a.doubtedBlocks)}
	k.intent = sync.OnceValue(func() *Intent { return a.Intent(nil) })
	for _, f := range a.Findings {
		k.findings[f.Addr] = f
	}
	for _, instance := range a.Evaluation.Instances {
		if a.input.isTargeted(instance.Addr) && a.mayBeKnockedOn(instance) {
			k.judge(a.planner.forecast(instance))
		}
	}
	k.judgeLeftovers()
	slices.SortStableFunc(a.Findings, func(x, y *Finding) int { return addr.Compare(x.Addr, y.Addr) })
}

type knockOns struct {
	*Analysis
	findings map[addr.Instance]*Finding
	intent   func() *Intent
	// doubted holds the sources whose new value would replace a VM or disk.
	doubted func() map[string]bool
}

func (k *knockOns) judge(f *Forecast) {
	switch finding := k.findings[f.Addr]; {
	case finding != nil && finding.NeedsAttention():
	case f.Failure != "":
		k.Findings = append(k.Findings, k.failedLookup(f))
	case f.Action == schema.Create && finding != nil:
		k.noteHeldDisk(finding)
	case f.Action == schema.Replace && k.followsFromQuietChange(f) && !k.intent().Asks(f):
		k.report(f, "replaces it")
	case f.Action == schema.Replace && k.UnsetSourceOf(f).Forecast != nil:
		source := k.UnsetSourceOf(f)
		finding = k.report(f, "replaces it")
		finding.Summary = fmt.Sprintf("%s follows the %s of %s, which may have changed outside Terraform before the last refresh",
			finding.title(), source.Attribute, source.Addr)
	case f.Action == schema.Replace:
		k.judgeSideEffect(f)
	case !f.IsForeseen() && !f.Deferred && len(f.Changes) > 0 && k.followsFromQuietChange(f) && k.doubted()[f.Addr.Block().String()]:
		finding = k.report(f, "gets a new value from it, which may replace a VM or disk")
		finding.Severity, finding.Action = Outage, schema.Undecided
	}
}

func (k *knockOns) judgeSideEffect(f *Forecast) {
	cause := k.SideEffectOf(f)
	if cause == nil || (k.findings[cause.Addr] != nil && k.findings[cause.Addr].NeedsAttention()) {
		return
	}
	finding := k.report(f, "replaces it")
	finding.Summary = fmt.Sprintf("%s would be replaced only because the plan %ss %s", finding.title(), verbOf(cause), cause.Addr)
	finding.Advice = []diag.Advice{{Text: "if that is your own edit, " + ApplyLast + "; but a change by hand looks the same after a refresh"}}
	if finding.FollowsEdit = cause.Action != schema.Create; finding.FollowsEdit {
		finding.Advice[0].Text += ", and gcedrift adopt --include-pending takes that up"
	}
}

func verbOf(f *Forecast) string {
	if f.Action == schema.Create {
		return "create"
	}
	return "update"
}

// judgeLeftovers finds the instances that go because their count or for_each reads such a change.
func (k *knockOns) judgeLeftovers() {
	isFed := map[addr.Instance]bool{}
	for _, d := range k.Evaluation.Declarations() {
		isFed[d.Addr()] = len(d.Reads(func(argument string) bool { return argument == eval.Expansion })) > 0
	}
	var leftovers []addr.Instance
	for address := range k.planner.entries {
		if !address.Data && k.Evaluation.Instance(address) == nil && isFed[address.Block()] && k.input.isTargeted(address) {
			leftovers = append(leftovers, address)
		}
	}
	for _, address := range leftovers {
		f, finding := k.Forecast(address), k.findings[address]
		if f.Action == schema.Delete && (finding == nil || !finding.NeedsAttention()) && !k.intent().Asks(f) {
			k.report(f, "deletes it").Advice = []diag.Advice{
				{Text: "if it should go, " + ApplyLast + "; if not, have its count or for_each keep it"},
			}
		}
	}
}

func (k *knockOns) report(f *Forecast, effect string) *Finding {
	finding := k.findings[f.Addr]
	if finding == nil {
		finding = &Finding{Resource: k.standIn(f), Severity: Change, Action: f.Action, Effect: effect, Causes: k.chain(f)}
		k.Findings = append(k.Findings, finding)
	} else {
		finding.assess()
	}
	finding.Kind, finding.IsKnockOn = Hazard, true
	finding.Summary = finding.title() + " follows a value that has changed outside Terraform"
	finding.Advice = []diag.Advice{{Text: "if that is wanted, " + ApplyLast + "; if not, put what reads that value in ignore_changes"}}
	return finding
}

// HolderInTheWay finds the VM that holds the disk of a new attachment, and goes on holding it. It is "" if there is none.
func (a *Analysis) HolderInTheWay(s *Resource) string {
	if s == nil || s.Type.Part == nil || s.Type.Part.InTheWay == nil || s.ID == "" {
		return ""
	}
	isLettingGo := func(s *Resource) bool { return s != nil && s.Action != schema.None }
	for _, holder := range s.Type.Part.InTheWay(s.ID, s.Config(), a.input.Cloud) {
		if !mayDetach(a.owners[holder]) && !slices.ContainsFunc(a.partsOf()[holder], isLettingGo) {
			return holder
		}
	}
	return ""
}

// Describing lists the addresses of the live object with this id, and of its parts.
func (a *Analysis) Describing(id string) (addresses []addr.Instance) {
	for _, s := range append(slices.Clip(a.partsOf()[id]), a.owners[id]) {
		if s != nil {
			addresses = append(addresses, s.Addr)
		}
	}
	return addresses
}

func mayDetach(vm *Resource) bool {
	return vm != nil && (vm.Action >= schema.Create || (vm.Comparison != nil && anyOf(vm.Comparison.Differences, (*Difference).Detaches)))
}

func (k *knockOns) noteHeldDisk(f *Finding) {
	if holder := k.HolderInTheWay(f.Resource); holder != "" {
		f.Kind, f.Severity, f.IsKnockOn = Hazard, Change, true
		f.Summary = fmt.Sprintf("disk %s is configured on VM %s, but VM %s holds it",
			cloud.Name(f.ID), cloud.Name(f.Type.Owner(f.ID)), cloud.Name(holder))
		f.Effect = "tries to attach it, and fails"
		f.Advice = []diag.Advice{{Text: "name the VM that holds it in this block, or detach the disk from that VM"}}
	}
}

func (a *Analysis) doubtedBlocks() map[string]bool {
	doubted := map[string]bool{}
	for _, source := range a.doubtedSources() {
		doubted[source.Address] = true
	}
	return doubted
}

// mayBeKnockedOn spares the work, and the requests, for all else.
func (a *Analysis) mayBeKnockedOn(instance *eval.Instance) bool {
	if s := a.byAddress[instance.Addr]; s != nil {
		return s.Action == schema.Replace || (s.Action == schema.Create && s.Type.Part != nil)
	}
	if isRead := a.planner.others[instance.Addr] != nil; isRead || instance.Addr.Data {
		return isRead || (gce.ReadsData(instance.Addr.Type) && instance.Addr.Type != "google_compute_image")
	}
	return stateOnly[instance.Addr.Type] != nil || len(instance.ReplaceTriggeredBy) > 0
}

// followsFromQuietChange holds where the chain of causes ends at a new value that the plan leaves alone.
func (a *Analysis) followsFromQuietChange(f *Forecast) bool {
	for range maxChain {
		cause := a.mainCause(f)
		if f = cause.Forecast; f == nil {
			return false
		}
		if cause.Argument != nil && !f.Deferred && !f.isUnborn() && !a.planner.changesAt(f, addr.Path{}.Attr(cause.Attribute)) {
			return true
		}
		if f.Addr.Data && !f.Deferred {
			return true
		}
	}
	return false
}

func (a *Analysis) failedLookup(f *Forecast) *Finding {
	return &Finding{
		Resource: a.standIn(f), Kind: Hazard, Severity: Change, Action: schema.Undecided, IsKnockOn: true,
		Summary: fmt.Sprintf("this data source cannot be read: %s", f.Failure), Effect: "cannot run, because the plan fails",
		Advice: []diag.Advice{{Text: "change its arguments so that it finds one object, or take it out"}},
	}
}

// standIn lets a finding be about a type that is not compared.
func (a *Analysis) standIn(f *Forecast) *Resource {
	noun := "resource"
	if f.Addr.Data {
		noun = "data source"
	}
	return &Resource{
		Addr: f.Addr, Type: &schema.Type{Name: f.Addr.Type, Noun: noun}, Instance: f.Instance, Action: f.Action,
		provider: &providerDefaults{}, cloud: a.input.Cloud,
	}
}
