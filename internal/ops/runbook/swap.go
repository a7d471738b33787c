package runbook

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gcedrift/internal/drift"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/shell"
	"gcedrift/internal/model/value"
	"gcedrift/internal/ops/gcloud"
	"gcedrift/internal/resource/schema"
)

// Swap asks for a disk to be replaced by a copy of another type, or in two zones, or both.
type Swap struct {
	// Address is a disk's, or a VM's for its boot disk.
	Address addr.Instance
	Type    string
	Zones   []string
}

type swapper struct {
	subject
	wish Swap
	disk disk
	// vmID is "" if no VM holds the disk.
	vmID string
	vm   value.Value
	slot Slot
}

var diskTypeName = regexp.MustCompile(`^(pd|hyperdisk)-[a-z][-a-z]*$`)

// PlanSwap works out the replacement of a disk. An error is a bad request; a disk that cannot be replaced gives a runbook with refusals.
func PlanSwap(request Request, swap Swap) (*Runbook, error) {
	p, err := newPlanner(request, "swap")
	if err != nil {
		return nil, err
	}
	s := &swapper{subject: subject{planner: p, Address: swap.Address}, wish: swap}
	from, err := s.choose()
	if err != nil {
		return nil, err
	}
	r := &Runbook{Command: "disk", Title: s.title()}
	s.disk.From, s.disk.api = from, s.cloud.Get(from)
	if s.disk.api.IsNull() {
		s.refuseAbsence("disk", from)
	} else if err := s.describeCopy(); err != nil {
		return nil, err
	} else {
		s.plan(r)
	}
	r.Order = []Turn{turnOf(s.Address, from, s.disk.To, []disk{s.disk}, isRunning(s.vm))}
	return p.conclude(r), nil
}

// choose gives the id of the disk.
func (s *swapper) choose() (string, error) {
	for _, zone := range s.wish.Zones {
		if err := checkZone("--to-regional", zone); err != nil {
			return "", err
		}
	}
	switch resource, zones := s.Analysis.Resource(s.Address), s.wish.Zones; {
	case s.wish.Type != "" && !diskTypeName.MatchString(s.wish.Type):
		return "", fmt.Errorf("--to-type %s: not the name of a disk type, such as pd-ssd", s.wish.Type)
	case zones != nil && (len(zones) != 2 || zones[0] == zones[1] || cloud.RegionOf(zones[0]) != cloud.RegionOf(zones[1])):
		return "", errors.New("--to-regional takes two zones of one region, such as us-central1-a,us-central1-b")
	case resource == nil || !isDiskOrVM(resource):
		return "", fmt.Errorf("%s is not the address of a disk or a VM in this root%s", s.Address, s.suggestion(s.Address, isDiskOrVM))
	case resource.Entry == nil || resource.Instance == nil:
		return "", fmt.Errorf("%s must be both configured and applied before its disk is replaced", s.Address)
	case isDisk(resource):
		return resource.ID, nil
	case !resource.Object().API.Get("disks.0.boot").True():
		return "", fmt.Errorf("%s is gone or has no boot disk; if a swap is under way, run its script again", s.Address)
	default:
		return slotsOf(resource.Object().API)[0].Disk, nil
	}
}

func (s *swapper) title() string {
	what, kind := s.Address.String(), strings.TrimSpace(s.wish.Type+" copy")
	if isVM(s.Analysis.Resource(s.Address)) {
		what = "the boot disk of " + what
	}
	if s.wish.Zones != nil {
		kind = "regional " + kind
	}
	return "replace " + what + " by a " + kind
}

func (s *swapper) newType() string { return cloud.Name(s.disk.wanted.Attr("type").Text()) }

