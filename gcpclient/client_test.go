package gcpclient

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/api/compute/v1"
)

// fakeAPI records the paths below projects/p that it is asked for.
type fakeAPI struct {
	*Client
	mu    sync.Mutex
	paths []string
}

func serve(t *testing.T, handle func(w http.ResponseWriter, r *http.Request, nth int)) *fakeAPI {
	t.Helper()
	fake := &fakeAPI{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if got := r.Header.Get("Authorization"); got != "Bearer token" {
			t.Errorf("Authorization = %q", got)
		}
		fake.mu.Lock()
		fake.paths = append(fake.paths, strings.TrimPrefix(r.URL.Path, "/compute/v1/projects/p/"))
		nth := len(fake.paths)
		fake.mu.Unlock()
		handle(w, r, nth)
	}))
	t.Cleanup(server.Close)
	var err error
	options := Options{Endpoint: server.URL + "/compute/v1", AccessToken: "token", RetryFor: time.Second}
	if fake.Client, err = New(t.Context(), options); err != nil {
		t.Fatal(err)
	}
	return fake
}

func (f *fakeAPI) asked() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Sorted(slices.Values(f.paths))
}

func item(path string) string {
	return `{"selfLink":"https://www.googleapis.com/compute/v1/projects/p/` + path + `","flag":false,"new":{"n":0}}`
}

func refuse(w http.ResponseWriter, status int, reason string) {
	w.WriteHeader(status)
	fmt.Fprintf(w, `{"error":{"code":%d,"message":"no","errors":[{"reason":%q}]}}`, status, reason)
}

var disks = Request{Project: "p", Collections: []string{"disks"}}

func TestListKeepsEveryPageAsSent(t *testing.T) {
	fake := serve(t, func(w http.ResponseWriter, r *http.Request, _ int) {
		if r.FormValue("pageToken") == "" {
			fmt.Fprintf(w, `{"items":{"zones/r-a":{"disks":[%s]},`+
				`"zones/r-b":{"warning":{"code":"NO_RESULTS_ON_PAGE"}}},"nextPageToken":"2"}`,
				item("zones/r-a/disks/d"))
			return
		}
		fmt.Fprintf(w, `{"items":{"regions/r":{"disks":[%s]}}}`, item("regions/r/disks/d"))
	})
	var callers sync.WaitGroup
	for range 20 {
		callers.Go(func() {
			got := fake.List(t.Context(), disks)
			want := &Inventory{Taken: got.Taken, Read: []Scope{{"p", "disks", ""}}, Objects: []Object{
				{"projects/p/regions/r/disks/d", "disks", []byte(item("regions/r/disks/d"))},
				{"projects/p/zones/r-a/disks/d", "disks", []byte(item("zones/r-a/disks/d"))},
			}}
			if diff := cmp.Diff(want, got); diff != "" || got.Taken.IsZero() {
				t.Error(got.Taken, diff)
			}
		})
	}
	callers.Wait()
	if asked := fake.asked(); len(asked) != 2 {
		t.Errorf("20 callers cost %v, want two pages", asked)
	}
}

func TestZonesNarrowTheLists(t *testing.T) {
	fake := serve(t, func(w http.ResponseWriter, _ *http.Request, _ int) { fmt.Fprint(w, "{}") })
	got := fake.List(t.Context(), Request{
		Project: "p", Collections: []string{"disks", "addresses", "firewalls"}, Zones: []string{"r-a", "r-b"},
	})
	want := []string{"global/addresses", "global/firewalls", "regions/r/addresses", "regions/r/disks", "zones/r-a/disks", "zones/r-b/disks"}
	if diff := cmp.Diff(want, fake.asked()); diff != "" {
		t.Error(diff)
	}
	for scope, want := range map[Scope]bool{
		{"p", "disks", "zones/r-a"}: true, {"p", "disks", "zones/r-c"}: false, {"p", "disks", ""}: false,
		{"p", "firewalls", "global"}: true, {"p", "addresses", "global"}: true,
	} {
		if got.Covers(scope) != want {
			t.Errorf("Covers(%v) = %v", scope, !want)
		}
	}
}

