package splice

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
)

// layout changes a list in place, touching only what it must.
type layout struct {
	*List
	gaps    []gap
	changes []Change
	// separated and trailing say whether lines end in commas: between items,
	// and after the last.
	separated, trailing bool
}

func newLayout(l *List, gaps []gap) *layout {
	y := &layout{List: l, gaps: gaps, trailing: l.style.Trailing}
	if len(l.Items) > 0 {
		y.trailing = gaps[len(l.Items)].comma >= 0
	}
	y.separated = l.style.Commas == RequiredCommas ||
		slices.ContainsFunc(gaps, func(g gap) bool { return g.comma >= 0 && g.lineEnd >= 0 })
	return y
}

func (y *layout) insert(offset int, text string) {
	y.changes = append(y.changes, Change{Span{offset, offset}, text})
}

func (y *layout) cut(start, end int) { y.changes = append(y.changes, Change{Span: Span{start, end}}) }

func (y *layout) render() string {
	y.removeItems()
	previous := -1
	var pending []Addition
	for i := 0; i <= len(y.Items); i++ {
		pending = append(pending, y.added[i]...)
		if i == len(y.Items) || !y.removed[i] {
			y.join(previous, pending, i)
			previous, pending = i, nil
		}
	}
	// Cuts may overlap, and an insertion may fall inside one.
	slices.SortStableFunc(y.changes, func(a, b Change) int { return cmp.Compare(a.Start, b.Start) })
	var text strings.Builder
	at := y.inner().Start
	for _, change := range y.changes {
		if change.Start > at {
			text.WriteString(y.doc.Text(Span{at, change.Start}))
		}
		text.WriteString(change.Text)
		at = max(at, change.End)
	}
	if end := y.inner().End; at < end {
		text.WriteString(y.doc.Text(Span{at, end}))
	}
	return text.String()
}

// removeItems works row by row: a row is the items that share a line.
func (y *layout) removeItems() {
	var lines []Span
	for first, last := 0, 0; first < len(y.Items); first = last + 1 {
		all := y.removed[first]
		for last = first; last+1 < len(y.Items) && y.gaps[last+1].lineEnd < 0; last++ {
			all = all && y.removed[last+1]
		}
		after := y.gaps[last+1]
		if all && y.startsLine(first) && after.lineEnd >= 0 && after.comma < after.lineEnd {
			lines = y.extend(lines, Span{y.doc.LineStart(y.Items[first].Start), after.lineEnd})
		} else {
			y.removeFromRow(first, last)
		}
	}
	for _, span := range lines {
		y.removeLines(span)
	}
}

func (y *layout) startsLine(index int) bool { return y.doc.StartsLine(y.Items[index].Start) }

// extend adds lines, as one with the last if only blank lines lie between.
func (y *layout) extend(lines []Span, next Span) []Span {
	if n := len(lines); n > 0 && len(bytes.TrimSpace(y.doc.Src[lines[n-1].End:next.Start])) == 0 {
		lines[n-1].End = next.End
		return lines
	}
	return append(lines, next)
}

// removeLines also takes a blank line that would be left doubled or at an end.
func (y *layout) removeLines(span Span) {
	d, inner := y.doc, y.inner()
	atTop := span.Start == inner.Start || !y.style.Bare && span.Start == y.gaps[0].lineEnd
	atBottom := d.skipSpaces(span.End) >= inner.End
	switch {
	case !atTop && d.blankLine(span.Start-1) && (atBottom || d.blankLine(span.End)):
		span.Start = d.LineStart(span.Start - 1)
	case atTop && d.blankLine(span.End):
		span.End = d.NextLine(span.End)
	}
	y.cut(span.Start, span.End)
}

func (y *layout) removeFromRow(first, last int) {
	keptBefore := false
	for i := first; i <= last; i++ {
		if !y.removed[i] {
			keptBefore = true
			continue
		}
		item, comma := y.Items[i], y.gaps[i+1].comma
		if keptBefore {
			y.cut(y.doc.BackOverSpaces(item.Start), item.End)
		} else {
			y.cutWithSpaces(item.Start, item.End)
		}
		switch {
		case comma >= 0 && keptBefore:
			y.cut(comma, comma+1)
		case comma >= 0:
			y.cutWithSpaces(comma, comma+1)
		}
	}
}

// cutWithSpaces also takes the spaces that follow, unless a # or the closing
// bracket needs them.
func (y *layout) cutWithSpaces(start, end int) {
	if next := y.doc.skipSpaces(end); y.doc.Src[next] != '#' && (y.style.Bare || next != y.inner().End) {
		end = next
	}
	y.cut(start, end)
}

