// Package testbed runs gcedrift beside the real Terraform, provider and gcloud,
// against a simulated Compute API on loopback.
//
//	bed := testbed.New(t, testbed.Options{Provider: "5.42.0"})
//	bed.Write(map[string]string{"main.tf": config})
//	bed.Apply()
//	bed.Gcloud("compute", "disks", "resize", "data", "--size=60", "--zone", testbed.Zone)
//	bed.Gcedrift("adopt", "--write", "--script", "adopt.sh").Expect(0)
//	bed.Sh("sh adopt.sh").Expect(0)
//	bed.Plan().ExpectEmpty()
//
// Beds share nothing, so tests may run in parallel. A test fails if the
// simulator saw a write from gcedrift. A program uses a Bed within a Job.
package testbed

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"gcedrift/internal/testing/gcesim"
)

// Where the default provider block points.
const (
	Project = "demo-project"
	Region  = "us-central1"
	Zone    = "us-central1-a"
)

// The bearer tokens, for gcesim.Sim.Requests. The operations log names their
// users terraform@, operator@ and gcedrift@example.com.
const (
	TerraformToken = "terraform-token"
	GcloudToken    = "operator-token"
	GcedriftToken  = "gcedrift-token"
)

// Providers lists the installed versions of the Google provider, oldest first.
var Providers = []string{"3.51.0", "3.90.0", "4.84.0", "5.42.0", "6.49.2", "7.33.0"}

// Options choose the programs of a Bed.
type Options struct {
	Provider string // one of Providers; the newest by default
	OpenTofu bool   // run tofu in place of terraform
	Legacy   bool   // run Terraform 0.11, with LegacyProvider
}

// Bed is a working directory, a home directory and a cloud.
type Bed struct {
	Sim *gcesim.Sim
	Dir string // where programs run and files are written
	URL string // of the simulator's server; the API is under /compute/v1/

	t           T
	options     Options
	scratch     string
	env         map[string]string
	initialised *sync.Map // holds each Dir that needs no init
}

// New returns an empty Bed. It fails if a tool is missing, and skips a test under -short.
func New(t T, options Options) *Bed {
	t.Helper()
	if test, isTest := t.(testing.TB); isTest && testing.Short() {
		test.Skip("runs real Terraform")
	}
	options.Provider = cmp.Or(options.Provider, Providers[len(Providers)-1])
	sim := gcesim.New()
	server := httptest.NewServer(sim)
	t.Cleanup(server.Close)
	t.Cleanup(func() {
		for _, write := range sim.Writes(GcedriftToken) {
			t.Errorf("gcedrift wrote to the cloud: %s %s", write.Method, write.Path)
		}
	})

	b := &Bed{Sim: sim, URL: server.URL, t: t, options: options, initialised: new(sync.Map)}
	var err error
	b.scratch, err = filepath.EvalSymlinks(t.TempDir())
	b.check(err)
	b.Dir = filepath.Join(b.scratch, "work")
	for _, dir := range []string{"work", "home"} {
		b.check(os.Mkdir(filepath.Join(b.scratch, dir), 0o755))
	}
	b.requireTools()
	if b.env = b.environment(); options.Legacy {
		b.useLegacy()
	}
	return b
}

func (b *Bed) check(err error) {
	b.t.Helper()
	Check(b.t, err)
}

