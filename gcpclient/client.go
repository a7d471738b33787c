// Package gcpclient reads an inventory of Compute Engine objects. It cannot
// write: it asks for a read-only scope, and its transport refuses to.
//
//	client, err := gcpclient.New(ctx, gcpclient.OptionsFromEnv(os.Getenv))
//	inventory := client.List(ctx, gcpclient.Request{Project: "p", Collections: []string{"instances", "disks"}})
//
// A failed read is no error but a Gap in the inventory, beside what was read.
package gcpclient

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
	"google.golang.org/api/compute/v1"
	"google.golang.org/api/option"

	"gcedrift/internal/load/googlehttp"
	"gcedrift/internal/model/packed"
)

const (
	defaultEndpoint = "https://compute.googleapis.com/compute/v1/"
	// maxInFlight lets all the lists of a project start at once.
	maxInFlight = 64
)

// Client is safe for concurrent use. It reads each scope once and remembers
// the result, so a fresh reading needs a fresh Client.
type Client struct {
	api      *compute.Service
	patience time.Duration
	inFlight *semaphore.Weighted
	notify   func(Progress)
	// chargesAnother means that requests name a quota project.
	chargesAnother bool
	// unused holds each Gap that came of a project with the API disabled.
	unused sync.Map

	mu       sync.Mutex
	readings map[question]*reading
	progress Progress
}

type reading struct {
	done chan struct{}
	// result stays nil if the reader's context ended first.
	result *Inventory
	// texts, if set, are the JSON of its objects.
	texts []packed.Text
}

// manyObjects is how many a Client reads before it packs what it remembers. It is a variable for the tests' sake.
var manyObjects = 5000

func (r *reading) keep(result *Inventory, objectsSoFar int) {
	if r.result = result; objectsSoFar > manyObjects {
		kept := *result
		kept.Objects = slices.Clone(kept.Objects)
		texts := make([][]byte, len(kept.Objects))
		for i := range texts {
			texts[i], kept.Objects[i].JSON = kept.Objects[i].JSON, nil
		}
		r.result, r.texts = &kept, packed.Alike(texts)
	}
}

func (r *reading) recall() *Inventory {
	whole := *r.result
	whole.Objects = slices.Clone(whole.Objects)
	for i, text := range r.texts {
		whole.Objects[i].JSON = text.Bytes()
	}
	return &whole
}

// New finds the credentials. It sends no request to the Compute API.
func New(ctx context.Context, options Options) (*Client, error) {
	endpoint := strings.TrimSuffix(cmp.Or(options.Endpoint, defaultEndpoint), "/") + "/"
	if parsed, err := url.Parse(endpoint); err != nil || parsed.Host == "" || (parsed.Scheme != "http" && parsed.Scheme != "https") {
		return nil, fmt.Errorf("the Compute endpoint %q is not a URL like %s", options.Endpoint, defaultEndpoint)
	}
	signed, err := googlehttp.Transport(googlehttp.Identity{
		AccessToken: options.AccessToken, Credentials: options.Credentials, QuotaProject: options.QuotaProject,
		Impersonate: options.ImpersonateServiceAccount, Delegates: options.ImpersonateDelegates,
	}, compute.ComputeReadonlyScope)
	if err != nil {
		return nil, err
	}
	api, err := compute.NewService(ctx, option.WithEndpoint(endpoint), option.WithHTTPClient(&http.Client{
		Transport: readOnly{keepBody{signed}},
		// A redirect would carry the token to another host.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}))
	if err != nil {
		return nil, err
	}
	// Google compresses replies only for agents that name gzip.
	api.UserAgent = "gcedrift (gzip)"
	return &Client{
		api: api, patience: cmp.Or(options.RetryFor, googlehttp.Patience), notify: options.Progress,
		chargesAnother: options.QuotaProject != "", inFlight: semaphore.NewWeighted(maxInFlight), readings: map[question]*reading{},
	}, nil
}

// job reads one scope.
type job struct {
	scope    Scope
	filter   string
	maxPages int
	read     func(context.Context) *Inventory
}

// question is what two jobs must share to share a reading.
type question struct {
	scope    Scope
	filter   string
	maxPages int
}

func (j job) question() question { return question{j.scope, j.filter, j.maxPages} }

func (c *Client) runAll(ctx context.Context, jobs []job) *Inventory {
	results := make([]*Inventory, len(jobs))
	var running sync.WaitGroup
	for i, job := range jobs {
		running.Go(func() { results[i] = c.once(ctx, job) })
	}
	running.Wait()
	return Merge(results...)
}

// once shares a reading among all who ask for it. One that was interrupted is
// forgotten, so that one caller's deadline is not another's gap.
func (c *Client) once(ctx context.Context, job job) *Inventory {
	for {
		shared, first := c.claim(job.question())
		if first {
			return c.lead(ctx, job, shared)
		}
		select {
		case <-shared.done:
			if shared.result != nil {
				return shared.recall()
			}
		case <-ctx.Done():
			return failed(job.scope, reason(context.Cause(ctx), ""))
		}
	}
}

func (c *Client) claim(asked question) (shared *reading, first bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if shared = c.readings[asked]; shared != nil {
		return shared, false
	}
	c.readings[asked] = &reading{done: make(chan struct{})}
	return c.readings[asked], true
}

func (c *Client) lead(ctx context.Context, job job, shared *reading) *Inventory {
	defer close(shared.done)
	taken := time.Now().UTC()
	result := job.read(ctx)
	result.Taken = taken
	c.mu.Lock()
	objectsSoFar, isInterrupted := c.progress.Objects, ctx.Err() != nil
	if isInterrupted {
		delete(c.readings, job.question())
	}
	c.mu.Unlock()
	if !isInterrupted {
		shared.keep(result, objectsSoFar)
	}
	return result
}

func (c *Client) count(objects int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.progress.Requests++
	c.progress.Objects += objects
	if c.notify != nil {
		c.notify(c.progress)
	}
}

func failed(scope Scope, why string) *Inventory {
	inv := &Inventory{}
	inv.miss(scope, why)
	return inv
}

func (inv *Inventory) miss(scope Scope, why string) {
	if scope.Collection == operations {
		inv.Lost = append(inv.Lost, scope.gap(why))
	} else {
		inv.Gaps = append(inv.Gaps, scope.gap(why))
	}
}
