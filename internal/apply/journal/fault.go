//go:build !faultpoints

package journal

// faultPoint marks a place between two writes. It does nothing but in the kill
// tests' own build.
func faultPoint() {}
