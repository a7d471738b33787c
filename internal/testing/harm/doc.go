// Package harm hunts for false all-clears and harmful fixes. It wires resources
// to each other at random, changes them behind Terraform's back, and has real
// plans and applies judge scan and adopt. See docs/contributing/harm.md.
package harm
