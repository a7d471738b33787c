package drift

import (
	"maps"
	"slices"
	"strings"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/resource/schema"
	"gcedrift/internal/terraform/eval"
)

// doubtSearch finds the stale and unknown values behind the arguments that can
// replace a VM or disk. It goes by the text of blocks, so it may name too many.
type doubtSearch struct {
	*Analysis
	// instances are those of each block.
	instances map[eval.Declaration][]*eval.Instance
	// behind holds the answers of behindRead. One is empty while it is worked out.
	behind map[eval.Read]doubts
}

// doubts gives each source the reason why its value is not certain.
type doubts map[addr.Instance]string

// doubtedSources has one omission for each source.
func (a *Analysis) doubtedSources() []Omission {
	s := &doubtSearch{Analysis: a, instances: map[eval.Declaration][]*eval.Instance{}, behind: map[eval.Read]doubts{}}
	for _, instance := range a.Evaluation.Instances {
		s.instances[instance.Declaration()] = append(s.instances[instance.Declaration()], instance)
	}
	bySource := map[addr.Instance]*Omission{}
	for _, d := range a.Evaluation.Declarations() {
		if !slices.ContainsFunc(s.instances[d], s.isAtStake) {
			continue
		}
		for source, why := range s.behindReplacement(d) {
			if bySource[source] == nil {
				bySource[source] = &Omission{Code: diag.UnknownValue, Address: source.String(), Reason: why}
			}
			bySource[source].Feeds = append(bySource[source].Feeds, d.Addr().String())
		}
	}
	var omissions []Omission
	for _, omission := range bySource {
		omissions = append(omissions, *omission)
	}
	return omissions
}

func (s *doubtSearch) isAtStake(instance *eval.Instance) bool {
	resource := s.byAddress[instance.Addr]
	return resource != nil && resource.Type.Stateful && resource.IsTracked() && s.input.isTargeted(resource.Addr)
}

// behindReplacement gathers the doubts about whether a compared block's objects stay.
func (s *doubtSearch) behindReplacement(d eval.Declaration) doubts {
	sample := s.instances[d][0]
	fields := s.byAddress[sample.Addr].Type.Fields
	found := s.behindArguments(d, func(argument string) bool {
		isIgnored := func(path addr.Path) bool { return path[len(path)-1].Name != "" && isWithin(argument, dotted(path)) }
		return argument == eval.Expansion || (!sample.IgnoreAll && !slices.ContainsFunc(sample.IgnoreChanges, isIgnored) && mayReplace(fields, argument))
	})
	maps.Copy(found, s.behindTriggers(d))
	return found
}

// mayReplace takes an argument that the tables lack for one that does.
func mayReplace(fields []schema.Field, argument string) bool {
	name, rest, isNested := strings.Cut(argument, ".")
	field := schema.Find(fields, name)
	switch {
	case field == nil:
		return name != "timeouts"
	case isNested:
		return mayReplace(field.Fields, rest) || (field.Kind == schema.BlockSet && field.Action == schema.Replace)
	default:
		return field.Action == schema.Replace || field.ActionOf != nil
	}
}

func (s *doubtSearch) behindArguments(d eval.Declaration, wanted func(string) bool) doubts {
	found := doubts{}
	for _, read := range d.Reads(wanted) {
		maps.Copy(found, s.behindRead(read))
	}
	return found
}

func (s *doubtSearch) behindTriggers(d eval.Declaration) doubts {
	found := doubts{}
	for _, trigger := range s.instances[d][0].Triggers() {
		other := trigger.Group.Declaration
		if len(trigger.Path) > 0 {
			maps.Copy(found, s.behindRead(eval.Read{Declaration: other, Attribute: trigger.Path[0].Name}))
			continue
		}
		maps.Copy(found, s.behindRead(eval.Read{Declaration: other, Attribute: anyChange}))
		isNew := func(instance *eval.Instance) bool { return s.planner.forecast(instance).Action == schema.Create }
		if s.input.Config.OpenTofu && slices.ContainsFunc(s.instances[other], isNew) {
			found[other.Addr()] = "its creation is a trigger in newer releases of OpenTofu"
		}
	}
	return found
}

// anyChange stands for an attribute where it matters whether a resource changes at all.
const anyChange = "*"

func (s *doubtSearch) behindRead(read eval.Read) doubts {
	if found, seen := s.behind[read]; seen {
		return found
	}
	s.behind[read] = nil
	s.behind[read] = s.search(read)
	return s.behind[read]
}

func (s *doubtSearch) search(read eval.Read) doubts {
	d, instances := read.Declaration, s.instances[read.Declaration]
	if _, known := (eval.Group{Declaration: d}).Instances(); !known {
		return doubts{d.Addr(): "its instances cannot be worked out"}
	}
	if len(instances) == 0 {
		return s.behindArguments(d, func(argument string) bool { return argument == eval.Expansion })
	}
	for _, instance := range instances {
		if why := s.planner.forecast(instance).doubtAbout(read); why != "" {
			return doubts{d.Addr(): why}
		}
	}
	if s.byAddress[instances[0].Addr] != nil && read.Attribute != anyChange {
		found := s.behindReplacement(d)
		maps.Copy(found, s.behindArguments(d, func(argument string) bool {
			name, _, _ := strings.Cut(argument, ".")
			isLabel := name == "labels" && (read.Attribute == schema.LiveLabels || read.Attribute == schema.TrackedLabels)
			return name == read.Attribute || isLabel || (read.Attribute == "" && d.MayBeRead(name))
		}))
		return found
	}
	found := s.behindArguments(d, anyArgument)
	maps.Copy(found, s.behindTriggers(d))
	if d.Addr().Data {
		for _, awaited := range s.planner.blockOf(d).awaits().Resources {
			maps.Copy(found, s.behindRead(eval.Read{Declaration: awaited, Attribute: anyChange}))
		}
	}
	return found
}

// doubtAbout says why an attribute may not be as foreseen, or "".
func (f *Forecast) doubtAbout(read eval.Read) string {
	switch {
	case f.isUnborn() || f.Deferred:
		return ""
	case f.Doubt != "":
		return f.Doubt
	case f.Resource != nil && f.Action == schema.Undecided:
		return "what the plan does to it cannot be worked out"
	case f.Resource != nil && f.Resource.Comparison != nil && slices.ContainsFunc(f.Resource.Comparison.Unevaluated, func(path addr.Path) bool {
		return !f.Resource.Type.Stateful || read.Attribute == anyChange || read.Attribute == path[0].Name
	}):
		return "one of its arguments cannot be worked out"
	case f.Resource != nil && read.Attribute == anyChange && len(uncompared(f.Resource.Type.Fields, f.Instance.Args, "")) > 0:
		return "one of its arguments is not compared"
	case f.IsStale(read.Attribute):
		return "its " + read.Attribute + " is taken as last read"
	default:
		return ""
	}
}

// IsStale reports whether an attribute is one that gcedrift takes from the state unchecked.
func (f *Forecast) IsStale(attribute string) bool {
	switch _, isArgument := f.Instance.Args[attribute]; {
	case isArgument || attribute == "" || attribute == anyChange:
		return false
	case f.Resource != nil:
		return schema.Find(f.Resource.Type.Fields, attribute) == nil && attribute != schema.LiveLabels && attribute != schema.TrackedLabels
	default:
		return f.movedOn != nil && lacks(f.fresh, attribute)
	}
}
