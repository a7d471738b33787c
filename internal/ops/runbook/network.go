package runbook

import (
	"fmt"
	"slices"
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/shell"
	"gcedrift/internal/model/value"
	"gcedrift/internal/ops/gcloud"
	"gcedrift/internal/resource/schema"
)

func interfaceKeys() schema.Flags { return copyFlags(schema.VM)["networkInterfaces"].Within }

// interfaceFlag describes an interface at the new place, and at the old.
func (m *mover) interfaceFlag(nic value.Value) (placed, former string) {
	what := "interface " + nic.Attr("name").Text()
	keys := slices.Concat(m.flagsOf(what, nic, interfaceKeys()), m.internalKeys(nic), m.externalKeys(what, nic.Get("accessConfigs.0")))
	flag := func(subnet string) string {
		place := "subnet=" + gcloud.Near(m.from, subnet)
		if subnet == "" {
			place = "network=" + gcloud.Near(m.from, nic.Attr("network").Text())
		}
		return gcloud.List("--network-interface", append([]string{place}, keys...)...)
	}
	subnet, moved := nic.Attr("subnetwork").Text(), m.subnetFor(nic)
	switch {
	case subnet == "" || !m.changesRegion():
	case moved == "" && !m.cloud.Covers(m.relocated(subnet)):
		host := cloud.ParseID(subnet).Project
		m.refuse(diag.CloudUnread, "subnet "+cloud.Name(subnet)+" is regional, and the subnets of its project "+host+" were not read",
			"add --project "+host)
	case moved == "":
		m.refuse(diag.CannotMove, "subnet "+cloud.Name(subnet)+
			" is regional, and no one subnet of its network clearly takes its place in "+cloud.RegionOf(m.Zone),
			"give the network a subnet of that name there, or choose a zone of the same region")
	default:
		m.warn(diag.DiffersAfterMove, "Subnet %s is regional. The VM joins %s instead.", cloud.Name(subnet), cloud.Relative(moved))
	}
	return flag(moved), flag(subnet)
}

// subnetFor is the interface's subnet at the new place: in another region its
// namesake, or else the only one that its network has there.
func (m *mover) subnetFor(nic value.Value) string {
	subnet := nic.Attr("subnetwork").Text()
	if subnet == "" || !m.changesRegion() {
		return subnet
	}
	var candidates []string
	for _, id := range m.cloud.IDs("subnetworks") {
		if cloud.ParseID(id).Place != cloud.RegionOf(m.Zone) {
			continue
		}
		other := m.cloud.Get(id)
		isForVMs := slices.Contains([]string{"", "PRIVATE", "PRIVATE_RFC_1918"}, other.Attr("purpose").Text())
		if isForVMs && value.Equal(other.Attr("network"), nic.Attr("network")) {
			candidates = append(candidates, id)
		}
	}
	switch {
	case slices.Contains(candidates, m.relocated(subnet)):
		return cloud.Link(m.relocated(subnet))
	case len(candidates) == 1:
		return cloud.Link(candidates[0])
	default:
		return ""
	}
}

// keepsInternal holds for an internal address that is reserved or configured.
func (m *mover) keepsInternal(nic value.Value) bool {
	ip := nic.Attr("networkIP").Text()
	index := slices.IndexFunc(m.vm.Attr("networkInterfaces").Items(), func(other value.Value) bool { return value.Equal(nic, other) })
	configured := m.Analysis.Resource(m.Address).Config().Attr("network_interface").Index(index).Attr("network_ip")
	return !configured.IsEmpty() || gcloud.Reservation(m.cloud, m.from, ip) != ""
}

func (m *mover) internalKeys(nic value.Value) (keys []string) {
	if ip := nic.Attr("networkIP").Text(); m.keepsInternal(nic) {
		keys, m.deleteFirst = append(keys, "private-network-ip="+ip), "it holds the internal address "+ip
		m.requireRegion("internal address " + ip)
	} else {
		m.warn(diag.DiffersAfterMove, "The internal address %s is ephemeral, and the new VM gets another. To keep it, reserve it first.",
			ip)
	}
	var aliases []string
	for _, alias := range nic.Attr("aliasIpRanges").Items() {
		cidr := alias.Attr("ipCidrRange").Text()
		aliases = append(aliases, gcloud.Alias(alias.Attr("subnetworkRangeName").Text(), cidr))
		m.deleteFirst = "it holds the alias range " + cidr
		m.requireRegion("alias range " + cidr)
	}
	if aliases != nil {
		keys = append(keys, "aliases="+strings.Join(aliases, ";"))
	}
	return keys
}

func (m *mover) externalKeys(what string, access value.Value) []string {
	if access.IsNull() {
		return []string{"no-address"}
	}
	keys, ip := m.flagsOf(what, access, interfaceKeys()["accessConfigs"].Within), access.Attr("natIP").Text()
	if m.isStatic(access) {
		m.requireRegion("static address " + ip)
		return append(keys, "address="+ip)
	}
	if ip != "" {
		m.warn(diag.DiffersAfterMove, "The external address %s is ephemeral, and the new VM gets another. To keep it, reserve it first.",
			ip)
	}
	if access.Attr("setPublicPtr").True() {
		m.refuse(diag.CannotMove, what+" has a PTR record on an ephemeral address", "reserve the address first")
	}
	return keys
}

func (m *mover) isStatic(access value.Value) bool {
	return gcloud.Reservation(m.cloud, m.from, access.Attr("natIP").Text()) != "" && !access.Attr("natIP").IsEmpty()
}

func (m *mover) requireRegion(what string) {
	if m.changesRegion() {
		m.refuse(diag.CannotMove, what+" is regional, and cannot move to "+cloud.RegionOf(m.Zone),
			"take it off the VM with Terraform first, or choose a zone of the same region")
	}
}

// staticAddress is a reserved external address of an interface.
type staticAddress struct {
	// nic is the interface's name, and path leads to its access config in the API's object.
	nic, path string
	access    value.Value
}

func (m *mover) staticAddresses() (addresses []staticAddress) {
	for i, nic := range m.vm.Attr("networkInterfaces").Items() {
		if access := nic.Get("accessConfigs.0"); m.isStatic(access) {
			addresses = append(addresses, staticAddress{nic.Attr("name").Text(), fmt.Sprintf("networkInterfaces[%d].accessConfigs[0].", i), access})
		}
	}
	return addresses
}

func (a staticAddress) command(vm, verb string, flags ...string) shell.Command {
	return gcloud.On(vm, verb, append([]string{"--network-interface=" + a.nic}, flags...)...)
}

// pointerFlags set the address's PTR record, if it has one.
func (a staticAddress) pointerFlags() []string {
	if !a.access.Attr("setPublicPtr").True() {
		return nil
	}
	return []string{"--public-ptr", "--public-ptr-domain=" + a.access.Attr("publicPtrDomainName").Text()}
}
