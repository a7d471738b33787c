package rewrite

import (
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"gcedrift/internal/terraform/config"
)

func TestRank(t *testing.T) {
	for name, test := range map[string]struct {
		costs []cost
		// want holds positions in costs.
		want []int
	}{
		"nothing":                     {},
		"the nearest first":           {[]cost{{distance: 2}, {distance: 0}, {distance: 1}}, []int{1, 2, 0}},
		"a reference before its text": {[]cost{{spelledOut: 1}, {}}, []int{1, 0}},
		"near text before a far name": {[]cost{{distance: 1}, {spelledOut: 1}}, []int{1, 0}},
		"equals stay as listed":       {[]cost{{distance: 1}, {}, {}, {distance: 1}}, []int{1, 2, 0, 3}},
	} {
		var listed []*candidate
		for _, each := range test.costs {
			listed = append(listed, &candidate{cost: each})
		}
		ranked := &task{listing: listing{candidates: slices.Clone(listed)}}
		rank([]*task{{}, ranked})
		var got []int
		for _, c := range ranked.candidates {
			got = append(got, slices.Index(listed, c))
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}

// requestFor writes a root, and asks for goals as a scenario spells them.
func requestFor(t *testing.T, files map[string]string, goals string) Request {
	dir := t.TempDir()
	for name, content := range files {
		writeFile(t, filepath.Join(dir, name), content)
	}
	cfg, before := evaluate(t, config.Options{Dir: dir})
	return Request{Config: cfg, Others: othersThan(cfg), Before: before, Resolver: applied{}, Goals: parseGoals(t, goals)}
}

func TestStrategiesInOrder(t *testing.T) {
	files := map[string]string{
		"main.tf": `
locals {
  vms = { a = {} }
}
resource "google_compute_instance" "plain" {
  zone = "z-a"
}
resource "google_compute_instance" "row" {
  for_each = local.vms
  zone     = lookup(each.value, "zone", "z-a")
}
module "m" {
  source = "./m"
  zone   = "z-a"
}
`,
		"m/main.tf": `
variable "zone" {}
resource "google_compute_instance" "vm" {
  zone = var.zone
}
`,
	}
	for goal, want := range map[string][]strategy{
		`google_compute_instance.plain set zone "z-a"`:       {awaitOthers},
		`google_compute_instance.plain set zone "z-b"`:       {editSource, exceptInBlock},
		`google_compute_instance.plain set hostname "h"`:     {editBlock, exceptInBlock},
		`google_compute_instance.plain drop`:                 {removeWhole},
		`google_compute_instance.row["a"] set zone "z-b"`:    {fillGap, exceptInBlock, exceptInBlock},
		`module.m.google_compute_instance.vm set zone "z-b"`: {editSource, exceptAtCall, exceptInBlock},
	} {
		request := requestFor(t, files, goal)
		root, goals := newRootFiles(request.Config, request.Others), newGoalSet(request)
		tasks, lister := goals.activeTasks(), newLister(root, goals, request.Before)
		tasks[0].listing = lister.list(tasks[0])
		rank(tasks)
		var got []strategy
		for _, c := range tasks[0].candidates {
			got = append(got, c.strategy)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", goal, got, want)
		}
		// A candidate is data, so applying it leaves it as it was.
		if first := applyCandidates(root, tasks); !reflect.DeepEqual(first, applyCandidates(root, tasks)) {
			t.Errorf("%s: the same candidate gives other edits the second time", goal)
		}
	}
}
