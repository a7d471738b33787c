package drift

import (
	"slices"
	"strconv"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

// unpaired is the partner of a block that the other side lacks.
const unpaired = value.Unpaired

func (d *differ) blocks(field *schema.Field, values schema.Values, f *frame) {
	if values.Config.Len() == 0 && values.Live.Len() == 0 {
		return
	}
	var recorded []int
	if d.isPlanned && field.Key == "" {
		recorded = partnersOf(field, values.Config, values.State)
	}
	pair := func(config, live int) *frame {
		inner := &frame{parent: f, field: field, siblings: values, index: config}
		if config != unpaired {
			inner.Config = values.Config.Index(config)
		}
		if live != unpaired {
			inner.Live = values.Live.Index(live)
		}
		if recorded == nil {
			inner.State = recordedBlock(inner, max(live, config))
		} else if config != unpaired {
			inner.State = values.State.Index(recorded[config])
		}
		return inner
	}
	distance := func(config, live int) int { return len(d.trial(pair(config, live))) }
	var partners []int
	switch {
	case field.Kind == schema.BlockSet:
		partners = pairNearest(values.Config.Len(), values.Live.Len(), distance)
	case field.Key != "":
		partners = pairByKey(field, values)
	case d.isPlanned && max(values.Config.Len(), values.Live.Len()) > 1:
		partners = value.Align(values.Config.Len(), values.Live.Len(), distance)
	default:
		partners = pairByIndex(values)
	}
	for config, live := range partners {
		if live == unpaired {
			d.recordBlock(pair(config, live), "")
		} else {
			d.block(field.Fields, pair(config, live))
		}
	}
	for live, block := range values.Live.Items() {
		if !slices.Contains(partners, live) {
			d.recordBlock(pair(unpaired, live), blockName(field, block, live))
		}
	}
}

// recordBlock notes a block that only one side has. Its coming or going also
// does whatever setting or clearing its fields does.
func (d *differ) recordBlock(inner *frame, name string) {
	inside := worst(d.trial(inner))
	found := d.record(inner.field, Block, inner.Values, name, inner.parent)
	found.Action = max(found.Action, inside)
	if inner.index != unpaired {
		found.Path = inner.path()
		found.place = placeOf(found.Path, "")
	}
}

func blockName(field *schema.Field, block value.Value, index int) string {
	switch {
	case field.Key != "":
		return cloud.Relative(block.Attr(field.Key).Text())
	case field.Kind == schema.BlockSet:
		return shown(field.Fields, block).String()
	default:
		return strconv.Itoa(index)
	}
}

// recordedBlock finds the block of the state that a pair stands for.
func recordedBlock(pair *frame, index int) value.Value {
	key := schema.Find(pair.field.Fields, pair.field.Key)
	if key == nil {
		return pair.siblings.State.Index(index)
	}
	for _, side := range []value.Value{pair.Live, pair.Config} {
		for _, recorded := range pair.siblings.State.Items() {
			if !side.IsNull() && same(key, side.Attr(key.Name), recorded.Attr(key.Name)) {
				return recorded
			}
		}
	}
	return value.Null
}

// pairByIndex gives, for each configured block, the index of its live partner.
func pairByIndex(values schema.Values) []int {
	partners := make([]int, values.Config.Len())
	for i := range partners {
		partners[i] = i
		if i >= values.Live.Len() {
			partners[i] = unpaired
		}
	}
	return partners
}

// pairByKey finds the blocks that came and went, so that those after a removed
// one are left alone. The provider compares by index, so this holds only while
// removing and appending blocks gives the live order.
func pairByKey(field *schema.Field, values schema.Values) []int {
	key := schema.Find(field.Fields, field.Key)
	configured := func(i int) value.Value { return values.Config.Index(i).Attr(key.Name) }
	isConfigured := func(live value.Value) bool {
		return slices.ContainsFunc(values.Config.Items(), func(config value.Value) bool {
			return same(key, config.Attr(key.Name), live.Attr(key.Name))
		})
	}
	partners, next := make([]int, values.Config.Len()), 0
	for i := range partners {
		live := values.Live.Index(next)
		switch {
		case live.IsNull():
			partners[i] = unpaired
		case same(key, configured(i), live.Attr(key.Name)):
			partners[i], next = next, next+1
		case slices.ContainsFunc(values.Live.Items(), func(other value.Value) bool {
			return same(key, configured(i), other.Attr(key.Name))
		}):
			return pairByIndex(values)
		case !isConfigured(live) || configured(i).IsUnknown():
			partners[i], next = next, next+1
		default:
			partners[i] = unpaired
		}
	}
	return partners
}

// pairNearest pairs equal blocks, then those that differ least.
func pairNearest(configs, lives int, distance func(config, live int) int) []int {
	type match struct{ config, live, differences int }
	var matches []match
	for config := range configs {
		for live := range lives {
			matches = append(matches, match{config, live, distance(config, live)})
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return a.differences - b.differences })
	partners := slices.Repeat([]int{unpaired}, configs)
	taken := make([]bool, lives)
	for _, m := range matches {
		if partners[m.config] == unpaired && !taken[m.live] {
			partners[m.config], taken[m.live] = m.live, true
		}
	}
	return partners
}
