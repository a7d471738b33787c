package guard

import (
	"fmt"
	"strings"
	"testing"
)

func TestRules(t *testing.T) {
	const (
		replaced   = "delete create"
		elsewhere  = "projects/p/zones/us-central1-b/"
		attachment = `{"instance":"` + zone + `instances/web","disk":"` + zone + `disks/data"}`
		template   = `"source_instance_template":"projects/p/global/instanceTemplates/t?uniqueId=1"`

		kept, deleted = `{"device_name":"d","delete_rule":"NEVER"}`, `{"device_name":"d","delete_rule":"ON_PERMANENT_INSTANCE_DELETION"}`
		ssd           = `"scratch_disk":[{}]`
		subnet        = "projects/p/regions/us-central1/subnetworks/apps"
		onSubnet      = `"network_interface":[{"subnetwork":"` + subnet + `"}]`
	)
	group := func(size int, disks string, more ...string) string {
		return object("g", append(more, fmt.Sprintf(`"target_size":%d,"stateful_disk":[%s]`, size, disks))...)
	}
	config := func(disks string, more ...string) string {
		groups := `"instance_group_manager":"g","region_instance_group_manager":"g"`
		return object("one", append(more, groups, `"preserved_state":[{"disk":[`+disks+`]}]`)...)
	}
	subnetReplaced := entry{address: "subnetwork.apps", actions: replaced, before: object("apps"), after: object("apps")}
	disk := object("data", `"size":60`)
	diskReplaced := entry{address: "disk.data", actions: replaced, before: disk, after: disk}
	holder := entry{address: "instance.web", actions: "no-op", before: vm("web", attached("data"))}
	templated := entry{address: "instance_from_template.web", actions: "delete", before: vm("web", attached("data"), template)}
	swapping := entry{
		address: "instance.web", actions: "update", before: vm("web", attached("data")), after: vm("web", `"attached_disk":[{}]`),
		inner: `"after_unknown":{"attached_disk":[{"source":true}]}`,
	}
	newVM := entry{address: "instance.web", actions: "create", after: vm("web")}
	goneVM := []entry{{address: "instance.web", actions: "delete", before: vm("web", `"instance_id":"7"`, attached("data"))}}
	unpublished := entry{address: "instance.web", actions: "update", before: vm("web", public("203.0.113.9")), after: vm("web")}
	reserved := entry{address: "address.ip", actions: "no-op", before: object("ip", `"address":"203.0.113.9"`)}

	for name, test := range map[string]struct {
		changes, drift []entry
		members        []string
		live           map[string]string
		want, says     string
	}{
		"an empty plan": {},
		"a disk that grows": {
			changes: []entry{{address: "disk.data", actions: "update", before: disk, after: object("data", `"size":70`)}},
		},
		"a shrink in a plan without replace_paths": {
			changes: []entry{{address: "region_disk.data", actions: "create delete", before: disk, after: object("data", `"size":6`)}},
			want:    "block disk-shrunk region_disk.data", says: "set size = 60",
		},
		"an unknown size is no shrink": {
			changes: []entry{{address: "disk.data", actions: replaced, before: disk, after: object("data"), inner: `"after_unknown":{"size":true,"image":true},"replace_paths":[["image"]]`}},
			want:    "block disk-destroyed disk.data", says: "(known after apply)",
		},
		"a disk of another type": {
			changes: []entry{{
				address: "disk.data", actions: replaced, before: object("data", `"type":"pd-standard"`), after: object("data", `"type":"pd-ssd"`),
				inner: `"replace_paths":[["type"]]`,
			}},
			want: "block disk-destroyed disk.data", says: "gcedrift runbook disk google_compute_disk.data --to-type pd-ssd",
		},
		"a boot disk of another type": {
			changes: []entry{{
				address: "instance.web", actions: replaced, before: object("web", `"boot_disk":[{"initialize_params":[{"type":"pd-standard"}]}]`),
				after: object("web", `"boot_disk":[{"initialize_params":[{"type":"pd-ssd"}]}]`),
				inner: `"replace_paths":[["boot_disk",0,"initialize_params",0,"type"]]`,
			}},
			want: "block vm-destroyed instance.web", says: "gcedrift runbook disk google_compute_instance.web --to-type pd-ssd",
		},
		"a tainted disk": {
			changes: []entry{{address: "disk.data", actions: replaced, before: disk, after: disk, outer: `"action_reason":"replace_because_tainted"`}},
			want:    "block disk-destroyed disk.data", says: "terraform untaint",
		},
		"a deposed disk": {
			changes: []entry{{address: "disk.data", actions: "no-op", before: object("new")}, {address: "disk.data", actions: "delete", before: disk, outer: `"deposed":"00ff"`}},
			want:    "block disk-destroyed disk.data", says: "left over",
		},
		"a block renamed without moved": {
			changes: []entry{{address: "disk.old", actions: "delete", before: disk}, {address: "module.m[0].google_compute_disk.new", actions: "create", after: disk}},
			live:    map[string]string{zone + "disks/data": `{}`},
			want:    "block disk-destroyed disk.old", says: "add a moved block",
		},
		"ABANDON counts only once it is in the state": {
			changes: []entry{{address: "disk.data", actions: replaced, before: disk, after: object("data", `"deletion_policy":"ABANDON"`)}},
			want:    "block disk-destroyed disk.data",
		},
		"an abandoned disk keeps its name": {
			changes: []entry{{address: "disk.data", actions: replaced, before: object("data", `"deletion_policy":"ABANDON"`), after: disk}},
			want:    "warning abandoned disk.data", says: "under the same name",
		},
		"a forgotten disk": {
			changes: []entry{{address: "disk.data", actions: "forget", before: disk}},
			want:    "warning abandoned disk.data",
		},
		"a disk under a VM": {
			changes: []entry{diskReplaced, holder},
			want:    "block disk-under-vm disk.data", says: "VM web (google_compute_instance.web) is not rebuilt",
		},
		"a disk under a VM that -target left out": {
			changes: []entry{diskReplaced},
			members: []string{`"prior_state":{"values":{"root_module":{"child_modules":[{"resources":[
				{"address":"module.m.google_compute_instance.data","type":"google_compute_instance","values":` + vm("data") + `}]}]}}}`},
			want: "block disk-under-vm disk.data", says: "left with no boot disk",
		},
		"a disk under another root's VM": {
			changes: []entry{diskReplaced},
			live:    map[string]string{zone + "disks/data": `{"users":["` + zone + `instances/theirs"]}`},
			want:    "block disk-under-vm disk.data", says: "VM theirs",
		},
		"a disk under a VM that is rebuilt": {
			changes: []entry{diskReplaced, {address: "instance.web", actions: replaced, before: holder.before, after: holder.before}},
			want:    "block disk-destroyed disk.data; warning vm-destroyed instance.web",
		},
		"an older inventory lifts no block": {
			changes: []entry{{address: "instance.web", actions: "delete", before: vm("web", `"boot_disk":[{"auto_delete":true}]`)}},
			live:    map[string]string{zone + "instances/web": `{"disks":[{"boot":true,"autoDelete":false}]}`},
			want:    "block vm-destroyed instance.web",
		},
		"an old provider replaces a VM to grow its boot disk": {
			changes: []entry{{
				address: "instance.web", actions: replaced, inner: `"replace_paths":[["boot_disk",0,"initialize_params",0,"size"]]`,
				before: vm("web", `"boot_disk":[{"source":"`+zone+`disks/web","initialize_params":[{"size":20}]}]`), after: vm("web", `"boot_disk":[{"initialize_params":[{"size":50}]}]`),
			}},
			want: "block vm-destroyed instance.web", says: "gcloud compute disks resize web",
		},
		"an old provider replaces a VM whose boot disk was grown": {
			changes: []entry{{
				address: "instance.web", actions: replaced, inner: `"replace_paths":[["boot_disk",0,"initialize_params",0,"size"]]`,
				before: vm("web", `"boot_disk":[{"initialize_params":[{"size":50}]}]`), after: vm("web", `"boot_disk":[{"initialize_params":[{"size":20}]}]`),
			}},
			want: "block vm-destroyed instance.web", says: "set size = 50",
		},
		"a schedule attached by hand": {
			changes: []entry{{address: "instance.web", actions: replaced, before: vm("web", `"resource_policies":["nightly"],"scratch_disk":[{}]`), after: vm("web"), inner: `"replace_paths":[["resource_policies"]]`}},
			drift:   []entry{{address: "instance.web", actions: "update", before: vm("web", `"resource_policies":null`)}},
			want:    "block vm-destroyed instance.web", says: "changed outside Terraform",
		},
		"disks from an unseen template": {
			changes: []entry{templated},
			want:    "block vm-destroyed instance_from_template.web", says: "disk data",
		},
		"disks from a template that keeps them": {
			changes: []entry{templated, {address: "instance_template.t", actions: "no-op", before: object("t", `"disk":[{"boot":true,"auto_delete":true},{"auto_delete":false}]`)}},
			want:    "warning vm-destroyed instance_from_template.web",
		},
		"a flap's detach": {
			changes: []entry{{address: "instance.web", actions: "update", before: holder.before, after: vm("web")}, {address: "attached_disk.a", actions: "no-op", before: attachment}},
			want:    "block attachment-flap instance.web", says: "ignore_changes",
		},
		"a flap's attach": {
			changes: []entry{{address: "instance.web", actions: "no-op", before: vm("web")}, {address: "attached_disk.a", actions: "create", after: attachment}},
			drift:   []entry{{address: "attached_disk.a", actions: "delete", before: attachment}},
			want:    "warning attachment-flap attached_disk.a",
		},
		"a disk detached by hand is attached again": {
			changes: []entry{{address: "instance.web", actions: "no-op", before: vm("web")}, {address: "attached_disk.a", actions: "create", after: attachment}},
			drift:   []entry{{address: "attached_disk.a", actions: "delete", before: attachment}, {address: "instance.web", actions: "update", before: holder.before}},
		},
		"a first attachment": {
			changes: []entry{{address: "instance.web", actions: "no-op", before: vm("web")}, {address: "attached_disk.a", actions: "create", after: attachment}},
		},
		"an intended detach": {
			changes: []entry{{address: "instance.web", actions: "update", before: holder.before, after: vm("web")}, {address: "attached_disk.a", actions: "delete", before: attachment}},
			want:    "warning disk-detached attached_disk.a; warning disk-detached instance.web",
		},
		"a disk named another way stays attached": {
			changes: []entry{{address: "instance.web", actions: "update", before: holder.before, after: vm("web", `"attached_disk":[{"source":"data"}]`)}},
		},
		"a global address is released": {
			changes: []entry{{address: "global_address.ip", actions: "delete", before: reserved.before}},
			want:    "block address-lost global_address.ip", says: "203.0.113.9",
		},
		"an internal address is released": {
			changes: []entry{{address: "address.ip", actions: "delete", before: object("ip", `"address":"10.0.0.9","address_type":"INTERNAL"`)}},
			want:    "warning address-lost address.ip",
		},
		"a VM loses an address that may be ephemeral": {
			changes: []entry{unpublished},
			want:    "warning address-lost instance.web",
		},
		"a VM loses an address that was reserved by hand": {
			changes: []entry{unpublished},
			live:    map[string]string{"projects/p/regions/us-central1/addresses/ip": `{"address":"203.0.113.9"}`},
			want:    "block address-lost instance.web",
		},
		"an address goes to another VM": {
			changes: []entry{unpublished, reserved, {address: "instance.next", actions: "create", after: vm("next", public("203.0.113.9"))}},
			want:    "warning address-lost instance.web",
		},
		"a snapshot is deleted": {
			changes: []entry{{address: "snapshot.s", actions: "delete", before: object("s", `"source_disk":"data"`)}},
			want:    "block backup-destroyed snapshot.s", says: "snapshot s of disk data",
		},
		"a stateful group is deleted": {
			changes: []entry{{address: "instance_group_manager.g", actions: "delete", before: object("g", `"stateful_disk":[{"device_name":"d","delete_rule":"ON_PERMANENT_INSTANCE_DELETION"}]`)}},
			want:    "block group-destroyed instance_group_manager.g",
		},
		"a stateful group shrinks": {
			changes: []entry{{address: "region_instance_group_manager.g", actions: "update", before: group(3, deleted), after: group(2, kept)}},
			want:    "block group-shrunk region_instance_group_manager.g", says: "from 3 VMs to 2",
		},
		"a stateful group's size is unknown": {
			changes: []entry{{
				address: "instance_group_manager.g", actions: "update", before: group(3, deleted), after: group(3, deleted),
				inner: `"after_unknown":{"target_size":true}`,
			}},
			want: "block group-shrunk instance_group_manager.g", says: "may shrink",
		},
		"a group that keeps its disks shrinks": {
			changes: []entry{{address: "instance_group_manager.g", actions: "update", before: group(3, kept), after: group(1, kept)}},
			want:    "warning group-shrunk instance_group_manager.g",
		},
		"a stateless group shrinks": {
			changes: []entry{{address: "instance_group_manager.g", actions: "update", before: group(3, ""), after: group(1, "")}},
		},
		"a stateful group stops a VM": {
			changes: []entry{{
				address: "instance_group_manager.g", actions: "update", before: group(3, deleted), after: group(2, deleted, `"target_stopped_size":1`),
			}},
		},
		"a group stops preserving a disk": {
			changes: []entry{{address: "instance_group_manager.g", actions: "update", before: group(3, kept), after: group(3, "")}},
			want:    "block state-dropped instance_group_manager.g",
		},
		"a group shrinks under a per-instance config": {
			changes: []entry{
				{address: "instance_group_manager.g", actions: "update", before: group(3, ""), after: group(0, "")},
				{address: "per_instance_config.one", actions: "no-op", before: config(deleted)},
			},
			want: "block group-shrunk instance_group_manager.g", says: "of VM one",
		},
		"a group is replaced with its per-instance config": {
			changes: []entry{
				{address: "region_instance_group_manager.g", actions: replaced, before: group(3, ""), after: group(3, "")},
				{address: "region_per_instance_config.one", actions: "delete", before: config(deleted)},
			},
			want: "block group-destroyed region_instance_group_manager.g",
		},
		"a per-instance config is replaced": {
			changes: []entry{{
				address: "per_instance_config.one", actions: replaced, before: config(deleted), after: config(deleted, `"name":"two"`),
				inner: `"replace_paths":[["name"]]`,
			}},
			want: "block state-dropped per_instance_config.one",
		},
		"a per-instance config takes its VM along": {
			changes: []entry{
				{address: "instance_group_manager.g", actions: "no-op", before: group(3, deleted)},
				{address: "per_instance_config.one", actions: "delete", before: config("", `"remove_instance_on_destroy":true`)},
			},
			want: "block state-dropped per_instance_config.one", says: "deleted with it",
		},
		"a per-instance config that keeps its disk is deleted": {
			changes: []entry{{address: "per_instance_config.one", actions: "delete", before: config(kept)}},
			want:    "warning state-dropped per_instance_config.one",
		},
		"a machine image is deleted": {
			changes: []entry{{address: "machine_image.m", actions: "delete", before: object("m")}},
			want:    "block backup-destroyed machine_image.m",
		},
		"a subnet is replaced under a VM": {
			changes: []entry{subnetReplaced, {address: "instance.web", actions: "no-op", before: vm("web", onSubnet)}},
			want:    "block network-destroyed subnetwork.apps", says: "google_compute_instance.web",
		},
		"a subnet is replaced under a group": {
			changes: []entry{
				subnetReplaced, {address: "instance_template.t", actions: "no-op", before: object("t", onSubnet)},
				{address: "instance_group_manager.g", actions: "no-op", before: group(1, "", `"version":[{`+template+`}]`)},
			},
			want: "block network-destroyed subnetwork.apps",
		},
		"a subnet is replaced under another root's VM": {
			changes: []entry{subnetReplaced},
			live:    map[string]string{zone + "instances/theirs": `{"networkInterfaces":[{"subnetwork":"` + subnet + `"}]}`},
			want:    "block network-destroyed subnetwork.apps", says: "VM theirs",
		},
		"a network is deleted under a database": {
			changes: []entry{
				{address: "network.n", actions: "delete", before: object("n")},
				{address: "google_sql_database_instance.db", actions: "no-op", before: `{"private_network":"projects/p/global/networks/n"}`},
			},
			want: "block network-destroyed network.n",
		},
		"a subnet goes with its last VM": {
			changes: []entry{subnetReplaced, {address: "instance.web", actions: "delete", before: vm("web", onSubnet)}},
			live: map[string]string{
				zone + "instances/web":   `{"networkInterfaces":[{"subnetwork":"` + subnet + `"}]}`,
				zone + "instances/other": `{"networkInterfaces":[{"subnetwork":"` + subnet + `-2"}]}`,
			},
			want: "warning vm-destroyed instance.web",
		},
		"a rule is replaced without its ephemeral address": {
			changes: []entry{{address: "global_forwarding_rule.web", actions: "delete create", before: front("34.1.1.1"), after: front("")}},
			want:    "block address-lost global_forwarding_rule.web", says: "released",
		},
		"a rule is replaced with its address, named by link": {
			changes: []entry{reservedFront, {
				address: "global_forwarding_rule.web", actions: "delete create",
				before: front("34.1.1.1"), after: front("projects/p/global/addresses/front"),
			}},
		},
		"a rule is replaced without its static address": {
			changes: []entry{
				reservedFront, {address: "global_forwarding_rule.web", actions: "delete create", before: front("34.1.1.1"), after: front("")},
			},
			want: "block address-lost global_forwarding_rule.web", says: "stays reserved",
		},
		"a rule is replaced with an address that the plan does not show": {
			changes: []entry{{address: "global_forwarding_rule.web", actions: "delete create", before: front("34.1.1.1"), after: front("front")}},
			want:    "warning address-lost global_forwarding_rule.web", says: "live checks",
		},
		"a rule is replaced with the name of another live address": {
			changes: []entry{{address: "global_forwarding_rule.web", actions: "delete create", before: front("34.1.1.1"), after: front("front")}},
			live:    map[string]string{"projects/p/global/addresses/front": `{"address":"34.2.2.2"}`},
			want:    "block address-lost global_forwarding_rule.web",
		},
		"one of two rules on an address is deleted": {
			changes: []entry{
				{address: "global_forwarding_rule.web", actions: "delete", before: front("34.1.1.1")},
				{address: "global_forwarding_rule.tls", actions: "no-op", before: front("34.1.1.1")},
			},
			want: "warning address-lost global_forwarding_rule.web", says: "has that address too",
		},
		"a backend is dropped": {
			changes: []entry{{address: "backend_service.web", actions: "update", before: serving("a", "b"), after: serving("a")}},
			want:    "warning backend-cut-off backend_service.web", says: "cuts b off",
		},
		"a backend is added": {
			changes: []entry{{address: "backend_service.web", actions: "update", before: serving("a"), after: serving("a", "b")}},
		},
		"a group in use loses its port": {
			changes: []entry{
				{address: "backend_service.web", actions: "no-op", before: serving("a")},
				{address: "instance_group.a", actions: "update", before: object("a", `"named_port":[{"name":"http"}]`), after: object("a")},
			},
			want: "warning backend-cut-off instance_group.a", says: "named port http",
		},
		"a group in use loses a member": {
			changes: []entry{
				{address: "backend_service.web", actions: "no-op", before: serving("a")},
				{address: "instance_group.a", actions: "update", before: object("a", `"instances":["`+zone+`instances/w1"]`), after: object("a")},
			},
			want: "warning backend-cut-off instance_group.a", says: "loses w1",
		},
		"a subnet whose VMs were not read": {changes: []entry{subnetReplaced}, want: "warning network-destroyed subnetwork.apps"},
		"a VM with local SSDs is suspended": {
			changes: []entry{{
				address: "instance.web", actions: "update", before: vm("web", ssd), after: vm("web", ssd, `"desired_status":"SUSPENDED"`),
			}},
			want: "block vm-stopped instance.web", says: "local SSDs",
		},
		"a suspended VM with local SSDs is stopped": {
			changes: []entry{{
				address: "instance.web", actions: "update",
				before: vm("web", ssd, `"current_status":"SUSPENDED"`), after: vm("web", ssd, `"desired_status":"TERMINATED"`),
			}},
			want: "block vm-stopped instance.web",
		},
		"a VM with local SSDs is relabelled": {
			changes: []entry{{address: "instance.web", actions: "update", before: vm("web", ssd), after: vm("web", ssd, `"labels":{"a":"b"}`)}},
		},
		"a type without a rule is listed": {
			changes: []entry{{address: "google_sql_database_instance.db", actions: "delete", before: `{}`}},
			says:    `"not_checked":["google_sql_database_instance.db"]`,
		},
		"a stop that is not allowed": {
			changes: []entry{{address: "instance.web", actions: "update", before: vm("web", `"service_account":[{"scopes":["a"]}]`), after: vm("web", `"service_account":[{"scopes":["b"]}]`)}},
			want:    "warning vm-stopped instance.web", says: "allow_stopping_for_update",
		},
		"a stopped VM is resized": {
			changes: []entry{{address: "instance.web", actions: "update", before: vm("web", `"current_status":"TERMINATED"`), after: vm("web", `"machine_type":"e2-medium"`)}},
		},
		"a VM is told to stop": {
			changes: []entry{{address: "instance.web", actions: "update", before: vm("web"), after: vm("web", `"desired_status":"TERMINATED"`)}},
			want:    "warning vm-stopped instance.web", says: "does not start it again",
		},
		"a renamed twin": {
			changes: []entry{newVM}, drift: goneVM,
			live: map[string]string{zone + "instances/www": `{"id":"7"}`},
			want: "block live-twin instance.web", says: "live in us-central1-a, as www",
		},
		"a twin vouches for its disk": {
			changes: []entry{newVM, {address: "disk.data", actions: "create", after: disk}},
			drift:   append([]entry{{address: "disk.data", actions: "delete", before: disk}}, goneVM...),
			live: map[string]string{
				elsewhere + "instances/web": `{"disks":[{"source":"` + elsewhere + `disks/copy"}]}`,
				elsewhere + "disks/copy":    `{"sizeGb":"60"}`,
			},
			want: "block live-twin disk.data; block live-twin instance.web", says: "us-central1-b",
		},
		"the planned name is taken": {
			changes: []entry{newVM},
			live:    map[string]string{zone + "instances/web": `{}`},
			want:    "block live-twin instance.web", says: "the name is taken",
		},
		"a twin of a VM whose zone is unknown": {
			changes: []entry{{address: "instance.web", actions: "create", after: `{"name":"web","project":"p","machine_type":"e2-small"}`, inner: `"after_unknown":{"zone":true}`}},
			live:    map[string]string{elsewhere + "instances/web": `{"machineType":"e2-small"}`},
			want:    "block live-twin instance.web",
		},
		"an empty disk in the place of one with data": {
			changes: []entry{swapping, {address: "disk.new", actions: "create", after: object("new")}},
			want:    "block disk-swapped instance.web", says: "have its block follow",
		},
		"an empty disk, by its name and through an attachment": {
			changes: []entry{
				{address: "attached_disk.data", actions: replaced, before: attachment, after: `{"disk":"new"}`},
				{address: "disk.new", actions: "create", after: object("new")},
			},
			want: "block disk-swapped attached_disk.data",
		},
		"a restored disk in the place of one with data": {
			changes: []entry{
				swapping, {address: "disk.new", actions: "create", after: object("new", `"snapshot":"s"`)},
				{address: "disk.far", actions: "create", after: object("far", `"zone":"us-central1-b"`)},
			},
		},
		"either an empty disk or a restored one": {
			changes: []entry{
				swapping, {address: "disk.new", actions: "create", after: object("new", `"snapshot":"s"`)},
				{address: "disk.spare", actions: "create", after: object("spare")},
			},
			want: "warning disk-swapped instance.web",
		},
		"a namesake that is unlike": {
			changes: []entry{newVM},
			live:    map[string]string{elsewhere + "instances/web": `{"machineType":"n2-highmem-8"}`},
			want:    "warning live-twin instance.web",
		},
		"a namesake in the state is no twin": {
			changes: []entry{newVM, {address: "instance.b", actions: "no-op", before: vm("web", `"zone":"us-central1-b"`)}},
			live:    map[string]string{elsewhere + "instances/web": `{"machineType":"e2-small"}`},
		},
		"a VM that was deleted": {
			changes: []entry{newVM}, drift: goneVM, live: map[string]string{},
			want: "warning vanished instance.web", says: "no live VM",
		},
	} {
		t.Run(name, func(t *testing.T) {
			var inputs Inputs
			if test.live != nil {
				inputs.Inventory = inventoryOf(t, test.live)
			}
			report := judged(t, planOf(test.changes, test.drift, test.members...), inputs)
			isBlocked := strings.Contains(test.want, "block")
			if outline(report) != test.want || !strings.Contains(asJSON(report), test.says) || (report.Verdict == Blocked) != isBlocked || !report.Complete {
				t.Errorf("got %q, want %q saying %q:\n%s", outline(report), test.want, test.says, asJSON(report))
			}
		})
	}
}
