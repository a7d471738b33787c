package gcesim

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"
)

// Request is one API call that arrived over HTTP.
type Request struct {
	Method    string
	Path      string // from "projects/"
	Query     url.Values
	Token     string // the bearer token
	UserAgent string
	// UserProject is the header X-Goog-User-Project, which names the project to charge.
	UserProject string
	Permission  string // such as "compute.instances.list"
	Write       bool   // whether it asks for a change, granted or not
	Status      int    // not yet set when a Fault's Match sees the request
	Items       int    // how many objects it listed; likewise
}

// Fault is trouble for some requests.
type Fault struct {
	Match func(Request) bool // nil matches every request
	Times int                // how many requests it strikes; 0 is all of them

	Error *Error        // the reply, in place of the call's own
	Cut   bool          // drop the connection halfway through the reply
	Delay time.Duration // hold the reply back
}

// RateLimited is the reply to a caller over its quota.
func RateLimited() *Error {
	return &Error{http.StatusForbidden, "rateLimitExceeded", "Rate Limit Exceeded"}
}

// ServerError is a reply with the given 5xx status.
func ServerError(status int) *Error {
	return &Error{status, "backendError", "Internal error. Please try again."}
}

type traffic struct {
	mu         sync.Mutex
	log        []Request
	faults     []*Fault
	perRequest time.Duration
	perItem    time.Duration
}

// Requests returns the log of the calls made with a token, or of all calls if it is empty.
func (s *Sim) Requests(token string) []Request {
	s.traffic.mu.Lock()
	defer s.traffic.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.traffic.log), func(r Request) bool { return token != "" && r.Token != token })
}

// Writes returns those of Requests that asked for a change.
func (s *Sim) Writes(token string) []Request {
	return slices.DeleteFunc(s.Requests(token), func(r Request) bool { return !r.Write })
}

// SetLatency delays every reply, and a listing further for each object in it.
func (s *Sim) SetLatency(perRequest, perItem time.Duration) {
	s.traffic.mu.Lock()
	defer s.traffic.mu.Unlock()
	s.traffic.perRequest, s.traffic.perItem = perRequest, perItem
}

// Inject adds a fault until remove is called. The earliest fault that matches
// strikes. Calls to Match never overlap, and it must not call the Sim.
func (s *Sim) Inject(f Fault) (remove func()) {
	s.traffic.mu.Lock()
	defer s.traffic.mu.Unlock()
	s.traffic.faults = append(s.traffic.faults, &f)
	return func() {
		s.traffic.mu.Lock()
		defer s.traffic.mu.Unlock()
		s.traffic.faults = slices.DeleteFunc(s.traffic.faults, func(other *Fault) bool { return other == &f })
	}
}

// Deny refuses the calls that need a permission, such as "compute.disks.list".
// A call that names a project to charge also needs "serviceusage.services.use".
func (s *Sim) Deny(permission string) (remove func()) {
	return s.Inject(Fault{
		Match: func(r Request) bool {
			return r.Permission == permission || (r.UserProject != "" && permission == "serviceusage.services.use")
		},
		Error: &Error{http.StatusForbidden, "forbidden", fmt.Sprintf("Required '%s' permission for the requested resource", permission)},
	})
}

// Unreachable takes a zone down. Calls to it get a 503, and so does an
// aggregated list, unless it asks for returnPartialSuccess and gets a warning.
func (s *Sim) Unreachable(zone string) (remove func()) {
	set := func(down bool) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.unreachable["zones/"+zone] = down
	}
	set(true)
	return func() { set(false) }
}

// ExhaustFilterQuota makes filtered lists leave out a scope, such as
// "regions/us-central1", and warn of it. Lists without a filter stay whole.
func (s *Sim) ExhaustFilterQuota(scope string) (remove func()) {
	set := func(over bool) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.overFilterQuota[scope] = over
	}
	set(true)
	return func() { set(false) }
}

func (t *traffic) faultFor(r Request) Fault {
	t.mu.Lock()
	defer t.mu.Unlock()
	for i, f := range t.faults {
		if f.Match != nil && !f.Match(r) {
			continue
		}
		if f.Times--; f.Times == 0 {
			t.faults = slices.Delete(t.faults, i, i+1)
		}
		return *f
	}
	return Fault{}
}

// finish logs a request and waits out its latency.
func (t *traffic) finish(ctx context.Context, r Request, delay time.Duration) {
	t.mu.Lock()
	t.log = append(t.log, r)
	delay += t.perRequest + time.Duration(r.Items)*t.perItem
	t.mu.Unlock()
	select {
	case <-time.After(delay):
	case <-ctx.Done():
	}
}
