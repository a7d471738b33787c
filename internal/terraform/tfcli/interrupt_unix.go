//go:build unix

package tfcli

import (
	"os"
	"os/exec"
	"syscall"
)

// supervise gives the program its own process group. Ctrl-C would
// otherwise reach it twice, which makes it quit without releasing the lock.
func supervise(cmd *exec.Cmd, lock *os.File) {
	if lock != nil {
		cmd.ExtraFiles = []*os.File{lock}
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
}
