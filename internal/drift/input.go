// Package drift matches the objects of a configuration, its state and the
// cloud, and classifies where their three values disagree. It does no I/O.
package drift

import (
	"slices"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/packed"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
)

// Input is one root and workspace, and what was read of the cloud.
type Input struct {
	Config             *config.Config
	State              []*Entry
	Cloud              *cloud.Index
	Google, GoogleBeta Release
	// Environment is the project, region and zone of the provider's variables.
	Environment schema.Place
	// Targets, if any, narrow the findings.
	Targets []addr.Target
	// Matches settle which live object an address became.
	Matches map[addr.Instance]string
	// OwnedElsewhere, if set, reports whether another state holds an id.
	OwnedElsewhere func(id string) bool
	// UnreadState names the roots whose states could not be read, and so may hold any object.
	UnreadState string
	// Operations are the types of Compute's logged operations, for the ids that Analysis.ReplacedByEdits lists.
	Operations map[string][]string
	// Written is what earlier adoptions have written for this state.
	Written Marks
	// Plan, if set, is a real plan of Config and State. See Analysis.AnalyseWith.
	Plan *Plan
	// Variables, if set, spare an evaluation the root's variables that are written the same.
	Variables *eval.Result
	// Assuming, if set, is an adoption to take as made.
	Assuming *Assumption
}

// Entry is one object of the state.
type Entry struct {
	Addr     addr.Instance
	Provider string
	Tainted  bool
	Deposed  bool
	// JSON is valid, and stays encoded until needed.
	JSON      packed.Text
	Sensitive []addr.Path

	recall value.Recall
}

// MovedTo is a copy of the entry at another address.
func (e *Entry) MovedTo(address addr.Instance) *Entry {
	return &Entry{Addr: address, Provider: e.Provider, Tainted: e.Tainted, Deposed: e.Deposed, JSON: e.JSON, Sensitive: e.Sensitive}
}

// Attributes decodes the entry.
func (e *Entry) Attributes() value.Value { return e.recall.Decode(e.JSON) }

// Assumption is a set of changes that have not been made yet.
type Assumption struct {
	// Bindings are the state entries taken as re-pointed or imported.
	Bindings map[addr.Instance]Binding
	// Adopts, if set, tells the differences that are taken as edited away, so
	// that references see the live value.
	Adopts func(addr.Instance, *Difference) bool
	// Adopted are the addresses that the adoption settles.
	Adopted map[addr.Instance]bool
	// Earlier is an analysis of the same state and cloud, whose work is reused.
	Earlier *Analysis

	// withoutDrift has references see the state, as a plan without a refresh does.
	withoutDrift bool
}

// Binding ties an address to a live object.
type Binding struct {
	ID string
	// FormerID is where the state, or else the configuration, placed the object.
	FormerID string
	// Follows is the address whose move took this object along, if any.
	Follows addr.Instance
	// Reimports means that the entry is removed and imported, not re-pointed.
	Reimports bool
	// Type, if set, is the counterpart type that the block must be given.
	Type string
	// IsGiven means that the operator named the object, or the one that it follows.
	IsGiven bool
}

func (in *Input) isTargeted(address addr.Instance) bool {
	return len(in.Targets) == 0 || slices.ContainsFunc(in.Targets, func(target addr.Target) bool { return target.Contains(address) })
}

func (in *Input) isOwnedElsewhere(id string) bool {
	return in.OwnedElsewhere != nil && in.OwnedElsewhere(id)
}

// identityOf is how the objects of a collection are recognised, or nil if they cannot move.
func (in *Input) identityOf(collection string) *schema.Identity {
	for _, t := range in.Google.Catalog {
		if t.Collection == collection && t.Identity != nil {
			return t.Identity
		}
	}
	return nil
}

func (in *Input) binding(address addr.Instance) (Binding, bool) {
	if in.Assuming == nil {
		return Binding{}, false
	}
	binding, bound := in.Assuming.Bindings[address]
	return binding, bound
}

func (in *Input) isAdopted(address addr.Instance) bool {
	return in.Assuming != nil && in.Assuming.Adopted[address]
}

func (in *Input) isWithoutDrift() bool { return in.Assuming != nil && in.Assuming.withoutDrift }

func (in *Input) deposedAddresses() map[addr.Instance]bool {
	deposed := map[addr.Instance]bool{}
	for _, entry := range in.State {
		if entry.Deposed {
			deposed[entry.Addr] = true
		}
	}
	return deposed
}
