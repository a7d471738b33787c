package guard

import (
	"fmt"
	"slices"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/value"
	"gcedrift/internal/terraform/tfplan"
)

func (j *judge) addressRelease(c *change) {
	if lost := c.t.AtRisk(c.object()); len(lost) > 0 {
		j.destroyed(c, Block, AddressLost).AtRisk = lost
	} else if address := c.before.Attr("address"); !value.Equal(address, c.after.Attr("address")) {
		// Unlike an external address, an internal one can be asked for again.
		j.destroyed(c, Warning, AddressLost).AtRisk = []string{"whatever connects to internal address " + address.Text()}
	}
}

func externalAddresses(vm value.Value) []string {
	var addresses []string
	for _, nic := range vm.Attr("network_interface").Items() {
		for _, config := range nic.Attr("access_config").Items() {
			if address := config.Attr("nat_ip").Text(); address != "" {
				addresses = append(addresses, address)
			}
		}
	}
	return addresses
}

// dropped are the external addresses that a VM has now, and not after the apply.
func dropped(vm *change) []string {
	if !vm.stays() {
		return nil
	}
	kept := externalAddresses(vm.after)
	return slices.DeleteFunc(externalAddresses(vm.before), func(address string) bool { return slices.Contains(kept, address) })
}

// droppedAddresses judges a VM that lives on without an address that it had.
func (j *judge) droppedAddresses(vm *change) {
	for _, address := range dropped(vm) {
		resource, isStatic := j.reserved[address]
		switch {
		case resource != nil && resource.destroys():
			// The address's own finding tells of it.
		case isStatic && !j.assigned[address]:
			finding := j.report(vm, Block, AddressLost, fmt.Sprintf("the plan takes static address %s from %s", address, vm.title()))
			finding.Cause = "no access_config block has that address as its nat_ip"
			finding.AtRisk = []string{"DNS records and allow-lists that name " + address + "; it stays reserved, but leads nowhere"}
			finding.advise("set nat_ip in the VM's access_config block")
			if vm.drifted(addr.Path{}.Attr("network_interface")) {
				finding.advise("or, as it was assigned outside Terraform, have that edit written for you:", j.adoptCommand())
			}
		case isStatic:
			summary := fmt.Sprintf("the plan takes static address %s from %s", address, vm.title())
			j.report(vm, Warning, AddressLost, summary).Cause = "another VM or a forwarding rule is given it"
		case vm.action == tfplan.Update:
			finding := j.report(vm, Warning, AddressLost, fmt.Sprintf("the plan takes external address %s from %s", address, vm.title()))
			finding.Cause = "no access_config block has that address as its nat_ip"
		}
	}
}
