package harm

func (s *scope) group() {
	if s.find(aVM, nil) == nil {
		s.vm()
	}
	vm := s.find(aVM, nil)
	b := s.start("resource", "google_compute_instance_group")
	s.name(b)
	b.set("zone = %s", s.zoneOf(vm))
	if s.provider >= "5" && s.chance(35) {
		s.add(b)
		membership := s.start("resource", "google_compute_instance_group_membership")
		membership.set("zone = %s", oneOf(s.dice, b.address()+".zone", s.zoneOf(vm)))
		s.finish(membership.set("instance_group = %s.name", b.address()).set("instance = %s", s.read(vm)))
		return
	}
	members := s.read(vm)
	if second := s.find(aVM, func(o *offer) bool { return o != vm && o.zone == vm.zone && o.network == vm.network }); second != nil {
		members += ", " + s.read(second)
	}
	s.finish(b.set("instances = [%s]", members), "instances")
	s.offerFrom(b, aText, "@.id", "@.self_link", "@.zone")
	s.mayRemove(b)
}

func (s *scope) template() *block {
	template := s.start("resource", "google_compute_instance_template")
	template.set("name_prefix = %q", s.freshName()+"-").set("machine_type = %s", s.value(60, aMachineType, `"e2-small"`))
	if s.chance(50) {
		template.set("labels = %s", s.labelMap())
	}
	if text, ok := s.maybe(40, aText); ok {
		template.set("metadata = { peer = %s }", text)
	}
	template.set("disk {\nsource_image = %s\n}", s.value(80, anImage, publicImage)).set("network_interface {\nnetwork = \"default\"\n}")
	template.lifecycle = []string{"create_before_destroy = true"}
	s.add(template)
	s.mayEdit(template, 2, "machine_type", `"e2-standard-%d"`)
	return template
}

func (s *scope) vmFromTemplate() {
	template, b := s.template(), s.start("resource", "google_compute_instance_from_template")
	if s.chance(30) {
		template = s.add(s.start("data", template.labels[0]).set("name = %s.name", template.address()))
	}
	s.stateful++
	s.name(b)
	zoneExpression, zone := s.anyZone()
	b.set("zone = %s", zoneExpression).set("source_instance_template = %s.id", template.address())
	s.finish(b.set("allow_stopping_for_update = true"), "source_instance_template")
	s.offerVM(b, zone, "default")
	s.mayEdit(b, 4, "tags", `["web", "v%d"]`)
}

func (s *scope) managedGroup() {
	template, b := s.template(), s.start("resource", "google_compute_instance_group_manager")
	b.watched = []string{"target_size"}
	s.name(b)
	zoneExpression, _ := s.anyZone()
	b.set("zone = %s", zoneExpression).set("base_instance_name = %q", s.freshName()).set("target_size = 1")
	s.finish(b.set("version {\ninstance_template = %s.%s\n}", template.address(), oneOf(s.dice, "id", "self_link")), "target_size")
	s.offerFrom(b, aText, "@.instance_group", "tostring(@.target_size)", "@.version[0].instance_template")
	s.mayEdit(b, 2, "target_size", "%d")
}
