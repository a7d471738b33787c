package harm

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// use is what an expression is good for.
type use int

const (
	aText  use = iota // any string
	aToken            // a string that fits in a name or a label
	aZone
	aSize
	aLabelMap
	aMachineType
	aDisk     // to take a snapshot of
	aFreeDisk // to attach
	aVM
	anImage
	aSnapshot
	aNetwork
	aSubnetwork
	anExternalIP
	anInternalIP
)

// shuffled starts the stand-in for a zone that only the apply chooses.
const shuffled = "shuffled "

// offer is an expression that later blocks may read.
type offer struct {
	use use
	// spell returns one of the ways to write it.
	spell func() string
	// zone and network say where its object is, for the readers that must be there too.
	zone, network string
	taken         bool
}

func (o *offer) exclusive() bool { return o.use == aFreeDisk || o.use == anExternalIP }

func (s *scope) offer(u use, spellings ...string) *offer {
	o := &offer{use: u, spell: func() string { return oneOf(s.dice, spellings...) }}
	s.offers = append(s.offers, o)
	return o
}

// offerFrom offers attributes of one instance of a block. In a spelling, @ stands for the instance.
func (s *scope) offerFrom(b *block, u use, spellings ...string) *offer {
	instance := b.address() + oneOf(s.dice, b.keys...)
	for i := range spellings {
		spellings[i] = strings.ReplaceAll(spellings[i], "@", instance)
	}
	return s.offer(u, spellings...)
}

// find picks an offer of this scope or its parent, or returns nil.
func (s *scope) find(u use, fits func(*offer) bool) *offer {
	candidates := slices.Clone(s.offers)
	if s.parent != nil {
		for _, o := range s.parent.offers {
			if !s.shared || !o.exclusive() {
				candidates = append(candidates, o)
			}
		}
	}
	candidates = slices.DeleteFunc(candidates, func(o *offer) bool { return o.use != u || o.taken || fits != nil && !fits(o) })
	if len(candidates) == 0 {
		return nil
	}
	return oneOf(s.dice, candidates...)
}

// read returns an expression for an offer, through a module input if it is the parent's.
func (s *scope) read(o *offer) string {
	o.taken = o.exclusive()
	expression := o.spell()
	if !slices.Contains(s.offers, o) {
		expression = s.input(expression)
	}
	return s.detour(expression, o.use)
}

func (s *scope) input(expression string) string {
	name := s.label("in")
	s.add(newBlock("variable", name))
	s.inputs = append(s.inputs, name+" = "+expression)
	return "var." + name
}

func (s *scope) local(expression string) string {
	name := s.label("value")
	s.add(newBlock("locals").set("%s = %s", name, expression))
	return "local." + name
}

// detour sometimes passes a value through something that leaves it as it is.
func (s *scope) detour(expression string, u use) string {
	switch roll := s.IntN(100); {
	case roll < 14:
		return s.local(expression)
	case roll < 17:
		return s.local("{ it = "+expression+" }") + ".it"
	case roll < 21:
		return s.add(s.start("resource", "terraform_data").set("input = %s", expression)).address() + ".output"
	case roll < 24 && u != aLabelMap:
		b := s.start("data", "null_data_source").set("inputs = { it = %s }", expression)
		s.maybeDependsOn(b, 30)
		return s.add(b).address() + `.outputs["it"]`
	case roll < 29:
		return fmt.Sprintf(oneOf(s.dice, "try(%s, null)", "one([%s])", "coalesce(%s)", "[for v in [%s] : v][0]"), expression)
	}
	return expression
}

func (s *scope) maybe(percent int, u use) (string, bool) {
	if o := s.find(u, nil); o != nil && s.chance(percent) {
		return s.read(o), true
	}
	return "", false
}

// value reads an offer, or else writes the constant.
func (s *scope) value(percent int, u use, constant string) string {
	if expression, ok := s.maybe(percent, u); ok {
		return expression
	}
	return s.constant(u, constant, "")
}

// constant writes a value in place, or where later blocks may share it.
func (s *scope) constant(u use, text, zone string) string {
	switch roll := s.IntN(100); {
	case roll < 20:
		text = s.local(text)
	case roll < 40 && s.parent != nil:
		text = s.input(text)
	case roll < 35:
		variable := s.add(newBlock("variable", s.label("setting")))
		if s.chance(50) {
			variable.set("default = %s", text)
		} else {
			s.files[s.id+".auto.tfvars"] += variable.labels[0] + " = " + text + "\n"
		}
		text = "var." + variable.labels[0]
	default:
		return text
	}
	s.offer(u, text).zone = zone
	if u == aZone || u == aSize || u == aMachineType {
		s.offer(oneOf(s.dice, aText, aText, aToken), "tostring("+text+")")
	}
	return text
}

// anyZone returns an expression and the zone that it stands for.
func (s *scope) anyZone() (expression, zone string) {
	if o := s.find(aZone, nil); o != nil && s.chance(65) {
		return s.read(o), o.zone
	}
	zone = oneOf(s.dice, zones[0], zones[0], zones[0], zones[1])
	return s.constant(aZone, strconv.Quote(zone), zone), zone
}

// zoneOf returns an expression for the zone of an offer's object.
func (s *scope) zoneOf(object *offer) string {
	o := s.find(aZone, func(o *offer) bool { return o.zone == object.zone })
	if o != nil && (strings.HasPrefix(o.zone, shuffled) || s.chance(65)) {
		return s.read(o)
	}
	return strconv.Quote(object.zone)
}

func (s *scope) labelMap() string {
	if expression, ok := s.maybe(35, aLabelMap); ok {
		return fmt.Sprintf(oneOf(s.dice, "%s", `merge(%s, { tier = "back" })`), expression)
	}
	if token, ok := s.maybe(30, aToken); ok {
		return `{ env = "prod", build = ` + token + " }"
	}
	return s.constant(aLabelMap, `{ env = "prod", team = "shop" }`, "")
}
