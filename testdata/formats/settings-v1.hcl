version = 1

ignore {
  address = "module.sandbox"
  reason  = "The sandbox is changed by hand."
  expires = "2030-01-31"
}

ignore {
  type      = "google_compute_instance"
  attribute = "labels.patched-*"
  reason    = "The patch job writes these labels."
}

ignore {
  root      = "envs/dev"
  workspace = "pr-*"
  labels    = { env = "scratch" }
  reason    = "Review machines."
}

ignore {
  object = "projects/*/global/snapshots/nightly-*"
  reason = "The backup job owns these."
}

allow {
  address  = "google_compute_disk.cache"
  pipeline = "rebuild-cache"
  reason   = "The cache is rebuilt every week."
  expires  = "2030-01-31"
}