// describeCopy keeps the name where the copy is in another place, and else ends it in the new type.
func (s *swapper) describeCopy() error {
	d, to := &s.disk, cloud.ParseID(s.disk.From)
	oldType := cloud.Name(d.api.Attr("type").Text())
	newType := cmp.Or(s.wish.Type, oldType)
	d.wanted = d.api
	switch zones := s.wish.Zones; {
	case zones != nil && to.Scope == "regions":
		return fmt.Errorf("disk %s is regional already", to.Name)
	case zones != nil && !slices.Contains(zones, to.Place):
		return fmt.Errorf("--to-regional must name %s, where disk %s is", to.Place, to.Name)
	case zones != nil:
		var links []value.Value
		for _, zone := range zones {
			links = append(links, value.String(cloud.Link("projects/"+to.Project+"/zones/"+zone)))
		}
		to.Scope, to.Place, d.wanted = "regions", to.Region(), d.wanted.With("replicaZones", value.List(links...))
	case newType == oldType:
		return fmt.Errorf("disk %s has the type %s already", to.Name, newType)
	default:
		suffix := func(diskType string) string { return "-" + strings.TrimPrefix(diskType, "pd-") }
		name := strings.TrimSuffix(to.Name, suffix(oldType))
		to.Name = name[:min(len(name), max(1, maxName-len(suffix(newType))))] + suffix(newType)
	}
	d.To = to.String()
	to.Collection, to.Name = "diskTypes", newType
	d.wanted = d.wanted.With("type", value.String(cloud.Link(to.String())))
	for _, performance := range []string{"provisionedIops", "provisionedThroughput"} {
		if newType != oldType && d.api.Attr(performance).Int() > 0 {
			d.wanted = d.wanted.With(performance, value.Null)
			s.warn(diag.DiffersAfterMove, "The disk's %s goes with its type. The copy gets what is usual for %s.", performance, newType)
		}
	}
	return nil
}

func (s *swapper) plan(r *Runbook) {
	d, ok := s.copyOf(s.disk.From, s.disk.To, s.disk.api, s.disk.wanted)
	if !ok {
		return
	}
	s.disk = d
	s.disk.policies = policyFlags(d.api.Attr("resourcePolicies").Texts())
	s.checkFree(d.From, d.To)
	s.checkType()
	s.readVM()
	s.findFollowers(s.vmID)
	s.checkBindings()
	s.checkDrift(s.followsFromEdit)
	s.checkOtherDisks()
	words := slices.Concat([]string{d.From, d.To, s.vmID, s.slot.Device}, d.flags, s.disk.policies)
	s.checkPrintable(words)
	s.id = digest("%q %s %s %s %v %t", words, s.Tools.Lineage, d.Number, s.vm.Attr("id").Text(), s.slot, isRunning(s.vm))
	s.disk.nameSnapshots("swap", s.id, 0, s.vmID != "")
	s.needCopy(s.disk)
	s.compareQuotas()
	if len(s.refusals) == 0 {
		s.rehearse(s.simulate())
	}
	if len(s.refusals) > 0 {
		return
	}
	r.Downtime, r.Steps, r.Afterwards, r.Rollback = "None: no running VM holds the disk.", s.steps(), s.afterwards(), s.rollback()
	if isRunning(s.vm) {
		r.Downtime = "VM " + cloud.Name(s.vmID) + " is down from its stop until it has booted with the copy. " + estimateNote
	}
	job := Job{Address: s.Address.String(), Disks: []Copy{s.disk.Copy}}
	if s.vmID != "" {
		job.VM = machineOf(s.vmID, s.vmID, s.vm)
		job.VM.Slots, job.VM.Firsts = []Slot{s.slot}, []string{s.disk.First}
	}
	r.manifest = Manifest{KeepsOriginals: true, Jobs: []Job{job}}
}

var regionalTypes = []string{"pd-standard", "pd-balanced", "pd-ssd", "hyperdisk-balanced-high-availability"}

