package gcpclient

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"google.golang.org/api/googleapi"

	"gcedrift/internal/load/googlehttp"
)

// readByPost matches the reads that Compute serves by POST.
var readByPost = regexp.MustCompile(
	`/(zones|regions)/[^/]+/(instanceGroups/[^/]+/listInstances|instanceGroupManagers/[^/]+/listPerInstanceConfigs)$`)

// readOnly refuses every request that could change something.
type readOnly struct{ next http.RoundTripper }

func (t readOnly) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method == http.MethodGet || (request.Method == http.MethodPost && readByPost.MatchString(request.URL.Path)) {
		return t.next.RoundTrip(request)
	}
	return nil, fmt.Errorf("refusing %s %s: this client only reads", request.Method, request.URL.Path)
}

// keepBody hands a successful reply's body to fetch, and an empty one to the
// generated library, whose structs would lose explicit zeros and new fields.
type keepBody struct{ next http.RoundTripper }

type bodyKey struct{}

// A page of 500 VMs is a few megabytes, unless each has the most metadata that
// Compute allows (512 KB).
const usualReply, maxReply = 8 << 20, 512 << 20

func (t keepBody) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.next.RoundTrip(request)
	body, wanted := request.Context().Value(bodyKey{}).(*[]byte)
	if err != nil || !wanted || response.StatusCode/100 != 2 {
		return response, err
	}
	defer response.Body.Close()
	text := bytes.NewBuffer(make([]byte, 0, bytes.MinRead+min(max(response.ContentLength, 0), usualReply)))
	if _, err = text.ReadFrom(http.MaxBytesReader(nil, response.Body, maxReply)); err != nil {
		return nil, err
	}
	*body = text.Bytes()
	response.Body = io.NopCloser(strings.NewReader("{}"))
	return response, nil
}

// request sends one call of the generated library.
type request func(context.Context, ...googleapi.CallOption) error

type libraryCall[Self, Reply any] interface {
	Context(context.Context) Self
	Do(...googleapi.CallOption) (Reply, error)
}

func requestOf[Reply any, Call libraryCall[Call, Reply]](call Call) request {
	return func(ctx context.Context, options ...googleapi.CallOption) error {
		_, err := call.Context(ctx).Do(options...)
		return err
	}
}

// fetch sends a request until it gets a reply that decodes.
func (c *Client) fetch(
	ctx context.Context, patience time.Duration, send request, options []googleapi.CallOption, decode decoder,
) (page, error) {
	return googlehttp.Retry(ctx, patience, func(ctx context.Context) (page, error) {
		if err := c.inFlight.Acquire(ctx, 1); err != nil {
			return page{}, err
		}
		defer c.inFlight.Release(1)
		var body []byte
		var result page
		err := send(context.WithValue(ctx, bodyKey{}, &body), options...)
		if err == nil {
			if result, err = decode(body); err != nil {
				result, err = page{}, fmt.Errorf("the reply is not what the Compute API sends: %w", err)
			}
		}
		c.count(len(result.items))
		return result, err
	})
}

// reason says why a read failed, and what to do.
func reason(err error, permission string) string {
	var reply *googleapi.Error
	var transport *url.Error
	switch {
	case errors.Is(err, context.Canceled):
		return "interrupted"
	case errors.Is(err, context.DeadlineExceeded):
		return "timed out"
	case errors.As(err, &reply):
		return refusal(reply, permission)
	case errors.As(err, &transport):
		return transport.Err.Error()
	}
	return err.Error()
}

func isDisabled(reply *googleapi.Error) bool {
	return slices.ContainsFunc(reply.Errors, func(item googleapi.ErrorItem) bool { return item.Reason == "accessNotConfigured" })
}

func refusal(reply *googleapi.Error, permission string) string {
	said := strings.TrimSpace(fmt.Sprintf("HTTP %d %s", reply.Code, reply.Message))
	switch {
	case googlehttp.IsRateLimit(reply):
		return fmt.Sprintf("still over the rate limit after retries (%s)", said)
	case reply.Code == http.StatusUnauthorized:
		return fmt.Sprintf("the credentials were rejected and may have expired; sign in again (%s)", said)
	case isDisabled(reply):
		return fmt.Sprintf("the Compute Engine API is not enabled (%s)", said)
	case reply.Code == http.StatusForbidden && strings.Contains(reply.Message, "serviceusage."):
		return fmt.Sprintf("access denied: user_project_override needs serviceusage.services.use in the billing project (%s)", said)
	case reply.Code == http.StatusForbidden:
		return fmt.Sprintf("access denied: this needs %s, which roles/compute.viewer grants (%s)", permission, said)
	}
	return said
}
