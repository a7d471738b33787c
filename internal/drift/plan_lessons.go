package drift

import (
	"regexp"
	"slices"
	"strings"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

// A provider's schema does not say what a field's default is, which spellings
// are equal, or what forces a replacement. Its plans of one resource do.

// lesson is what plans have shown of one field.
type lesson struct {
	// accepts tells whether the provider takes a configured value for a live one.
	accepts map[valuePair]bool
	// arrived are the elements of a set that came from outside, and that the plan takes away.
	arrived map[string]bool
	// fallback is what the field gets when it is omitted.
	fallback value.Value
	// kept are the live values that were left alone when it was omitted; isReset means that one was not.
	kept    []string
	isReset bool
	// isNeeded means that an edit which left it out did not empty the plan.
	isNeeded bool
	forces   bool
	inner    lessons
}

type lessons map[string]*lesson

type valuePair struct{ config, live string }

func pairOf(config, live value.Value) valuePair {
	key := func(v value.Value) string {
		if v.Len() > 0 || v.IsUnknown() {
			return "\x00" + v.String()
		}
		return v.Text()
	}
	return valuePair{key(config), key(live)}
}

// note lets one plan that acts outweigh any that do not.
func (l *lesson) note(config, live value.Value, isAccepted bool) {
	pair := pairOf(config, live)
	if earlier, known := l.accepts[pair]; pair.config != pair.live && (earlier || !known) {
		l.accepts[pair] = isAccepted
	}
}

// study is one plan of a resource on the way through its blocks.
type study struct {
	Trial
	// isFresh holds in a replacement or a changed block of a set. The provider plans
	// those from the configuration alone, so that it hides no other spelling there.
	isFresh, isInSet bool
}

// sides are the four values of a field or block in a plan.
type sides struct{ config, state, before, after value.Value }

func (v sides) attr(name string) sides {
	return sides{v.config.Attr(name), v.state.Attr(name), v.before.Attr(name), v.after.Attr(name)}
}

// learn returns fields that find the differences on which these plans act, and no others.
func learn(fields []schema.Field, s *Resource, trials []Trial) []schema.Field {
	learned := lessons{}
	for _, trial := range trials {
		if trial.Before.IsNull() || trial.After.IsNull() {
			continue
		}
		before := shaped(fields, trial.Before)
		config := ignoring(s.Instance, trial.Config.Or(s.Config()), before)
		study{Trial: trial, isFresh: trial.Action == schema.Replace}.block(
			learned, fields, sides{config, s.State(), before, shaped(fields, trial.After)}, nil)
	}
	return learned.teach(fields)
}

func (s study) block(learned lessons, fields []schema.Field, block sides, parent addr.Path) {
	for i := range fields {
		field, v, path := &fields[i], block.attr(fields[i].Name), parent.Attr(fields[i].Name)
		if field.Output {
			continue
		}
		if learned[field.Name] == nil {
			learned[field.Name] = &lesson{accepts: map[valuePair]bool{}, arrived: map[string]bool{}, inner: lessons{}}
		}
		l := learned[field.Name]
		l.forces = l.forces || s.forces(path)
		switch {
		case field.Kind == schema.Labels:
			isLeft := func(name string) bool { return isKept(block.before.Attr(name), block.after.Attr(name)) }
			if isLeft(field.Name) && isLeft(schema.TrackedLabels) && isLeft(schema.LiveLabels) {
				// The provider's own labels can differ while the configured ones do not.
				l.accepts[pairOf(v.config, v.before)] = true
			}
		case isOmitted(field, v.config):
			s.omitted(l, field, v, path, !block.before.IsNull())
		case field.Kind.IsBlock():
			s.blocks(l, field, v, path)
		case !block.before.IsNull():
			s.given(l, field, v, path)
		}
	}
}

func (s study) omitted(l *lesson, field *schema.Field, v sides, path addr.Path, isLive bool) {
	isSame := isKept(v.before, v.after)
	isScalar := field.Kind == schema.String || field.Kind == schema.Number || field.Kind == schema.Bool
	if isScalar && !v.after.IsEmpty() && !v.after.IsUnknown() && (!isSame || (!field.Computed && l.fallback.IsNull())) {
		l.fallback = v.after
		l.note(v.after, v.before, isSame)
	}
	if !isLive {
		return
	}
	mayBeComputed := field.Computed || field.Kind.IsBlock()
	isLeft := isSame || v.after.IsUnknown()
	if s.isFresh && !s.forces(path) {
		isLeft = isLeft || value.Equal(v.state, v.before) ||
			(v.after.IsEmpty() && (field.Computed || (mayBeComputed && !v.state.IsEmpty())))
	}
	if !s.Config.IsNull() && !isSame && !v.before.IsEmpty() && (s.isInSet || !isLeft) {
		l.isNeeded, isLeft = true, isLeft && value.Equal(v.state, v.before)
	}
	if l.note(v.config, v.before, isLeft); !isLeft {
		l.isReset = true
		if mayBeComputed && !value.Equal(v.state, v.before) && (field.Computed || v.after.IsUnknown()) {
			l.note(v.config, v.state, true)
		}
	} else if !v.before.IsEmpty() {
		l.kept = append(l.kept, v.before.Text())
	}
}

func (s study) given(l *lesson, field *schema.Field, v sides, path addr.Path) {
	isLeft := func(v sides) bool {
		isSpelling := !isEdited(v.config, v.before) || isRespelled(v.config.Text(), v.before.Text())
		return isKept(v.before, v.after) || (s.isFresh && !s.forces(path) && value.Equal(v.state, v.before) && isSpelling)
	}
	one := func(v sides) {
		if l.note(v.config, v.before, isLeft(v)); !v.after.IsUnknown() && !v.config.IsUnknown() && !v.after.IsEmpty() {
			// The plan shows how the provider spells what is configured.
			l.note(v.config, v.after, true)
		}
	}
	switch one(v); {
	case field.Kind.IsMap():
		for key := range v.config.Attrs() {
			if entry := v.attr(key); !entry.before.IsNull() {
				one(entry)
			}
		}
	case field.Kind == schema.List && v.config.Len() == v.after.Len():
		for i := range min(v.config.Len(), v.before.Len()) {
			one(sides{v.config.Index(i), v.state.Index(i), v.before.Index(i), v.after.Index(i)})
		}
	case field.Kind == schema.Set:
		known := map[string]bool{}
		for _, text := range slices.Concat(v.state.Texts(), v.after.Texts()) {
			known[text] = true
		}
		for _, text := range v.before.Texts() {
			l.arrived[text] = l.arrived[text] || !known[text]
		}
	}
}

func (s study) blocks(l *lesson, field *schema.Field, v sides, path addr.Path) {
	if isKept(v.before, v.after) {
		l.note(v.config, v.before, true)
	}
	recorded := partnersOf(field, v.config, v.state)
	if field.Kind == schema.Blocks {
		// The provider compares the blocks of a list by index.
		for i, config := range v.config.Items() {
			s.block(l.inner, field.Fields, sides{config, v.state.Index(recorded[i]), v.before.Index(i), v.after.Index(i)}, path)
		}
		return
	}
	planned, live := partnersOf(field, v.config, v.after), partnersOf(field, v.after, v.before)
	for i, config := range v.config.Items() {
		if planned[i] != unpaired {
			block := sides{config, v.state.Index(recorded[i]), v.before.Index(live[planned[i]]), v.after.Index(planned[i])}
			inner := s
			if !isKept(block.before, block.after) {
				inner.isFresh, inner.isInSet = true, true
			}
			inner.block(l.inner, field.Fields, block, path)
		}
	}
}

// partnersOf gives each block the index of the other that is most like it.
func partnersOf(field *schema.Field, blocks, others value.Value) []int {
	distance := func(i, j int) int { return value.Distance(blocks.Index(i), others.Index(j)) }
	if field.Kind == schema.Blocks && blocks.Len() == others.Len() {
		return pairByIndex(schema.Values{Config: blocks, Live: others})
	}
	if field.Kind == schema.Blocks {
		return value.Align(blocks.Len(), others.Len(), distance)
	}
	// A block that sets few values is near to many, so what the other sets beyond them breaks the tie.
	return pairNearest(blocks.Len(), others.Len(), func(i, j int) int {
		return distance(i, j)<<16 + value.Distance(others.Index(j), blocks.Index(i))
	})
}

func (learned lessons) teach(fields []schema.Field) []schema.Field {
	fields = slices.Clone(fields)
	for i := range fields {
		field, l := &fields[i], learned[fields[i].Name]
		if field.Output {
			continue
		}
		if l == nil {
			l = &lesson{}
		}
		if field.Kind.IsBlock() {
			field.Fields = l.inner.teach(field.Fields)
		}
		l.teach(field)
	}
	return fields
}

// teach leaves to a table, where there is one, what no plan has shown.
func (l *lesson) teach(field *schema.Field) {
	same, suppresses := field.Same, field.SuppressDiff
	field.Same = func(config, live string) bool {
		if isAccepted, known := l.accepts[valuePair{config, live}]; known || l.arrived[live] {
			return isAccepted
		}
		return (same != nil && same(config, live)) || isRespelled(config, live)
	}
	field.SuppressDiff = func(c schema.Change) bool {
		if isAccepted, known := l.accepts[pairOf(c.Block.Config.Attr(field.Name), c.Live)]; known {
			return isAccepted
		}
		if config, live, ok := Written(field, c.Values); ok {
			return value.Identical(config, live)
		}
		return suppresses != nil && suppresses(c)
	}
	field.Default = l.fallback.Or(field.Default)
	// No schema says which blocks are computed.
	field.Computed = !l.isReset && (field.Computed || (field.Kind.IsBlock() && len(l.kept) > 0))
	if l.isNeeded {
		field.Declare = schema.Always
	} else if field.Declare == nil && !field.Kind.IsBlock() {
		field.Declare = func(c schema.Change) bool {
			return field.Computed && isChoice(c.Live.Text()) && !slices.Contains(l.kept, c.Live.Text())
		}
	}
	if field.ActionOf = nil; l.forces {
		field.Action = schema.Replace
	} else if field.Action != schema.Stop {
		field.Action = schema.Update
	}
}

var (
	constant    = regexp.MustCompile(`^[A-Z][A-Z_0-9]*[A-Z0-9]$`)
	indifferent = regexp.MustCompile(`(^|_)(ANY|ALL|AUTO|AUTOMATIC|DEFAULT|NONE|STANDARD|UNKNOWN|UNSPECIFIED)$`)
)

// isChoice holds for a constant that someone must have picked, unlike an id or a usual default.
func isChoice(text string) bool { return constant.MatchString(text) && !indifferent.MatchString(text) }

// isRespelled guesses, where no plan tells, that a provider has recorded the configured text in its own way.
func isRespelled(config, live string) bool {
	if config == "" || live == "" {
		return false
	}
	if document, ok := value.Document(config); ok {
		other, _ := value.Document(live)
		return value.Identical(document, other)
	}
	isEndOf := func(short, link string) bool {
		return len(link) > len(short) && strings.HasSuffix(link, short) && link[len(link)-len(short)-1] == '/'
	}
	config, live = strings.Trim(config, " \r\n./"), strings.Trim(live, " \r\n./")
	return strings.EqualFold(config, live) || isEndOf(config, live) || isEndOf(live, config)
}
