package drift

import (
	"fmt"
	"slices"
	"sync"

	"gcedrift/internal/addr"
	"gcedrift/internal/eval"
	"gcedrift/internal/gce"
	"gcedrift/internal/schema"
)

// judgeKnockOns reports what no other finding leads to: a lookup that fails the
// plan, and a replacement by an outside change that is harmless where it was made.
func (a *Analysis) judgeKnockOns() {
	intent := sync.OnceValue(func() *Intent { return a.Intent(nil) })
	findings := map[addr.Instance]*Finding{}
	for _, f := range a.Findings {
		findings[f.Addr] = f
	}
	for _, instance := range a.Evaluation.Instances {
		if !a.input.isTargeted(instance.Addr) || !a.mayBeKnockedOn(instance) {
			continue
		}
		f, finding := a.planner.forecast(instance), findings[instance.Addr]
		switch {
		case f.Failure != "":
			a.Findings = append(a.Findings, a.failedLookup(f))
		case f.Action != schema.Replace || (finding != nil && finding.NeedsAttention()) || !a.followsFromQuietChange(f) || intent().Asks(f):
		case finding != nil:
			finding.Kind = Hazard
			finding.assess()
			finding.describeKnockOn()
		default:
			finding = &Finding{Subject: a.standIn(f, "resource"), Kind: Hazard, Severity: Change, Action: f.Action, Causes: a.chain(f)}
			finding.Effect = "replaces it"
			finding.describeKnockOn()
			a.Findings = append(a.Findings, finding)
		}
	}
	slices.SortStableFunc(a.Findings, func(x, y *Finding) int { return addr.Compare(x.Addr, y.Addr) })
}

// mayBeKnockedOn spares the work, and the requests, for all else.
func (a *Analysis) mayBeKnockedOn(instance *eval.Instance) bool {
	if s := a.byAddress[instance.Addr]; s != nil {
		return s.Action == schema.Replace
	}
	if instance.Addr.Data {
		isRead := a.planner.others[instance.Addr] != nil
		return gce.ReadsData(instance.Addr.Type) && (isRead || instance.Addr.Type != "google_compute_image")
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

func (f *Finding) describeKnockOn() {
	f.IsKnockOn = true
	f.Summary = f.title() + " follows a value that has changed outside Terraform"
	f.Advice = []schema.Advice{{Text: "if it should be replaced, apply; if not, put what reads that value in ignore_changes"}}
}

func (a *Analysis) failedLookup(f *Forecast) *Finding {
	return &Finding{
		Subject: a.standIn(f, "data source"), Kind: Hazard, Severity: Change, Action: schema.Undecided, IsKnockOn: true,
		Summary: fmt.Sprintf("this data source cannot be read: %s", f.Failure), Effect: "cannot run, because the plan fails",
		Advice: []schema.Advice{{Text: "change its arguments so that it finds one object, or take it out"}},
	}
}

// standIn lets a finding be about a type that is not compared.
func (a *Analysis) standIn(f *Forecast, noun string) *Subject {
	return &Subject{
		Addr: f.Addr, Type: &schema.Type{Name: f.Addr.Type, Noun: noun}, Instance: f.Instance, Action: f.Action,
		provider: &providerDefaults{}, cloud: a.input.Cloud,
	}
}
