package guard

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
)

var deletion = planOf([]entry{
	{address: `module.db["a"].google_compute_disk.data[0]`, actions: "delete", before: object("data")},
	{address: "disk.cache", actions: "delete", before: object("cache")},
}, nil)

func TestWhatIsNoPlanIsRefused(t *testing.T) {
	for input, says := range map[string]string{
		" \r\n":                     "it is empty",
		deletion[:len(deletion)/2]:  "cut short",
		deletion + deletion:         "more text follows",
		`{"format_version":"1.2",}`: "damaged at byte",
		`{"version":4,"lineage":"x","resources":[]}`:           "a state, not a plan",
		`{"format_version":"1.0","values":{"root_module":{}}}`: "a state, not a plan",
		`{"@level":"info","type":"version"}` + "\n{}":          "the log of `terraform plan -json`",
		`{"format_version":"1.0"}`:                             "not a plan",
		`{"format_version":"1.2","resource_changes":{}}`:       "not a plan",
		`{"format_version":"1.2","resource_changes":[{}]}`:     "lacks its address",
		`{"format_version":"2.0","planned_values":{}}`:         "upgrade gcedrift",
		"null": "not a plan",
		"[]":   "not a plan",
		"Terraform will perform the following actions":                                         "neither a saved plan nor JSON",
		"[command]/bin/terraform-bin show -json\n" + deletion:                                  "terraform_wrapper: false",
		strings.Repeat(`{"a":`, 20_000):                                                        "damaged",
		planOf(nil, nil, `"errored":true`):                                                     "planning failed",
		planOf([]entry{{address: "disk.data", actions: "shred", before: object("data")}}, nil): "guard does not know",
	} {
		if _, err := try(t, input, Inputs{}); err == nil || !strings.Contains(err.Error(), says) || !strings.HasPrefix(err.Error(), "standard input: ") {
			t.Errorf("%.60q: got %v, want %q", input, err, says)
		}
	}
}

