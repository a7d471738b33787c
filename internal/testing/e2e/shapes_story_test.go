package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gcedrift/internal/testing/testbed"
)

// storyteller changes the cloud by hand, one line of a story at a time.
//
//	machine-type VM TYPE        label VM KEY=VALUE|-KEY...   tag VM TAG|-TAG...
//	metadata VM KEY "GO STRING" metadata VM -KEY             grow DISK GB
//	attach VM DISK              detach VM DISK               restore VM DISK
//	move VM ZONE                POST|PATCH|DELETE PATH [BODY]
//
// VM may be several names, joined by commas. attach makes the disk if need be.
type storyteller struct {
	t   *testing.T
	bed *testbed.Bed
}

type apiObject = map[string]any

func (s storyteller) tell(story string) {
	s.t.Helper()
	for line := range strings.Lines(story) {
		verb, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		subject, rest, _ := strings.Cut(rest, " ")
		switch verb {
		case "", "#":
		case "POST", "PATCH", "DELETE":
			s.bed.API(verb, subject, rest)
		case "grow":
			s.call(s.mustFind("disks", subject), "resize", apiObject{"sizeGb": rest})
		default:
			for name := range strings.SplitSeq(subject, ",") {
				s.changeVM(verb, s.mustFind("instances", name), rest)
			}
		}
	}
}

func (s storyteller) changeVM(verb string, vm apiObject, argument string) {
	s.t.Helper()
	switch verb {
	case "machine-type":
		s.call(vm, "stop", nil)
		s.call(vm, "setMachineType", apiObject{"machineType": zonePath(vm) + "/machineTypes/" + argument})
		s.call(vm, "start", nil)
	case "label":
		s.label(vm, strings.Fields(argument))
	case "tag":
		s.tag(vm, strings.Fields(argument))
	case "metadata":
		s.metadata(vm, argument)
	case "attach":
		if s.find("disks", argument) == nil {
			s.post(zonePath(vm)+"/disks", apiObject{"name": argument, "sizeGb": 10})
		}
		s.call(vm, "attachDisk", apiObject{"source": zonePath(vm) + "/disks/" + argument})
	case "detach":
		s.detach(vm, argument)
	case "restore":
		s.restore(vm, argument)
	case "move":
		s.move(vm, "zones/"+argument)
	default:
		s.t.Fatalf("a story has no verb %q", verb)
	}
}

func (s storyteller) label(vm apiObject, words []string) {
	labels := apiObject{}
	maps.Copy(labels, apiField[apiObject](vm, "labels"))
	for _, word := range words {
		if key, value, ok := strings.Cut(word, "="); ok {
			labels[key] = value
		} else {
			delete(labels, word[1:])
		}
	}
	s.call(vm, "setLabels", apiObject{"labels": labels})
}

func (s storyteller) tag(vm apiObject, words []string) {
	tags := apiField[[]any](vm["tags"], "items")
	for _, word := range words {
		if gone, ok := strings.CutPrefix(word, "-"); ok {
			tags = slices.DeleteFunc(tags, func(tag any) bool { return tag == gone })
		} else {
			tags = append(tags, word)
		}
	}
	s.call(vm, "setTags", apiObject{"items": tags})
}

func (s storyteller) metadata(vm apiObject, argument string) {
	key, quoted, sets := strings.Cut(argument, " ")
	items := slices.DeleteFunc(apiField[[]any](vm["metadata"], "items"), func(item any) bool {
		return apiField[string](item, "key") == strings.TrimPrefix(key, "-")
	})
	if sets {
		text, err := strconv.Unquote(quoted)
		if err != nil {
			s.t.Fatalf("%s: %v", quoted, err)
		}
		items = append(items, apiObject{"key": key, "value": text})
	}
	s.call(vm, "setMetadata", apiObject{"items": items})
}

func (s storyteller) detach(vm apiObject, disk string) {
	for _, attached := range apiField[[]any](vm, "disks") {
		if path.Base(apiField[string](attached, "source")) == disk {
			s.call(vm, "detachDisk?deviceName="+apiField[string](attached, "deviceName"), nil)
		}
	}
}

// restore boots a VM from a copy of its boot disk.
func (s storyteller) restore(vm apiObject, name string) {
	boot := apiField[[]any](vm, "disks")[0]
	s.call(vm, "stop", nil)
	source := s.copyDisk(apiField[string](boot, "source"), zonePath(vm), name)
	s.detach(vm, path.Base(apiField[string](boot, "source")))
	s.call(vm, "attachDisk", apiObject{"source": source, "boot": true, "deviceName": apiField[string](boot, "deviceName")})
	s.call(vm, "start", nil)
}

// move rebuilds a VM and its disks in another zone, under the same names.
func (s storyteller) move(vm apiObject, zone string) {
	var disks []any
	var left []string
	for _, attached := range apiField[[]any](vm, "disks") {
		source := apiField[string](attached, "source")
		if !apiField[bool](attached, "autoDelete") {
			left = append(left, source)
		}
		disks = append(disks, apiObject{
			"source": s.copyDisk(source, zone, path.Base(source)), "deviceName": apiField[string](attached, "deviceName"),
			"boot": apiField[bool](attached, "boot"), "autoDelete": apiField[bool](attached, "autoDelete"),
		})
	}
	for _, link := range slices.Insert(left, 0, apiField[string](vm, "selfLink")) {
		s.bed.API("DELETE", link, "")
	}
	moved := apiObject{"disks": disks, "machineType": zone + "/machineTypes/" + path.Base(apiField[string](vm, "machineType"))}
	for _, name := range []string{"name", "labels", "tags", "metadata", "scheduling", "serviceAccounts", "networkInterfaces", "description", "shieldedInstanceConfig"} {
		moved[name] = vm[name]
	}
	s.post(zone+"/instances", moved)
}

func (s storyteller) copyDisk(link, zone, name string) string {
	disk := s.bed.API("GET", link, "")
	s.call(disk, "createSnapshot", apiObject{"name": "copy-of-" + name})
	s.post(zone+"/disks", apiObject{
		"name": name, "sourceSnapshot": "global/snapshots/copy-of-" + name, "labels": disk["labels"],
		"type": zone + "/diskTypes/" + path.Base(apiField[string](disk, "type")),
	})
	return zone + "/disks/" + name
}

func (s storyteller) find(collection, name string) apiObject {
	reply := s.bed.API("GET", fmt.Sprintf("aggregated/%s?filter=name%%3D%s", collection, name), "")
	for _, scope := range apiField[apiObject](reply, "items") {
		if found := apiField[[]any](scope, collection); len(found) > 0 {
			return found[0].(apiObject)
		}
	}
	return nil
}

func (s storyteller) mustFind(collection, name string) apiObject {
	s.t.Helper()
	found := s.find(collection, name)
	if found == nil {
		s.t.Fatalf("the story names %s, which is not among the %s", name, collection)
	}
	return found
}

func (s storyteller) call(target apiObject, method string, body apiObject) {
	s.post(apiField[string](target, "selfLink")+"/"+method, body)
}

func (s storyteller) post(link string, body apiObject) {
	var text []byte
	if body != nil {
		text, _ = json.Marshal(body) // it holds only what JSON gave
	}
	s.bed.API("POST", link, string(text))
}

func zonePath(of apiObject) string { return "zones/" + path.Base(apiField[string](of, "zone")) }

// apiField returns a field of a JSON object, or its zero value.
func apiField[T any](of any, name string) T {
	fields, _ := of.(apiObject)
	field, _ := fields[name].(T)
	return field
}
