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

// Group is an unmanaged instance group that is made anew in the other zone.
type Group struct {
	From string `json:"from"`
	To   string `json:"to"`
	// Services are the ids of the backend services whose backends follow it.
	Services []string `json:"backend_services"`
}

type group struct {
	Group
	api value.Value
	// first is the member that moves first.
	first *mover
	// backends are the flags of add-backend, by service.
	backends map[string][]string
}

// backendFlags are those of backend-services add-backend.
var backendFlags = schema.Flags{
	"description":               {Name: "--description"},
	"balancingMode":             {Name: "--balancing-mode"},
	"maxUtilization":            {Name: "--max-utilization"},
	"maxRate":                   {Name: "--max-rate"},
	"maxRatePerInstance":        {Name: "--max-rate-per-instance"},
	"maxConnections":            {Name: "--max-connections"},
	"maxConnectionsPerInstance": {Name: "--max-connections-per-instance"},
	"preference":                {Name: "--preference"},
	"failover":                  {Name: "--failover", Form: schema.AsSwitch, Usual: "false"},
}.Passing("group capacityScaler")

func membersOf(live *cloud.Index, id string) []string {
	holder := live.Get(id)
	if cloud.CollectionOf(id) == "instanceGroups" && !holder.IsNull() {
		holder = live.In(cloud.GroupMembers, id)
	}
	return holder.Attr("instances").MapStrings(cloud.Relative).Texts()
}

// readGroups finds the instance groups and target pools that the VMs are in.
func (g *migration) readGroups() {
	movers, places := map[string]*mover{}, map[cloud.ID]bool{}
	placeOf := func(id string) cloud.ID {
		return cloud.ID{Project: cloud.ParseID(id).Project, Place: cloud.ParseID(id).Place}
	}
	for _, m := range g.movers {
		if m.hasVM() && !hasManager(m.vm) {
			movers[m.from], places[placeOf(m.from)] = m, true
		}
	}
	for _, id := range g.cloud.IDs("instanceGroups") {
		if places[placeOf(id)] {
			g.readGroup(id, movers)
		}
	}
	for _, pool := range g.cloud.IDs("targetPools") {
		for _, member := range membersOf(g.cloud, pool) {
			if m := movers[member]; m != nil {
				m.pools = append(m.pools, pool)
				m.requireRegion("target pool " + cloud.Name(pool))
				m.checkOwn(pool)
				m.checkPrintable([]string{pool})
			}
		}
	}
	for _, m := range g.movers {
		for _, group := range m.groups {
			if group.first == nil {
				group.first = m
				group.read()
			}
		}
	}
}

func (g *migration) readGroup(id string, movers map[string]*mover) {
	var going []*mover
	var staying []string
	for _, member := range membersOf(g.cloud, id) {
		if m := movers[member]; m != nil {
			going = append(going, m)
		} else {
			staying = append(staying, member)
		}
	}
	switch {
	case going == nil:
	case staying != nil:
		g.refuseSplit(going[0], id, staying)
	default:
		// A name that holds the zone is most often built from it.
		to := cloud.ParseID(going[0].relocated(id))
		if name := strings.ReplaceAll(to.Name, cloud.ParseID(id).Place, g.Zone); len(name) <= maxName {
			to.Name = name
		}
		made := &group{Group: Group{From: id, To: to.String(), Services: []string{}}, api: g.cloud.Get(id), backends: map[string][]string{}}
		g.groups, g.moved[id] = append(g.groups, made), made.To
		for _, m := range going {
			m.groups = append(m.groups, made)
		}
	}
}

func (g *migration) refuseSplit(m *mover, id string, staying []string) {
	var names []string
	wayOut := "take the VM out of the group first"
	for _, member := range staying {
		if owner := g.Analysis.Owner(member); owner != nil {
			names = append(names, owner.Addr.String())
		} else {
			names = append(names, "VM "+cloud.Name(member))
		}
	}
	if !slices.ContainsFunc(staying, func(member string) bool { return g.Analysis.Owner(member) == nil }) {
		wayOut = "name the other members too, or " + wayOut
	}
	m.refuse(diag.CannotMove, "the VM is in instance group "+cloud.Name(id)+", which is zonal and cannot move without "+diag.List(names), wayOut)
}

// backendsByGroup lists, for each group, the backend services that use it.
var backendsByGroup = cloud.Derived[map[string][]string]{Build: func(live *cloud.Index) map[string][]string {
	services := map[string][]string{}
	for _, service := range live.IDs("backendServices") {
		for _, backend := range live.Get(service).Attr("backends").Items() {
			group := cloud.Relative(backend.Attr("group").Text())
			services[group] = append(services[group], service)
		}
	}
	return services
}}

func backendOf(service value.Value, group string) value.Value {
	for _, backend := range service.Attr("backends").Items() {
		if cloud.Relative(backend.Attr("group").Text()) == group {
			return backend
		}
	}
	return value.Null
}

func (g *group) read() {
	m := g.first
	m.checkFree(g.From, g.To)
	m.need(g.To, "INSTANCE_GROUPS", 1)
	for _, service := range backendsByGroup.Of(m.cloud)[g.From] {
		name, backend := "backend service "+cloud.Name(service), backendOf(m.cloud.Get(service), g.From)
		if cloud.ParseID(service).Scope == "regions" {
			m.requireRegion(name)
		}
		m.checkOwn(service)
		// A limit of 0 is no limit, but a backend with a capacity of 0 is drained.
		flags := slices.DeleteFunc(m.flagsOf("the backend of "+name, backend, backendFlags), func(flag string) bool {
			return strings.HasPrefix(flag, "--max-") && strings.HasSuffix(flag, "=0")
		})
		if scaler := backend.Attr("capacityScaler"); !scaler.IsNull() {
			flags = append(flags, "--capacity-scaler="+scaler.Text())
		}
		g.Services, g.backends[service] = append(g.Services, service), flags
	}
	m.checkPrintable(g.words())
}

