package journal

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/natefinch/atomic"

	"gcedrift/internal/terraform/config"
)

const (
	storeName = ".gcedrift"
	lockWait  = 20 * time.Second
)

var errBusy = errors.New("another gcedrift is changing this directory; try again when it has finished")

// store is a root's .gcedrift directory, locked.
type store struct {
	// root is the root's path without links, from which records name files.
	root string
	dir  string
	lock *os.File
}

func openStore(ctx context.Context, root string) (*store, error) {
	s := &store{root: config.RealPath(root), dir: filepath.Join(root, storeName)}
	err := makeStore(root)
	if err != nil {
		return nil, err
	}
	s.lock, err = backoff.Retry(ctx, func() (*os.File, error) {
		lock, err := tryLock(filepath.Join(s.dir, "lock"))
		if err != nil && !errors.Is(err, errBusy) {
			err = backoff.Permanent(err)
		}
		return lock, err
	}, backoff.WithBackOff(backoff.NewConstantBackOff(100*time.Millisecond)), backoff.WithMaxElapsedTime(lockWait))
	return s, err
}

func makeStore(root string) error {
	dir := filepath.Join(root, storeName)
	err := errors.Join(
		os.MkdirAll(filepath.Join(dir, "undo"), 0o700),
		os.MkdirAll(filepath.Join(dir, "backups"), 0o700),
		os.Chmod(dir, 0o700),
		os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("*\n"), 0o600),
	)
	if err != nil {
		return fmt.Errorf("cannot keep an undo record: %w", err)
	}
	return nil
}

func (s *store) close() { unlock(s.lock) }

// backup saves a state once, however often it is asked to. The path is "" if
// there is no state yet.
func (s *store) backup(workspace string, state *pulled) (string, error) {
	if state.Lineage == "" && len(state.Objects) == 0 {
		return "", nil
	}
	name := fmt.Sprintf("%s-%.8s-%d.tfstate", url.QueryEscape(workspace), url.QueryEscape(state.Lineage), state.Serial)
	path := filepath.Join(s.dir, "backups", name)
	for n := 2; ; n++ {
		saved, err := os.ReadFile(path)
		if errors.Is(err, os.ErrNotExist) {
			break
		}
		if err != nil || bytes.Equal(saved, state.data) {
			return path, err
		}
		path = filepath.Join(s.dir, "backups", fmt.Sprintf("%s.%d", name, n))
	}
	faultPoint()
	if err := atomic.WriteFile(path, bytes.NewReader(state.data)); err != nil {
		return "", fmt.Errorf("cannot back up the state: %w", err)
	}
	return path, nil
}

// recordNumbers lists a root's records, newest first.
func recordNumbers(root string) []int {
	entries, _ := os.ReadDir(filepath.Join(root, storeName, "undo"))
	var numbers []int
	for _, entry := range entries {
		if number, err := strconv.Atoi(strings.TrimSuffix(entry.Name(), ".json")); err == nil {
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	slices.Reverse(numbers)
	return numbers
}

func (s *store) recordPath(number int) string {
	return filepath.Join(s.dir, "undo", strconv.Itoa(number)+".json")
}

// newest returns the newest record that suits, or nil.
func (s *store) newest(suits func(*record) bool) (*record, error) {
	for _, number := range recordNumbers(s.root) {
		r, err := s.load(s.recordPath(number))
		if err != nil || suits(r) {
			return r, err
		}
	}
	return nil, nil
}

func (s *store) load(path string) (*record, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	r := &record{path: path}
	err = json.Unmarshal(data, r)
	if r.Version > recordVersion {
		return nil, fmt.Errorf("%s is in format %d, and this gcedrift reads format %d; upgrade gcedrift", path, r.Version, recordVersion)
	}
	if err != nil || r.Version <= 0 {
		return nil, fmt.Errorf("the undo record %s is damaged; delete it to go on without it", path)
	}
	for i, file := range r.Files {
		r.Files[i].Path = Root{Dir: s.root}.inDir(filepath.FromSlash(file.Path))
	}
	return r, nil
}

// save names files from the root, so that a moved or copied checkout undoes its own.
func (s *store) save(r *record) error {
	if r.path == "" {
		r.path = s.recordPath(slices.Max(append(recordNumbers(s.root), 0)) + 1)
	}
	saved := *r
	saved.Files = slices.Clone(r.Files)
	for i, file := range saved.Files {
		if relative, err := filepath.Rel(s.root, file.Path); err == nil {
			saved.Files[i].Path = filepath.ToSlash(relative)
		}
	}
	data, err := json.MarshalIndent(saved, "", " ")
	faultPoint()
	if err == nil {
		err = atomic.WriteFile(r.path, bytes.NewReader(append(data, '\n')))
	}
	if err != nil {
		return fmt.Errorf("cannot save the undo record: %w", err)
	}
	return nil
}

// undonePath names the mark of a change whose edits were taken back.
func (s *store) undonePath(id string) string {
	return filepath.Join(s.dir, "undo", url.QueryEscape(id)+".undone")
}

// retire discards a record, and marks its script as spent if it needs the edits.
func (s *store) retire(r *record) error {
	if len(r.Files) > 0 && len(r.Steps) > 0 {
		if err := os.WriteFile(s.undonePath(r.ID), nil, 0o600); err != nil {
			return err
		}
	}
	return s.discard(r)
}

func (s *store) discard(r *record) error {
	faultPoint()
	return errors.Join(os.Remove(r.path), os.RemoveAll(r.keptModules()))
}
