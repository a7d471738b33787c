package main

import (
	"bufio"
	"io"
	"testing"
	"time"
)

func TestALogGetsALineOfProgressNowAndThen(t *testing.T) {
	log, w := io.Pipe()
	progress := startProgress(w)
	progress.show("running a real plan")
	progress.alsoInLog(w, time.Millisecond)
	lines := bufio.NewScanner(log)
	for range 2 {
		if lines.Scan(); lines.Text() != "gcedrift: running a real plan" {
			t.Errorf("the log has %q", lines.Text())
		}
	}
	log.Close()
	progress.stop()
}
