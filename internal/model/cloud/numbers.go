package cloud

type vmNumber struct{ project, zone, number string }

var vmsByNumber = Derived[map[vmNumber]string]{Build: func(x *Index) map[vmNumber]string {
	vms := map[vmNumber]string{}
	for _, id := range x.IDs("instances") {
		if number, at := x.Get(id).Attr("id").Text(), ParseID(id); number != "" {
			vms[vmNumber{at.Project, at.Place, number}] = id
		}
	}
	return vms
}}

// NumberedVM is the id of the VM with a numeric id in the zone of another id, or "". Only a VM can be renamed and stay itself.
func (x *Index) NumberedVM(beside, number string) string {
	at := ParseID(beside)
	return vmsByNumber.Of(x)[vmNumber{at.Project, at.Place, number}]
}
