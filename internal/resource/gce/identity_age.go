package gce

import (
	"fmt"
	"time"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

func timeOf(text value.Value) time.Time {
	at, _ := time.Parse(time.RFC3339, text.Text()) // Zero where there is none.
	return at
}

// RecordedCreation is when a state entry's object was created, or zero.
func RecordedCreation(attrs value.Value) time.Time { return timeOf(attrs.Attr("creation_timestamp")) }

// Creation is when a live object was created, or zero.
func Creation(object cloud.Object) time.Time { return timeOf(object.API.Attr("creationTimestamp")) }

// IsRecorded reports whether a live object is the one that a state entry was
// read from, and not another of its name. It holds if the entry cannot tell.
func IsRecorded(t *schema.Type, attrs value.Value, object cloud.Object) bool {
	if object.API.IsNull() {
		return false
	}
	if number := attrs.Attr(t.NumericID).Text(); number != "" {
		return number == object.API.Attr("id").Text()
	}
	return RecordedCreation(attrs).IsZero() || Creation(object).IsZero() || RecordedCreation(attrs).Equal(Creation(object))
}

// Outgrown tells of a value that can only grow, and is larger in a state entry
// than in a reading of the very same object. That reading is the older one.
func Outgrown(t *schema.Type, attrs value.Value, object cloud.Object, live *cloud.Index) string {
	if t.Part != nil || !IsRecorded(t, attrs, object) {
		return ""
	}
	larger := func(what string, recorded value.Value, disk value.Value) string {
		if read := disk.Attr("sizeGb").Int(); read > 0 && recorded.Int() > read {
			return fmt.Sprintf("%s has grown from %d to %d GB since", what, read, recorded.Int())
		}
		return ""
	}
	switch t.Collection {
	case "disks":
		return larger("its size", attrs.Attr("size"), object.API)
	case "instances":
		// A boot disk that is much younger than its VM took the place of another.
		boot := cloud.Object{ID: bootDiskOf(object), API: live.Get(bootDiskOf(object))}
		if boot.ID == cloud.Relative(attrs.Get("boot_disk.0.source").Text()) && Creation(boot).Sub(Creation(object)) < time.Minute &&
			boot.API.Attr("sourceSnapshot").IsEmpty() {
			return larger("its boot disk", attrs.Get("boot_disk.0.initialize_params.0.size"), boot.API)
		}
	case "subnetworks":
		recorded, read := attrs.Attr("ip_cidr_range").Text(), object.API.Attr("ipCidrRange").Text()
		if rangeHolds(recorded, read) && recorded != read {
			return "its range has been expanded since"
		}
	}
	return ""
}
