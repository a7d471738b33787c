package legacy

import (
	"bytes"
	"errors"
	"regexp"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/hcl/printer"
	"github.com/hashicorp/hcl/v2"

	"gcedrift/hclgen"
)

// Editor collects changes to one file. Ranges are those of the original.
type Editor struct {
	src   []byte
	edits []hclgen.Edit
}

// NewEditor starts editing src, which it never modifies.
func NewEditor(src []byte) *Editor { return &Editor{src: src} }

// Replace puts text in the place of a range.
func (e *Editor) Replace(where hcl.Range, text string) {
	e.edits = append(e.edits, hclgen.Edit{Start: where.Start.Byte, End: where.End.Byte, Text: e.withLineEnds(text)})
}

// Wrap makes an argument's value an operand within one interpolation. Edits inside the value still count.
// isWrapped says that the value already is one, as in "${var.zone}".
func (e *Editor) Wrap(value hcl.Range, isWrapped bool, before, after string) {
	if isWrapped {
		e.insert(value.Start.Byte+len(`"${`), before)
		e.insert(value.End.Byte-len(`}"`), after)
	} else {
		e.insert(value.Start.Byte, `"${`+before)
		e.insert(value.End.Byte, after+`}"`)
	}
}

func (e *Editor) withLineEnds(text string) string {
	if line, _, _ := bytes.Cut(e.src, []byte("\n")); bytes.HasSuffix(line, []byte("\r")) {
		return strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text
}

func (e *Editor) insert(at int, text string) {
	text = e.withLineEnds(text)
	e.edits = append(e.edits, hclgen.Edit{Start: at, End: at, Text: text})
}

// lineAt returns where the line of an offset starts, its indentation, and whether only that comes before the offset.
func (e *Editor) lineAt(offset int) (start int, indent string, isFirst bool) {
	start = bytes.LastIndexByte(e.src[:offset], '\n') + 1
	before := string(e.src[start:offset])
	rest := strings.TrimLeft(before, " \t")
	return start, before[:len(before)-len(rest)], rest == ""
}

// Add puts lines into the braces that a range ends with: after the line on which
// the range after ends, or last if that is empty. A block is set off by a blank line.
func (e *Editor) Add(braces, after hcl.Range, lines string) {
	closing := braces.End.Byte - 1
	at, outer, isFirst := e.lineAt(closing)
	indent := outer + "  "
	if strings.HasPrefix(outer, "\t") || outer == "" && bytes.Contains(e.src[braces.Start.Byte:closing], []byte("\n\t")) {
		indent = outer + "\t"
	}
	if !after.Empty() {
		if end := bytes.IndexByte(e.src[after.End.Byte:closing], '\n'); end >= 0 && endsLine.Match(e.src[after.End.Byte:][:end]) {
			at, isFirst = after.End.Byte+end+1, true
			if _, own, starts := e.lineAt(after.Start.Byte); starts {
				indent = own
			}
		}
	}
	text := indent + strings.ReplaceAll(strings.ReplaceAll(lines, "\n  ", "\n"+indent[min(len(outer), len(indent)):]), "\n", "\n"+indent) + "\n"
	switch isBlock := strings.HasSuffix(lines, "\n}"); {
	case !isFirst:
		end := len(bytes.TrimRight(e.src[:closing], " \t"))
		e.insert(end, "\n"+strings.TrimSuffix(text, "\n"))
		e.Replace(hcl.Range{Start: hcl.Pos{Byte: end}, End: braces.End}, "\n"+outer+string(e.src[closing]))
	case isBlock && len(bytes.TrimSpace(e.src[max(0, at-3):at])) > 0:
		e.insert(at, "\n"+text)
	default:
		e.insert(at, text)
	}
}

var (
	endsLine    = regexp.MustCompile(`^[\s,]*((#|//).*)?$`)
	endsInComma = regexp.MustCompile(`",(\s*(#|//).*)*$`)
)

// Append adds elements to the list that a range covers.
func (e *Editor) Append(list hcl.Range, elements []string) {
	inside := bytes.TrimSpace(e.src[list.Start.Byte+1 : list.End.Byte-1])
	_, _, isOnLines := e.lineAt(list.End.Byte - 1)
	switch text := strings.Join(elements, ", "); {
	case len(inside) == 0:
		e.insert(list.Start.Byte+1, text)
	case isOnLines && endsInComma.Match(inside):
		e.Add(list, hcl.Range{}, strings.Join(elements, ",\n")+",")
	case bytes.HasSuffix(inside, []byte(`"`)) && !bytes.ContainsAny(inside, "#/"):
		e.insert(len(bytes.TrimRight(e.src[:list.End.Byte-1], " \t\r\n")), ", "+text)
	default:
		// A comment may end the list.
		e.insert(list.Start.Byte+1, text+", ")
	}
}

// AddTop adds lines to the end of the file.
func (e *Editor) AddTop(lines string) {
	if len(e.src) > 0 && !bytes.HasSuffix(e.src, []byte("\n")) {
		lines = "\n" + lines
	}
	if len(e.src) > 0 && strings.Contains(strings.TrimSpace(lines), "\n") {
		lines = "\n" + lines
	}
	e.insert(len(e.src), lines+"\n")
}

// Bytes returns the file with every change made. What `terraform fmt` left alone before, it still does.
func (e *Editor) Bytes() ([]byte, error) {
	result, err := hclgen.Apply(e.src, e.edits)
	if err != nil || !isFormatted(e.src) {
		return result, err
	}
	formatted, err := printer.Format(plain(result))
	if err != nil {
		return nil, errors.New("the edit is not in the syntax of Terraform 0.11")
	}
	if !bytes.HasSuffix(result, []byte("\n")) {
		formatted = bytes.TrimSuffix(formatted, []byte("\n"))
	}
	mark := result[:len(result)-len(bytes.TrimPrefix(result, byteOrderMark))]
	return append(bytes.Clone(mark), e.withLineEnds(string(formatted))...), nil
}

var byteOrderMark = []byte("\ufeff")

// plain is the text as the printer would end its lines.
func plain(src []byte) []byte {
	src = bytes.ReplaceAll(bytes.TrimPrefix(src, byteOrderMark), []byte("\r\n"), []byte("\n"))
	return append(bytes.Clone(bytes.TrimSuffix(src, []byte("\n"))), '\n')
}

func isFormatted(src []byte) bool {
	formatted, err := printer.Format(plain(src))
	return err == nil && bytes.Equal(formatted, plain(src))
}

// Quote spells a string where interpolations are read, or else as it stands: in a default or a variable file.
func Quote(text string, interpolated bool) string {
	if interpolated {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "$$", "$$$$"), "${", "$${")
	}
	return strconv.Quote(text)
}

var bareName = regexp.MustCompile(`^[A-Za-z_][\w-]*$`)

// Name spells the key of a map.
func Name(key string) string {
	if bareName.MatchString(key) && key != "true" && key != "false" {
		return key
	}
	return strconv.Quote(key)
}
