package repair

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"gcedrift/internal/drift"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/gce"
	"gcedrift/internal/terraform/eval"
)

// formerMarks maps what told an adopted object from others, and no longer does, to its address.
type formerMarks map[string]addr.Instance

// noteTies names the resources of other types that are tied to what an adopted object was.
func (r *reach) noteTies() {
	var marks formerMarks
	for _, entry := range r.scan.Input().State {
		f := r.final.Forecast(entry.Addr)
		isLookup := entry.Addr.Data && gce.ReadsData(entry.Addr.Type)
		if entry.Deposed || f == nil || f.Instance == nil || (!isLookup && (entry.Addr.Data || hasTable(f))) {
			continue
		}
		if marks == nil {
			marks = r.formerMarks()
		}
		recorded := entry.Attributes()
		owner, mark := marks.findIn(recorded)
		if owner.IsZero() || owner == f.Addr {
			continue
		}
		// What the block leaves to the provider stays as it was, but for a data source, which is read anew.
		arguments := map[string]value.Value{"project": recorded.Attr("project"), "zone": recorded.Attr("zone")}
		if isLookup {
			arguments["zone"] = drift.ProviderArgument(f.Instance.Provider, "zone").Or(arguments["zone"])
		}
		for name, argument := range f.Instance.Args {
			arguments[name] = value.FromCty(argument, eval.AfterApply).Or(arguments[name])
		}
		text := fmt.Sprintf("%s is tied to %s, which was that of %s. Its type is not compared", f.Addr, describeMark(mark), owner)
		still, named := marks.findIn(value.Object(arguments))
		// A policy goes with its object, so the next apply would set it on one that is gone.
		isPolicy := strings.HasPrefix(f.Addr.Type, "google_") && strings.Contains(f.Addr.Type, "_iam_")
		switch {
		case r.isGone(named) && (isPolicy || isLookup):
			reason := fmt.Sprintf("adopting it would leave %s unable to apply: it still names %s, which is gone", f.Addr, named)
			r.refuse(refuse(r.caseAt(still), diag.SideEffect, reason,
				diag.Advice{Text: fmt.Sprintf("first have %s take its name and zone from %s, then adopt again", f.Addr, still)}))
			continue
		case isLookup:
			continue
		case still.IsZero():
			text += ", so check what the next plan does to it"
		default:
			text += ", and its block still names that: change it by hand"
		}
		r.warn(diag.TypeNotCompared, "%s", text)
	}
}

func describeMark(mark string) string {
	if cloud.ParseID(mark).Name == "" {
		return "the address " + mark
	}
	return "the id " + mark
}

func (a *attempt) formerMarks() formerMarks {
	marks := formerMarks{}
	for id, address := range a.formerIDs() {
		marks[id] = address
	}
	for _, c := range a.cases {
		before, after := a.scan.Resource(c.Addr), a.final.Resource(c.Addr)
		if before == nil || after == nil || after.Presence != drift.Present {
			continue
		}
		kept := addressesIn(after.Refresh(after.State(), after.Object()))
		for _, ip := range addressesIn(before.State()) {
			if !slices.Contains(kept, ip) {
				marks[ip] = c.Addr
			}
		}
	}
	return marks
}

// addressesIn lists the IP addresses among an object's attributes.
func addressesIn(attrs value.Value) (ips []string) {
	attrs.MapStrings(func(text string) string {
		if _, err := netip.ParseAddr(text); err == nil {
			ips = append(ips, text)
		}
		return text
	})
	return ips
}

// findIn looks for a link, an IP address, "ZONE/NAME", or a name beside its zone.
func (m formerMarks) findIn(attrs value.Value) (owner addr.Instance, mark string) {
	zone, project := cloud.Name(attrs.Attr("zone").Or(attrs.Attr("location")).Text()), attrs.Attr("project").Text()
	var found []string
	attrs.MapStrings(func(text string) string {
		candidates := []string{strings.TrimSuffix(text, "/32"), cloud.ParseID(text).String()}
		place, name, hasZone := strings.Cut(text, "/")
		if !hasZone {
			place, name = zone, text
		}
		for _, collection := range []string{"instances", "disks"} {
			candidates = append(candidates, cloud.ID{Project: project, Scope: "zones", Place: place, Collection: collection, Name: name}.String())
		}
		found = append(found, slices.DeleteFunc(candidates, func(candidate string) bool { return m[candidate].IsZero() })...)
		return text
	})
	if len(found) == 0 {
		return addr.Instance{}, ""
	}
	return m[slices.Max(found)], slices.Max(found)
}

// hasTable is false under a real plan too, which cannot tell that a literal names what has moved.
func hasTable(f *drift.Forecast) bool {
	return f.IsForeseen() && (f.Resource == nil || !f.Resource.HasNoTable())
}
