package splice

import "strings"

// Commas says how a list separates its items.
type Commas int

const (
	// NoCommas puts each item on its own line, as in an HCL block.
	NoCommas Commas = iota
	// OptionalCommas needs one only between items on a line, as in an HCL object.
	OptionalCommas
	// RequiredCommas has one between any two items.
	RequiredCommas
)

// Style describes a kind of list.
type Style struct {
	Commas Commas
	// Trailing gives the last line a comma, where no item shows the custom.
	Trailing bool
	// Padded puts a space inside the brackets of a list on one line.
	Padded bool
	// Tight puts no space after a comma.
	Tight bool
	// Compact never spreads a list that is on one line.
	Compact bool
	// Bare is a whole file: it has no brackets.
	Bare bool
}

// Item is an element of a list, without its comma.
type Item struct {
	Span
	// EndsLine is set if nothing may follow on its last line, as after a heredoc.
	EndsLine bool
	// Apart is set if blank lines should separate it from new neighbours.
	Apart bool
}

// Place is where a new item lands.
type Place struct {
	Indent, EOL string
	// Alone is set if the item has its lines to itself, with no comma.
	Alone bool
}

// Addition is a new item.
type Addition struct {
	// Render makes the text, whose first line is already indented.
	Render func(Place) string
	// Apart asks for blank lines around it.
	Apart bool
}

// List is a run of items that can gain and lose some.
type List struct {
	Items []Item

	doc     *Doc
	span    Span
	style   Style
	removed map[int]bool
	added   map[int][]Addition
	keys    map[string]string
}

// List returns the list at span, which includes its one-byte brackets. The
// first call for a span asks items for them.
func (d *Doc) List(span Span, style Style, items func() []Item) *List {
	if d.lists[span] == nil {
		l := &List{
			Items: items(), doc: d, span: span, style: style,
			removed: map[int]bool{}, added: map[int][]Addition{}, keys: map[string]string{},
		}
		d.lists[span] = l
		d.Rewrite(span, "list", l.render)
	}
	return d.lists[span]
}

// Remove drops an item, with its comma and the comment that ends its line.
func (l *List) Remove(index int) {
	if index < 0 || index >= len(l.Items) {
		l.doc.Fail(l.span.Start, "there is no item %d to remove", index)
		return
	}
	l.removed[index] = true
}

// Insert adds items before the original item at index, after any added there
// already. Repeating a key with the same content changes nothing; with other
// content it is a conflict.
func (l *List) Insert(index int, key, content string, items ...Addition) {
	earlier, repeated := l.keys[key]
	switch {
	case index < 0 || index > len(l.Items):
		l.doc.Fail(l.span.Start, "there is no position %d to insert at", index)
	case repeated && earlier != content:
		l.doc.Fail(l.span.Start, "two edits add %q with different values", key)
	case !repeated:
		l.keys[key] = content
		l.added[index] = append(l.added[index], items...)
	}
}

func (l *List) inner() Span {
	if l.style.Bare {
		return l.span
	}
	return Span{l.span.Start + 1, l.span.End - 1}
}

// gaps has the gap before each item, and then the one after the last.
func (l *List) gaps() []gap {
	gaps := make([]gap, 0, len(l.Items)+1)
	at := l.inner().Start
	for _, item := range l.Items {
		gaps = append(gaps, l.doc.scanGap(Span{at, item.Start}))
		at = item.End
	}
	return append(gaps, l.doc.scanGap(Span{at, l.inner().End}))
}

func (l *List) render() string {
	gaps := l.gaps()
	var inner string
	if l.mustSpread(gaps) {
		inner = l.spread(gaps)
	} else {
		inner = newLayout(l, gaps).render()
	}
	if l.style.Bare {
		return inner
	}
	if len(l.removed) > 0 && strings.TrimSpace(inner) == "" {
		inner = ""
	}
	return string(l.doc.Src[l.span.Start]) + inner + string(l.doc.Src[l.span.End-1])
}

// maxInlineAdditions keeps a line readable when many entries arrive at once.
const maxInlineAdditions = 4

// mustSpread reports whether a list on one line needs a line for each item.
func (l *List) mustSpread(gaps []gap) bool {
	if l.style.Bare || l.style.Compact {
		return false
	}
	for _, g := range gaps {
		if g.lineEnd >= 0 {
			return false
		}
	}
	count := 0
	for _, additions := range l.added {
		for _, addition := range additions {
			count++
			if l.style.Commas == NoCommas || strings.Contains(addition.Render(Place{EOL: "\n", Alone: true}), "\n") {
				return true
			}
		}
	}
	return count > maxInlineAdditions
}

func (l *List) spread(gaps []gap) string {
	d := l.doc
	outer := d.Indent(l.span.Start)
	place := Place{Indent: outer + d.Unit, EOL: d.EOL(l.span.Start), Alone: l.style.Commas != RequiredCommas}
	remaining := len(l.Items) - len(l.removed)
	for _, additions := range l.added {
		remaining += len(additions)
	}
	var text strings.Builder
	apart := false
	line := func(item string, wantsRoom bool) {
		if text.Len() > 0 && (apart || wantsRoom) {
			text.WriteString(place.EOL)
		}
		apart = wantsRoom
		text.WriteString(place.EOL + place.Indent + item)
		if remaining--; !place.Alone && (remaining > 0 || l.style.Trailing) {
			text.WriteByte(',')
		}
	}
	for i, g := range gaps {
		for _, comment := range g.comments {
			text.WriteString(place.EOL + place.Indent + d.Text(comment))
		}
		for _, addition := range l.added[i] {
			line(addition.Render(place), addition.Apart)
		}
		if i < len(l.Items) && !l.removed[i] {
			line(d.Text(l.Items[i].Span), false)
		}
	}
	return text.String() + place.EOL + outer
}
