package gcesim

import (
	"net/http"
	"path"
	"regexp"
)

// tx is the work of one call. Handlers edit decoded copies, and report a refusal
// with fail and carry on; nothing reaches the store unless all went well.
type tx struct {
	sim    *Sim
	store  *store
	edits  map[ref]doc // nil for a deleted object
	order  []ref
	claims map[ref][]string
	err    *Error
	listed int
}

func (s *Sim) begin() *tx {
	return &tx{sim: s, store: s.store, edits: map[ref]doc{}, claims: map[ref][]string{}}
}

// fail keeps the first refusal.
func (t *tx) fail(err *Error) {
	if t.err == nil {
		t.err = err
	}
}

func (t *tx) require(ok bool, format string, args ...any) {
	if !ok {
		t.fail(invalid(format, args...))
	}
}

func (t *tx) exists(r ref) bool {
	if d, edited := t.edits[r]; edited {
		return d != nil
	}
	return t.store.get(r) != nil
}

// existing returns r's link, and fails the call if there is no such object.
func (t *tx) existing(r ref) string {
	if !t.exists(r) {
		t.fail(notFound(r))
	}
	return r.link()
}

// view returns an object for reading, or fails the call and returns an empty one.
func (t *tx) view(r ref) doc {
	if !t.exists(r) {
		t.fail(notFound(r))
		return doc{}
	}
	if d := t.edits[r]; d != nil {
		return d
	}
	return mustDecode(t.store.get(r).raw)
}

// edit is view for an object that will be changed.
func (t *tx) edit(r ref) doc {
	d := t.view(r)
	t.put(r, d)
	return d
}

func (t *tx) put(r ref, d doc) {
	if _, edited := t.edits[r]; !edited {
		t.order = append(t.order, r)
	}
	t.edits[r] = d
}

var validName = regexp.MustCompile(`^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$`)

func (t *tx) checkNewName(r ref) {
	t.require(validName.MatchString(r.name), "Invalid value for field 'resource.name': '%s'. Must be a match of regex '%s'", r.name, validName)
	if t.exists(r) {
		t.fail(alreadyExists(r))
	}
}

// insert creates the object r from a request body, which it takes over.
func (t *tx) insert(r ref, d doc) doc {
	t.checkNewName(r)
	k := kinds[r.collection]
	d.tidy().drop("params", "zone", "region", "users")
	d.merge(doc{"kind": "compute#" + k.singular, "id": t.store.newID(), "name": r.name, "creationTimestamp": timestamp(), "selfLink": r.link()})
	setLocation(r, d)
	t.checkLabels(d.child("labels"))
	t.put(r, d)
	if k.create != nil {
		k.create(t, r, d)
	}
	if k.settle != nil {
		k.settle(t, r, d)
	}
	return d
}

func setLocation(r ref, d doc) {
	if r.zonal() {
		d["zone"] = r.scopeLink()
	} else if r.regional() {
		d["region"] = r.scopeLink()
	}
}

func (t *tx) delete(r ref) {
	k, d := kinds[r.collection], t.view(r)
	t.requireUnused(r, k.usedBy...)
	if k.remove != nil && t.err == nil {
		k.remove(t, r, d)
	}
	t.put(r, nil)
}

// claim makes the new object r the holder of something for as long as it exists.
func (t *tx) claim(r ref, claim string) { t.claims[r] = append(t.claims[r], claim) }

func (t *tx) commit() {
	t.carryMarks()
	for _, r := range t.order {
		d := t.edits[r]
		if d == nil {
			t.store.remove(r)
			continue
		}
		rec := &record{ref: r, lasting: t.claims[r]}
		d.tidy()
		if k := kinds[r.collection]; k != nil {
			rec.claims = k.finish(r, d)
		}
		rec.raw = d.encode()
		t.store.put(rec)
	}
}

// checkFingerprint refuses a change that was based on a stale read.
func (t *tx) checkFingerprint(sent, current string) {
	if sent != "" && sent != current {
		t.fail(&Error{http.StatusPreconditionFailed, "conditionNotMet", "Supplied fingerprint does not match the current fingerprint."})
	}
}

var (
	validLabelKey   = regexp.MustCompile(`^[\p{Ll}\p{Lo}][\p{Ll}\p{Lo}\p{N}_-]{0,62}$`)
	validLabelValue = regexp.MustCompile(`^[\p{Ll}\p{Lo}\p{N}_-]{0,63}$`)
)

func (t *tx) checkLabels(labels doc) {
	for key := range labels {
		t.require(validLabelKey.MatchString(key) && validLabelValue.MatchString(labels.str(key)),
			"Invalid value for field 'labels': '%s=%s' violates format constraints.", key, labels.str(key))
	}
}

// zoneLinks expands a list of zones, which must lie in r's region.
func (t *tx) zoneLinks(r ref, zones []string) []any {
	var links []any
	for _, zone := range zones {
		z := ref{project: r.project, scope: "zones/" + path.Base(zone)}
		t.require(knownScopes[z.scope] && z.inRegion().scope == r.inRegion().scope, "Invalid value for a zone of '%s': '%s'.", r, zone)
		links = append(links, z.link())
	}
	return links
}
