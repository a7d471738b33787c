package googlehttp

import (
	"context"
	"errors"
	"net"
	"net/http"
	"slices"
	"time"

	"cloud.google.com/go/auth"
	"github.com/cenkalti/backoff/v5"
	"google.golang.org/api/googleapi"
)

const (
	// Patience outlasts a rate quota, which is refilled every minute.
	Patience = 90 * time.Second

	// Only a rate limit is worth the whole of one's patience.
	maxFailures     = 7
	maxDialFailures = 3
	attemptTimeout  = 2 * time.Minute
)

// Retry repeats a read, for at most patience, while it fails with a rate
// limit, a server error or a broken connection.
func Retry[T any](ctx context.Context, patience time.Duration, read func(context.Context) (T, error)) (T, error) {
	waits := backoff.NewExponentialBackOff()
	waits.InitialInterval, waits.Multiplier, waits.MaxInterval = min(200*time.Millisecond, patience/100), 2, 10*time.Second
	failures := 0
	return backoff.Retry(ctx, func() (T, error) {
		attempt, cancel := context.WithTimeout(ctx, attemptTimeout)
		defer cancel()
		result, err := read(attempt)
		if err == nil || IsRateLimit(err) {
			return result, err
		}
		if failures++; failures >= triesFor(err) {
			err = backoff.Permanent(err)
		}
		return result, err
	}, backoff.WithBackOff(waits), backoff.WithMaxElapsedTime(patience))
}

func triesFor(err error) int {
	var reply *googleapi.Error
	var signIn *auth.Error
	var network *net.OpError
	switch {
	case errors.As(err, &reply) && reply.Code < 500 && reply.Code != http.StatusRequestTimeout:
		return 1
	case errors.As(err, &signIn) && signIn.Response != nil && !signIn.Temporary():
		return 1
	case errors.Is(err, errSignIn), errors.As(err, &network) && network.Op != "read" && network.Op != "write":
		return maxDialFailures
	}
	return maxFailures
}

// IsRateLimit reports whether a reply asks to slow down. Compute says so with
// status 403, as it does for a missing permission.
func IsRateLimit(err error) bool {
	var reply *googleapi.Error
	if !errors.As(err, &reply) {
		return false
	}
	return reply.Code == http.StatusTooManyRequests || slices.ContainsFunc(reply.Errors, func(item googleapi.ErrorItem) bool {
		return item.Reason == "rateLimitExceeded" || item.Reason == "userRateLimitExceeded"
	})
}

// Status is the HTTP status behind an error, or 0.
func Status(err error) int {
	var reply *googleapi.Error
	if errors.As(err, &reply) {
		return reply.Code
	}
	return 0
}
