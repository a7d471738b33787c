package revert

import (
	"slices"

	"gcedrift/internal/drift"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/secret"
	"gcedrift/internal/model/shell"
	"gcedrift/internal/model/value"
	"gcedrift/internal/ops/gcloud"
	"gcedrift/internal/resource/schema"
)

// change is the differences that one rule covers at one address. It ends with
// all of its commands or with an obstacle, never with a part.
type change struct {
	*planner
	finding     *drift.Finding
	differences []drift.Difference
	// attribute names what a change without differences puts back.
	attribute string
	// id is the API object's, once VMs have their names back.
	id string
	// live and want are the whole resource, in the state's form.
	live, want value.Value

	ops      []op
	needs    []holding
	obstacle *gcloud.Obstacle
}

// holding is a disk or an address that a VM has now.
type holding struct{ thing, holder string }

func (p *planner) begin(f *drift.Finding, differences ...drift.Difference) *change {
	c := &change{planner: p, finding: f, differences: differences, id: f.Type.Owner(f.ID)}
	if f.Match != nil {
		c.id = f.Type.Owner(f.Match.ID)
	}
	p.changes = append(p.changes, c)
	return c
}

// apply runs a rule, and checks what holds for the commands of every rule.
func (c *change) apply(write func(*change)) {
	if write(c); c.obstacle != nil {
		c.ops = nil
	} else if c.isTangled() {
		c.leaveTangled()
	} else if c.showsSecret() {
		c.leaveSecret()
	}
	for _, o := range c.ops {
		if !o.phase.needsStop() {
			continue
		}
		if obstacle := whyUnstoppable(c.cloud.Get(o.object)); obstacle != nil {
			c.leave(obstacle.Code, obstacle.Summary, obstacle.Advice...)
		}
	}
}

func (c *change) showsSecret() bool {
	return slices.ContainsFunc(c.ops, func(o op) bool { return c.censor.Objects(append(o.command(), o.input)...) }) ||
		slices.ContainsFunc(c.differences, func(d drift.Difference) bool {
			// A flag for a set names all its elements, not only the one that differs.
			return d.Secret && !d.Field.Kind.IsMap() && (!d.Config.IsEmpty() || d.Extent == drift.SetElement)
		})
}

// whyUnstoppable is nil for a VM that a script may stop.
func whyUnstoppable(vm value.Value) *diag.Diagnostic {
	hasLocalSSD := slices.ContainsFunc(vm.Attr("disks").Items(), func(disk value.Value) bool {
		return disk.Attr("type").Text() == "SCRATCH"
	})
	switch status := vm.Attr("status").Text(); {
	case status == "TERMINATED":
	case status != "RUNNING":
		return &diag.Diagnostic{
			Code:    diag.InTransition,
			Summary: "the VM must be stopped for this, and it is " + status,
			Advice:  []diag.Advice{advise("bring it to RUNNING or TERMINATED, and run revert again")},
		}
	case hasLocalSSD:
		return &diag.Diagnostic{
			Code:    diag.LocalSSD,
			Summary: "the VM must be stopped for this, and a stop puts the data on its local SSDs at risk",
			Advice: []diag.Advice{{
				Text:     "save that data, stop the VM yourself, and run revert again",
				Commands: []shell.Command{gcloud.On(vm.Attr("selfLink").Text(), "stop", "--discard-local-ssd=true")},
			}, adviseAdopt},
		}
	}
	return nil
}

// run adds a command on the change's own object. The result is valid until the next call.
func (c *change) run(verb string, flags ...string) *op { return c.runOn(c.id, verb, flags...) }

func (c *change) runOn(id, verb string, flags ...string) *op {
	c.ops = append(c.ops, op{object: id, address: c.finding.Addr.String(), verb: verb, flags: flags, phase: changing})
	return &c.ops[len(c.ops)-1]
}

// update adds flags to the one command with this verb that the object gets.
func (c *change) update(verb string, flags ...string) *op {
	o := c.run(verb, flags...)
	o.shared = true
	return o
}

// configured is what the configuration sets at a dotted path.
func (c *change) configured(path string) value.Value { return c.finding.Comparison.Config.Get(path) }