// join puts additions between two neighbouring kept items and mends the
// commas. The first may be -1 and the second len(Items).
func (y *layout) join(previous int, additions []Addition, next int) {
	isLast := next == len(y.Items)
	if previous < 0 {
		if len(additions) > 0 {
			y.prepend(additions, next)
		}
		return
	}
	item, after := y.Items[previous], y.gaps[previous+1]
	ownLine := after.lineEnd >= 0 && after.comma < after.lineEnd &&
		(y.style.Commas != RequiredCommas || y.startsLine(previous))
	if len(additions) > 0 && ownLine {
		y.appendLines(previous, additions, next)
		return
	}
	if len(additions) > 0 {
		y.insert(item.End, y.lineBreak(item)+y.comma()+y.inline(additions, item.End))
	}
	if isLast && after.comma >= 0 && !y.trailing {
		y.cut(after.comma, after.comma+1)
	}
}

func (y *layout) appendLines(previous int, additions []Addition, next int) {
	item, after := y.Items[previous], y.gaps[previous+1]
	if after.comma < 0 && (y.style.Commas == RequiredCommas || y.separated && !item.EndsLine) {
		y.insert(item.End, y.lineBreak(item)+",")
	}
	at := after.lineEnd
	if y.style.Bare && previous == len(y.Items)-1 && additions[0].Apart {
		at = y.span.End // below any closing comments
	}
	indent := y.doc.Indent(item.Start)
	if !y.style.Bare && y.doc.Line(item.Start) == y.doc.Line(y.span.Start) {
		indent += y.doc.Unit
	}
	y.insertLines(at, indent, additions, &item, next)
}

func (y *layout) prepend(additions []Addition, next int) {
	d, inner := y.doc, y.inner()
	at, indent := y.gaps[0].lineEnd, d.Indent(y.span.Start)+d.Unit
	if len(y.Items) > 0 && y.startsLine(0) {
		indent = d.Indent(y.Items[0].Start)
	}
	empty := next == len(y.Items)
	switch {
	case y.style.Bare && empty:
		var above *Item
		if len(y.gaps[0].comments) > 0 {
			above = &Item{}
		}
		y.insertLines(inner.End, "", additions, above, next)
	case y.style.Bare:
		y.insertLines(d.LineStart(y.Items[0].Start), indent, additions, nil, next)
	case len(y.Items) == 0 && at >= 0 && d.StartsLine(inner.End):
		y.insertLines(d.LineStart(inner.End), indent, additions, nil, next)
	case at >= 0:
		y.insertLines(at, indent, additions, nil, next)
	case !empty:
		y.insert(y.Items[next].Start, y.inline(additions, y.Items[next].Start)+y.comma())
	case len(y.Items) > 0:
		y.insert(y.Items[0].Start, y.inline(additions, inner.Start))
	default:
		y.cut(inner.Start, d.skipSpaces(inner.Start))
		y.insert(inner.Start, y.padding()+y.inline(additions, inner.Start)+y.padding())
	}
}

// insertLines writes each addition on its own line, from offset at.
func (y *layout) insertLines(at int, indent string, additions []Addition, above *Item, next int) {
	d := y.doc
	eol := d.EOL(max(at-1, 0))
	isLast := next == len(y.Items)
	roomAbove := above == nil || d.blankLine(at-1)
	apart := above != nil && above.Apart
	var text strings.Builder
	for i, addition := range additions {
		if (apart || addition.Apart) && (i > 0 || !roomAbove) {
			text.WriteString(eol)
		}
		apart = addition.Apart
		comma := y.separated
		if isLast && i == len(additions)-1 {
			comma = y.trailing
		}
		text.WriteString(indent + addition.Render(Place{indent, eol, !comma}))
		if comma {
			text.WriteByte(',')
		}
		text.WriteString(eol)
	}
	if !isLast && (apart || y.Items[next].Apart) && !y.blankBefore(next) {
		text.WriteString(eol)
	}
	y.insert(at, text.String())
}

// blankBefore reports whether a blank line will part an item from what is above.
func (y *layout) blankBefore(index int) bool {
	for i := index; i > 0; i-- {
		if end := y.gaps[i].lineEnd; end >= 0 && y.doc.blankLine(end) {
			return !y.removed[0] || len(y.removed) < index
		}
		if !y.removed[i-1] {
			break
		}
	}
	return false
}

func (y *layout) inline(additions []Addition, near int) string {
	texts := make([]string, len(additions))
	for i, addition := range additions {
		texts[i] = addition.Render(Place{Indent: y.doc.Indent(near), EOL: y.doc.EOL(near)})
	}
	return strings.Join(texts, y.comma())
}

func (y *layout) comma() string {
	if y.style.Tight {
		return ","
	}
	return ", "
}

func (y *layout) padding() string {
	if y.style.Padded {
		return " "
	}
	return ""
}

// lineBreak is what must come between an item and a comma.
func (y *layout) lineBreak(item Item) string {
	if item.EndsLine {
		return y.doc.EOL(item.End) + y.doc.Indent(item.Start)
	}
	return ""
}
