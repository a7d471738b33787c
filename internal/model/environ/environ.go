// Package environ reads an environment that is given as os.Environ gives it.
package environ

import (
	"slices"
	"strings"
)

// List holds NAME=VALUE entries.
type List []string

// Get is as os.Getenv. Of two entries with one name the last counts, as for a subprocess.
func (l List) Get(name string) string {
	for _, entry := range slices.Backward(l) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}
