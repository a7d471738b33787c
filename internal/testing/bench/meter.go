//go:build unix

package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"

	"gcedrift/internal/testing/testbed"
)

// cost is what one run of a program took.
type cost struct {
	Wall, CPU time.Duration
	PeakMiB   int64
	Requests  int
}

// meterVariable names the file in which a meter leaves its reading.
const meterVariable = "BENCH_METER"

// Meter takes over, and does not return, if the process was started to measure a program.
func Meter() {
	if reading := os.Getenv(meterVariable); reading != "" {
		os.Exit(meter(reading, os.Args[1:]))
	}
}

// meter runs a program and passes on its exit code. It is a process of its
// own because Linux starts a child's peak memory at its parent's, and the
// benchmark's process holds a whole cloud.
func meter(reading string, args []string) int {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	start := time.Now()
	if err := cmd.Run(); cmd.ProcessState == nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	state := cmd.ProcessState
	spent := cost{Wall: time.Since(start), CPU: state.UserTime() + state.SystemTime()}
	spent.PeakMiB = state.SysUsage().(*syscall.Rusage).Maxrss >> 10
	if runtime.GOOS == "darwin" {
		spent.PeakMiB >>= 10 // It counts bytes.
	}
	text, _ := json.Marshal(spent) // Numbers always encode.
	if err := os.WriteFile(reading, text, 0o600); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return state.ExitCode()
}

// measure runs a program once, which must end with the given exit code.
func (f *fleet) measure(exit int, program string, args ...string) (cost, testbed.Result) {
	f.t.Helper()
	self, err := os.Executable()
	testbed.Check(f.t, err)
	reading := filepath.Join(f.t.TempDir(), "cost.json")
	cmd := f.Command(self, append([]string{f.Command(program).Path}, args...)...)
	cmd.Env = append(cmd.Env, meterVariable+"="+reading)
	earlier := len(f.Sim.Requests(""))
	runtime.GC() // The simulator's collector would take a core from the program.
	result := f.Run(cmd).Expect(exit)
	text, err := os.ReadFile(reading)
	testbed.Check(f.t, err)
	var spent cost
	testbed.Check(f.t, json.Unmarshal(text, &spent))
	spent.Requests = len(f.Sim.Requests("")) - earlier
	return spent, result
}

// typical is the median times of several runs, with their highest memory and requests.
func typical(runs int, run func() cost) cost {
	var all cost
	var walls, cpus []time.Duration
	for range runs {
		one := run()
		walls, cpus = append(walls, one.Wall), append(cpus, one.CPU)
		all.PeakMiB, all.Requests = max(all.PeakMiB, one.PeakMiB), max(all.Requests, one.Requests)
	}
	slices.Sort(walls)
	slices.Sort(cpus)
	all.Wall, all.CPU = walls[runs/2], cpus[runs/2]
	return all
}
