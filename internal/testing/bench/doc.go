// Package bench measures gcedrift beside the real Terraform, on fleets in the
// simulator. It is all benchmarks: make bench runs them and prints the table of
// docs/performance.md.
package bench
