package harm

import (
	"os"
	"path/filepath"
	"testing"
)

// keeper is the folder in which to save files for debugging, or "".
type keeper string

func (k keeper) save(t testing.TB, dir string, files map[string]string) {
	if k == "" {
		return
	}
	for name, text := range files {
		path := filepath.Join(string(k), dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(text), 0o644))
	}
}
