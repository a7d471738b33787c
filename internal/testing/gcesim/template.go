package gcesim

import (
	"fmt"
	"path"
	"strings"
)

func templateKind() *kind {
	return &kind{
		singular: "instanceTemplate", scopes: []string{"regions", global},
		usedBy: []string{"instanceGroupManagers"},
		create: createTemplate,
	}
}

// createTemplate fills in less than an instance gets: types and images stay as written.
func createTemplate(t *tx, r ref, d doc) {
	p := d.ensure("properties")
	t.require(p.has("machineType") && p.has("disks") && p.has("networkInterfaces"), "A template needs a machine type, a disk and a network interface.")
	t.checkLabels(p.child("labels"))
	t.settleScheduling(p.ensure("scheduling"))
	t.setMetadata(p.ensure("metadata"), p.child("metadata"))
	for i, disk := range p.children("disks") {
		disk.merge(doc{"kind": "compute#attachedDisk", "index": i})
		disk.defaults(doc{"type": "PERSISTENT", "mode": "READ_WRITE", "boot": false, "deviceName": fmt.Sprintf("persistent-disk-%d", i)})
		if params := disk.child("initializeParams"); strings.HasPrefix(params.str("sourceImage"), "http") {
			_, rest, _ := strings.Cut(params.str("sourceImage"), "/projects/")
			params["sourceImage"] = linkPrefix + "projects/" + rest
		}
	}
	for i, nic := range p.children("networkInterfaces") {
		nic.merge(doc{"kind": "compute#networkInterface", "name": fmt.Sprintf("nic%d", i)})
		t.link(nic, "network", r.inGlobal(), "networks")
		t.link(nic, "subnetwork", r, "subnetworks")
		for _, access := range nic.children("accessConfigs") {
			access.defaults(doc{"kind": "compute#accessConfig", "name": "external-nat", "type": "ONE_TO_ONE_NAT", "networkTier": "PREMIUM"})
		}
	}
	t.claim(r, idClaim(d.str("id")))
}

func idClaim(id string) string { return "id " + id }

// byID turns a reference that gives a template's numeric id into one that gives its name.
func (t *tx) byID(r ref) ref {
	if named, ok := t.store.claims[idClaim(r.name)]; ok && named.sibling(named.collection, r.name) == r {
		return named
	}
	return r
}

// instanceFromTemplate returns the body of an insert.
func (t *tx) instanceFromTemplate(template ref) doc {
	body := t.view(t.byID(template)).child("properties").clone()
	body["machineType"] = path.Base(body.str("machineType"))
	return body
}
