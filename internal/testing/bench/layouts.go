//go:build unix

package bench

import (
	"fmt"
	"strings"
)

// layout is a way to configure members.
type layout struct {
	files func([]member) map[string]string
	// key is a member's instance key, as JSON. It is nil where each has blocks of its own.
	key func(member) string
}

const resources = `
resource "google_compute_disk" "data" {
  REPEAT

  name = "${NAME}-data"
  zone = VM.zone
  type = "pd-balanced"
  size = VM.data_gb
}

resource "google_compute_instance" "vm" {
  REPEAT

  name         = "${NAME}"
  zone         = VM.zone
  machine_type = VM.machine_type
  labels       = VM.labels
  tags         = ["fleet"]

  allow_stopping_for_update = true

  boot_disk {
    initialize_params {
      image = "debian-cloud/debian-12"
    }
  }

  attached_disk {
    source      = google_compute_disk.data[KEY].id
    device_name = "data"
  }

  network_interface {
    network = "default"
  }
}
`

const typedVariable = `variable "vms" {
  type = map(object({
    zone         = string
    machine_type = string
    data_gb      = number
    labels       = optional(map(string), {})
  }))
}
`

const mapEntry = `  %q = {
    zone         = %q
    machine_type = "e2-small"
    data_gb      = 10
    labels       = { team = "web" }
  }
`

// typedMap gives each member an entry in one tfvars map.
var typedMap = layout{
	key: func(m member) string { return `"` + m.name() + `"` },
	files: func(members []member) map[string]string {
		var entries strings.Builder
		for _, m := range members {
			fmt.Fprintf(&entries, mapEntry, m.name(), m.zone())
		}
		fill := strings.NewReplacer(
			"REPEAT", "for_each = var.vms", `"${NAME}"`, "each.key", "NAME", "each.key", "KEY", "each.key", "VM", "each.value",
		)
		return map[string]string{
			"main.tf":          typedVariable + fill.Replace(resources),
			"terraform.tfvars": "vms = {\n" + entries.String() + "}\n",
		}
	},
}

// counted shares every value, so each adoption needs an exception.
var counted = countedWith("google_compute_disk.data[KEY].id")

// splatted finds each VM's disk as roots from before Terraform 0.12 do.
var splatted = countedWith("element(google_compute_disk.data.*.id, count.index)")

func countedWith(source string) layout {
	const name = `format("vm-%05d", count.index)`
	text := strings.Replace(resources[1:], "google_compute_disk.data[KEY].id", source, 1)
	return layout{
		key: func(m member) string { return fmt.Sprint(int(m)) },
		files: func(members []member) map[string]string {
			fill := strings.NewReplacer(
				"REPEAT", fmt.Sprint("count = ", len(members)), `"${NAME}"`, name, "NAME", name, "KEY", "count.index",
				"VM.zone", `element(["`+strings.Join(zones, `", "`)+`"], count.index)`,
				"VM.data_gb", "10", "VM.machine_type", `"e2-small"`, "VM.labels", `{ team = "web" }`,
			)
			return map[string]string{"main.tf": fill.Replace(text)}
		},
	}
}

// separate gives each VM and each disk a block of its own, all in one file.
var separate = layout{files: func(members []member) map[string]string {
	var text strings.Builder
	for _, m := range members {
		text.WriteString(strings.NewReplacer(
			"  REPEAT\n\n", "", `"data" {`, `"data-`+m.name()+`" {`, `"vm" {`, `"vm-`+m.name()+`" {`, "[KEY]", "-"+m.name(),
			"${NAME}", m.name(), "VM.zone", `"`+m.zone()+`"`,
			"VM.data_gb", "10", "VM.machine_type", `"e2-small"`, "VM.labels", `{ team = "web" }`,
		).Replace(resources))
	}
	return map[string]string{"main.tf": text.String()[1:]}
}}

// suffix is what follows a resource's name in a member's address.
func (l layout) suffix(m member) string {
	if l.key == nil {
		return "-" + m.name()
	}
	return "[" + l.key(m) + "]"
}
