package revert

import (
	"cmp"
	"slices"
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/shell"
	"gcedrift/internal/ops/gcloud"
)

// stage orders the steps, each of which is on one object.
type stage int

const (
	spareNames stage = iota
	// Other commands use a VM's former name.
	renames
	// What one VM lets go of, another may take.
	handovers
	// A VM may need its subnet's ranges back first.
	surroundings
	machines
	dependants
)

type batch struct {
	stage  stage
	object string
	ops    []op
}

// schedule makes the steps, and counts the VMs that they stop.
func (p *planner) schedule(ops []op) (steps []gcloud.Step, stops int) {
	batches := batchesOf(ops)
	last, staysDown := map[string]*batch{}, map[string]bool{}
	for _, b := range batches {
		last[b.object] = b
		staysDown[b.object] = staysDown[b.object] || slices.ContainsFunc(b.ops, func(o op) bool { return o.phase == stopping })
	}
	steps = []gcloud.Step{}
	downtimes := map[string]*downtime{}
	for _, b := range batches {
		if downtimes[b.object] == nil {
			downtimes[b.object] = &downtime{planner: p, vm: b.object, staysDown: staysDown[b.object]}
		}
		steps = append(steps, downtimes[b.object].step(b, last[b.object] == b))
	}
	for _, d := range downtimes {
		if d.stopped {
			stops++
		}
	}
	return steps, stops
}

func batchesOf(ops []op) []*batch {
	takers := map[string][]string{}
	for _, o := range ops {
		takers[o.takes] = append(takers[o.takes], o.object)
	}
	type key struct {
		stage  stage
		object string
	}
	var batches []*batch
	byKey := map[key]*batch{}
	for _, o := range ops {
		handsOver := o.frees != "" && slices.ContainsFunc(takers[o.frees], func(taker string) bool { return taker != o.object })
		k := key{stageOf(o, handsOver), o.object}
		if byKey[k] == nil {
			byKey[k] = &batch{stage: k.stage, object: o.object}
			batches = append(batches, byKey[k])
		}
		byKey[k].add(o)
	}
	for _, b := range batches {
		slices.SortStableFunc(b.ops, func(x, y op) int { return cmp.Compare(x.phase, y.phase) })
	}
	slices.SortStableFunc(batches, func(x, y *batch) int { return cmp.Compare(x.stage, y.stage) })
	return batches
}

func stageOf(o op, handsOver bool) stage {
	switch {
	case o.phase == parking:
		return spareNames
	case o.phase == renaming:
		return renames
	case handsOver:
		return handovers
	case o.phase == finishing:
		return dependants
	case cloud.CollectionOf(o.object) == "instances":
		return machines
	default:
		return surroundings
	}
}

func (b *batch) add(o op) {
	for i := range b.ops {
		if b.ops[i].absorb(o) {
			return
		}
	}
	b.ops = append(b.ops, o)
}

func (b *batch) title() string {
	var addresses []string
	for _, o := range b.ops {
		addresses = append(addresses, o.address)
	}
	slices.Sort(addresses)
	return strings.Join(slices.Compact(addresses), ", ")
}

// downtime gives a VM one stop and one start, however many steps it has. A
// person is shown those for the status that was read; a script looks again.
type downtime struct {
	*planner
	vm        string
	staysDown bool
	// needed is set once a command needs a stop; stopped, if the VM was running then.
	needed, stopped bool
}

func (d *downtime) step(b *batch, isLast bool) gcloud.Step {
	step := gcloud.Step{Title: b.title()}
	for _, o := range b.ops {
		line := o.line()
		if o.phase.needsStop() {
			d.stop(&step, o.target())
			line.Scripted = []string{d.call("halt", o.target()), line.Text}
		}
		if o.phase == stopping {
			line.Text, line.Scripted = "", line.Scripted[:1]
		}
		step.Lines, step.Notes = append(step.Lines, line), append(step.Notes, without(o.notes, step.Notes)...)
	}
	if isLast && d.needed {
		step.Lines = append(step.Lines, d.end())
	}
	return step
}

func (d *downtime) stop(step *gcloud.Step, id string) {
	vm := d.cloud.Get(d.vm)
	if d.needed = true; d.stopped || vm.Attr("status").Text() == "TERMINATED" {
		return
	}
	d.stopped = true
	step.Lines = append(step.Lines, gcloud.Line{Text: gcloud.On(id, "stop").String(), Scripted: []string{}})
	note := "This stops " + cloud.Name(id) + ", and starts it again."
	if d.staysDown {
		note = "This stops " + cloud.Name(id) + ", and leaves it stopped."
	}
	for _, nic := range vm.Attr("networkInterfaces").Items() {
		if ip := nic.Get("accessConfigs.0.natIP").Text(); ip != "" && gcloud.Reservation(d.cloud, d.vm, ip) == "" {
			note += " It loses its ephemeral address " + ip + "."
		}
	}
	step.Notes = append(step.Notes, note)
}

func (d *downtime) end() gcloud.Line {
	if d.staysDown {
		return gcloud.Line{Scripted: []string{d.call("leave_stopped", d.vm)}}
	}
	line := gcloud.Line{Scripted: []string{d.call("restart", d.vm)}}
	if d.stopped {
		line.Text = gcloud.On(d.vm, "start").String()
	}
	return line
}

// call passes a VM to one of the script's functions. Its numeric id outlasts a rename.
func (d *downtime) call(function, id string) string {
	return append(shell.Command{function, d.cloud.Get(d.vm).Attr("id").Text()}, gcloud.Operand(id)...).String()
}
