package gcesim

import (
	"fmt"
	"hash/crc32"
	"net/http"
	"regexp"
	"strconv"
	"strings"
)

// ProjectNumber is the number that the API takes in place of a project's id.
func (s *Sim) ProjectNumber(project string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ensureProject(project)
	return projectNumber(project)
}

// DisableAPI refuses every call to a project, as where Compute Engine was never enabled.
func (s *Sim) DisableAPI(project string) (remove func()) {
	number := s.ProjectNumber(project)
	return s.Inject(Fault{
		Match: func(r Request) bool {
			return strings.HasPrefix(r.Path+"/", "projects/"+project+"/") || strings.HasPrefix(r.Path+"/", "projects/"+number+"/")
		},
		Error: &Error{http.StatusForbidden, "accessNotConfigured", "The Compute Engine API is not enabled in project " + project + "."},
	})
}

var numberedLink = regexp.MustCompile(`projects/(\d+)/`)

// nameProjects puts ids in place of the project numbers in a call, so that replies hold only ids.
func (s *Sim) nameProjects(c *call) *Error {
	if _, err := strconv.ParseUint(c.project, 10, 64); err == nil {
		if s.projects[c.project] == "" {
			return notFound(ref{project: c.project})
		}
		c.project = s.projects[c.project]
	}
	s.nameProjectsIn(c.body)
	return nil
}

func (s *Sim) nameProjectsIn(value any) any {
	switch value := value.(type) {
	case string:
		if found := numberedLink.FindStringSubmatch(value); found != nil && s.projects[found[1]] != "" {
			return strings.Replace(value, found[0], "projects/"+s.projects[found[1]]+"/", 1)
		}
	case []any:
		for i := range value {
			value[i] = s.nameProjectsIn(value[i])
		}
	default:
		for key, member := range asDoc(value) {
			// These hold the user's own text.
			if key != "metadata" && key != "items" && key != "description" {
				asDoc(value)[key] = s.nameProjectsIn(member)
			}
		}
	}
	return value
}

func projectNumber(project string) string {
	return strconv.FormatUint(100_000_000_000+uint64(crc32.ChecksumIEEE([]byte(project))), 10)
}

func defaultServiceAccount(project string) string {
	return projectNumber(project) + "-compute@developer.gserviceaccount.com"
}

// ensureProject gives a project, when first named, what a new one has.
func (s *Sim) ensureProject(project string) {
	r := ref{project: project}
	if s.store.get(r) != nil {
		return
	}
	s.projects[projectNumber(project)] = project
	t := s.begin()
	t.put(r, doc{
		"kind": "compute#project", "id": s.store.newID(), "name": project, "selfLink": r.link(),
		"creationTimestamp": timestamp(), "defaultServiceAccount": defaultServiceAccount(project),
		"defaultNetworkTier": "PREMIUM", "xpnProjectStatus": "UNSPECIFIED_XPN_PROJECT_STATUS",
		"commonInstanceMetadata": doc{"kind": "compute#metadata", "fingerprint": fingerprint(nil)},
	})
	if !isImageProject(project) {
		t.addDefaultNetwork(r.inGlobal())
	}
	t.commit()
}

func (t *tx) addDefaultNetwork(r ref) {
	t.insert(r.sibling("networks", "default"), doc{"autoCreateSubnetworks": true, "description": "Default network for the project"})
	for _, rule := range []struct{ name, source, allowed string }{
		{"icmp", "0.0.0.0/0", `{"IPProtocol": "icmp"}`},
		{"internal", "10.128.0.0/9", `{"IPProtocol": "tcp", "ports": ["0-65535"]}, {"IPProtocol": "udp", "ports": ["0-65535"]}, {"IPProtocol": "icmp"}`},
		{"rdp", "0.0.0.0/0", `{"IPProtocol": "tcp", "ports": ["3389"]}`},
		{"ssh", "0.0.0.0/0", `{"IPProtocol": "tcp", "ports": ["22"]}`},
	} {
		body := fmt.Appendf(nil, `{"priority": 65534, "sourceRanges": [%q], "allowed": [%s]}`, rule.source, rule.allowed)
		t.insert(r.sibling("firewalls", "default-allow-"+rule.name), mustDecode(body))
	}
}

func (t *tx) serveProject(c *call) any {
	switch c.action() {
	case "get":
		if len(t.sim.quotas) > 0 {
			return t.reportQuotas(t.view(c.ref), c.project, "")
		}
		return t.store.get(c.ref)
	case "setCommonInstanceMetadata":
		d := t.edit(c.ref)
		t.setMetadata(d.ensure("commonInstanceMetadata"), c.body)
		return t.operation(c, d)
	}
	t.fail(noSuchMethod(c))
	return nil
}

// setMetadata replaces the items of a VM's or a project's metadata.
func (t *tx) setMetadata(metadata, sent doc) {
	t.checkFingerprint(sent.str("fingerprint"), metadata.str("fingerprint"))
	seen := map[string]bool{}
	for _, item := range sent.children("items") {
		key := item.str("key")
		t.require(key != "" && !seen[key], "Invalid value for field 'metadata': the key '%s' is empty or repeated.", key)
		seen[key] = true
	}
	metadata["items"] = tidyList(sent.list("items"))
	metadata["kind"], metadata["fingerprint"] = "compute#metadata", fingerprint(metadata["items"])
}
