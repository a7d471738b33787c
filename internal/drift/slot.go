package drift

import (
	"fmt"
	"slices"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/shell"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

// carriage says what a VM or disk holds in the place of an object that it used to hold.
type carriage struct {
	to     string
	holder *Resource
	// inPlace means that the holder has not moved, so the one was swapped for the other.
	inPlace bool
}

// swap is a managed disk, and the unmanaged one that has taken its slot on a VM.
type swap struct {
	*candidate
	isSure bool
}

// noteCarried records what a holder has in its slots, now that it is the object with this id.
func (s *search) noteCarried(holder *Resource, id string, inPlace bool) {
	identity := holder.Type.Identity
	if identity == nil || identity.Carries == nil {
		return
	}
	known, configured := s.known(holder), s.configuredSlots(holder)
	for _, source := range configured {
		// After a refresh, only the configuration remembers the disk.
		known = withItem(known, "attached_disk", value.Null.With("source", value.String(source)))
	}
	for from, to := range identity.Carries(known, holder.Type.Find(id, s.input.Cloud), s.input.Cloud) {
		if from != to && (!inPlace || !slices.Contains(configured, to)) {
			s.carried[from] = carriage{to, holder, inPlace}
		}
	}
}

// configuredSlots are the ids of the disks that a VM's block and its attachments name.
func (s *search) configuredSlots(vm *Resource) (ids []string) {
	var blocks []value.Value
	for _, slot := range vm.Type.Identity.Slots {
		blocks = append(blocks, vm.Config().Attr(slot).Items()...)
	}
	for _, part := range s.parts[vm.ID] {
		if part.Type.Role == schema.DiskAttachment && part.Instance != nil {
			blocks = append(blocks, part.Type.Part.Entry(part.ID, part.Config()))
		}
	}
	at := cloud.ParseID(vm.ID)
	for _, block := range blocks {
		if id := (schema.Place{Project: at.Project, Zone: at.Place}).ID(value.Null, "zones", "disks", block.Attr("source")); id != "" {
			ids = append(ids, s.input.Cloud.Canonical(id))
		}
	}
	return ids
}

// noteSwaps looks at the VMs that are where they were, and whose disks may not be.
func (s *search) noteSwaps() {
	for _, vm := range s.Resources {
		isActedOn := func(part *Resource) bool { return part.Action != schema.None }
		if vm.Type.Role == schema.VM && vm.Presence == Present && vm.Entry != nil && vm.Instance != nil && s.found[vm] == nil &&
			vm.binding.ID == "" && (vm.Comparison != nil || slices.ContainsFunc(s.parts[vm.ID], isActedOn)) {
			s.noteCarried(vm, vm.ID, true)
			// A reading that is narrowed to the targets lacks what the disks were copied through.
			s.Seeking = s.Seeking || slices.ContainsFunc(append(slices.Clip(s.parts[vm.ID]), vm), func(r *Resource) bool {
				return s.input.isTargeted(r.Addr) && r.namesOtherDisk()
			})
		}
	}
}

func (s *Resource) namesOtherDisk() bool {
	if s.Type.Role == schema.DiskAttachment {
		return s.Action != schema.None
	}
	return s.Comparison != nil && anyOf(s.Comparison.Differences, func(d *Difference) bool { return d.Field.Name == "source" })
}

// carriageOf is zero unless something holds another object in the place of a resource's.
func (s *search) carriageOf(resource *Resource) carriage {
	if identity := resource.Type.Identity; identity != nil && identity.Alias != nil && len(s.carried) > 0 {
		return s.carried[identity.Alias(resource.State())]
	}
	return s.carried[resource.ID]
}

// isSetAside holds for an object that may still exist, though its one user has gone on with another.
func (s *search) isSetAside(resource *Resource) bool {
	carriage := s.carriageOf(resource)
	if carriage.to == "" || resource.Type.Identity.Holders == nil {
		return false
	}
	return !slices.ContainsFunc(resource.Type.Identity.Holders(resource.Object(), s.input.Cloud), func(holder string) bool {
		return s.moved[holder] == nil
	})
}

// weighSwap keeps a slot from vouching for a disk that may hold none of the data. It reports false for one that cannot hold it.
func (s *search) weighSwap(c *candidate, known value.Value) bool {
	if carriage := s.carriageOf(c.resource); !carriage.inPlace || carriage.to != c.id || c.descent != unrelated ||
		c.id == c.resource.ConfiguredID() {
		return true
	}
	c.add(0, "but nothing shows that it is a copy")
	c.weight = min(c.weight, schema.Convincing-schema.Trace)
	return s.input.Cloud.Get(c.id).Attr("sizeGb").Int() >= known.Attr("size").Int()
}

// supersedes reports whether a candidate takes the place of an object that may still exist.
func (s *search) supersedes(c *candidate) bool {
	if !c.resource.Type.Stateful {
		return s.leaderOf(c) != nil && (s.isSetAside(c.resource) || s.isDeserted(c.resource))
	}
	return c.id == s.carriageOf(c.resource).to && (c.descent == copied || c.weight >= schema.Convincing+schema.Strong)
}

// noteSwap has the resources that name a swapped disk's slot tell of it.
func (s *search) noteSwap(c *candidate, isSure bool) {
	carriage := s.carriageOf(c.resource)
	if !carriage.inPlace || carriage.to != c.id {
		return
	}
	s.swaps[carriage.holder] = append(s.swaps[carriage.holder], swap{c, isSure})
	for _, part := range s.parts[carriage.holder.ID] {
		if cloud.Name(part.ID) == cloud.Name(c.resource.ID) {
			s.swaps[part] = append(s.swaps[part], swap{c, isSure})
		}
	}
}

// noteAwaited ties each finding to the matches that account for it. Adopted
// alone, it would name the new object outright, and leave the old one's block behind.
func (a *Analysis) noteAwaited() {
	superseded := map[string]*Resource{}
	for _, c := range a.matched {
		if c.resource.Presence != Missing && c.id != c.resource.ID && c.resource.Type.Part == nil {
			superseded[c.resource.ID] = c.resource
		}
	}
	for _, f := range a.Findings {
		for _, swap := range a.swaps[f.Resource] {
			f.noteSwap(swap)
		}
		for _, d := range f.Differences() {
			if f.Match != nil || len(superseded) == 0 || d.Origin != Outside || d.Live.IsNull() {
				continue
			}
			for _, text := range stringsIn(nil, d.Config) {
				if old := superseded[cloud.Relative(text)]; old != nil && !slices.Contains(f.Awaits, old.Addr) {
					f.Awaits = append(f.Awaits, old.Addr)
				}
			}
		}
	}
}

func (f *Finding) noteSwap(swap swap) {
	disk := swap.resource
	if swap.isSure {
		f.Awaits = append(f.Awaits, disk.Addr)
		return
	}
	advice := diag.Advice{
		Text:     fmt.Sprintf("if %s is the data of %s, say so by adding this to scan and adopt", cloud.Name(swap.id), disk.Addr),
		Commands: []shell.Command{matchFlag(disk.Addr, swap.id)},
	}
	f.Evidence = append(f.Evidence, fmt.Sprintf("not enough to be sure that %s became %s", disk.Addr, swap.describe()))
	f.Advice = slices.Insert(f.Advice, 0, advice)
	f.Cautions = append(f.Cautions, diag.New(diag.LeftBehind,
		fmt.Sprintf("%s, which the VM now uses, is in no state, and %s still manages the disk that it replaced", swap.id, disk.Addr), advice))
}

// keepDeviceNames takes a device name for drift where it differs only because it is
// made from the name of a disk that is adopted. Left as an edit, it would detach the disk.
func (p *planner) keepDeviceNames(s *Resource) {
	if s.Comparison == nil || !p.input.isAdopted(s.Addr) || p.input.isWithoutDrift() {
		return
	}
	for i := range s.Comparison.Differences {
		d := &s.Comparison.Differences[i]
		if d.Origin != Edit || d.Field.Name != "device_name" {
			continue
		}
		if scanned := p.basis().byAddress[s.Addr]; scanned != nil && value.Equal(scanned.Config().At(d.Path), d.Live) {
			d.Origin = Outside
		}
	}
}
