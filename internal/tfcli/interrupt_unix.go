//go:build unix

package tfcli

import (
	"os"
	"os/exec"
	"syscall"
)

// interruptOnCancel gives the program its own process group. Ctrl-C would
// otherwise reach it twice, which makes it quit without releasing the lock.
func interruptOnCancel(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
}