func (b *Bed) environment() map[string]string {
	host := strings.TrimPrefix(b.URL, "http://")
	mirror := fmt.Sprintf("provider_installation {\n  filesystem_mirror {\n    path = %q\n  }\n}\n", b.makeMirror())
	return map[string]string{
		"PATH":             launchersDir() + string(os.PathListSeparator) + os.Getenv("PATH"),
		"HOME":             filepath.Join(b.scratch, "home"),
		"LANG":             "C.UTF-8",
		"TESTBED_TOOLS":    toolsDir(),
		"TESTBED_GCEDRIFT": binaryPath(),

		// The simulator refuses to be a proxy or a metadata server.
		"HTTP_PROXY": b.URL, "HTTPS_PROXY": b.URL, "NO_PROXY": "127.0.0.1,localhost",
		"GCE_METADATA_HOST": host, "GCE_METADATA_ROOT": host, "GCE_METADATA_IP": host,

		"TF_CLI_CONFIG_FILE":                  b.writeScratch("terraform.rc", mirror, 0o644),
		"CHECKPOINT_DISABLE":                  "1",
		"TF_DISABLE_PLUGIN_TLS":               "1", // saves making keys at each of a provider's starts
		"TG_TF_PATH":                          b.program(),
		"TF_INPUT":                            "0",
		"TF_IN_AUTOMATION":                    "1",
		"GOOGLE_OAUTH_ACCESS_TOKEN":           TerraformToken,
		"GOOGLE_COMPUTE_CUSTOM_ENDPOINT":      b.URL + "/compute/v1/",
		"GOOGLE_COMPUTE_BETA_CUSTOM_ENDPOINT": b.URL + "/compute/beta/",

		"CLOUDSDK_API_ENDPOINT_OVERRIDES_COMPUTE":         b.URL + "/compute/v1/",
		"CLOUDSDK_AUTH_ACCESS_TOKEN_FILE":                 b.writeScratch("token", GcloudToken, 0o600),
		"CLOUDSDK_CORE_PROJECT":                           Project,
		"CLOUDSDK_CORE_DISABLE_PROMPTS":                   "1",
		"CLOUDSDK_CORE_CHECK_GCE_METADATA":                "false",
		"CLOUDSDK_CORE_DISABLE_USAGE_REPORTING":           "true",
		"CLOUDSDK_CORE_DISABLE_FILE_LOGGING":              "true",
		"CLOUDSDK_SURVEY_DISABLE_PROMPTS":                 "true",
		"CLOUDSDK_COMPONENT_MANAGER_DISABLE_UPDATE_CHECK": "true",
	}
}

func (b *Bed) writeScratch(name, text string, mode os.FileMode) string {
	b.t.Helper()
	path := filepath.Join(b.scratch, name)
	b.check(os.MkdirAll(filepath.Dir(path), 0o755))
	b.check(os.WriteFile(path, []byte(text), mode))
	return path
}

// Env returns the whole environment of the Bed's programs. Of the developer's
// own it keeps only PATH, behind the pinned tools.
func (b *Bed) Env() []string {
	var env []string
	for _, name := range slices.Sorted(maps.Keys(b.env)) {
		env = append(env, name+"="+b.env[name])
	}
	return env
}

// Setenv sets a variable for later programs, or removes it if value is empty.
func (b *Bed) Setenv(name, value string) {
	b.env[name] = value
	if value == "" {
		delete(b.env, name)
	}
}

// In returns a view of the Bed that works in a subdirectory, such as one root
// of several. It has the same cloud and a copy of the environment.
func (b *Bed) In(dir string) *Bed {
	b.t.Helper()
	view := b.For(b.t)
	view.Dir = b.Path(dir)
	b.check(os.MkdirAll(view.Dir, 0o755))
	return view
}

// For returns a view of the Bed that reports to a subtest.
func (b *Bed) For(t T) *Bed {
	view := *b
	view.t, view.env = t, maps.Clone(b.env)
	return &view
}

// API calls the simulator in process, which takes microseconds where gcloud
// takes a second, and fails the test on a refusal. A path that does not start
// with "projects/" or "https://" lies within Project.
func (b *Bed) API(method, path, body string) map[string]any {
	b.t.Helper()
	if !strings.HasPrefix(path, "projects/") && !strings.HasPrefix(path, "https://") {
		path = "projects/" + Project + "/" + path
	}
	data, err := b.Sim.Do(method, path, body)
	if err != nil {
		b.t.Fatalf("%s %s: %v", method, path, err)
	}
	var reply map[string]any
	b.check(json.Unmarshal(data, &reply))
	return reply
}
