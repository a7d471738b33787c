terraform {
  required_providers {
    google = {
      source  = "hashicorp/google"
      version = "7.33.0"
    }
  }
}

provider "google" {
  project = "demo-project"
  region  = "us-central1"
  zone    = "us-central1-a"
}

variable "web_zones" {
  type = list(string)
}

resource "google_compute_instance" "web" {
  count        = 3
  name         = "web-${count.index}"
  machine_type = "e2-small"
  zone         = var.web_zones[count.index]
  labels       = { role = "web" }

  boot_disk {
    initialize_params {
      image = "debian-cloud/debian-12"
    }
  }

  network_interface {
    network = "default"
  }
}

resource "google_compute_disk" "batch_boot" {
  name  = "batch-boot"
  image = "debian-cloud/debian-12"
}

resource "google_compute_instance" "batch" {
  name         = "batch"
  machine_type = "e2-standard-4"

  boot_disk {
    source      = google_compute_disk.batch_boot.name
    device_name = "root"
  }

  network_interface {
    network = "default"
  }
}

resource "google_compute_disk" "uploads" {
  name = "uploads"
  type = "pd-balanced"
  size = 10 # GB
}

resource "google_compute_resource_policy" "office_hours" {
  name = "office-hours"

  instance_schedule_policy {
    time_zone = "Europe/London"

    vm_start_schedule {
      schedule = "0 8 * * 1-5"
    }

    vm_stop_schedule {
      schedule = "0 18 * * 1-5"
    }
  }
}

resource "google_compute_instance" "build" {
  name         = "build"
  machine_type = "e2-standard-8"

  boot_disk {
    initialize_params {
      image = "debian-cloud/debian-12"
    }
  }

  network_interface {
    network = "default"
  }
}

module "db" {
  source = "./modules/db"
}
