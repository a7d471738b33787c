package guard

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
	"gcedrift/internal/terraform/tfplan"
)

func isFrontend(t *schema.Type) bool { return t.Role == schema.Frontend }
func isBalancer(t *schema.Type) bool { return t.Role == schema.Balancer }
func isBackend(t *schema.Type) bool  { return t.Role == schema.Backend }

func isExternal(rule *change) bool {
	return strings.HasPrefix(rule.before.Attr("load_balancing_scheme").Text(), "EXTERNAL")
}

// frontAddress is the address that a forwarding rule has after the apply, or "" if that is not known.
// The rule may give a reserved address by its name or link.
func (j *judge) frontAddress(rule *change) string {
	given := rule.after.Attr("ip_address").Text()
	literal, _, _ := strings.Cut(given, "/")
	if _, err := netip.ParseAddr(literal); err == nil || given == "" {
		return given
	}
	place := cloud.ParseID(rule.id)
	id := schema.Place{Project: place.Project, Region: place.Place}.ID(rule.after, rule.t.Scope, "addresses", value.String(given))
	if held := j.held[id]; held != nil {
		return held.after.Attr("address").Text()
	}
	return j.live.Get(id).Attr("address").Text()
}

// frontendDestruction judges what becomes of a forwarding rule's address.
func (j *judge) frontendDestruction(c *change) {
	address := c.before.Attr("ip_address").Text()
	resource, isStatic := j.reserved[address]
	given := c.after.Attr("ip_address").Text()
	switch {
	case address == "" || (resource != nil && resource.destroys()):
		// The address's own finding tells of it.
	case c.stays() && j.frontAddress(c) == address:
	case !isExternal(c):
		j.destroyed(c, Warning, AddressLost).AtRisk = []string{"whatever connects to internal address " + address}
	case j.assigned[address]:
		j.destroyed(c, Warning, AddressLost).AtRisk = []string{"what this rule serves on " + address + "; another resource has that address too"}
	case c.stays() && given != "" && j.frontAddress(c) == "" && j.held[cloud.Relative(given)] == nil && !c.isReplacedFor("ip_address"):
		j.destroyed(c, Warning, AddressLost).AtRisk = []string{address + ", unless " + given + " reserves it; only the live checks can tell"}
	case isStatic:
		finding := j.destroyed(c, blockIf(c.stays()), AddressLost)
		finding.AtRisk = []string{"DNS records and allow-lists that name " + address + "; it stays reserved, but leads nowhere"}
		if c.stays() {
			finding.advise("to keep it, set the rule's ip_address to " + address)
		}
	default:
		finding := j.destroyed(c, Block, AddressLost)
		finding.AtRisk = []string{"external address " + address + ", which is released unless it is reserved, and DNS records that name it"}
		finding.advise("to keep it, reserve " + address + " as a static address first, and set the rule's ip_address to it")
	}
}

func (c *change) isReplacedFor(argument string) bool {
	return slices.ContainsFunc(c.replacePaths, func(path addr.Path) bool { return len(path) > 0 && path[0].Name == argument })
}

// served are the groups or VMs that a balancer sends traffic to, and whether all of them are known.
func served(balancer value.Value) (targets []string, isKnown bool) {
	for _, backend := range balancer.Attr("backend").Items() {
		if capacity := backend.Attr("capacity_scaler"); capacity.Text() != "0" {
			targets = append(targets, cloud.Relative(backend.Attr("group").Text()))
		}
	}
	for _, vm := range balancer.Attr("instances").Items() {
		targets = append(targets, memberName(vm.Text()))
	}
	isOpen := balancer.Attr("backend").IsUnknown() || balancer.Attr("instances").IsUnknown() || slices.Contains(targets, "")
	return targets, !isOpen
}

// memberName spells a VM as ZONE/NAME, as a target pool does.
func memberName(vm string) string {
	if id := cloud.ParseID(vm); id.Name != "" {
		return id.Place + "/" + id.Name
	}
	return vm
}

// lostTargets are the names of those that a balancer or a group surely has no longer.
func lostTargets(c *change) (names []string) {
	before, _ := served(c.before)
	after, isKnown := served(c.after)
	for _, target := range before {
		if isKnown && !slices.Contains(after, target) {
			names = append(names, cloud.Name(target))
		}
	}
	return names
}

// balancerChange judges a backend service or target pool that stops sending traffic somewhere.
func (j *judge) balancerChange(c *change) {
	lost := lostTargets(c)
	if len(lost) == 0 {
		return
	}
	atRisk := []string{"the traffic that " + c.title() + " sends to " + diag.List(lost)}
	if c.destroys() {
		j.destroyed(c, Warning, BackendCutOff).AtRisk = atRisk
		return
	}
	finding := j.report(c, Warning, BackendCutOff, fmt.Sprintf("the plan cuts %s off from %s", diag.List(lost), c.title()))
	finding.Cause, finding.AtRisk = "the configuration does not list it as a backend with capacity", atRisk
	if c.drifted(addr.Path{}.Attr("backend")) || c.drifted(addr.Path{}.Attr("instances")) {
		finding.advise("to keep the backends that were set outside Terraform:", j.adoptCommand())
	}
}

// balancersOf are those that send traffic to a group now, and are not planned to stop.
func (j *judge) balancersOf(group *change) []*change {
	id := group.id
	if isGroupManager(group.t) {
		id = cloud.Relative(group.before.Attr("instance_group").Text())
	}
	return slices.DeleteFunc(slices.Clone(j.balancers[id]), func(balancer *change) bool {
		return slices.Contains(lostTargets(balancer), cloud.Name(id))
	})
}

// backendChange judges a group that a balancer goes on using while the plan empties it, or takes its port.
func (j *judge) backendChange(group *change) {
	for _, balancer := range j.balancersOf(group) {
		port := balancer.after.Attr("port_name").Text()
		var cause string
		switch {
		case group.destroys():
			cause = "the group is deleted while " + balancer.address.String() + " uses it, which may fail the apply part-way"
		case group.action != tfplan.Update:
			continue
		case len(lostTargets(group)) > 0:
			cause = "the group loses " + diag.List(lostTargets(group))
		case hasPort(group.before, port) && !hasPort(group.after, port):
			cause = "the group loses its named port " + port
		default:
			continue
		}
		finding := j.report(group, Warning, BackendCutOff, fmt.Sprintf("the plan cuts %s off from %s", group.title(), balancer.title()))
		finding.Cause, finding.AtRisk = cause, []string{"the traffic that " + balancer.title() + " sends to it"}
	}
}

// hasPort also holds where the ports are not known.
func hasPort(group value.Value, name string) bool {
	ports := group.Attr("named_port")
	return ports.IsUnknown() || slices.ContainsFunc(ports.Items(), func(port value.Value) bool {
		return port.Attr("name").Text() == name || port.Attr("name").IsUnknown()
	})
}
