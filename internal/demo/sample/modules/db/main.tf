resource "google_compute_instance" "db" {
  name         = "db"
  machine_type = "n2-standard-4"

  boot_disk {
    initialize_params {
      image = "debian-cloud/debian-12"
    }
  }

  network_interface {
    network = "default"
  }
}

resource "google_compute_disk" "data" {
  name = "db-data"
  type = "pd-ssd"
  size = 500
}

resource "google_compute_attached_disk" "data" {
  instance = google_compute_instance.db.id
  disk     = google_compute_disk.data.id
}
