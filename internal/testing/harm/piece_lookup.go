package harm

import (
	"fmt"
	"strings"

	"gcedrift/internal/testing/testbed"
)

var lookups = []option[func(*scope) *block]{
	{"image", 30, (*scope).lookUpImage},
	{"snapshot", 25, (*scope).lookUpSnapshot},
	{"zones", 15, (*scope).lookUpZones},
	{"disk", 8, (*scope).lookUpDisk},
	{"subnetwork", 8, (*scope).lookUpSubnetwork},
	{"address", 4, (*scope).lookUpAddress},
	{"file", 10, (*scope).lookUpFile},
}

// lookup adds a data source for something that Terraform does not manage, and mostly a reader.
func (s *scope) lookup() {
	b := draw(s.dice, lookups).value(s)
	s.maybeDependsOn(b, 35)
	s.add(b)
	if s.chance(75) {
		oneOf(s.dice, s.disk, s.vm)()
	}
}

// lookUpManaged reads a resource back through the data source of its type.
func (s *scope) lookUpManaged(resource *block, name, zone string) *block {
	b := s.start("data", resource.labels[0])
	if s.chance(50) {
		b.set("name = %s", name).set("depends_on = [%s]", resource.address())
	} else {
		b.set("name = %s.name", resource.address())
	}
	if zone == "" {
		return s.add(b.set("region = %q", testbed.Region))
	}
	return s.add(b.set("zone = %s", oneOf(s.dice, zone, resource.address()+".zone")))
}

// recurring makes an object before the first apply, and lets the operator make newer ones.
func (s *scope) recurring(news string, publish func(*operator) bool) {
	s.preparations = append(s.preparations, func(o *operator) { publish(o) })
	s.news = append(s.news, option[func(*operator) bool]{news, 10, publish})
}

func (s *scope) lookUpImage() *block {
	b := s.start("data", "google_compute_image")
	family := fmt.Sprint("base", s.serial)
	s.recurring("newer image in "+family, func(o *operator) bool {
		return o.create("global/images", family+"-v", fields{"family": family, "sourceDisk": o.origin()}) != ""
	})
	if s.chance(80) {
		b.set("family = %q", family)
	} else {
		b.set(`filter = "family = %s"`, family).set("most_recent = true")
	}
	s.offerFrom(b, anImage, "@.self_link", "@.self_link", "@.id", `"${@.project}/${@.name}"`)
	if s.chance(25) {
		s.offerFrom(b, aText, "@.name", "@.image_id")
	}
	return b
}

func (s *scope) lookUpSnapshot() *block {
	b := s.start("data", "google_compute_snapshot")
	series := fmt.Sprintf("nightly%dx", s.serial)
	s.recurring("newer snapshot in "+series, func(o *operator) bool {
		return o.create("global/snapshots", series, fields{"sourceDisk": o.origin(), "labels": fields{"series": series}}) != ""
	})
	filter := oneOf(s.dice, "labels.series = @", "name eq @.*", `(labels.series = "@") AND (status = "READY")`)
	b.set("filter = %q", strings.ReplaceAll(filter, "@", series)).set("most_recent = true")
	s.offerFrom(b, aSnapshot, "@.self_link", "@.id", "basename(@.id)")
	if s.chance(25) {
		s.offerFrom(b, aText, "tostring(@.snapshot_id)")
	}
	return b
}

func (s *scope) lookUpZones() *block {
	b := s.start("data", "google_compute_zones").set("region = %q", testbed.Region)
	index := s.IntN(2)
	s.offerFrom(b, aZone, fmt.Sprintf("@.names[%d]", index), fmt.Sprintf("element(@.names, %d)", index)).zone = zones[index]
	return b
}

func (s *scope) lookUpDisk() *block {
	name, collection := s.freshName(), "zones/"+zones[0]+"/disks"
	s.preparations = append(s.preparations, func(o *operator) {
		o.create(collection, name, fields{"sizeGb": 20, "labels": fields{"env": "prod"}})
	})
	s.news = append(s.news, option[func(*operator) bool]{"change the unmanaged disk " + name, 10, func(o *operator) bool {
		return oneOf(o.dice, growDisk, changeLabel, restoreDisk)(o.at(collection + "/" + name))
	}})
	b := s.start("data", "google_compute_disk").set("name = %q", name).set("zone = %q", zones[0])
	s.offerDisk(b, zones[0])
	return b
}

func (s *scope) lookUpSubnetwork() *block {
	b := s.start("data", "google_compute_subnetwork").set(`name = "default"`).set("region = %q", testbed.Region)
	s.offerFrom(b, aSubnetwork, "@.self_link", "@.id").network = "default"
	s.offerFrom(b, aText, "@.ip_cidr_range")
	s.news = append(s.news, option[func(*operator) bool]{"expand the default subnetwork", 5, func(o *operator) bool {
		return expandRange(o.at(inRegion + "subnetworks/default"))
	}})
	return b
}

func (s *scope) lookUpAddress() *block {
	name := s.freshName()
	s.preparations = append(s.preparations, func(o *operator) { o.create(inRegion+"addresses", name, fields{}) })
	s.news = append(s.news, option[func(*operator) bool]{"reserve anew the unmanaged address " + name, 10, func(o *operator) bool {
		return reserveAnew(o.at(inRegion + "addresses/" + name))
	}})
	b := s.start("data", "google_compute_address").set("name = %q", name).set("region = %q", testbed.Region)
	s.offerFrom(b, aText, "@.address")
	if !s.shared {
		s.offerFrom(b, anExternalIP, "@.address")
	}
	return b
}
