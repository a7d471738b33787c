package journal

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"gcedrift/internal/terraform/config"
)

// Written gathers Change.Written of the changes that stand in a root, of which the newest counts. It takes no lock.
func Written(root, lineage string) map[string]string {
	s, written := &store{root: root, dir: filepath.Join(root, storeName)}, map[string]string{}
	for _, number := range slices.Backward(recordNumbers(root)) {
		// The files, which are most of a record, are not decoded.
		var r struct {
			Lineage    string
			Unfinished bool
			Written    map[string]string
		}
		// A record that cannot be read leaves a second change a conflict, which is safe.
		if data, err := os.ReadFile(s.recordPath(number)); err == nil && json.Unmarshal(data, &r) == nil && r.Lineage == lineage && !r.Unfinished {
			maps.Copy(written, r.Written)
		}
	}
	return written
}

// mostEarlier is how many changes back an adoption looks for the bytes to restore.
const mostEarlier = 8

// Earlier gives the files of the last changes in a root, newest first, as far as they have only edited values of this state's.
func Earlier(root, lineage string) (changes [][]File) {
	s := &store{root: config.RealPath(root), dir: filepath.Join(root, storeName)}
	for _, number := range recordNumbers(root) {
		r, err := s.load(s.recordPath(number))
		if err != nil || r.Lineage != lineage || r.Unfinished || r.Installs || len(changes) == mostEarlier {
			break
		}
		if len(r.Files) > 0 {
			changes = append(changes, r.Files)
		}
	}
	return changes
}
