package main

import (
	"fmt"
	"io"
	"sync"
	"time"

	"gcedrift/internal/report/render/markup"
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

// logInterval is how often a log gets a line, which keeps CI from taking a long plan for a hang.
const logInterval = 15 * time.Second

// alsoInLog writes what is going on now and then where there is no terminal, until stop.
func (p *progress) alsoInLog(w io.Writer, interval time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.terminal != nil {
		return
	}
	p.timer = time.AfterFunc(interval, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.activity != "" {
			fmt.Fprintln(w, "gcedrift:", markup.Line(p.activity))
			p.timer.Reset(interval)
		}
	})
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