// wanted is the value at a dotted path for a command that sets several at once.
// Those that the configuration leaves open go back to what was recorded.
func (c *change) wanted(path string) value.Value {
	if c.configured(path).IsNull() {
		return c.finding.Comparison.State.Get(path).Or(c.want.Get(path))
	}
	return c.want.Get(path)
}

func (c *change) differs(path string) bool { return !value.Equal(c.live.Get(path), c.want.Get(path)) }

func (c *change) attributes() []string {
	var paths []string
	for _, d := range c.differences {
		paths = append(paths, d.Path.String())
	}
	if c.attribute != "" {
		return []string{c.attribute}
	}
	if len(paths) == 0 && c.finding.Fault != nil {
		return []string{"boot_disk"}
	}
	return paths
}

// leave gives the change up. The first reason stands.
func (c *change) leave(code diag.Code, reason string, advice ...diag.Advice) {
	if c.ops = nil; c.obstacle != nil {
		return
	}
	c.obstacle = &gcloud.Obstacle{Address: c.finding.Addr.String(), Diagnostic: diag.New(code, reason, advice...)}
	if len(c.differences) > 0 {
		c.obstacle.Attribute = c.differences[0].Path.String()
	}
}

func (c *change) leaveSecret(advice ...diag.Advice) {
	c.leave(diag.Secret, "the command would hold a secret, which is never printed", append(advice, c.adviseApply())...)
}

// noCommand is the rule for a field that its type gives none. Only what Terraform cannot change in place is known to have none.
func noCommand(c *change) {
	if c.differences[0].Action.Destroys() {
		never("gcloud has no command that changes it in place")(c)
	} else {
		never("gcedrift knows no gcloud command that changes it on this " + c.finding.Type.Noun)(c)
	}
}

func never(reason string) func(*change) {
	return func(c *change) { c.leave(diag.NoCommand, reason, adviseAdopt, c.adviseApply()) }
}

func advise(text string) diag.Advice { return diag.Advice{Text: text} }

var adviseAdopt = advise("to keep it as it is now, run gcedrift adopt")

func (c *change) adviseApply() diag.Advice {
	action := schema.Update
	for _, d := range c.differences {
		action = max(action, d.Action)
	}
	if action.Destroys() {
		return advise("terraform apply would put it back only by destroying and recreating the " + c.finding.Type.Noun)
	}
	return advise("terraform apply puts it back in place, but acts on all other drift too; " + drift.ApplyLast)
}

// adviceOf is what a scan advises, or else adopt.
func adviceOf(f *drift.Finding) []diag.Advice {
	if len(f.Advice) == 0 {
		return []diag.Advice{advise("gcedrift scan says more, and gcedrift adopt may settle it")}
	}
	return f.Advice
}

// argumentLimit keeps well below the 128 KiB that Linux allows one argument.
const argumentLimit = 32 << 10

// setMetadata sets or, for null, removes one key. Each key is a change of its
// own, so that a secret holds up no other.
func (c *change) setMetadata(key string, wanted value.Value, isSecret bool) {
	switch {
	case wanted.IsNull():
		o := c.update("remove-metadata").item("--keys", key)
		if secret.IsLoginKey(key) {
			o.note("Removing " + key + " locks out those who log in with it; gcedrift adopt would leave it to them.")
		}
	case isSecret || secret.IsKey(key) || c.censor.Objects(wanted.Text()):
		text := "put the configured value in FILE, and run"
		if c.censor.Objects(secret.KeyPath("metadata", key)) {
			text, key = "put the configured value in FILE, and run, with its key for KEY,", "KEY"
		}
		c.leaveSecret(diag.Advice{
			Text:     text,
			Commands: []shell.Command{gcloud.On(c.id, "add-metadata", gcloud.List("--metadata-from-file", key+"=FILE"))},
		})
	case len(wanted.Text()) > argumentLimit:
		c.run("add-metadata", gcloud.List("--metadata-from-file", key+"=-")).input = wanted.Text()
	default:
		c.update("add-metadata").item("--metadata", key+"="+wanted.Text())
	}
}

// each makes a rule take its differences one at a time.
func each(write func(*change, *drift.Difference)) func(*change) {
	return func(c *change) {
		differences := c.differences
		c.differences = nil
		for _, d := range differences {
			one := c.begin(c.finding, d)
			one.live, one.want = c.live, c.want
			one.apply(func(one *change) { write(one, &d) })
		}
	}
}
