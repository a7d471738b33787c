//go:build faultpoints

package journal

import (
	"os"
	"strconv"
)

var faultPointsLeft, _ = strconv.Atoi(os.Getenv("GCEDRIFT_KILL_AT"))

// faultPoint kills the process at the nth point that it reaches.
func faultPoint() {
	if faultPointsLeft--; faultPointsLeft == 0 {
		self, _ := os.FindProcess(os.Getpid())
		_ = self.Kill()
		select {}
	}
}
