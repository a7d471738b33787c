// Package remote serves Terraform's http and gcs state backends on loopback.
package remote

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
)

// HTTP is a locking server for the http backend. It holds one state.
type HTTP struct {
	URL string

	mu     sync.Mutex
	state  []byte
	lock   []byte // as its holder sent it
	writes int
}

// NewHTTP starts a server that stops with the test.
func NewHTTP(t testing.TB) *HTTP {
	h := &HTTP{}
	server := httptest.NewServer(http.HandlerFunc(h.serve))
	t.Cleanup(server.Close)
	h.URL = server.URL + "/state"
	return h
}

// Block returns the HCL that keeps a root's state here.
func (h *HTTP) Block() string {
	return fmt.Sprintf("terraform {\n  backend \"http\" {\n    address        = %[1]q\n    lock_address   = %[1]q\n    unlock_address = %[1]q\n  }\n}\n", h.URL)
}

// State returns the stored state.
func (h *HTTP) State() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return string(h.state)
}

// Writes counts the states stored so far.
func (h *HTTP) Writes() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.writes
}

// Locked reports whether anyone holds the lock.
func (h *HTTP) Locked() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.lock != nil
}

// Lock takes the lock for somebody else, until Unlock.
func (h *HTTP) Lock() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.lock = []byte(ForeignLock)
}

// Unlock frees the lock, whoever holds it.
func (h *HTTP) Unlock() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.lock = nil
}

// ForeignLock is the lock of somebody else's apply. For the gcs backend, Put it
// at PREFIX/WORKSPACE.tflock.
const ForeignLock = `{"ID":"0f0e0d0c-0b0a-4908-8706-050403020100","Operation":"OperationTypeApply","Who":"ci@example.com","Version":"1.15.5","Created":"2025-01-01T00:00:00Z"}`

func lockID(lock []byte) string {
	var info struct{ ID string }
	_ = json.Unmarshal(lock, &info) // no lock has no id
	return info.ID
}

func (h *HTTP) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case r.Method == http.MethodGet && h.state == nil:
		w.WriteHeader(http.StatusNotFound)
	case r.Method == http.MethodGet:
		_, _ = w.Write(h.state)
	case r.Method == "UNLOCK" && (lockID(body) == "" || lockID(body) == lockID(h.lock)): // force-unlock may send no id
		h.lock = nil
	case h.lock != nil && r.URL.Query().Get("ID") != lockID(h.lock):
		w.WriteHeader(http.StatusLocked)
		_, _ = w.Write(h.lock)
	case r.Method == "LOCK":
		h.lock = body
	case r.Method == http.MethodPost:
		h.state = body
		h.writes++
	case r.Method == http.MethodDelete:
		h.state = nil
	default:
		w.WriteHeader(http.StatusMethodNotAllowed)
	}
}