func (s *swapper) checkType() {
	const leastStandardGB = 200
	switch newType := s.newType(); {
	case cloud.ParseID(s.disk.To).Scope != "regions":
	case !slices.Contains(regionalTypes, newType):
		s.refuse(diag.CannotMove, "a regional disk cannot have the type "+newType, "give --to-type one of "+strings.Join(regionalTypes, ", "))
	case newType == "pd-standard" && s.disk.api.Attr("sizeGb").Int() < leastStandardGB:
		s.refuse(diag.CannotMove, fmt.Sprintf("a regional pd-standard disk has at least %d GB", leastStandardGB),
			"give --to-type pd-balanced, or grow the disk first")
	}
}

func (s *swapper) readVM() {
	users := usersOf(s.disk.api)
	if len(users) == 0 {
		return
	}
	if s.vmID, s.vm = users[0], s.cloud.Get(users[0]); len(users) > 1 {
		s.refuse(diag.InUse, "the disk is shared by VM "+cloud.Name(users[0])+" and VM "+cloud.Name(users[1]), "detach it from all but one first")
	}
	if cloud.ParseID(s.vmID).Project != cloud.ParseID(s.disk.From).Project {
		s.refuse(diag.CannotMove, "the disk is held by "+s.vmID+", in another project", "detach it first")
		return
	}
	s.slot = slotOf(slotsOf(s.vm), s.disk.From)
	s.checkSettled(s.vmID)
	s.checkUnmanaged(s.vm)
	s.checkLocalSSDs(s.vm)
	s.checkOwn(s.vmID)
	for _, nic := range s.vm.Attr("networkInterfaces").Items() {
		if ip := nic.Get("accessConfigs.0.natIP").Text(); ip != "" && gcloud.Reservation(s.cloud, s.vmID, ip) == "" {
			s.warn(diag.DiffersAfterMove, "The external address %s is ephemeral, and is lost when the VM stops. To keep it, reserve it first.", ip)
		}
	}
	if oldType := cloud.Name(s.disk.api.Attr("type").Text()); diskMetrics[oldType] == "" || diskMetrics[s.newType()] == "" || s.wish.Zones != nil {
		s.warn(diag.DiffersAfterMove, "Not every machine type takes every disk. Check first that %s takes this one, or the VM stays down until "+
			"you roll back.", cloud.Name(s.vm.Attr("machineType").Text()))
	}
}

// followsFromEdit holds where the plan does no more than an edit that gives the disk its new type asks for.
func (s *swapper) followsFromEdit(f *drift.Finding) bool {
	isTheEdit := func(d drift.Difference) bool {
		isOfDisk := f.ID == s.disk.From || (s.slot.Boot && strings.HasPrefix(d.Path.String(), "boot_disk"))
		return isOfDisk && d.Origin == drift.Edit && d.Field.Name == "type" && cloud.Name(d.Config.Text()) == s.newType()
	}
	s.isEdited = s.isEdited || slices.ContainsFunc(f.Differences(), isTheEdit)
	return len(f.Differences()) > 0 && f.Entry != nil && !f.Entry.Tainted && !slices.ContainsFunc(f.Differences(), func(d drift.Difference) bool {
		return !isTheEdit(d) && (d.Origin != drift.Upstream || d.HidesDrift || f.Type.Role == schema.Disk)
	})
}

// checkOtherDisks finds the VM's other disks that the plan replaces, as it does when one edit gives several a new type.
func (s *swapper) checkOtherDisks() {
	for _, slot := range slotsOf(s.vm) {
		if other := s.Analysis.Owner(slot.Disk); other != nil && slot != s.slot && other.Action.Destroys() {
			s.refuse(diag.PlanNotEmpty, "the plan also replaces "+other.Addr.String()+", which the same VM holds",
				"do not apply: take the edit back, and swap one disk after the other; each runbook writes the new type itself")
		}
	}
}

