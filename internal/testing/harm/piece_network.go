package harm

import "gcedrift/internal/testing/testbed"

func (s *scope) network() {
	network := s.start("resource", "google_compute_network")
	s.name(network)
	s.add(network.set("auto_create_subnetworks = false"))
	s.offerFrom(network, aNetwork, "@.id", "@.self_link", "@.name")
	s.mayEdit(network, 2, "mtu", "150%d")

	b := s.start("resource", "google_compute_subnetwork")
	b.watched = []string{"ip_cidr_range", "private_ip_google_access"}
	name := s.name(b)
	b.set(`ip_cidr_range = "10.%d.0.0/24"`, s.serial).set("network = %s.%s", network.address(), oneOf(s.dice, "id", "self_link"))
	s.finish(b, "ip_cidr_range")
	s.mayEdit(b, 3, "private_ip_google_access", "%d > 0")
	if s.chance(35) {
		b = s.lookUpManaged(b, name, "")
	}
	s.offerFrom(b, aSubnetwork, "@.id", "@.self_link").network = network.address()
	s.offerFrom(b, aText, "@.ip_cidr_range", "@.gateway_address")
	if s.chance(60) {
		s.vm()
	}
}

func (s *scope) address() {
	b := s.start("resource", "google_compute_address")
	b.watched = []string{"address"}
	name := s.name(b)
	s.finish(b.set("region = %q", testbed.Region))
	s.mayEdit(b, 1, "description", `"edition %d"`)
	if s.chance(30) {
		b = s.lookUpManaged(b, name, "")
	}
	s.offerFrom(b, anExternalIP, "@.address")
	s.offerFrom(b, aText, "@.address")
	if s.chance(60) {
		s.vm()
	}
}

func (s *scope) firewall() {
	b := s.start("resource", "google_compute_firewall")
	b.watched = []string{"source_ranges", "priority"}
	s.name(b)
	b.set("network = %s", s.value(80, aNetwork, `"default"`))
	if ip, ok := s.maybe(80, anInternalIP); ok {
		b.set(`source_ranges = ["${%s}/32"]`, ip)
	} else {
		b.set(`source_ranges = ["10.0.0.0/8"]`)
	}
	s.finish(b.set("allow {\nprotocol = \"tcp\"\nports = [\"22\"]\n}"), "source_ranges")
	s.offerFrom(b, aText, "@.id", "tostring(@.priority)", `join(",", @.source_ranges)`)
	s.mayEdit(b, 4, "description", `"edition %d"`)
	s.mayRemove(b)
}

func (s *scope) route() {
	b := s.start("resource", "google_compute_route")
	s.name(b)
	b.set(`network = "default"`).set(`dest_range = "192.168.%d.0/24"`, s.serial)
	switch vm := s.find(aVM, func(o *offer) bool { return o.network == "default" }); {
	case vm != nil && s.chance(70):
		b.set("next_hop_instance = %s", s.read(vm)).set("next_hop_instance_zone = %s", s.zoneOf(vm))
	case s.find(anInternalIP, nil) != nil:
		b.set("next_hop_ip = %s", s.read(s.find(anInternalIP, nil)))
	default:
		b.set(`next_hop_gateway = "default-internet-gateway"`)
	}
	s.finish(b)
	s.mayRemove(b)
}
