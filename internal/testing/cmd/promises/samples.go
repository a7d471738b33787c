package main

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
)

const samplesDir = "testdata/formats"

// sampleBreaks keeps the release's samples as they were. The tests of each format open them.
func sampleBreaks(release, current string) (breaks []string, err error) {
	before, now := os.DirFS(release), os.DirFS(current)
	err = fs.WalkDir(before, samplesDir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		want, err := fs.ReadFile(before, name)
		if err != nil {
			return err
		}
		switch got, err := fs.ReadFile(now, name); {
		case errors.Is(err, fs.ErrNotExist):
			breaks = append(breaks, "gone: "+name)
		case err != nil:
			return err
		case !bytes.Equal(got, want):
			breaks = append(breaks, "changed: "+name)
		}
		return nil
	})
	return breaks, err
}
