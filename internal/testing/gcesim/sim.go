// Package gcesim simulates the Compute Engine API for tests and benchmarks.
//
// A Sim is an http.Handler that the real Terraform provider and the real gcloud
// can work against. It keeps state, fills in what the service fills in and
// refuses what the service refuses. Every operation is done when it is returned.
//
//	sim := gcesim.New()
//	server := httptest.NewServer(sim) // the endpoint is server.URL + "/compute/v1/"
//	_, err := sim.Do("POST", "projects/p/zones/us-central1-a/disks", `{"name": "data", "sizeGb": 10}`)
package gcesim

import (
	"net/http"
	"net/url"
	"strings"
	"sync"
)

// Operator is the user that the operations log names for calls to Do.
const Operator = "operator@example.com"

// Sim is one simulated cloud. Projects come into being when first named.
// Its methods are safe for concurrent use.
type Sim struct {
	mu              sync.Mutex
	store           *store
	forgetSnapshots bool
	unreachable     map[string]bool   // by scope
	overFilterQuota map[string]bool   // by scope
	projects        map[string]string // ids by number

	marks  marks
	quotas map[quota]int

	traffic traffic
}

// New returns a cloud that holds only the public images.
func New() *Sim {
	s := &Sim{store: newStore(), unreachable: map[string]bool{}, overFilterQuota: map[string]bool{}, projects: map[string]string{}}
	s.publishStockImages()
	return s
}

// Do calls the API in process and returns the JSON reply. The path starts at
// "projects/", or is a full link, and may carry a query. A refusal is an *Error.
// Do is not logged, delayed or subject to injected faults.
func (s *Sim) Do(method, path, body string) ([]byte, error) {
	u, err := url.Parse(path)
	if err != nil {
		return nil, invalid("%v", err)
	}
	c, refusal := parseCall(method, strings.TrimPrefix(u.Path, "/compute/v1/"), u.Query(), []byte(body))
	if refusal != nil {
		return nil, refusal
	}
	c.user = Operator
	r := s.execute(c)
	if r.err != nil {
		return nil, r.err
	}
	return r.body, nil
}

// ExpireOperations empties the operations log, as time does in the service.
func (s *Sim) ExpireOperations() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.store.dropCollection("operations")
}

// ForgetDeletedSnapshots decides whether deleting a snapshot clears
// sourceSnapshot on the disks made from it. The API's reference does not say,
// so a test should pass both ways. By default the disks keep the link.
func (s *Sim) ForgetDeletedSnapshots(forget bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.forgetSnapshots = forget
}

// reply is the outcome of one call.
type reply struct {
	body  []byte
	items int // listed objects, which the latency model charges for
	err   *Error
}

func (s *Sim) execute(c *call) reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.unreachable[c.scope] {
		return reply{err: unavailable(c.scope)}
	}
	if err := s.nameProjects(c); err != nil {
		return reply{err: err}
	}
	s.ensureProject(c.project)
	t := s.begin()
	result := t.dispatch(c)
	t.enforceQuotas()
	if t.err != nil {
		return reply{err: t.err}
	}
	t.commit()
	return reply{body: encodeReply(result, c.fields), items: t.listed}
}

func (t *tx) dispatch(c *call) any {
	switch {
	case c.collection == "":
		return t.serveProject(c)
	case catalogs[c.collection] != nil && c.method == http.MethodGet:
		return t.serveCatalog(c)
	case c.collection == "imageFamilyViews":
		return doc{"image": t.view(t.latestInFamily(c.project, c.name))}
	case c.collection == "images" && c.name == "family" && c.verb != "":
		return t.view(t.latestInFamily(c.project, c.verb))
	}
	k := kinds[c.collection]
	if k == nil || !k.livesIn(c.scope) {
		t.fail(noSuchMethod(c))
		return nil
	}
	return t.serveKind(k, c)
}
