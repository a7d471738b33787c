package repair

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/drift"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
	"gcedrift/internal/terraform/eval"
)

// Unforeseen is something that an adoption reaches, and whose plan only Terraform can tell.
type Unforeseen struct {
	// Address is that of an instance, or of a block or module whose instances are not known.
	Address string
	// Why completes a sentence that starts with the address.
	Why string
	// IsAsked means that the user's own edits change it in any case.
	IsAsked bool
}

// reach is what an attempt has found out about the resources that it cannot foresee.
type reach struct {
	*attempt
	// blame has named the cases that reach any of them.
	blame *blame
	// reads holds what each block reads of the cases' blocks.
	reads map[eval.Declaration][]eval.Read
	// readsEdits means that some resource reads an edited file, and so any fix may reach it.
	readsEdits bool
}

// noteUnforeseen follows the adopted values to where gcedrift's knowledge of the plan ends.
func (a *attempt) noteUnforeseen() {
	r := &reach{attempt: a, blame: a.newBlame(), reads: map[eval.Declaration][]eval.Read{}}
	for _, instance := range a.final.Evaluation.Instances {
		f := a.final.Forecast(instance.Addr)
		if why := r.why(f); why != "" {
			asked := a.intent().Forecast(f.Addr)
			a.plan.Unforeseen = append(a.plan.Unforeseen, Unforeseen{f.Addr.String(), why, asked != nil && asked.IsPending()})
		}
	}
	for _, unexpanded := range a.final.Evaluation.Unexpanded {
		isReached := false
		for resource := range unexpanded.Dependencies() {
			for _, address := range a.casesByBlock()[resource.Block()] {
				r.blame.name(suspect{Addr: address})
				isReached = true
			}
		}
		if isReached {
			why := "reads what is adopted, and " + unexpanded.Reason
			a.plan.Unforeseen = append(a.plan.Unforeseen, Unforeseen{Address: unexpanded.Target.String(), Why: why})
		}
	}
	r.noteTies()
	r.notePlanned()
	r.noteDeclarative()
	if caveat := a.scan.ProviderCaveat(); caveat != "" && a.plan.Edited == nil {
		a.warn(diag.ProviderVersion, "%s; adopt --verify tries the fix with a real plan", caveat)
	}
	if len(a.plan.Unforeseen) == 0 {
		// Suspects would keep the whole attempt in memory.
		return
	}
	a.plan.Reaching = r.blame.addresses()
	a.plan.Suspects = func(address addr.Instance) []addr.Instance {
		b := a.newBlame()
		if f := a.final.Forecast(address); a.active[address] {
			b.name(suspect{Addr: address})
		} else if f == nil || f.Instance == nil || !b.behind(f, r.changedArguments(f)) {
			b.upstreamOf(address)
		}
		if len(b.found) == 0 && r.readsEdits {
			return a.plan.Reaching
		}
		return b.addresses()
	}
}

// why says how a resource is reached in a way that cannot be foreseen, or "".
func (r *reach) why(f *drift.Forecast) string {
	if file := r.editedFileOf(f); file != "" {
		r.readsEdits = true
		for _, fix := range r.plan.Fixes {
			if len(fix.Traces) > 0 {
				r.blame.name(suspect{Addr: fix.Addr})
			}
		}
		return "may read " + file + ", which is edited"
	}
	if f.Resource == nil && !f.IsForeseen() && len(f.Instance.Declaration().Needs()) > 0 {
		changed := r.changedArguments(f)
		if r.blame.behind(f, slices.Concat(changed, f.Changes)) || len(changed) > 0 {
			return "reads a value that has changed, and its type is not compared"
		}
		if asked := r.intent().Forecast(f.Addr); asked != nil && asked.Instance != nil && !sameArguments(asked.Instance.Provider.Args, f.Instance.Provider.Args) {
			r.blame.upstreamOf(f.Addr)
			return "has a provider that reads a value which has changed"
		}
	}
	for _, read := range r.readsOf(f.Instance.Declaration()) {
		cases := r.casesByBlock()[read.Addr()]
		source := r.final.Forecast(cases[0])
		switch {
		case source != nil && source.Instance != nil && source.IsStale(read.Attribute) && f.Action != schema.Create:
			r.nameAll(cases)
			return fmt.Sprintf("reads the %s of %s, which gcedrift does not work out", read.Attribute, read.Addr())
		case isUnevaluated(f):
			if r.blame.behind(f, unevaluatedArguments(f)) {
				return "reads what is adopted, in an argument that cannot be worked out"
			}
		}
	}
	return ""
}

// editedFileOf finds an edited file that an argument of another type names, or whose folder it does.
func (r *reach) editedFileOf(f *drift.Forecast) (found string) {
	if f.IsForeseen() || len(r.plan.Files) == 0 || strings.HasPrefix(f.Addr.Type, "google_compute_") {
		return ""
	}
	cfg := r.scan.Input().Config
	for _, argument := range f.Instance.Args {
		value.FromCty(argument, eval.AfterApply).MapStrings(func(text string) string {
			for _, file := range r.plan.Files {
				if within, err := filepath.Rel(cfg.Abs(text), file.Path); text != "" && text != "/" && err == nil && filepath.IsLocal(within) {
					found = cfg.Rel(file.Path)
				}
			}
			return text
		})
	}
	return found
}

func (r *reach) nameAll(cases []addr.Instance) {
	if !r.blame.named[cases[len(cases)-1]] || !r.blame.named[cases[0]] {
		for _, address := range cases {
			r.blame.name(suspect{Addr: address})
		}
	}
}

func (r *reach) readsOf(d eval.Declaration) []eval.Read {
	reads, known := r.reads[d]
	if !known {
		reads = slices.DeleteFunc(d.Reads(func(string) bool { return true }), func(read eval.Read) bool { return r.casesByBlock()[read.Addr()] == nil })
		r.reads[d] = reads
	}
	return reads
}

// changedArguments are those that would be otherwise without the drift.
func (r *reach) changedArguments(f *drift.Forecast) []addr.Path {
	var changed []addr.Path
	asked := r.intent().Forecast(f.Addr)
	for _, name := range slices.Sorted(maps.Keys(f.Instance.Args)) {
		if asked == nil || asked.Instance == nil || !sameArgument(asked.Instance.Args[name], f.Instance.Args[name]) {
			changed = append(changed, addr.Path{}.Attr(name))
		}
	}
	return changed
}

func sameArguments(a, b map[string]cty.Value) bool { return maps.EqualFunc(a, b, sameArgument) }

func sameArgument(a, b cty.Value) bool {
	return a != cty.NilVal && value.Equal(value.FromCty(a, eval.AfterApply), value.FromCty(b, eval.AfterApply))
}

func isUnevaluated(f *drift.Forecast) bool { return len(unevaluatedArguments(f)) > 0 }

// unevaluatedArguments are those that Terraform would know and gcedrift does not.
func unevaluatedArguments(f *drift.Forecast) []addr.Path {
	if f.Resource != nil {
		if f.Resource.Comparison == nil {
			return nil
		}
		return f.Resource.Comparison.Unevaluated
	}
	var paths []addr.Path
	for name, argument := range f.Instance.Args {
		if unknown, found := value.FromCty(argument, eval.AfterApply).FirstUnknown(); found && !unknown.IsAfterApply() {
			paths = append(paths, addr.Path{}.Attr(name))
		}
	}
	return paths
}
