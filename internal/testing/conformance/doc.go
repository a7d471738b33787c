// Package conformance measures gcedrift against real plans. It holds only tests.
//
//	go test ./internal/testing/conformance -run TestConformance -v -scenarios 400 -seed 7
//
// A scenario is a kind of resource (testdata/kinds), written in one of the ways
// that teams write it (layout_test.go), and changed outside Terraform
// (change_test.go). docs/conformance.md says how the figures are counted.
package conformance
