package gcesim

import (
	"fmt"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// quota is a metric in one region of a project, or with no region in the whole project.
type quota struct{ project, region, metric string }

// SetQuota limits a metric in a region, or with "" in the whole project. Only
// the quotas that were set are reported and enforced. The metrics are CPUS and
// its kin such as N2_CPUS, INSTANCES, INSTANCE_GROUPS, DISKS_TOTAL_GB, SSD_TOTAL_GB,
// SNAPSHOTS and INSTANCE_TEMPLATES.
func (s *Sim) SetQuota(project, region, metric string, limit int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.quotas == nil {
		s.quotas = map[quota]int{}
	}
	s.quotas[quota{project, region, metric}] = limit
}

func (t *tx) reportQuotas(d doc, project, region string) doc {
	var metrics []string
	for q := range t.sim.quotas {
		if q.project == project && q.region == region {
			metrics = append(metrics, q.metric)
		}
	}
	slices.Sort(metrics)
	for _, metric := range metrics {
		q := quota{project, region, metric}
		d.add("quotas", doc{"metric": metric, "limit": t.sim.quotas[q], "usage": t.usage(q)})
	}
	return d
}

// usage is as it was before the call.
func (t *tx) usage(q quota) (total int) {
	for key, b := range t.store.buckets {
		if key.project == q.project && kinds[key.collection] != nil {
			for _, rec := range b.byName {
				total += q.takenBy(rec.ref, mustDecode(rec.raw))
			}
		}
	}
	return total
}

func (t *tx) enforceQuotas() {
	for q, limit := range t.sim.quotas {
		more := 0
		for _, r := range t.order {
			more += q.takenBy(r, t.edits[r]) - q.takenBy(r, t.before(r))
		}
		if more > 0 && t.usage(q)+more > limit {
			t.fail(&Error{http.StatusForbidden, "quotaExceeded", fmt.Sprintf("Quota '%s' exceeded. Limit: %d.0", q.metric, limit)})
		}
	}
}

var (
	countedAs = map[string]string{
		"instances": "INSTANCES", "instanceGroups": "INSTANCE_GROUPS", "snapshots": "SNAPSHOTS", "instanceTemplates": "INSTANCE_TEMPLATES",
	}
	storedAs  = map[string]string{"pd-standard": "DISKS_TOTAL_GB", "pd-balanced": "SSD_TOTAL_GB", "pd-ssd": "SSD_TOTAL_GB"}
	coreCount = regexp.MustCompile(`-(\d+)`)
)

func (q quota) takenBy(r ref, d doc) int {
	switch {
	case len(d) == 0 || r.project != q.project || (q.region != "" && r.inRegion().scope != "regions/"+q.region):
	case countedAs[r.collection] == q.metric:
		return 1
	case r.collection == "disks" && storedAs[path.Base(d.str("type"))] == q.metric:
		return d.num("sizeGb") * max(1, len(d.list("replicaZones")))
	case r.collection == "instances" && d.str("status") == running:
		machineType := path.Base(d.str("machineType"))
		family, _, _ := strings.Cut(machineType, "-")
		metric, cores := strings.ToUpper(family)+"_CPUS", 1
		if slices.Contains([]string{"e2", "n1", "f1", "g1", "custom"}, family) {
			metric = "CPUS"
		}
		if found := coreCount.FindStringSubmatch(machineType); found != nil {
			cores, _ = strconv.Atoi(found[1])
		}
		if metric == q.metric {
			return cores
		}
	}
	return 0
}
