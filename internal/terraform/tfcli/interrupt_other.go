//go:build !unix

package tfcli

import (
	"os"
	"os/exec"
)

// supervise only waits: Windows has no interrupt to send, and its
// console has already passed Ctrl-C on.
func supervise(cmd *exec.Cmd, _ *os.File) { cmd.Cancel = nil }
