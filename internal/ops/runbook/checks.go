package runbook

import (
	"regexp"
	"strings"

	"gcedrift/internal/drift"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

const settleFirst = "settle that first, with gcedrift adopt or gcedrift revert; or " + drift.ApplyLast

func (s subject) refuseAbsence(noun, id string) {
	s.refuse(diag.PlanNotEmpty, "the "+noun+" is not at "+id,
		"if a "+s.noun+" is under way, run its script again; otherwise gcedrift scan says where it is")
}

// checkSettled wants a VM that is running or stopped.
func (s subject) checkSettled(vm string) {
	switch status := s.cloud.Get(vm).Attr("status").Text(); status {
	case "RUNNING", "TERMINATED":
	case "":
		s.refuseAbsence("VM", vm)
	default:
		s.refuse(diag.InTransition, "the VM is "+status, "bring it to RUNNING or TERMINATED first")
	}
}

func (s subject) checkUnmanaged(vm value.Value) {
	if hasManager(vm) {
		s.refuse(diag.CannotMove, "the VM belongs to a managed instance group", "change the group or its template instead")
	}
}

func hasManager(vm value.Value) bool {
	return strings.Contains(metadataValue(vm.Attr("metadata"), "created-by").Text(), "/instanceGroupManagers/")
}

func metadataValue(metadata value.Value, key string) value.Value {
	for _, item := range metadata.Attr("items").Items() {
		if item.Attr("key").Text() == key {
			return item.Attr("value")
		}
	}
	return value.Null
}

func localSSDsOf(vm value.Value) (devices []string) {
	for _, attached := range vm.Attr("disks").Items() {
		if attached.Attr("type").Text() == "SCRATCH" {
			devices = append(devices, attached.Attr("deviceName").Text())
		}
	}
	return devices
}

func (s subject) checkLocalSSDs(vm value.Value) {
	devices := localSSDsOf(vm)
	if devices == nil {
		return
	}
	s.warn(diag.LocalSSD, "The data on local SSD %s is lost when the VM stops. It comes back with blank ones.", strings.Join(devices, ", "))
	if !s.DiscardLocalSSD {
		s.refuse(diag.LocalSSD, "the data on its local SSDs would be lost",
			"copy what you need to a persistent disk, and add --discard-local-ssd")
	}
}

// checkFree wants room for a copy, and an original that is this root's to give up.
func (s subject) checkFree(from, to string) {
	if s.cloud.Has(to) {
		s.refuse(diag.NameTaken, to+" exists already",
			"if a "+s.noun+" is under way, run its script again; otherwise delete or rename what is in the way")
	}
	s.checkOwn(from)
}

func (s subject) checkOwn(id string) {
	if held := s.Analysis.Input().OwnedElsewhere; held != nil && held(id) {
		s.refuse(diag.HeldTwice, id+" is held by another state, which the "+s.noun+" would leave behind",
			"make the "+s.noun+" by hand, and run gcedrift adopt in both roots")
	}
}

// findFollowers lists what is copied, the attachments that go with it, and the objects that are changed in place.
func (p *planner) findFollowers(changed ...string) {
	moved := func(id string) string {
		if to, moves := p.moved[id]; moves {
			return to
		}
		return id
	}
	isChanged := map[string]bool{}
	for _, id := range changed {
		isChanged[id] = id != ""
	}
	for _, s := range p.Analysis.Resources {
		to := moved(s.ID)
		joins := s.Type.Part != nil && s.Type.Role.Joins() && s.ID != ""
		if joins {
			to = s.Type.Part.Follow(s.ID, s.State().Or(s.Config()), moved)
		}
		if to != s.ID || isChanged[s.ID] || (joins && isChanged[s.Type.Owner(s.ID)]) {
			p.followers, p.involved[s.Addr] = append(p.followers, follower{s, to}), true
		}
	}
	for _, f := range p.followers {
		// No command holds the secrets of a backend service, such as that of its proxy.
		if f.Type.Role != schema.Balancer && f.hasSecretSetting() {
			p.refuseSecret(f.Addr)
		}
	}
}

// checkDrift wants an empty plan beforehand, or there can be none afterwards.
func (p *planner) checkDrift(isExpected func(*drift.Finding) bool) {
	for _, f := range p.Analysis.Findings {
		if p.involved[f.Addr] && (f.NeedsAttention() || f.Action != schema.None) && !isExpected(f) {
			p.refuseAt(f.Addr, diag.PlanNotEmpty, "the plan is not empty before the "+p.noun+": "+f.Summary, diag.Advice{Text: settleFirst})
		}
	}
}

var placedID = regexp.MustCompile(`projects/[^/"]+/(?:zones|regions)/[^/"]+/\w+/[^/"]+`)

// checkBindings finds Google resources that are tied to an object and that no step makes anew, such as IAM bindings.
func (p *planner) checkBindings() {
	for _, entry := range p.Analysis.Input().State {
		resource := p.Analysis.Resource(entry.Addr)
		staysBehind := resource == nil || (resource.Type.Part != nil && !resource.Type.Role.Joins() && resource.Type.Collection != cloud.Project)
		if !strings.HasPrefix(entry.Addr.Type, "google_") || entry.Addr.Data || !staysBehind {
			continue
		}
		for _, id := range placedID.FindAll(entry.JSON.Bytes(), -1) {
			if p.moved[string(id)] != "" {
				p.refuseAt(entry.Addr, diag.InUse, "it is tied to "+string(id)+", and the runbook cannot take it along", diag.Advice{
					Text: "remove it for the " + p.noun + ", and add it again afterwards",
				})
				break
			}
		}
	}
}
