// Package given spells out the input of an analysis, for tests that need no API, not even a simulated one.
package given

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gcedrift/internal/drift"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/packed"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/gce"
	"gcedrift/internal/resource/schema"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/repo"
)

// Root is a configuration, its state and project p, under provider 4.84.
// Attributes and objects are the members of a JSON object, without its braces. There and in
// ids, A/ and B/ stand for two zones of the project, and G/ for its global objects.
type Root struct {
	Config string
	// State holds attributes by address, without google_compute_. The project, zone A and the block's name are defaults.
	State map[string]string
	// Live holds the API's objects by id. Each gets its name.
	Live map[string]string
	// Unread, if set, is a zone whose VMs and disks could not be listed.
	Unread string
}

var (
	long = strings.NewReplacer(
		"A/", "projects/p/zones/us-central1-a/", "B/", "projects/p/zones/us-central1-b/", "G/", "projects/p/global/")
	short = strings.NewReplacer(
		"projects/p/zones/us-central1-a/", "A/", "projects/p/zones/us-central1-b/", "B/", "projects/p/global/", "G/", "google_compute_", "")
)

// Short spells the ids and addresses in a text as a Root does.
func Short(text string) string { return short.Replace(text) }

// Input loads the configuration, and puts the rest beside it.
func (r Root) Input(t *testing.T) drift.Input {
	t.Helper()
	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, "main.tf"), []byte(r.Config), 0o644))
	loaded, err := config.Load(config.Options{Dir: dir, Environ: []string{}})
	check(t, err)
	version, err := schema.ParseVersion("4.84.0")
	check(t, err)
	release := drift.Release{Version: version, Catalog: gce.ForRelease(version)}
	return drift.Input{
		Config: loaded, State: r.entries(t), Cloud: r.index(t, release.Catalog), Google: release, GoogleBeta: release,
		Environment: schema.Place{Project: "p", Zone: "us-central1-a"},
	}
}

func (r Root) entries(t *testing.T) (entries []*drift.Entry) {
	for text, attributes := range r.State {
		address, err := addr.Parse("google_compute_" + text)
		check(t, err)
		attrs := parse(t, attributes)
		for name, fallback := range map[string]string{"project": "p", "zone": "us-central1-a", "name": address.Name} {
			attrs = attrs.With(name, value.String(cmp.Or(attrs.Attr(name).Text(), fallback)))
		}
		entries = append(entries, &drift.Entry{Addr: address, JSON: packed.Plain(attrs.JSON())})
	}
	return entries
}

func (r Root) index(t *testing.T, catalog gce.Catalog) *cloud.Index {
	var update cloud.Update
	for id, fields := range r.Live {
		id = long.Replace(id)
		object := parse(t, fields).With("name", value.String(cloud.Name(id)))
		update.Objects = append(update.Objects, cloud.Encoded{Collection: cloud.CollectionOf(id), ID: id, JSON: object.JSON()})
	}
	for _, collection := range catalog.Collections() {
		update.Read = append(update.Read, cloud.Scope{Project: "p", Collection: collection})
		if r.Unread != "" && (collection == "instances" || collection == "disks") {
			update.Gaps = append(update.Gaps, cloud.Scope{Project: "p", Collection: collection, Location: "zones/" + r.Unread})
		}
	}
	return cloud.New(nil).With(update)
}

func parse(t *testing.T, members string) value.Value {
	t.Helper()
	parsed, err := value.FromJSON([]byte("{" + long.Replace(members) + "}"))
	check(t, err)
	return parsed
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Others are the other readers of an analysed root's files.
func Others(analysis *drift.Analysis) *repo.Others {
	cfg := analysis.Input().Config
	return repo.Read(cfg.Dir).OthersThan(repo.Run{Config: cfg})
}
