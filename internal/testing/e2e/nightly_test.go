package e2e

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"sync/atomic"
	"testing"

	"gcedrift/internal/demo"
	"gcedrift/internal/testing/testbed"
)

func TestTheNightlyScriptPostsEachPieceOfNewsOnce(t *testing.T) {
	t.Parallel()
	var refusing atomic.Bool
	posted := make(chan string, 10)
	webhook := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var message struct{ Text string }
		if err := json.NewDecoder(r.Body).Decode(&message); err != nil || refusing.Load() || r.URL.Query().Get("token") != "b=" {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		posted <- message.Text
	}))
	defer webhook.Close()
	bed := testbed.New(t, testbed.Options{})
	testbed.Check(t, demo.Unpack(bed.Path("infra")))
	bed.Setenv("CHAT_WEBHOOK", webhook.URL+"/messages?key=a&token=b%3D")
	night := func(inventory string, exit, messages int) {
		t.Helper()
		script := filepath.Join(testbed.Repo(), "examples/cron/nightly-scan.sh")
		bed.Run(bed.Command("sh", script, "infra", "reports", "--inventory", inventory)).Expect(exit)
		if len(posted) != messages {
			t.Fatalf("%d messages were posted, want %d", len(posted), messages)
		}
	}

	refusing.Store(true)
	night(demo.Inventory, 1, 0)
	refusing.Store(false)
	night(demo.Inventory, 2, 1)
	expectMentions(t, <-posted, "5 findings need attention", "*data-loss* `google_compute_disk.uploads`")
	night(demo.Inventory, 0, 0)
	night("missing.json", 1, 1)
	expectMentions(t, <-posted, "The scan failed")
}
