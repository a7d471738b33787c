package runbook

import (
	"slices"
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/value"
	"gcedrift/internal/ops/gcloud"
	"gcedrift/internal/resource/schema"
)

// disk is a zonal disk of the VM, which is copied through a snapshot.
type disk struct {
	id, to string
	api    value.Value
	// flags and policies are for disks create.
	flags, policies []string
}

// A snapshot brings a disk's licences and guest features along.
func (m *mover) readDisks() {
	var localSSDs []string
	for _, attached := range m.vm.Attr("disks").Items() {
		id := cloud.Relative(attached.Attr("source").Text())
		api, name := m.cloud.Get(id), "disk "+cloud.Name(id)
		others := slices.DeleteFunc(api.Attr("users").MapStrings(cloud.Relative).Texts(), func(user string) bool { return user == m.from })
		switch {
		case attached.Attr("type").Text() == "SCRATCH":
			localSSDs = append(localSSDs, attached.Attr("deviceName").Text())
		case api.IsNull():
			m.refuse(diag.CloudUnread, name+" was not among the objects that were read", "add its project with --project")
		case cloud.ParseID(id).Scope == "regions":
			m.readRegionalDisk(name, api)
		case len(others) > 0:
			m.refuse(diag.InUse, name+" is shared with VM "+cloud.Name(others[0])+", and cannot move without it",
				"detach it from one of the two first")
		default:
			m.readZonalDisk(id, api)
		}
	}
	if localSSDs == nil {
		return
	}
	m.warn(diag.LocalSSD, "The data on local SSD %s cannot move, and is lost when the VM stops. The new VM gets blank ones.",
		strings.Join(localSSDs, ", "))
	if !m.DiscardLocalSSD {
		m.refuse(diag.LocalSSD, "the data on its local SSDs would be lost",
			"copy what you need to a persistent disk, and add --discard-local-ssd")
	}
}

func (m *mover) readRegionalDisk(name string, api value.Value) {
	if !slices.Contains(api.Attr("replicaZones").MapStrings(cloud.Name).Texts(), m.Zone) {
		m.refuse(diag.CannotMove, "regional "+name+" has no replica in "+m.Zone, "choose its other zone, or detach it first")
	}
	m.deleteFirst = "it holds the regional " + name
}

func (m *mover) readZonalDisk(id string, api value.Value) {
	name := "disk " + cloud.Name(id)
	if !api.Get("diskEncryptionKey.sha256").IsEmpty() {
		m.refuse(diag.Secret, name+" is encrypted with a key that you supply, which is never printed",
			"move the VM by hand with --csek-key-file, and run gcedrift adopt")
		return
	}
	if size := api.Attr("physicalBlockSizeBytes").Text(); size != "" && size != "4096" {
		m.refuse(diag.CannotMove, name+" has a block size that gcloud cannot set", "detach it first")
	}
	if strings.Contains(api.Get("diskEncryptionKey.kmsKeyName").Text(), "/locations/"+cloud.ParseID(id).Region()+"/") {
		m.requireRegion("the encryption key of " + name)
	}
	m.moved[id] = m.relocated(id)
	m.disks = append(m.disks, disk{
		id: id, to: m.moved[id], api: api,
		flags: m.flagsOf(name, api, copyFlags(schema.Disk), ""), policies: m.policyFlags(api.Attr("resourcePolicies").Texts(), true),
	})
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

// snapshotOf is the id of the snapshot through which a disk is copied.
func (m *mover) snapshotOf(index int) string {
	const maxName = 63
	disk := cloud.ParseID(m.disks[index].id)
	suffix := "-move-" + m.id
	if len(disk.Name)+len(suffix) > maxName {
		suffix += "-" + value.Int(int64(index)).Text()
	}
	name := disk.Name[:min(len(disk.Name), maxName-len(suffix))] + suffix
	return cloud.ID{Project: disk.Project, Scope: "global", Collection: "snapshots", Name: name}.String()
}
