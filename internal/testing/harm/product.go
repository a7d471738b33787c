package harm

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
)

// report is what the judge reads of scan's JSON.
type report struct {
	exit       int
	Complete   bool
	Findings   []finding
	NotChecked []notChecked `json:"not_checked"`
}

type finding struct{ Address, Plan, Severity string }

type notChecked struct {
	Address string
	Feeds   []string
}

// adoption is what the judge reads of adopt's JSON, and what it saw adopt do.
type adoption struct {
	exit            int
	Complete        bool
	Fixes, Refusals []entry

	changedFiles bool
	// scriptError is the output of a script that failed.
	scriptError string
	// before and after are the state's bindings around the adoption.
	before, after []binding
}

type entry struct{ Finding finding }

func (a *adoption) fixed(address string) bool {
	return a.exit == 0 && slices.ContainsFunc(a.Fixes, func(fix entry) bool { return fix.Finding.Address == address })
}

// whole reports whether adopt claims to have left nothing. Under --partial the exit code alone does not.
func (a *adoption) whole(flags []string) bool {
	return a.exit == 0 && (!slices.Contains(flags, "--partial") || a.Complete && len(a.Refusals) == 0)
}

// consult runs scan, adopt and adopt's script in the scenario's own root.
func (r *run) consult() {
	turn, sim := r.turn, r.bed.Sim
	common := []string{"--format", "json"}
	restore := func() {}
	if turn.denied != "" {
		restore = sim.Deny(turn.denied)
	} else if turn.unreachable != "" {
		restore, common = sim.Unreachable(turn.unreachable), append(common, "--timeout", "3s")
	}
	before := r.bed.Files()
	r.save("before", before)
	turn.scan.exit = r.gcedrift("scan", common, &turn.scan)
	script := r.bed.Path(fmt.Sprintf("../%s-%d.sh", r.id, turn.index))
	done := &turn.adoption
	done.exit = r.gcedrift("adopt", slices.Concat(common, []string{"--write", "--script", script}, turn.adoptFlags), done)
	restore()

	done.changedFiles = !maps.Equal(before, r.bed.Files())
	if text, err := os.ReadFile(script); err == nil && done.exit == 0 {
		r.save("", map[string]string{"adopt.sh": string(text)})
		if result := r.bed.Run(r.bed.Command("sh", script)); result.Exit != 0 {
			done.scriptError = fmt.Sprintf("exit %d: %s", result.Exit, result.Stderr)
		}
	}
	after := r.bed.Files()
	r.save("after", after)
	done.before, done.after = parseState(before[stateFile]).bindings(), parseState(after[stateFile]).bindings()
}

func (r *run) gcedrift(command string, flags []string, into any) (exit int) {
	result := r.bed.Gcedrift(append([]string{command}, flags...)...)
	r.save("", map[string]string{command + ".json": result.Stdout, command + ".stderr": result.Stderr})
	// An error may come with no report. Any other exit code without one is a crash.
	if err := json.Unmarshal([]byte(result.Stdout), into); err != nil && result.Exit != 1 {
		r.blame(crash, fmt.Sprintf("%s exited %d with no report: %s", command, result.Exit, result.Stderr))
	}
	return result.Exit
}
