package runbook

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/value"
)

// Quota is what a runbook needs of one metric while originals and copies both exist.
type Quota struct {
	Project string `json:"project"`
	// Region is "" for a quota of the whole project.
	Region string `json:"region,omitempty"`
	Metric string `json:"metric" mask:"-"`
	Needs  int64  `json:"needs"`
	// Free is nil if the API did not report the quota.
	Free *int64 `json:"free"`

	// asker is the first address that needs it.
	asker addr.Instance
}

// need counts an object that is to be made against a metric at its place.
func (s subject) need(id, metric string, amount int64) {
	place := cloud.ParseID(id)
	i := slices.IndexFunc(s.needs, func(q Quota) bool {
		return q.Project == place.Project && q.Region == place.Region() && q.Metric == metric
	})
	if i >= 0 {
		s.needs[i].Needs += amount
	} else if amount > 0 {
		s.needs = append(s.needs, Quota{Project: place.Project, Region: place.Region(), Metric: metric, Needs: amount, asker: s.Address})
	}
}

var diskMetrics = map[string]string{"pd-standard": "DISKS_TOTAL_GB", "pd-balanced": "SSD_TOTAL_GB", "pd-ssd": "SSD_TOTAL_GB"}

func (s subject) needCopy(d disk) {
	if diskType := cloud.Name(d.wanted.Attr("type").Text()); diskMetrics[diskType] == "" {
		s.warn(diag.Quota, "The quota for %s, the type of disk %s, is not checked.", diskType, cloud.Name(d.To))
	} else {
		s.need(d.To, diskMetrics[diskType], d.wanted.Attr("sizeGb").Int()*int64(max(1, len(replicaZones(d.wanted)))))
	}
	for _, snapshot := range []string{d.First, d.Snapshot} {
		if snapshot != "" {
			s.need(snapshot, "SNAPSHOTS", 1)
		}
	}
}

var coreCount = regexp.MustCompile(`-(?:standard|custom|(?:high|mega|ultra|hyper)(?:mem|cpu))-(\d+)`)

// coresOf reads the metric and the CPUs from a machine type's name. A shared core counts as one.
func coresOf(vm value.Value) (metric string, cores int64) {
	machineType := cloud.Name(vm.Attr("machineType").Text())
	family, _, _ := strings.Cut(machineType, "-")
	if metric, cores = strings.ToUpper(family)+"_CPUS", 1; slices.Contains([]string{"e2", "n1", "f1", "g1", "custom"}, family) {
		metric = "CPUS"
	}
	if found := coreCount.FindStringSubmatch("-" + machineType); found != nil {
		cores, _ = strconv.ParseInt(found[1], 10, 64) // They are digits.
	}
	return metric, cores
}

// checkQuotas allows for a stopped VM giving up its CPUs, and for a stopped one's copy booting once.
func (g *migration) checkQuotas() {
	booting := map[[2]string]int64{}
	for _, m := range g.movers {
		if !m.hasVM() {
			continue
		}
		if m.deleteFirst != "" {
			m.need(m.template(), "INSTANCE_TEMPLATES", 1)
		}
		if m.deleteFirst == "" || m.changesRegion() {
			m.need(m.to, "INSTANCES", 1)
		}
		switch metric, cores := coresOf(m.vm); {
		case !m.isRunning():
			key := [2]string{cloud.ParseID(m.to).Project, metric}
			m.need(m.to, metric, max(0, cores-booting[key]))
			booting[key] = max(booting[key], cores)
		case m.changesRegion():
			m.need(m.to, metric, cores)
		}
		for _, nic := range m.vm.Attr("networkInterfaces").Items() {
			if m.changesRegion() {
				m.need(m.to, "IN_USE_ADDRESSES", int64(nic.Attr("accessConfigs").Len()))
			}
		}
	}
	g.compareQuotas()
}

func (p *planner) compareQuotas() {
	for i, q := range p.needs {
		for _, reported := range p.quotasAt(q).Items() {
			if reported.Attr("metric").Text() == q.Metric && amountOf(reported.Attr("limit")) >= 0 {
				p.needs[i].Free = new(amountOf(reported.Attr("limit")) - amountOf(reported.Attr("usage")))
			}
		}
		if free := p.needs[i].Free; free != nil && *free < q.Needs {
			reason := fmt.Sprintf("the %s needs %d of the quota %s in %s, and %d is free", p.noun, q.Needs, q.Metric, q.Place(), *free)
			p.refuseAt(q.asker, diag.Quota, reason, diag.Advice{Text: "ask for more quota, or delete what is no longer needed"})
		}
	}
}

// Place names where the quota holds.
func (q Quota) Place() string { return strings.TrimSuffix(q.Project+"/"+q.Region, "/") }

func (p *planner) quotasAt(q Quota) value.Value {
	if q.Region == "" {
		return p.cloud.Ask("projects/"+q.Project, "").Get("items.0.quotas")
	}
	for _, region := range p.cloud.Ask("projects/"+q.Project+"/regions", "").Attr("items").Items() {
		if region.Attr("name").Text() == q.Region {
			return region.Attr("quotas")
		}
	}
	return value.Null
}

// amountOf reads what the API gives as a float. The largest stands for no limit.
func amountOf(number value.Value) int64 {
	const plenty = 1 << 53
	amount, _ := strconv.ParseFloat(number.Text(), 64) // An absent usage is 0.
	return int64(min(amount, plenty))
}
