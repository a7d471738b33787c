package harm

import (
	"net/http"
	"slices"
	"strings"

	"google.golang.org/api/compute/v1"
)

func (o *operator) find(address string) *tracked {
	for _, t := range o.tracked {
		if t.address == address || t.address+"[0]" == address {
			return t
		}
	}
	return nil
}

// stillHas reports whether the object of an address is live, wherever it went.
func (o *operator) stillHas(address string) bool {
	t := o.find(address)
	return t != nil && !t.gone && o.exists(t.id)
}

// usurper returns the object of another address that now has a binding's id, as after a swap of names.
func (o *operator) usurper(bound binding) *tracked {
	for _, t := range o.tracked {
		if t.id == bound.id && !t.gone && t != o.find(bound.address) {
			return t
		}
	}
	return nil
}

// concede stops tracking the objects that a refresh has mixed up: the state no longer tells them apart.
func (o *operator) concede(refreshed state) {
	var mixed []*tracked
	for _, bound := range refreshed.bindings() {
		if usurper := o.usurper(bound); usurper != nil {
			mixed = append(mixed, usurper, o.find(bound.address))
		}
	}
	o.tracked = slices.DeleteFunc(o.tracked, func(t *tracked) bool { return slices.Contains(mixed, t) })
}

// disputes reports whether a binding is wrong, and what is right. One that adopt
// left as it was is wrong only if adopt fitted the block to another address's object.
func (o *operator) disputes(bound binding, rebound, fixed bool) (truth string, wrong bool) {
	switch t := o.find(bound.address); {
	case t == nil || t.id == bound.id:
		return "", false
	case t.gone:
		return "gone", rebound
	default:
		return t.id, rebound || fixed && o.usurper(bound) != nil
	}
}

// holdings lists what is attached to what: disks and reserved addresses to VMs, and VMs to unmanaged groups.
func (o *operator) holdings() (all []string) {
	for _, zone := range zones {
		for _, vm := range fetch[compute.InstanceList](o, http.MethodGet, "zones/"+zone+"/instances").Items {
			// A managed group's VMs come and go with its size.
			if slices.ContainsFunc(vm.Metadata.Items, func(item *compute.MetadataItems) bool { return item.Key == "created-by" }) {
				continue
			}
			for _, disk := range vm.Disks {
				all = append(all, o.holding(disk.Source, vm.SelfLink))
			}
		}
	}
	for _, address := range fetch[compute.AddressList](o, http.MethodGet, inRegion+"addresses").Items {
		for _, user := range address.Users {
			all = append(all, o.holding(address.SelfLink, user))
		}
	}
	for _, t := range o.tracked {
		if t.resourceType == "google_compute_instance_group" {
			for _, member := range o.at(t.id).members() {
				all = append(all, o.holding(member, t.id))
			}
		}
	}
	return all
}

func (o *operator) holding(held, holder string) string {
	return strings.ReplaceAll(o.id(held)+" from "+o.id(holder), o.id(""), "")
}
