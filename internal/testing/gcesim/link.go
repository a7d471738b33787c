package gcesim

import (
	"path"
	"slices"
	"strings"
)

// link expands the reference at key to a full link to an object that exists.
// A bare name is taken to be of the first of the collections.
func (t *tx) link(d doc, key string, base ref, collections ...string) {
	if d.str(key) != "" {
		d[key] = t.expand(d.str(key), base, collections)
	}
}

// linkEach is link for a list of references.
func (t *tx) linkEach(d doc, key string, base ref, collections ...string) {
	for i, text := range d.strings(key) {
		d.list(key)[i] = t.expand(text, base, collections)
	}
}

func (t *tx) expand(text string, base ref, collections []string) string {
	collection := collections[0]
	if strings.Contains(text, "/") {
		collection = path.Base(path.Dir(text))
		t.require(slices.Contains(collections, collection), "Invalid value: '%s' is not one of the %s.", text, strings.Join(collections, " or "))
	}
	return t.existing(base.resolve(collection, text))
}

// before is the object r as it was when the call began, or an empty one.
func (t *tx) before(r ref) doc {
	if rec := t.store.get(r); rec != nil {
		return mustDecode(rec.raw)
	}
	return doc{}
}

// requireUnused refuses to delete r while an object of these collections links to it.
func (t *tx) requireUnused(r ref, collections ...string) {
	for _, collection := range collections {
		for _, user := range t.store.mentioning(collection, r) {
			if t.exists(user) {
				t.fail(inUse(r, user))
			}
		}
	}
}

func (t *tx) requireField(d doc, key string) {
	t.require(d.has(key), "Required field 'resource.%s' not specified", key)
}

// sets is a verb that replaces fields with the request's.
func sets(keys ...string) verb {
	return func(t *tx, c *call, d doc) {
		d.take(c.body, keys...)
		kinds[c.collection].settle(t, c.ref, d.tidy())
	}
}

// setsFrom is a verb that replaces one field with the request's field of another name.
func setsFrom(key, sent string) verb {
	return func(t *tx, c *call, d doc) {
		c.body[key] = c.body[sent]
		sets(key)(t, c, d)
	}
}
