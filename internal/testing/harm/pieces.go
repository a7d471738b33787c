package harm

import "slices"

var modulePieces = []piece{
	{"VM", 26, (*scope).vm},
	{"disk", 20, (*scope).disk},
	{"random", 9, (*scope).random},
	{"trigger", 7, (*scope).trigger},
	{"lookup", 22, (*scope).lookup},
	{"snapshot", 6, (*scope).snapshot},
	{"group", 6, (*scope).group},
}

var rootPieces = slices.Concat(modulePieces, []piece{
	{"module", 13, (*scope).module},
	{"image", 3, (*scope).image},
	{"address", 4, (*scope).address},
	{"managed group", 3, (*scope).managedGroup},
	{"VM from a template", 3, (*scope).vmFromTemplate},
	{"regional disk", 2, (*scope).regionalDisk},
	{"network", 4, (*scope).network},
	{"firewall", 3, (*scope).firewall},
	{"route", 2, (*scope).route},
	{"file", 2, (*scope).localFile},
})
