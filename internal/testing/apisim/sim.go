// Package apisim stands in for four Google APIs that gcedrift has no tables for: Cloud DNS,
// Cloud Storage, IAM and Resource Manager. It serves what the provider calls for record sets,
// buckets, service accounts and a project's policy, as the discovery documents describe it.
package apisim

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
)

// object is a JSON object of an API.
type object = map[string]any

// Sim is an http.Handler. Every project and managed zone exists, and is empty at first.
type Sim struct {
	mu       sync.Mutex
	mux      *http.ServeMux
	serial   int
	records  map[recordKey]object
	buckets  map[string]object
	accounts map[string]object
	policies map[string]object
}

// New returns an empty Sim.
func New() *Sim {
	s := &Sim{
		mux: http.NewServeMux(), records: map[recordKey]object{},
		buckets: map[string]object{}, accounts: map[string]object{}, policies: map[string]object{},
	}
	s.serveDNS()
	s.serveStorage()
	s.serveIAM()
	return s
}

// Endpoints are the variables that send the provider to a Sim at a URL.
func Endpoints(url string) map[string]string {
	return map[string]string{
		"GOOGLE_DNS_CUSTOM_ENDPOINT":              url + "/dns/v1/",
		"GOOGLE_STORAGE_CUSTOM_ENDPOINT":          url + "/storage/v1/",
		"GOOGLE_IAM_CUSTOM_ENDPOINT":              url + "/iam/v1/",
		"GOOGLE_IAM_BETA_CUSTOM_ENDPOINT":         url + "/iam/v1/",
		"GOOGLE_RESOURCE_MANAGER_CUSTOM_ENDPOINT": url + "/cloudresourcemanager/v1/",
	}
}

func (s *Sim) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.mux.ServeHTTP(w, r) }

// Do calls the API in process, as an operator would with gcloud.
func (s *Sim) Do(method, path, body string) error {
	reply := httptest.NewRecorder()
	if s.ServeHTTP(reply, httptest.NewRequest(method, path, strings.NewReader(body))); reply.Code != http.StatusOK {
		return fmt.Errorf("%s %s: %d %s", method, path, reply.Code, reply.Body)
	}
	return nil
}

// handle serves a method whose result is a reply and its status.
func (s *Sim) handle(pattern string, method func(r *http.Request, body object) (object, int)) {
	s.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		body, reply, status := object{}, object(nil), http.StatusBadRequest
		if r.ContentLength == 0 || json.NewDecoder(r.Body).Decode(&body) == nil {
			reply, status = method(r, body)
		}
		if status != http.StatusOK {
			reply = object{"error": object{"code": status, "message": http.StatusText(status)}}
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(reply) // A client that has left needs no reply.
	})
}

func (s *Sim) next() string {
	s.serial++
	return fmt.Sprint(s.serial)
}

func found(o object) (object, int) {
	if o == nil {
		return nil, http.StatusNotFound
	}
	return o, http.StatusOK
}

// patch merges objects, replaces lists, and removes what is null.
func patch(target, changes object) object {
	for name, change := range changes {
		inner, isObject := change.(object)
		old, wasObject := target[name].(object)
		switch {
		case change == nil:
			delete(target, name)
		case isObject && wasObject:
			patch(old, inner)
		case isObject:
			target[name] = patch(object{}, inner)
		default:
			target[name] = change
		}
	}
	return target
}

func objectsIn(list any) (objects []object) {
	items, _ := list.([]any)
	for _, item := range items {
		if o, ok := item.(object); ok {
			objects = append(objects, o)
		}
	}
	return objects
}
