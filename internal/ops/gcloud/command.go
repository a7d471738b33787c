// Package gcloud writes gcloud commands, gathers them in steps for a person to
// read, and makes those a shell script that is safe to run twice. It runs nothing.
package gcloud

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/shell"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/gce"
	"gcedrift/internal/resource/schema"
)

// namingOf is how gcloud names the objects of a collection and scope.
func namingOf(collection, scope string) schema.Gcloud {
	var naming schema.Gcloud
	for _, t := range gce.Newest() {
		if t.Collection == collection {
			naming.Group = cmp.Or(naming.Group, t.Gcloud.Group)
			naming.Global = naming.Global || (t.Gcloud.Global && t.Scope == scope)
		}
	}
	if naming.Group == "" {
		naming.Group = strings.ToLower(capital.ReplaceAllString(collection, "-$0"))
	}
	return naming
}

var capital = regexp.MustCompile(`[A-Z]`)

func start(id, verb string) shell.Command {
	return strings.Fields("gcloud compute " + namingOf(cloud.CollectionOf(id), "").Group + " " + verb)
}

// On is a command on the object with this id. It relies on none of gcloud's defaults.
func On(id, verb string, flags ...string) shell.Command {
	return slices.Concat(start(id, verb), Operand(id), flags)
}

// Operand is the words that name an object in a command.
func Operand(id string) shell.Command {
	object := cloud.ParseID(id)
	words := shell.Command{object.Name, "--project=" + object.Project}
	switch {
	case object.Name == "":
		return words[1:]
	case object.Place != "":
		return append(words, "--"+strings.TrimSuffix(object.Scope, "s")+"="+object.Place)
	case namingOf(object.Collection, object.Scope).Global:
		return append(words, "--global")
	default:
		return words
	}
}

// Spell writes a value as a type's flag takes it.
func Spell(flag schema.Flag, v value.Value) string {
	text := v.Text()
	if flag.Spell != nil {
		text = flag.Spell(v)
	}
	switch flag.Form {
	case schema.AsSwitch:
		return Switch(flag.Name, v.True())
	case schema.AsList:
		return List(flag.Name, v.Texts()...)
	case schema.AsDict:
		return Dict(flag.Name, v)
	case schema.AsName:
		text = cloud.Name(text)
	case schema.AsChoice:
		text = Choice(text)
	}
	return flag.Name + "=" + text
}

// List is a flag that takes a list. gcloud has no escape for a comma in an
// item; instead ^DELIMITER^ before the list names another delimiter.
func List(flag string, items ...string) string {
	all := strings.Join(items, "")
	if !strings.Contains(all, ",") && !strings.HasPrefix(all, "^") {
		return flag + "=" + strings.Join(items, ",")
	}
	delimiter := "|"
	for n := 0; strings.Contains(all, delimiter); n++ {
		delimiter = fmt.Sprintf("<%d>", n)
	}
	return flag + "=^" + delimiter + "^" + strings.Join(items, delimiter)
}

// Dict is a flag that takes a map, as KEY=VALUE items.
func Dict(flag string, entries value.Value) string {
	var items []string
	for _, key := range entries.Keys() {
		items = append(items, key+"="+entries.Attr(key).Text())
	}
	return List(flag, items...)
}

// Switch is a flag such as --disabled, or its --no- form.
func Switch(flag string, on bool) string {
	if on {
		return flag
	}
	return "--no-" + strings.TrimPrefix(flag, "--")
}

// Choice spells one of the API's constants as gcloud's flags do: ONLY_UP is only-up.
func Choice(constant string) string { return strings.ReplaceAll(strings.ToLower(constant), "_", "-") }

// Mode is gcloud's word for the mode of an attached disk.
func Mode(mode string) string {
	if mode == "READ_ONLY" {
		return "ro"
	}
	return "rw"
}

// Alias spells an alias IP range, whose secondary range may have no name.
func Alias(rangeName, cidr string) string { return strings.TrimPrefix(rangeName+":", ":") + cidr }

// Near names an object for a command on another: by name alone within one
// project, else by its link.
func Near(from, link string) string {
	if cloud.ParseID(link).Project == cloud.ParseID(from).Project || !strings.Contains(link, "/") {
		return cloud.Name(link)
	}
	return cloud.Link(link)
}
