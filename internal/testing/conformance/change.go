package conformance

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"path"
	"slices"
	"strings"

	"gcedrift/internal/testing/testbed"
)

const (
	inProject = "projects/" + testbed.Project + "/"
	inRegion  = "regions/" + testbed.Region + "/"
)

// change is something that the API lets an operator do to an object.
type change struct {
	name   string
	weight int
	// do reports false, having changed nothing, if the object does not allow it.
	do func(*object) bool
}

func (c change) odds() int { return c.weight }

// operator works on the cloud behind Terraform's back.
type operator struct {
	*testbed.Bed
	t testbed.T
}

// onAll ends the name of a change that was made to every object alike.
const onAll = " (all)"

// changeOutside makes one to three changes and names them. Most touch one of the
// scenario's objects; some touch them all alike.
func (o *operator) changeOutside(k kind, a *author) []string {
	var objects []*object
	for _, name := range a.members {
		objects = append(objects, &object{operator: o, author: a, id: o.locate(k, name)})
	}
	var done []string
	usual := oneOf(a.dice, objects...)
	for wanted, tries := oneOf(a.dice, 1, 1, 2, 2, 3), 0; len(done) < wanted && tries < 100; tries++ {
		c, targets, how := draw(a.dice, k.changes), []*object{usual}, ""
		if len(objects) > 1 && a.chance(25) {
			targets = []*object{oneOf(a.dice, objects...)}
		} else if len(objects) > 1 && a.chance(15) {
			targets, how = objects, onAll
		}
		if applyAlike(c, targets, a.Uint64()) {
			done = append(done, c.name+how)
		}
	}
	if len(done) == 0 {
		o.t.Fatalf("%s: no change applies", a.id)
	}
	return done
}

func applyAlike(c change, targets []*object, seed uint64) (applied bool) {
	for _, target := range targets {
		target.dice = dice{rand.New(rand.NewPCG(seed, 0))}
		applied = (!target.gone && c.do(target)) || applied
	}
	return applied
}

func (o *operator) locate(k kind, name string) string {
	if k.collection == "" {
		return "projects/" + name + "-project"
	}
	for _, zone := range []string{"us-central1-a", "us-central1-b"} {
		if id := inProject + strings.Replace(k.collection, "*", zone, 1) + "/" + name; o.exists(id) {
			return id
		}
	}
	o.t.Fatalf("the first apply did not make %s", name)
	return ""
}

func (o *operator) exists(id string) bool {
	_, err := o.Sim.Do(http.MethodGet, id, "")
	return err == nil
}

// fields is a request's body.
type fields = map[string]any

// call sends a body, if there is one, to an id or a link.
func (o *operator) call(method, target string, body any) {
	o.t.Helper()
	if body == nil {
		body = fields{}
	}
	o.API(method, target, toJSON(body))
}

func read[T any](o *operator, target string) *T {
	o.t.Helper()
	reply := new(T)
	testbed.Check(o.t, json.Unmarshal([]byte(toJSON(o.API(http.MethodGet, target, ""))), reply))
	return reply
}

// object is one live object of a scenario, followed through renames and moves.
type object struct {
	*operator
	dice
	author *author
	id     string
	// gone means that nothing more can be done to it.
	gone bool
}

func (o *object) name() string { return path.Base(o.id) }

// scope is the id of the object's zone or region, or its project's global scope.
func (o *object) scope() string { return path.Dir(path.Dir(o.id)) }

// at is another object of the same scenario.
func (o *object) at(link string) *object {
	other := *o
	other.id = strings.TrimPrefix(link, "https://www.googleapis.com/compute/v1/")
	return &other
}

func (o *object) post(verb string, body any) bool {
	o.t.Helper()
	o.call(http.MethodPost, o.id+"/"+verb, body)
	return true
}

func (o *object) patch(body fields) bool {
	o.t.Helper()
	o.call(http.MethodPatch, o.id, body)
	return true
}

// create makes an object under a name that is free, and returns its id.
func (o *object) create(collection, name string, body fields) string {
	o.t.Helper()
	body["name"] = o.freeName(collection, name)
	o.call(http.MethodPost, collection, body)
	return fmt.Sprintf("%s/%s", collection, body["name"])
}

func (o *object) freeName(collection, name string) string {
	for o.exists(collection + "/" + name) {
		name += "x"
	}
	return name
}

// recreate deletes the object and makes it again with some fields changed, as
// one does with the types that cannot be updated.
func (o *object) recreate(edit func(fields)) bool {
	o.t.Helper()
	body := o.API(http.MethodGet, o.id, "")
	edit(body)
	o.call(http.MethodDelete, o.id, nil)
	o.call(http.MethodPost, path.Dir(o.id), body)
	return true
}

func remove(o *object) bool {
	_, err := o.Sim.Do(http.MethodDelete, o.id, "")
	o.gone = err == nil
	return o.gone
}

// other picks a value that is not the current one.
func other[T comparable](d dice, current T, options ...T) T {
	return oneOf(d, slices.DeleteFunc(options, func(option T) bool { return option == current })...)
}

func editLabels(edit func(*object, map[string]string) bool) func(*object) bool {
	return func(o *object) bool {
		labelled := read[struct{ Labels map[string]string }](o.operator, o.id)
		if labelled.Labels == nil {
			labelled.Labels = map[string]string{}
		}
		return edit(o, labelled.Labels) && o.post("setLabels", fields{"labels": labelled.Labels})
	}
}

var (
	addLabel = editLabels(func(o *object, labels map[string]string) bool {
		labels[oneOf(o.dice, "owner", "cost-center", "goog-ops-agent-policy")] = oneOf(o.dice, "ops", "1234", "")
		return true
	})
	changeLabel = editLabels(func(o *object, labels map[string]string) bool {
		if len(labels) > 0 {
			labels[keyOf(o.dice, labels)] += "-2"
		}
		return len(labels) > 0
	})
	removeLabel = editLabels(func(o *object, labels map[string]string) bool {
		if len(labels) == 0 {
			return false
		}
		delete(labels, keyOf(o.dice, labels))
		return true
	})
)

// withOneMore adds an item that the list lacks.
func withOneMore(d dice, items []string, options ...string) []string {
	options = slices.DeleteFunc(options, func(option string) bool { return slices.Contains(items, option) })
	return append(items, oneOf(d, options...))
}

func withOneLess[T any](d dice, items []T) []T {
	i := d.IntN(len(items))
	return slices.Delete(items, i, i+1)
}