func TestPartialRepliesAreGaps(t *testing.T) {
	for body, location := range map[string]string{
		`{"items":{"zones/r-b":{"warning":{"code":"UNREACHABLE"}}}}`:                     "zones/r-b",
		`{"unreachables":["projects/p/zones/r-b"],"warning":{"code":"PARTIAL_SUCCESS"}}`: "zones/r-b",
		`{"unreachables":["somewhere"]}`:                                                 "",
		`{"warning":{"code":"PARTIAL_SUCCESS"}}`:                                         "",
		`{"items":{"zones/r-b":{"disks":[{"name":"d"}]}}}`:                               "",
		`{"nextPageToken":"forever"}`:                                                    "",
		`<html>`:                                                                         "",
		`null`:                                                                           "",
	} {
		got := serve(t, func(w http.ResponseWriter, _ *http.Request, _ int) { fmt.Fprint(w, body) }).List(t.Context(), disks)
		if len(got.Gaps) != 1 || got.Gaps[0].Location != location || got.Covers(Scope{"p", "disks", "zones/r-b"}) ||
			got.Covers(Scope{"p", "disks", "zones/r-a"}) != (location != "") {
			t.Errorf("%s: %+v", body, got)
		}
	}
}

func TestPassingFaultsAreRetried(t *testing.T) {
	got := serve(t, func(w http.ResponseWriter, _ *http.Request, nth int) {
		switch nth {
		case 1:
			refuse(w, 403, "rateLimitExceeded")
		case 2:
			refuse(w, 429, "")
		case 3:
			refuse(w, 503, "backendError")
		case 4:
			w.Header().Set("Content-Length", "99")
			fmt.Fprint(w, `{"items":`)
		default:
			fmt.Fprintf(w, `{"items":{"zones/r-a":{"disks":[%s]}}}`, item("zones/r-a/disks/d"))
		}
	}).List(t.Context(), disks)
	if len(got.Gaps) != 0 || len(got.Objects) != 1 {
		t.Errorf("%+v", got)
	}
}

func TestDeniedReadsNameThePermission(t *testing.T) {
	fake := serve(t, func(w http.ResponseWriter, _ *http.Request, _ int) { refuse(w, 403, "forbidden") })
	got := fake.List(t.Context(), Request{Project: "p", Collections: []string{"disks", "project", "operations"}})
	if len(got.Gaps) != 2 || len(got.Lost) != 1 || len(got.Read) != 0 || len(fake.asked()) != 3 {
		t.Fatalf("%+v after %v", got, fake.asked())
	}
	for i, want := range []string{"compute.disks.list", "compute.projects.get", "compute.globalOperations.list"} {
		if why := slices.Concat(got.Gaps, got.Lost)[i].Reason; !strings.Contains(why, want) {
			t.Errorf("%q does not name %s", why, want)
		}
	}
}

func TestAnInterruptedListIsAGapAndIsNotRemembered(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	fake := serve(t, func(w http.ResponseWriter, r *http.Request, nth int) {
		if nth == 1 {
			cancel()
			<-r.Context().Done()
		}
		fmt.Fprint(w, "{}")
	})
	if got := fake.List(ctx, disks); len(got.Gaps) != 1 || got.Gaps[0].Reason != "interrupted" {
		t.Errorf("%+v", got)
	}
	if got := fake.List(t.Context(), disks); !got.Covers(Scope{"p", "disks", ""}) {
		t.Errorf("%+v", got)
	}
}

func TestOperationsAreBoundedAndNewestFirst(t *testing.T) {
	got := serve(t, func(w http.ResponseWriter, _ *http.Request, nth int) {
		fmt.Fprintf(w, `{"items":{"global":{"operations":[{"selfLink":"projects/p/global/operations/%d",`+
			`"insertTime":"2024-01-01T12:00:00.000+0%[1]d:00"}]}},"nextPageToken":"%[1]d"}`, nth)
	}).List(t.Context(), Request{Project: "p", Collections: []string{"operations"}})
	if len(got.Objects) != maxOperationPages || !strings.HasSuffix(got.Objects[0].ID, "/1") || len(got.Gaps) != 0 ||
		len(got.Lost) != 1 || len(got.Read) != 1 {
		t.Errorf("%+v", got)
	}
}

