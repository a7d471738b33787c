package drift

import (
	"slices"

	"gcedrift/internal/model/cloud"
)

// dropOwnWork takes out the quiet changes that another resource of the state
// made or accounts for. Until the next refresh they look like changes from outside.
func (a *Analysis) dropOwnWork(f *Finding) {
	if f.Comparison == nil || len(f.Comparison.Quiet) == 0 {
		return
	}
	// A later analysis may reuse the resource's comparison.
	own := *f.Comparison
	own.Quiet = slices.DeleteFunc(slices.Clone(own.Quiet), func(d Difference) bool {
		return a.isAttachment(f.ID, &d) || (len(f.Differences()) == 0 && a.isOfManagedSource(&d))
	})
	f.Comparison = &own
}

// isAttachment holds for an entry of an owner's list that a resource of its own stands for.
func (a *Analysis) isAttachment(owner string, d *Difference) bool {
	return !d.Live.IsNull() && slices.ContainsFunc(a.partsOf()[owner], func(part *Resource) bool {
		return len(d.Path) == 1 && part.Type.Part.ListedIn == d.Field.Name && isMember(d.Field, part.ID)(d.Live)
	})
}

// isOfManagedSource holds for what a VM repeats of a boot disk that has its own address.
func (a *Analysis) isOfManagedSource(d *Difference) bool {
	return slices.ContainsFunc(d.Enclosures(), func(block Enclosure) bool {
		return block.Field.Instead != nil && a.owners[cloud.Relative(block.Block.Live.Attr("source").Text())] != nil
	})
}

func (a *Analysis) partsByOwner() map[string][]*Resource {
	parts := map[string][]*Resource{}
	for _, s := range a.Resources {
		if s.Type.Part != nil && s.Entry != nil {
			parts[s.Type.Owner(s.ID)] = append(parts[s.Type.Owner(s.ID)], s)
		}
	}
	return parts
}
