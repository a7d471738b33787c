package runbook

import (
	"slices"
	"strings"

	"gcedrift/internal/drift"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/shell"
	"gcedrift/internal/model/value"
	"gcedrift/internal/ops/gcloud"
)

// mover is the move of one VM with its disks, or of one detached disk.
type mover struct {
	subject
	Zone string
	// from and to are its ids, and vm is what the API says of a VM.
	from, to string
	vm       value.Value
	settings settings
	disks    []disk
	// groups and pools are the instance groups and target pools that it is in.
	groups []*group
	pools  []string
	// deleteFirst, if set, is why the old VM must go before the new one comes.
	deleteFirst string
	// id sums up all that its commands are made from.
	id string
}

func newMover(p *planner, resource *drift.Resource, zone string, isOneOfSeveral bool) *mover {
	m := &mover{subject: subject{planner: p, Address: resource.Addr}, Zone: zone, from: resource.ID}
	if isOneOfSeveral {
		m.lead = cloud.Name(m.from) + ": "
	}
	if m.hasVM() {
		m.vm = resource.Object().API
	}
	m.to = m.relocated(m.from)
	m.moved[m.from] = m.to
	return m
}

func (m *mover) hasVM() bool { return cloud.CollectionOf(m.from) == "instances" }

func (m *mover) isRunning() bool { return isRunning(m.vm) }

func isRunning(vm value.Value) bool { return vm.Attr("status").Text() == "RUNNING" }

func (m *mover) changesRegion() bool { return cloud.ParseID(m.from).Region() != cloud.RegionOf(m.Zone) }

// relocated is the id of a zonal or regional object's namesake at the new place.
func (m *mover) relocated(link string) string {
	id := cloud.ParseID(link)
	if id.Place = m.Zone; id.Scope == "regions" {
		id.Place = cloud.RegionOf(m.Zone)
	}
	return id.String()
}

// objects are the ids of what is copied.
func (m *mover) objects() (ids []string) {
	if m.hasVM() {
		ids = append(ids, m.from)
	}
	for _, d := range m.disks {
		ids = append(ids, d.From)
	}
	return ids
}

func (m *mover) read() {
	if m.hasVM() {
		m.readDisks()
		m.readSettings()
		m.checkVM()
	} else {
		m.readZonalDisk(m.from, m.cloud.Get(m.from))
	}
	for _, from := range m.objects() {
		m.checkFree(from, m.moved[from])
	}
	m.identify()
	for i := range m.disks {
		m.disks[i].nameSnapshots("move", m.id, i, m.hasVM())
		m.needCopy(m.disks[i])
	}
	m.checkSnapshots()
}

// identify must give what earlier releases gave, since their scripts check it.
func (m *mover) identify() {
	words := slices.Concat([]string{m.from, m.to, m.deleteFirst}, m.settings.flags, m.settings.placed, m.settings.policies)
	for _, d := range m.disks {
		words = slices.Concat(words, []string{d.From}, d.flags, d.policies)
	}
	m.checkPrintable(words)
	m.id = digest("%q %s %s %t", words, m.Tools.Lineage, m.cloud.Get(m.from).Attr("id").Text(), m.isRunning())
}

func (m *mover) checkVM() {
	m.checkUnmanaged(m.vm)
	if !m.vm.Get("disks.0.boot").True() {
		m.refuse(diag.BrokenObject, "the VM has no boot disk", settleFirst)
	}
	project := m.cloud.Get("projects/" + cloud.ParseID(m.from).Project)
	dns := metadataValue(m.vm.Attr("metadata"), "VmDnsSetting").Or(metadataValue(project.Attr("commonInstanceMetadata"), "VmDnsSetting")).
		Or(project.Attr("vmDnsSetting"))
	if setting := strings.ToLower(dns.Text()); strings.HasPrefix(setting, "global") || setting == "zonalpreferred" {
		m.deleteFirst = "with global DNS names, two VMs of a project cannot share a name"
	}
}

// checkSnapshots refuses to plan around a snapshot of an earlier attempt that lacks later
// writes. The scripts of earlier releases would use it, and ask this first, through --check.
func (m *mover) checkSnapshots() {
	var names []string
	var removals []shell.Command
	for _, d := range m.disks {
		if snapshot := m.cloud.Get(d.Snapshot); !snapshot.IsNull() && !isSnapshotOf(snapshot, d.api, writtenUntil(d.api, m.vm)) {
			names, removals = append(names, cloud.Name(d.Snapshot)), append(removals, gcloud.On(d.Snapshot, "delete", "--quiet"))
		}
	}
	if names != nil {
		reason := "an earlier attempt left snapshot " + strings.Join(names, ", ") + ", which is older than the VM's last run"
		m.refuseAt(m.Address, diag.EarlierAttempt, reason, diag.Advice{
			Text:     "run that attempt's script again, or delete what it left and plan the move again",
			Commands: append(removals, shell.Command{"rm", "-rf", m.Tools.Root + "/" + notesOf(m.id)}),
		})
	}
}

// firstSnapshots pairs each snapshot that is taken while the VM runs with its disk. They also show
// that the move has begun, so a VM that has only regional disks gets one of its boot disk.
func (m *mover) firstSnapshots() (copies []Copy) {
	for _, d := range m.disks {
		if d.First != "" {
			copies = append(copies, d.Copy)
		}
	}
	if m.hasVM() && copies == nil {
		boot := disk{Copy: Copy{From: cloud.Relative(m.vm.Get("disks.0.source").Text())}}
		boot.nameSnapshots("move", m.id, 0, true)
		copies = append(copies, boot.Copy)
	}
	return copies
}

func (m *mover) snapshots() (ids []string) {
	for _, c := range m.firstSnapshots() {
		ids = append(ids, c.First)
	}
	for _, d := range m.disks {
		ids = append(ids, d.Snapshot)
	}
	return ids
}

// template is the id of the instance template that holds the metadata while neither VM exists.
func (m *mover) template() string {
	if m.deleteFirst == "" {
		return ""
	}
	return globalNamed(m.from, "instanceTemplates", "-move-"+m.id, 0)
}

func (m *mover) job() Job {
	job := Job{Address: m.Address.String()}
	for _, d := range m.disks {
		job.Disks = append(job.Disks, d.Copy)
	}
	if !m.hasVM() {
		return job
	}
	job.VM = machineOf(m.from, m.to, m.vm)
	job.VM.Settings, job.VM.Extras, job.VM.Template, job.VM.Pools = vmDigest(m.vm), extrasOf(m.cloud, m.from), m.template(), m.pools
	for _, c := range m.firstSnapshots() {
		job.VM.Firsts = append(job.VM.Firsts, c.First)
	}
	for _, group := range m.groups {
		job.VM.Groups = append(job.VM.Groups, group.From)
	}
	return job
}

// titled tells the steps of one mover from another's.
func (m *mover) titled(steps ...gcloud.Step) []gcloud.Step {
	for i := range steps {
		steps[i].Title = m.lead + steps[i].Title
	}
	return steps
}
