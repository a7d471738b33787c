package runbook

import (
	"slices"
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/value"
	"gcedrift/internal/ops/gcloud"
)

func (m *mover) readDisks() {
	for _, slot := range slotsOf(m.vm) {
		api, name := m.cloud.Get(slot.Disk), "disk "+cloud.Name(slot.Disk)
		switch other := otherUser(api, m.from); {
		case api.IsNull():
			m.refuse(diag.CloudUnread, name+" was not among the objects that were read", "add its project with --project")
		case cloud.ParseID(slot.Disk).Scope == "regions":
			m.readRegionalDisk(name, api)
		case other != "":
			m.refuse(diag.InUse, name+" is shared with VM "+cloud.Name(other)+", and cannot move without it",
				"detach it from one of the two first")
		default:
			m.readZonalDisk(slot.Disk, api)
		}
	}
	m.checkLocalSSDs(m.vm)
}

func (m *mover) readRegionalDisk(name string, api value.Value) {
	if !slices.Contains(replicaZones(api), m.Zone) {
		m.refuse(diag.CannotMove, "regional "+name+" has no replica in "+m.Zone, "choose its other zone, or detach it first")
	}
	m.deleteFirst = "it holds the regional " + name
}

func (m *mover) readZonalDisk(id string, api value.Value) {
	if strings.Contains(api.Get("diskEncryptionKey.kmsKeyName").Text(), "/locations/"+cloud.ParseID(id).Region()+"/") {
		m.requireRegion("the encryption key of disk " + cloud.Name(id))
	}
	if d, ok := m.copyOf(id, m.relocated(id), api, api); ok {
		d.policies = m.placedPolicies(api.Attr("resourcePolicies").Texts())
		m.disks = append(m.disks, d)
	}
}

// attachmentFlags name disks without their zone, so they hold in either.
func (m *mover) attachmentFlags() (flags []string) {
	yesNo := map[bool]string{true: "yes", false: "no"}
	for _, attached := range m.vm.Attr("disks").Items() {
		keys := []string{"device-name=" + attached.Attr("deviceName").Text()}
		if bus := attached.Attr("interface").Text(); bus != "" {
			keys = append(keys, "interface="+bus)
		}
		if attached.Attr("type").Text() == "SCRATCH" {
			flags = append(flags, gcloud.List("--local-ssd", keys...))
			continue
		}
		source := cloud.ParseID(attached.Attr("source").Text())
		if source.Project != cloud.ParseID(m.from).Project {
			m.refuse(diag.CannotMove, "disk "+source.Name+" is in another project", "detach it first")
		}
		if source.Scope == "regions" {
			keys = append(keys, "scope=regional")
		}
		flags = append(flags, gcloud.List("--disk", slices.Concat([]string{"name=" + source.Name}, keys, []string{
			"mode=" + gcloud.Mode(attached.Attr("mode").Text()),
			"boot=" + yesNo[attached.Attr("boot").True()], "auto-delete=" + yesNo[attached.Attr("autoDelete").True()],
		})...))
	}
	return flags
}
