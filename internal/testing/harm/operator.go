package harm

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"

	"gcedrift/internal/testing/gcesim"
	"gcedrift/internal/testing/testbed"
)

const inRegion = "regions/" + testbed.Region + "/"

// operator works on one scenario's project behind Terraform's back, and
// remembers what became of each managed object.
type operator struct {
	dice
	sim     *gcesim.Sim
	project string
	tracked []*tracked
	// calls are the writes that the API granted.
	calls []string
}

// tracked is the truth about an address. Its id follows the object through moves and renames.
type tracked struct {
	binding
	gone bool
}

// track starts afresh from a state that was just applied.
func (o *operator) track(s state) {
	o.tracked = nil
	for _, b := range s.bindings() {
		o.tracked = append(o.tracked, &tracked{binding: b})
	}
}

func (o *operator) follow(from, to string) {
	for _, t := range o.tracked {
		if t.id == from && !t.gone {
			t.id = to
		}
	}
}

// fields is a request's body.
type fields = map[string]any

// id spells a link, or a path within the project, from "projects/".
func (o *operator) id(target string) string {
	if _, rest, found := strings.Cut(target, "projects/"); found {
		return "projects/" + rest
	}
	return "projects/" + o.project + "/" + target
}

// call reports whether the API granted a write.
func (o *operator) call(method, target string, body any) bool {
	data := []byte("{}")
	if body != nil {
		data, _ = json.Marshal(body)
	}
	_, err := o.sim.Do(method, o.id(target), string(data))
	if err == nil {
		o.calls = append(o.calls, fmt.Sprintf("%s %s %s", method, o.id(target), data))
	}
	return err == nil
}

// fetch returns the zero value for what does not exist.
func fetch[T any](o *operator, method, target string) (reply T) {
	if data, err := o.sim.Do(method, o.id(target), "{}"); err == nil {
		_ = json.Unmarshal(data, &reply)
	}
	return reply
}

func (o *operator) exists(target string) bool { return fetch[fields](o, http.MethodGet, target) != nil }

func (o *operator) freeName(collection, name string) string {
	free := name
	for n := 2; o.exists(collection + "/" + free); n++ {
		free = fmt.Sprint(name, n)
	}
	return free
}

// create makes an object under a name that is free, and returns its id, or "" if the API refused.
func (o *operator) create(collection, name string, body fields) string {
	name = o.freeName(collection, name)
	body["name"] = name
	if !o.call(http.MethodPost, collection, body) {
		return ""
	}
	return o.id(collection + "/" + name)
}

// origin is the unmanaged disk that looked-up images and snapshots are made from.
func (o *operator) origin() string {
	collection := "zones/" + zones[0] + "/disks"
	if !o.exists(collection + "/origin") {
		o.create(collection, "origin", fields{"sizeGb": 10})
	}
	return o.id(collection + "/origin")
}

// disturb makes outside changes and names them.
func (o *operator) disturb(count int, news []option[func(*operator) bool]) (done []string) {
	for tries := 0; len(done) < count && tries < 30; tries++ {
		table := slices.Clone(news)
		for _, t := range o.tracked {
			if !t.gone && o.exists(t.id) {
				c, weight := draw(o.dice, changesByType[t.resourceType]), 4
				if holdsData(t.resourceType) {
					weight = 10
				}
				do := func(o *operator) bool { return c.value(o.at(t.id)) }
				table = append(table, option[func(*operator) bool]{c.name + ": " + t.address, weight, do})
			}
		}
		if len(table) == 0 {
			break
		}
		c, calls := draw(o.dice, table), len(o.calls)
		if c.value(o) {
			done = append(done, c.name)
		} else if len(o.calls) > calls {
			done = append(done, c.name+" (given up halfway)")
		}
	}
	return done
}

// object is one live object.
type object struct {
	*operator
	link string
}

// change is something that the API lets an operator do. It reports false if the object does not allow it.
type change = option[func(object) bool]

func (o *operator) at(target string) object { return object{o, o.id(target)} }

func (o object) name() string       { return path.Base(o.link) }
func (o object) collection() string { return path.Dir(o.link) }
func (o object) zone() string       { return path.Base(path.Dir(o.collection())) }

func (o object) post(verb string, body any) bool {
	return o.call(http.MethodPost, o.link+"/"+verb, body)
}
func (o object) patch(body fields) bool { return o.call(http.MethodPatch, o.link, body) }

// drop deletes an object that will be made again.
func (o object) drop() bool { return o.call(http.MethodDelete, o.link, nil) }

// remove deletes an object for good.
func remove(o object) bool {
	if !o.drop() {
		return false
	}
	for _, t := range o.tracked {
		t.gone = t.gone || !o.exists(t.id)
	}
	return true
}

// newName looks like the object's name, or is unrelated to it.
func (o object) newName() string {
	return o.freeName(o.collection(), oneOf(o.dice, o.name()+"-new", o.name()+"-2", "prod-"+o.name(), "heron", "q4"))
}
