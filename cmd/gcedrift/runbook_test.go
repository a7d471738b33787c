package main

import (
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/gce"
	"gcedrift/internal/resource/schema"
	"gcedrift/internal/testing/gcesim"
	"gcedrift/internal/testing/testbed"
)

// TestGcloudStories compares what revert and runbook print with golden files.
// An archive in testdata/gcloud holds a root and a story; see storyteller.act.
func TestGcloudStories(t *testing.T) {
	paths, _ := filepath.Glob("testdata/gcloud/*.txtar")
	if len(paths) == 0 {
		t.Fatal("no stories")
	}
	for _, path := range paths {
		path, _ = filepath.Abs(path)
		t.Run(filepath.Base(path), func(t *testing.T) {
			s := newStoryteller(t)
			archive, err := txtar.ParseFile(path)
			s.check(err)
			for _, file := range archive.Files {
				s.check(os.WriteFile(file.Name, file.Data, 0o644))
			}
			for line := range strings.Lines(string(archive.Comment)) {
				s.act(strings.TrimSpace(line))
			}
			testbed.Golden(t, strings.TrimSuffix(path, "txtar")+"golden", s.transcript())
		})
	}
}

type storyteller struct {
	t     *testing.T
	dir   string
	sim   *gcesim.Sim
	state []map[string]any
	out   strings.Builder
}

func newStoryteller(t *testing.T) *storyteller {
	s := &storyteller{t: t, sim: gcesim.New()}
	var err error
	s.dir, err = filepath.EvalSymlinks(t.TempDir())
	s.check(err)
	t.Chdir(s.dir)
	server := httptest.NewServer(s.sim)
	t.Cleanup(server.Close)
	for name, text := range map[string]string{
		"GOOGLE_COMPUTE_CUSTOM_ENDPOINT": server.URL + "/compute/v1/", "GOOGLE_OAUTH_ACCESS_TOKEN": "test-token",
		"GOOGLE_PROJECT": "p", "GOOGLE_REGION": "us-central1", "GOOGLE_ZONE": "us-central1-a",
	} {
		t.Setenv(name, text)
	}
	s.check(os.WriteFile(".terraform.lock.hcl", []byte("provider \"registry.terraform.io/hashicorp/google\" {\n  version = \"4.84.0\"\n}\n"), 0o644))
	return s
}

func (s *storyteller) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// act runs a line of a story. A/ and R/ are the zone and region of project p.
//
//	POST|PATCH|DELETE PATH [BODY]   call the API
//	vm NAME [FIELDS]                create a small VM, with these JSON fields too
//	rename NAME NEW                 stop a VM and rename it
//	record ADDRESS PATH [PRIOR]     put the object in the state as it is now
//	gcedrift ARGS, cat FILE         add to the transcript
func (s *storyteller) act(line string) {
	line = strings.NewReplacer("A/", "zones/us-central1-a/", "R/", "regions/us-central1/").Replace(line)
	words := append(strings.SplitN(line, " ", 3), "", "")
	switch words[0] {
	case "", "#":
	case "vm":
		fields, _ := value.FromJSON([]byte(words[2]))
		vm, _ := value.FromJSON([]byte(`{"machineType": "zones/us-central1-a/machineTypes/e2-small", "networkInterfaces": [{}],
			"disks": [{"boot": true, "autoDelete": true, "initializeParams": {"sourceImage": "projects/debian-cloud/global/images/family/debian-12"}}]}`))
		for name, field := range fields.With("name", value.String(words[1])).Attrs() {
			vm = vm.With(name, field)
		}
		s.act("POST A/instances " + vm.String())
	case "rename":
		s.act("POST A/instances/" + words[1] + "/stop")
		s.act(fmt.Sprintf(`POST A/instances/%s/setName {"currentName":%[1]q,"name":%q}`, words[1], words[2]))
	case "record":
		path, prior, _ := strings.Cut(words[2], " ")
		s.record(words[1], "projects/p/"+path, prior)
	case "gcedrift":
		fmt.Fprintln(&s.out, "$", line)
		fmt.Fprintf(&s.out, "[exit %d]\n\n", run(s.t.Context(), strings.Fields(line), nil, &s.out, &s.out))
	case "cat":
		text, err := os.ReadFile(words[1])
		s.check(err)
		fmt.Fprintf(&s.out, "$ %s\n%s\n", line, text)
	default:
		_, err := s.sim.Do(words[0], "projects/p/"+words[1], words[2])
		s.check(err)
	}
}

func (s *storyteller) record(text, id, prior string) {
	address, err := addr.Parse(text)
	s.check(err)
	live := &cloud.Index{}
	for _, object := range []string{id, strings.Replace(id, "/instances/", "/disks/", 1)} {
		data, err := s.sim.Do("GET", object, "")
		s.check(err)
		live.Add(cloud.CollectionOf(object), object, data)
	}
	version, err := schema.ParseVersion("4.84.0")
	s.check(err)
	known, _ := value.FromJSON([]byte(prior))
	t := gce.ForRelease(version).Type(address.Type)
	s.state = append(s.state, map[string]any{
		"mode": "managed", "type": address.Type, "name": address.Name, "provider": `provider["registry.terraform.io/hashicorp/google"]`,
		"instances": []map[string]any{{"attributes": t.Refresh(known, t.Find(id, live), live).JSON()}},
	})
	state, err := json.Marshal(map[string]any{"version": 4, "serial": 1, "lineage": "test", "resources": s.state})
	s.check(err)
	s.check(os.WriteFile("terraform.tfstate", state, 0o644))
}

var (
	numericID = regexp.MustCompile(`\b\d{15,}\b`)
	moveID    = regexp.MustCompile(`(-move-|moves/|--check |"id": ")[0-9a-f]{8}`)
)

func (s *storyteller) transcript() string {
	return moveID.ReplaceAllString(numericID.ReplaceAllString(strings.ReplaceAll(s.out.String(), s.dir, "DIR"), "VMID"), "${1}ID")
}
