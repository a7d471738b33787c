// Package splice composes changes to one text, in any format that nests.
//
// Changes are recorded against the original offsets and rendered once. A
// change to a span sees the changes inside it, so they never overlap.
package splice

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sort"
	"strings"
)

// BOM is the byte-order mark of UTF-8.
const BOM = "\ufeff"

// Span is a range of bytes, without End.
type Span struct{ Start, End int }

// Change gives a span new text.
type Change struct {
	Span
	Text string
}

// Doc is a text and the changes recorded for it.
type Doc struct {
	// Src is the text, with a final line end if it had none.
	Src []byte
	// Unit is one level of indentation.
	Unit string

	padding string
	lines   []int
	sites   map[Span]*site
	order   []*site
	lists   map[Span]*List
	err     error
}

// site is a span with changes: at most one rewrite, then any wrappers.
type site struct {
	Span
	key      string
	rewrite  func() string
	wrapKeys map[string]bool
	wrappers []func(string) string

	rendering, rendered bool
}

// New starts recording changes to src, which it leaves alone.
func New(src []byte) *Doc {
	d := &Doc{Src: src, Unit: "  ", sites: map[Span]*site{}, lists: map[Span]*List{}}
	d.lines = []int{len(src) - len(bytes.TrimPrefix(src, []byte(BOM)))}
	for i, b := range src {
		if b == '\n' {
			d.lines = append(d.lines, i+1)
		}
	}
	if d.lines[len(d.lines)-1] < len(src) {
		d.padding = d.EOL(len(src))
		d.Src = append(slices.Clip(src), d.padding...)
		d.lines = append(d.lines, len(d.Src))
	}
	return d
}

// Fail records an error at an offset. Changes returns the first.
func (d *Doc) Fail(offset int, format string, args ...any) {
	if d.err == nil {
		d.err = fmt.Errorf("line %d: %w", d.Line(offset), fmt.Errorf(format, args...))
	}
}

func (d *Doc) site(span Span) *site {
	if d.sites[span] == nil {
		d.sites[span] = &site{Span: span, wrapKeys: map[string]bool{}}
	}
	return d.sites[span]
}

// Replace gives a span fixed text.
func (d *Doc) Replace(span Span, text string) {
	d.Rewrite(span, "="+text, func() string { return text })
}

// Rewrite has render make a span's text. Repeating a key changes nothing; two
// keys for one span are a conflict.
func (d *Doc) Rewrite(span Span, key string, render func() string) {
	s := d.site(span)
	if s.rewrite != nil && s.key != key {
		d.Fail(span.Start, "two edits change the same text differently")
		return
	}
	s.key, s.rewrite = key, render
}

// Wrap passes a span's changed text through wrapper, once for each key.
func (d *Doc) Wrap(span Span, key string, wrapper func(inner string) string) {
	if s := d.site(span); !s.wrapKeys[key] {
		s.wrapKeys[key] = true
		s.wrappers = append(s.wrappers, wrapper)
	}
}

// Text is a span with the changes inside it. Only render functions call it.
func (d *Doc) Text(span Span) string {
	var text strings.Builder
	at := span.Start
	for _, change := range d.changesIn(span) {
		text.Write(d.Src[at:change.Start])
		text.WriteString(change.Text)
		at = change.End
	}
	text.Write(d.Src[at:span.End])
	return text.String()
}

func (d *Doc) changesIn(span Span) []Change {
	from := func(offset int) int {
		return sort.Search(len(d.order), func(i int) bool { return d.order[i].Start >= offset })
	}
	var changes []Change
	for i := from(span.Start); i < len(d.order) && d.order[i].Start <= span.End; i++ {
		if s := d.order[i]; s.End <= span.End && !s.rendering && !s.rendered {
			changes = append(changes, Change{s.Span, d.render(s)})
			i = max(i, from(s.End)-1)
		}
	}
	return changes
}

func (d *Doc) render(s *site) string {
	s.rendering = true
	var text string
	if s.rewrite != nil {
		text = s.rewrite()
	} else {
		text = d.Text(s.Span)
	}
	for _, wrapper := range s.wrappers {
		text = wrapper(text)
	}
	s.rendering, s.rendered = false, true
	return text
}

// Changes renders the outermost changes, in order, as changes to Src.
func (d *Doc) Changes() ([]Change, error) {
	d.order = slices.SortedFunc(maps.Values(d.sites), func(a, b *site) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(b.End, a.End))
	})
	for _, s := range d.order {
		s.rendered = false
	}
	changes := d.changesIn(Span{0, len(d.Src)})
	for _, s := range d.order {
		if !s.rendered {
			d.Fail(s.Start, "one edit changes text that another removes or replaces")
		}
	}
	return changes, d.err
}

// Unpad takes the final line end off a result, if the original had none.
func (d *Doc) Unpad(result []byte) []byte {
	if d.padding == "" {
		return result
	}
	return bytes.TrimSuffix(bytes.TrimSuffix(result, []byte("\n")), []byte("\r"))
}
