package guard

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/gce"
	"gcedrift/internal/resource/schema"
	"gcedrift/internal/terraform/tfplan"
)

// deletionCauses put Terraform's action_reason into words.
var deletionCauses = map[string]string{
	"":                                  "the plan was made with -destroy, or its block is gone",
	"delete_because_no_resource_config": "its block is no longer in the configuration",
	"delete_because_no_module":          "its module is no longer in the configuration",
	"delete_because_wrong_repetition":   "its block has gained or lost count or for_each",
	"delete_because_count_index":        "count no longer reaches its index",
	"delete_because_each_key":           "for_each no longer has its key",
	"delete_because_no_move_target":     "a moved block sends it to an address that is not configured",
}

// oldest has the remedies for what only old providers replace.
var oldest = sync.OnceValue(func() gce.Catalog {
	release, _ := schema.ParseVersion("3.0.0")
	return gce.ForRelease(release)
})

// explain says why the plan destroys an object, and how to make it not.
func (j *judge) explain(f *Finding) {
	c := f.about
	switch {
	case c.deposed != "":
		f.Cause = "it is left over from a create_before_destroy replacement that did not finish"
		f.advise("check that its successor has all that it held")
	case c.action == tfplan.Delete:
		j.explainDeletion(f)
	case c.reason == "replace_because_tainted":
		f.Cause = "it is marked as tainted"
		f.advise("if it is sound, remove the mark:", j.terraformCommand("untaint", f.Address))
	case c.reason == "replace_by_request":
		f.Cause = "the plan was made with -replace"
		f.advise("plan again without -replace")
	case c.reason == "replace_by_triggers":
		f.Cause = "something in its replace_triggered_by changes"
		f.advise("undo that change, or take it out of replace_triggered_by")
	default:
		j.explainReplacement(f)
	}
}

func (j *judge) explainDeletion(f *Finding) {
	c := f.about
	f.Cause = cmp.Or(deletionCauses[c.reason], "Terraform gives the reason "+c.reason)
	candidate := j.created[c.t.Name+" "+c.before.Attr("name").Text()]
	if candidate != nil && (j.plannedID(candidate) == "" || j.plannedID(candidate) == c.id) {
		f.advise(fmt.Sprintf("%s creates a %s of the same name; if that is this one, add a moved block from %s to it",
			candidate.address, c.t.Noun, c.address))
		return
	}
	f.advise("put it back in the configuration, or keep it outside Terraform:", j.terraformCommand("state", "rm", f.Address))
}

func (j *judge) explainReplacement(f *Finding) {
	c := f.about
	paths := c.causes()
	if len(paths) == 0 {
		f.Cause = "the plan does not say which change forces this"
		f.advise(`look for "forces replacement" in the plan's text, and undo that change`)
		return
	}
	f.Cause = pathNames(paths) + " cannot be changed in place"
	drifted := f.show(paths...)
	for _, size := range []addr.Path{diskSize, bootSize} {
		if shrinks(c, size) {
			j.explainShrinking(f, size)
			return
		}
	}
	if drifted {
		f.Cause += "; the live " + c.t.Noun + " was changed outside Terraform, and the plan would change it back"
		f.advise("write the live values into the configuration:", j.adoptCommand())
		return
	}
	if !slices.ContainsFunc(paths, func(path addr.Path) bool { return !c.after.At(path).IsUnknown() }) {
		// No edit to this block helps, so adopt has none to offer.
		f.Cause += ", and comes from something else that this plan changes"
		f.advise("undo the change to what it refers to, or put " + paths[0].String() + " in this block's ignore_changes")
		return
	}
	for _, path := range paths {
		if advice := c.remedy(path); advice != nil {
			f.advise(advice.Text, advice.Commands...)
		}
		j.adviseNewType(f, path)
	}
	f.advise("undo that change, or preview an edit that keeps the live value:",
		append(j.adoptCommand(), "--include-pending", "--target", f.Address))
}

// causes are the paths that force a replacement. The provider also lists what
// is merely computed anew, which is no cause if a known value changes too.
func (c *change) causes() []addr.Path {
	paths := c.replacePaths
	if len(paths) == 0 && isDisk(c.t) && shrinks(c, diskSize) {
		return []addr.Path{diskSize}
	}
	known := slices.DeleteFunc(slices.Clone(paths), func(path addr.Path) bool {
		return c.after.At(path).IsUnknown() || value.Equal(c.before.At(path), c.after.At(path))
	})
	if len(known) > 0 {
		return known
	}
	return paths
}

// remedy is a way to make the change at a path by hand, without a replacement.
func (c *change) remedy(path addr.Path) *diag.Advice {
	t := oldest().Type(c.t.Name)
	if t == nil || c.id == "" {
		return nil
	}
	if last := len(path) - 1; last > 0 && path[last].Name == "" {
		path = path[:last]
	}
	field := fieldAt(t.Fields, path)
	if field == nil || field.Remedy == nil || c.after.At(path).IsUnknown() {
		return nil
	}
	return field.Remedy(schema.Change{
		Values:   schema.Values{Config: c.after.At(path), State: c.before.At(path), Live: c.before.At(path)},
		Resource: schema.Values{Config: c.after, State: c.before, Live: c.before},
		ID:       c.id,
	})
}
