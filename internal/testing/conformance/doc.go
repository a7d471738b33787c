// Package conformance measures gcedrift against real plans. make conformance
// runs it through internal/testing/cmd/conformance, and make test runs a slice.
//
// A scenario is a kind of resource (testdata/kinds), written in one of the ways
// that teams write it (layout.go), and changed outside Terraform (families.go).
// Its author knows whether a fix exists (truth.go). Scenarios share a root
// (root.go), and each gets a verdict (judge.go).
// docs/contributing/conformance.md says how the figures are counted.
package conformance