func (s *swapper) steps() []gcloud.Step {
	arguments, diskType := shell.Command{"runbook", "disk", s.Address.String()}, cloud.ParseID(s.disk.wanted.Attr("type").Text())
	if s.wish.Type != "" {
		arguments = append(arguments, "--to-type", s.wish.Type)
	}
	if s.wish.Zones != nil {
		arguments = append(arguments, "--to-regional", strings.Join(s.wish.Zones, ","))
	}
	var offered []shell.Command
	for _, zone := range append(replicaZones(s.disk.wanted), diskType.Place) {
		if diskType.Scope, diskType.Place = "zones", zone; zoneName.MatchString(zone) {
			offered = append(offered, gcloud.On(diskType.String(), "describe", "--format=none"))
		}
	}
	steps, copying := []gcloud.Step{s.check(arguments, offered...)}, copySteps("Create the copy", s.disk)
	if s.vmID == "" {
		copying[0].Lines = append([]gcloud.Line{review(s.Address.String())}, copying[0].Lines...)
		return slices.Concat(steps, copying, s.adopt())
	}
	address, attaching := s.Address.String(), attach.of(s.vmID, s.slot.Device)
	stopping := gcloud.Step{
		Title: "Stop the VM", Lines: append(onlyIf(attaching, review(address)), ifDue(stop.of(s.vmID), s.stopCommand(s.vmID))),
	}
	// Once the disk is detached nothing can write to it, so the second look is the last word.
	swapping := gcloud.Step{Title: "Swap the disks", Notes: []string{freshNote}, Lines: onlyIf(attaching,
		confirm(address), ifDue(detach.of(s.vmID, s.slot.Device), detachDisk(s.vmID, s.slot)),
		confirm(address), gcloud.Run(attachDisk(s.vmID, s.slot, s.disk.To)),
	)}
	if s.slot.AutoDelete {
		swapping.Lines = append(swapping.Lines, ifDue(autoDelete.of(s.vmID, s.slot.Device), setAutoDelete(s.vmID, s.slot, true)))
	}
	starting := gcloud.Step{Title: "Start the VM"}
	if isRunning(s.vm) {
		starting.Lines = []gcloud.Line{ifDue(start.of(s.vmID), gcloud.On(s.vmID, "start"))}
	}
	steps = append(steps, firstSnapshotStep(s.Address, s.disk.Copy), stopping)
	return slices.Concat(steps, copying, []gcloud.Step{swapping, starting}, s.adopt())
}

func (s *swapper) afterwards() []gcloud.Step {
	step := gcloud.Step{
		Title: "Commit the edits, and delete the old disk and the snapshots",
		Notes: []string{
			"An empty plan does not show that the guest works, so keep them until you have seen that it does.",
			"IAM bindings and resource tags that were set on the disk are not copied.",
		},
	}
	for _, id := range []string{s.disk.From, s.disk.First, s.disk.Snapshot} {
		if id != "" {
			step.Lines = append(step.Lines, gcloud.Run(gcloud.On(id, "delete")))
		}
	}
	return []gcloud.Step{step}
}

func (s *swapper) rollback() []gcloud.Step {
	back := gcloud.Step{Title: "Give the VM its old disk", Notes: []string{"Never once the old disk is deleted.", skipsNote}}
	copies := gcloud.Step{Title: "Remove the copies", Notes: []string{lostNote}, Lines: discardCopies(s.disk)}
	if s.vmID != "" {
		hasOld := holds(s.vmID, s.slot, s.disk.From)
		back.Lines = []gcloud.Line{
			hasOld.Or(s.stopCommand(s.vmID)), holds(s.vmID, s.slot, s.disk.To).Not().Or(detachDisk(s.vmID, s.slot)),
			hasOld.Or(attachDisk(s.vmID, s.slot, s.disk.From)),
		}
		if s.slot.AutoDelete {
			back.Lines = append(back.Lines, gcloud.Run(setAutoDelete(s.vmID, s.slot, true)))
		}
		if isRunning(s.vm) {
			back.Lines = append(back.Lines, gcloud.Run(gcloud.On(s.vmID, "start")))
		}
		copies.Lines = append(copies.Lines, deleteIfMade(s.disk.First))
	}
	return []gcloud.Step{takeBackAdoption(), back, copies, s.forget()}
}
