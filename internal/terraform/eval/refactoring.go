package eval

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/config"
)

// refactoring indexes the moved and removed blocks of all modules.
type refactoring struct {
	moves     map[statement]move
	forgotten map[statement]bool
	// explicit holds the resources, without keys, that a moved block names.
	explicit map[statement]bool
}

// statement is an address as written in the module with this config.Node key.
type statement struct{ module, address string }

type move struct {
	to addr.Target
	// oneInstance is true if either side has a last key. Otherwise every
	// instance moves and keeps its key.
	oneInstance bool
}

func (r *run) refactorings() *refactoring {
	if r.refactoring != nil {
		return r.refactoring
	}
	index := &refactoring{moves: map[statement]move{}, forgotten: map[statement]bool{}, explicit: map[statement]bool{}}
	r.config.Tree.Visit(func(node *config.Node) {
		for _, block := range node.Module.All("moved") {
			from, hasFrom := r.root.scope.target(block, "from")
			if to, hasTo := r.root.scope.target(block, "to"); hasFrom && hasTo {
				index.moves[statement{node.Key, from.String()}] = move{to, !lastKey(from).IsZero() || !lastKey(to).IsZero()}
				index.explicit[statement{node.Key, withLastKey(from, addr.Key{}).String()}] = true
				index.explicit[statement{node.Key, withLastKey(to, addr.Key{}).String()}] = true
			}
		}
		for _, block := range node.Module.All("removed") {
			if from, ok := r.root.scope.target(block, "from"); ok {
				// OpenTofu forgets unless told to destroy; Terraform the reverse.
				destroy, _ := block.Child("lifecycle").Text("destroy")
				index.forgotten[statement{node.Key, from.String()}] = destroy == "false" || destroy == "" && r.config.OpenTofu
			}
		}
	})
	r.refactoring = index
	return index
}

func (s *Scope) target(block *config.Block, argument string) (addr.Target, bool) {
	expr := block.Expr(argument)
	if expr == nil {
		return addr.Target{}, false
	}
	traversal, exact := s.address(config.Static(expr))
	target, ok := addr.TargetOf(traversal)
	return target, ok && exact
}

func lastKey(target addr.Target) addr.Key {
	if target.Resource.IsZero() {
		return target.Calls[len(target.Calls)-1].Key
	}
	return target.Resource.Key
}

func withLastKey(target addr.Target, key addr.Key) addr.Target {
	if target.Resource.IsZero() {
		target.Calls = slices.Clone(target.Calls)
		target.Calls[len(target.Calls)-1].Key = key
	} else {
		target.Resource.Key = key
	}
	return target
}

func targetOf(address addr.Instance) addr.Target {
	var target addr.Target
	if address.Module != "" {
		target, _ = addr.ParseTarget(string(address.Module)) // a Module is in canonical form
	}
	address.Module = ""
	target.Resource = address
	return target
}

// mention is one way in which a block could name an address or a module
// around it: the calls from start to end, and the resource if all are taken.
type mention struct {
	module     string
	start, end int
	target     addr.Target
}

// mentions lists the ways to name an address, the most specific first.
func mentions(address addr.Target) []mention {
	var all []mention
	calls := address.Calls
	for start := len(calls); start >= 0; start-- {
		all = append(all, mention{nodeKey(calls[:start]), start, len(calls), addr.Target{Calls: calls[start:], Resource: address.Resource}})
	}
	for end := len(calls); end > 0; end-- {
		for start := end - 1; start >= 0; start-- {
			all = append(all, mention{nodeKey(calls[:start]), start, end, addr.Target{Calls: calls[start:end]}})
		}
	}
	return all
}

func nodeKey(calls []addr.Call) string {
	names := make([]string, len(calls))
	for i, call := range calls {
		names[i] = call.Name
	}
	return strings.Join(names, ".")
}

// MovedTo returns the address that the next plan gives to an entry of the
// state: after every moved block, and after count was added or taken away.
func (r *Result) MovedTo(address addr.Instance) addr.Instance {
	index := r.run.refactorings()
	if len(index.moves) > 0 {
		target := targetOf(address)
		for used := map[statement]bool{}; index.step(&target, used); {
		}
		for _, m := range mentions(target) {
			if !m.target.Resource.IsZero() && index.explicit[statement{m.module, withLastKey(m.target, addr.Key{}).String()}] {
				return target.Instance()
			}
		}
		address = target.Instance()
	}
	implied := address.Resource()
	if address.Key.IsZero() {
		implied.Key = addr.IntKey(0)
	} else if address.Key != addr.IntKey(0) {
		return address
	}
	if r.byAddr[address] == nil && r.byAddr[implied] != nil {
		return implied
	}
	return address
}

// step applies one moved block that has not been used yet.
func (index *refactoring) step(address *addr.Target, used map[statement]bool) bool {
	for _, m := range mentions(*address) {
		from := statement{m.module, m.target.String()}
		found, ok := index.moves[from]
		if !ok {
			from.address = withLastKey(m.target, addr.Key{}).String()
			found, ok = index.moves[from]
			ok = ok && !found.oneInstance
		}
		if !ok || used[from] {
			continue
		}
		used[from] = true
		if !found.oneInstance {
			found.to = withLastKey(found.to, lastKey(m.target))
		}
		address.Calls = slices.Concat(address.Calls[:m.start], found.to.Calls, address.Calls[m.end:])
		if !found.to.Resource.IsZero() {
			address.Resource = found.to.Resource
		}
		return true
	}
	return false
}

// Forgotten reports whether a removed block drops the address from the state
// without destroying its object.
func (r *Result) Forgotten(address addr.Instance) bool {
	index := r.run.refactorings()
	if len(index.forgotten) == 0 {
		return false
	}
	target := targetOf(address.Resource())
	for i := range target.Calls {
		target.Calls[i].Key = addr.Key{}
	}
	return slices.ContainsFunc(mentions(target), func(m mention) bool {
		return index.forgotten[statement{m.module, m.target.String()}]
	})
}

func (m *module) imports() map[addr.Instance]string {
	ids := map[addr.Instance]string{}
	for _, block := range m.node.Module.All("import") {
		for _, scope := range m.importScopes(block) {
			if target, ok := scope.target(block, "to"); ok && !target.Resource.IsZero() {
				ids[target.Instance()] = scope.importID(block)
			}
		}
	}
	return ids
}

// importScopes expands an import block, whose for_each may also be a list.
func (m *module) importScopes(block *config.Block) []*Scope {
	expr := block.Expr("for_each")
	if expr == nil {
		return []*Scope{m.scope}
	}
	collection, marks := m.scope.value(expr).Unmark()
	if !collection.IsKnown() || collection.IsNull() || !collection.CanIterateElements() {
		return nil
	}
	scopes, err := m.scope.iterate("each", expr, collection, marks)
	if err != nil {
		m.run.problem(expr.Range(), "Invalid for_each", "The for_each %s.", err)
	}
	return scopes
}

func (s *Scope) importID(block *config.Block) string {
	if expr := block.Expr("id"); expr != nil {
		if id, _ := s.value(expr).Unmark(); id.IsKnown() && !id.IsNull() && id.Type() == cty.String {
			return id.AsString()
		}
	}
	return ""
}
