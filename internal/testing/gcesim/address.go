package gcesim

import (
	"encoding/binary"
	"net/netip"
	"strings"
)

// ip is an address within a network, or on the internet when network is empty.
type ip struct{ network, address string }

func usedClaim(a ip) string { return "used " + a.network + " " + a.address }

func reservedClaim(a ip) string { return "reserved " + a.network + " " + a.address }

func offsetIP(base netip.Addr, n int) netip.Addr {
	bytes := base.As4()
	binary.BigEndian.PutUint32(bytes[:], binary.BigEndian.Uint32(bytes[:])+uint32(n))
	return netip.AddrFrom4(bytes)
}

// newExternalIP draws from the range that is set aside for benchmarks, and so is nobody's.
func (t *tx) newExternalIP() string {
	t.store.counters["external"]++
	return offsetIP(netip.AddrFrom4([4]byte{198, 18, 0, 0}), t.store.counters["external"]).String()
}

// literalIP reads an internal address that may be given as a link to a reservation.
func (t *tx) literalIP(r ref, text string) string {
	if strings.Contains(text, "/") {
		return t.view(r.inRegion().resolve("addresses", text)).str("address")
	}
	return text
}

// internalIP checks the wanted address against a subnetwork, or picks a free one.
func (t *tx) internalIP(subnet doc, wanted string) string {
	prefix := t.parseRange(subnet.str("ipCidrRange"))
	if t.err != nil {
		return ""
	}
	if wanted != "" {
		address, _ := netip.ParseAddr(wanted)
		t.require(prefix.Contains(address), "Requested internal IP '%s' is outside the subnetwork range '%s'.", wanted, prefix)
		return wanted
	}
	usable := 1<<(32-prefix.Bits()) - 4 // the first two and the last two are the service's
	for range usable {
		n := t.store.counters[subnet.str("selfLink")]
		t.store.counters[subnet.str("selfLink")]++
		candidate := ip{subnet.str("network"), offsetIP(prefix.Addr(), 2+n%usable).String()}
		_, used := t.store.claims[usedClaim(candidate)]
		if _, reserved := t.store.claims[reservedClaim(candidate)]; !used && !reserved {
			return candidate.address
		}
	}
	t.fail(invalid("IP space of '%s' is exhausted.", subnet.str("selfLink")))
	return ""
}

func (t *tx) parseRange(text string) netip.Prefix {
	prefix, err := netip.ParsePrefix(text)
	t.require(err == nil && prefix.Addr().Is4() && prefix == prefix.Masked(), "Invalid IPv4 range: '%s'.", text)
	return prefix
}

func (t *tx) useIP(user ref, a ip) {
	holder, used := t.store.claims[usedClaim(a)]
	t.require(!used || holder == user, "The IP address '%s' is already in use by '%s'.", a.address, holder)
	if reservation, ok := t.store.claims[reservedClaim(a)]; ok {
		t.edit(reservation).merge(doc{"status": "IN_USE", "users": []any{user.link()}})
	}
}

func (t *tx) releaseIP(a ip) {
	if reservation, ok := t.store.claims[reservedClaim(a)]; ok {
		t.edit(reservation).merge(doc{"status": "RESERVED", "users": nil})
	}
}

// holdAddress adds a user to a reserved address, which several forwarding rules may share, or takes one off.
func (t *tx) holdAddress(reservation, user ref, held bool) {
	d := t.edit(reservation)
	d.removeString("users", user.link())
	if held {
		d.add("users", user.link())
	}
	if d["status"] = "RESERVED"; len(d.list("users")) > 0 {
		d["status"] = "IN_USE"
	}
}

func addressKind() *kind {
	return &kind{
		singular: "address", scopes: []string{"regions", global}, labelled: true,
		create: createAddress,
		remove: func(t *tx, r ref, d doc) {
			for _, user := range d.strings("users") {
				t.fail(inUse(r, parseLink(user)))
			}
		},
	}
}

func createAddress(t *tx, r ref, d doc) {
	d.defaults(doc{"addressType": "EXTERNAL", "networkTier": "PREMIUM"})
	t.link(d, "network", r.inGlobal(), "networks")
	reserved := ip{network: d.str("network"), address: d.str("address")}
	switch {
	case d.str("addressType") == "INTERNAL" && r.regional():
		subnet := t.chooseSubnetwork(r, d)
		d.defaults(doc{"purpose": "GCE_ENDPOINT"})
		d["subnetwork"] = subnet["selfLink"]
		reserved = ip{subnet.str("network"), t.internalIP(subnet, reserved.address)}
	case reserved.address != "":
	case d.str("addressType") == "INTERNAL":
		t.store.counters["peering"]++
		reserved.address = offsetIP(netip.AddrFrom4([4]byte{10, 64, 0, 0}), t.store.counters["peering"]<<16).String()
	default:
		reserved.address = t.newExternalIP()
	}
	holder, taken := t.store.claims[reservedClaim(reserved)]
	t.require(!taken, "The IP address '%s' is already reserved by '%s'.", reserved.address, holder)
	d["address"], d["status"] = reserved.address, "RESERVED"
	if user, used := t.store.claims[usedClaim(reserved)]; used { // an ephemeral address is promoted
		d["status"], d["users"] = "IN_USE", []any{user.link()}
	}
	t.claim(r, reservedClaim(reserved))
}