func TestAPlanAsWindowsSavesIt(t *testing.T) {
	want := asJSON(judged(t, deletion, Inputs{}))
	crlf := strings.ReplaceAll(deletion+"\n", "\n", "\r\n")
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	for _, saved := range []string{"\ufeff" + crlf, wide} {
		if got := asJSON(judged(t, saved, Inputs{})); got != want {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}
}

func TestAllow(t *testing.T) {
	settings := writeFile(t, "rules.hcl", `
version = 1
allow {
  address  = "google_compute_disk.cache"
  pipeline = "rebuild"
  expires  = "2030-01-31"
  reason   = "Rebuilt weekly."
}`)
	late := time.Date(2030, 2, 1, 0, 0, 0, 0, time.UTC)
	for _, test := range []struct {
		inputs Inputs
		blocks int
		says   string
	}{
		{Inputs{Allow: []string{"module.db", "google_compute_disk.cache"}}, 0, `"verdict":"passed"`},
		{Inputs{Allow: []string{`module.db["a"].google_compute_disk.data`}}, 1, `"notes":[]`},
		{Inputs{Allow: []string{`module.db["a"].google_compute_disk.data[1]`}}, 2, "matches nothing"},
		{Inputs{Allow: []string{"google_compute_disk.cach"}}, 2, "--allow google_compute_disk.cach matches nothing"},
		{Inputs{Settings: settings, Pipeline: "rebuild"}, 1, `"allowed_by":"Rebuilt weekly."`},
		{Inputs{Settings: settings, Pipeline: "deploy"}, 2, `"verdict":"blocked"`},
		{Inputs{Settings: settings, Pipeline: "rebuild", Now: late}, 2, "expired on 2030-01-31"},
	} {
		if report := judged(t, deletion, test.inputs); report.Count(Block) != test.blocks || !strings.Contains(asJSON(report), test.says) {
			t.Errorf("%+v: want %d blocks and %s, got %s", test.inputs, test.blocks, test.says, asJSON(report))
		}
	}
	if _, err := try(t, deletion, Inputs{Allow: []string{"disk.data[a"}}); err == nil {
		t.Error("a malformed --allow was accepted")
	}
}

func TestSensitiveValuesAreMasked(t *testing.T) {
	report := judged(t, planOf([]entry{
		{
			address: "disk.data", actions: "delete create", before: object("q7z", `"size":987`), after: object("q7z", `"size":654`),
			inner: `"replace_paths":[["size"]],"before_sensitive":{"name":true},"after_sensitive":{"size":true}`,
		},
		{
			address: "instance.web", actions: "delete create",
			before: vm("web", `"description":"old-unmarked","metadata_startup_script":"use from-a-variable","metadata":{"ssh-keys":"login-key"}`),
			after:  vm("web", `"description":"new-marked","boot_disk":[{"disk_encryption_key_raw":"raw-key"}]`),
			inner: `"replace_paths":[["description"],["metadata_startup_script"],["metadata"],["boot_disk"],["boot_disk",0,"disk_encryption_key_raw"]],
				"after_sensitive":{"description":true}`,
		},
	}, nil, `"variables":{"token":{"value":"from-a-variable"}},"configuration":{"root_module":{"variables":{"token":{"sensitive":true}}}}`), Inputs{})
	if got := outline(report); got != "block disk-shrunk disk.data; warning vm-destroyed instance.web" || len(report.Findings[1].Attributes) != 5 {
		t.Fatal(asJSON(report))
	}
	for _, text := range []string{"q7z", "987", "654", "old-unmarked", "new-marked", "from-a-variable", "login-key", "raw-key"} {
		if strings.Contains(asJSON(report), text) {
			t.Errorf("%s is in %s", text, asJSON(report))
		}
	}
}

func TestLiveChecksSayWhetherTheyRan(t *testing.T) {
	// This is the API and the metadata server, and it refuses everything.
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) }))
	defer server.Close()
	for _, name := range []string{
		"GOOGLE_CREDENTIALS", "GOOGLE_CLOUD_KEYFILE_JSON", "GCLOUD_KEYFILE_JSON", "GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_OAUTH_ACCESS_TOKEN",
		"GOOGLE_IMPERSONATE_SERVICE_ACCOUNT", "GOOGLE_PROJECT", "GOOGLE_CLOUD_PROJECT", "GCLOUD_PROJECT", "CLOUDSDK_CORE_PROJECT",
	} {
		t.Setenv(name, "")
	}
	for _, name := range []string{"HOME", "APPDATA", "CLOUDSDK_CONFIG"} {
		t.Setenv(name, t.TempDir())
	}
	t.Setenv("GCE_METADATA_HOST", server.Listener.Addr().String())
	t.Setenv("GOOGLE_COMPUTE_CUSTOM_ENDPOINT", server.URL+"/compute/v1/")

	newVM := entry{address: "module.m[0].google_compute_instance.web", actions: "create", after: vm("web")}
	creation := planOf([]entry{newVM}, nil)
	aliased := planOf([]entry{newVM}, nil, `"configuration":{
		"provider_config":{"google.eu":{"expressions":{"access_token":{"constant_value":"a-token"}}}},
		"root_module":{"module_calls":{"m":{"module":{"resources":[{"address":"google_compute_instance.web","provider_config_key":"google.eu"}]}}}}}`)
	withSetting := func(name, expression string) string {
		return strings.Replace(aliased, `"access_token":{"constant_value":"a-token"}`, `"`+name+`":`+expression, 1)
	}
	keyFile, elsewhere := withSetting("credentials", "{}"), withSetting("universe_domain", `{"constant_value":"other.example"}`)
	unplaced := planOf([]entry{{address: "instance.web", actions: "create", after: `{"name":"web"}`, inner: `"after_unknown":{"project":true}`}}, nil)
	newProject := planOf([]entry{newVM, {address: "google_project.p", actions: "create", after: `{"project_id":"p"}`}}, nil)
	inventory := inventoryOf(t, nil)
	for name, test := range map[string]struct {
		plan, variable string
		inputs         Inputs
		status         Status
		says           string
	}{
		"no credentials":          {creation, "", Inputs{Live: LiveAuto}, Skipped, "no credentials"},
		"required":                {creation, "", Inputs{Live: LiveRequire}, Failed, "--live require"},
		"refused":                 {creation, "GOOGLE_OAUTH_ACCESS_TOKEN", Inputs{Live: LiveAuto}, Failed, "could not read"},
		"a missing key file":      {creation, "GOOGLE_APPLICATION_CREDENTIALS", Inputs{Live: LiveAuto}, Failed, "cannot sign in"},
		"a provider block":        {aliased, "", Inputs{Live: LiveAuto}, Failed, "could not read"},
		"a hidden key":            {keyFile, "", Inputs{Live: LiveAuto}, Skipped, "provider's credentials; set GCEDRIFT_ACCESS_TOKEN"},
		"a hidden key, refused":   {keyFile, "GOOGLE_OAUTH_ACCESS_TOKEN", Inputs{Live: LiveAuto}, Failed, "signed in as the environment"},
		"another universe":        {elsewhere, "GOOGLE_OAUTH_ACCESS_TOKEN", Inputs{Live: LiveAuto}, Skipped, "universe_domain"},
		"off":                     {creation, "GOOGLE_OAUTH_ACCESS_TOKEN", Inputs{Live: LiveOff}, Skipped, "--live off"},
		"nothing to look up":      {planOf(nil, nil), "", Inputs{Live: LiveRequire}, NotNeeded, ""},
		"a project yet to be":     {newProject, "GOOGLE_OAUTH_ACCESS_TOKEN", Inputs{Live: LiveAuto}, NotNeeded, ""},
		"an unknown project":      {unplaced, "", Inputs{Inventory: inventory}, Skipped, "give --project"},
		"a project given":         {unplaced, "", Inputs{Inventory: inventory, Projects: []string{"p"}}, Ran, "taken 1970-01-01"},
		"another one's inventory": {creation, "", Inputs{Inventory: inventory, Projects: []string{"q"}}, Failed, "does not hold project q"},
	} {
		t.Run(name, func(t *testing.T) {
			if test.variable != "" {
				t.Setenv(test.variable, "no-such-file")
			}
			report := judged(t, test.plan, test.inputs)
			if report.Checks[1].Status != test.status || !strings.Contains(asJSON(report), test.says) || (report.Verdict == Passed) == (test.status == Failed) {
				t.Errorf("want %s and %q, got %s", test.status, test.says, asJSON(report))
			}
		})
	}
}

func BenchmarkDestroyOf10000VMsAndDisks(b *testing.B) {
	const size = 10_000
	var changes []entry
	for i := range size {
		name := fmt.Sprint("data-", i)
		changes = append(changes,
			entry{address: fmt.Sprintf("instance.vm[%d]", i), actions: "delete", before: vm(fmt.Sprint("vm-", i), attached(name))},
			entry{address: fmt.Sprintf("disk.data[%d]", i), actions: "delete", before: object(name, `"size":10`)})
	}
	plan := planOf(changes, nil)
	for b.Loop() {
		if blocks := judged(b, plan, Inputs{}).Count(Block); blocks != size {
			b.Fatal(blocks, "blocks")
		}
	}
}
