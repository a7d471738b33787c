package revert

import (
	"cmp"
	"slices"

	"gcedrift/internal/drift"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/value"
	"gcedrift/internal/ops/gcloud"
)

const bootParams = "boot_disk.0.initialize_params.0."

// resize grows a disk that was made anew, and smaller.
func resize(c *change) {
	size := c.want.Attr("size")
	if size.Int() < c.live.Attr("size").Int() {
		never("a disk can grow, but never shrink")(c)
		return
	}
	c.run("resize", "--size="+size.Text()+"GB").unless(gcloud.Is(c.id, "sizeGb", size.Text()))
}

func (c *change) setPerformance(disk, in string) {
	o := c.runOn(disk, "update")
	for _, setting := range [][3]string{
		{"provisioned_iops", "--provisioned-iops", "provisionedIops"},
		{"provisioned_throughput", "--provisioned-throughput", "provisionedThroughput"},
	} {
		if want := c.want.Get(in + setting[0]); c.differs(in + setting[0]) {
			o.flags = append(o.flags, setting[1]+"="+want.Text())
			o.unless(gcloud.Is(disk, setting[2], want.Text()))
		}
	}
}

// setPolicies removes before it adds, since an object takes one schedule.
func (c *change) setPolicies(id, path string) {
	live, want := c.live.Get(path).MapStrings(cloud.Link).Texts(), c.want.Get(path).MapStrings(cloud.Link).Texts()
	for _, policy := range without(live, want) {
		c.runOn(id, "remove-resource-policies", "--resource-policies="+gcloud.Near(id, policy)).in(freeing).
			when(gcloud.Holds(id, "resourcePolicies", policy))
	}
	for _, policy := range without(want, live) {
		c.addPolicy(id, policy)
	}
}

func (c *change) addPolicy(id, policy string) {
	c.runOn(id, "add-resource-policies", "--resource-policies="+gcloud.Near(id, policy)).
		unless(gcloud.Holds(id, "resourcePolicies", cloud.Link(policy)))
	c.require("policy", policy)
}

// require gives the change up if something that it attaches no longer exists.
func (c *change) require(noun, link string) {
	if c.cloud.Covers(link) && c.cloud.Get(link).IsNull() {
		c.leave(diag.Deleted, noun+" "+cloud.Name(link)+" is gone", advise("bring that back under its name, and run revert again"),
			adviseAdopt)
	}
}

func attachDiskPolicy(c *change) {
	disk := cloud.ParseID(c.id)
	c.addPolicy(c.id, cloud.ID{
		Project: disk.Project, Scope: "regions", Place: disk.Region(), Collection: "resourcePolicies", Name: cloud.Name(c.finding.ID),
	}.String())
}

// attachment is how a VM holds a disk.
type attachment struct {
	disk, device, mode string
	boot               bool
}

func attachmentOf(block value.Value, source string, boot bool) attachment {
	return attachment{
		cloud.Relative(block.Attr(source).Text()), block.Attr("device_name").Text(), cmp.Or(block.Attr("mode").Text(), "READ_WRITE"), boot,
	}
}

func (c *change) holds(a attachment) gcloud.Fact {
	return gcloud.HoldsDisk(c.id, a.device, a.disk, a.mode, a.boot)
}

func (c *change) detach(a attachment) {
	o := c.run("detach-disk", "--device-name="+a.device).in(freeing).when(c.holds(a))
	if o.frees = a.disk; a.boot {
		o.in(freeingStopped)
	} else if c.cloud.Get(c.id).Attr("status").Text() == "RUNNING" {
		o.note("Unmount " + cloud.Name(a.disk) + " in the guest first: detaching it does not wait for the guest.")
	}
}

