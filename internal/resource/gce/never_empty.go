package gce

import (
	"slices"

	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

// neverEmpty describes a block that the provider rejects when nothing is set in
// it. The filler, a switch, is written in place of the last argument or block to go.
func neverEmpty(filler string, block schema.Field) schema.Field {
	block.Amend = func(block *schema.Field) { keepFilled(filler, block.Fields) }
	return block
}

func keepFilled(filler string, fields []schema.Field) {
	// An ignored argument seems configured, so only one that was applied counts.
	stays := func(c schema.Change) bool {
		return !c.Block.Config.Attr(filler).IsNull() || slices.ContainsFunc(fields, func(field schema.Field) bool {
			isIn := func(block value.Value) bool { return !block.Attr(field.Name).IsEmpty() }
			return isIn(c.Block.Config) && isIn(c.Block.State) && isIn(c.Block.Live)
		})
	}
	for i := range fields {
		fields[i].Instead = func(c schema.Change) string {
			if stays(c) || (fields[i].Kind.IsBlock() && c.Live.Len() > 0) {
				return ""
			}
			return filler
		}
	}
}

// alwaysWritten is the filler of a block that is added even when all in it is off.
func alwaysWritten(name string) schema.Field { return schema.Field{Name: name, Required: true} }
