package rewrite

import (
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
)

// series is a resource or module block in one module instance.
type series struct {
	block *config.Block
	scope *eval.Scope
}

// unit is what a Drop takes out: the resource's instance or, where nothing
// else is left in it, the module instance around it.
type unit struct {
	series
	// key is each.key or count.index as text, or "".
	key string
}

// departure is what goes from a series.
type departure struct {
	keys map[string]bool
	// left is the count that remains, once it is worked out.
	left *int
}

// countLeft lowers a count past the indexes that go from its end.
func (d *departure) countLeft(count int) int {
	for ; d.left == nil; count-- {
		if !d.keys[strconv.Itoa(count-1)] {
			d.left = new(count)
		}
	}
	return *d.left
}

// repeatedBy is "count", "for_each" or "".
func repeatedBy(block *config.Block) string {
	for _, name := range []string{"count", "for_each"} {
		if block.Expr(name) != nil {
			return name
		}
	}
	return ""
}

func isDrop(g Goal) bool { return len(g.Changes) == 1 && g.Changes[0].Op == Drop }

// occupiedModules are the module instances that hold something which stays.
func occupiedModules(before *eval.Result, goals []Goal) map[addr.Module]bool {
	leaving, occupied := map[addr.Instance]bool{}, map[addr.Module]bool{}
	for _, g := range goals {
		leaving[g.Addr] = isDrop(g)
	}
	for _, instance := range before.Instances {
		// A module's own provider must outlive its entries in the state.
		provider := instance.Provider.Body().Scope
		if provider != nil {
			occupied[provider.Module()] = true
		}
		for s := instance.Body().Scope; s != nil && !instance.Addr.Data && !leaving[instance.Addr]; s = s.Caller() {
			occupied[s.Module()] = true
		}
	}
	for _, unknown := range before.Unexpanded {
		for depth := range len(unknown.Target.Calls) + 1 {
			occupied[addr.Target{Calls: unknown.Target.Calls[:depth]}.Module()] = true
		}
	}
	return occupied
}

// dropTask makes the one task of a goal that takes an instance out.
func (s *goalSet) dropTask(g *goal) *task {
	body := g.instance.Body()
	for body.Scope.Caller() != nil && !s.occupied()[body.Scope.Module()] {
		body = eval.Body{Block: body.Scope.Node().Call, Scope: body.Scope.Caller()}
	}
	u, by := unit{series: series{body.Block, body.Scope.Top()}}, repeatedBy(body.Block)
	if by != "" {
		u.key, _ = eval.TextOf(body.Scope.Key())
	}
	if s.leaving[u.series] == nil {
		s.leaving[u.series] = &departure{keys: map[string]bool{}}
	}
	s.leaving[u.series].keys[u.key] = true
	return &task{
		goal: g, op: Drop, unit: u, name: by, path: addr.Path{}.Attr(by), values: []cty.Value{null},
		body: eval.Body{Block: u.block, Scope: u.scope},
	}
}

// isDropped reports whether the goals that count take an instance out, alone or with its module.
func (s *goalSet) isDropped(instance *eval.Instance, counts func(*goal) bool) bool {
	if g := s.byAddr[instance.Addr]; g != nil && isDrop(g.Goal) {
		return counts(g)
	}
	return instance.Addr.Data && instance.Addr.Module != "" && len(s.leaving) > 0 && !s.occupied()[instance.Addr.Module]
}
