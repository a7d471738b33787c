package guard

import (
	"fmt"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/value"
	"gcedrift/internal/terraform/tfplan"
)

func (j *judge) destruction(c *change) {
	switch {
	case isVM(c.t):
		j.vmDestruction(c)
		j.droppedAddresses(c)
	case isDisk(c.t):
		j.diskDestruction(c)
	case isAddress(c.t):
		j.addressRelease(c)
	case isGroupManager(c.t):
		j.groupDestruction(c)
	case isInstanceConfig(c.t):
		j.configDestruction(c)
	case isNetwork(c.t):
		j.networkDestruction(c)
	case isFrontend(c.t):
		j.frontendDestruction(c)
	case isBalancer(c.t):
		j.balancerChange(c)
	case c.t.AtRisk != nil:
		j.destroyed(c, Block, BackupDestroyed).AtRisk = c.t.AtRisk(c.object())
	}
}

// destroyed starts the finding about a destroy, with its cause and the ways to avoid it.
func (j *judge) destroyed(c *change, level Level, rule diag.Code) *Finding {
	summary := "the plan deletes " + c.title()
	if c.action == tfplan.Replace {
		summary = fmt.Sprintf("the plan destroys %s and creates a new one", c.title())
	}
	switch {
	case c.before.Attr("deletion_protection").True():
		summary += "; deletion protection would fail the apply part-way"
	case c.before.Attr("deletion_policy").Text() == "PREVENT":
		summary += "; its deletion_policy would fail the apply part-way"
	}
	finding := j.report(c, level, rule, summary)
	j.explain(finding)
	return finding
}

// object is the state in the API's form, as far as a type's AtRisk reads it.
func (c *change) object() cloud.Object {
	return cloud.Object{ID: c.name(), API: value.Object(map[string]value.Value{
		"sizeGb": c.before.Attr("size"), "sourceDisk": c.before.Attr("source_disk"),
		"address": c.before.Attr("address"), "addressType": c.before.Attr("address_type"),
	})}
}

// name is the id, or what is known of it.
func (c *change) name() string {
	if c.id == "" {
		return c.before.Attr("name").Text()
	}
	return c.id
}

// abandonment is a change that takes an object out of the state, and leaves it live.
func (j *judge) abandonment(c *change) {
	finding := j.report(c, Warning, Abandoned, fmt.Sprintf("%s stays live, and Terraform stops tracking it", c.title()))
	finding.Cause = "its deletion_policy is ABANDON"
	if c.action == tfplan.Forget {
		finding.Cause = "the configuration says to forget it, not to destroy it"
	}
	if !c.after.IsNull() && c.id != "" && j.plannedID(c) == c.id {
		finding.advise("the apply will fail to create another under the same name; rename the new one, or undo the change that replaces it")
	}
}
