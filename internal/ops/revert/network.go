package revert

import (
	"slices"
	"strings"

	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/value"
	"gcedrift/internal/ops/gcloud"
)

func setProtocols(c *change) {
	if c.live.Attr("allow").IsEmpty() != c.want.Attr("allow").IsEmpty() {
		never("gcloud cannot turn a rule that allows into one that denies, or back")(c)
		return
	}
	var specs []string
	for _, block := range slices.Concat(c.want.Attr("allow").Items(), c.want.Attr("deny").Items()) {
		switch protocol, ports := block.Attr("protocol").Text(), block.Attr("ports").Texts(); len(ports) {
		case 0:
			specs = append(specs, protocol)
		case 1:
			specs = append(specs, protocol+":"+ports[0])
		default:
			c.leave(diag.NoCommand, "gcloud writes one entry for each port, which Terraform would not take for the block with ports "+
				strings.Join(ports, ", "), c.adviseApply(), adviseAdopt)
		}
	}
	c.update("update", gcloud.List("--rules", specs...))
}

var logMetadata = map[string]string{
	"INCLUDE_ALL_METADATA": "include-all", "EXCLUDE_ALL_METADATA": "exclude-all", "CUSTOM_METADATA": "custom",
}

func setFirewallLogs(c *change) {
	if logs := c.want.Get("log_config.0"); logs.IsNull() {
		c.update("update", "--no-enable-logging")
	} else {
		c.update("update", "--enable-logging", "--logging-metadata="+logMetadata[logs.Attr("metadata").Text()])
	}
}

func setMTU(c *change) {
	mtu := c.want.Attr("mtu").Text()
	o := c.run("update", "--mtu="+mtu).unless(gcloud.Is(c.id, "mtu", mtu))
	o.asks = true
	o.note("Running VMs on the network may lose connectivity until they are stopped and started.")
}

func setSecondaryRanges(c *change) {
	spell := func(block value.Value) string {
		return block.Attr("range_name").Text() + "=" + block.Attr("ip_cidr_range").Text()
	}
	live, want := textsOf(c.live.Attr("secondary_ip_range"), spell), textsOf(c.want.Attr("secondary_ip_range"), spell)
	holds := func(secondary string) gcloud.Fact {
		return gcloud.HoldsItem(c.id, "secondaryIpRanges", []string{"rangeName", "ipCidrRange"}, strings.SplitN(secondary, "=", 2)...)
	}
	// A range goes once no VM uses it, unless it may be in the way of one that comes back.
	lost, when := without(want, live), finishing
	if len(lost) > 0 {
		when = freeing
	}
	for _, secondary := range without(live, want) {
		name, _, _ := strings.Cut(secondary, "=")
		c.run("update", "--remove-secondary-ranges="+name).in(when).when(holds(secondary))
	}
	for _, secondary := range lost {
		if strings.HasSuffix(secondary, "=") {
			never("the range came from a reserved internal range")(c)
		}
		c.run("update", "--add-secondary-ranges="+secondary).unless(holds(secondary))
	}
}

func setFlowLogs(c *change) {
	logs := c.want.Get("log_config.0")
	if logs.IsNull() {
		c.run("update", "--no-enable-flow-logs")
		return
	}
	o := c.run("update", "--enable-flow-logs",
		"--logging-aggregation-interval="+gcloud.Choice(logs.Attr("aggregation_interval").Text()),
		"--logging-flow-sampling="+logs.Attr("flow_sampling").Text(),
		"--logging-metadata="+logMetadata[logs.Attr("metadata").Text()],
		"--logging-filter-expr="+logs.Attr("filter_expr").Text())
	if fields := logs.Attr("metadata_fields").Texts(); len(fields) > 0 {
		o.item("--logging-metadata-fields", fields...)
	}
}
