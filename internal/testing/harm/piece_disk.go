package harm

import "gcedrift/internal/testing/testbed"

func (s *scope) disk() {
	zoneExpression, zone := s.anyZone()
	b := s.newDisk(s.repetition(), zoneExpression, zone, false)
	s.offerFrom(b, aFreeDisk, "@.id", "@.self_link", "@.name").zone = zone
	s.mayShrinkOrGrow(b)
	if b.key == keyed.key && s.chance(50) {
		snapshot := s.start("resource", "google_compute_snapshot")
		snapshot.repetition = repetition{"for_each = " + b.address(), keyed.key, keyed.keys}
		snapshot.set(`name = "${each.value.name}-initial"`).set("source_disk = each.value.name").set("zone = each.value.zone")
		s.finish(snapshot, "source_disk")
	}
}

func (s *scope) regionalDisk() {
	b := s.start("resource", "google_compute_region_disk")
	b.watched = []string{"size", "labels"}
	s.stateful++
	s.name(b)
	b.set("region = %q", testbed.Region).set("replica_zones = [%q, %q]", zones[0], zones[1]).set("labels = %s", s.labelMap())
	if snapshot, ok := s.maybe(80, aSnapshot); ok {
		b.set("snapshot = %s", snapshot)
	} else {
		b.set("size = %s", s.value(50, aSize, "200"))
	}
	s.finish(b, "size", "snapshot")
	s.offerFrom(b, aSize, "@.size")
	s.offerFrom(b, aText, "@.id", "tostring(@.size)")
	s.mayEdit(b, 4, "labels", `{ release = "r%d" }`)
}

func (s *scope) newDisk(r repetition, zoneExpression, zone string, boots bool) *block {
	b := s.start("resource", "google_compute_disk")
	b.repetition, b.watched = r, []string{"size", "labels", "zone", "type", "creation_timestamp"}
	s.stateful++
	name := s.name(b)
	b.set("zone = %s", zoneExpression)
	// A copy takes its size from its origin.
	if snapshot, ok := s.maybe(80, aSnapshot); ok {
		b.set("snapshot = %s", snapshot)
	} else if boots || s.find(anImage, nil) != nil && s.chance(60) {
		b.set("image = %s", s.value(85, anImage, publicImage))
	} else {
		b.set("size = %s", s.value(35, aSize, "20"))
		s.mayEdit(b, 3, "size", "%d5")
	}
	if s.chance(60) {
		b.set("labels = %s", s.labelMap())
		defer s.offerFrom(b, aLabelMap, "@.labels")
	}
	if text, ok := s.maybe(20, aText); ok {
		b.set(`description = "for ${%s}"`, text)
	}
	s.finish(b, "labels", "size", "snapshot", "image", "description")
	s.offerDisk(b, zone)
	s.mayEdit(b, 5, "labels", `{ env = "prod", release = "r%d" }`)
	s.mayEdit(b, 1, "description", `"edition %d"`)
	if b.key == "" && s.chance(12) {
		s.offerDisk(s.lookUpManaged(b, name, zoneExpression), zone)
	}
	return b
}

func (s *scope) offerDisk(b *block, zone string) {
	s.offerFrom(b, aDisk, "@.id", "@.self_link", "@.name").zone = zone
	s.offerFrom(b, aZone, "@.zone").zone = zone
	s.offerFrom(b, aSize, "@.size", "@.size", "@.size + 10")
	s.offerFrom(b, aText, "@.id", "@.self_link", "@.name", "@.zone", "tostring(@.size)", "@.type", `try(@.labels["env"], "none")`)
}

// someDisk finds a disk, adding one if there is none.
func (s *scope) someDisk() *offer {
	if s.find(aDisk, nil) == nil {
		s.disk()
	}
	return s.find(aDisk, nil)
}

func (s *scope) snapshot() {
	disk := s.someDisk()
	b := s.start("resource", "google_compute_snapshot")
	s.name(b)
	b.set("source_disk = %s", s.read(disk)).set("zone = %s", s.zoneOf(disk))
	if s.chance(40) {
		b.set("labels = %s", s.labelMap())
	}
	s.finish(b, "labels", "source_disk")
	s.offerFrom(b, aSnapshot, "@.id", "@.self_link", "@.name")
	s.mayEdit(b, 2, "labels", `{ release = "r%d" }`)
	s.mayRemove(b)
}

func (s *scope) image() {
	b := s.start("resource", "google_compute_image")
	s.name(b)
	zoneExpression, zone := s.anyZone()
	b.set("source_disk = %s.%s", s.newDisk(once, zoneExpression, zone, true).address(), oneOf(s.dice, "id", "self_link"))
	s.finish(b, "source_disk")
	s.offerFrom(b, anImage, "@.id", "@.self_link")
	s.mayEdit(b, 2, "labels", `{ release = "r%d" }`)
}
