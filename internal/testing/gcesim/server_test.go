package gcesim

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

func serve(t *testing.T, s *Sim) func(method, path, token string) (int, error) {
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	return func(method, path, token string) (int, error) {
		request, err := http.NewRequest(method, server.URL+path, nil)
		if err != nil {
			t.Fatal(err)
		}
		request.Header.Set("Authorization", "Bearer "+token)
		response, err := server.Client().Do(request)
		if err != nil {
			return 0, err
		}
		defer response.Body.Close()
		_, err = io.ReadAll(response.Body)
		return response.StatusCode, err
	}
}

const api = "/compute/v1/"

func TestLogTellsCallersApart(t *testing.T) {
	s := withVM(t)
	send := serve(t, s)
	s.ExpireOperations()
	for _, line := range []string{"GET instances reader", "POST instanceGroups/none/listInstances reader", "POST instances/web/stop ci-token"} {
		parts := strings.Fields(line)
		if _, err := send(parts[0], api+zoneA+parts[1], parts[2]); err != nil {
			t.Fatal(err)
		}
	}
	if len(s.Requests("reader")) != 2 || len(s.Writes("reader")) != 0 || len(s.Writes("")) != 1 {
		t.Errorf("log: %+v", s.Requests(""))
	}
	expect(t, do(t, s, "GET", "projects/p/aggregated/operations", ""), map[string]string{
		"items.zones/us-central1-a.operations.0.user":          "ci@example.com",
		"items.zones/us-central1-a.operations.0.operationType": "stop",
		"items.zones/us-central1-a.operations.0.targetLink":    linkPrefix + zoneA + "instances/web",
	})
}

func TestFaults(t *testing.T) {
	s := withVM(t)
	send := serve(t, s)
	s.Inject(Fault{Times: 2, Error: RateLimited()})
	s.Inject(Fault{Times: 1, Error: ServerError(http.StatusBadGateway)})
	s.Deny("compute.instances.list")
	for i, want := range []int{403, 403, 502, 200} {
		if got, err := send("GET", api+zoneA+"disks", "t"); got != want || err != nil {
			t.Errorf("request %d: got %d, %v; want %d", i, got, err, want)
		}
	}
	if got, _ := send("GET", api+"projects/p/aggregated/instances", "t"); got != http.StatusForbidden {
		t.Errorf("a denied list got %d", got)
	}

	s.Inject(Fault{Times: 1, Cut: true})
	s.SetLatency(5*time.Millisecond, 10*time.Millisecond)
	start := time.Now()
	if _, err := send("GET", api+zoneA+"disks", "t"); err == nil {
		t.Error("a cut reply was read whole")
	}
	if took := time.Since(start); took < 25*time.Millisecond {
		t.Errorf("a list of two took only %v", took)
	}
}

func TestIsNeitherProxyNorMetadataServer(t *testing.T) {
	for target, want := range map[string]int{
		"CONNECT 127.0.0.1:1":                        http.StatusForbidden,
		"GET http://127.0.0.1:1/compute/v1/":         http.StatusForbidden,
		"GET /computeMetadata/v1/project/project-id": http.StatusNotFound,
		"GET " + api + zoneA + "disks":               http.StatusUnauthorized,
	} {
		method, path, _ := strings.Cut(target, " ")
		recorder := httptest.NewRecorder()
		New().ServeHTTP(recorder, httptest.NewRequest(method, path, nil))
		if recorder.Code != want {
			t.Errorf("%s: got %d, want %d", target, recorder.Code, want)
		}
	}
}
