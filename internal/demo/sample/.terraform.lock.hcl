provider "registry.terraform.io/hashicorp/google" {
  version = "7.33.0"
}
