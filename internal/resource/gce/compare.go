package gce

import (
	"net/netip"
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/resource/schema"
)

// samePath holds when two links agree from "projects/" on.
func samePath(config, state string) bool {
	return strings.Contains(config, "projects/") && cloud.Relative(config) == cloud.Relative(state)
}

// sameNameOrPath also lets a bare name stand for a link.
func sameNameOrPath(config, state string) bool {
	return config == cloud.Name(state) || samePath(config, state)
}

// sameByNumber holds when the first link has a project's number where the second has any project.
func sameByNumber(numbered, other string) bool {
	project := cloud.ProjectOf(cloud.Relative(numbered))
	return cloud.IsNumber(project) && cloud.Relative(numbered) == cloud.WithProject(cloud.Relative(other), project)
}

// sameName compares last segments only.
func sameName(config, state string) bool { return cloud.Name(config) == cloud.Name(state) }

// keyOf drops the version from a KMS key's name.
func keyOf(keyVersion string) string {
	key, _, _ := strings.Cut(keyVersion, "/cryptoKeyVersions")
	return key
}

func sameKey(config, state string) bool { return samePath(keyOf(config), keyOf(state)) }

func sameAddress(config, state string) bool {
	a, errA := netip.ParseAddr(config)
	b, errB := netip.ParseAddr(state)
	return errA == nil && errB == nil && a == b
}

// canonicalAddress gives the many spellings of an IPv6 address one form.
func canonicalAddress(text string) string {
	if address, err := netip.ParseAddr(text); err == nil {
		return address.String()
	}
	return text
}

// sameRange holds for two spellings of one CIDR range.
func sameRange(config, state string) bool {
	a, errA := netip.ParsePrefix(config)
	b, errB := netip.ParsePrefix(state)
	return errA == nil && errB == nil && a == b
}

// rangeHolds reports whether one CIDR range or address includes all of another.
func rangeHolds(outer, inner string) bool {
	parse := func(text string) netip.Prefix {
		if address, err := netip.ParseAddr(text); err == nil {
			return netip.PrefixFrom(address, address.BitLen())
		}
		prefix, _ := netip.ParsePrefix(text) // An invalid range holds nothing.
		return prefix
	}
	a, b := parse(outer), parse(inner)
	return a.Bits() <= b.Bits() && a.Contains(b.Addr())
}

// emptyOr makes a value equal to its absence.
func emptyOr(usual string) func(config, state string) bool {
	return func(config, state string) bool { return config+state == usual && (config == "" || state == "") }
}

// sameSince is a rule that earlier releases lack.
func sameSince(v schema.Version, release string, same func(config, state string) bool) func(config, state string) bool {
	if v.Before(release) {
		return nil
	}
	return same
}

const scopePrefix = "https://www.googleapis.com/auth/"

var scopeAliases = map[string]string{
	"bigquery":              "bigquery",
	"cloud-platform":        "cloud-platform",
	"cloud-source-repos":    "source.full_control",
	"cloud-source-repos-ro": "source.read_only",
	"compute-ro":            "compute.readonly",
	"compute-rw":            "compute",
	"datastore":             "datastore",
	"logging-write":         "logging.write",
	"monitoring":            "monitoring",
	"monitoring-read":       "monitoring.read",
	"monitoring-write":      "monitoring.write",
	"pubsub":                "pubsub",
	"service-control":       "servicecontrol",
	"service-management":    "service.management.readonly",
	"sql":                   "sqlservice",
	"sql-admin":             "sqlservice.admin",
	"storage-full":          "devstorage.full_control",
	"storage-ro":            "devstorage.read_only",
	"storage-rw":            "devstorage.read_write",
	"taskqueue":             "taskqueue",
	"trace":                 "trace.append",
	"trace-append":          "trace.append",
	"trace-ro":              "trace.readonly",
	"useraccounts-ro":       "cloud.useraccounts.readonly",
	"useraccounts-rw":       "cloud.useraccounts",
	"userinfo-email":        "userinfo.email",
}

func sameScope(config, state string) bool {
	scope, isAlias := scopeAliases[config]
	return isAlias && scopePrefix+scope == state
}