func TestLookups(t *testing.T) {
	fake := serve(t, func(w http.ResponseWriter, r *http.Request, _ int) {
		switch {
		case strings.Contains(r.URL.Path, "gone"):
			refuse(w, 404, "notFound")
		case r.Method == http.MethodGet:
			fmt.Fprint(w, `{"name":"image-2"}`)
		case r.FormValue("pageToken") == "":
			fmt.Fprint(w, `{"items":[{"instance":"b"}],"nextPageToken":"2"}`)
		default:
			fmt.Fprint(w, `{"items":[{"instance":"a"}]}`)
		}
	})
	const group, family = "projects/p/zones/r-a/instanceGroups/g", "projects/p/global/images/family/f"
	got := Merge(fake.GroupMembers(t.Context(), group, "projects/p/regions/r/instanceGroups/gone", "bad"), nil,
		fake.ImageFamilies(t.Context(), family, "projects/p/global/images/family/gone"))
	want := []Object{
		{family, "imageFamilies", []byte(`{"name":"image-2"}`)}, {group, "instanceGroupMembers", []byte(`{"instances":["a","b"]}`)},
	}
	if diff := cmp.Diff(want, got.Objects); diff != "" || len(got.Read) != 4 || len(got.Gaps) != 1 {
		t.Errorf("%s\n%+v", diff, got)
	}
}

func TestWritesNeverLeaveTheProcess(t *testing.T) {
	fake := serve(t, func(http.ResponseWriter, *http.Request, int) {})
	_, deleteErr := fake.api.Disks.Delete("p", "r-a", "d").Do()
	_, stopErr := fake.api.Instances.Stop("p", "r-a", "listInstances").Do()
	if deleteErr == nil || stopErr == nil || len(fake.asked()) != 0 {
		t.Errorf("%v, %v, sent %v", deleteErr, stopErr, fake.asked())
	}
}

func TestOptionsFollowTheProvidersPrecedence(t *testing.T) {
	env := map[string]string{
		"GOOGLE_OAUTH_ACCESS_TOKEN": "t", "GCLOUD_KEYFILE_JSON": "k", "GOOGLE_BILLING_PROJECT": "b", "GOOGLE_COMPUTE_CUSTOM_ENDPOINT": "e",
	}
	fromEnv := OptionsFromEnv(func(name string) string { return env[name] })
	if diff := cmp.Diff(Options{Endpoint: "e", AccessToken: "t", Credentials: "k"}, fromEnv); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(Options{Endpoint: "e", Credentials: "block"}, Options{Credentials: "block"}.Or(fromEnv)); diff != "" {
		t.Error(diff)
	}
}

func TestAKeyIsTradedForAReadOnlyToken(t *testing.T) {
	var scope, authorization string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/token" {
			scope = scopeOf(t, r.FormValue("assertion"))
		}
		authorization = r.Header.Get("Authorization")
		fmt.Fprint(w, `{"access_token":"traded","expires_in":3600}`)
	}))
	defer server.Close()
	key, _ := json.Marshal(map[string]string{
		"type": "service_account", "client_email": "a@p.example", "private_key": privateKey(t), "token_uri": server.URL + "/token",
	})
	client, err := New(t.Context(), Options{Endpoint: server.URL, Credentials: string(key)})
	if err != nil {
		t.Fatal(err)
	}
	got := client.List(t.Context(), disks)
	if len(got.Gaps) != 0 || scope != compute.ComputeReadonlyScope || authorization != "Bearer traded" {
		t.Errorf("scope %q, authorization %q, %+v", scope, authorization, got)
	}
	cutOff := Options{Endpoint: server.URL, Credentials: string(key[:200])}
	if _, err := New(t.Context(), cutOff); err == nil || strings.Contains(err.Error(), "PRIVATE") {
		t.Errorf("a damaged key: %v", err)
	}
}
