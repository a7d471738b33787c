package gcesim

import (
	"crypto/sha256"
	"encoding/base64"
	"path"
	"strings"
)

const (
	blankDiskGB = 500
	maxDiskGB   = 65536
)

func diskKind() *kind {
	return &kind{
		singular: "disk", scopes: []string{"zones", "regions"}, labelled: true, iam: true,
		create: createDisk,
		remove: func(t *tx, r ref, d doc) {
			for _, user := range d.strings("users") {
				t.fail(inUse(r, parseLink(user)))
			}
			for _, snapshot := range t.store.mentioning("instantSnapshots", r) {
				t.delete(snapshot)
			}
		},
		verbs: map[string]verb{
			"resize": func(t *tx, c *call, d doc) { t.growDisk(d, c.body.num("sizeGb")) },
			"patch":  updateDisk,
			"createSnapshot": func(t *tx, c *call, _ doc) {
				c.body["sourceDisk"] = c.link()
				t.insert(c.inGlobal().sibling("snapshots", c.body.str("name")), c.body)
			},
			"addResourcePolicies":    addPolicies,
			"removeResourcePolicies": removePolicies,
		},
	}
}

func createDisk(t *tx, r ref, d doc) {
	sourceGB := t.inheritSource(r, d)
	if d.num("sizeGb") == 0 {
		d["sizeGb"] = sourceGB
		if sourceGB == 0 {
			d["sizeGb"] = blankDiskGB
		}
	}
	t.require(d.num("sizeGb") >= max(sourceGB, 1) && d.num("sizeGb") <= maxDiskGB,
		"Invalid value for field 'resource.sizeGb': '%s'. The size must lie between %d and %d GB.", d.str("sizeGb"), max(sourceGB, 1), maxDiskGB)
	if d.has("sourceDisk") && r.zonal() {
		t.require(parseLink(d.str("sourceDisk")).scope == r.scope, "A clone must be in the zone of its source disk.")
	}
	d.defaults(doc{"type": "pd-standard", "physicalBlockSizeBytes": "4096"})
	d["type"], d["status"] = t.catalogLink(r, "diskTypes", d.str("type")), "READY"
	d.defaults(provisioned[path.Base(d.str("type"))])
	if r.regional() {
		d["replicaZones"] = t.zoneLinks(r, d.strings("replicaZones"))
		t.require(len(d.list("replicaZones")) == 2, "A regional disk needs two replica zones.")
	}
	digestKey(d.child("diskEncryptionKey"))
	d.drop("sourceStorageObject")
	t.adoptPolicies(r, d)
}

// provisioned holds the default performance of the types that have a setting for it.
var provisioned = map[string]doc{
	"pd-extreme":           {"provisionedIops": "100000"},
	"hyperdisk-balanced":   {"provisionedIops": "3060", "provisionedThroughput": "155", "accessMode": "READ_WRITE_SINGLE"},
	"hyperdisk-extreme":    {"provisionedIops": "2500", "accessMode": "READ_WRITE_SINGLE"},
	"hyperdisk-throughput": {"provisionedThroughput": "180", "accessMode": "READ_WRITE_SINGLE"},
}

// digestKey replaces a customer's key with what the service shows of it.
func digestKey(key doc) {
	for _, field := range []string{"rawKey", "rsaEncryptedKey"} {
		if key.has(field) {
			raw, _ := base64.StdEncoding.DecodeString(key.str(field))
			sum := sha256.Sum256(raw)
			key["sha256"] = base64.StdEncoding.EncodeToString(sum[:])
			key.drop(field)
		}
	}
	if name := key.str("kmsKeyName"); name != "" && !strings.Contains(name, "/cryptoKeyVersions/") {
		key["kmsKeyName"] = name + "/cryptoKeyVersions/1"
	}
}

func (t *tx) growDisk(d doc, sizeGB int) {
	t.require(sizeGB > d.num("sizeGb") && sizeGB <= maxDiskGB,
		"Invalid value for field 'sizeGb': '%d'. New disk size '%d' GiB must be larger than existing size '%s' GiB, and at most %d.", sizeGB, sizeGB, d.str("sizeGb"), maxDiskGB)
	d["sizeGb"] = sizeGB
	for _, user := range d.strings("users") {
		if attached := t.edit(parseLink(user)).find("disks", "source", d.str("selfLink")); attached != nil {
			attached["diskSizeGb"] = sizeGB
		}
	}
}

func updateDisk(t *tx, c *call, d doc) {
	if size := c.body.num("sizeGb"); size != 0 && size != d.num("sizeGb") {
		t.growDisk(d, size)
	}
	for _, field := range []string{"provisionedIops", "provisionedThroughput", "accessMode"} {
		if c.body.has(field) {
			t.require(strings.HasPrefix(path.Base(d.str("type")), "hyperdisk"), "The field '%s' can be updated only on a Hyperdisk.", field)
			d[field] = c.body[field]
		}
	}
}
