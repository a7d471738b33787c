package rewrite

import (
	"cmp"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/parallel"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
	"gcedrift/internal/terraform/repo"
)

// reached is what some edits do to another reader of the files.
type reached struct {
	reader *repo.Reader
	faults []fault
	// ignores means that it gets new ignore_changes.
	ignores bool
}

// reachOthers evaluates every other reader of the edited files, before and after.
func reachOthers(others *repo.Others, edited *config.Config) []reached {
	byOrigin := map[string][]byte{}
	for path, content := range edited.Edits() {
		byOrigin[edited.Origin(path)] = content
	}
	return parallel.Map(others.Readers(slices.Collect(maps.Keys(byOrigin))), func(reader *repo.Reader) reached {
		r := reached{reader: reader}
		if reader.Config == nil {
			return r
		}
		files := map[string][]byte{}
		for origin, content := range byOrigin {
			files[reader.Config.CopyOf(origin)] = content
		}
		if now, err := reader.After(files); err != nil {
			r.faults = []fault{{reason: reason{kind: causesError, name: reader.Name, detail: err.Error()}}}
		} else {
			r.compare(reader.Before(), now)
		}
		return r
	})
}

func (r *reached) compare(before, after *eval.Result) {
	add := func(why reason, body eval.Body, path addr.Path) {
		why.reader, why.code = r.reader.Name, diag.SharedConfig
		r.faults = append(r.faults, fault{reason: why, body: body, path: path})
	}
	for _, f := range newProblems(before.Problems, after.Problems) {
		add(f.reason, eval.Body{}, nil)
	}
	known, providers := map[addr.Instance]bool{}, map[*eval.Provider]bool{}
	for _, was := range before.Instances {
		now := cmp.Or(after.Instance(was.Addr), after.Instance(after.MovedTo(was.Addr)))
		if now == nil {
			add(reason{kind: removesInstance, resource: was.Addr}, was.Body(), addr.Path{}.Attr(repeatedBy(was.Body().Block)))
			continue
		}
		known[now.Addr], r.ignores = true, r.ignores || len(now.IgnoreChanges) > len(was.IgnoreChanges)
		eachChange(was.Args, now.Args, func(path addr.Path) {
			add(reason{kind: changesOther, resource: was.Addr, path: path.String()}, was.Body(), path)
		})
		if !providers[was.Provider] {
			providers[was.Provider] = true
			eachChange(was.Provider.Args, now.Provider.Args, func(path addr.Path) {
				add(reason{kind: changesProvider, name: was.Provider.Name, path: path.String()}, was.Provider.Body(), path)
			})
		}
	}
	for _, now := range after.Instances {
		_, wasImported := before.Imports[now.Addr]
		if _, isImported := after.Imports[now.Addr]; isImported && !wasImported {
			add(reason{kind: importsInstance, resource: now.Addr}, eval.Body{}, nil)
		} else if !known[now.Addr] {
			add(reason{kind: createsInstance, resource: now.Addr}, eval.Body{}, nil)
		}
	}
}

func eachChange(before, after map[string]cty.Value, visit func(addr.Path)) {
	if !maps.EqualFunc(before, after, cty.Value.RawEquals) {
		comparison{differ: func(path addr.Path, _ cty.Value) { visit(path) }}.compare(cty.ObjectVal(before), cty.ObjectVal(after), nil)
	}
}

// othersFaults are asked for only once nothing else is amiss, as there may be many readers.
func (v *verifier) othersFaults(result *trial) (faults []fault) {
	isUnasked := func(f fault) bool { return len(v.goals.tasksAt(f)) == 0 }
	if len(result.files) == 0 || slices.ContainsFunc(result.faults, isUnasked) {
		return nil
	}
	for _, r := range reachOthers(v.others, result.config) {
		faults = append(faults, r.faults...)
	}
	return faults
}

// CheckOthers holds an edited configuration against the other readers of its files. It returns
// the first change that one of them would see, or else what a person should know of them.
func CheckOthers(others *repo.Others, edited *config.Config) (harm string, warnings []diag.Diagnostic) {
	var ignoring, unloaded []string
	for _, r := range reachOthers(others, edited) {
		switch {
		case len(r.faults) > 0:
			return r.faults[0].reason.String(), nil
		case r.reader.Config == nil:
			unloaded = append(unloaded, r.reader.Name)
		case r.ignores:
			ignoring = append(ignoring, r.reader.Name)
		}
	}
	if len(ignoring) > 0 {
		warnings = append(warnings, diag.Newf(diag.SharedConfig,
			"the new ignore_changes also holds in %s, whose plans will then ignore a change of that argument", diag.List(ignoring)))
	}
	if len(unloaded) > 0 {
		warnings = append(warnings, diag.Newf(diag.SharedConfig,
			"%s may read an edited file, and could not be loaded to check that; plan it before you merge", diag.List(unloaded)))
	}
	return "", warnings
}
