package config

import (
	"maps"
	"slices"
)

// Reads lists every file that has been read so far, data files included.
func (c *Config) Reads() []string {
	c.source.disk.Lock()
	defer c.source.disk.Unlock()
	return slices.Sorted(maps.Keys(c.source.disk.files))
}
