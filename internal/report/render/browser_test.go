//go:build browser

package render

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"gcedrift/reconcile"
)

// seen is what testdata/drive.html found in the page.
type seen struct {
	Error                                                 string
	Styled, Overflows, Injected, CellAgrees               bool
	Shown, AfterMore, DataLoss, Released, Moved, Searched int
}

func TestPageInChromium(t *testing.T) {
	for name, c := range map[string]struct {
		report *reconcile.Report
		want   seen
	}{
		"5":       {sampleReport(t), seen{Shown: 5, AfterMore: 5, DataLoss: 1, Released: 5, Moved: 1, Searched: 1}},
		"5000":    {largeReport(t, 5000), seen{Shown: 200, AfterMore: 400, DataLoss: 1000, Released: 5000, Moved: 1000, Searched: 1000}},
		"hostile": {poisoned(sampleReport(t)), seen{Shown: 5, AfterMore: 5, DataLoss: 1, Released: 5, Moved: 1}},
	} {
		t.Run(name, func(t *testing.T) {
			c.want.Styled, c.want.CellAgrees = true, true
			if diff := cmp.Diff(c.want, browse(t, reportAs(t, "html", c.report, sampleOptions))); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func browse(t *testing.T, page string) seen {
	results := make(chan seen, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/":
			http.ServeFile(w, r, "testdata/drive.html")
		case "/report":
			_, _ = io.WriteString(w, page)
		case "/seen":
			var result seen
			if err := json.NewDecoder(r.Body).Decode(&result); err != nil {
				result.Error = err.Error()
			}
			results <- result
		default:
			t.Errorf("the page asked for %s", r.URL)
		}
	}))
	defer server.Close()

	arguments := strings.Fields("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking " +
		"--disable-component-update --disable-sync --no-proxy-server --dump-dom --virtual-time-budget=5000")
	arguments = append(arguments, "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--user-data-dir="+t.TempDir())
	if os.Geteuid() == 0 {
		arguments = append(arguments, "--no-sandbox")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	var log strings.Builder
	chromium := exec.CommandContext(ctx, "chromium", append(arguments, server.URL)...)
	chromium.Stderr, chromium.WaitDelay = &log, 10*time.Second
	err := chromium.Run()
	select {
	case result := <-results:
		return result
	default:
		t.Fatalf("no answer from chromium, which must be on PATH: %v\n%s", err, &log)
		return seen{}
	}
}
