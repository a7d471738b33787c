package guard

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gcedrift/gcpclient"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
)

const zone = "projects/p/zones/us-central1-a/"

// object is the attributes of something in zone; later members beat earlier ones.
func object(name string, members ...string) string {
	return fmt.Sprintf(`{%s}`, strings.Join(append([]string{`"project":"p","zone":"us-central1-a","region":"us-central1","name":"` + name + `"`}, members...), ","))
}

func vm(name string, members ...string) string {
	return object(name, append([]string{
		`"machine_type":"e2-small","boot_disk":[{"auto_delete":false,"device_name":"d0","source":"` + zone + `disks/` + name + `"}]`,
	}, members...)...)
}

func attached(disk string) string {
	return `"attached_disk":[{"source":"` + zone + `disks/` + disk + `"}]`
}

func public(address string) string {
	return `"network_interface":[{"access_config":[{"nat_ip":"` + address + `"}]}]`
}

func front(address string) string {
	return object("web", `"load_balancing_scheme":"EXTERNAL_MANAGED","ip_address":"`+address+`"`)
}

var reservedFront = entry{address: "global_address.front", actions: "no-op", before: object("front", `"address":"34.1.1.1"`)}

func serving(groups ...string) string {
	for i, group := range groups {
		groups[i] = `{"capacity_scaler":1,"group":"` + zone + `instanceGroups/` + group + `"}`
	}
	return object("web", `"port_name":"http","backend":[`+strings.Join(groups, ",")+`]`)
}

// entry is an element of resource_changes or resource_drift.
type entry struct {
	address, actions, before, after string
	// outer and inner are further members of the entry and of its change.
	outer, inner string
}

func (e entry) String() string {
	if !strings.Contains(e.address, "google_") {
		e.address = "google_compute_" + e.address
	}
	address, _ := addr.Parse(e.address)
	actions, _ := json.Marshal(strings.Fields(e.actions))
	return fmt.Sprintf(`{"address":%q,"mode":"managed","type":%q,%s,"change":{"actions":%s,"before":%s,"after":%s,%s}}`,
		e.address, address.Type, cmp.Or(e.outer, `"x":0`), actions, cmp.Or(e.before, "null"), cmp.Or(e.after, "null"), cmp.Or(e.inner, `"x":0`))
}

func planOf(changes, drift []entry, members ...string) string {
	list := func(entries []entry) string {
		texts := make([]string, len(entries))
		for i, e := range entries {
			texts[i] = e.String()
		}
		return strings.Join(texts, ",\n")
	}
	return "{" + strings.Join(append([]string{
		`"format_version":"1.2","planned_values":{}`, `"resource_changes":[` + list(changes) + `]`, `"resource_drift":[` + list(drift) + `]`,
	}, members...), ",\n") + "}"
}

func writeFile(t testing.TB, name, text string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

// inventoryOf saves a whole reading of project p, with the API's JSON by id.
func inventoryOf(t *testing.T, objects map[string]string) string {
	t.Helper()
	inventory := &gcpclient.Inventory{Taken: time.Unix(0, 0)}
	for _, collection := range []string{"instances", "disks", "addresses", "snapshots", "images"} {
		inventory.Read = append(inventory.Read, gcpclient.Scope{Project: "p", Collection: collection})
	}
	for id, text := range objects {
		inventory.Objects = append(inventory.Objects, gcpclient.Object{ID: id, Collection: cloud.CollectionOf(id), JSON: []byte(text)})
	}
	var saved strings.Builder
	if err := gcpclient.WriteSnapshot(&saved, inventory, nil); err != nil {
		t.Fatal(err)
	}
	return writeFile(t, "live.json", saved.String())
}

// try runs guard, without the live checks unless inputs ask for them.
func try(t testing.TB, plan string, inputs Inputs) (*Report, error) {
	inputs.Plan, inputs.Stdin = "-", strings.NewReader(plan)
	if inputs.Live == "" && inputs.Inventory == "" {
		inputs.Live = LiveOff
	}
	return Run(t.Context(), inputs)
}

func judged(t testing.TB, plan string, inputs Inputs) *Report {
	t.Helper()
	report, err := try(t, plan, inputs)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// outline gives each finding as "level rule address".
func outline(report *Report) string {
	var lines []string
	for _, finding := range report.Findings {
		lines = append(lines, fmt.Sprintf("%s %s %s", finding.Level, finding.Rule, strings.TrimPrefix(finding.Address, "google_compute_")))
	}
	return strings.Join(lines, "; ")
}

func asJSON(report *Report) string {
	text, _ := json.Marshal(report)
	return string(text)
}
