// Package bench measures gcedrift beside the real Terraform, on fleets in the
// simulator. make bench runs it through internal/testing/cmd/bench, and prints
// the tables of docs/contributing/performance.md.
package bench
