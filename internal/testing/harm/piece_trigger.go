package harm

import "fmt"

// watch returns a map whose change replaces its block, and lets the user change it.
func (s *scope) watch(b *block, argument string) {
	if s.find(aText, nil) == nil && s.chance(70) {
		oneOf(s.dice, s.disk, s.disk, s.vm)()
	}
	b.set("%s = { on = %s }", argument, s.value(90, aText, `"one"`))
	s.mayEdit(b, 4, argument, `{ on = "edition %d" }`)
}

func (s *scope) random() {
	b := s.start("resource", oneOf(s.dice, "random_id", "random_id", "random_pet", "random_integer", "random_shuffle"))
	s.watch(b, "keepers")
	s.finish(b, "keepers")
	switch b.labels[0] {
	case "random_id":
		s.offerFrom(b.set("byte_length = 3"), aToken, "@.hex", "@.dec")
	case "random_pet":
		s.offerFrom(b.set("length = 1"), aToken, "@.id")
	case "random_integer":
		s.offerFrom(b.set("min = 100000").set("max = 999999"), aToken, "tostring(@.result)", "@.id")
	case "random_shuffle":
		// The seed makes the scenario repeatable.
		b.set("input = [%q, %q]", zones[0], zones[1]).set("result_count = 1").set(`seed = "%d"`, s.IntN(100))
		s.offerFrom(b, aZone, "@.result[0]").zone = shuffled + b.address()
	}
	if s.chance(60) {
		oneOf(s.dice, s.disk, s.disk, s.vm)()
	}
}

func (s *scope) trigger() {
	b := s.start("resource", oneOf(s.dice, "null_resource", "terraform_data", "terraform_data"))
	switch {
	case b.labels[0] == "null_resource":
		s.watch(b, "triggers")
	case s.chance(55):
		s.watch(b, "triggers_replace")
	default:
		s.watch(b, "input")
		b.watched = []string{"output", "input"}
		defer s.offerFrom(b, aText, "@.output.on", "@.input.on")
	}
	s.finish(b)
	s.offerFrom(b, aText, "@.id")
	if s.chance(30) {
		s.offerFrom(b, aToken, "substr(md5(@.id), 0, 6)")
	}
	s.mayRemove(b)
}

// writtenSuffix ends the name of each file that a local_file writes.
const writtenSuffix = ".written"

func (s *scope) localFile() {
	b := s.start("resource", "local_file")
	b.set(`filename = "${path.root}/%s%s"`, b.labels[1], writtenSuffix).set("content = %s", s.value(95, aText, `"hosts"`))
	s.finish(b)
	s.offerFrom(b, aText, "@.content", "@.content_md5")
	s.mayRemove(b)
}

func (s *scope) lookUpFile() *block {
	b := s.start("data", "local_file")
	name := b.labels[1] + ".txt"
	s.files[name] = "first\n"
	b.set(`filename = "${path.root}/%s"`, name)
	s.edits = append(s.edits, option[edit]{"rewrite " + name, 6, func(files map[string]string, edition int) bool {
		files[name] = fmt.Sprintf("edition%d\n", edition)
		return true
	}})
	s.offerFrom(b, oneOf(s.dice, aToken, aText), "trimspace(@.content)")
	return b
}
