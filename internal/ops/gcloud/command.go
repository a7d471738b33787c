// Package gcloud writes gcloud commands, gathers them in steps for a person to
// read, and makes those a shell script that is safe to run twice. It runs nothing.
package gcloud

import (
	"fmt"
	"slices"
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/shell"
	"gcedrift/internal/model/value"
)

// groups are gcloud's names for the collections, where those differ.
var groups = map[string]string{
	cloud.Project:           "project-info",
	"firewalls":             "firewall-rules",
	"instanceGroups":        "instance-groups unmanaged",
	"instanceGroupManagers": "instance-groups managed",
	"machineTypes":          "machine-types",
	"resourcePolicies":      "resource-policies",
	"subnetworks":           "networks subnets",
}

func start(id, verb string) shell.Command {
	group := cloud.CollectionOf(id)
	if name, differs := groups[group]; differs {
		group = name
	}
	return strings.Fields("gcloud compute " + group + " " + verb)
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
	case object.Collection == "addresses":
		return append(words, "--global")
	default:
		return words
	}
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
