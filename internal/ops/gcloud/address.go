package gcloud

import "gcedrift/internal/model/cloud"

type reservation struct{ project, region, ip string }

var reservations = cloud.Derived[map[reservation]string]{Build: func(live *cloud.Index) map[reservation]string {
	ids := map[reservation]string{}
	for _, id := range live.IDs("addresses") {
		address := cloud.ParseID(id)
		ids[reservation{address.Project, address.Region(), live.Get(id).Attr("address").Text()}] = id
	}
	return ids
}}

// Reservation is the id of the static address that a VM can be given as this
// IP address, or "" if that is ephemeral.
func Reservation(live *cloud.Index, vm, ip string) string {
	id := cloud.ParseID(vm)
	return reservations.Of(live)[reservation{id.Project, id.Region(), ip}]
}
