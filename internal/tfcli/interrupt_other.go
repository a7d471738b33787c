//go:build !unix

package tfcli

import "os/exec"

// interruptOnCancel only waits: Windows has no interrupt to send, and its
// console has already passed Ctrl-C on.
func interruptOnCancel(cmd *exec.Cmd) { cmd.Cancel = nil }
