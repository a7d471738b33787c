package gcesim

import (
	"path"
	"strings"
	"time"
)

// stockImages are the public families. The name gets a date appended.
var stockImages = []struct{ project, family, name, architecture string }{
	{"debian-cloud", "debian-11", "debian-11-bullseye-v", "X86_64"},
	{"debian-cloud", "debian-12", "debian-12-bookworm-v", "X86_64"},
	{"debian-cloud", "debian-12-arm64", "debian-12-bookworm-arm64-v", "ARM64"},
	{"debian-cloud", "debian-13", "debian-13-trixie-v", "X86_64"},
	{"ubuntu-os-cloud", "ubuntu-2004-lts", "ubuntu-2004-focal-v", "X86_64"},
	{"ubuntu-os-cloud", "ubuntu-2204-lts", "ubuntu-2204-jammy-v", "X86_64"},
	{"ubuntu-os-cloud", "ubuntu-2404-lts-amd64", "ubuntu-2404-noble-amd64-v", "X86_64"},
	{"cos-cloud", "cos-stable", "cos-stable-121-18867-", "X86_64"},
	{"cos-cloud", "cos-117-lts", "cos-117-18613-", "X86_64"},
	{"rocky-linux-cloud", "rocky-linux-9", "rocky-linux-9-v", "X86_64"},
}

func isImageProject(project string) bool {
	for _, stock := range stockImages {
		if stock.project == project {
			return true
		}
	}
	return false
}

func (s *Sim) publishStockImages() {
	for _, stock := range stockImages {
		s.PublishImage(stock.project, stock.family)
	}
}

// PublishImage adds a newer image to a family, such as debian-12 of
// debian-cloud, and returns its link. Public images are named for a date: the
// first for 2025-01-01, and each later one for the next month.
func (s *Sim) PublishImage(project, family string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ensureProject(project)
	name, architecture := family+"-v", "X86_64"
	for _, stock := range stockImages {
		if stock.project == project && stock.family == family {
			name, architecture = stock.name, stock.architecture
		}
	}
	t := s.begin()
	r := ref{project, global, "images", ""}
	for date := time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC); r.name == "" || t.exists(r); date = date.AddDate(0, 1, 0) {
		r.name = name + date.Format("20060102")
	}
	t.insert(r, doc{
		"family": family, "architecture": architecture, "rawDisk": doc{"containerType": "TAR"},
		"licenses":        []any{r.sibling("licenses", family).link()},
		"guestOsFeatures": []any{doc{"type": "UEFI_COMPATIBLE"}, doc{"type": "VIRTIO_SCSI_MULTIQUEUE"}, doc{"type": "GVNIC"}},
	})
	t.commit()
	return r.link()
}

// latestInFamily returns the newest image of a family that is not deprecated.
func (t *tx) latestInFamily(project, family string) ref {
	var latest *record
	for _, rec := range t.store.sorted(ref{project, global, "images", ""}) {
		if len(rec.claims) > 0 && rec.claims[0] == familyClaim(project, family) && (latest == nil || rec.created > latest.created) {
			latest = rec
		}
	}
	if latest == nil {
		return ref{project, global, "images", "family/" + family}
	}
	return latest.ref
}

func familyClaim(project, family string) string { return "family " + project + "/" + family }

func (t *tx) resolveImage(base ref, text string) ref {
	r := base.inGlobal().resolve("images", text)
	if parent := path.Base(path.Dir(text)); parent == "family" || parent == "imageFamilyViews" {
		return t.latestInFamily(r.project, r.name)
	}
	return r
}

func imageKind() *kind {
	return &kind{
		singular: "image", scopes: []string{global}, labelled: true, iam: true,
		patchable: []string{"description", "family"},
		create:    createImage,
		remove:    func(t *tx, r ref, _ doc) { t.forgetSource(r, "sourceImage") },
		seal: func(r ref, d doc) []string {
			if state := d.child("deprecated").str("state"); state != "" && state != "ACTIVE" {
				return nil
			}
			return []string{familyClaim(r.project, d.str("family"))}
		},
		verbs: map[string]verb{"deprecate": func(_ *tx, c *call, d doc) { d["deprecated"] = c.body }},
	}
}

func createImage(t *tx, r ref, d doc) {
	size := t.inheritSource(r, d)
	t.require(size > 0 || d.has("rawDisk"), "An image needs a source disk, image, snapshot or file.")
	d.child("rawDisk").drop("source", "sha1Checksum")
	if size == 0 {
		size = 10
	}
	d.defaults(doc{"diskSizeGb": size, "storageLocations": []any{"us"}, "sourceType": "RAW"})
	d["status"], d["archiveSizeBytes"] = "READY", size<<27
	digestKey(d.child("imageEncryptionKey"))
}

// inheritSource completes the lineage of a disk, snapshot or image, and returns
// the size of its source, or 0 if it has none.
func (t *tx) inheritSource(r ref, d doc) (sizeGB int) {
	sources := map[string]ref{}
	if d.has("sourceImage") {
		sources["sourceImage"] = t.resolveImage(r, d.str("sourceImage"))
	}
	if d.has("sourceSnapshot") {
		sources["sourceSnapshot"] = r.inGlobal().resolve("snapshots", d.str("sourceSnapshot"))
	}
	if d.has("sourceDisk") {
		sources["sourceDisk"] = r.resolve("disks", d.str("sourceDisk"))
	}
	if d.has("sourceInstantSnapshot") {
		sources["sourceInstantSnapshot"] = r.resolve("instantSnapshots", d.str("sourceInstantSnapshot"))
	}
	t.require(len(sources) < 2, "'%s' may have only one source.", r)
	for i, license := range d.strings("licenses") {
		d.list("licenses")[i] = r.inGlobal().resolve("licenses", license).link()
	}
	for field, from := range sources {
		source := t.view(from)
		d[field], d[field+"Id"] = from.link(), source["id"]
		d.defaults(doc{"licenses": source["licenses"], "guestOsFeatures": source["guestOsFeatures"], "architecture": source["architecture"]})
		digestKey(d.child(field + "EncryptionKey"))
		sizeGB = max(source.num("sizeGb"), source.num("diskSizeGb"))
	}
	return sizeGB
}

// forgetSource clears the links that disks hold to a deleted source. Its id stays.
func (t *tx) forgetSource(source ref, field string) {
	for _, disk := range t.store.mentioning("disks", source) {
		t.edit(disk).drop(field)
	}
}

func snapshotKind() *kind {
	return &kind{
		singular: "snapshot", scopes: []string{global}, labelled: true, iam: true,
		create: createSnapshot,
		remove: func(t *tx, r ref, _ doc) {
			if t.sim.forgetSnapshots {
				t.forgetSource(r, "sourceSnapshot")
			}
		},
	}
}

func createSnapshot(t *tx, r ref, d doc) {
	t.require(d.has("sourceDisk") || d.has("sourceInstantSnapshot"), "Required field 'resource.sourceDisk' not specified")
	size := t.inheritSource(r, d)
	d.merge(doc{"status": "READY", "diskSizeGb": size, "storageBytes": size << 26, "storageBytesStatus": "UP_TO_DATE"})
	d.defaults(doc{"storageLocations": []any{multiRegion(parseLink(d.str("sourceDisk")))}})
	d.drop("guestFlush")
	digestKey(d.child("snapshotEncryptionKey"))
}

func multiRegion(r ref) string {
	switch continent, _, _ := strings.Cut(path.Base(r.scope), "-"); continent {
	case "europe", "africa", "me":
		return "eu"
	case "asia", "australia":
		return "asia"
	}
	return "us"
}
