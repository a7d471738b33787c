package backend

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func writeFiles(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o755)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func expect(t *testing.T, source Source, want string) {
	t.Helper()
	if data, origin, err := Read(t.Context(), source); err != nil || string(data) != want || origin == "" {
		t.Errorf("got %q from %q (%v), want %q", data, origin, err, want)
	}
}

func expectWorkspaces(t *testing.T, source Source, want ...string) {
	t.Helper()
	if names, err := Workspaces(t.Context(), source); err != nil || !slices.Equal(names, want) {
		t.Errorf("workspaces %v (%v), want %v", names, err, want)
	}
}

func TestLocalStateAndOverrides(t *testing.T) {
	dir := writeFiles(t, map[string]string{
		"terraform.tfstate": "plain", "terraform.tfstate.d/prod/terraform.tfstate": "prod", "terraform.tfstate.d/new/terraform.tfstate": "",
		"s/main.json": "moved", "w/qa/terraform.tfstate": "qa",
	})
	settings := map[string]string{"path": "s/main.json", "workspace_dir": "w"}
	expect(t, Source{Dir: dir}, "plain")
	expect(t, Source{Dir: dir, Workspace: "prod"}, "prod")
	expect(t, Source{Dir: dir, Type: "local", Settings: settings}, "moved")
	expect(t, Source{Dir: dir, Type: "local", Settings: settings, Workspace: "qa"}, "qa")
	expect(t, Source{Type: "s3", Override: "-", Stdin: strings.NewReader("piped")}, "piped")
	expect(t, Source{Type: "s3", Override: filepath.Join(dir, "s/main.json")}, "moved")
	expectWorkspaces(t, Source{Dir: dir}, "default", "prod")
	for _, source := range []Source{
		{Dir: dir, Workspace: "new"}, {Dir: dir, Workspace: "none"}, {Override: "-", Stdin: strings.NewReader("\n")},
	} {
		if _, _, err := Read(t.Context(), source); !errors.Is(err, ErrNoState) {
			t.Errorf("%+v: %v", source, err)
		}
	}
}

func TestOtherBackendsAndEncryptedStateGoThroughTerraform(t *testing.T) {
	dir := writeFiles(t, map[string]string{
		"tf":                "#!/bin/sh\n[ $1 = workspace ] && printf '  b\\n* a\\n\\n' || printf %s \"$1 $2 $TF_WORKSPACE\"",
		"terraform.tfstate": `{"encrypted_data":"x","encryption_version":"v0"}`,
	})
	source := Source{Dir: dir, Type: "http", Workspace: "a", TerraformBin: filepath.Join(dir, "tf")}
	expect(t, source, "state pull a")
	expectWorkspaces(t, source, "a", "b")
	source.Type, source.Workspace = "local", "default"
	expect(t, source, "state pull default")
}

func TestGCS(t *testing.T) {
	key := base64.StdEncoding.EncodeToString(make([]byte, 32))
	failures := 1
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		object, _ := strings.CutPrefix(r.URL.Path, "/storage/v1/b/bucket/o")
		switch {
		case r.Header.Get("Authorization") != "Bearer token":
			http.Error(w, "who?", http.StatusForbidden)
		case failures > 0:
			failures--
			http.Error(w, "later", http.StatusServiceUnavailable)
		case object == "" && r.FormValue("prefix") == "env/":
			fmt.Fprint(w, `{"items":[{"name":"env/prod.tfstate"},{"name":"env/prod.tflock"},{"name":"env/default.tfstate"}]}`)
		case object == "/env/prod.tfstate" && r.Header.Get("X-Goog-Encryption-Key") != key:
			http.Error(w, "resourceIsEncryptedWithCustomerEncryptionKey", http.StatusBadRequest)
		case object == "/env/prod.tfstate", object == "/env/default.tfstate":
			fmt.Fprint(w, object)
		default:
			http.NotFound(w, r)
		}
	}))
	defer server.Close()
	source := Source{
		Dir: writeFiles(t, map[string]string{"key": key + "\n"}), Type: "gcs",
		Settings: map[string]string{"bucket": "bucket", "prefix": "/env"},
		Environ:  []string{"GOOGLE_OAUTH_ACCESS_TOKEN=token", "GOOGLE_STORAGE_CUSTOM_ENDPOINT=" + server.URL + "/storage/v1/b"},
	}
	refused := func(want string) {
		t.Helper()
		if _, _, err := Read(t.Context(), source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v, want %q", err, want)
		}
	}
	expect(t, source, "/env/default.tfstate")
	expect(t, Source{Override: "gs://bucket/env/default.tfstate", Environ: source.Environ}, "/env/default.tfstate")
	expectWorkspaces(t, source, "default", "prod")
	source.Workspace = "none"
	refused(`no state for the workspace "none" in gs://bucket/env/none.tfstate`)
	source.Workspace = "prod"
	refused("check encryption_key")
	source.Settings["encryption_key"] = "key"
	expect(t, source, "/env/prod.tfstate")
	source.Settings["access_token"] = "other"
	refused("storage.objects.get")
}
