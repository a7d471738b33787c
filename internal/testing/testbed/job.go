package testbed

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync"
)

// T is what a Bed needs of the test, or the Job, that it works for.
type T interface {
	Helper()
	Errorf(format string, args ...any)
	// Fatalf does not return.
	Fatalf(format string, args ...any)
	Cleanup(func())
	TempDir() string
	Context() context.Context
}

// Job lets a program use a Bed as a test would. It runs work, then the
// cleanups, and returns every failure.
func Job(ctx context.Context, work func(T)) error {
	j := &job{ctx: ctx}
	j.run(func() { work(j) })
	for cleanup := j.lastCleanup(); cleanup != nil; cleanup = j.lastCleanup() {
		j.run(cleanup)
	}
	return j.err
}

type job struct {
	ctx context.Context

	mu       sync.Mutex
	err      error
	cleanups []func()
}

// run gives a step a goroutine of its own, which Fatalf can end.
func (j *job) run(step func()) {
	var done sync.WaitGroup
	done.Go(step)
	done.Wait()
}

func (j *job) Helper() {}

func (j *job) Context() context.Context { return j.ctx }

func (j *job) Errorf(format string, args ...any) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.err = errors.Join(j.err, fmt.Errorf(format, args...))
}

func (j *job) Fatalf(format string, args ...any) {
	j.Errorf(format, args...)
	runtime.Goexit()
}

func (j *job) Cleanup(cleanup func()) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.cleanups = append(j.cleanups, cleanup)
}

func (j *job) lastCleanup() (cleanup func()) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if last := len(j.cleanups) - 1; last >= 0 {
		cleanup, j.cleanups = j.cleanups[last], j.cleanups[:last]
	}
	return cleanup
}

func (j *job) TempDir() string {
	dir, err := os.MkdirTemp("", "testbed")
	Check(j, err)
	j.Cleanup(func() { Check(j, os.RemoveAll(dir)) })
	return dir
}

// Check ends a test or a Job if there is an error.
func Check(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}
