// Package story sets up a root, its state and a simulated project from a few
// lines of text, for tests that need neither Terraform nor gcloud.
package story

import (
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gcedrift/internal/load/survey"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/gce"
	"gcedrift/internal/resource/schema"
	"gcedrift/internal/testing/gcesim"
)

const release = "4.84.0"

// Story is a root and its project. It sets the working directory and the environment, so its test cannot be parallel.
type Story struct {
	Dir string
	Sim *gcesim.Sim

	t     *testing.T
	state []map[string]any
}

// New starts a story with an empty project p, in a new working directory.
func New(t *testing.T) *Story {
	s := &Story{t: t, Sim: gcesim.New()}
	var err error
	s.Dir, err = filepath.EvalSymlinks(t.TempDir())
	s.check(err)
	t.Chdir(s.Dir)
	server := httptest.NewServer(s.Sim)
	t.Cleanup(server.Close)
	for name, text := range map[string]string{
		"GOOGLE_COMPUTE_CUSTOM_ENDPOINT": server.URL + "/compute/v1/", "GOOGLE_OAUTH_ACCESS_TOKEN": "test-token",
		"GOOGLE_PROJECT": "p", "GOOGLE_REGION": "us-central1", "GOOGLE_ZONE": "us-central1-a",
	} {
		t.Setenv(name, text)
	}
	s.Write(".terraform.lock.hcl", "provider \"registry.terraform.io/hashicorp/google\" {\n  version = \""+release+"\"\n}\n")
	return s
}

func (s *Story) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// Act runs a line. A/ and R/ are the zone and region of project p.
//
//	POST|PATCH|DELETE PATH [BODY]   call the API
//	vm NAME [FIELDS]                create a small VM, with these JSON fields too
//	rename NAME NEW                 stop a VM and rename it
//	record ADDRESS PATH [PRIOR]     put the object in the state as it is now
func (s *Story) Act(line string) {
	line = strings.NewReplacer("A/", "zones/us-central1-a/", "R/", "regions/us-central1/").Replace(strings.TrimSpace(line))
	words := append(strings.SplitN(line, " ", 3), "", "")
	switch words[0] {
	case "", "#":
	case "vm":
		fields, _ := value.FromJSON([]byte(words[2]))
		vm, _ := value.FromJSON([]byte(`{"machineType": "zones/us-central1-a/machineTypes/e2-small", "networkInterfaces": [{}],
			"disks": [{"boot": true, "autoDelete": true,
			"initializeParams": {"sourceImage": "projects/debian-cloud/global/images/family/debian-12"}}]}`))
		for name, field := range fields.With("name", value.String(words[1])).Attrs() {
			vm = vm.With(name, field)
		}
		s.Act("POST A/instances " + vm.String())
	case "rename":
		s.Act("POST A/instances/" + words[1] + "/stop")
		s.Act(fmt.Sprintf(`POST A/instances/%s/setName {"currentName":%[1]q,"name":%q}`, words[1], words[2]))
	case "record":
		path, prior, _ := strings.Cut(words[2], " ")
		s.record(words[1], "projects/p/"+path, prior)
	default:
		_, err := s.Sim.Do(words[0], "projects/p/"+words[1], words[2])
		s.check(err)
	}
}

func (s *Story) record(text, id, prior string) {
	address, err := addr.Parse(text)
	s.check(err)
	live := &cloud.Index{}
	for _, object := range []string{id, strings.Replace(id, "/instances/", "/disks/", 1)} {
		data, err := s.Sim.Do("GET", object, "")
		s.check(err)
		live = live.WithObject(cloud.CollectionOf(object), object, data)
	}
	version, err := schema.ParseVersion(release)
	s.check(err)
	known, _ := value.FromJSON([]byte(prior))
	t := gce.ForRelease(version).Type(address.Type)
	s.state = append(s.state, map[string]any{
		"mode": "managed", "type": address.Type, "name": address.Name, "provider": `provider["registry.terraform.io/hashicorp/google"]`,
		"instances": []map[string]any{{"attributes": t.Refresh(known, t.Find(id, live), live).JSON()}},
	})
	state, err := json.Marshal(map[string]any{"version": 4, "serial": 1, "lineage": "test", "resources": s.state})
	s.check(err)
	s.Write("terraform.tfstate", string(state))
}

// Write puts a file in the root.
func (s *Story) Write(name, text string) { s.check(os.WriteFile(name, []byte(text), 0o644)) }

// Survey runs the lines of a story on a configuration, and reads the outcome as revert and runbook do.
func Survey(t *testing.T, configuration, lines string) *survey.Survey {
	s := New(t)
	s.Write("main.tf", configuration)
	for line := range strings.Lines(lines) {
		s.Act(line)
	}
	return s.Read()
}

// Read surveys the root as it is now.
func (s *Story) Read() *survey.Survey {
	read, _, err := survey.One(s.t.Context(), survey.Inputs{Dirs: []string{"."}}, survey.Needs{Everything: true})
	s.check(err)
	if problems := read.Problems(); len(problems) > 0 {
		s.t.Fatal(problems)
	}
	return read
}

// VM is the block that goes with the line "vm NAME", with further arguments.
func VM(name string, arguments ...string) string {
	return fmt.Sprintf(`resource "google_compute_instance" %[1]q {
  name         = %[1]q
  machine_type = "e2-small"
  boot_disk {
    initialize_params { image = "debian-cloud/debian-12" }
  }
  network_interface { network = "default" }
  %s
}
`, name, strings.Join(arguments, "\n  "))
}
