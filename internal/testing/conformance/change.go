package conformance

import (
	"encoding/json"
	"fmt"
	"maps"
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

// operator works on the cloud behind Terraform's back.
type operator struct {
	*testbed.Bed
	t testbed.T
}

// The extents of a scenario's changes.
const (
	oneChange      = "one change to one object"
	everyObject    = "one change to every object"
	severalChanges = "two or three changes"
)

var extents = []string{oneChange, everyObject, severalChanges}

// changeOutside makes the scenario's change, and whatever more its extent and situation ask for.
func (o *operator) changeOutside(a *author, first change, extent string) {
	var objects []*object
	for _, name := range a.members {
		objects = append(objects, &object{operator: o, dice: a.dice, author: a, id: o.locate(a.kind, name)})
	}
	usual := oneOf(a.dice, objects...)
	if a.situation == withUnmanaged {
		a.handBuilt = usual.buildByHand()
	}
	targets := []*object{usual}
	if extent == everyObject || a.has("TF_VAR machine_type") {
		targets = objects
	}
	if !a.applyAlike(first, targets) {
		o.t.Errorf("%s: %s does not apply", a.scenario, first.name)
	}
	if extent == severalChanges && a.expected == fixable {
		further := furtherChanges(a.kind.name, a.major())
		for wanted, tries := 2+a.IntN(2), 0; len(a.changes) < wanted && tries < 100; tries++ {
			a.applyAlike(oneOf(a.dice, further...), []*object{oneOf(a.dice, usual, usual, oneOf(a.dice, objects...))})
		}
	}
	switch {
	case len(a.changes) > 1:
		a.strata[byExtent] = severalChanges
	case len(targets) > 1:
		a.strata[byExtent] = everyObject
		a.note("every object")
	default:
		a.strata[byExtent] = oneChange
	}
	a.expectOfShape()
}

func (a *author) applyAlike(c change, targets []*object) (applied bool) {
	seed := a.Uint64()
	for _, target := range targets {
		target.dice, target.touched = dice{rand.New(rand.NewPCG(seed, 0))}, new([]string)
		if !target.gone && c.do(target) {
			applied = true
			a.expectOfFields(*target.touched)
		}
	}
	if applied {
		a.changes = append(a.changes, c.name)
	}
	return applied
}

func (o *operator) locate(k kind, name string) string {
	if k.collection == "" {
		return "projects/" + name + "-prod"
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
	// touched lists the template's fields to which the current change gives a new value.
	// A change that lists none alters the shape of the block.
	touched *[]string
}

func (o *object) sets(field string) { *o.touched = append(*o.touched, field) }

// setting is a change that gives one field a new value, and does no more.
func setting(field string, do func(*object) bool) func(*object) bool {
	return func(o *object) bool {
		o.sets(field)
		return do(o)
	}
}

// newName gives the name that the object is to have from now on. An unrelated one keeps nothing of the old.
func (o *object) newName(isUnrelated bool) string {
	name := oneOf(o.dice, o.name()+"-old", "prod-"+o.name())
	if isUnrelated {
		name = fmt.Sprintf("%s-%s%d", o.author.id, oneOf(o.dice, "kestrel", "osprey", "merlin"), len(o.author.formerNames))
	}
	o.author.formerNames[name] = o.name()
	return name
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

// deleteObject deletes the scenario's object, after whatever protects it.
func deleteObject(o *object) bool {
	if strings.Contains(o.id, "/instances/") {
		o.post("setDeletionProtection?deletionProtection=false", nil)
	}
	o.author.expectDeletion()
	return remove(o)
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
	addLabel = setting("labels", editLabels(func(o *object, labels map[string]string) bool {
		labels[oneOf(o.dice, "owner", "cost-center", "goog-ops-agent-policy")] = oneOf(o.dice, "ops", "1234", "")
		return true
	}))
	changeLabel = setting("labels", editLabels(func(o *object, labels map[string]string) bool {
		key, found := o.entryOf(labels)
		if found {
			labels[key] += "-2"
		}
		return found
	}))
	removeLabel = editLabels(func(o *object, labels map[string]string) bool {
		key, found := o.entryOf(labels)
		if key != defaultLabel && key != "goog-terraform-provisioned" {
			o.sets("labels")
		}
		delete(labels, key)
		return found
	})
)

// entryOf picks a key. The slot and the startup script have changes of their own.
func (o *object) entryOf(entries map[string]string) (key string, found bool) {
	entries = maps.Clone(entries)
	delete(entries, slotKey)
	delete(entries, "startup-script")
	if len(entries) == 0 {
		return "", false
	}
	return keyOf(o.dice, entries), true
}

// withOneMore adds an item that the list lacks.
func withOneMore(d dice, items []string, options ...string) []string {
	options = slices.DeleteFunc(options, func(option string) bool { return slices.Contains(items, option) })
	return append(items, oneOf(d, options...))
}

func withOneLess[T any](d dice, items []T) []T {
	i := d.IntN(len(items))
	return slices.Delete(items, i, i+1)
}
