package reconcile_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"gcedrift/reconcile"
)

// signedWorld has one disk, and an API that takes one token. The same server
// trades a refresh token for "own", and that for "borrowed".
func signedWorld(t *testing.T, provider, token string) (w *world, url string, scope *atomic.Value) {
	w = newWorld(t, txtar.Parse(fmt.Appendf(nil, `-- story --
POST A/disks {"name": "data"}
record google_compute_disk.data A/disks/data
-- main.tf --
provider "google" { %s }
resource "google_compute_disk" "data" { name = "data" }
`, provider)))
	scope = &atomic.Value{}
	server := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
		switch bearer := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "); {
		case r.URL.Path == "/token":
			fmt.Fprint(reply, `{"access_token":"own","expires_in":3600}`)
		case strings.HasSuffix(r.URL.Path, ":generateAccessToken") && bearer == "own":
			var asked struct{ Scope []string }
			_ = json.NewDecoder(r.Body).Decode(&asked)
			scope.Store(strings.Join(asked.Scope, " "))
			fmt.Fprint(reply, `{"accessToken":"borrowed","expireTime":"2099-01-01T00:00:00Z"}`)
		case bearer == token:
			w.sim.ServeHTTP(reply, r)
		default:
			http.Error(reply, "{}", http.StatusUnauthorized)
		}
	}))
	t.Cleanup(server.Close)
	w.inputs.Environ = []string{"GOOGLE_COMPUTE_CUSTOM_ENDPOINT=" + server.URL + "/compute/v1/", "GOOGLE_PROJECT=p", "GOOGLE_ZONE=us-central1-a"}
	return w, server.URL, scope
}

// expectScan wants a clean scan, or else one that says the phrase and nothing of the disk.
func (w *world) expectScan(phrase string) {
	w.t.Helper()
	report, err := reconcile.Scan(w.t.Context(), w.inputs, reconcile.ScanOptions{})
	check(w.t, err)
	if len(report.Findings) > 0 || report.Complete != (phrase == "") || !strings.Contains(fmt.Sprint(report.Errors), phrase) {
		w.t.Errorf("want no finding, and %q: %+v", phrase, report)
	}
}

func TestATokenFileIsFoundFromTheRoot(t *testing.T) {
	w, _, _ := signedWorld(t, `access_token = "keys/token"`, "filed")
	w.write("keys/token", "filed\n")
	root, err := os.Getwd()
	check(t, err)
	w.inputs.Dirs = []string{root}
	t.Chdir(t.TempDir())
	w.expectScan("")
}

func TestDefaultCredentialsMayImpersonate(t *testing.T) {
	w, url, scope := signedWorld(t, "", "borrowed")
	w.write("subject", "federated")
	w.write("adc.json", fmt.Sprintf(`{"type": "external_account", "audience": "pool", "subject_token_type": "urn:ietf:params:oauth:token-type:jwt",
		"token_url": "%[1]s/token", "credential_source": {"file": "subject"},
		"service_account_impersonation_url": "%[1]s/v1/projects/-/serviceAccounts/a@p.example:generateAccessToken"}`, url))
	t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", "adc.json")
	w.expectScan("")
	if got := scope.Load(); got != "https://www.googleapis.com/auth/compute.readonly" {
		t.Errorf("asked for the scope %v", got)
	}
}

func TestWithoutCredentialsNothingIsDeleted(t *testing.T) {
	w, _, _ := signedWorld(t, "", "valid")
	t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", "absent.json")
	w.expectScan("application-default login")
	w.inputs.Environ = append(w.inputs.Environ, "GOOGLE_OAUTH_ACCESS_TOKEN=expired")
	w.expectScan("sign in again")
}
