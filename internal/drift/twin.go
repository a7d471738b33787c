package drift

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/shell"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/gce"
	"gcedrift/internal/resource/schema"
)

// Twin is a VM in no state that a managed one has replaced.
type Twin struct {
	ID       string
	Of       *Resource
	Severity Severity
	Summary  string
	Evidence []string
	Advice   []diag.Advice
}

func leftKey(id string) string { return fmt.Sprintf("%.12x", sha256.Sum256([]byte("left "+id))) }

// NoteLeft records that an address is taken from a VM that may still exist.
func (w Marks) NoteLeft(id string, address addr.Instance) { w[leftKey(id)] = address.String() }

// Twins finds those among the unmanaged objects. A copy under another name is often a
// replica or a test, so only an adoption's own record makes a twin of its original.
func (a *Analysis) Twins(unmanaged []UnmanagedObject) (twins []Twin) {
	byName := sync.OnceValue(func() map[string][]*Resource {
		vms := map[string][]*Resource{}
		for id, s := range a.owners {
			if s.Type.Role == schema.VM && s.Presence == Present {
				vms[cloud.Name(id)] = append(vms[cloud.Name(id)], s)
			}
		}
		return vms
	})
	for _, found := range unmanaged {
		if found.Type.Role != schema.VM {
			continue
		}
		managed := slices.SortedFunc(slices.Values(byName()[cloud.Name(found.Object.ID)]), func(x, y *Resource) int {
			return addr.Compare(x.Addr, y.Addr)
		})
		left, _ := addr.Parse(a.input.Written[leftKey(found.Object.ID)]) // Zero if no adoption has left it.
		if s := a.byAddress[left]; s != nil && s.Presence == Present {
			managed = []*Resource{s}
		}
		for _, s := range managed {
			if evidence := a.evidenceOfTwin(found.Object, s, s.Addr == left); len(evidence) > 0 {
				twins = append(twins, newTwin(found.Object, s, evidence))
				break
			}
		}
	}
	return twins
}

func (a *Analysis) evidenceOfTwin(old cloud.Object, s *Resource, wasLeft bool) (evidence []string) {
	current := s.Object()
	if gce.Creation(old).After(gce.Creation(current)) || (!wasLeft && cloud.ProjectOf(old.ID) != cloud.ProjectOf(s.ID)) {
		return nil
	}
	if wasLeft {
		evidence = append(evidence, fmt.Sprintf("an adoption in this folder took %s from it", s.Addr))
	}
	for _, disk := range current.API.Attr("disks").Items() {
		for _, original := range old.API.Attr("disks").Items() {
			was, is := cloud.Relative(original.Attr("source").Text()), cloud.Relative(disk.Attr("source").Text())
			if was != "" && gce.IsCopyOf(is, was, a.input.Cloud) {
				evidence = append(evidence, fmt.Sprintf("the managed VM has a copy of its disk %s", cloud.Name(was)))
			}
		}
	}
	// Terraform made it, and did not make the VM that it manages under that name.
	if isMarked := func(vm cloud.Object) bool { return vm.API.Attr("labels").Attr(AttributionLabel).True() }; isMarked(old) && !isMarked(current) {
		evidence = append(evidence, "a label says that Terraform made it, and the managed VM was made by hand")
	}
	if len(evidence) > 0 && cloud.Name(old.ID) == cloud.Name(s.ID) {
		evidence = append(evidence, "it has the same name, and is the older of the two")
	}
	return evidence
}

func newTwin(old cloud.Object, s *Resource, evidence []string) Twin {
	twin := Twin{ID: old.ID, Of: s, Severity: Info, Evidence: evidence}
	twin.Summary = fmt.Sprintf("VM %s in %s is a leftover twin of the one in %s",
		cloud.Name(old.ID), cloud.ParseID(old.ID).Place, cloud.ParseID(s.ID).Place)
	cleanUp := diag.Advice{Text: "its disks may hold writes that the replacement lacks; delete it once those are saved"}
	if status := old.API.Attr("status").Text(); status == "TERMINATED" || status == "SUSPENDED" {
		twin.Summary, twin.Advice = twin.Summary+", and is stopped", []diag.Advice{cleanUp}
		return twin
	}
	hasSSD := slices.ContainsFunc(old.API.Attr("disks").Items(), func(disk value.Value) bool { return disk.Attr("type").Text() == "SCRATCH" })
	twin.Severity, twin.Summary = Outage, twin.Summary+", and may be running beside it"
	twin.Advice = []diag.Advice{
		{Text: "stop it, so that the two do not both serve and write:", Commands: []shell.Command{gce.StopCommand(old.ID, hasSSD)}}, cleanUp,
	}
	return twin
}
