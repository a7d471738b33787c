package gcloud

import (
	"fmt"
	"slices"
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/shell"
)

// Fact is something that a script can find out when it runs: whether a
// read-only gcloud command prints a certain line.
type Fact struct {
	reading    string
	projection string
	line       string
	negated    bool
}

// Not is the opposite of a fact.
func (f Fact) Not() Fact {
	f.negated = !f.negated
	return f
}

func factOf(reading shell.Command, each, label string, keys, texts []string) Fact {
	places := make([]string, len(texts))
	for i := range places {
		places[i] = fmt.Sprintf("{%d}", i)
	}
	arguments := append([]string{`"` + label + "=" + strings.Join(places, " ") + `"`}, keys...)
	return Fact{
		reading:    reading.String(),
		projection: each + "format(" + strings.Join(arguments, ",") + ")",
		line:       label + "=" + strings.Join(texts, " "),
	}
}

// Is holds when a field of an object, by its path in the API, has this text.
func Is(id, path, text string) Fact {
	return factOf(On(id, "describe"), "", path, []string{path}, []string{text})
}

// Names holds when a field is a link to an object of this name.
func Names(id, path, name string) Fact {
	return factOf(On(id, "describe"), "", path, []string{path + ".basename()"}, []string{cloud.Name(name)})
}

// IsOn holds when a field is true, or else when it is false or absent.
func IsOn(id, path string, on bool) Fact {
	fact := Is(id, path, "True")
	fact.negated = !on
	return fact
}

// Holds is true when a list of strings has this one.
func Holds(id, list, text string) Fact {
	return factOf(On(id, "describe"), list+".map().", list, nil, []string{text})
}

// HoldsItem is true when a list has an object with these texts at these paths.
func HoldsItem(id, list string, paths []string, texts ...string) Fact {
	return factOf(On(id, "describe"), list+".map().", list, paths, texts)
}

// HoldsDisk is true when a VM has a disk under a device name, in this role.
func HoldsDisk(vm, device, disk, mode string, boot bool) Fact {
	role := "data"
	if boot {
		role = "boot"
	}
	return HoldsItem(vm, "disks", []string{"deviceName", "source.scope(projects)", "mode", "boot.yesno(boot,data)"},
		device, strings.TrimPrefix(cloud.Relative(disk), "projects/"), mode, role)
}

// HasMember holds when a VM is in an unmanaged group.
func HasMember(group, vm string) Fact {
	return factOf(On(group, "list-instances"), "", "member", []string{"instance.basename()"}, []string{cloud.Name(vm)})
}

// InPool holds when a VM is in a target pool.
func InPool(pool, vm string) Fact {
	return factOf(On(pool, "describe"), "instances.map().scope(projects).map().", "member", nil, []string{strings.TrimPrefix(vm, "projects/")})
}

// HasBackend holds when a group is a backend of a service.
func HasBackend(service, group string) Fact {
	return HoldsItem(service, "backends", []string{"group.scope(projects)"}, strings.TrimPrefix(group, "projects/"))
}

// Or is a line that a person can paste: it runs a command unless the fact holds.
func (f Fact) Or(command shell.Command) Line {
	test := readings([]Fact{f})[0] + " | " + shell.Command{"grep", "-qxF", f.line}.String()
	if f.negated {
		test = "! " + test
	}
	return Line{Text: test + " || " + command.String()}
}

// Listing lists the object with this id, or nothing. Unlike describe, it tells
// a missing object from a failure.
func Listing(id string) shell.Command {
	object := cloud.ParseID(id)
	command := append(start(id, "list"), "--project="+object.Project)
	if object.Place != "" {
		command = append(command, "--"+object.Scope+"="+object.Place)
	}
	// gcloud warns whenever a filter matches nothing.
	return append(command, "--filter=name="+object.Name, "--verbosity=error")
}

// ExistsWith holds when there is an object with this id and this text at a path.
func ExistsWith(id, path, text string) Fact {
	return factOf(Listing(id), "", cloud.CollectionOf(id), []string{"name", path}, []string{cloud.Name(id), text})
}

func (f Fact) test() string {
	if f.negated {
		return "lacks " + shell.Quote(f.line)
	}
	return "has " + shell.Quote(f.line)
}

// readings are the commands that find the facts out, one for each object.
func readings(facts []Fact) []string {
	var order []string
	projections := map[string][]string{}
	for _, fact := range facts {
		if projections[fact.reading] == nil {
			order = append(order, fact.reading)
		}
		if !slices.Contains(projections[fact.reading], fact.projection) {
			projections[fact.reading] = append(projections[fact.reading], fact.projection)
		}
	}
	for i, reading := range order {
		order[i] = reading + " " + shell.Quote(`--format=value[separator="\n",delimiter="\n"](`+strings.Join(projections[reading], ",")+")")
	}
	return order
}