func (c *change) attach(a attachment, flags ...string) {
	flags = append([]string{"--disk=" + gcloud.Near(c.id, a.disk), "--device-name=" + a.device, "--mode=" + gcloud.Mode(a.mode)}, flags...)
	if cloud.ParseID(a.disk).Scope == "regions" {
		flags = append(flags, "--disk-scope=regional")
	}
	o := c.run("attach-disk", flags...).in(attaching).unless(c.holds(a))
	if o.takes = a.disk; a.boot {
		o.phase, o.flags = changingStopped, append(o.flags, "--boot")
	}
	disk := c.cloud.Get(a.disk)
	if a.mode != "READ_ONLY" && disk.Attr("accessMode").Text() != "READ_WRITE_MANY" {
		c.need(a.disk)
	}
	if c.require("disk", a.disk); !disk.Get("diskEncryptionKey.sha256").IsEmpty() {
		c.leaveSecret()
	}
}

func setAttachedDisks(c *change) {
	var live, want []attachment
	for _, block := range c.live.Attr("attached_disk").Items() {
		live = append(live, attachmentOf(block, "source", false))
	}
	for _, block := range c.want.Attr("attached_disk").Items() {
		want = append(want, c.asRecorded(attachmentOf(block, "source", false), live))
	}
	for _, a := range live {
		if !slices.Contains(want, a) {
			c.detach(a)
		}
	}
	for _, a := range want {
		if !slices.Contains(live, a) {
			c.attach(a)
		}
	}
}

// asRecorded gives a disk that comes back the device name that the guest knew it by.
func (c *change) asRecorded(a attachment, live []attachment) attachment {
	isLive := slices.ContainsFunc(live, func(other attachment) bool { return other.disk == a.disk })
	for _, block := range c.finding.Comparison.State.Attr("attached_disk").Items() {
		if recorded := attachmentOf(block, "source", false); recorded.disk == a.disk && !isLive {
			return recorded
		}
	}
	return a
}

func reattachPart(c *change) {
	c.detach(attachmentOf(c.live, "disk", false))
	attachPart(c)
}

func attachPart(c *change) { c.attach(attachmentOf(c.want, "disk", false)) }

func (c *change) bootDisk() string { return cloud.Relative(c.live.Get("boot_disk.0.source").Text()) }

// bootsFromAnotherDisk holds when a swap is what a plan sees in the boot disk.
func bootsFromAnotherDisk(f *drift.Finding, outside []drift.Difference) bool {
	seen, _ := split(outside, "boot_disk.*")
	source := func(vm value.Value) string { return cloud.Relative(vm.Get("boot_disk.0.source").Text()) }
	return len(seen) > 0 && source(f.Comparison.State) != source(f.Comparison.Live)
}

// restoreBootDisk has the VM boot from its recorded disk, attached as it was.
func restoreBootDisk(c *change) {
	recorded, block := c.finding.Comparison.State.Get("boot_disk.0"), c.want.Get("boot_disk.0")
	live := attachmentOf(c.live.Get("boot_disk.0"), "source", true)
	if c.finding.Fault != nil || live.disk != cloud.Relative(recorded.Attr("source").Text()) {
		block = recorded
	}
	want := attachmentOf(block, "source", true)
	if c.finding.Fault != nil || live != want {
		c.replaceBootDisk(live, want, block.Attr("interface").Text())
	}
	c.run("set-disk-auto-delete", "--device-name="+want.device, gcloud.Switch("--auto-delete", block.Attr("auto_delete").True())).
		in(attaching)
}

func (c *change) replaceBootDisk(live, want attachment, bus string) {
	if c.finding.Fault == nil {
		c.detach(live)
	}
	if live.disk != want.disk {
		c.ops[0].note("The VM boots from " + cloud.Name(want.disk) + " again. " +
			cloud.Name(live.disk) + " is kept, with all that was written to it.")
	}
	if bus == "" {
		c.attach(want)
	} else {
		c.attach(want, "--interface="+bus)
	}
}

func nullIfEmpty(v value.Value) value.Value {
	if v.IsEmpty() {
		return value.Null
	}
	return v
}
