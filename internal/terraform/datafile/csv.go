package datafile

import (
	"bytes"
	"encoding/csv"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function/stdlib"
	"go.yaml.in/yaml/v3"

	"gcedrift/internal/terraform/splice"
)

// parseCSV leaves a byte-order mark in the first column's name, as csvdecode does.
func (f *File) parseCSV() error {
	rows, err := stdlib.CSVDecode(cty.StringVal(string(f.src)))
	if err != nil {
		return err
	}
	f.value, f.root = cty.TupleVal(rows.AsValueSlice()), &node{kind: sequence}
	reader := csv.NewReader(bytes.NewReader(f.src))
	header, err := reader.Read()
	if err != nil {
		return err
	}
	for range rows.LengthInt() {
		cells, err := reader.Read()
		if err != nil {
			return err
		}
		row := &node{kind: mapping}
		for i, text := range cells {
			line, column := reader.FieldPos(i)
			cell := f.csvCell(f.lines.StartOfLine(line)+column-1, text)
			e := &entry{key: cty.NormalizeString(header[i]), start: cell.span.Start, value: cell}
			row.add(e)
			row.bind(e.key, e)
		}
		f.root.add(&entry{start: row.entries[0].start, value: row})
	}
	return nil
}

func (f *File) csvCell(start int, text string) *node {
	if f.lines.Src[start] == '"' {
		return &node{span: splice.Span{Start: start, End: endOfDoubled(f.src, start)}, style: yaml.DoubleQuotedStyle}
	}
	return &node{span: splice.Span{Start: start, End: start + len(text)}}
}

// endOfDoubled finds the end of a string that escapes its quote by doubling it.
func endOfDoubled(src []byte, start int) int {
	quote, at := src[start], start
	for at < len(src) && src[at] == quote {
		at += 2 + bytes.IndexByte(src[at+1:], quote)
	}
	return at
}

func csvText(text string, cell *entry) string {
	vanishes := text == "" && len(cell.parent.entries) == 1 // an empty line is no row
	if cell.value.style == 0 && !vanishes && !strings.ContainsAny(text, "\",\r\n") {
		return text
	}
	return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
}