// words are all that the group's commands are made from.
func (g *group) words() []string {
	words := slices.Concat([]string{g.From, g.To, g.api.Attr("description").Text()}, g.ports())
	for _, service := range g.Services {
		words = slices.Concat(words, []string{service}, g.backends[service])
	}
	return words
}

func (g *group) ports() (ports []string) {
	for _, port := range g.api.Attr("namedPorts").Items() {
		ports = append(ports, port.Attr("name").Text()+":"+port.Attr("port").Text())
	}
	return ports
}

// balancers are the ids of the backend services and target pools that the move changes.
func (g *migration) balancers() (ids []string) {
	for _, group := range g.groups {
		ids = append(ids, group.Services...)
	}
	for _, m := range g.movers {
		ids = append(ids, m.pools...)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func (m *mover) createGroups() gcloud.Step {
	step := gcloud.Step{Title: "Create the instance groups in " + m.Zone}
	for _, g := range m.groups {
		if g.first != m {
			continue
		}
		var flags []string
		if description := g.api.Attr("description").Text(); description != "" {
			flags = append(flags, "--description="+description)
		}
		step.Lines = append(step.Lines, ifDue(create.of(g.To), gcloud.On(g.To, "create", flags...)))
		if ports := g.ports(); ports != nil {
			step.Lines = append(step.Lines, ifDue(namePorts.of(g.To), gcloud.On(g.To, "set-named-ports", gcloud.List("--named-ports", ports...))))
		}
	}
	return step
}

// membership adds a VM to a group or a pool, or removes it.
func membership(holder, verb, vm string) shell.Command {
	if cloud.CollectionOf(holder) == "targetPools" {
		return gcloud.On(holder, verb+"-instances", "--instances="+cloud.Name(vm), "--instances-zone="+cloud.ParseID(vm).Place)
	}
	return gcloud.On(holder, verb+"-instances", "--instances="+cloud.Name(vm))
}

func backendCommand(service, verb, group string, flags ...string) shell.Command {
	operand := []string{"--instance-group=" + cloud.Name(group), "--instance-group-zone=" + cloud.ParseID(group).Place}
	return gcloud.On(service, verb+"-backend", append(operand, flags...)...)
}

// health prints the state and the link of each VM behind a service.
func health(service string) shell.Command {
	return gcloud.On(service, "get-health", `--format=value[delimiter="\n"](status.healthStatus.map().format("{0} {1}",healthState,instance))`)
}

// leave takes the VM out of its groups and pools while it runs, so that its connections drain.
func (m *mover) leave() (lines []gcloud.Line) {
	for _, g := range m.groups {
		var leaving []gcloud.Line
		for _, service := range g.Services {
			if m.isRunning() {
				leaving = append(leaving, gcloud.Line{Scripted: []string{m.onHealth("note_health", service, m.from)}})
			}
		}
		lines = append(lines, onlyIf(leave.of(g.From, m.from), append(leaving, gcloud.Run(membership(g.From, "remove", m.from)))...)...)
	}
	for _, pool := range m.pools {
		lines = append(lines, ifDue(leave.of(pool, m.from), membership(pool, "remove", m.from)))
	}
	return lines
}

// onHealth calls one of the script's functions, with a key that is the same for the old VM and the new.
func (m *mover) onHealth(function, service, vm string) string {
	return append(shell.Command{function, fmt.Sprintf("%s/%s", m.id, cloud.Name(service)), vm}, health(service)...).String()
}

// join adds a backend only once its group has a member, and with that a network.
func (m *mover) join() gcloud.Step {
	step := gcloud.Step{Title: "Put the VM back in service"}
	for _, pool := range m.pools {
		step.Lines = append(step.Lines, ifDue(join.of(pool, m.to), membership(pool, "add", m.to)))
	}
	var waits []gcloud.Line
	for _, g := range m.groups {
		step.Lines = append(step.Lines, ifDue(join.of(g.To, m.to), membership(g.To, "add", m.to)))
		for _, service := range g.Services {
			if g.first == m {
				step.Lines = append(step.Lines, ifDue(join.of(service, g.To), backendCommand(service, "add", g.To, g.backends[service]...)))
			}
			if m.isRunning() {
				step.Notes = []string{"If the old VM was HEALTHY, go on only when the new one is."}
				wait := gcloud.Line{Text: health(service).String(), Scripted: []string{m.onHealth("await_health", service, m.to)}}
				waits = append(waits, onlyIf(join.of(g.To, m.to), wait)...)
			}
		}
	}
	step.Lines = append(step.Lines, waits...)
	return step
}

func (g *migration) retireBackends() gcloud.Step {
	step := gcloud.Step{Title: "Take the empty groups off their backend services"}
	for _, group := range g.groups {
		for _, service := range group.Services {
			step.Lines = append(step.Lines, ifDue(leave.of(service, group.From), backendCommand(service, "remove", group.From)))
		}
	}
	if step.Lines != nil {
		step.Lines = append([]gcloud.Line{review()}, step.Lines...)
	}
	return step
}
