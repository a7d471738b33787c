package rewrite

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/eval"
)

// site identifies a place, so that an edit can be matched with its readers.
type site struct {
	span
	// keys leads on from the span; each key ends in a NUL.
	keys string
}

type span struct {
	file       string
	start, end int
	// caller is set for a module argument, which each instance has to itself.
	caller *eval.Scope
}

func spanOf(where hcl.Range) span {
	return span{file: where.Filename, start: where.Start.Byte, end: where.End.Byte}
}

func joinKeys(path addr.Path) string {
	var keys strings.Builder
	for _, step := range path {
		keys.WriteString(keyText(step) + "\x00")
	}
	return keys.String()
}

func siteOf(place eval.Place) site {
	keys := joinKeys(place.Path)
	switch place.Kind {
	case eval.Argument:
		at := spanOf(place.Call.Header)
		at.caller = place.Scope
		return site{at, place.Name + "\x00" + keys}
	case eval.Assignment:
		return site{keys: place.Name + "\x00" + keys}
	case eval.Data:
		return site{span{file: place.File}, keys}
	case eval.Computed:
		keys = ""
	}
	return site{spanOf(place.Expr.Range()), keys}
}

type editedSite struct {
	site
	task *task
}

// siteIndex finds the tasks whose current edits touch a place.
type siteIndex struct {
	exact map[span][]editedSite
	// ordered is by file, then by start.
	ordered []editedSite
}

func compareSpans(a editedSite, b span) int {
	return cmp.Or(strings.Compare(a.file, b.file), cmp.Compare(a.start, b.start))
}

func indexSites(tasks []*task) siteIndex {
	index := siteIndex{exact: map[span][]editedSite{}}
	for _, t := range tasks {
		for _, s := range t.current().sites {
			index.exact[s.span] = append(index.exact[s.span], editedSite{s, t})
			index.ordered = append(index.ordered, editedSite{s, t})
		}
	}
	slices.SortFunc(index.ordered, func(a, b editedSite) int { return compareSpans(a, b.span) })
	return index
}

func (index siteIndex) behind(sources *eval.Sources, seen map[*eval.Sources]bool) []*task {
	var tasks []*task
	sources.Visit(seen, func(place eval.Place) {
		read := siteOf(place)
		if place.Kind == eval.Computed && !place.Vacant {
			first, _ := slices.BinarySearchFunc(index.ordered, read.span, compareSpans)
			for _, edit := range index.ordered[first:] {
				if edit.file != read.file || edit.start >= read.end {
					break
				}
				tasks = append(tasks, edit.task)
			}
			return
		}
		for _, edit := range index.exact[read.span] {
			if strings.HasPrefix(read.keys, edit.keys) || strings.HasPrefix(edit.keys, read.keys) {
				tasks = append(tasks, edit.task)
			}
		}
	})
	return tasks
}
