package repair

import (
	"slices"
	"strings"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/secret"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

// draftedBlock is the short block that a person would write for a live one.
type draftedBlock struct {
	value.Value
	// ignored are the paths for which ignore_changes is the truth.
	ignored []addr.Path
	// secrets are the paths that cannot be written down.
	secrets []addr.Path
	// lacksSecret means that the block is invalid without one of them.
	lacksSecret bool
}

// newBlock drafts a block from its live state. Of context it uses the resource,
// id and cloud.
func (s speller) newBlock(fields []schema.Field, live value.Value, context schema.Change) draftedBlock {
	draft := draftedBlock{Value: value.Object(nil)}
	context.Block = schema.Values{Live: live}
	for i := range fields {
		field, change := &fields[i], context
		change.Values = schema.Values{Live: live.Attr(field.Name)}
		switch {
		case field.WriteOnly && field.Required && field.Secret:
			draft.secrets, draft.lacksSecret = append(draft.secrets, addr.Path{}.Attr(field.Name)), true
		case field.Output || field.WriteOnly:
		case field.Kind.IsBlock():
			s.addBlocks(&draft, fields, field, change)
		case field.Kind == schema.Labels:
			draft.set(field.Name, ownLabels(live.Attr(schema.LiveLabels)))
		case !isWorthWriting(field, change):
		case field.Ignore != nil && len(field.Ignore(change)) > 0:
			for _, name := range field.Ignore(change) {
				draft.ignored = append(draft.ignored, addr.Path{}.Attr(name))
			}
		case field.IsSecret(change.Block):
			draft.secrets = append(draft.secrets, addr.Path{}.Attr(field.Name))
		case field.Kind == schema.Metadata:
			draft.addMetadata(field.Name, change.Live)
		default:
			draft.Value = draft.With(field.Name, s.spell(field, change))
		}
	}
	return draft
}

func (d *draftedBlock) set(name string, v value.Value) {
	if !v.IsEmpty() {
		d.Value = d.With(name, v)
	}
}

func isWorthWriting(field *schema.Field, change schema.Change) bool {
	declared := field.Declare != nil && !change.Live.IsEmpty() && field.Declare(change)
	switch {
	case field.Required:
		return true
	case field.Ephemeral != nil && field.Ephemeral(change):
		return false
	case field.Computed:
		return declared
	default:
		return declared || !value.Equal(field.Default, change.Live)
	}
}

func (s speller) addBlocks(draft *draftedBlock, siblings []schema.Field, field *schema.Field, change schema.Change) {
	if change.Live.Len() == 0 || (field.Computed && field.Declare != nil && !field.Declare(change)) {
		return
	}
	if field.Instead != nil {
		if substitute := schema.Find(siblings, field.Instead(change)); substitute != nil {
			change.Live = change.Block.Live.Attr(substitute.Name)
			draft.set(substitute.Name, s.spell(substitute, change))
			return
		}
	}
	var blocks []value.Value
	for i, live := range change.Live.Items() {
		inner := s.newBlock(field.Fields, live, change)
		blocks = append(blocks, inner.Value)
		within := func(paths []addr.Path) []addr.Path {
			for j := range paths {
				paths[j] = slices.Concat(addr.Path{}.Attr(field.Name).Index(i), paths[j])
			}
			return paths
		}
		draft.ignored, draft.secrets = append(draft.ignored, within(inner.ignored)...), append(draft.secrets, within(inner.secrets)...)
	}
	saysNothing := !slices.ContainsFunc(blocks, func(block value.Value) bool { return block.Len() > 0 })
	isOptional := field.Computed || (field.SuppressDiff != nil && field.SuppressDiff(change))
	if !saysNothing || field.Required || !isOptional {
		draft.set(field.Name, value.List(blocks...))
	}
}

func (d *draftedBlock) addMetadata(name string, metadata value.Value) {
	for _, key := range metadata.Keys() {
		path := addr.Path{}.Attr(name).Entry(key)
		switch {
		case secret.IsLoginKey(key):
			d.ignored = append(d.ignored, path)
			metadata = metadata.With(key, value.Null)
		case secret.IsKey(key):
			d.secrets = append(d.secrets, path)
		}
	}
	d.set(name, metadata)
}

// ownLabels leaves out those that Google's services and the provider add.
func ownLabels(labels value.Value) value.Value {
	for _, key := range labels.Keys() {
		if strings.HasPrefix(key, "goog-") {
			labels = labels.With(key, value.Null)
		}
	}
	return labels
}
