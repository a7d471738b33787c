package gce

import (
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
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

// markUnread marks the arguments that no type reads back.
func markUnread(field *schema.Field) {
	switch field.Name {
	case "deletion_policy", "params":
		field.WriteOnly = true
	case "raw_key", "rsa_encrypted_key":
		field.WriteOnly, field.Secret = true, true
	}
}

// output is an attribute that serves references, and whose changes are not news.
func output(name, api string) schema.Field {
	return schema.Field{Name: name, API: api, Unreported: true}
}

func creationTime() schema.Field { return output("creation_timestamp", "") }

// link is an argument that takes another object's name or path.
func link(name string, spelling schema.Spelling) schema.Field {
	return schema.Field{Name: name, Same: sameNameOrPath, Link: spelling}
}

// readOr reads a field for which the provider fills in a value when the API has none.
func readOr(api, fallback string) func(schema.Source) value.Value {
	return func(s schema.Source) value.Value {
		if read := s.API.Get(api); !read.IsEmpty() {
			return read
		}
		return value.String(fallback)
	}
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
func oneOf(fields []schema.Field) {
	for i := range fields {
		fields[i].Exclusive = fields[i].Kind.IsBlock()
	}
}

// dropEmptyBlocks is the Amend of a type whose refresh records no block for an empty object.
func dropEmptyBlocks(fields []schema.Field) {
	schema.Walk(fields, func(field *schema.Field) { field.NotEmpty = field.Kind.IsBlock() })
}

// declareComputed has a new block say each value that Compute could have chosen, unless a rule knows better.
func declareComputed(fields []schema.Field) {
	schema.Walk(fields, func(field *schema.Field) {
		if field.Computed && field.Declare == nil && !field.Kind.IsBlock() && field.Name != "project" {
			field.Declare = schema.Always
		}
	})
}

// generated is the Amend of a type that the provider generates from the API's description.
func generated(fields []schema.Field) {
	dropEmptyBlocks(fields)
	declareComputed(fields)
}

// unreadSecret is a secret that an object cannot be made without, and that the API never
// returns. Its write-only twin is in no state, so only the twin's version can differ.
func unreadSecret(name string, same func(config, state string) bool) []schema.Field {
	return []schema.Field{
		{Name: name, WriteOnly: true, Secret: true, Required: true, Same: same},
		{Name: name + "_wo", WriteOnly: true, Secret: true, SuppressDiff: schema.Always},
		{Name: name + "_wo_version", WriteOnly: true},
	}
}

// replacesIf is the ActionOf of a field that is otherwise updated in place.
func replacesIf(holds func(schema.Change) bool) func(schema.Change) schema.Action {
	return func(c schema.Change) schema.Action {
		if holds(c) {
			return schema.Replace
		}
		return schema.Update
	}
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

// keySince is the Key of blocks that earlier releases keep in the API's order.
func keySince(v schema.Version, release, key string) string {
	if v.Before(release) {
		return ""
	}
	return key
}

// networkLink is the network that an object belongs to.
func networkLink() schema.Field { return link("network", schema.NameOrPath) }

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
func warnOfNew(text string) func(schema.Change) *diag.Advice {
	return func(c schema.Change) *diag.Advice {
		if c.Live.IsEmpty() {
			return nil
		}
		return &diag.Advice{Text: text}
	}
}

// instanceCommand is a gcloud command on the VM with this id.
func instanceCommand(id, verb string, flags ...string) shell.Command {
	vm := cloud.ParseID(id)
	return append(shell.Command{"gcloud", "compute", "instances", verb, vm.Name, "--project=" + vm.Project, "--zone=" + vm.Place}, flags...)
}
