package main

import (
	"fmt"
	"io"
	"sync"
	"time"
)

// progressDelay keeps quick commands quiet.
const progressDelay = 400 * time.Millisecond

// progress is one line on a terminal that says what is going on.
type progress struct {
	mu       sync.Mutex
	terminal io.Writer
	activity string
	timer    *time.Timer
	visible  bool
}

func startProgress(w io.Writer) *progress {
	p := &progress{}
	if isTerminal(w) {
		p.terminal = w
		p.timer = time.AfterFunc(progressDelay, func() {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.visible = true
			p.draw()
		})
	}
	return p
}

func (p *progress) show(activity string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.activity = activity
	p.draw()
}

func (p *progress) draw() {
	if p.terminal != nil && p.visible {
		fmt.Fprint(p.terminal, "\r\x1b[K", p.activity)
	}
}

func (p *progress) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer != nil {
		p.timer.Stop()
	}
	p.activity = ""
	p.draw()
	p.terminal = nil
}
