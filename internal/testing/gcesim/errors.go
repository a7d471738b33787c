package gcesim

import (
	"fmt"
	"net/http"
)

// Error is a refusal, as the API reports it.
type Error struct {
	Status  int    // the HTTP status
	Reason  string // such as "notFound"
	Message string
}

func (e *Error) Error() string {
	return fmt.Sprintf("%d %s: %s", e.Status, e.Reason, e.Message)
}

func (e *Error) body() []byte {
	domain := "global"
	if e.Reason == "rateLimitExceeded" || e.Reason == "accessNotConfigured" {
		domain = "usageLimits"
	}
	return doc{"error": doc{
		"code":    e.Status,
		"message": e.Message,
		"errors":  []any{doc{"domain": domain, "reason": e.Reason, "message": e.Message}},
	}}.encode()
}

func invalid(format string, args ...any) *Error {
	return &Error{http.StatusBadRequest, "invalid", fmt.Sprintf(format, args...)}
}

func notFound(r ref) *Error {
	return &Error{http.StatusNotFound, "notFound", fmt.Sprintf("The resource '%s' was not found", r)}
}

func alreadyExists(r ref) *Error {
	return &Error{http.StatusConflict, "alreadyExists", fmt.Sprintf("The resource '%s' already exists", r)}
}

func inUse(r, user ref) *Error {
	return &Error{http.StatusBadRequest, "resourceInUseByAnotherResource", fmt.Sprintf("The resource '%s' is already being used by '%s'", r, user)}
}

func noSuchMethod(c *call) *Error {
	return &Error{http.StatusNotFound, "notFound", fmt.Sprintf("The simulator has no method %s %s", c.method, c.path)}
}

func unavailable(scope string) *Error {
	return &Error{http.StatusServiceUnavailable, "backendError", fmt.Sprintf("The service is currently unavailable in '%s'.", scope)}
}
