package revert

import (
	"fmt"
	"slices"
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/value"
	"gcedrift/internal/ops/gcloud"
)

// nic is one network interface of a change's VM.
type nic struct {
	*change
	// path is where the state has it, and api where the API does.
	path, api string
	object    value.Value
}

func (c *change) nics() []nic {
	var nics []nic
	for i, object := range c.cloud.Get(c.id).Attr("networkInterfaces").Items() {
		nics = append(nics, nic{c, fmt.Sprintf("network_interface.%d.", i), fmt.Sprintf("networkInterfaces[%d].", i), object})
	}
	return nics
}

func (n nic) run(verb string, flags ...string) *op {
	return n.change.run(verb, append([]string{"--network-interface=" + n.object.Attr("name").Text()}, flags...)...)
}

func setAccess(c *change) {
	for _, n := range c.nics() {
		live, want := c.live.Get(n.path+"access_config.0"), c.want.Get(n.path+"access_config.0")
		replaces := live.IsNull() != want.IsNull() || n.differs(n.path+"access_config.0.nat_ip") ||
			n.differs(n.path+"access_config.0.network_tier")
		if replaces {
			n.replaceAccess(live, want)
		}
		switch domain := want.Attr("public_ptr_domain_name").Text(); {
		case domain != "" && (replaces || n.differs(n.path+"access_config")):
			n.run("update-access-config", "--public-ptr", "--public-ptr-domain="+domain).in(attaching)
		case !replaces && n.differs(n.path+"access_config"):
			n.run("update-access-config", "--no-public-ptr").in(attaching)
		}
	}
}

func (n nic) replaceAccess(live, want value.Value) {
	var flags []string
	var done []gcloud.Fact
	var reservation string
	if !want.IsNull() {
		tier := n.wanted(n.path + "access_config.0.network_tier").Or(value.String("PREMIUM")).Text()
		flags, done = []string{"--network-tier=" + tier}, []gcloud.Fact{gcloud.Is(n.id, n.api+"accessConfigs[0].networkTier", tier)}
	}
	if ip := want.Attr("nat_ip").Text(); !n.configured(n.path + "access_config.0.nat_ip").IsEmpty() {
		if reservation = gcloud.Reservation(n.cloud, n.id, ip); reservation == "" {
			n.leave(diag.Deleted, "its address "+ip+" is no longer reserved, and cannot be had again", adviseAdopt)
			return
		}
		n.need(reservation)
		flags, done = append(flags, "--address="+ip), append(done, gcloud.Is(n.id, n.api+"accessConfigs[0].natIP", ip))
	}
	if !live.IsNull() {
		name, ip := n.object.Get("accessConfigs.0.name").Text(), live.Attr("nat_ip").Text()
		o := n.run("delete-access-config", "--access-config-name="+name).in(freeing).
			when(gcloud.Is(n.id, n.api+"accessConfigs[0].name", name)).unless(done...)
		if o.frees = gcloud.Reservation(n.cloud, n.id, ip); ip != "" {
			o.note("Connections through " + ip + " break.")
		}
	}
	if !want.IsNull() {
		n.run("add-access-config", flags...).in(attaching).unless(done...).takes = reservation
	}
}

// need notes that the users of a disk or an address must let go of it.
func (c *change) need(thing string) {
	for _, user := range c.cloud.Get(thing).Attr("users").Texts() {
		c.needs = append(c.needs, holding{thing, cloud.Relative(user)})
	}
}

// setInterfaces always names the alias ranges, since gcloud clears them otherwise.
func setInterfaces(c *change) {
	for _, n := range c.nics() {
		live, want := aliasesOf(c.live.Get(n.path+"alias_ip_range")), aliasesOf(c.want.Get(n.path+"alias_ip_range"))
		update := func(aliases []string, flags ...string) *op {
			return n.run("network-interfaces update", append(flags, "--aliases="+strings.Join(aliases, ";"))...)
		}
		last := changing
		moves := slices.ContainsFunc([]string{"network", "subnetwork", "network_ip"}, func(field string) bool {
			return n.differs(n.path + field)
		})
		// Compute does not add and remove ranges in one call.
		if gained := without(live, want); len(gained) > 0 && (moves || len(without(want, live)) > 0) {
			cidr := gained[0][strings.IndexByte(gained[0], ':')+1:]
			update(without(live, gained)).in(freeing).when(gcloud.HoldsItem(c.id, n.api+"aliasIpRanges", []string{"ipCidrRange"}, cidr))
		}
		if moves {
			flags, done := n.place()
			update(want, flags...).in(changingStopped).unless(done...)
			last = attaching
		}
		if n.differs(n.path + "stack_type") {
			update(want, "--stack-type="+c.want.Get(n.path+"stack_type").Text()).in(last)
		} else if !moves && n.differs(n.path+"alias_ip_range") {
			update(want)
		}
	}
}

// place gives the flags that put an interface on its network.
func (n nic) place() (flags []string, done []gcloud.Fact) {
	for _, field := range []string{"network", "subnetwork"} {
		link := n.wanted(n.path + field).Text()
		if link == "" {
			continue
		}
		if n.cloud.Covers(link) && !n.cloud.Has(link) {
			n.leave(diag.Deleted, "its "+field+" "+cloud.Name(link)+" is gone", adviseAdopt)
		}
		flags, done = append(flags, "--"+field+"="+gcloud.Near(n.id, link)), append(done, gcloud.Names(n.id, n.api+field, link))
	}
	if ip := n.want.Get(n.path + "network_ip").Text(); !n.configured(n.path + "network_ip").IsEmpty() {
		flags, done = append(flags, "--private-network-ip="+ip), append(done, gcloud.Is(n.id, n.api+"networkIP", ip))
	}
	return flags, done
}

func aliasesOf(blocks value.Value) []string {
	return textsOf(blocks, func(alias value.Value) string {
		return gcloud.Alias(alias.Attr("subnetwork_range_name").Text(), alias.Attr("ip_cidr_range").Text())
	})
}
