// Package packed keeps text compressed in memory. The entries of a state, like
// the objects of a collection, differ in little but their names, so a fleet's
// shrink to about a tenth.
package packed

import (
	"bytes"
	"slices"

	"github.com/klauspost/compress/s2"

	"gcedrift/internal/model/parallel"
)

// Text never changes. The zero Text is empty.
type Text struct {
	data []byte
	// model is what data was compressed against, or nil if data is the text itself.
	model *s2.Dict
}

// Plain keeps a text as it is, without a copy.
func Plain(text []byte) Text { return Text{data: text} }

// Bytes is the text, for reading only.
func (t Text) Bytes() []byte {
	if t.model == nil {
		return t.data
	}
	text, _ := t.model.Decode(nil, t.data) // It was encoded with this model.
	return text
}

// Into is the text in the buffer's place, or in a new one if that is too small.
func (t Text) Into(buffer []byte) []byte {
	if t.model == nil {
		return append(buffer[:0], t.data...)
	}
	text, _ := t.model.Decode(buffer, t.data) // As above.
	return text
}

const (
	// Fewer texts would not repay the tables of a model.
	fewest = 32
	// A batch has its own model and is packed by one core.
	batch = 512
)

// Alike packs texts that resemble their neighbours. It holds on to none of them.
func Alike(texts [][]byte) []Text {
	return slices.Concat(parallel.Map(slices.Collect(slices.Chunk(texts, batch)), packBatch)...)
}

func packBatch(texts [][]byte) []Text {
	var model, kept *s2.Dict
	if len(texts) >= fewest {
		// Neighbours often take turns, as a VM's boot disk and data disk do.
		sample := slices.Concat(texts[0], texts[1], texts[len(texts)-1])
		model = s2.MakeDict(sample[:min(len(sample), s2.MaxDictSize)], nil)
	}
	if model != nil {
		// Decoding does without the tables that encoding builds.
		kept = s2.NewDict(model.Bytes())
	}
	packed := make([]Text, len(texts))
	var buffer []byte
	for i, text := range texts {
		if model != nil && len(text) > 0 {
			buffer = model.Encode(buffer[:cap(buffer)], text) //nolint:staticcheck // Its successor has no dictionaries, and nothing packed is stored.
			packed[i] = Text{bytes.Clone(buffer), kept}
		} else {
			packed[i] = Plain(bytes.Clone(text))
		}
	}
	return packed
}

// Document is one long text.
type Document []Text

// pieceSize is as far into a text as s2 uses a model.
const pieceSize = s2.MaxDictSrcOffset

// Long packs a document. It does not hold on to the text.
func Long(text []byte) Document { return Alike(slices.Collect(slices.Chunk(text, pieceSize))) }

// Bytes is a new copy of the text.
func (d Document) Bytes() []byte {
	text := make([]byte, 0, len(d)*pieceSize)
	for _, piece := range d {
		text = text[:len(text)+len(piece.Into(text[len(text):]))]
	}
	return text
}
