package rewrite

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/hclgen"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/datafile"
	"gcedrift/internal/terraform/legacy"
)

// edited is what came of applying some candidates.
type edited struct {
	// files holds the new contents of the files that changed.
	files    map[string][]byte
	warnings []diag.Diagnostic
	// rejected holds the tasks whose edits could not be made. err is such a failure of no one task.
	rejected map[*task]reason
	err      error
}

// applyCandidates makes the edits of each task's current candidate, in memory.
func applyCandidates(files *rootFiles, tasks []*task) edited {
	d := newDraft(files)
	for _, t := range inWritingOrder(tasks) {
		// The resources of one module instance all ask for the same Drop.
		if t.op == Drop && !d.isFirst(sharedDrop{t.unit, t.current().cost.distance}) {
			continue
		}
		d.task = t
		for _, e := range t.current().edits {
			e.apply(d)
		}
	}
	if len(d.rejected) > 0 {
		return edited{rejected: d.rejected}
	}
	contents, err := d.finish()
	return edited{files: contents, warnings: d.warnings, rejected: d.rejected, err: err}
}

// inWritingOrder sorts each goal's tasks by argument, so that the text does not depend on the order of the changes.
func inWritingOrder(tasks []*task) []*task {
	tasks = slices.Clone(tasks)
	for start, end := 0, 0; start < len(tasks); start = end {
		for end = start; end < len(tasks) && tasks[end].goal == tasks[start].goal; {
			end++
		}
		slices.SortStableFunc(tasks[start:end], func(a, b *task) int {
			if a.op == Ignore && b.op == Ignore {
				return 0
			}
			return cmp.Or(cmp.Compare(max(writingOrder[a.op], 0), max(writingOrder[b.op], 0)), strings.Compare(a.path[0].Name, b.path[0].Name), strings.Compare(a.name, b.name),
				cmp.Compare(writingOrder[a.op], writingOrder[b.op]), strings.Compare(a.path.String(), b.path.String()))
		})
	}
	return tasks
}

// writingOrder puts removals before additions, and new blocks after all arguments.
var writingOrder = map[Op]int{Unset: -1, RemoveElement: -1, RemoveBlock: -1, AddBlock: 1, Ignore: 2}

// sharedDrop is one way to take a unit out.
type sharedDrop struct {
	unit
	distance int
}

// draft gathers the edits of one trial. What several tasks add to, such as a
// table, is kept as a tree and printed by finish.
type draft struct {
	config *config.Config
	files  *rootFiles
	policy *policy
	// task is the one whose candidate is being applied.
	task *task

	native map[string]*hclgen.Editor
	legacy map[string]*legacy.Editor
	data   map[string]*datafile.Editor
	texts  map[string][]byte
	// jsonExprs holds the new expressions of .tf.json files, as HCL.
	jsonExprs map[hclsyntax.Expression]string

	trees  map[any]*tree
	stores map[storeKey]*store
	// notes are those of the arguments that are added.
	notes    map[site]string
	pins     map[storeKey]*pin
	names    map[declared]bool
	locals   map[*config.Block]*newLocals
	claims   map[site][]claim
	deferred []func()
	warnings []diag.Diagnostic
	rejected map[*task]reason
}

type claim struct {
	task  *task
	value string
}

func newDraft(files *rootFiles) *draft {
	return &draft{
		config: files.config, files: files, policy: files.policy,
		native:    map[string]*hclgen.Editor{},
		legacy:    map[string]*legacy.Editor{},
		data:      map[string]*datafile.Editor{},
		texts:     map[string][]byte{},
		jsonExprs: map[hclsyntax.Expression]string{},
		trees:     map[any]*tree{},
		stores:    map[storeKey]*store{},
		notes:     map[site]string{},
		pins:      map[storeKey]*pin{},
		names:     map[declared]bool{},
		locals:    map[*config.Block]*newLocals{},
		claims:    map[site][]claim{},
		rejected:  map[*task]reason{},
	}
}

// finish returns the new contents of the files that changed.
func (d *draft) finish() (map[string][]byte, error) {
	for i := 0; i < len(d.deferred); i++ {
		d.deferred[i]()
	}
	files := d.texts
	var err error
	for path, editor := range d.native {
		if files[path], err = editor.Bytes(); err != nil {
			return nil, fmt.Errorf("%s: %w", d.config.Rel(path), err)
		}
		before, _ := d.config.Read(path) // empty for a new file
		files[path] = placeNotes(before, files[path])
	}
	for path, editor := range d.legacy {
		if files[path], err = editor.Bytes(); err != nil {
			return nil, fmt.Errorf("%s: %w", d.config.Rel(path), err)
		}
	}
	for path, editor := range d.data {
		if files[path], err = editor.Bytes(); err != nil {
			return nil, fmt.Errorf("%s: %w", d.config.Rel(path), err)
		}
	}
	for path, content := range files {
		if before, _ := d.config.Read(path); bytes.Equal(before, content) {
			delete(files, path)
		}
	}
	return files, nil
}

// check rejects the current task if its edit could not be made.
func (d *draft) check(err error) {
	if err != nil {
		d.rejected[d.task] = reason{kind: cannotEdit, detail: err.Error()}
	}
}

// claim rejects all tasks that want different values at one site.
func (d *draft) claim(at site, value cty.Value) {
	mine := claim{d.task, describe(value)}
	d.claims[at] = append(d.claims[at], mine)
	claims := d.claims[at]
	conflict := reason{kind: valuesConflict}
	if _, lost := d.rejected[claims[0].task]; lost && len(claims) > 1 {
		d.rejected[d.task] = conflict
	} else if claims[0].value != mine.value {
		for _, c := range claims {
			d.rejected[c.task] = conflict
		}
	}
}

// later runs an edit once all tasks have had their say.
func (d *draft) later(edit func()) {
	t := d.task
	d.deferred = append(d.deferred, func() {
		d.task = t
		edit()
	})
}

// pending returns the tree for a key. The first caller's write prints it.
func (d *draft) pending(key any, write func(*tree)) *tree {
	if d.trees[key] == nil {
		node := &tree{}
		d.trees[key] = node
		d.later(func() { write(node) })
	}
	return d.trees[key]
}

// isFirst holds only the first time that it is asked of a key.
func (d *draft) isFirst(key any) bool {
	first := d.trees[key] == nil
	if first {
		d.trees[key] = &tree{}
	}
	return first
}

// checkFile rejects the current task if a file may not be edited, and reports whether it may.
func (d *draft) checkFile(node *config.Node, path string) bool {
	refusal := d.policy.forbids(d.task, node, path)
	if refusal != nil {
		d.rejected[d.task] = reason{kind: forbiddenFile, code: refusal.Code, detail: refusal.Summary}
	}
	return refusal == nil
}

// references are those that the current task's values may be written as.
func (d *draft) references() map[string]Reference {
	if d.task.current().references {
		return d.task.goal.references
	}
	return nil
}

func (d *draft) leaf(value cty.Value) *tree { return &tree{leaf: &value, references: d.references()} }

// change makes a change to the node that stands for a traced value.
func (d *draft) change(node *tree, c valueChange) {
	if c.gap != nil {
		node = node.vacancy(c.gap.Path, *c.gap)
	}
	if c.claim != nil {
		d.claim(*c.claim, c.values[0])
	}
	switch node = node.at(c.below); c.op {
	case Set:
		node.set(c.values[0], d.references())
		node.hidesShared = c.hidesShared
	case AddElement:
		node.add(c.values, d.references())
	case RemoveElement:
		node.remove(c.values[0])
	}
}
