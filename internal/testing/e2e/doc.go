// Package e2e holds the tests that drive the built gcedrift beside the real
// Terraform, provider and gcloud, against the simulated Compute API.
package e2e
