package revert

import (
	"slices"
	"strings"

	"gcedrift/internal/drift"
	"gcedrift/internal/model/value"
	"gcedrift/internal/ops/gcloud"
	"gcedrift/internal/resource/schema"
)

// procedures are the code that the types name, for what takes more than a flag.
var procedures = map[schema.Procedure]func(*change){
	schema.SetLabels:              each(func(c *change, d *drift.Difference) { c.setLabel(c.id, d) }),
	schema.SetMetadata:            each(func(c *change, d *drift.Difference) { c.setMetadata(d.Key, formerValue(d), d.Secret) }),
	schema.SetMetadataItem:        setMetadataItem,
	schema.SetStartupScript:       each(setStartupScript),
	schema.SetTags:                setTags,
	schema.SetPolicies:            func(c *change) { c.setPolicies(c.id, "resource_policies") },
	schema.SetStatus:              setStatus,
	schema.SetMachineType:         setMachineType,
	schema.SetCPUPlatform:         setCPUPlatform,
	schema.SetServiceAccount:      setServiceAccount,
	schema.SetScheduling:          setScheduling,
	schema.SetAccess:              setAccess,
	schema.SetInterfaces:          setInterfaces,
	schema.SetAttachedDisks:       setAttachedDisks,
	schema.SetBootDisk:            restoreBootDisk,
	schema.SetBootDiskLabels:      each(func(c *change, d *drift.Difference) { c.setLabel(c.bootDisk(), d) }),
	schema.SetBootDiskPolicies:    func(c *change) { c.setPolicies(c.bootDisk(), bootParams+"resource_policies") },
	schema.SetBootDiskPerformance: func(c *change) { c.setPerformance(c.bootDisk(), bootParams) },
	schema.SetPerformance:         func(c *change) { c.setPerformance(c.id, "") },
	schema.ResizeDisk:             resize,
	schema.AttachDisk:             attachPart,
	schema.ReattachDisk:           reattachPart,
	schema.AttachDiskPolicy:       attachDiskPolicy,
	schema.SetPolicyDescription:   setPolicyDescription,
	schema.SetSnapshotCycle:       setSnapshotCycle,
	schema.SetProtocols:           setProtocols,
	schema.SetFirewallLogs:        setFirewallLogs,
	schema.SetMTU:                 setMTU,
	schema.SetSecondaryRanges:     setSecondaryRanges,
	schema.SetFlowLogs:            setFlowLogs,
	schema.SetMembers:             setMembers,
	schema.AddMember:              restoreMembership,
	schema.SetNamedPorts:          setNamedPorts,
	schema.ResizeGroup:            resizeGroup,
	schema.SetTemplate:            setTemplate,
	schema.SetAutohealing:         setAutohealing,
	schema.SetMaxSurge:            updateLimit("max_surge"),
	schema.SetMaxUnavailable:      updateLimit("max_unavailable"),
	schema.SetAutoscaling:         setAutoscaling,
}

// pathOf leads to a field through the first block of each kind.
func pathOf(field string) string { return strings.ReplaceAll(field, ".", ".0.") }

// ruleOf writes the commands for the fields of a setter.
func ruleOf(setter schema.Setter) func(*change) {
	return func(c *change) {
		want := c.want.Get(pathOf(setter.Path))
		switch {
		case setter.Never != "":
			never(setter.Never)(c)
		case setter.CannotRemove && want.IsEmpty():
			never("gcloud can change it, but not remove it")(c)
		case setter.Procedure != schema.NoProcedure:
			procedures[setter.Procedure](c)
		default:
			c.setFlag(setter, want)
		}
	}
}

func (c *change) setFlag(setter schema.Setter, want value.Value) {
	if setter.Flag.Form == schema.AsList {
		byText := func(a, b value.Value) int { return strings.Compare(a.Text(), b.Text()) }
		want = value.List(slices.SortedFunc(slices.Values(want.Items()), byText)...)
	}
	verb := setter.Verb
	if variant := c.finding.Type.Gcloud.Variant; variant != "" {
		verb += " " + gcloud.Choice(c.live.Attr(variant).Text())
	}
	o := c.run(verb, gcloud.Spell(setter.Flag, want))
	if o.shared = !setter.OwnCommand; setter.StoppedAt != "" {
		o.in(changingStopped).unless(gcloud.IsOn(c.id, setter.StoppedAt, want.True()))
	}
}

func (c *change) setLabel(id string, d *drift.Difference) {
	o := c.runOn(id, "update")
	switch o.shared = true; {
	// The provider's own label counts as configured only while it is live.
	case d.Config.IsNull() && !d.Live.IsNull():
		o.item("--remove-labels", d.Key)
	case d.Secret:
		c.leaveSecret()
	default:
		o.item("--update-labels", d.Key+"="+d.Config.Or(d.State).Text())
	}
}

func setMetadataItem(c *change) {
	isSecret := slices.ContainsFunc(c.differences, func(d drift.Difference) bool { return d.Secret }) || len(c.finding.Entry.Sensitive) > 0
	c.setMetadata(c.want.Attr("key").Text(), c.want.Attr("value"), isSecret)
}
