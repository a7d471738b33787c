package gce

import (
	"slices"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/shell"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

// Fields, readers and flags that several types share.

var (
	setLabels     = schema.SetThrough(schema.SetLabels, "labels")
	setNamedPorts = schema.SetThrough(schema.SetNamedPorts, "named_port.*")
)

// setText is the Setter of a field that a flag of the update command sets.
func setText(field, flag string) schema.Setter {
	return schema.SetBy(field, "update", flag, schema.AsText)
}

func setChoice(field, flag string) schema.Setter {
	return schema.SetBy(field, "update", flag, schema.AsChoice)
}

func onlyIfOn(flag string) schema.Flag {
	return schema.Flag{Name: flag, Form: schema.AsSwitch, Usual: "false"}
}

func inUnit(unit string) func(value.Value) string {
	return func(amount value.Value) string { return amount.Text() + unit }
}

func deletionPolicy() schema.Field {
	return schema.Field{Name: "deletion_policy", Since: "7.33", WriteOnly: true, Computed: true}
}

func creationTime() schema.Field {
	return schema.Field{Name: "creation_timestamp", Output: true, Unreported: true}
}

// resourceManagerTags is the params block, whose tags are set at creation.
func resourceManagerTags(since string, tagChange schema.Action) schema.Field {
	return schema.Field{Name: "params", Since: since, Kind: schema.Blocks, WriteOnly: true, Action: schema.Replace, Fields: []schema.Field{
		{Name: "resource_manager_tags", Kind: schema.Map, Action: tagChange},
	}}
}

// suppliedKey is a customer-supplied key, which the API never returns.
func suppliedKey(name, since string, action schema.Action) schema.Field {
	return schema.Field{Name: name, Since: since, WriteOnly: true, Secret: true, Action: action}
}

// metadataOf turns the API's list of items into a map.
func metadataOf(metadata value.Value) value.Value {
	entries := map[string]value.Value{}
	for _, item := range metadata.Attr("items").Items() {
		entries[item.Attr("key").Text()] = value.String(item.Attr("value").Text())
	}
	return value.Object(entries)
}

// each collects one attribute from every object of a list.
func each(list value.Value, name string) value.Value {
	var items []value.Value
	for _, item := range list.Items() {
		items = append(items, item.Attr(name))
	}
	return value.List(items...)
}

func where(list value.Value, keep func(value.Value) bool) value.Value {
	var items []value.Value
	for _, item := range list.Items() {
		if keep(item) {
			items = append(items, item)
		}
	}
	return value.List(items...)
}

// ifInState reads an API field only for those who already track the attribute.
func ifInState(attribute, api string) func(schema.Source) value.Value {
	return func(s schema.Source) value.Value {
		if s.Prior.Attr(attribute).IsEmpty() {
			return value.Null
		}
		return s.API.Get(api)
	}
}

// readSince is the Read of a field that earlier releases have but always refresh to nothing.
func readSince(v schema.Version, release string) func(schema.Source) value.Value {
	if v.Since(release) {
		return nil
	}
	return func(schema.Source) value.Value { return value.Null }
}

// oneOf marks the blocks among fields as ruling each other out.
func oneOf(fields ...schema.Field) []schema.Field {
	for i := range fields {
		fields[i].Exclusive = fields[i].Kind.IsBlock()
	}
	return fields
}

// entries reads a map of the API as a list, with each entry's key under "key".
func entries(api string) func(schema.Source) value.Value {
	return func(s schema.Source) value.Value {
		byKey := s.API.Get(api)
		var items []value.Value
		for _, key := range byKey.Keys() {
			items = append(items, byKey.Attr(key).With("key", value.String(key)))
		}
		return value.List(items...)
	}
}

// enabledLogs reads logConfig as a block that is absent while logging is off.
func enabledLogs(s schema.Source) value.Value {
	if !s.API.Get("logConfig.enable").True() {
		return value.Null
	}
	return s.API.Attr("logConfig")
}

// isNew holds while a block is being written for an object that had none.
func isNew(c schema.Change) bool { return c.Resource.Config.Len() == 0 }

// labelsSince is the labels of a type that gained them late.
func labelsSince(v schema.Version, release string) schema.Field {
	field := schema.LabelsField(v)
	field.Since = release
	return field
}

// keySince is the Key of blocks that earlier releases keep in the API's order.
func keySince(v schema.Version, release, key string) string {
	if v.Before(release) {
		return ""
	}
	return key
}

// networkLink is the network that an object belongs to.
func networkLink(action schema.Action) schema.Field {
	return schema.Field{Name: "network", Required: true, Same: sameNameOrPath, Link: schema.NameOrPath, Action: action}
}

// immutable makes any change to these fields, or within them, a replacement.
func immutable(fields ...schema.Field) []schema.Field {
	fields = slices.Clone(fields)
	for i := range fields {
		field := &fields[i]
		field.Action, field.ActionOf, field.Fields = schema.Replace, nil, immutable(field.Fields...)
	}
	return fields
}

func betaOnly(paths ...string) map[string]string {
	reasons := map[string]string{}
	for _, path := range paths {
		reasons[path] = "only the google-beta provider has it"
	}
	return reasons
}

// shrinks holds when applying would make a disk smaller than it is.
func shrinks(c schema.Change) bool { return !c.Config.IsUnknown() && c.Config.Int() < c.Live.Int() }

// warnOfNew warns whenever a live value is adopted, but not its absence.
func warnOfNew(text string) func(schema.Change) *schema.Advice {
	return func(c schema.Change) *schema.Advice {
		if c.Live.IsEmpty() {
			return nil
		}
		return &schema.Advice{Text: text}
	}
}

// instanceCommand is a gcloud command on the VM with this id.
func instanceCommand(id, verb string, flags ...string) shell.Command {
	vm := cloud.ParseID(id)
	return append(shell.Command{"gcloud", "compute", "instances", verb, vm.Name, "--project=" + vm.Project, "--zone=" + vm.Place}, flags...)
}
